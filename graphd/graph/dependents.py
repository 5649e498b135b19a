"""What depends on a symbol, and by which edge."""

from typing import Final, NamedTuple

from graphd.facts.definitions import NAME_LINE, START_LINE
from graphd.graph import hierarchy, users
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol

_STRENGTH: Final = {
    edge: rank for rank, edge in enumerate(("inherits", "overrides", "calls", "dispatch", "references"))
}


class Dependent(NamedTuple):
    symbol: Symbol
    edge: str
    offset: int
    """`Graph.line` gives its line."""
    via: Symbol
    """What it depends on."""


@memoised
def dependents(graph: Graph, symbol: Symbol) -> tuple[Dependent, ...]:
    """Each dependent once, by its strongest edge and that edge's first line. Imports are left out."""
    if not symbol.index:  # only imports lead to a file, and a name such as `models` has thousands
        return ()
    best: dict[Symbol, tuple[int, int, str]] = {}

    def add(source: Symbol, edge: str, offset: int) -> None:
        ranked = (_STRENGTH[edge], offset, edge)
        if source not in best or ranked < best[source]:
            best[source] = ranked

    for link in users.direct_links(graph, symbol):
        if link.kind != "imports":
            for source, offset, _ in link.each_site():
                add(source.owner, link.edge, offset)
    for link in users.links_in_other_builds(graph, symbol):
        for source, offset, _ in link.each_site():
            add(source.owner, "dispatch", offset)
    if symbol.kind == "method":
        for definition in symbol.definitions():
            for link in hierarchy.dispatched(graph, definition):
                for source, offset, _ in link.each_site():
                    add(source.owner, "dispatch", offset)
        for method in hierarchy.overriders(graph, symbol):
            graph.body(method.path)
            add(method.owner, "overrides", method.outline(NAME_LINE) - method.owner.outline(START_LINE))
    best.pop(symbol, None)
    return tuple([Dependent(source, edge, offset, symbol) for source, (_, offset, edge) in best.items()])


def importers(graph: Graph, symbol: Symbol) -> set[str]:
    return {link.file.path for link in users.direct_links(graph, symbol) if link.kind == "imports"}
