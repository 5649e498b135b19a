"""What the code around a name gives it, and does with its value.

Like demands, these are not among a file's facts: they are read from its text when a diff has changed a type.
"""

from typing import Literal, NamedTuple, TypeAlias

from graphd.facts.expressions import Expr


class Point(NamedTuple):
    line: int
    column: int


class Given(NamedTuple):
    """An argument, or a value that is assigned."""

    value: Expr
    keyword: str = ""
    is_number: bool = False
    """A literal, which takes the numeric type that is expected of it."""
    is_borrowed: bool = False
    """It is written `&value`."""


Fate: TypeAlias = Literal[
    "discarded",
    "unwrapped",  # it is awaited or checked for an error, and what that gives is discarded
    "iterated",
    "other",
]


class Surroundings(NamedTuple):
    arguments: tuple[Given, ...] = ()
    assigned: Given | None = None
    fate: Fate = "other"
    """Of the name's value or, if it is called, of the result."""
    member: str = ""
    """The member that is read from that value."""
