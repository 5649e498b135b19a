"""The wait loop: answer, see what the answer lags behind, wait for just that, and answer again."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import cast

import anyio

from graphd.daemon.backlog import Backlog
from graphd.daemon.judgement import Judgement, judge, lags_of
from graphd.freshness.label import Label, Reach
from graphd.freshness.receipts import Failure, Receipt
from graphd.freshness.scope import Footprint, Lag, in_scope
from graphd.graph import Graph, LiveGraph
from graphd.graph.run import Run
from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import REQUIRE_FRESH_WAIT_MS, WAIT_MS
from graphd.protocol.methods.impact import Risk
from graphd.protocol.records import QueryAnswer
from graphd.workspace.pacing import SLICE_SECONDS, Pacer

_FLUSH_GRACE_SECONDS = 0.04
"""A flush may need one git process. It gets this long even if the caller will not wait."""
_LATE_WAKING_MS = 10
"""A sleeping task wakes a little late, so the wait ends this much before its limit."""
_FIRST_INDEX_WAIT_SECONDS = 0.1
"""The longest wait during the first index, when every core is busy and the answer itself is slow."""
_LIGHT_QUERY_SECONDS = 0.1
_MAX_OWN_SCANS = 64
"""A query scans up to this many files itself. It leaves more to the indexer."""
_RESTARTS_ALLOWED = 2
"""After a query has been restarted this often, publishes wait for it."""


@dataclass(frozen=True, slots=True)
class Question:
    ask: Callable[[Graph, list[Lag]], QueryAnswer]
    reach: Reach = "relations"
    reads_lags: bool = False
    """Whether `ask` uses its second argument, which is otherwise left empty."""
    failures: Mapping[str, Failure] = field(default_factory=dict)
    """What the answer is known to lack."""
    paths: Collection[str] = ()
    """Files that it is sure to read, so that waiting for them needs no run first."""


def doubted(answer: QueryAnswer, risk: Risk, reason: str) -> QueryAnswer:
    """An answer that may lack something must not claim the risk NONE."""
    if answer.get("risk") != "NONE":
        return answer
    return cast(QueryAnswer, {**answer, "risk": risk, "risk_reason": reason})


def _unscanned(receipts: list[Receipt]) -> list[Receipt]:
    return [receipt for receipt in receipts if receipt.names is None and receipt.failure is None]


class Barrier:
    """One query's flush, and its time to wait."""

    def __init__(
        self,
        backlog: Backlog,
        graph: LiveGraph,
        wait_deadline: datetime | None,
        require_fresh: bool,
        earlier_round: int | None = None,
    ) -> None:
        """With the `round` of an earlier barrier, it covers only the writes that that one did."""
        self._backlog = backlog
        self._intake = backlog.intake
        self._receipts = backlog.receipts
        self._graph = graph
        self._require_fresh = require_fresh
        self.round = self._intake.flush() if earlier_round is None else earlier_round
        self._waited = 0.0
        self._allowance = (REQUIRE_FRESH_WAIT_MS if require_fresh else WAIT_MS - _LATE_WAKING_MS) / 1000
        self._deadline = math.inf
        if wait_deadline is not None:
            self._deadline = anyio.current_time() + (wait_deadline - datetime.now(UTC)).total_seconds()
            self._allowance = math.inf if require_fresh else self._allowance
        if self._is_during_first_index:
            self._deadline = min(self._deadline, anyio.current_time() + _FIRST_INDEX_WAIT_SECONDS)

    @property
    def _is_during_first_index(self) -> bool:
        """And the query will not wait for it."""
        return not (self._require_fresh or self._backlog.is_indexed())

    async def flush(self) -> None:
        """Let the writes that came before the query get their receipts."""
        if self._intake.finished >= self.round:
            return
        # The scanning watcher's sweeps do not count as waiting. Allow for two, as one may be under way already.
        started = anyio.current_time()
        sweeps = 2 * self._intake.watcher.sweep_seconds
        with anyio.move_on_after(sweeps + max(self._time_left(), _FLUSH_GRACE_SECONDS)):
            await self._intake.reach(self.round)
        self._waited += max(0, anyio.current_time() - started - sweeps)

    @property
    def epoch(self) -> int | None:
        """The journal's position, if it covers all that came before the query."""
        return self._intake.epoch if self._intake.finished >= self.round else None

    async def answer(self, question: Question) -> QueryAnswer:
        if known := [path for path in question.paths if path in self._receipts.pending]:
            self._backlog.hurry(known)
            await self._wait_for(known, Footprint(paths=set(known)))
        await self._scan()
        while True:
            # Taken before the run: a path that is examined during it may hide files that the run did not see.
            lagging: dict[str, Failure | None] = dict.fromkeys(self._intake.unexamined(self.round))
            lagging |= {**self._intake.obstacles(self.round), **question.failures}
            answer, (footprint, blocking, needed) = await self._run(question)
            generation = self._backlog.generation
            lagging |= {receipt.path: receipt.failure for receipt in blocking}
            self._backlog.hurry([*(receipt.path for receipt in needed), *(footprint.paths if blocking else ())])
            if self._time_left() <= 0:
                break
            unscanned = _unscanned(blocking)
            if not (awaited := [receipt.path for receipt in (*unscanned, *needed)]):
                break
            if not await self._wait_for(awaited, footprint, set(needed)) and generation == self._backlog.generation:
                break
        reach = "repository" if footprint.everything else question.reach
        label = Label(lagging, reach, round(self._waited * 1000), generation)
        if lagging and self._require_fresh:
            raise GraphdError("require_fresh", label.refusal())
        if lagging:
            answer = doubted(answer, "LOW", "nothing was found, but the answer lags behind some files")
        return cast(QueryAnswer, {**answer, **label.fields()})

    def _time_left(self) -> float:
        return min(self._allowance - self._waited, self._deadline - anyio.current_time())

    @contextmanager
    def _waiting(self) -> Iterator[anyio.CancelScope]:
        started = anyio.current_time()
        with anyio.CancelScope(deadline=started + self._time_left()) as scope:
            yield scope
        self._waited += anyio.current_time() - started

    async def _scan(self) -> None:
        """A file whose names are unknown is in every scope, so there is no point in running before they are."""
        unscanned = _unscanned(self._receipts.lagging(self.round, clues=()))
        if len(unscanned) <= _MAX_OWN_SCANS:
            pace = Pacer()
            for receipt in unscanned:
                await self._backlog.scan(receipt)
                await pace()
        else:
            await self._wait_for([receipt.path for receipt in unscanned], footprint=None)

    async def _wait_for(self, paths: list[str], footprint: Footprint | None, judged: Collection[Receipt] = ()) -> bool:
        """Wait until none of these paths holds up the query. False if time runs out.

        The `judged` receipts are in scope, though perhaps only together, as when they empty a directory.
        """
        with self._waiting() as scope:
            for path in reversed(paths):  # the last is settled last, so there are few wake-ups
                while self._holds_up(path, footprint, judged):
                    await self._backlog.progress(path)
        return not scope.cancelled_caught

    def _holds_up(self, path: str, footprint: Footprint | None, judged: Collection[Receipt]) -> bool:
        """With no footprint, a file holds the query up until its names are known."""
        receipt = self._receipts.pending.get(path)
        if receipt is None or receipt.since > self.round:
            return False
        if receipt in judged or (footprint is not None and path in footprint.paths):
            return True
        if receipt.names is None:
            self._backlog.want_names()
            return True
        return footprint is not None and in_scope(footprint, lags_of(self._graph, [receipt])[0])

    async def _run(self, question: Question) -> tuple[QueryAnswer, Judgement]:
        at_start = self._receipts.lagging(self.round) if question.reads_lags else None
        lags = lags_of(self._graph, at_start or ())
        run = Run(self._graph, lambda graph: question.ask(graph, lags))
        with ExitStack() as stack:
            stack.callback(run.close)
            pace, holding, started = Pacer(), False, anyio.current_time()
            while not run.advance(pace.due):
                if run.restarts >= _RESTARTS_ALLOWED and not holding:
                    for hold in self._backlog.holds:
                        stack.enter_context(hold)
                    holding = True
                if self._is_during_first_index and anyio.current_time() - started > _LIGHT_QUERY_SECONDS:
                    await anyio.sleep(SLICE_SECONDS)  # its answer is likely to lag, so the parsers come first
                await pace.rest()
            # Nothing is awaited from the run's end to here, so the receipts are those of the graph that it read.
            return run.result, judge(run, self._receipts, self.round, at_start)
