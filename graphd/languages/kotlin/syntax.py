"""Valid Kotlin that the grammar rejects or misreads, respelled so that every byte keeps its offset."""

import re
from itertools import takewhile
from typing import Final, NamedTuple

from tree_sitter import Language as Grammar
from tree_sitter import Node

from graphd.languages.kit import parts
from graphd.languages.kit.repairs import Repair, as_a_plain_name, parse_with_repairs

_FIRST_TYPE_ARGUMENT: Final = re.compile(rb"<(?<=\w<)[A-Z][\w.]{0,99}(?=(?:, ?[\w.<>?*, ]{1,200})?>(?:\(| ?\{))")
_DECLARES_A_CLASS: Final = re.compile(rb"(?:class|interface) +\w+\Z")
_CONSTRUCTOR_BELOW: Final = re.compile(
    rb"(class +\w+(?:<[^\n(){}]{1,200}>)?)((?: *//[^\n]{0,300})?\n(?:[ \t]*(?://|@)[^\n{]{0,300}\n){0,9}[ \t]*"
    rb"(?:(?:public|internal|protected|private|actual|@[\w.]+) +){0,6}constructor *\()"
)
_HEADERS: Final = ("shebang", "file_annotation", "package_header", "import")
_OPENING: Final = b"class A{"
_NOT_A_LINE_END: Final = re.compile(rb"[^\n]")
_BEFORE_A_BRACE: Final = re.compile(rb"(?<=[^\s{;,]) (?=\})")
_SOFT_KEYWORDS: Final = (
    rb"by|final|open|inner|sealed|abstract|internal|public|private|protected|override|external|operator|infix|inline"
    rb"|suspend|annotation|enum|const|init|where|import|companion|constructor|dynamic|out|vararg|lateinit|tailrec"
)
_REPAIRS: Final = (
    # The last member of a class on one line needs a semicolon.
    Repair(
        rb"\b(?:class|object|interface)\b[^\n{]{0,400}\{[^\n]{1,2000}",
        lambda match: _BEFORE_A_BRACE.sub(b";", match[0]),
    ),
    Repair(rb"(?<![\w@])(?:%b)(?= ?(?:[.,)\[]|\?[.:]|[!=]?= |&&|\|\|))" % _SOFT_KEYWORDS, as_a_plain_name),
    # A guard in `when` is read as one more condition.
    Repair(rb"(?<=[\w>?]) if (?=[^\n{]{1,200} ->)(?<!else if )(?<!-> if )", lambda match: b",   "),
    Repair(rb"\belse if (?=[^\n({][^\n{]{0,200} ->)"),
    Repair(rb"(?m)^[ \t]*context\([^\n()]{1,300}\)"),
    Repair(rb'(?<!\$)\$\$++(?=")'),
    Repair(rb"(?<=\w\)): [\w.<>?, ]{1,100}(?= ->)"),  # the type of a lambda's destructured parameter
    Repair(rb"@\w+(?:\([^\n]{0,200}\))?(?=\s{1,40}[gs]et\()"),  # the annotation of an accessor
    Repair(rb"(?<![\w@])suspend(?= [\w.<>]*\()"),
)


class Parsed(NamedTuple):
    root: Node
    members: list[Node]
    """The file's header and declarations."""


def respelled(source: bytes) -> bytes:
    text = _FIRST_TYPE_ARGUMENT.sub(_as_a_star, source)
    if b"@" in text[text.rfind(b"\n") + 1 :]:  # The grammar's scanner would seek the annotation's end for ever.
        text += b"\n"
    return _CONSTRUCTOR_BELOW.sub(_opened_at_once, text) if b"constructor" in source else text


def parse(grammar: Grammar, source: bytes) -> Parsed:
    text = respelled(source)
    root = parse_with_repairs(grammar, text, _REPAIRS)
    members = members_of(root)
    if any(member.type == "annotated_expression" for member in members):
        return _as_a_class_body(grammar, text, members) or Parsed(root, members)
    return Parsed(root, members)


def members_of(body: Node | None) -> list[Node]:
    """Of a class or a file, with those that the parser could not place."""
    return [] if body is None else [one for part in parts(body) for one in (parts(part) if part.is_error else (part,))]


def _as_a_class_body(grammar: Grammar, text: bytes, members: list[Node]) -> Parsed | None:
    """The grammar lets a file hold statements, and can take `@Marked(1) class A` for one. A class holds none."""
    header = list(takewhile(lambda member: member.type in _HEADERS, members))
    end = header[-1].end_byte if header else 0
    blanked = _NOT_A_LINE_END.sub(b" ", text[:end])
    if b" " * len(_OPENING) not in blanked:
        return None
    root = parse_with_repairs(
        grammar, blanked.replace(b" " * len(_OPENING), _OPENING, 1) + text[end:] + b"\n}", _REPAIRS
    )
    bodies = [part for one in parts(root) for part in one.named_children if part.type == "class_body"]
    return None if root.has_error or len(bodies) != 1 else Parsed(root, [*header, *parts(bodies[0])])


def _as_a_star(match: re.Match[bytes]) -> bytes:
    """`make<Cart>(1)` would be read as two comparisons. The name is taken from the source later."""
    declares = _DECLARES_A_CLASS.search(match.string, max(match.start() - 120, 0), match.start())
    return match[0] if declares else b"<*".ljust(len(match[0]))


def _opened_at_once(match: re.Match[bytes]) -> bytes:
    """A primary constructor on a later line would be read as a secondary one of the class around."""
    return match[1] + b"(" + _NOT_A_LINE_END.sub(b" ", match[2][:-1])
