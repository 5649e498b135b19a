"""How dotted names divide into packages and types, and the names of members that no source spells."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from graphd.facts.expressions import NOTHING, TYPES, Expr, First, Import, Member
from graphd.facts.heads import Heads, after
from graphd.facts.keys import IMPLIED
from graphd.facts.names import words

# A specifier is a package's name, perhaps after one of these marks.
TENTATIVE: Final = "?"
"""It may be no package at all, so a type that it lacks is not taken for a library's."""
AUXILIARY: Final = "+"
"""The package's types that lie in a file named for another, Kotlin's among them."""
OWN: Final = "="
"""The file's own package, without its auxiliary types."""
MARKS: Final = TENTATIVE + AUXILIARY + OWN

CALL_MEMBER: Final = "()"
"""Another name for the one abstract method of an interface, which a lambda can stand for."""
PERMITTED: Final = "#permitted"
"""The member under which a sealed class lists the subclasses that it permits."""
AS_A_BASE: Final = NOTHING
"""What is expected of a constructor that runs for a subclass's instance, and makes none of its own class."""
LOMBOK: Final = b"lombok"
_COMMENT_OR_LITERAL: Final = re.compile(
    rb"//.*|/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
    rb'|"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:""")?|"(?:[^"\\\n]++|\\.)*+"?'
    rb"|'(?:[^'\\\n]|\\.){1,6}'"
)
_ANNOTATION_WITH_ARGUMENTS: Final = re.compile(rb"@(?!SuppressWarnings\b)[\w.$\x80-\xff]++\s*+\(")
_HEADS: Final = Heads(*after(b"class interface enum record"))


class AccessorNames(NamedTuple):
    getter: str
    setter: str
    copier: str


def accessor_names(field: str, is_boolean: bool) -> AccessorNames:
    """As Lombok spells them."""
    has_prefix = is_boolean and field.startswith("is") and field[2:3].isupper()
    stem = field[2:] if has_prefix else field[:1].upper() + field[1:]
    return AccessorNames(f"is{stem}" if is_boolean else f"get{stem}", f"set{stem}", f"with{stem}")


def without_comments(source: bytes) -> bytes:
    """Javadoc is most of many a file, and its prose has words such as `write` and `of`."""
    return _COMMENT_OR_LITERAL.sub(_blank_if_a_comment, source)


def _blank_if_a_comment(match: re.Match[bytes]) -> bytes:
    text = match[0]
    is_a_comment = text.startswith(b"//") or (text.startswith(b"/*") and text.endswith(b"*/"))
    return b" " * len(text) if is_a_comment else text


def implied_names(source: bytes) -> list[str]:
    """That of operations, the marks of its types, an annotation's unnamed element, and the members that Lombok adds."""
    names = [IMPLIED, *_HEADS.marks(source)]
    if _ANNOTATION_WITH_ARGUMENTS.search(source):
        names.append("value")
    if LOMBOK not in source:
        return names
    names += ("builder", "toBuilder", "build")
    for word in words(source):
        names += (*accessor_names(word, is_boolean=False), *accessor_names(word, is_boolean=True), f"{word}Builder")
    return names


def component_member(position: int) -> str:
    """The name under which a record holds a component for patterns, which go by position."""
    return f"#{position}"


def qualified_type(names: Sequence[str]) -> Expr:
    """The type that `a.b.Outer.Inner` names. Capitals say where the package is likely to end."""
    first_class = len(names) - 1
    while first_class > 1 and names[first_class - 1][:1].isupper():
        first_class -= 1
    found: Expr = Import(".".join(names[:first_class]))
    for name in names[first_class:]:
        found = Member(found, name, TYPES)
    if first_class == len(names) - 1:
        return found
    return First((in_possible_package(names[:-1], names[-1]), found))


def in_possible_package(package: Sequence[str], name: str) -> Expr:
    return Member(Import(TENTATIVE + ".".join(package)), name, TYPES)
