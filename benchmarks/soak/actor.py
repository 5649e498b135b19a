"""One client of the soak, which one thread uses at a time."""

import random
import socket
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgpack

from benchmarks.soak import questions
from benchmarks.soak.questions import Question
from benchmarks.soak.reference import Answer
from benchmarks.soak.workshop import PRIVATE, Workshop, save_by_rename
from graphd import Client
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations
from graphd.protocol.messages import NOTIFICATION, REQUEST

_ACTIONS = 4
"""In each round."""
_MARKS = 16
_ASKED_SINGLY, _BATCH = 25, 32
_PATIENCE_SECONDS = 120
CONTROLS = (
    ("ping",),
    ("status",),
    ("subscribe",),
    ("changed_worktrees",),
    ("check_builds",),
    ("pause", "resume"),
    ("reindex",),
)
"""Methods that are called in storms. No later answer may be the worse for them."""


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[dict[str, object]] = field(default_factory=list)

    def fault(self, kind: str, **details: object) -> None:
        self.counts[kind] += 1
        self.faults.append({"kind": kind, **details})


class Actor:
    def __init__(self, name: str, workshop: Workshop, rng: random.Random) -> None:
        self.tally = Tally()
        self.called: Counter[str] = Counter()
        self.client = Client(workshop.root)
        self.overlays: dict[str, bytes] = {}
        self._workshop, self._rng = workshop, rng
        self._own_file = f"{PRIVATE}/{name}.py"
        self._writes = 0

    def storm(self, ids: list[str]) -> None:
        for _ in range(_ACTIONS):
            self._workshop.act(self._rng)
            if (dice := self._rng.random()) < 0.3:
                self._check_own_write()
            elif dice < 0.33:
                self.control(self._rng.choice(CONTROLS))
            else:
                self._ask(questions.about_a_symbol(self._workshop.root, ids, self._rng), "unchecked")
        if self._rng.random() < 0.05 and not self.overlays:
            self.client.close()

    def checkpoint(self, ids: list[str], count: int, first: list[Question]) -> list[tuple[Question, Answer]]:
        asked = [*first, *(questions.about_a_symbol(self._workshop.root, ids, self._rng) for _ in range(count))]
        # Overlays belong to the client's own connection, and only the client starts a daemon.
        singly = len(asked) if self.overlays else _ASKED_SINGLY
        answers = [self._ask(question, "checkpoint") for question in asked[:singly]]
        answers += self._ask_in_batches(asked[singly:])
        return [(question, answer) for question, answer in zip(asked, answers, strict=True) if answer]

    def control(self, methods: tuple[str, ...]) -> None:
        for method in methods:
            for receipt in (self._call(method, {}, "control") or {}).get("receipts", [])[:1]:
                # A daemon that has taken a killed one's place does not know the receipt.
                self._call("receipt_status", {"id": receipt["id"]}, "control", excused="bad_request")

    def abandon_queries(self, ids: list[str]) -> None:
        """One is cancelled, and the other is left by its client. Neither may spoil what the daemon remembers."""
        self.called["cancel"] += 1
        impact = questions.about_a_symbol(self._workshop.root, ids, self._rng, "explain_change_impact")
        with suppress(OSError), self._line() as line:  # the daemon may have been killed
            for number, asked in enumerate([questions.question("dead_code"), impact]):
                line.sendall(msgpack.packb([REQUEST, number, asked.method, [asked.params]]))
            time.sleep(self._rng.random() / 50)
            line.sendall(msgpack.packb([NOTIFICATION, "cancel", [{"id": 0}]]))
            time.sleep(self._rng.random() / 200)

    def type_in_a_buffer(self) -> None:
        """Drop the oldest of its overlays, or set another."""
        if len(self.overlays) > self._rng.randrange(4):
            del self.overlays[path := next(iter(self.overlays))]
            self._call("drop_overlay", {"path": path}, "overlay")
            return
        path, data = self._workshop.unsaved_version(self._rng)
        text = data.decode(errors="replace")
        self.overlays[path] = text.encode()
        self._call("set_overlay", {"path": path, "text": text}, "overlay")

    def _check_own_write(self) -> None:
        self._writes += 1
        name = f"mark_{self._writes % _MARKS:02}"
        save = self._rng.choice([save_by_rename, Path.write_bytes])
        save(self._workshop.root / self._own_file, f"def {name}(): ...\n".encode())
        if answer := self._ask(questions.question("explain_change_impact", ids=self._own_file), "own write"):
            self.tally.counts["own writes checked"] += 1
            if (found := [symbol["name"] for symbol in answer["symbols"] if symbol["kind"] != "file"]) != [name]:
                self.tally.fault("wrong", file=self._own_file, written=name, found=found)

    def _ask(self, question: Question, phase: str) -> Answer | None:
        return self._if_complete(self._call(question.method, question.params, phase))

    def _ask_in_batches(self, asked: list[Question]) -> list[Answer | None]:
        """That costs less, and has the daemon interleave more queries."""
        answers: list[Answer | None] = [None] * len(asked)
        with self._line() as line, line.makefile("rb", buffering=0) as stream:
            responses = msgpack.Unpacker(stream, read_size=1 << 16, max_buffer_size=0)
            for start in range(0, len(asked), _BATCH):
                batch = list(enumerate(asked[start : start + _BATCH], start))
                line.sendall(b"".join(msgpack.packb([REQUEST, at, one.method, [one.params]]) for at, one in batch))
                for _ in batch:
                    _, at, error, answer = responses.unpack()
                    self.called[asked[at].method] += 1
                    if error:
                        self.tally.fault("errors", error=error, question=asked[at])
                    answers[at] = self._if_complete(answer)
        return answers

    @contextmanager
    def _line(self) -> Iterator[socket.socket]:
        with socket.socket(socket.AF_UNIX) as line:
            line.settimeout(_PATIENCE_SECONDS)
            line.connect(str(Locations(self._workshop.root).socket))
            yield line

    def _if_complete(self, answer: Answer | None) -> Answer | None:
        if answer is None or answer["complete"]:
            return answer
        self.tally.counts[f"labelled {answer['graph_freshness']}"] += 1
        return None

    def _call(self, method: str, params: dict[str, object], phase: str, excused: str = "") -> Any:
        self.called[method] += 1
        try:
            return self.client.call(method, **params)
        except GraphdError as error:
            if error.code != excused:
                kind = "refusals" if error.code == "require_fresh" else "errors"
                self.tally.fault(kind, error=str(error), method=method, params=params, phase=phase)
            return None
