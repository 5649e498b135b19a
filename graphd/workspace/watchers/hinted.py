"""The watcher for systems without inotify: it sweeps, and the platform's own events start a sweep early.

Those events cannot be flushed, so their absence never proves that nothing has changed.
"""

import asyncio
import logging
import os
from collections.abc import Callable

import anyio
from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from graphd.freshness.paths import parent_of
from graphd.workspace.disk import Disk
from graphd.workspace.watchers.base import Watcher

log = logging.getLogger(__name__)


class HintedWatcher(Watcher, FileSystemEventHandler):
    def __init__(self, disk: Disk, matters: Callable[[str], bool]) -> None:
        super().__init__(disk, matters)
        self._matters = matters
        self._root = disk.absolute("")
        self._loop = asyncio.get_running_loop()
        self._hinted = anyio.Event()
        self._observer: BaseObserver | None = None
        try:
            observer = Observer()
            observer.schedule(self, self._root, recursive=True)
            observer.start()
            self._observer = observer
        except OSError as error:
            log.warning("changes will be found only when a query arrives: %s", error)

    def on_any_event(self, event: FileSystemEvent) -> None:
        """Called by watchdog, in the observer's thread."""
        if event.event_type not in ("created", "modified", "moved", "deleted"):
            return
        path = os.fsdecode(event.dest_path or event.src_path).removeprefix(self._root)
        if self._matters(path) and parent_of(path) in self._scanner.listings:
            self._loop.call_soon_threadsafe(self._take_hint)

    def _take_hint(self) -> None:
        self._hinted.set()

    async def wait_for_activity(self) -> None:
        await self._hinted.wait()
        self._hinted = anyio.Event()

    def close(self) -> None:
        if self._observer is not None:
            self._observer.stop()
            self._observer.join()
