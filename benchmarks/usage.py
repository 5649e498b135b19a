"""What a process and its descendants use. Linux only."""

import os
import re
from contextlib import suppress
from pathlib import Path

from benchmarks.soak.processes import children


def descendants(pid: int) -> list[int]:
    found = []
    for child in children(pid):
        found += [child, *descendants(child)]
    return found


def memory_mib(*pids: int) -> float:
    """The proportional set size, which counts a shared page once, of these processes and their descendants."""
    kib = 0
    for pid in set(pids).union(*map(descendants, pids)):
        with suppress(OSError):
            if pss := re.search(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE):
                kib += int(pss[1])
    return kib / 1024


def cpu_seconds(pid: int) -> float:
    """0 for a process that has gone."""
    with suppress(OSError):
        _, _, after_name = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")
        user, system = after_name.split()[11:13]  # `utime` and `stime` in proc_pid_stat(5)
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return 0.0
