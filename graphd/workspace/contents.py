"""What each file holds, told from its stamp where that is proof, and otherwise by reading it."""

import os
import shlex
import stat
import time
from collections.abc import Collection
from dataclasses import dataclass
from io import FileIO

from graphd.freshness.receipts import Failure
from graphd.freshness.scope import PackedNames
from graphd.languages import any_reader_for
from graphd.languages.text import MAX_SEARCHED_BYTES, SNIFFED_BYTES, TOO_LARGE, is_binary
from graphd.workspace.cache import Stamp, content_id
from graphd.workspace.disk import Disk, is_absence, is_racy, signature
from graphd.workspace.pacing import Pacer

MAX_SCANNED_BYTES = 64 * 1024 * 1024
"""A larger file is not scanned for names, so it is in every scope."""

_CHUNK_BYTES = 256 * 1024
_LONGEST_NAME = 4096
"""Chunks overlap by this much, so that a name across a boundary is whole in one of them."""


@dataclass(frozen=True, slots=True)
class Version:
    content: str | None
    """The content id, or None when there is no such file. With a failure, a text that changes when the file does."""
    data: bytes = b""
    failure: Failure | None = None


def retry_remedy(path: str) -> str:
    return f"run `graphd reindex {shlex.quote(path)}`, or add it to `exclude` in graphd.toml"


def oversize(size: int, limit: int) -> Failure:
    why = f"it has {size:,} bytes, more than the limit of {limit:,}"
    return Failure(why, "raise `max_file_bytes` in graphd.toml, or add the file to `exclude` there")


def _oversize_content(status: os.stat_result) -> str:
    return f"oversize {signature(status)}"


async def names_in(path: str, data: bytes) -> Collection[str]:
    reader = any_reader_for(path)
    assert reader is not None
    if len(data) <= _CHUNK_BYTES:
        return PackedNames(reader.names(data))
    names: set[str] = set()
    pace = Pacer()
    source = reader.as_utf8(data)
    for start in range(0, len(source), _CHUNK_BYTES):
        names |= reader.names_in(source[start : start + _CHUNK_BYTES + _LONGEST_NAME], len(data))
        await pace()
    return PackedNames(names)


def _takes_any_size(path: str) -> bool:
    reader = any_reader_for(path)
    return reader is not None and reader.takes_any_size


def _read_text(file: FileIO, size: int) -> bytes:
    """As much of a file that is no code as its facts depend on. No size makes it fail: data files are often large."""
    head = file.read(SNIFFED_BYTES)
    if is_binary(head):
        return head
    return TOO_LARGE if size > MAX_SEARCHED_BYTES else head + file.readall()


class Contents:
    def __init__(self, disk: Disk, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.stamps: dict[str, Stamp] = {}
        self.unsaved: dict[str, Stamp | None] = {}
        """The stamps that the cache has yet to hear of. None is one to forget."""
        self._disk = disk

    def limit_for(self, path: str) -> int:
        reader = any_reader_for(path)
        return self.max_bytes if reader is None else reader.size_limit(self.max_bytes)

    def recognise(self, path: str) -> str | None:
        """The file's content id, if its stamp proves it unchanged since it was read."""
        stamp = self.stamps.get(path)
        if stamp is None or is_racy(stamp.mtime_ns, stamp.ctime_ns, stamp.recorded_ns):
            return None
        if stamp.size > self.max_bytes and not _takes_any_size(path) and stamp.size > self.limit_for(path):
            return None
        status = self._disk.status(path)
        unchanged = status and stat.S_ISREG(status.st_mode) and signature(status) == stamp.signature
        return stamp.content_id if unchanged else None

    def read(self, path: str) -> Version:
        now = time.time_ns()
        try:
            with self._disk.open(path) as (file, status):
                data: bytes | None
                if _takes_any_size(path):
                    data = _read_text(file, status.st_size)
                else:
                    data = file.readall() if status.st_size <= self.limit_for(path) else None
        except OSError as error:
            self.forget(path)
            if is_absence(error):
                return Version(None)
            failure = Failure(f"it cannot be read ({error.strerror})", f"make it readable and {retry_remedy(path)}")
            link_status = self._disk.status(path)
            return Version(f"unreadable {signature(link_status) if link_status else None}", failure=failure)
        if data is None:
            self.forget(path)
            return Version(_oversize_content(status), failure=oversize(status.st_size, self.limit_for(path)))
        # The status was taken first, so a write in mid-read leaves a stamp that no longer fits.
        stamp = self.stamps[path] = self.unsaved[path] = Stamp(*signature(status), now, content_id(data))
        return Version(stamp.content_id, data)

    async def names(self, path: str, version: Version) -> Collection[str] | None:
        """The names in a version that was just read; None when they cannot be known."""
        if version.failure is None:
            return await names_in(path, version.data)
        # A file that is too large to parse can still be scanned, which keeps it out of most scopes.
        try:
            with self._disk.open(path) as (file, status):
                if version.content != _oversize_content(status) or status.st_size > MAX_SCANNED_BYTES:
                    return None
                data = file.readall()
        except OSError:
            return None
        return await names_in(path, data)

    def forget(self, path: str) -> None:
        if self.stamps.pop(path, None):
            self.unsaved[path] = None
