"""The local names at one point of a file."""

from graphd.facts.expressions import Expr
from graphd.languages.builder import bounded


class Scope:
    __slots__ = ("_own", "is_top", "names", "owner")

    def __init__(self, owner: int, names: dict[str, Expr], is_top: bool = False) -> None:
        self.owner = owner
        """The definition that holds the code."""
        self.names = names
        self.is_top = is_top
        self._own: set[str] = set()

    def inner(self, owner: int | None = None) -> "Scope":
        return Scope(self.owner if owner is None else owner, self.names)

    def declare(self, name: str, value: Expr) -> None:
        """A name that its block has declared already is only assigned by `:=`, and keeps its type."""
        if name != "_" and name not in self._own:
            # Most blocks declare nothing, so they share the names around them until they do.
            if not self._own:
                self.names = self.names.copy()
            self._own.add(name)
            self.names[name] = bounded(value)
