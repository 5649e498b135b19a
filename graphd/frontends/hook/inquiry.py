"""What the hook asks the daemon about one root, for as long as it has time."""

from __future__ import annotations

import contextlib
import time
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from graphd.client import connect
from graphd.client.connection import Connection
from graphd.frontends.hook.ledger import Ledger
from graphd.frontends.hook.memory import Versions
from graphd.protocol.limits import DEFAULT_DEPTH

if TYPE_CHECKING:  # the hook has no time to load the declarations
    from graphd.protocol.methods.impact import Changes

REPLY_SECONDS = 0.03  # between the end of the wait for files and the deadline
HUB_DEPENDENTS = 100  # with more direct dependents than this, a deeper walk adds nothing that fits in a briefing
_SUMMARY = {"dependents": False, "dead_code": False}


class Inquiry:
    """It keeps what it has learnt when `run` raises, and can be run again with more time."""

    def __init__(self, ledger: Ledger, named: list[str], reads_whole_diff: bool) -> None:
        self._ledger, self._named, self._reads_whole_diff = ledger, named, reads_whole_diff
        self._connection: Connection | None = None
        self.has_looked = False
        """Whether it got to see the whole diff."""
        self.covers: Versions = ledger.versions(named)
        """The files that it asks about, as they were before it asked."""
        self.answers: list[Changes] = []
        """Each says more than the one before."""

    @property
    def is_settled(self) -> bool:
        """Whether the briefing needs no later one to complete it."""
        if not self.answers:
            return self.has_looked and not self.covers
        last = self.answers[-1]
        return last["complete"] and ("by_depth" in last or not last["changed_files"])

    def run(self, deadline: float, wait_seconds: float) -> None:
        """Asks for the changed symbols, then their direct dependents, then a deeper walk."""

        def remaining() -> float:
            return max(deadline - time.monotonic(), 0.001)

        connection = self._connection = self._connection or connect(self._ledger.locations, False, remaining())
        wait = timedelta(seconds=min(wait_seconds, remaining() - REPLY_SECONDS))
        params: dict[str, Any] = {
            "wait_deadline": (datetime.now(UTC) + wait).isoformat(),
            "dead_code": self._ledger.event.moment != "tool",
        }

        def ask(step: dict[str, Any]) -> Changes:
            answer: Changes = connection.call("detect_changes", params | step, remaining())
            params["follow_up"] = True  # one look at the disk serves every step
            return answer

        self.answers = []
        whole = ask(_SUMMARY) if self._reads_whole_diff else None
        self.covers = self._ledger.versions(self._named if whole is None else self._choose(whole))
        self.has_looked = whole is not None
        if not self.covers:
            return
        if whole is None or self.covers.keys() != set(whole["changed_files"]):
            params["paths"], whole = list(self.covers), None
        self.answers.append(whole or ask(_SUMMARY))
        for depth in (1, DEFAULT_DEPTH):
            last = self.answers[-1]
            if not (last["complete"] and last["changed_files"] and 0 < last.get("total_affected", 1) <= HUB_DEPENDENTS):
                break
            answer = ask({"depth": depth})
            if not answer["complete"] and depth > 1:
                break
            self.answers.append(answer)

    def let_the_query_finish(self, seconds: float) -> None:
        """After a timeout. The daemon drops a query whose client leaves, and would do a second one's work again."""
        if self._connection:
            with contextlib.suppress(TimeoutError):
                self._connection.listen(seconds)

    def _choose(self, whole: Changes) -> list[str]:
        changed = whole["changed_files"]
        chosen = {*self._ledger.due(changed), *set(changed).intersection(self._named)}
        for change in whole["file_changes"]:  # half of a rename would read as a deleted file, or a new one
            if (previous := change.get("previous_path")) and chosen & {previous, change["path"]}:
                chosen |= {previous, change["path"]}
        return sorted(chosen)
