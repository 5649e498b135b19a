"""A parser process: jobs in, facts out, in order, on the socket that is its standard input."""

import contextlib
import ctypes
import gc
import os
import resource
import signal
import struct
import sys
from collections.abc import Callable

from graphd.facts.packed import PackedFacts, pack
from graphd.languages import any_reader_named
from graphd.workspace.heap import give_back_memory

READY = b"."
"""A worker's first byte, which tells a slow start from a slow file."""
JOB = struct.Struct("<HHIf")
"""The lengths of the reader's name, its version and the data, which follow; and the CPU seconds allowed."""
REPLY = struct.Struct("<?I")
"""Whether the job succeeded, and the length of the facts or of the reason, which follows."""

MAX_MEMORY_BYTES = 4 << 30
_LARGE_FILE_BYTES = 100_000
_LEFT_OVER_OBJECTS = 2000
_PR_SET_PDEATHSIG = 1


class Outdated(Exception):
    """The code on disk is no longer the daemon's, so its facts must not be cached under the daemon's version."""


def extract(name: str, version: str, data: bytes) -> PackedFacts:
    reader = any_reader_named(name)
    if reader.version != version:
        raise Outdated("graphd has changed on disk since the daemon started; run `graphd stop`")
    return reader.extract(data)


def serve(extract: Callable[[str, str, bytes], PackedFacts]) -> None:
    _confine(parent=int(sys.argv[1]))
    with contextlib.suppress(ConnectionError), open(0, "rb", closefd=False) as jobs, open(0, "wb") as replies:
        os.write(0, READY)
        while len(header := jobs.read(JOB.size)) == JOB.size:
            name_length, version_length, data_length, seconds = JOB.unpack(header)
            name = jobs.read(name_length)
            version = jobs.read(version_length)
            data = jobs.read(data_length)
            # Unhandled, this timer's signal ends the process even in the middle of a C call.
            signal.setitimer(signal.ITIMER_PROF, seconds)
            try:
                succeeded, reply = True, pack(extract(name.decode(), version.decode(), data))
            except Exception as error:
                succeeded, reply = False, _reason(error).encode(errors="replace")
            signal.setitimer(signal.ITIMER_PROF, 0)
            replies.write(REPLY.pack(succeeded, len(reply)) + reply)
            replies.flush()
            if gc.get_count()[0] > _LEFT_OVER_OBJECTS:
                gc.collect(0)
            if len(data) > _LARGE_FILE_BYTES:
                give_back_memory()  # its tree took tens of megabytes


def _reason(error: Exception) -> str:
    if isinstance(error, Outdated):
        return str(error)
    if isinstance(error, MemoryError):
        return "the parser ran out of memory"
    return f"the parser failed with {type(error).__name__}: {error}"[:500]


def _confine(parent: int) -> None:
    """Make this process end with the daemon, and keep within a bound on memory."""
    if sys.platform == "linux":
        # A worker deep in the parser would never notice that its socket has closed.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        sys.exit()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon, which then ends its workers
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    for limit, value in ((resource.RLIMIT_AS, MAX_MEMORY_BYTES), (resource.RLIMIT_CORE, 0)):
        with contextlib.suppress(ValueError, OSError):  # a stricter limit is in force
            resource.setrlimit(limit, (value, value))
    gc.disable()  # it would search a file's objects again and again, which mostly go together, by reference count


if __name__ == "__main__":
    serve(extract)
