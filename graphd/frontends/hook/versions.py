"""Tells whether a file is still as a hook saw it, without asking the daemon."""

import hashlib
import os
import stat
from pathlib import Path

_MAX_HASHED_BYTES = 1 << 20
_GONE = "gone"


def version_of(file: Path) -> str:
    """The file's status, which is quick to compare, then a digest of its content."""
    stamp = _stamp(file)
    return f"{stamp} {_content(file) or stamp}"


def is_at(file: Path, version: str | None) -> bool:
    """A file that was only touched, or stashed and brought back, is."""
    if version is None:
        return False
    stamp, _, content = version.partition(" ")
    return stamp == _stamp(file) or content == _content(file)


def predates(file: Path, time_ns: int) -> bool:
    """Whether its last change came before that time. For a deleted file, its folder's stands in."""
    for path in (file, *file.parents):
        try:
            return os.lstat(path).st_ctime_ns < time_ns
        except OSError:
            continue
    return False


def _stamp(file: Path) -> str:
    try:
        status = os.lstat(file)
    except OSError:
        return _GONE
    return f"{status.st_ctime_ns}-{status.st_size}-{status.st_ino}"


def _content(file: Path) -> str | None:
    try:
        status = os.lstat(file)
        if stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_HASHED_BYTES:
            return hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    except OSError:
        pass
    return None
