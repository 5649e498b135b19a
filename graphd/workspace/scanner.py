"""Finds changes by comparing each file's status with the last sweep's. It needs nothing of the operating system."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from graphd.workspace.disk import Disk, Kind, Signature, is_racy, join, parent_of, signature
from graphd.workspace.pacing import Pacer


@dataclass(slots=True)
class _Listing:
    """A directory at the last sweep. A signature that proved nothing is kept as None."""

    access: tuple[int, int, int] | None = None
    own: Signature | None = None
    last_seen: Signature | None = None
    """Its own signature, proof or not."""
    files: dict[str, Signature | None] = field(default_factory=dict)
    directories: set[str] = field(default_factory=set)


class Scanner:
    def __init__(self, disk: Disk, matters: Callable[[str], bool]) -> None:
        self._disk = disk
        self._matters = matters
        self.listings: dict[str, _Listing] = {}
        self.sweep_seconds = 0.0
        """About how long the next sweep will take."""
        self.read_unseen: set[str] = set()
        """Names of files that another program has read since the last sweep. One may have come and gone meanwhile."""
        self._doubted: set[str] = set()

    def add(self, directory: str) -> dict[str, Kind]:
        """Gives the very listing that the next sweep compares with. Raises OSError, and sweeps it all the same."""
        started, now = time.monotonic(), time.time_ns()
        status = self._disk.status(directory)
        listing = self.listings[directory] = _Listing(_access(status))
        names = self._disk.list(directory)
        listing.own, listing.last_seen = _proof(status, now), signature(status) if status else None
        self._take_names(directory, listing, names)
        self._compare_files(listing, now)
        self.sweep_seconds += time.monotonic() - started
        return names

    def saw(self, path: str, kind: Kind, seen: Signature | None) -> None:
        """A change that is undone before the next sweep leaves no trace, so one that was seen meanwhile is noted."""
        if (listing := self.listings.get(parent_of(path))) is None:
            return
        swept = Kind.DIRECTORY if path in listing.directories else Kind.FILE if path in listing.files else Kind.OTHER
        if kind is Kind.FILE and not self._matters(path):
            kind = Kind.OTHER
        if kind is not swept or (seen and listing.files.get(path) not in (None, seen)):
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
        doubted, self._doubted, self.read_unseen = self._doubted, set(), set()
        return changed | doubted

    def _compare(self, directory: str, listing: _Listing) -> set[str]:
        now = time.time_ns()
        status = self._disk.status(directory)
        changed = set() if _access(status) == listing.access else {directory}
        listing.access = _access(status)
        if (seen := signature(status) if status else None) != listing.last_seen:
            listing.last_seen = seen
            changed |= {join(directory, name) for name in self.read_unseen}
        if listing.own is None or seen != listing.own:
            try:
                names, listing.own = self._disk.list(directory), _proof(status, now)
            except OSError:
                names, listing.own = {}, None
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
                listing.files[path] = _proof(status, now)
                changed.add(path)
        return changed


def _access(status: os.stat_result | None) -> tuple[int, int, int] | None:
    return (status.st_ino, status.st_mode, status.st_uid) if status else None


def _proof(status: os.stat_result | None, now: int) -> Signature | None:
    return None if status is None or is_racy(status.st_mtime_ns, status.st_ctime_ns, now) else signature(status)
