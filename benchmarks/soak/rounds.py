"""The soak's rounds. In each, all clients edit and query at once; then they stop editing, and their answers count."""

import os
import random
import time
from collections import Counter
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.soak import processes, questions
from benchmarks.soak.actor import CONTROLS, Actor, Tally
from benchmarks.soak.disk import SmallDisk
from benchmarks.soak.questions import Question
from benchmarks.soak.reference import Answer, Reference
from benchmarks.soak.workshop import Workshop
from graphd import Client
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations

_DAEMON_KILLS, _PARSER_KILLS, _FULL_DISK, _ABANDONED_QUERIES = 0.08, 0.25, 0.3, 0.4
"""The chance in a round."""


@dataclass(frozen=True)
class Plan:
    answers: int
    seconds: float
    clients: int
    questions: int
    """For each client at each checkpoint."""
    pause: float
    """Seconds between rounds."""
    kills_daemons: bool
    disk: SmallDisk | None


class Soak:
    def __init__(self, workshop: Workshop, plan: Plan, rng: random.Random) -> None:
        self.samples: list[processes.Sample] = []
        self.compared_by_method: Counter[str] = Counter()
        self._tally = Tally()
        self._workshop, self._plan, self._rng = workshop, plan, rng
        self._actors = [Actor(f"client{each}", workshop, random.Random(rng.random())) for each in range(plan.clients)]
        self._editor = self._actors[-1]
        self._ids = Reference(workshop).ids
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def tally(self) -> Tally:
        parts = [self._tally, *(actor.tally for actor in self._actors)]
        faults = [fault for part in parts for fault in part.faults]
        return Tally(sum((part.counts for part in parts), Counter()), faults)

    @property
    def called(self) -> Counter[str]:
        return sum((actor.called for actor in self._actors), Counter())

    def rounds(self) -> Generator[None, None, None]:
        """The daemon is spared until it has started, and in the second half, in which a leak would show."""
        plan = self._plan
        try:
            for methods in CONTROLS:
                self._actors[0].control(methods)
            with ThreadPoolExecutor(len(self._actors)) as threads:
                while (progress := max(self._tally.counts["compared"] / plan.answers, self.seconds / plan.seconds)) < 1:
                    if plan.disk and self._rng.random() < _FULL_DISK:
                        plan.disk.fill()
                        self._tally.counts["rounds with a full disk"] += 1
                    self._storm(threads, may_kill_daemon=plan.kills_daemons and bool(self.samples) and progress < 0.5)
                    self._checkpoint(threads)
                    self._sample()
                    if plan.disk:
                        plan.disk.free()
                    yield
                    time.sleep(plan.pause)
        finally:
            with suppress(GraphdError):
                Client(self._workshop.root, start=False).call("shutdown")
            for actor in self._actors:
                actor.client.close()

    def _storm(self, threads: ThreadPoolExecutor, may_kill_daemon: bool) -> None:
        self._editor.type_in_a_buffer()
        storms = [threads.submit(actor.storm, self._ids) for actor in self._actors]
        time.sleep(self._rng.random() / 5)
        for daemon in processes.running("graphd.daemon", os.getpid()):
            parsers = processes.running("graphd.workspace.worker", daemon)
            if may_kill_daemon and self._rng.random() < _DAEMON_KILLS:
                processes.kill(daemon)
                self._tally.counts["daemons killed"] += 1
            elif parsers and self._rng.random() < _PARSER_KILLS:
                processes.kill(self._rng.choice(parsers))
                self._tally.counts["parsers killed"] += 1
        for storm in storms:
            storm.result()

    def _checkpoint(self, threads: ThreadPoolExecutor) -> None:
        """The first questions follow the last write at once, and the rebuild is made only after the last answer."""
        rng, count = self._rng, self._plan.questions
        # Most are in files that are still there.
        there = set(filter(self._workshop.is_plain, {symbol_id.partition("::")[0] for symbol_id in self._ids}))
        ids = [symbol_id for symbol_id in self._ids if symbol_id.partition("::")[0] in there or rng.random() < 0.02]
        broad = questions.broad(self._workshop.root, ids, rng, set(self.compared_by_method))
        self._workshop.act(rng)
        first, *others, editor = self._actors
        if not self.samples or rng.random() < _ABANDONED_QUERIES:
            first.abandon_queries(ids)
        asked = [threads.submit(first.checkpoint, ids, count, broad)]
        asked += [threads.submit(actor.checkpoint, ids, count, []) for actor in (*others, editor)]
        *of_the_disk, of_the_editor = [future.result() for future in asked]
        reference = Reference(self._workshop)
        self._compare([answer for answers in of_the_disk for answer in answers], reference)
        self._compare(of_the_editor, Reference(self._workshop, editor.overlays) if editor.overlays else reference)
        self._tally.counts["checkpoints"] += 1
        self._ids = list(dict.fromkeys(self._ids + reference.ids))

    def _compare(self, answers: list[tuple[Question, Answer]], reference: Reference) -> None:
        known = reference.questions_answered
        for question, answer in answers:
            self.compared_by_method[question.method] += 1
            if differences := reference.differences(question, answer):
                self._tally.fault("wrong", seconds=round(self.seconds), question=question, differences=differences)
        self._tally.counts.update(
            {"compared": len(answers), "distinct questions": reference.questions_answered - known}
        )

    def _sample(self) -> None:
        cache = Locations(self._workshop.root).cache.parent
        for daemon in processes.running("graphd.daemon", os.getpid()):
            with suppress(OSError):
                self.samples.append(processes.sample(self.seconds, daemon, cache))
