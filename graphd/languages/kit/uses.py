"""Collects the uses in one file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Final, TypeAlias

import msgspec
from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.facts.sites import CallShape, Edge, Keywords, Role, Use, pack_site, pack_sites
from graphd.languages.kit.scope import Scope


class Usage(msgspec.Struct, frozen=True, gc=False):
    """How a name is used. The node around a name knows that, and passes it to the function that reads the name."""

    edge: Edge
    role: Role
    shape: CallShape | None = None


READ: Final = Usage("references", "read")
WRITE: Final = Usage("references", "write")
MATCH: Final = Usage("references", "match")
IMPORT: Final = Usage("imports", "import")
INHERIT: Final = Usage("inherits", "implement")

_PLAIN_CALLS: Final = tuple([Usage("calls", "call", CallShape(count)) for count in range(8)])


def calling(positional: int, keywords: Keywords = (), spreads: bool = False, spreads_keywords: bool = False) -> Usage:
    if positional < len(_PLAIN_CALLS) and not (keywords or spreads or spreads_keywords):
        return _PLAIN_CALLS[positional]
    return Usage("calls", "call", CallShape(positional, keywords, spreads, spreads_keywords))


def constructing(shape: CallShape | None = None) -> Usage:
    """With no shape, it is a literal, which passes no arguments."""
    return Usage("calls", "construct", shape)


def filling(positional: int = 0, fields: Keywords = (), has_rest: bool = False) -> Usage:
    """A literal, or a pattern, that has to give every required field of a type unless it `has_rest`."""
    return Usage("references", "fill", CallShape(positional, fields, has_rest, has_rest))


def covering(variants: Keywords) -> Usage:
    """A match that has to be exhaustive, and has no case for anything but these variants."""
    return Usage("references", "cover", CallShape(0, variants))


Revision: TypeAlias = Callable[[Expr, int, Usage], Usage]
"""Given a site's target, row and usage, the usage that it is to have."""


class Uses:
    def __init__(self) -> None:
        self._sites: dict[tuple[str, Expr, Edge, str], list[tuple[int, tuple[int, int], Usage]]] = {}
        """By name, target, edge and alias: the holder of each site, its row and column, and its usage."""

    def add(
        self, name: str, target: Expr, scope: Scope[Any, Any], node: Node, usage: Usage = READ, alias: str = ""
    ) -> None:
        """Record that the code in `scope` uses `target` by `name`, which stands at `node`.

        `name` must be the target's own name, or an `alias` that some use gives it, because users are found by name.
        """
        self._sites.setdefault((name, target, usage.edge, alias), []).append((scope.holder, node.start_point, usage))

    def add_within(
        self, name: str, target: Expr, scope: Scope[Any, Any], node: Node, offset: int, usage: Usage = READ
    ) -> None:
        """For a name that is only part of a node, and starts `offset` bytes into its first line."""
        row, column = node.start_point
        self._sites.setdefault((name, target, usage.edge, ""), []).append((scope.holder, (row, column + offset), usage))

    def add_at(self, name: str, target: Expr, scope: Scope[Any, Any], point: tuple[int, int], usage: Usage) -> None:
        """For a name at a row and a column that no node starts at, as in a comment of several lines."""
        self._sites.setdefault((name, target, usage.edge, ""), []).append((scope.holder, point, usage))

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Record nothing, while a node is visited a second time for its value."""
        sites, self._sites = self._sites, {}
        try:
            yield
        finally:
            self._sites = sites

    def retract(self, name: str, target: Expr, holder: int) -> None:
        """Forget a definition's uses of a name that has turned out to be a local."""
        edges: tuple[Edge, ...] = ("calls", "references")
        for key in [(name, target, edge, "") for edge in edges]:
            if kept := [(owner, point, usage) for owner, point, usage in self._sites.pop(key, []) if owner != holder]:
                self._sites[key] = kept

    def revise(self, revisions: Mapping[int, Revision]) -> None:
        """Put each site to the revision of its holder. This spares the walk a question at every name."""
        for (_, target, _, _), sites in self._sites.items() if revisions else ():
            for position, (holder, point, usage) in enumerate(sites):
                if holder in revisions:
                    sites[position] = holder, point, revisions[holder](target, point[0], usage)

    def targets(self) -> Iterator[tuple[tuple[int, int], Expr]]:
        """The row and the column of each site, with its target."""
        return ((point, target) for (_, target, _, _), sites in self._sites.items() for _, point, _ in sites)

    def relocate(self, moved: Callable[[tuple[int, int]], tuple[int, int]]) -> None:
        for sites in self._sites.values():
            sites[:] = [(holder, moved(point), usage) for holder, point, usage in sites]

    def by_name(self, holders: Sequence[int], start_lines: Sequence[int]) -> dict[str, list[Use]]:
        """For each definition, these give the one that holds its code, and the first line of its symbol."""
        found: dict[str, list[Use]] = {}
        for (name, target, edge, alias), sites in self._sites.items():
            if len(sites) == 1:
                holder, (row, column), usage = sites[0]
                holder = holders[holder]
                packed = pack_site(holder, row + 1 - start_lines[holder], column, usage.role, usage.shape)
            else:
                packed = pack_sites(
                    (holders[holder], row + 1 - start_lines[holders[holder]], column, usage.role, usage.shape)
                    for holder, (row, column), usage in sites
                )
            found.setdefault(name, []).append(Use(target, edge, packed, alias))
        return found

    def imported_or_renamed(self) -> set[str]:
        return {name for name, _, edge, alias in self._sites if alias or edge == "imports"}

    def passed_on(self, stand_ins: set[int]) -> set[str]:
        """The names that are inherited from, renamed, or referred to by one of the definitions `stand_ins`."""
        return {
            name
            for (name, _, edge, alias), sites in self._sites.items()
            if alias
            or edge == "inherits"
            or (edge == "references" and stand_ins and any(holder in stand_ins for holder, _, _ in sites))
        }
