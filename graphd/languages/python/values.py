"""Python's built-in values and protocols, as expressions over what the library's stubs declare."""

from typing import Final

from graphd.facts.expressions import (
    PRELUDE,
    Expr,
    Index,
    InstanceOf,
    Member,
    Name,
    Unwrap,
    builtin,
    call_member,
    member_of,
)

STR: Final = builtin("str")
ITEMS: Final = "<items>"
"""A made-up field of a tuple's subclass, which holds the plain tuple."""
MAX_ITEMS: Final = 8
"""How many arguments, or items of a display, say what its type is."""


def typing_class(name: str, *arguments: Expr) -> Expr:
    return InstanceOf(Member(Name("_typing", PRELUDE), name), arguments)


def awaited(value: Expr) -> Expr:
    return member_of(value, "__result__")


def element_of(iterable: Expr, is_async: bool = False) -> Expr:
    if is_async:
        return awaited(call_member(call_member(iterable, "__aiter__"), "__anext__"))
    return call_member(call_member(iterable, "__iter__"), "__next__")


def item_of(sequence: Expr, position: int) -> Expr:
    return Index(Unwrap(sequence, ITEMS), position)
