"""Reads under the root without following a link, and tells from a file's status whether it may have changed."""

import errno
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from io import FileIO

RACY_NS = 2_000_000_000
"""Some file systems keep times this coarsely, so a file this young can change again with no change of status."""

# Holds the checksum of git's index, and all of a settings file that was rewritten within one tick of the clock.
_TAIL_BYTES = 4096
_DIRECTORY = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
_NOT_THERE = frozenset({errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENXIO, errno.EISDIR})

Signature = tuple[int, int, int, int]
"""Inode, size, mtime and ctime."""


class Kind(Enum):
    FILE = 1
    DIRECTORY = 2
    OTHER = 3
    """A link, a pipe, a device or nothing at all."""


def signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def fingerprint(file: str) -> object:
    """A value that changes whenever a small file's content does.

    A directory or a device is not opened, so its value changes only when another takes its place.
    """
    link = None
    try:
        status = os.lstat(file)
        if stat.S_ISLNK(status.st_mode):
            link = os.readlink(file)
            status = os.stat(file)
        if not stat.S_ISREG(status.st_mode):
            return link, status.st_dev, status.st_ino
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            return link, signature(status), os.pread(descriptor, _TAIL_BYTES, max(0, status.st_size - _TAIL_BYTES))
        finally:
            os.close(descriptor)
    except OSError as error:
        return link, error.errno


def is_racy(mtime_ns: int, ctime_ns: int, seen_ns: int) -> bool:
    """Whether the file was so young when it was seen that a further write could leave its times as they were."""
    return abs(seen_ns - ctime_ns) < RACY_NS or abs(seen_ns - mtime_ns) < RACY_NS


def settled_signature(status: os.stat_result | None, seen_ns: int | None = None) -> Signature | None:
    """The signature, if any write after `seen_ns` (by default, the present) is sure to change it."""
    if seen_ns is None:
        seen_ns = time.time_ns()
    if status is None or is_racy(status.st_mtime_ns, status.st_ctime_ns, seen_ns):
        return None
    return signature(status)


def is_absence(error: OSError) -> bool:
    """Whether the error says that no plain file or directory is there, rather than that it cannot be read."""
    return error.errno in _NOT_THERE


class Disk:
    """The files under a root, by relative path. The root itself is the empty path."""

    def __init__(self, root: os.PathLike[str]) -> None:
        self._root = os.fspath(root)

    def absolute(self, path: str) -> str:
        return f"{self._root}/{path}"

    def status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(f"{self._root}/{path}")
        except OSError:
            return None

    def kind(self, path: str) -> Kind:
        try:
            mode = os.lstat(self.absolute(path)).st_mode
        except OSError as error:
            return Kind.OTHER if is_absence(error) else Kind.FILE  # reading it will tell what is wrong
        if stat.S_ISREG(mode):
            return Kind.FILE
        return Kind.DIRECTORY if stat.S_ISDIR(mode) else Kind.OTHER

    def ignores_case(self) -> bool:
        """Judged by one name in the root; False if there is none to judge by."""
        try:
            names = set(os.listdir(self._root))
        except OSError:
            return False
        unlisted = (name.swapcase() for name in names if name.isascii() and name.swapcase() not in names)
        other = next(unlisted, None)
        return other is not None and self.status(other) is not None

    def list(self, directory: str) -> dict[str, Kind]:
        descriptor = self._open_directory(directory)
        try:
            with os.scandir(descriptor) as entries:
                return {entry.name: _kind_of(entry) for entry in entries}
        finally:
            os.close(descriptor)

    @contextmanager
    def open(self, path: str) -> Iterator[tuple[FileIO, os.stat_result]]:
        descriptor = self._open_stepwise(path, _FILE)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise FileNotFoundError(errno.ENOENT, "not a regular file", path)
            yield FileIO(descriptor, closefd=False), status
        finally:
            os.close(descriptor)

    def _open_directory(self, directory: str) -> int:
        """Open it in one call, and ask the kernel whether a link was followed. That is cheaper than going stepwise."""
        path = self.absolute(directory)
        descriptor = None
        try:
            descriptor = os.open(path, _DIRECTORY)
            if os.readlink(f"/proc/self/fd/{descriptor}") == path:
                return descriptor
        except OSError:
            pass
        if descriptor is not None:
            os.close(descriptor)
        return self._open_stepwise(directory, _DIRECTORY)

    def _open_stepwise(self, path: str, flags: int) -> int:
        """One step at a time, since any directory on the way may have become a link out of the root."""
        first, *rest = path.split("/")
        descriptor = os.open(self.absolute(first), _DIRECTORY if rest else flags)
        for number, name in enumerate(rest, 1):
            above = descriptor
            try:
                descriptor = os.open(name, flags if number == len(rest) else _DIRECTORY, dir_fd=above)
            finally:
                os.close(above)
        return descriptor


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    if entry.is_file(follow_symlinks=False):
        return Kind.FILE
    return Kind.DIRECTORY if entry.is_dir(follow_symlinks=False) else Kind.OTHER
