"""How dotted names divide into packages and types, and the names of members that no source spells."""

from collections.abc import Sequence
from typing import Final

from graphd.facts.expressions import TYPES, Expr, First, Import, Member

# A specifier is a package's name, perhaps after one of these marks.
TENTATIVE: Final = "?"
"""It may be no package at all, so a type that it lacks is not taken for a library's."""
AUXILIARY: Final = "+"
"""The package's types that lie in a file named for another."""

CALL_MEMBER: Final = "()"
"""Another name for the one abstract method of an interface, which a lambda can stand for."""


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
