"""The daemon from the moment that it holds the lock: its start, and the reasons to stop."""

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
from graphd.daemon.garbage import collect_garbage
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
_LAST_ANSWER_SECONDS = 0.02

log = logging.getLogger(__name__)


async def live(locations: Locations, idle_seconds: float | None, on_listening: Callable[[], None]) -> None:
    """Serve until told to stop. Raises ConfigError before it listens."""
    # A thread that waits on git or SQLite must not queue long for the interpreter behind a busy loop.
    sys.setswitchinterval(0.001)
    heap.share_one_heap()
    # An extractor's version is a hash of its source. Take it now, before an upgrade can replace the files.
    for language in LANGUAGES:
        _ = Reader(language.name, language, "", is_manifest=False).version
    root = locations.root
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with WorkerPool() as pool:
            indexer = Indexer(root, FactCache(locations.cache), pool)
            daemon = Daemon(locations, indexer, Diffs(root, indexer))
            locations.socket.unlink(missing_ok=True)
            listener = await anyio.create_unix_listener(locations.socket, mode=0o600)
            identities = {path: _identity(path) for path in (root, locations.socket, locations.lock)}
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
                    tasks.start_soon(collect_garbage, daemon)
                    tasks.start_soon(stop_on_signal)
                    tasks.start_soon(_stop_when_due, daemon, identities, idle_seconds)
                    try:
                        await daemon.stopping.wait()
                        await anyio.sleep(_LAST_ANSWER_SECONDS)  # for the answer to `shutdown`
                    finally:
                        tasks.cancel_scope.cancel()
                        git.end_all()
            finally:
                if _identity(locations.socket) == identities[locations.socket]:
                    locations.socket.unlink(missing_ok=True)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


async def _stop_when_due(
    daemon: Daemon, identities: dict[Path, tuple[int, int] | None], idle_seconds: float | None
) -> None:
    while not (reason := _reason_to_stop(daemon, identities, idle_seconds)):
        await anyio.sleep(_CHECK_SECONDS)
    log.info("stopping: %s", reason)
    daemon.stopping.set()


def _reason_to_stop(daemon: Daemon, identities: dict[Path, tuple[int, int] | None], idle_seconds: float | None) -> str:
    for path, identity in identities.items():
        if _identity(path) != identity:
            return f"{path} was deleted or moved"
    if idle_seconds is not None and not daemon.sessions and time.monotonic() - daemon.last_used > idle_seconds:
        return f"unused for {idle_seconds:g} s"
    return ""
