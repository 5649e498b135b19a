"""Finds changes by comparing each file's status with the last sweep's. It needs nothing of the operating system."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from graphd.freshness.paths import join, parent_of
from graphd.workspace.disk import Disk, Kind, Signature, settled_signature, signature
from graphd.workspace.pacing import Pacer


@dataclass(slots=True)
class _Listing:
    """A directory at the last sweep."""

    access: tuple[int, int, int] | None = None
    """Its inode, mode and owner. If they change, so may everything below it."""
    last_signature: Signature | None = None
    settled_signature: Signature | None = None
    """Its signature when it was last listed; None if it was too young for that to rule out a later change."""
    files: dict[str, Signature | None] = field(default_factory=dict)
    """The settled signature of each file that matters."""
    directories: set[str] = field(default_factory=set)

    def kind_of(self, path: str) -> Kind:
        if path in self.directories:
            return Kind.DIRECTORY
        return Kind.FILE if path in self.files else Kind.OTHER


class Scanner:
    def __init__(self, disk: Disk, matters: Callable[[str], bool]) -> None:
        self._disk = disk
        self._matters = matters
        self.listings: dict[str, _Listing] = {}
        self.sweep_seconds = 0.0
        """About how long the next sweep will take."""
        self.read_by_others: set[str] = set()
        """Names of files that another program has read since the last sweep. One may have come and gone meanwhile."""
        self._doubted: set[str] = set()

    def add(self, directory: str) -> dict[str, Kind]:
        """Start to sweep a directory, and give the listing that the next sweep will compare with.

        Raises OSError if it cannot be listed. It is swept all the same.
        """
        started, now = time.monotonic(), time.time_ns()
        status = self._disk.status(directory)
        listing = self.listings[directory] = _Listing(_access(status))
        names = self._disk.list(directory)
        listing.settled_signature = settled_signature(status, now)
        listing.last_signature = signature(status) if status else None
        self._take_names(directory, listing, names)
        self._compare_files(listing, now)
        self.sweep_seconds += time.monotonic() - started
        return names

    def saw(self, path: str, kind: Kind, seen: Signature | None) -> None:
        """A change that is undone before the next sweep leaves no trace, so one that was seen meanwhile is noted."""
        if (listing := self.listings.get(parent_of(path))) is None:
            return
        if kind is Kind.FILE and not self._matters(path):
            kind = Kind.OTHER
        if kind is not listing.kind_of(path) or (seen and listing.files.get(path) not in (None, seen)):
            self._doubted.add(path)

    def remove(self, directory: str) -> None:
        self.listings.pop(directory, None)

    async def sweep(self) -> set[str]:
        changed: set[str] = set()
        started, pace = time.monotonic(), Pacer()
        for directory, listing in self.listings.items():
            changed |= self._compare(directory, listing)
            await pace()
        self.sweep_seconds = time.monotonic() - started
        changed |= self._doubted
        self._doubted.clear()
        self.read_by_others.clear()
        return changed

    def _compare(self, directory: str, listing: _Listing) -> set[str]:
        now = time.time_ns()
        status = self._disk.status(directory)
        changed = set() if _access(status) == listing.access else {directory}
        listing.access = _access(status)
        current = signature(status) if status else None
        if current != listing.last_signature:
            listing.last_signature = current
            changed |= {join(directory, name) for name in self.read_by_others}
        if listing.settled_signature is None or current != listing.settled_signature:
            try:
                names = self._disk.list(directory)
                listing.settled_signature = settled_signature(status, now)
            except OSError:
                names = {}
                listing.settled_signature = None
            changed |= self._take_names(directory, listing, names)
        return changed | self._compare_files(listing, now)

    def _take_names(self, directory: str, listing: _Listing, names: dict[str, Kind]) -> set[str]:
        """Gives the directories that came or went, and the files that went."""
        entries = {join(directory, name): kind for name, kind in names.items()}
        directories = {path for path, kind in entries.items() if kind is Kind.DIRECTORY}
        files = [path for path, kind in entries.items() if kind is Kind.FILE and self._matters(path)]
        changed = (directories ^ listing.directories) | (listing.files.keys() - files)
        listing.directories = directories
        listing.files = {path: listing.files.get(path) for path in files}
        return changed

    def _compare_files(self, listing: _Listing, now: int) -> set[str]:
        changed = set()
        for path, before in listing.files.items():
            status = self._disk.status(path)
            if status is None or signature(status) != before:
                listing.files[path] = settled_signature(status, now)
                changed.add(path)
        return changed


def _access(status: os.stat_result | None) -> tuple[int, int, int] | None:
    return (status.st_ino, status.st_mode, status.st_uid) if status else None
