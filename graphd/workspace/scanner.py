"""Finds changes by comparing each file's status with the last sweep's. It needs nothing of the operating system."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from graphd.workspace.disk import Disk, Kind, Signature, is_racy, join, signature
from graphd.workspace.pacing import Pacer


@dataclass(slots=True)
class _Listing:
    """A directory at the last sweep. A signature that proved nothing is kept as None."""

    access: tuple[int, int, int] | None = None
    own: Signature | None = None
    files: dict[str, Signature | None] = field(default_factory=dict)
    directories: set[str] = field(default_factory=set)


class Scanner:
    def __init__(self, disk: Disk, matters: Callable[[str], bool]) -> None:
        self._disk = disk
        self._matters = matters
        self.listings: dict[str, _Listing] = {}
        self.sweep_seconds = 0.0
        """About how long the next sweep will take."""

    def add(self, directory: str) -> None:
        started = time.monotonic()
        listing = self.listings[directory] = _Listing()
        self._compare(directory, listing, set())
        self.sweep_seconds += time.monotonic() - started

    def remove(self, directory: str) -> None:
        self.listings.pop(directory, None)

    async def sweep(self) -> set[str]:
        changed: set[str] = set()
        started, pace = time.monotonic(), Pacer()
        for directory, listing in self.listings.items():
            self._compare(directory, listing, changed)
            await pace()
        self.sweep_seconds = time.monotonic() - started
        return changed

    def _compare(self, directory: str, listing: _Listing, changed: set[str]) -> None:
        now = time.time_ns()
        status = self._disk.status(directory)
        access = (status.st_ino, status.st_mode, status.st_uid) if status else None
        if access != listing.access:
            listing.access = access
            changed.add(directory)
        if listing.own is None or status is None or signature(status) != listing.own:
            listing.own = _proof(status, now)
            self._list_again(directory, listing, changed)
        for path, before in listing.files.items():
            status = self._disk.status(path)
            if status is None or signature(status) != before:
                listing.files[path] = _proof(status, now)
                changed.add(path)

    def _list_again(self, directory: str, listing: _Listing, changed: set[str]) -> None:
        try:
            entries = {join(directory, name): kind for name, kind in self._disk.list(directory).items()}
        except OSError:
            entries, listing.own = {}, None
        directories = {path for path, kind in entries.items() if kind is Kind.DIRECTORY}
        files = [path for path, kind in entries.items() if kind is Kind.FILE and self._matters(path)]
        changed |= (directories ^ listing.directories) | (listing.files.keys() - files)
        listing.directories = directories
        listing.files = {path: listing.files.get(path) for path in files}


def _proof(status: os.stat_result | None, now: int) -> Signature | None:
    return None if status is None or is_racy(status.st_mtime_ns, status.st_ctime_ns, now) else signature(status)
