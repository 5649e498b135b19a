"""How an answer says what it lags behind."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from graphd.freshness.receipts import Failure

_LISTED_FILES = 16
_HINTED_FILES = 3

Reach = Literal["relations", "repository"]


@dataclass(frozen=True, slots=True)
class Label:
    lagging: Mapping[str, Failure | None]
    """The files in scope, each with its failure, or with None if it is merely pending."""
    reach: Reach
    waited_ms: int
    generation: int

    def fields(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "complete": not self.lagging,
            "barrier_wait_ms": self.waited_ms,
            "generation": self.generation,
        }
        if not self.lagging:
            return fields
        hint = self._hint()
        fields |= {
            "graph_freshness": "failed" if hint else "pending",
            "freshness_scope": self.reach,
            "pending_files": self._listed(),
            "pending_file_count": len(self.lagging),
        }
        if hint:
            fields["recovery_hint"] = hint
        return fields

    def refusal(self) -> str:
        """What to tell a caller who will take nothing but a complete answer."""
        hint, count = self._hint(), len(self.lagging)
        files = ", ".join(self._listed()) + (", ..." if count > _LISTED_FILES else "")
        line = f"relations: {'failed' if hint else 'pending'} ({count} files) after {self.waited_ms} ms: {files}"
        return f"{line}. {hint}" if hint else line

    def _listed(self) -> list[str]:
        return heapq.nsmallest(_LISTED_FILES, self.lagging)

    def _hint(self) -> str:
        """Why files have failed and what to do about it. Empty if all are merely pending."""
        failed = sorted((path, failure.why, failure.remedy) for path, failure in self.lagging.items() if failure)
        sentences = [f"{path}: {why}; {remedy}." for path, why, remedy in failed[:_HINTED_FILES]]
        if len(failed) > _HINTED_FILES:
            sentences.append(f"`graphd status` lists the other {len(failed) - _HINTED_FILES}.")
        return " ".join(sentences)
