"""The record of changes that the index has yet to take in.

A path has at most one open receipt. Changes are found in numbered rounds, and a query is answerable once every receipt
found up to its own round is settled. A receipt that replaces an open one keeps that one's round (`since`), because the
index is still as old as it was. Publishing the replaced version, or any later one, moves `since` forward. So a file
that is rewritten without end holds up a query for one parse only.

When thousands of receipts are pending, they are *filed* under their clues: the names and places through which a file
can matter to an answer (see `scope.clues_to`). A query then looks only at those that share a clue with it.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain

from graphd.freshness.scope import clues_to

HISTORY = 50_000
"""How many closed receipts can still be looked up by id."""
_MAX_CLOSED_FILINGS = 100_000
"""A closed receipt stays filed. Past so many of those, the filing is started afresh."""


class State(StrEnum):
    PENDING = "pending"
    PUBLISHED = "published"
    FAILED = "failed"
    SUPERSEDED = "superseded"


_NEXT: dict[State, tuple[State, ...]] = {
    State.PENDING: (State.PUBLISHED, State.FAILED, State.SUPERSEDED),
    State.FAILED: (State.SUPERSEDED,),
    State.PUBLISHED: (),
    State.SUPERSEDED: (),
}


@dataclass(frozen=True, slots=True)
class Failure:
    why: str
    remedy: str


@dataclass(slots=True, eq=False)
class Receipt:
    id: int
    path: str
    exists: bool
    content: str | None
    """Identifies the version of the file that it stands for; None until the file has been read."""
    since: int
    """The first round whose queries lag behind it."""
    oldest: int
    """The id of the oldest unpublished receipt that it stands in for."""
    replaced_in: int = 0
    """The round in which a newer receipt took its place."""
    names: Collection[str] | None = None
    """The names in its version of the file; None until that has been scanned."""
    state: State = State.PENDING
    failure: Failure | None = None


class Receipts:
    def __init__(self, history: int = HISTORY) -> None:
        self.pending: dict[str, Receipt] = {}
        self.failed: dict[str, Receipt] = {}
        self.loose: dict[str, Receipt] = {}
        """The open receipts that are not filed under their clues. Unscanned and failed ones are always here."""
        self.last_id = 0
        self._by_clue: defaultdict[str, list[Receipt]] = defaultdict(list)
        self._filings = 0
        # The latest receipts, in the order of their ids. Keeping no more than this costs two pointers for each.
        self._paths: deque[str] = deque(maxlen=history)
        self._states: deque[State] = deque(maxlen=history)

    def open(self, path: str) -> Receipt | None:
        return self.pending.get(path) or self.failed.get(path)

    def queue(self, path: str, found_in: int, *, exists: bool = True, content: str | None = None) -> Receipt:
        number = self.last_id + 1
        receipt = Receipt(number, path, exists, content, since=found_in, oldest=number)
        if not exists:
            receipt.names = frozenset()
        if replaced := self.open(path):
            self._move(replaced, State.SUPERSEDED)
            replaced.replaced_in = found_in
            receipt.since, receipt.oldest = replaced.since, replaced.oldest
        self.pending[path] = self.loose[path] = receipt
        self.last_id = number
        self._paths.append(path)
        self._states.append(receipt.state)
        return receipt

    def withdraw(self, receipt: Receipt) -> None:
        """The file is back to what the index holds."""
        self._move(receipt, State.SUPERSEDED)

    def is_wanted(self, receipt: Receipt) -> bool:
        """Whether its version of the file would bring the index forward."""
        current = self.pending.get(receipt.path)
        return current is not None and current.oldest <= receipt.id

    def publish(self, receipt: Receipt) -> None:
        """Record that the index now holds this wanted receipt's version."""
        current = self.pending[receipt.path]
        if current is receipt:
            self._move(receipt, State.PUBLISHED)
        else:
            current.since = receipt.replaced_in
            current.oldest = receipt.id + 1

    def fail(self, receipt: Receipt, failure: Failure) -> None:
        self._move(receipt, State.FAILED)
        receipt.failure = failure
        self.failed[receipt.path] = self.loose[receipt.path] = receipt

    def file(self, receipt: Receipt) -> None:
        """Have a scanned receipt found by its clues, so that a query need not look at each of thousands."""
        if receipt.state is not State.PENDING or not receipt.exists or receipt.names is None:
            return
        if self.loose.pop(receipt.path, None):
            for clue in clues_to(receipt.path, receipt.names):
                self._by_clue[clue].append(receipt)
        self._filings += 1

    @property
    def has_filed(self) -> bool:
        return len(self.loose) < len(self.pending) + len(self.failed)

    def lagging(self, up_to_round: int, clues: Iterable[str] | None = None) -> list[Receipt]:
        """The open receipts found up to that round. Given clues, filed receipts that have none of them are left out."""
        if clues is None:
            found: Iterable[Receipt] = chain(self.pending.values(), self.failed.values())
        else:
            filed = {receipt for clue in clues for receipt in self._by_clue.get(clue, ())}
            found = chain(self.loose.values(), (receipt for receipt in filed if receipt.state is State.PENDING))
        return [receipt for receipt in found if receipt.since <= up_to_round]

    def look_up(self, number: int) -> dict[str, object] | None:
        """A receipt as clients see it; None if there never was one, or it is closed and forgotten."""
        if (position := self._history_position(number)) is not None:
            path, state = self._paths[position], self._states[position]
        elif receipt := self._open_with_id(number):
            path, state = receipt.path, receipt.state
        else:
            return None
        record: dict[str, object] = {"id": number, "path": path, "state": state.value}
        if state is State.FAILED and (failure := self.failed[path].failure):
            record["error"] = failure.why
        return record

    def _history_position(self, number: int) -> int | None:
        first_id = self.last_id - len(self._states) + 1
        return number - first_id if first_id <= number <= self.last_id else None

    def _open_with_id(self, number: int) -> Receipt | None:
        receipts = chain(self.pending.values(), self.failed.values())
        return next((receipt for receipt in receipts if receipt.id == number), None)

    def _move(self, receipt: Receipt, state: State) -> None:
        if state not in _NEXT[receipt.state]:
            raise ValueError(f"a {receipt.state} receipt cannot become {state}")
        if receipt.state is State.PENDING:
            del self.pending[receipt.path]
        else:
            del self.failed[receipt.path]
        self.loose.pop(receipt.path, None)
        receipt.state = state
        if self._filings and (not self.has_filed or self._filings > len(self.pending) + _MAX_CLOSED_FILINGS):
            self._by_clue.clear()
            self.loose = self.pending | self.failed
            self._filings = 0
        if (position := self._history_position(receipt.id)) is not None:
            self._states[position] = state
