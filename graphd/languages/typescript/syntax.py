"""The grammars, and what is done about the valid code that they cannot parse."""

import re
from functools import cache
from typing import Final

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language as Grammar
from tree_sitter import Node

from graphd.languages.kit.repairs import Repair, as_a_plain_name, parse_with_repairs

IMPORT_TYPE: Final = re.compile(
    rb"""import(?:(?<=typeof import)|(?=\([^()\n]*\)\.(?!then\b|catch\b|finally\b)))\(\s*["']([^"'\n]*)["']\s*\)"""
)
"""`import("x")` in a type. It is parsed as one identifier, which the extractor knows by its text."""
_NON_NULL: Final = re.compile(rb"!(?<=[\w$)\]]!)(?=\.)")
"""The grammar reads `a - b!.c` as `(a - b)!.c`."""

_PHASES: Final = (
    Repair(rb"(?<=\bimport )(?:defer(?= \*)|source(?= [\w$]+ from))"),
    Repair(rb"(?<=\bimport)\.(?:defer|source)(?=\()"),
)
_REPAIRS: Final = (
    *_PHASES,
    # A generic call signature, after a member that has no semicolon.
    Repair(rb"(?m)^[ \t](?=[ \t]*<(?:[A-Z]\w*(?:(?:,| extends | = )[^\n]*)?>\(|\n))", lambda _: b";"),
    # Variance.
    Repair(rb"(?<=[<,\s])(?:in out|out|in) (?=[A-Z]\w*(?:\s*[,>]| extends | = ))"),
    Repair(rb"(?<=export )type(?= \*)"),
    Repair(rb"(?<=\])\?(?= :)"),
    Repair(rb"(?<=abstract )override\b"),
    # A bare ampersand in JSX.
    Repair(rb"(?<=[\w\"'])&(?=\w+=)|(?<=\w )&(?= \w)(?=[^<>{}=;()]{0,2000}+</)"),
    # Attributes of a re-export.
    Repair(rb"""(?<=["']) (?:with|assert) \{[^}\n]{0,200}+\}"""),
    Repair(rb"(?<=for \()(?:await )?using(?= [\w$]+ of )", lambda match: b"const".ljust(len(match[0]))),
    Repair(rb"(?:(?<=static )|(?<=override ))accessor(?= [\w$#])"),
    Repair(rb"\bstatic(?= (?:readonly )?\[\w+: )"),
    Repair(rb"(?<=export import )type(?= [\w$]+ =)"),
    # Keywords that stand as names: of a function, a member, or a tuple's element.
    Repair(rb"\busing(?= ?[(=.,;)])", as_a_plain_name),
    Repair(rb"\b(?:abstract|accessor)(?=\??[:(]| =)", as_a_plain_name),
    Repair(rb"(?:(?<=\[)|(?<=, ))(?:any|boolean|number|object|string|symbol|unknown)(?=\??: )", as_a_plain_name),
    # Only a call may have type arguments, so a tagged template gives up its first characters for one.
    Repair(rb"(?<=[\]}]>)`(?:(\n)|[ -#%-Za-z])[ -#%-Za-z]{2}", lambda match: b"(%s)`" % (match[1] or b" ")),
)


@cache
def grammar_of(dialect: str) -> Grammar:
    if dialect == "js":
        return Grammar(tree_sitter_javascript.language())
    has_jsx = dialect in ("tsx", "annotated")
    return Grammar(tree_sitter_typescript.language_tsx() if has_jsx else tree_sitter_typescript.language_typescript())


def simplified(source: bytes) -> bytes:
    """Text of the same length, without what TypeScript's grammar misreads with no error."""
    if b"import(" in source:
        source = IMPORT_TYPE.sub(lambda match: b"_" * len(match[0]), source)
    return _NON_NULL.sub(b" ", source)


def parse_javascript(source: bytes, is_annotated: bool) -> tuple[str, Node]:
    """The dialect and the tree. The less likely grammar is taken only if it alone parses the file."""
    likely, other = ("annotated", "js") if is_annotated else ("js", "annotated")
    root = parse(source, likely)
    if root.has_error and not (other_root := parse(source, other)).has_error:
        return other, other_root
    return likely, root


def parse(source: bytes, dialect: str) -> Node:
    """The tree of a file as the grammar would have made it without its gaps."""
    if dialect == "js":
        return parse_with_repairs(grammar_of(dialect), source, _PHASES)
    return parse_with_repairs(grammar_of(dialect), simplified(source), _REPAIRS)
