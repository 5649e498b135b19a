"""What a query may have to wait for: the disk's receipts and, on a connection that has overlays, theirs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from graphd.daemon.indexer import Indexer
from graphd.daemon.overlays import Overlays
from graphd.freshness.receipts import Receipt, Receipts
from graphd.workspace.intake import Intake
from graphd.workspace.pacing import Holds


class OpenReceipts(Protocol):
    @property
    def pending(self) -> Mapping[str, Receipt]: ...
    @property
    def has_filed(self) -> bool: ...
    def lagging(self, up_to_round: int, clues: Iterable[str] | None = None) -> list[Receipt]: ...


class Backlog(Protocol):
    """The indexer as a barrier sees it."""

    @property
    def intake(self) -> Intake: ...
    @property
    def receipts(self) -> OpenReceipts: ...
    @property
    def generation(self) -> int: ...
    @property
    def holds(self) -> Sequence[Holds]:
        """No publish happens while they are held."""

    def is_indexed(self) -> bool: ...
    def hurry(self, paths: Iterable[str]) -> None: ...
    def want_names(self) -> None: ...
    async def scan(self, receipt: Receipt) -> None: ...
    async def progress(self, path: str) -> None: ...


class OverlaidBacklog:
    """For one query. Make it when the query arrives: later edits do not hold it up."""

    def __init__(self, indexer: Indexer, overlays: Overlays) -> None:
        self.intake = indexer.intake
        self.hurry = indexer.hurry
        self.want_names = indexer.want_names
        self.is_indexed = indexer.is_indexed
        self.holds = (*indexer.holds, overlays.publishes_held)
        self.receipts = _MergedReceipts(indexer.receipts, overlays)
        self._indexer, self._overlays = indexer, overlays

    @property
    def generation(self) -> int:
        return self._indexer.generation + self._overlays.publishes

    async def scan(self, receipt: Receipt) -> None:
        path = receipt.path
        await (self._overlays.scan(path) if self.receipts.unsaved(path) else self._indexer.scan(receipt))

    async def progress(self, path: str) -> None:
        await (self._overlays.progress.wait() if self.receipts.unsaved(path) else self._indexer.progress(path))


class _MergedReceipts(Mapping[str, Receipt]):
    """The receipts of the disk and of the overlays, as a mapping of the pending ones. An overlay hides its file's."""

    def __init__(self, disk: Receipts, overlays: Overlays) -> None:
        self._disk, self._overlays, self._edits = disk, overlays, overlays.edits

    @property
    def pending(self) -> Mapping[str, Receipt]:
        return self

    @property
    def has_filed(self) -> bool:
        return self._disk.has_filed

    def lagging(self, up_to_round: int, clues: Iterable[str] | None = None) -> list[Receipt]:
        on_disk = [receipt for receipt in self._disk.lagging(up_to_round, clues) if not self._is_covered(receipt.path)]
        return [*on_disk, *map(_before_any_round, self._overlays.receipts.lagging(self._edits))]

    def unsaved(self, path: str) -> Receipt | None:
        """The open receipt of an edit that came before the query."""
        receipt = self._overlays.receipts.open(path)
        return receipt if receipt and receipt.since <= self._edits else None

    def _is_covered(self, path: str) -> bool:
        return path in self._overlays and bool(self._overlays.facts(path) or self.unsaved(path))

    def __getitem__(self, path: str) -> Receipt:
        if not self._is_covered(path):
            return self._disk.pending[path]
        if (receipt := self.unsaved(path)) and receipt.failure is None:
            return _before_any_round(receipt)
        raise KeyError(path)

    def __iter__(self) -> Iterator[str]:
        yield from (path for path in self._disk.pending if not self._is_covered(path))
        yield from (path for path in self._overlays.receipts.pending if self.unsaved(path))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _before_any_round(receipt: Receipt) -> Receipt:
    """An overlay's `since` counts edits, not rounds. With 0, it holds up a query of any round."""
    return replace(receipt, since=0)
