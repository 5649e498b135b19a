"""A query that can stop at a checkpoint and go on later, so that a heavy one holds up no other."""

import sys
from collections.abc import Callable, Collection
from typing import Generic, TypeVar

from greenlet import getcurrent, greenlet

from graphd.facts.language import GIVE_WAY
from graphd.freshness.scope import Footprint
from graphd.graph.graph import Graph
from graphd.graph.inputs import footprint_of
from graphd.graph.live import LiveGraph
from graphd.graph.memo import Entry, UnderWay, inputs_under

_Result = TypeVar("_Result")

# Inference is bounded by its own limits, which let it go deeper than Python's default.
_RECURSION_LIMIT = 500_000
_FEW_FILES = 8


class Run(Generic[_Result]):
    """Its result is that of one state of the graph: if what it has read changes while it is stopped, it restarts."""

    result: _Result

    def __init__(self, graph: LiveGraph, query: Callable[[Graph], _Result]) -> None:
        self.restarts = 0
        self.graph = graph
        self._query = query
        self._tracker = graph.memo.tracker
        self._fiber: greenlet | None = None
        self._reads: list[set[Entry]] = [set()]
        self._at_end: list[Callable[[], None]] = []
        self._under_way = UnderWay({}, None, [])
        self._deaths = self._tracker.deaths

    def advance(self, should_pause: Callable[[], bool] = lambda: False) -> bool:
        """Run until `should_pause` says so at a checkpoint. Returns whether the query has ended."""
        if self._fiber is not None and self.is_outdated():
            self.close()
            self.restarts += 1
        if self._fiber is None:
            self.graph.tidy()
            self._fiber, self._reads = greenlet(self._execute), [set()]
        fiber, caller = self._fiber, getcurrent()
        fiber.parent = caller

        def checkpoint() -> None:
            if should_pause():
                caller.switch()

        self._tracker.checkpoint = checkpoint
        self._enter(fiber.switch)
        return self._fiber is None

    def is_outdated(self) -> bool:
        """Whether a publish has changed something that it read."""
        if self._deaths == self._tracker.deaths:
            return False
        return any(entry.users is None for reads in self._reads for entry in reads)

    def footprint(self, lagging: Collection[str] = ()) -> Footprint:
        """Given the lagging files, it may hold only enough to judge those: a hub's takes as long as its answer."""
        if self.is_outdated():
            return Footprint(everything=True, is_unknown=True)
        reads, answers = [entry for reads in self._reads for entry in reads], self.graph.memo.answers
        if 0 < len(lagging) <= _FEW_FILES and (enough := self.graph.plain_footprint(set(reads), lagging)):
            return enough
        if len(reads) != 1 or reads[0] not in answers:
            return footprint_of(inputs_under(reads))
        footprint: Footprint = answers[reads[0]] or footprint_of(inputs_under(reads))
        answers[reads[0]] = footprint
        return footprint

    def close(self) -> None:
        """Ask for the footprint first."""
        if self._fiber is not None:
            self._fiber.parent = getcurrent()
            self._enter(self._fiber.throw)
        while self._at_end:
            self._at_end.pop()()

    def _execute(self) -> None:
        GIVE_WAY.set(self.graph.checkpoint)  # each greenlet has a context of its own
        self._tracker.runs += 1
        try:
            self.result = self._query(self.graph)
        finally:
            self._tracker.runs -= 1
            self._fiber = None

    def _enter(self, switch: Callable[[], object]) -> None:
        tracker = self._tracker
        *tracker.outer_reads, tracker.reads = self._reads
        tracker.at_end = self._at_end
        others = tracker.exchange(self._under_way)
        usual_limit = sys.getrecursionlimit()
        sys.setrecursionlimit(_RECURSION_LIMIT)
        try:
            switch()
        finally:
            sys.setrecursionlimit(usual_limit)
            self._reads = [*tracker.outer_reads, tracker.reads]
            self._under_way = tracker.exchange(others)
            self._deaths = tracker.deaths
            tracker.outer_reads, tracker.reads, tracker.checkpoint = [], set(), lambda: None
            tracker.at_end = []
