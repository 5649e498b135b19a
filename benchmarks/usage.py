"""What a process and its descendants use. Linux only."""

import os
from contextlib import suppress
from pathlib import Path

from benchmarks.soak.processes import children


def descendants(pid: int) -> list[int]:
    return [each for child in children(pid) for each in (child, *descendants(child))]


def memory_mib(*pids: int) -> float:
    """The proportional set size, which counts a shared page once, of these processes and their descendants."""
    kib = 0
    for pid in {each for top in pids for each in (top, *descendants(top))}:
        with suppress(OSError, IndexError):
            kib += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0])
    return kib / 1024


def cpu_seconds(pid: int) -> float:
    """0 for a process that has gone."""
    with suppress(OSError):
        user, system = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return 0.0
