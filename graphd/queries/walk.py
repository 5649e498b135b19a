"""The walk from some symbols to all that depend on them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from graphd.graph import Graph
from graphd.graph.dependents import Dependent, dependents
from graphd.graph.symbols import Symbol


class Step(NamedTuple):
    """How the walk came to a symbol."""

    via: Symbol
    dependent: Dependent


Tier = dict[Symbol, Step]


def walk(graph: Graph, origins: Iterable[Symbol], depth: int, extra: Mapping[Symbol, Step] | None = None) -> list[Tier]:
    """Each dependent at its least depth. `extra` holds first steps that the graph no longer has."""
    frontier = list(origins)
    seen = set(frontier)
    tiers: list[Tier] = []
    tier = {symbol: step for symbol, step in (extra or {}).items() if symbol not in seen}
    seen.update(tier)
    while len(tiers) < depth:
        for count, symbol in enumerate(frontier):
            if not count % 32:
                graph.checkpoint()
            for dependent in dependents(graph, symbol):
                if dependent[0] not in seen:
                    seen.add(dependent[0])
                    tier[dependent[0]] = Step(symbol, dependent)
        if not tier:
            break
        tiers.append(tier)
        frontier, tier = list(tier), {}
    return tiers
