"""The grammars, and what is done about the valid code that they cannot parse."""

import re
from collections.abc import Callable
from functools import cache
from typing import Final

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

IMPORT_TYPE: Final = re.compile(
    rb"""import(?:(?<=typeof import)|(?=\([^()\n]*\)\.(?!then\b|catch\b|finally\b)))\(\s*["']([^"'\n]*)["']\s*\)"""
)
"""`import("x")` in a type. It is parsed as one identifier, which the extractor knows by its text."""
_NON_NULL: Final = re.compile(rb"!(?<=[\w$)\]]!)(?=\.)")
"""The grammar reads `a - b!.c` as `(a - b)!.c`."""


def _blank(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


# Each keeps the length of what it replaces, so that the tree fits the original text.
_REPAIRS: Final[tuple[tuple[re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]], ...]] = (
    # A generic call signature, after a member that has no semicolon.
    (re.compile(rb"(?m)^[ \t](?=[ \t]*<(?:[A-Z]\w*(?:(?:,| extends | = )[^\n]*)?>\(|\n))"), lambda _: b";"),
    # Variance.
    (re.compile(rb"(?<=[<,\s])(?:in out|out|in) (?=[A-Z]\w*(?:\s*[,>]| extends | = ))"), _blank),
    (re.compile(rb"(?<=export )type(?= \*)"), _blank),
    (re.compile(rb"(?<=\])\?(?= :)"), _blank),
    (re.compile(rb"(?<=abstract )override\b"), _blank),
    # A bare ampersand in JSX.
    (re.compile(rb"(?<=[\w\"'])&(?=\w+=)|(?<=\w )&(?= \w)(?=[^<>{}=;()]*</)"), _blank),
    # Attributes of a re-export.
    (re.compile(rb"""(?<=["']) (?:with|assert) \{[^}\n]*\}"""), _blank),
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
    parser = Parser(grammar_of(dialect))
    if dialect == "js":
        return parser.parse(source).root_node
    text = simplified(source)
    root = parser.parse(text).root_node
    for pattern, replacement in _REPAIRS:
        if root.has_error and (repaired := pattern.sub(replacement, text)) != text:
            attempt = parser.parse(repaired).root_node
            if _damage(attempt) < _damage(root):
                root, text = attempt, repaired
    return root


def _damage(root: Node) -> int:
    """How many bytes did not parse."""
    total, waiting = 0, [root]
    for node in waiting:
        if node.is_error or node.is_missing:
            total += node.end_byte - node.start_byte + 1
        elif node.has_error:
            total += not node.children
            waiting += node.children
    return total + root.has_error
