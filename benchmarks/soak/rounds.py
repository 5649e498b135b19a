"""The soak's rounds. In each, all clients edit and query at once; then they stop editing, and their answers count."""

import os
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.soak import processes
from benchmarks.soak.reference import Answer, Question, Reference
from benchmarks.soak.workshop import PRIVATE, Workshop, save_by_rename
from graphd import Client
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations

_ACTIONS = 4
"""For each client in each round."""
_SYMBOLS = 100
"""How many are asked about at one checkpoint."""
_MARKS = 16
_DAEMON_KILLS, _PARSER_KILLS = 0.08, 0.25
"""The chance in a round."""
_SHARES = {
    "explain_change_impact": 600,
    "references": 80,
    "explain_path": 10,
    "dependencies": 90,
    "count_impact": 80,
    "symbol_at": 90,
    "file_symbols": 43,
    "find_symbols": 5,
    "affected_tests": 2,
}
"""Of a thousand questions about a symbol. The costly ones are rare."""
_OF_THE_WHOLE_GRAPH = {"export_graph": 3 / 8, "dead_code": 1 / 8}
"""The chance at a checkpoint."""


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[dict[str, object]] = field(default_factory=list)

    def fault(self, kind: str, **details: object) -> None:
        self.counts[kind] += 1
        self.faults.append({"kind": kind, **details})


class Actor:
    """One client, which one thread uses at a time."""

    def __init__(self, name: str, workshop: Workshop, rng: random.Random) -> None:
        self.tally = Tally()
        self.client = Client(workshop.root)
        self._workshop, self._rng = workshop, rng
        self._own_file = f"{PRIVATE}/{name}.py"
        self._writes = 0

    def storm(self, ids: list[str]) -> None:
        for _ in range(_ACTIONS):
            self._workshop.act(self._rng)
            if self._rng.random() < 0.3:
                self._check_own_write()
            else:
                self._ask(self._question(ids), "unchecked")

    def checkpoint(self, ids: list[str], count: int, first: list[Question]) -> list[tuple[Question, Answer]]:
        questions = [*first, *(self._question(ids) for _ in range(count))]
        return [(question, answer) for question in questions if (answer := self._ask(question, "checkpoint"))]

    def question_for(self, method: str, ids: list[str]) -> Question:
        symbol = self._rng.choice(ids)
        path = symbol.partition("::")[0]
        match method:
            case "find_symbols":
                return Question(method, symbol.rpartition("::")[2] or path)
            case "explain_path":
                return Question(method, symbol, other=self._rng.choice(ids))
            case "file_symbols":
                return Question(method, path)
            case "symbol_at":
                return Question(method, path, *self._place_of_a_word(path))
        return Question(method, symbol)

    def _question(self, ids: list[str]) -> Question:
        [method] = self._rng.choices(list(_SHARES), list(_SHARES.values()))
        return self.question_for(method, ids)

    def _place_of_a_word(self, path: str) -> tuple[int, int]:
        """Its line and column. The file may have gone, and is then asked about all the same."""
        with suppress(OSError):
            text = (self._workshop.root / path).read_text(errors="replace")
            if starts := [word.start() for word in re.finditer(r"\w+", text)]:
                start = self._rng.choice(starts)
                return text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
        return 1, 1

    def _check_own_write(self) -> None:
        self._writes += 1
        name = f"mark_{self._writes % _MARKS:02}"
        save = self._rng.choice([save_by_rename, Path.write_bytes])
        save(self._workshop.root / self._own_file, f"def {name}(): ...\n".encode())
        if answer := self._ask(Question("explain_change_impact", self._own_file), "own write"):
            self.tally.counts["own writes checked"] += 1
            if (found := [symbol["name"] for symbol in answer["symbols"] if symbol["kind"] != "file"]) != [name]:
                self.tally.fault("wrong", file=self._own_file, written=name, found=found)

    def _ask(self, question: Question, phase: str) -> Answer | None:
        """The answer, if it is complete."""
        try:
            answer: Answer = self.client.call(question.method, **question.params)
        except GraphdError as error:
            self.tally.fault("refusals" if error.code == "require_fresh" else "errors", error=str(error), phase=phase)
            return None
        if answer["complete"]:
            return answer
        self.tally.counts[f"labelled {answer['graph_freshness']}"] += 1
        return None


class Soak:
    def __init__(self, workshop: Workshop, clients: int, questions: int, rng: random.Random) -> None:
        self.samples: list[processes.Sample] = []
        self.compared_by_method: Counter[str] = Counter()
        self._tally = Tally()
        self._questions = questions
        self._workshop, self._rng = workshop, rng
        self._actors = [Actor(f"client{number}", workshop, random.Random(rng.random())) for number in range(clients)]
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

    def run(self, answers: int, seconds: float) -> None:
        """The daemon is spared until it has started, and in the second half, in which a leak would show."""
        try:
            with ThreadPoolExecutor(len(self._actors)) as threads:
                while (progress := max(self._tally.counts["compared"] / answers, self.seconds / seconds)) < 1:
                    self._storm(threads, may_kill_daemon=bool(self.samples) and progress < 0.5)
                    self._checkpoint(threads)
                    self._sample()
        finally:
            with suppress(GraphdError):
                Client(self._workshop.root, start=False).call("shutdown")
            for actor in self._actors:
                actor.client.close()

    def _storm(self, threads: ThreadPoolExecutor, may_kill_daemon: bool) -> None:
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
        rng = self._rng
        # Most are in files that are still there. All clients draw on the same few, which keeps the rebuild cheap.
        there = set(filter(self._workshop.is_plain, {symbol_id.partition("::")[0] for symbol_id in self._ids}))
        weights = [20 if symbol_id.partition("::")[0] in there else 1 for symbol_id in self._ids]
        ids = rng.choices(self._ids, weights, k=_SYMBOLS)
        broad = [Question("detect_changes", rng.choice(["all", "all", "unstaged", "staged"]))]
        # A method is asked until it has been compared once, so that even a short soak has them all.
        for method, chance in _OF_THE_WHOLE_GRAPH.items():
            if not self.compared_by_method[method] or rng.random() < chance:
                broad.append(Question(method))
        uncompared = [method for method in _SHARES if not self.compared_by_method[method]]
        broad += [self._actors[0].question_for(method, ids) for method in uncompared]
        self._workshop.act(rng)
        asked = [
            threads.submit(actor.checkpoint, ids, self._questions, [] if number else broad)
            for number, actor in enumerate(self._actors)
        ]
        answers = [answer for future in asked for answer in future.result()]
        reference = Reference(self._workshop)
        for question, answer in answers:
            self.compared_by_method[question.method] += 1
            if differences := reference.differences(question, answer):
                self._tally.fault("wrong", seconds=round(self.seconds), question=question, differences=differences)
        self._tally.counts.update(
            {"checkpoints": 1, "compared": len(answers), "distinct questions": reference.questions_answered}
        )
        self._ids = list(dict.fromkeys(self._ids + reference.ids))

    def _sample(self) -> None:
        cache = Locations(self._workshop.root).cache.parent
        for daemon in processes.running("graphd.daemon", os.getpid()):
            with suppress(OSError):
                self.samples.append(processes.sample(self.seconds, daemon, cache))
