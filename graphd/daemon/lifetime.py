"""The daemon from the moment that it holds the lock: its start, and the reasons to stop."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

import anyio

from graphd import __version__
from graphd.daemon.diffs import Diffs
from graphd.daemon.entrances import Entrance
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


async def live(
    locations: Locations,
    open_entrance: Callable[[Locations], AbstractAsyncContextManager[Entrance]],
    idle_seconds: float | None,
    on_listening: Callable[[], None],
) -> None:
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

            async def stop_on_signal() -> None:
                log.info("stopping on %s", (await anext(signals)).name)
                daemon.stopping.set()

            async with open_entrance(locations) as entrance, anyio.create_task_group() as tasks:
                on_listening()
                log.info("graphd %s serves %s with the %s watcher", __version__, root, indexer.intake.watcher.name)
                tasks.start_soon(indexer.run)
                tasks.start_soon(serve, entrance, daemon)
                tasks.start_soon(prime, daemon)
                tasks.start_soon(collect_garbage, daemon)
                tasks.start_soon(stop_on_signal)
                tasks.start_soon(_stop_when_due, daemon, entrance, idle_seconds)
                try:
                    await daemon.stopping.wait()
                    await anyio.sleep(_LAST_ANSWER_SECONDS)  # for the answer to `shutdown`
                finally:
                    tasks.cancel_scope.cancel()
                    git.end_all()


async def _stop_when_due(daemon: Daemon, entrance: Entrance, idle_seconds: float | None) -> None:
    while not (reason := entrance.trouble() or _reason_to_stop(daemon, idle_seconds)):
        await anyio.sleep(_CHECK_SECONDS)
    log.info("stopping: %s", reason)
    daemon.stopping.set()


def _reason_to_stop(daemon: Daemon, idle_seconds: float | None) -> str:
    # A new folder in the root's place is served on, as its clients may have come already.
    if not os.path.isdir(root := daemon.locations.root) or os.path.islink(root):
        return f"{root} was deleted or moved"
    if idle_seconds is not None and not daemon.sessions and time.monotonic() - daemon.last_used > idle_seconds:
        return f"unused for {idle_seconds:g} s"
    return ""
