"""The daemon from the moment that it holds the lock: start, housekeeping, and the reasons to stop."""

import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

import anyio

from graphd import __version__
from graphd.daemon.diffs import Diffs
from graphd.daemon.indexer import Indexer
from graphd.daemon.priming import prime
from graphd.daemon.server import serve
from graphd.daemon.state import Daemon
from graphd.languages import LANGUAGES, Reader
from graphd.protocol.locations import Locations
from graphd.workspace import git, heap
from graphd.workspace.cache import FactCache
from graphd.workspace.workers import WorkerPool

_CHECK_SECONDS = 2.0
_PUBLISHES_BETWEEN_COLLECTIONS = 200
_QUIET_SECONDS = 10.0
_SECONDS_PER_BLOCK = 20e-6
"""How far apart collections are while the daemon is busy: some hundreds of times what one takes."""
_FAREWELL_SECONDS = 0.02

log = logging.getLogger(__name__)


async def live(locations: Locations, idle_seconds: float | None, on_listening: Callable[[], None]) -> None:
    """Serve until told to stop. Raises ConfigError before it listens."""
    # A thread that waits on git or SQLite must not queue long for the interpreter behind a busy loop.
    sys.setswitchinterval(0.001)
    # The index is many objects and few cycles, and a full collection of it would take most of a query's wait.
    gc.set_threshold(20_000, 1_000_000_000)
    gc.freeze()
    heap.share_one_heap()
    # Versions are read from disk when first wanted. After an upgrade, they would vouch for code that is not ours.
    for language in LANGUAGES:
        _ = Reader(language.name, language, "", is_manifest=False).version
    root = locations.root
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with WorkerPool() as pool:
            indexer = Indexer(root, FactCache(locations.cache), pool)
            daemon = Daemon(locations, indexer, Diffs(root, indexer))
            locations.socket.unlink(missing_ok=True)
            listener = await anyio.create_unix_listener(locations.socket, mode=0o600)
            anchors = {path: _identity(path) for path in (root, locations.socket, locations.lock)}
            on_listening()
            log.info("graphd %s serves %s with the %s watcher", __version__, root, indexer.intake.watcher.name)

            async def stop_on_signal() -> None:
                log.info("stopping on %s", (await anext(signals)).name)
                daemon.stopping.set()

            try:
                async with listener, anyio.create_task_group() as tasks:
                    tasks.start_soon(indexer.run)
                    tasks.start_soon(serve, listener, daemon)
                    tasks.start_soon(prime, daemon)
                    tasks.start_soon(stop_on_signal)
                    tasks.start_soon(_keep_house, daemon, anchors, idle_seconds)
                    try:
                        await daemon.stopping.wait()
                        await anyio.sleep(_FAREWELL_SECONDS)  # for the answer to `shutdown`
                    finally:
                        tasks.cancel_scope.cancel()
                        git.end_all()
            finally:
                if _identity(locations.socket) == anchors[locations.socket]:
                    locations.socket.unlink(missing_ok=True)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


async def _keep_house(daemon: Daemon, anchors: dict[Path, tuple[int, int] | None], idle_seconds: float | None) -> None:
    collector = _Collector(daemon)
    while not (reason := _reason_to_stop(daemon, anchors, idle_seconds)):
        collector.tend()
        await anyio.sleep(_CHECK_SECONDS)
    log.info("stopping: %s", reason)
    daemon.stopping.set()


def _reason_to_stop(daemon: Daemon, anchors: dict[Path, tuple[int, int] | None], idle_seconds: float | None) -> str:
    for path, identity in anchors.items():
        if _identity(path) != identity:
            return f"{path} was deleted or moved"
    if idle_seconds is not None and not daemon.sessions and time.monotonic() - daemon.last_used > idle_seconds:
        return f"unused for {idle_seconds:g} s"
    return ""


class _Collector:
    """Runs the full collections that the thresholds prevent: in a lull, or else once edits have left enough."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._collected_at = time.monotonic()
        self._blocks = sys.getallocatedblocks()
        self._generation = 0

    def tend(self) -> None:
        now, daemon, blocks = time.monotonic(), self._daemon, sys.getallocatedblocks()
        if not self._generation and daemon.indexer.is_indexed():
            self._generation = daemon.indexer.generation
        if not self._generation:
            return
        if now - daemon.last_used > _QUIET_SECONDS and not daemon.indexer.receipts.pending:
            is_due = blocks > 1.02 * self._blocks
        else:
            # Queries make memory grow, but only replaced files leave much garbage.
            enough = max(_PUBLISHES_BETWEEN_COLLECTIONS, daemon.indexer.graph.file_count)
            has_garbage = daemon.indexer.generation - self._generation > enough
            has_rested = now - self._collected_at > blocks * _SECONDS_PER_BLOCK
            is_due = has_garbage and has_rested and blocks > 1.25 * self._blocks
        if is_due:
            gc.collect()
            self._collected_at, self._blocks = time.monotonic(), sys.getallocatedblocks()
            self._generation = daemon.indexer.generation
        if is_due or now - daemon.last_used < _CHECK_SECONDS:
            heap.give_back_memory()
