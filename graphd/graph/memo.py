"""Remembered results, and the record of what each one read.

Every read of the index is an input. A result lists the inputs and results that it read, and each of those
lists its users. A publish kills the inputs it touches and all that rests on them, so a live result is always
what computing it afresh would give. The inputs under a query are its footprint.

That must hold whatever was asked before, also where definitions form a cycle or a very long chain:
- A result that was cut short by one still being computed is not kept.
- A result with a cycle beneath it names the cycle's members, and is not reused while one is being computed.
- A chain is too long by its own height, whether or not parts of it were remembered.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any, Final, NamedTuple, Protocol, TypeVar, cast

import msgspec

from graphd.graph.limits import (
    MAX_INFERENCE_DEPTH,
    MAX_KEPT_ANSWERS,
    MAX_STEPS_IN_A_CYCLE,
    MIN_READS_OF_A_KEPT_ANSWER,
)

Table = dict[Any, "Entry"]
"""One kind of input, one function's results, or those about one file's uses and aspects."""
_FEW_USERS: Final = 3
_MAX_UNSWEPT: Final = 20_000
_STEPS_PER_CHECKPOINT: Final = 128
_NOT_CUT: Final = MAX_INFERENCE_DEPTH + 1


class Entry(msgspec.Struct, eq=False, gc=False):
    """A remembered result. There are very many, so the garbage collector skips them, and `Memo.kill` frees them."""

    table: Table
    key: Any
    users: Any
    """A tuple while they are few, as most are, and then a list. None once it is dead."""
    reads: "tuple[Entry, ...]" = ()
    value: Any = None
    height: int = 0
    """The length of the longest chain of inferences beneath it."""
    cycle: frozenset[Hashable] | None = None
    """The inferences beneath it that reach themselves."""
    marks: frozenset[str] | None = None
    """The files with syntax errors, and the reports, among the inputs beneath it."""


class Input(Entry):
    """One read of the index. `value` holds the kind of input, and `key` the path or the index key that was read."""


class _Inference(msgspec.Struct, gc=False):
    """The state of one inference under way."""

    position: int
    """How many inferences are under way around it."""
    cut_at: int = _NOT_CUT
    """The position of the outermost of them that it has asked for, and been given a fallback in place of."""
    cycle: frozenset[Hashable] | None = None
    height: int = 0
    steps: int = 0


class Fallbacks(NamedTuple):
    in_a_cycle: object
    past_limit: object


class _TooHard(Exception):
    pass


class Tracker:
    """What the running query has read. A graph shares it with its overlays."""

    def __init__(self) -> None:
        self.reads: set[Entry] = set()
        self.outer_reads: list[set[Entry]] = []
        self.inferences: dict[Hashable, _Inference] = {}
        self.innermost: _Inference | None = None
        self.met: list[Hashable] = []
        """Every inference begun since the outermost one."""
        self.steps = 0
        """How many inferences have begun."""
        self.at_end: list[Callable[[], None]] = []
        """What frees the things that the running query has made for itself."""
        self.deaths = 0
        """How many entries have been killed. While it stands still, no stopped query is outdated."""
        self.runs = 0
        """How many queries are running or stopped."""
        self.checkpoint: Callable[[], None] = lambda: None

    def exchange(self, inferences: "UnderWay") -> "UnderWay":
        """A query that stops in the middle of an inference takes that with it."""
        held = UnderWay(self.inferences, self.innermost, self.met)
        self.inferences, self.innermost, self.met = inferences
        return held


class UnderWay(NamedTuple):
    inferences: dict[Hashable, _Inference]
    innermost: _Inference | None
    met: list[Hashable]


class Memo:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self.inputs: defaultdict[str, Table] = defaultdict(dict)
        self.results: defaultdict[Hashable, Table] = defaultdict(dict)
        self.answers: dict[Entry, Any] = {}
        """The costly answers that are kept, oldest first, each with its footprint once that has been asked for."""
        self.size = 0
        self._unswept: list[Entry] = []
        """Entries that still list a dead one among their users. `tidy` sweeps them."""

    def __del__(self) -> None:
        self.clear()

    def read(self, kind: str, text: str, mark: str | None = None) -> None:
        table = self.inputs[kind]
        entry = table.get(text)
        if entry is None:
            entry = table[text] = Input(table, text, (), (), kind, marks=None if mark is None else frozenset((mark,)))
            self.size += 1
        self.tracker.reads.add(entry)

    def invalidate(self, kind: str, texts: Iterable[str]) -> None:
        if (table := self.inputs[kind]) and (read := table.keys() & texts):
            self.kill([table[text] for text in read])

    def kill(self, doomed: list[Entry]) -> None:
        """These, and all that rests on them."""
        while doomed:
            entry = doomed.pop()
            if entry.users is None:
                continue
            doomed += entry.users
            if entry.table.get(entry.key) is entry:
                del entry.table[entry.key]
            self.size -= 1
            self._unswept += entry.reads
            self.tracker.deaths += 1
            entry.users, entry.reads, entry.value, entry.key = None, (), None, None

    def tidy(self, capacity: int) -> None:
        if self.size > capacity and not self.tracker.runs:  # a stopped query would restart, and might never end
            self.clear()
        elif len(self._unswept) > _MAX_UNSWEPT:
            for entry in set(self._unswept):
                if entry.users:
                    living = [user for user in entry.users if user.users is not None]
                    entry.users = living if len(living) > _FEW_USERS else tuple(living)
            self._unswept.clear()

    def clear(self) -> None:
        self.kill([entry for table in (*self.inputs.values(), *self.results.values()) for entry in table.values()])
        self.results.clear()
        self._unswept.clear()
        self.size = 0

    def compute(
        self, table: Table, key: Hashable, function: Callable[..., Any], arguments: tuple[Any, ...], min_reads: int = 0
    ) -> Any:
        """The arguments start with the graph. A result that read less than `min_reads` is not kept."""
        tracker = self.tracker
        outer = tracker.reads
        tracker.outer_reads.append(outer)
        reads = tracker.reads = set()
        try:
            is_lasting = arguments[0].tie_to_files(arguments)
            value = function(*arguments)
        finally:
            tracker.reads = outer
            tracker.outer_reads.pop()
        if is_lasting and len(reads) >= min_reads:
            outer.add(self._keep(Entry(table, key, (), tuple(reads), value)))
        else:
            outer |= reads
        return value

    def answer(self, key: Hashable, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        """Like `compute`, for a whole answer. Only the last few costly ones are kept."""
        table = self.results[function]
        if (entry := table.get(key)) is not None:
            self.tracker.reads.add(entry)
            return entry.value
        value = self.compute(table, key, function, arguments, MIN_READS_OF_A_KEPT_ANSWER)
        if (entry := table.get(key)) is not None:
            kept = [(older, footprint) for older, footprint in self.answers.items() if older.users is not None]
            kept.append((entry, None))
            self.kill([older for older, _ in kept[:-MAX_KEPT_ANSWERS]])
            self.answers = dict(kept[-MAX_KEPT_ANSWERS:])
        return value

    def infer(
        self,
        table: Table,
        key: Hashable,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        fallbacks: Fallbacks,
    ) -> Any:
        """Like `compute`, for a function that may reach itself."""
        tracker = self.tracker
        under_way, caller, step = tracker.inferences, tracker.innermost, (function, key)
        if caller is None:
            tracker.met.clear()
        elif step in under_way:
            caller.cut_at = min(caller.cut_at, under_way[step].position)
            return fallbacks.in_a_cycle
        elif caller.position >= MAX_INFERENCE_DEPTH:
            raise _TooHard
        tracker.met.append(step)
        this = tracker.innermost = under_way[step] = _Inference(len(under_way))
        outer = tracker.reads
        tracker.outer_reads.append(outer)
        reads = tracker.reads = set()
        try:
            arguments[0].tie_to_files(arguments)
            tracker.steps += 1
            if not tracker.steps % _STEPS_PER_CHECKPOINT:
                tracker.checkpoint()
            value = function(*arguments)
            _sum_up(step, this, reads)
        except _TooHard:
            if caller is not None:
                outer |= reads
                raise
            # Any inference that uses this one is too hard as well, unless it is among those that this one met.
            met = frozenset(tracker.met).union(*(read.cycle for read in reads if read.cycle))
            outer.add(
                self._keep(Entry(table, key, (), tuple(reads), fallbacks.past_limit, MAX_INFERENCE_DEPTH + 1, met))
            )
            return fallbacks.past_limit
        finally:
            tracker.reads, tracker.innermost = outer, caller
            tracker.outer_reads.pop()
            del under_way[step]
        if caller is None or this.cut_at >= this.position:
            outer.add(self._keep(Entry(table, key, (), tuple(reads), value, this.height, this.cycle)))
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
        alone = (entry,)
        for read in entry.reads:
            users = read.users  # it is not dead, as a run that read a dead entry is restarted
            if type(users) is list:
                users.append(entry)
            else:
                read.users = users + alone if len(users) < _FEW_USERS else [*users, entry]
            if read.marks is not None:
                entry.marks = read.marks if entry.marks is None else entry.marks | read.marks
        self.size += 1
        entry.table[entry.key] = entry
        return entry


def _sum_up(step: Hashable, inference: _Inference, reads: set[Entry]) -> None:
    height, cycle = inference.height, inference.cycle
    if inference.cut_at != _NOT_CUT:
        cycle = (cycle or frozenset()) | {step}
    for read in reads:
        if read.height > height:
            height = read.height
        if read.cycle is not None and read.cycle is not cycle:
            cycle = read.cycle if cycle is None else cycle | read.cycle
    if height > MAX_INFERENCE_DEPTH:
        raise _TooHard
    inference.height, inference.cycle = height + 1, cycle


def is_under(entry: Entry | None, reads: set[Entry], steps: float = math.inf) -> bool:
    """Whether any of the reads is seen to rest on the entry within so many steps."""
    seen: set[Entry] = set()
    level = set() if entry is None else {entry}
    while level and reads.isdisjoint(level) and len(seen) < steps:
        seen |= level
        level = {user for below in level for user in below.users or ()} - seen
    return not reads.isdisjoint(level)


def inputs_under(reads: Iterable[Entry]) -> defaultdict[str, set[str]]:
    """By kind."""
    seen: set[Entry] = set()
    level = set(reads)
    while level:
        seen |= level
        level = set(chain.from_iterable(map(attrgetter("reads"), level))) - seen
    inputs = defaultdict(set)
    for entry in seen:
        if type(entry) is Input:
            inputs[entry.value].add(entry.key)
    return inputs


class _HasMemo(Protocol):
    memo: Memo

    def tie_to_files(self, arguments: tuple[object, ...]) -> bool: ...


_Function = TypeVar("_Function", bound=Callable[..., Any])


def memoised(function: _Function) -> _Function:
    """For a function of a graph and hashable arguments. It may call `inferred` ones or be called by them, not both."""
    takes_one = function.__code__.co_argcount == 2

    def recall(graph: _HasMemo, *arguments: Hashable) -> Any:
        memo = graph.memo
        table, key = memo.results[function], arguments[0] if takes_one else arguments
        entry = table.get(key)
        if entry is None:
            return memo.compute(table, key, function, (graph, *arguments))
        memo.tracker.reads.add(entry)
        return entry.value

    return cast(_Function, recall)


def inferred(fallback: object, past_limit: object = None) -> Callable[[_Function], _Function]:
    """For a step of inference. It gives `fallback` where it reaches itself, and past a limit unless told otherwise."""
    fallbacks = Fallbacks(fallback, fallback if past_limit is None else past_limit)

    def decorate(function: _Function) -> _Function:
        takes_one = function.__code__.co_argcount == 2

        def recall(graph: _HasMemo, *arguments: Hashable) -> Any:
            memo = graph.memo
            table, key = memo.results[function], arguments[0] if takes_one else arguments
            entry = table.get(key)
            if entry is None or (entry.cycle is not None and not entry.cycle.isdisjoint(memo.tracker.inferences)):
                return memo.infer(table, key, function, (graph, *arguments), fallbacks)
            memo.tracker.reads.add(entry)
            return entry.value

        return cast(_Function, recall)

    return decorate
