"""What depends on a symbol, and by which edge."""

from itertools import repeat
from typing import Final

import msgspec

from graphd.facts.definitions import VARIANT
from graphd.graph import hierarchy, users
from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol

_STRENGTH: Final = {
    edge: rank for rank, edge in enumerate(("inherits", "overrides", "calls", "dispatch", "references"))
}


class Dependent(msgspec.Struct, frozen=True, gc=False):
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
    found = [
        Dependent(source.owner, edge, offset, symbol)
        for link, edge in links_into(graph, symbol)
        if edge != "imports"
        for source, offset in link.offsets()
    ]
    for method in hierarchy.overriders(graph, symbol):
        offset = graph.position(method).name_line - graph.position(method.owner).start_line
        found.append(Dependent(method.owner, "overrides", offset, symbol))
    best: dict[Symbol, Dependent] = {}
    for step in found:
        rival = best.setdefault(step.symbol, step)
        if rival is not step and (_STRENGTH[step.edge], step.offset) < (_STRENGTH[rival.edge], rival.offset):
            best[step.symbol] = step
    best.pop(symbol, None)
    return tuple(best.values())


def links_into(graph: Graph, symbol: Symbol) -> list[tuple[Link, str]]:
    """Every use that can reach a symbol, with its edge."""
    found = [(link, link.edge) for link in users.direct_links(graph, symbol)]
    indirect = users.links_in_other_builds(graph, symbol)
    for definition in symbol.definitions() if symbol.kind in ("method", "field") else ():
        indirect += hierarchy.dispatched(graph, definition)
    return [*found, *zip(indirect, repeat("dispatch"))]


def makers(graph: Graph, symbol: Symbol, by_any_use: bool = False) -> list[Dependent]:
    """The code that constructs a class or an heir. For an enum, the code that uses it other than to name a variant."""
    variants = symbol.members_flagged(VARIANT)
    picking = (link for variant in variants for link in users.direct_links(graph, variant))
    picks = {(holder, offset) for link in picking for holder, offset in link.offsets()}
    found = []
    for heir in hierarchy.descendants(graph, symbol):
        for link in users.links_to_class(graph, heir):
            if link.kind != "imports" and (variants or by_any_use or link.passes_arguments):
                sites = [site for site in link.offsets() if site not in picks]
                found += [Dependent(holder.owner, link.edge, offset, symbol) for holder, offset in sites]
    return [maker for maker in found if maker.symbol is not symbol]


def importers(graph: Graph, symbol: Symbol) -> set[str]:
    return {link.file.path for link in users.direct_links(graph, symbol) if link.kind == "imports"}
