"""The search from changed symbols to the tests that may run them."""

from collections.abc import Iterable, Iterator, Mapping
from heapq import heappop, heappush
from itertools import count
from typing import Final

import msgspec

from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.queries.tests import evidence
from graphd.queries.tests.evidence import Lead
from graphd.queries.tests.suite import is_test

MIN_WEAK_WEIGHT: Final = 0.002
"""A path with weak evidence in it is followed no further than this. A resolved one is followed to its end."""
CROWD_DAMPING: Final = 0.15
"""A symbol that much code uses seldom runs any one thing for all of it."""


class Path(msgspec.Struct, frozen=True, eq=False, gc=False):
    """The surest way found from a symbol to a change."""

    symbol: Symbol
    weight: float
    grounds: str = ""
    """The weak evidence nearest to the symbol, if there is any on the way."""
    via: "Path | None" = None

    def steps(self) -> "Iterator[Path]":
        step: Path | None = self
        while step is not None:
            yield step
            step = step.via


def step(path: Path, lead: Lead, crowd: int) -> Path:
    weight = path.weight * lead.weight / (crowd**CROWD_DAMPING if path.via is not None else 1)
    return Path(lead.symbol, weight, lead.grounds or path.grounds, path)


def search(graph: Graph, starts: Iterable[Path]) -> Mapping[Symbol, list[Path]]:
    """Every way in to each test that is reached, surest first."""
    order = count()
    waiting = sorted((-path.weight, next(order), path) for path in starts)
    surest: dict[Symbol, Path] = {}
    resolved: set[Symbol] = set()
    found: dict[Symbol, list[Path]] = {}
    while waiting:
        graph.checkpoint()
        path = heappop(waiting)[2]
        symbol = path.symbol
        if is_test(symbol):
            found.setdefault(symbol, []).append(path)
        # A weak way in may come first, and must not hide a resolved one that goes further.
        if symbol in resolved or (symbol in surest and path.grounds):
            continue
        is_first = surest.setdefault(symbol, path) is path
        if not path.grounds:
            resolved.add(symbol)
        for leads in _leads(graph, path, is_first):
            for lead in leads:
                onward = step(path, lead, len(leads))
                if not onward.grounds or onward.weight >= MIN_WEAK_WEIGHT:
                    heappush(waiting, (-onward.weight, next(order), onward))
    return found


def _leads(graph: Graph, path: Path, is_first: bool) -> Iterator[list[Lead] | tuple[Lead, ...]]:
    symbol = path.symbol
    yield evidence.resolved_leads(graph, symbol)
    if is_first and path.weight >= MIN_WEAK_WEIGHT:
        yield evidence.possible_leads(graph, symbol)
        yield list(evidence.set_up_leads(graph, symbol))
        yield list(evidence.surrounding_leads(graph, symbol))
        if path.weight > 0.3:
            yield list(evidence.quoting_leads(graph, symbol))
