"""The processes that the soak has caused, and what they use. Linux only."""

import ctypes
import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_PR_SET_CHILD_SUBREAPER = 36
_MIB = 1 << 20


class Sample(NamedTuple):
    seconds: float
    pid: int
    memory_mib: float
    open_files: int
    threads: int
    watches: int
    cache_mib: float


def adopt_orphans() -> None:
    """From now on, a descendant whose parent dies becomes our child, so that none can go unseen."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)


def children(pid: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            found += map(int, listing.read_text().split())
    return found


def command_of(pid: int) -> str:
    """Empty for a process that has ended."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes().replace(b"\0", b" ").decode(errors="replace").strip()
    return ""


def running(module: str, parent: int) -> list[int]:
    return [pid for pid in children(parent) if f" -m {module} " in command_of(pid)]


def kill(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def end_leftovers(patience: float = 3.0) -> list[str]:
    """The commands of the children that do not end by themselves."""
    deadline = time.monotonic() + patience
    while (left := [pid for pid in children(os.getpid()) if command_of(pid)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    commands = [command_of(pid) for pid in left]
    for pid in left:
        kill(pid)
    return commands


def sample(seconds: float, pid: int, cache: Path) -> Sample:
    """Raises OSError if the process, or one of its files, goes meanwhile."""
    process = Path(f"/proc/{pid}")
    resident = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    files = [file.read_text() for file in (process / "fdinfo").iterdir()]
    return Sample(
        round(seconds, 1),
        pid,
        round(resident / _MIB, 1),
        len(files),
        len(os.listdir(process / "task")),
        sum(text.count("inotify wd:") for text in files),
        round(sum(file.stat().st_size for file in cache.iterdir()) / _MIB, 1),
    )
