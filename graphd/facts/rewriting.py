"""Walking an expression, and carrying it from one version of its file to another."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from graphd.facts.expressions import FILE, PRELUDE, Defined, Expr, MembersOf, Name, Super, This


def parts_of(expression: Expr) -> Iterator[Expr]:
    """The expression and all that are inside it."""
    waiting: list[Any] = [expression]
    for part in waiting:
        if isinstance(part, tuple):
            waiting += part
        elif isinstance(part, Struct):
            inner: Any = part
            yield inner
            waiting += astuple(part)


def with_indices(expression: Expr, definition: Callable[[int], int | None], scope: Callable[[int], int]) -> Expr:
    """With other indices for the definitions and the scopes that it names. A definition with none is unknown."""

    def rewrite(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(rewrite, part))
        if isinstance(part, Name):
            return part if part.scope in (FILE, PRELUDE) else Name(part.name, scope(part.scope), part.space)
        if isinstance(part, Defined | This | Super | MembersOf):
            index = definition(part.index)
            return None if index is None else type(part)(index)
        return type(part)(*map(rewrite, astuple(part))) if isinstance(part, Struct) else part

    rewritten: Expr = rewrite(expression)
    return rewritten
