"""The record of changes that the index has yet to take in.

A path has at most one open receipt. Changes are found in numbered rounds, and a query is answerable once every receipt
found up to its own round is settled. A receipt that replaces an open one inherits that one's debt (`since`), because
the index is still as old as it was. The debt is paid by publishing any version from the replaced one on, so a file
that is rewritten without end holds up a query for one parse only.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

HISTORY = 50_000
"""How many closed receipts can still be looked up by id."""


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
    names: Collection[str] | None = None
    state: State = State.PENDING
    failure: Failure | None = None


class Receipts:
    def __init__(self, history: int = HISTORY) -> None:
        self.pending: dict[str, Receipt] = {}
        self.failed: dict[str, Receipt] = {}
        self.last_id = 0
        # Paths are shared with the index and ids are positions, so history costs two pointers a receipt.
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
        self.pending[path] = receipt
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
            current.since, current.oldest = receipt.replaced_in, receipt.id + 1

    def fail(self, receipt: Receipt, failure: Failure) -> None:
        self._move(receipt, State.FAILED)
        receipt.failure = failure
        self.failed[receipt.path] = receipt

    def lagging(self, up_to_round: int) -> list[Receipt]:
        return [each for table in (self.pending, self.failed) for each in table.values() if each.since <= up_to_round]

    def look_up(self, number: int) -> dict[str, object] | None:
        """A receipt as clients see it; None if there never was one, or it is closed and forgotten."""
        if self._remembers(number):
            back = number - self.last_id - 1
            path, state = self._paths[back], self._states[back]
        elif old := [each for each in (*self.pending.values(), *self.failed.values()) if each.id == number]:
            path, state = old[0].path, old[0].state
        else:
            return None
        record: dict[str, object] = {"id": number, "path": path, "state": state.value}
        if state is State.FAILED and (failure := self.failed[path].failure):
            record["error"] = failure.why
        return record

    def _remembers(self, number: int) -> bool:
        return self.last_id - len(self._states) < number <= self.last_id

    def _move(self, receipt: Receipt, state: State) -> None:
        if state not in _NEXT[receipt.state]:
            raise ValueError(f"a {receipt.state} receipt cannot become {state}")
        del (self.pending if receipt.state is State.PENDING else self.failed)[receipt.path]
        receipt.state = state
        if self._remembers(receipt.id):
            self._states[receipt.id - self.last_id - 1] = state
