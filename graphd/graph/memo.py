"""Remembered results, and the record of what each one read.

Every read of the index is an input. A result lists the inputs and results that it read, and each of those
lists its users. A publish kills the inputs it touches and all that rests on them, so a live result is always
what computing it afresh would give. The inputs under a query are its footprint.

That must hold whatever was asked before, also where definitions form a cycle or a very long chain:
- A result that was cut short by one still being computed is not kept.
- A result with a cycle beneath it names the cycle's members, and is not reused while one is being computed.
- A chain is too long by its own height, whether or not parts of it were remembered.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Final, Protocol, TypeVar, cast

from graphd.graph.limits import (
    MAX_INFERENCE_DEPTH,
    MAX_KEPT_ANSWERS,
    MAX_MEMO_ENTRIES,
    MAX_STEPS_IN_A_CYCLE,
    MIN_READS_OF_A_KEPT_ANSWER,
)

Input = tuple[str, str]
_NOT_CUT: Final = MAX_INFERENCE_DEPTH + 1


class Entry:
    __slots__ = ("cycle", "height", "key", "marks", "reads", "users", "value")

    def __init__(
        self, key: Any, value: Any, reads: "tuple[Entry, ...]", height: int, cycle: frozenset[Hashable] | None
    ) -> None:
        self.key = key
        self.value = value
        self.reads = reads
        self.height = height
        self.cycle = cycle
        self.marks: frozenset[str] | None = None
        """The marks of the inputs beneath it. Few inputs have one."""
        self.users: list[Entry] | None = []
        """None once it is dead."""


class _Inference:
    """The state of one inference under way."""

    __slots__ = ("cut_at", "cycle", "height", "position", "steps")

    def __init__(self, position: int) -> None:
        self.position = position
        self.cut_at = _NOT_CUT
        self.cycle: frozenset[Hashable] | None = None
        self.height = 0
        self.steps = 0


class _TooHard(Exception):
    pass


class Tracker:
    """What the running query has read. A graph shares it with its overlays."""

    def __init__(self) -> None:
        self.reads: set[Entry] = set()
        self.outer_reads: list[set[Entry]] = []
        self.inferences: dict[Hashable, _Inference] = {}
        self.met: list[Hashable] = []
        """Every inference begun since the outermost one."""
        self.deaths = 0
        self.runs = 0
        self.checkpoint: Callable[[], None] = lambda: None


class Memo:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self.entries: dict[Hashable, Entry] = {}
        self.inputs: dict[Input, Entry] = {}
        self.answers: dict[Entry, Any] = {}
        """The costly answers that are kept, oldest first, each with its footprint once that has been asked for."""
        self._links = 0
        self._dead_links = 0

    def read(self, key: Input, mark: str | None = None) -> None:
        entry = self.inputs.get(key)
        if entry is None:
            entry = self.inputs[key] = Entry(key, None, (), 0, None)
            entry.marks = None if mark is None else frozenset((mark,))
        self.tracker.reads.add(entry)

    def invalidate(self, keys: Iterable[Input], results: Iterable[Hashable] = ()) -> None:
        doomed = [self.inputs.pop(key) for key in self.inputs.keys() & keys]
        doomed += [entry for key in results if (entry := self.entries.get(key)) is not None]
        while doomed:
            entry = doomed.pop()
            if entry.users is None:
                continue
            doomed += entry.users
            if self.entries.get(entry.key) is entry:
                del self.entries[entry.key]
            self._dead_links += len(entry.reads)
            self.tracker.deaths += 1
            entry.users, entry.reads, entry.value, entry.key = None, (), None, None

    def tidy(self) -> None:
        """Keep memory level. Call it between queries."""
        if len(self.entries) + len(self.inputs) > MAX_MEMO_ENTRIES:
            self.clear()
        elif self._dead_links > 50_000 + self._links // 2:
            for entry in (*self.entries.values(), *self.inputs.values()):
                if entry.users:
                    entry.users = [user for user in entry.users if user.users is not None]
            self._links -= self._dead_links
            self._dead_links = 0

    def clear(self) -> None:
        self.invalidate(list(self.inputs))
        self.entries.clear()
        self._links = self._dead_links = 0

    def compute(
        self, key: Hashable, function: Callable[..., Any], arguments: tuple[Any, ...], min_reads: int = 0
    ) -> Any:
        """The arguments start with the graph. A result that read less than `min_reads` is not kept."""
        tracker = self.tracker
        outer = tracker.reads
        tracker.outer_reads.append(outer)
        reads = tracker.reads = set()
        try:
            is_lasting = arguments[0].anchor(arguments)
            value = function(*arguments)
        finally:
            tracker.reads = outer
            tracker.outer_reads.pop()
        if is_lasting and len(reads) >= min_reads:
            outer.add(self._keep(Entry(key, value, tuple(reads), 0, None)))
        else:
            outer |= reads
        return value

    def answer(self, key: Hashable, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        """Like `compute`, for a whole answer. Only the last few costly ones are kept."""
        if (entry := self.entries.get(key)) is not None:
            self.tracker.reads.add(entry)
            return entry.value
        value = self.compute(key, function, arguments, MIN_READS_OF_A_KEPT_ANSWER)
        if (entry := self.entries.get(key)) is not None:
            kept = [(each, footprint) for each, footprint in self.answers.items() if each.users is not None]
            self.invalidate((), [each.key for each, _ in kept[: 1 - MAX_KEPT_ANSWERS]])
            self.answers = dict([*kept[1 - MAX_KEPT_ANSWERS :], (entry, None)])
        return value

    def infer(self, key: Hashable, function: Callable[..., Any], arguments: tuple[Any, ...], fallback: Any) -> Any:
        """Like `compute`, for a function that may reach itself."""
        tracker = self.tracker
        under_way = tracker.inferences
        caller = under_way[next(reversed(under_way))] if under_way else None
        if caller is not None and key in under_way:
            caller.cut_at = min(caller.cut_at, under_way[key].position)
            return fallback
        if len(under_way) > MAX_INFERENCE_DEPTH:
            raise _TooHard
        if caller is None:
            tracker.met.clear()
        tracker.met.append(key)
        this = under_way[key] = _Inference(len(under_way))
        outer = tracker.reads
        reads = tracker.reads = set()
        try:
            arguments[0].anchor(arguments)
            value = function(*arguments)
            _sum_up(key, this, reads)
        except _TooHard:
            if caller is not None:
                outer |= reads
                raise
            # Any inference that uses this one is too hard as well, unless it is among those that this one met.
            met = frozenset(tracker.met).union(*(read.cycle for read in reads if read.cycle))
            outer.add(self._keep(Entry(key, fallback, tuple(reads), MAX_INFERENCE_DEPTH + 1, met)))
            return fallback
        finally:
            tracker.reads = outer
            del under_way[key]
        if caller is None or this.cut_at >= this.position:
            outer.add(self._keep(Entry(key, value, tuple(reads), this.height, this.cycle)))
            return value
        outer |= reads
        caller.cut_at = min(caller.cut_at, this.cut_at)
        caller.height = max(caller.height, this.height)
        caller.cycle = (caller.cycle or frozenset()) | (this.cycle or frozenset())
        caller.steps += this.steps + 1
        if caller.steps > MAX_STEPS_IN_A_CYCLE:
            raise _TooHard
        return value

    def _keep(self, entry: Entry) -> Entry:
        for read in entry.reads:
            read.users.append(entry)  # type: ignore[union-attr]  # a run that read a dead entry is restarted
            if read.marks is not None:
                entry.marks = read.marks if entry.marks is None else entry.marks | read.marks
        self._links += len(entry.reads)
        self.entries[entry.key] = entry
        return entry


def _sum_up(key: Hashable, inference: _Inference, reads: set[Entry]) -> None:
    height, cycle = inference.height, inference.cycle
    if inference.cut_at != _NOT_CUT:
        cycle = (cycle or frozenset()) | {key}
    for read in reads:
        if read.height > height:
            height = read.height
        if read.cycle is not None and read.cycle is not cycle:
            cycle = read.cycle if cycle is None else cycle | read.cycle
    if height > MAX_INFERENCE_DEPTH:
        raise _TooHard
    inference.height, inference.cycle = height + 1, cycle


def inputs_under(reads: Iterable[Entry]) -> Iterator[Input]:
    seen = set(reads)
    waiting = list(seen)
    for entry in waiting:
        if entry.reads:
            fresh = [read for read in entry.reads if read not in seen]
            seen.update(fresh)
            waiting += fresh
        elif isinstance(entry.key[0], str):
            yield entry.key


class _HasMemo(Protocol):
    memo: Memo

    def anchor(self, arguments: tuple[object, ...]) -> bool: ...


_Function = TypeVar("_Function", bound=Callable[..., Any])


def memoised(function: _Function) -> _Function:
    """For a function of a graph and hashable arguments. It may call `inferred` ones or be called by them, not both."""

    def recall(graph: _HasMemo, *arguments: Hashable) -> Any:
        memo = graph.memo
        key = (function, *arguments)
        entry = memo.entries.get(key)
        if entry is None:
            return memo.compute(key, function, (graph, *arguments))
        memo.tracker.reads.add(entry)
        return entry.value

    return cast(_Function, recall)


def inferred(fallback: object) -> Callable[[_Function], _Function]:
    """For a step of inference, which gives `fallback` where it reaches itself or a limit."""

    def decorate(function: _Function) -> _Function:
        def recall(graph: _HasMemo, *arguments: Hashable) -> Any:
            memo = graph.memo
            key = (function, *arguments)
            entry = memo.entries.get(key)
            if entry is None or (entry.cycle is not None and not entry.cycle.isdisjoint(memo.tracker.inferences)):
                return memo.infer(key, function, (graph, *arguments), fallback)
            memo.tracker.reads.add(entry)
            return entry.value

        return cast(_Function, recall)

    return decorate
