"""The search from changed symbols to the tests that may run them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import Final

import msgspec

from graphd.graph import Graph
from graphd.graph.limits import MAX_NAMESAKES
from graphd.graph.links import Dispatch
from graphd.graph.symbols import Symbol
from graphd.queries.possible import Share, large_share_of
from graphd.queries.tests import evidence
from graphd.queries.tests.evidence import Lead, Way
from graphd.queries.tests.suite import is_runnable, is_test

CROWD_DAMPING: Final = 0.2
"""A symbol that much code uses seldom runs any one thing for all of it."""
NEAR: Final = 3
"""A resolved path of so many steps is always followed."""
_NEAR_TO_A_TAG: Final = 2
"""Templates are searched only for the symbols that are nearer than this to the change."""
_ENOUGH_TESTS: Final = 1200
_ENOUGH_SYMBOLS: Final = 1500
"""Once it has found so many tests, or some tests and so many symbols, the search follows only short resolved paths."""
_LEAST_WEAK_WEIGHT: Final = 1e-6


class Path(msgspec.Struct, frozen=True, eq=False, gc=False):
    """A way from a symbol to a change."""

    symbol: Symbol
    origin: Symbol
    """The changed symbol that it leads to."""
    weight: float = 1.0
    """Roughly, the chance that running the symbol runs the change."""
    via: "Path | None" = None
    """The rest of the path, after its first step. None at the change itself."""
    way: Way | None = None
    """The kind of its first step."""
    line: int = 0
    length: int = 0
    is_weak: bool = False
    """Whether any step rests on weak evidence."""
    bias: float = 0.0
    """The biases of its steps' ways, added up."""

    def steps(self) -> "Iterator[Path]":
        """This path and then each shorter one, down to that of the change itself."""
        step: Path | None = self
        while step is not None:
            yield step
            step = step.via

    @property
    def is_only_an_import(self) -> bool:
        """At some step nothing but a module holds the two sides together."""
        return self.weight <= evidence.HOLDS.weight and any(step.way is evidence.HOLDS for step in self.steps())

    def extended(self, lead: Lead, crowd: int = 1) -> "Path":
        """One step longer. `crowd` is how many leads this path's symbol has."""
        way = lead.way
        weight = lead.weight * (self.weight / crowd**CROWD_DAMPING if self.length else self.weight)
        is_weak, bias = self.is_weak or way.is_weak, self.bias + way.bias
        return Path(lead.symbol, self.origin, weight, self, way, lead.line, self.length + 1, is_weak, bias)


@dataclass
class Reach:
    tests: dict[Symbol, Path] = field(default_factory=dict)
    """The surest way from each test that was reached."""
    sums: dict[Symbol, float] = field(default_factory=dict)
    """The weights of all of each test's ways, added up."""
    passed: dict[Symbol, Path] = field(default_factory=dict)
    """The symbols on the way, surest first."""


def search(graph: Graph, starts: Sequence[Path], weak: bool) -> Reach:
    """Surest paths first, by resolved edges and, with `weak`, by all other evidence too."""
    reach = Reach()
    tests, sums, passed = reach.tests, reach.sums, reach.passed
    order = count()  # breaks ties in the heap
    waiting: list[tuple[float, int, Path]] = []
    offered: dict[Symbol, float] = {}
    followed: set[Dispatch] = set()
    namesakes: Counter[Share] = Counter()

    def offer(path: Path) -> None:
        symbol, weight = path.symbol, path.weight
        if is_test(symbol) and is_runnable(graph, symbol):
            sums[symbol] = sums.get(symbol, 0) + weight
            if symbol not in tests or tests[symbol].weight < weight:
                tests[symbol] = path
            if path.is_weak or path.length >= NEAR:
                return  # A test seldom runs another.
        if weight > offered.get(symbol, _LEAST_WEAK_WEIGHT if path.is_weak else -1):
            offered[symbol] = weight
            heappush(waiting, (-weight, next(order), path))

    def all_leads(symbol: Symbol) -> tuple[Lead, ...]:
        """The surest few of many namesakes stand for the rest, as to the possible uses that they share."""
        if share := large_share_of(graph, symbol):
            namesakes[share] += 1
        return evidence.all_leads(graph, symbol, share is None or namesakes[share] <= MAX_NAMESAKES)

    for path in starts:
        offer(path)
    while waiting:
        _, _, path = heappop(waiting)
        symbol = path.symbol
        has_enough = len(tests) >= _ENOUGH_TESTS or (tests and len(passed) >= _ENOUGH_SYMBOLS + len(starts))
        if symbol in passed or (has_enough and (path.is_weak or path.length >= NEAR)):
            continue
        graph.checkpoint()
        passed[symbol] = path
        leads = all_leads(symbol) if weak else evidence.resolved_leads(graph, symbol)
        leads = (*leads, *evidence.shared_leads(graph, symbol, followed))
        # Shared set-up leads to whole folders of tests, so a weak path takes it only as a last resort.
        if weak and evidence.is_shared_set_up(graph, symbol) and not (path.is_weak and tests):
            leads = (*leads, *evidence.shared_set_up(graph, symbol))
        if weak and path.length < _NEAR_TO_A_TAG:
            leads = (*leads, *evidence.in_tags(graph, symbol))
        for lead in leads:
            offer(path.extended(lead, len(leads)))
    return reach
