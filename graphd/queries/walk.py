"""The walk from some symbols to all that depend on them."""

from collections.abc import Iterable

from graphd.graph import Graph
from graphd.graph.dependents import Dependent, unseen_dependents
from graphd.graph.links import Dispatch
from graphd.graph.symbols import Symbol

Tier = dict[Symbol, Dependent]


def walk(graph: Graph, origins: Iterable[Symbol], depth: int, extra: Tier | None = None) -> list[Tier]:
    """Each dependent at its least depth. `extra` holds first steps that the graph no longer has."""
    frontier = list(origins)
    seen = set(frontier)
    tiers: list[Tier] = []
    followed: set[Dispatch] = set()
    tier = {symbol: step for symbol, step in (extra or {}).items() if symbol not in seen}
    seen.update(tier)
    ends = {symbol: (0, tier.pop(symbol)) for symbol, step in list(tier.items()) if step.is_last}
    seen -= ends.keys()
    while len(tiers) < depth:
        for count, symbol in enumerate(frontier):
            if not count % 32:
                graph.checkpoint()
            for dependent in unseen_dependents(graph, symbol, followed, in_passing=bool(tiers)):
                if (user := dependent.symbol) in seen:
                    continue
                if dependent.is_last:
                    ends.setdefault(user, (len(tiers), dependent))
                else:
                    seen.add(user)
                    tier[user] = dependent
        if not tier:
            break
        tiers.append(tier)
        frontier, tier = list(tier), {}
    # These were kept out of the walk, which goes on from one only if another edge has reached it too.
    for symbol, (level, step) in ends.items():
        if symbol not in seen and level < depth:
            tiers += [{}] if level == len(tiers) else []
            tiers[level][symbol] = step
    return tiers
