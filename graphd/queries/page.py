"""What every query takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from graphd.protocol.limits import DEFAULT_DEPTH, DEFAULT_LIMIT

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Page:
    """How far a query looks, and which part of each list it gives."""

    depth: int = DEFAULT_DEPTH
    limit: int = DEFAULT_LIMIT
    offset: int = 0
    summary_only: bool = False

    def of(self, items: Sequence[_Item]) -> Sequence[_Item]:
        return items[self.offset : self.offset + self.limit]

    def cuts(self, count: int) -> bool:
        return count > self.limit or (count > 0 and self.offset > 0)
