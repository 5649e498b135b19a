"""A diff's changed symbols as answers give them."""

from collections.abc import Mapping
from functools import cache

from graphd.graph import Graph
from graphd.graph.comparison import SymbolChange, identity
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.impact import ChangedSymbol, Origin
from graphd.queries.headers import header_of
from graphd.queries.page import Page
from graphd.queries.records import record_of
from graphd.queries.renames import Identity, Rename, owner_id


class ChangedSymbols:
    """For one query."""

    def __init__(self, graph: Graph, changes: list[SymbolChange], renames: Mapping[Identity, Rename]) -> None:
        self._graph, self._changes, self._by_old = graph, changes, renames
        self._by_new = {identity(rename.new): rename for rename in renames.values()}
        self._come_or_gone = {
            (change.change, change.symbol.id)
            for change in changes
            if change.change != "modified" and change.symbol.index and self._rename_of(change) is None
        }
        self._lines = cache(graph.lines)

    def implied_count(self) -> int:
        return sum(map(self._is_implied, self._changes))

    def records(self, page: Page) -> list[ChangedSymbol]:
        """The implied ones come last, so that a moved file crowds nothing out."""

        def order(change: SymbolChange) -> tuple[bool, str, int, str]:
            symbol = change.symbol
            return self._is_implied(change), symbol.path, self._graph.position(symbol).start_line, symbol.id

        return [self._record(change) for change in page.of(sorted(self._changes, key=order))]

    def _rename_of(self, change: SymbolChange) -> Rename | None:
        return (self._by_old if change.change == "deleted" else self._by_new).get(identity(change.symbol))

    def _is_implied(self, change: SymbolChange) -> bool:
        """Whether another change says it all: the new half of its rename, or that of what it is in."""
        if (rename := self._rename_of(change)) is not None:
            return change.change == "deleted" or rename.is_implied
        return (change.change, owner_id(change.symbol)) in self._come_or_gone

    def _record(self, change: SymbolChange) -> ChangedSymbol:
        rename = self._rename_of(change) if change.change == "added" else None
        now = self._headers(None if change.change == "deleted" else change.symbol)
        before = self._headers(change.before if rename is None else rename.old)
        origin: Origin = {} if rename is None else {"previous_id": rename.old.id}
        return {
            **record_of(self._graph, change.symbol),
            "change": change.change,
            "signature_changed": change.signature_changed,
            "signature": _first_that_differs(now, before),
            "previous_signature": _first_that_differs(before, now),
            **origin,
        }

    def _headers(self, symbol: Symbol | None) -> list[str]:
        """One for each overload."""
        if symbol is None or not symbol.index:
            return []
        lines, is_callable = self._lines(symbol.file), symbol.kind in ("function", "method")
        return [header_of(lines, self._graph.position(overload), is_callable) for overload in symbol.definitions()]


def _first_that_differs(headers: list[str], others: list[str]) -> str:
    """If none does, the first of all."""
    return next((header for header in headers if header not in others), headers[0] if headers else "")
