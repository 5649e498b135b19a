"""How dotted names divide into packages and types."""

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


def qualified_type(names: Sequence[str]) -> Expr:
    """The type that `a.b.Outer.Inner` names. Capitals say where the package is likely to end."""
    first = len(names) - 1
    while first > 1 and names[first - 1][:1].isupper():
        first -= 1
    found: Expr = Import(".".join(names[:first]))
    for name in names[first:]:
        found = Member(found, name, TYPES)
    if first == len(names) - 1:
        return found
    return First((in_possible_package(names[:-1], names[-1]), found))


def in_possible_package(package: Sequence[str], name: str) -> Expr:
    return Member(Import(TENTATIVE + ".".join(package)), name, TYPES)
