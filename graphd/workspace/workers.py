"""The pool of parser processes.

Each worker does its jobs in the order sent, so when one dies the first unanswered job is the cause, and those behind
it are sent to another. The pool uses the asyncio loop's callbacks directly: a job costs one future and no task.
"""

import asyncio
import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from graphd.facts.packed import PackedFacts, unpack
from graphd.languages import any_reader_named
from graphd.workspace.worker import JOB, READY, REPLY

MAX_WORKERS = 8
COMMAND = (sys.executable, "-P", "-m", "graphd.workspace.worker")

# What is sent to a worker ahead of need. It bounds an urgent job's wait to a few tens of milliseconds.
_PIPELINE_JOBS = 24
_PIPELINE_BYTES = 48 * 1024
# Waiting is counted in ticks, not read from a clock, so that a suspended machine makes nothing late.
_TICK_SECONDS = 0.05
# A job is slow after this much CPU time, as more workers would not help a busy machine; or after this many ticks.
_SLOW_CPU_SECONDS = 0.3
_SLOW_TICKS = 60
_START_SECONDS = 1.0
"""The allowance of a worker that has yet to say that it is ready."""
_BULK_JOBS = 200
"""A worker for which so many jobs have queued is indexing in bulk, and yields the CPU to other programs."""
_BULK_NICENESS = 5
_STUCK_FACTOR = 30
"""A worker that takes this many times its CPU allowance without using it up has been stopped from outside."""
_SENT_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


class ExtractionFailed(Exception):
    """One file has no facts; the message says why."""


@dataclass(frozen=True, slots=True)
class Limits:
    cpu_seconds: float = 4.0
    cpu_seconds_per_mib: float = 3.0
    idle_seconds: float = 3.0
    last_idle_seconds: float = 20.0
    """The last worker stays longer, as starting one takes much of a query's wait."""
    stand_by_seconds: float = 1800.0
    """And so long after a query, as an agent may think for minutes between two edits."""


@dataclass(slots=True, eq=False)
class _Job:
    message: bytes
    cpu_seconds: float
    urgent: bool
    result: asyncio.Future[PackedFacts]
    worker: "_Worker | None" = None
    interrupted: bool = False
    """A worker was killed from outside while doing it. It is given one more try."""

    def fail(self, reason: str) -> None:
        if not self.result.done():
            self.result.set_exception(ExtractionFailed(reason))


class _Worker:
    """One process, and the jobs that it has been sent."""

    def __init__(self, command: Sequence[str], on_readable: Callable[["_Worker"], None]) -> None:
        self._socket, their_end = socket.socketpair()
        with their_end:
            try:
                self._process = subprocess.Popen(
                    [*command, str(os.getpid())], stdin=their_end.fileno(), stdout=subprocess.DEVNULL, cwd="/"
                )
            except OSError:
                self._socket.close()
                raise
        self._socket.setblocking(False)
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._socket, on_readable, self)
        self._unsent = bytearray()
        self._received = bytearray()
        self._blocked = False
        self.pid = self._process.pid
        self.jobs: deque[_Job] = deque()
        self.load = 0  # the bytes of those jobs
        self.ready = False
        self._queued_jobs = 0  # how many have had to wait behind another
        self.is_lowered = False
        self.ticks = 0  # how long the first job has taken
        self._cpu_at_first_tick = self._cpu_spent = 0.0
        self.retirement: asyncio.TimerHandle | None = None

    @property
    def slow(self) -> bool:
        return self.lingering and (self._cpu_spent >= _SLOW_CPU_SECONDS or self.ticks >= _SLOW_TICKS)

    @property
    def lingering(self) -> bool:
        """Not yet slow, but a poor choice for the next job."""
        return self.ready and self.ticks >= 2

    def tick(self) -> None:
        self.ticks += 1
        now = _cpu_seconds(self.pid)
        if now is None:
            now = self.ticks * _TICK_SECONDS
        if self.ticks == 1:
            self._cpu_at_first_tick = now
        self._cpu_spent = now - self._cpu_at_first_tick

    def give(self, job: _Job) -> None:
        job.worker = self
        self.jobs.append(job)
        self.load += len(job.message)
        self._unsent += job.message
        self.cancel_retirement()
        self._queued_jobs += len(self.jobs) > 1
        if self._queued_jobs >= _BULK_JOBS and not self.is_lowered:
            self.is_lowered = True
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.pid, os.nice(0) + _BULK_NICENESS)

    def cancel_retirement(self) -> None:
        if self.retirement is not None:
            self.retirement.cancel()
            self.retirement = None

    def flush(self) -> None:
        """Send what the socket will take, and have the loop call again while more is left."""
        if self._unsent:
            try:
                del self._unsent[: os.write(self._socket.fileno(), self._unsent)]  # a sandbox may refuse `send`
            except BlockingIOError:
                pass
            except OSError:  # it has died, which `receive` reports
                self._unsent.clear()
        if self._unsent and not self._blocked:
            self._loop.add_writer(self._socket, self.flush)
        elif self._blocked and not self._unsent:
            self._loop.remove_writer(self._socket)
        self._blocked = bool(self._unsent)

    def receive(self) -> bool:
        """Settle the jobs that have been answered. False when the process has gone."""
        try:
            data = self._socket.recv(1 << 18)
        except BlockingIOError:
            return True
        except OSError:
            return False
        received = self._received
        received += data
        if not self.ready:
            self.ready, self.ticks = True, 0
            del received[: len(READY)]
        while len(received) >= REPLY.size:
            succeeded, length = REPLY.unpack_from(received)
            if len(received) < (end := REPLY.size + length):
                break
            job = self.jobs.popleft()
            self.load -= len(job.message)
            self.ticks = 0
            if not succeeded:
                job.fail(received[REPLY.size : end].decode())
            elif not job.result.done():
                job.result.set_result(unpack(received[REPLY.size : end]))
            del received[:end]
        return bool(data)

    def end(self, grace: float = 0) -> int:
        """Kill and reap the process, and give its return code."""
        self.cancel_retirement()
        self._loop.remove_reader(self._socket)
        self._loop.remove_writer(self._socket)
        self._socket.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._process.wait(grace)
        self._process.kill()
        return self._process.wait()


class WorkerPool:
    """Starts workers as jobs arrive, and lets them go when idle. Use it from the event loop's thread alone."""

    def __init__(self, size: int | None = None, limits: Limits | None = None, command: Sequence[str] = COMMAND) -> None:
        self.size = size or min(_cores(), MAX_WORKERS)
        self.capacity = self.size * _PIPELINE_JOBS * 2
        """How many jobs a caller should have under way to keep every worker busy."""
        self._limits = limits or Limits()
        self._command = command
        self._workers: list[_Worker] = []
        self._urgent: deque[_Job] = deque()
        self._ordinary: deque[_Job] = deque()
        self._dispatch_due = False
        self._ticker: asyncio.TimerHandle | None = None
        self._closed = False
        self._stands_by_until = 0.0
        self._usual_readers: Sequence[str] = ()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        if self._ticker is not None:
            self._ticker.cancel()
        for worker in list(self._workers):
            self._remove(worker)
        self._fail_waiting("graphd is shutting down")

    @property
    def pids(self) -> list[int]:
        return [worker.pid for worker in self._workers]

    async def extract(self, reader_name: str, data: bytes, urgent: bool = False) -> PackedFacts:
        """Cancelling the call abandons the job, and ends a worker that is slow over it."""
        if self._closed:
            raise ExtractionFailed("graphd is shutting down")
        return await self._submit(reader_name, data, urgent).result

    def warm(self) -> None:
        """Have a worker running ahead of need."""
        if self._closed:
            return
        if self._workers:
            self._workers[0].cancel_retirement()
        elif self._start():
            self.preload(self._usual_readers)
        self._dispatch()

    def stand_by(self) -> None:
        """Keep one worker ready for a good while."""
        self._stands_by_until = time.monotonic() + self._limits.stand_by_seconds
        if not self._workers:
            self.warm()

    def preload(self, reader_names: Sequence[str]) -> None:
        """A worker's first file of a language takes several times as long as an edit, so it is given an empty one."""
        self._usual_readers = reader_names
        for name in reader_names if self._workers else ():
            self._submit(name, b"", urgent=False).result.add_done_callback(_ignore)

    def _submit(self, reader_name: str, data: bytes, urgent: bool) -> _Job:
        name, version = reader_name.encode(), any_reader_named(reader_name).version.encode()
        seconds = self._limits.cpu_seconds + self._limits.cpu_seconds_per_mib * len(data) / (1 << 20)
        message = b"".join((JOB.pack(len(name), len(version), len(data), seconds), name, version, data))
        loop = asyncio.get_running_loop()
        job = _Job(message, seconds, urgent, loop.create_future())
        (self._urgent if urgent else self._ordinary).append(job)
        if not self._dispatch_due:  # jobs submitted in one turn of the loop share a write
            self._dispatch_due = True
            loop.call_soon(self._dispatch)
        return job

    def _dispatch(self) -> None:
        self._dispatch_due = False
        if self._closed:
            return
        for queue in (self._urgent, self._ordinary):
            while queue:
                if queue[0].result.done():
                    queue.popleft()
                elif worker := self._worker_for(queue[0]):
                    worker.give(queue.popleft())
                else:
                    break
        loop = asyncio.get_running_loop()
        for worker in self._workers:
            worker.flush()
            if worker.jobs and self._ticker is None:
                self._ticker = loop.call_later(_TICK_SECONDS, self._tick)
            elif not worker.jobs and worker.retirement is None:
                worker.retirement = loop.call_later(self._limits.idle_seconds, self._retire, worker)

    def _worker_for(self, job: _Job) -> _Worker | None:
        """The worker to send the job to, perhaps a new one. None if the job must wait."""
        # A slow worker does not count towards `size`, so a spare may start. Once it recovers, the spare gets no jobs.
        usable = [worker for worker in self._workers if not worker.slow][: self.size]
        best = min(usable, key=lambda worker: (worker.lingering, worker.load), default=None)
        may_start_another = len(usable) < self.size and len(self._workers) < 2 * self.size + 2
        # A few small jobs are done sooner than another worker starts.
        is_full = best is None or best.lingering or best.load > _PIPELINE_BYTES or len(best.jobs) >= _PIPELINE_JOBS
        if may_start_another and is_full:
            return self._start() or (best if job.urgent else None)
        if best is None or job.urgent:
            return best
        if any(sent.urgent for sent in best.jobs):
            # Urgent jobs may keep coming without end, so ordinary ones go between them one at a time.
            return best if all(sent.urgent for sent in best.jobs) else None
        if len(best.jobs) >= _PIPELINE_JOBS:
            best = min(usable, key=lambda worker: len(worker.jobs))
        has_room = len(best.jobs) < _PIPELINE_JOBS and (best.load <= _PIPELINE_BYTES or len(best.jobs) < 2)
        return best if has_room else None

    def _start(self) -> _Worker | None:
        try:
            worker = _Worker(self._command, self._on_readable)
        except OSError as error:
            if not self._workers:
                self._fail_waiting(f"no parser process could be started: {error}")
            return None
        self._workers.append(worker)
        return worker

    def _fail_waiting(self, reason: str) -> None:
        for job in (*self._urgent, *self._ordinary):
            job.fail(reason)

    def _on_readable(self, worker: _Worker) -> None:
        if not worker.receive():
            self._remove_failed(worker, grace=0.1)
        self._dispatch()

    def _tick(self) -> None:
        self._ticker = None
        busy = [worker for worker in self._workers if worker.jobs]
        for worker in busy:
            worker.tick()
            first = worker.jobs[0]
            allowance = first.cpu_seconds if worker.ready else _START_SECONDS
            if worker.slow and first.result.done():  # cancelled, or answered by another worker
                self._remove(worker)
            elif worker.ticks * _TICK_SECONDS > _STUCK_FACTOR * allowance:
                self._remove_failed(worker)
            elif worker.slow:
                self._take_back(worker, list(worker.jobs)[1:])
        self._dispatch()

    def _take_back(self, worker: _Worker, jobs: Sequence[_Job]) -> None:
        """Queue these again. Should the worker still answer one, the first answer counts."""
        for job in reversed(jobs):
            if job.worker is worker:
                job.worker = None
                (self._urgent if job.urgent else self._ordinary).appendleft(job)

    def _remove(self, worker: _Worker, grace: float = 0) -> int:
        self._workers.remove(worker)
        self._take_back(worker, worker.jobs)
        return worker.end(grace)

    def _remove_failed(self, worker: _Worker, grace: float = 0) -> None:
        """Remove a worker that has died or is stuck, and fail the job that it was doing."""
        code = self._remove(worker, grace)
        if not worker.jobs:
            return
        job = worker.jobs[0]
        if code == -signal.SIGPROF:
            job.fail(f"the parser did not finish within {job.cpu_seconds:.1f} s of CPU time")
        elif -code in _SENT_FROM_OUTSIDE and not job.interrupted:
            job.interrupted = True
        elif -code in _SENT_FROM_OUTSIDE:
            job.fail("the parser was killed twice, perhaps for want of memory")
        elif code < 0:
            job.fail(f"the parser crashed ({signal.strsignal(-code)})")
        else:
            job.fail(f"the parser crashed (exit status {code})")

    def _retire(self, worker: _Worker, has_waited: bool = False) -> None:
        """Let an idle worker go. The last usable one waits a further while first."""
        is_wanted = time.monotonic() < self._stands_by_until
        if (has_waited and not is_wanted) or any(not other.slow for other in self._workers if other is not worker):
            self._remove(worker)
        elif worker.is_lowered and is_wanted:  # a process cannot take its priority back
            self._remove(worker)
            self.warm()
        else:
            delay = self._limits.last_idle_seconds
            worker.retirement = asyncio.get_running_loop().call_later(delay, self._retire, worker, True)


def _ignore(result: asyncio.Future[PackedFacts]) -> None:
    """Asking for its exception keeps asyncio from logging that."""
    result.exception()


def _cpu_seconds(pid: int) -> float | None:
    """The CPU time that a process has used, where the system tells it."""
    if sys.platform == "linux":
        clock_id = ~pid << 3 | 2  # as from clock_getcpuclockid(3), which Python does not offer
        with contextlib.suppress(OSError):
            return time.clock_gettime(clock_id)
    return None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
