"""Settles receipts: finds or extracts each file's facts, and publishes them to the graph.

There are two tracks, express and bulk, so that a receipt that a query waits for never queues behind many others. Each
track has one task that looks batches of files up in the cache, and a fixed number of tasks that parse the misses.
"""

import math
from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import anyio

from graphd.daemon.store import Store, key_of
from graphd.facts.packed import PackedFacts
from graphd.freshness.receipts import Failure, Receipt, Receipts
from graphd.graph import LiveGraph
from graphd.languages import LANGUAGES, TEXT, any_reader_for
from graphd.workspace.cache import FactCache
from graphd.workspace.contents import Version, retry_remedy
from graphd.workspace.intake import Intake
from graphd.workspace.pacing import Holds, Pacer, Signal
from graphd.workspace.workers import ExtractionFailed, WorkerPool

_BATCH_FILES = 256
_BATCH_BYTES = 4 * 1024 * 1024
_OUTDATED_PARSE_SECONDS = 0.2
"""How long the parse of an outdated version may go on. It doubles each time, so that some version gets through."""
_SCANS_DURING_FIRST_INDEX = 256
_LOOKED_AT_AHEAD = 8
_MAX_PAUSED_TEXT_BYTES = 64 * 1024


@dataclass(slots=True, eq=False)
class _Job:
    """The work on one path. A path has one job at a time."""

    receipt: Receipt
    version: Version | None = None
    parse: anyio.CancelScope | None = None
    parse_started: float = 0


@dataclass(slots=True)
class _Track:
    urgent: bool
    queued: OrderedDict[str, None] = field(default_factory=OrderedDict)
    to_parse: OrderedDict[str, _Job] = field(default_factory=OrderedDict)
    can_feed: Signal = field(default_factory=Signal)
    can_parse: anyio.Semaphore = field(default_factory=lambda: anyio.Semaphore(0, fast_acquire=True))


class Indexer:
    def __init__(self, root: Path, cache: FactCache, pool: WorkerPool) -> None:
        self.graph = LiveGraph(LANGUAGES)
        self.receipts = Receipts()
        self.intake = Intake(root, self.receipts, self._on_change)
        self.intake.on_surveyed = self.graph.set_repositories
        self.store = Store(root, cache, pool, self.intake.contents)
        self.generation = 0
        self.paused = False
        self.pool = pool
        self.listeners: set[Callable[[str, Failure | None], None]] = set()
        """Told of each path that is published, or has failed."""
        self._indexed = False
        self._bulk, self._express = _Track(urgent=False), _Track(urgent=True)
        self._jobs: dict[str, _Job] = {}
        self._put_by: deque[tuple[_Job, PackedFacts | Failure | None]] = deque()
        self._hurried: set[str] = set()
        self._abandoned: dict[str, int] = {}
        """How many parses of each path were given up in a row."""
        self._progress: dict[str, Signal] = {}
        self._released = Signal()
        self.holds = [Holds(self._released)]
        self._has_parsed = self._is_parsing_in_bulk = False
        self._scan_wanted = Signal()

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            await self.store.load_stamps()
            tasks.start_soon(self.intake.run)
            tasks.start_soon(self.store.run)
            tasks.start_soon(self._scan_names)
            tasks.start_soon(self._conclude_when_released)
            self.pool.warm()
            for track, parsers in ((self._bulk, self.pool.capacity), (self._express, 4 * self.pool.size)):
                tasks.start_soon(self._feed, track)
                for _ in range(parsers):
                    tasks.start_soon(self._parse, track)

    def is_indexed(self) -> bool:
        """Whether the start-up scan has ended and its receipts are all settled."""
        if not self._indexed and self.intake.finished:
            self._indexed = all(receipt.since > 1 for receipt in self.receipts.pending.values())
        return self._indexed

    async def until_indexed(self) -> None:
        while not self.is_indexed():
            await anyio.sleep(2 if self.paused else 0.05)

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._released.notify()

    def expect_edits(self, paths: Collection[str]) -> None:
        """A query has come, which names these paths. Whoever asks is likely to edit, and to ask again."""
        self.pool.stand_by()
        if self.intake.watcher.scanned_directories and len(paths) <= _LOOKED_AT_AHEAD:
            for path in paths:  # so that a changed one is parsed while the sweep goes on
                if path in self.intake.held and self.intake.contents.recognise(path) is None:
                    self.intake.read(path)

    def hurry(self, paths: Iterable[str]) -> None:
        """Move these paths to the express track."""
        bulk, express = self._bulk, self._express
        for path in paths:
            if path not in self.receipts.pending:
                continue
            self._hurried.add(path)
            if path in bulk.queued:
                del bulk.queued[path]
                self._enqueue(path)
            elif job := bulk.to_parse.pop(path, None):
                express.to_parse[path] = job
                express.can_parse.release()
        bulk.can_feed.notify()

    def want_names(self) -> None:
        """Start scanning the pending files for names. After many changes, that is put off until a query needs it."""
        self._scan_wanted.notify()

    async def progress(self, path: str) -> None:
        """Returns when the path's pending receipt has been scanned, replaced or settled."""
        await self._progress.setdefault(path, Signal()).wait()

    async def scan(self, receipt: Receipt) -> None:
        """Learn the names in a pending file."""
        if receipt.names is not None or self.receipts.pending.get(receipt.path) is not receipt:
            return
        current, version = self.intake.read(receipt.path)
        if current and self._is_taken_in_while_paused(current, version):
            self._publish(current, None if version.content is None else TEXT.extract(version.data))
            self._announce(receipt.path)
        elif current and current.exists:
            current.names = await self.intake.contents.names(receipt.path, version)
            if current.names is not None:
                self._announce(receipt.path)

    def _is_taken_in_while_paused(self, receipt: Receipt, version: Version) -> bool:
        """A pause holds back the graph. The words of a small file that is no code cost little more than its scan."""
        is_small_text = any_reader_for(receipt.path) is TEXT and len(version.data) <= _MAX_PAUSED_TEXT_BYTES
        return self.paused and is_small_text and version.failure is None and not any(self.holds)

    async def _scan_names(self) -> None:
        while True:
            await self._scan_wanted.wait()
            while self._is_starting_from_the_cache():  # which publishes a file sooner than it could be scanned
                await anyio.sleep(0.02)
            pace, scanned_up_to = Pacer(), 0
            # From the back, as the front is about to be published anyway. A second pass takes the latecomers.
            for _ in range(2):
                newest_first = reversed(self.receipts.pending.values())
                receipts = [receipt for receipt in newest_first if receipt.id > scanned_up_to]
                scanned_up_to = self.receipts.last_id
                for receipt in receipts:
                    await self.scan(receipt)
                    self.receipts.file(receipt)
                    await pace()

    def _is_starting_from_the_cache(self) -> bool:
        is_few = self._has_parsed and len(self.receipts.pending) <= _SCANS_DURING_FIRST_INDEX
        return not (self.is_indexed() or self.paused or is_few or self._is_parsing_in_bulk)

    def _announce(self, path: str) -> None:
        if signal := self._progress.pop(path, None):
            signal.notify()

    def _on_change(self, path: str) -> None:
        self._announce(path)
        if job := self._jobs.get(path):
            self._limit_parse(job)
        else:
            self._enqueue(path)

    def _enqueue(self, path: str) -> None:
        if path not in self.receipts.pending:
            self._hurried.discard(path)
            self._abandoned.pop(path, None)
            return
        track = self._express if path in self._hurried else self._bulk
        track.queued[path] = None
        track.can_feed.notify()

    def _limit_parse(self, job: _Job) -> None:
        if job.parse is None or self.receipts.pending.get(job.receipt.path) is job.receipt:
            return
        allowed = _OUTDATED_PARSE_SECONDS * 2 ** self._abandoned.get(job.receipt.path, 0)
        job.parse.deadline = job.parse_started + allowed if self.receipts.is_wanted(job.receipt) else -math.inf

    async def _feed(self, track: _Track) -> None:
        pace = Pacer()
        while True:
            while not track.queued or len(track.to_parse) > _BATCH_FILES // 2:
                self._is_parsing_in_bulk |= bool(track.queued)
                await track.can_feed.wait()
            await self._until_resumed()
            jobs = await self._take_batch(track, pace)
            keys = {job: key_of(job.receipt.path, job.receipt.content) for job in jobs if job.receipt.content}
            cached = await self.store.look_up(keys.values())
            for job in jobs:
                facts = cached.get(keys[job]) if job in keys else None
                if facts is None and job.receipt.exists:
                    await self._send_to_parser(job)
                else:
                    await self._settle(job, facts)
                await pace()

    async def _take_batch(self, track: _Track, pace: Pacer) -> list[_Job]:
        jobs: list[_Job] = []
        size = 0
        while track.queued and len(jobs) < _BATCH_FILES and size < _BATCH_BYTES:
            path, _ = track.queued.popitem(last=False)
            if path in self._jobs or not (receipt := self.receipts.pending.get(path)):
                continue
            job = self._jobs[path] = _Job(receipt)
            if receipt.exists and receipt.content is None:
                self._read(job)
            stamp = self.intake.contents.stamps.get(path)
            size += stamp.size if stamp else 0
            jobs.append(job)
            await pace()
        return jobs

    def _read(self, job: _Job) -> None:
        current, job.version = self.intake.read(job.receipt.path)
        job.receipt = current or job.receipt

    async def _send_to_parser(self, job: _Job) -> None:
        path = job.receipt.path
        if job.version is None and (current := self.receipts.pending.get(path)) and current.exists:
            self._read(job)
        if job.version is None or not self.receipts.is_wanted(job.receipt):
            self._end(job)
        elif job.version.content is None or job.version.failure:
            await self._settle(job, job.version.failure)
        else:
            track = self._express if path in self._hurried else self._bulk
            track.to_parse[path] = job
            track.can_parse.release()
            self._has_parsed = True

    async def _parse(self, track: _Track) -> None:
        while True:
            await track.can_parse.acquire()
            if not track.to_parse:  # its job has moved to the express track
                continue
            path, job = track.to_parse.popitem(last=False)
            if len(track.to_parse) <= _BATCH_FILES // 2 and track.queued:
                track.can_feed.notify()
            await self._until_resumed()
            assert job.version and job.version.content
            outcome: PackedFacts | Failure
            job.parse_started = anyio.current_time()
            with anyio.CancelScope() as job.parse:
                self._limit_parse(job)
                try:
                    outcome = await self.store.extract(path, job.version.content, job.version.data, track.urgent)
                except ExtractionFailed as error:
                    outcome = Failure(str(error), f"change the file, {retry_remedy(path)}")
            abandoned, job.parse = job.parse.cancelled_caught, None
            if abandoned:
                self._abandoned[path] = self._abandoned.get(path, 0) + 1
                self._end(job)
            else:
                await self._settle(job, outcome)
            del job  # an idle task would keep the file's bytes

    async def _until_resumed(self) -> None:
        while self.paused:
            await self._released.wait()

    def _may_publish(self) -> bool:
        return not (self.paused or any(self.holds))

    async def _settle(self, job: _Job, outcome: PackedFacts | Failure | None) -> None:
        """While a query holds publishes back, the parsers go on, and what they find is put by."""
        if isinstance(outcome, Failure) and job.receipt.names is None and job.version:
            job.receipt.names = await self.intake.contents.names(job.receipt.path, job.version)
        job.version = None
        if self._may_publish():
            self._conclude(job, outcome)
        else:
            self._put_by.append((job, outcome))

    async def _conclude_when_released(self) -> None:
        pace = Pacer()
        while True:
            while not (self._put_by and self._may_publish()):
                await self._released.wait()
            self._conclude(*self._put_by.popleft())
            await pace()

    def _conclude(self, job: _Job, outcome: PackedFacts | Failure | None) -> None:
        """Publish the facts, or the file's absence, or record why there are none."""
        receipt, path = job.receipt, job.receipt.path
        if isinstance(outcome, Failure):
            if self.receipts.pending.get(path) is receipt:
                self.receipts.fail(receipt, outcome)
                self._tell_listeners(path, outcome)
        elif self.receipts.is_wanted(receipt):
            self._publish(receipt, outcome)
        self._end(job)

    def _publish(self, receipt: Receipt, facts: PackedFacts | None) -> None:
        self.graph.publish(receipt.path, facts)
        if receipt.content is None:
            self.intake.indexed.pop(receipt.path, None)
        else:
            self.intake.indexed[receipt.path] = receipt.content
        self.receipts.publish(receipt)
        self.generation += 1
        self._tell_listeners(receipt.path, None)

    def _tell_listeners(self, path: str, failure: Failure | None) -> None:
        for listener in self.listeners:
            listener(path, failure)

    def _end(self, job: _Job) -> None:
        path = job.receipt.path
        del self._jobs[path]
        self._announce(path)
        self._enqueue(path)
