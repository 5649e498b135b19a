"""Symbols that a framework hands to outsiders, such as the handlers of routes."""

from collections.abc import Iterator, Sequence

from graphd.facts.wires import ROUTE
from graphd.graph import Graph
from graphd.graph.conventions import at_home, conventions_at, offered_in, offers
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.users import direct_links
from graphd.graph.wires import wires_in
from graphd.queries.exposure.found import Exposure


def served_among(graph: Graph, origins: Sequence[Symbol], affected: Sequence[Symbol]) -> dict[Symbol, Exposure]:
    """Code that offers an affected symbol is affected too, unless the walk ended there. So no users are sought."""
    files = {symbol.file for symbol in (*origins, *affected)}
    files.update(link.file for symbol in origins if symbol.index for link in direct_links(graph, symbol))
    offering: dict[Symbol, list[SourceFile]] = {}
    for file in filter(offers, files):
        for symbol in offered_in(graph, file):
            offering.setdefault(symbol, []).append(file)
    homes = {file for file in files if at_home(file.path)}
    candidates = [*origins, *(symbol for symbol in affected if symbol in offering or symbol.file in homes)]
    found = {}
    for symbol in candidates:
        hows = (one.exposure(graph, symbol) for one in conventions_at(graph, symbol, offering.get(symbol, ())))
        if how := next(filter(None, hows), ""):
            found[symbol] = Exposure(symbol, how)
    return {exposure.symbol: exposure for exposure in _route_lists(graph, origins)} | found


def _route_lists(graph: Graph, origins: Sequence[Symbol]) -> Iterator[Exposure]:
    for symbol in origins:
        holders = (symbol.file.symbols[wire.holder].owner for wire in wires_in(graph, symbol.file, ROUTE))
        if symbol.kind in ("variable", "file") and not symbol.file.is_test_code and symbol in holders:
            yield Exposure(symbol, "it says which routes are served")
