"""The watcher for systems without inotify: it sweeps, and the platform's own events start a sweep early.

Those events cannot be flushed, so their absence never proves that nothing has changed.
"""

import asyncio
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress

import anyio
from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from graphd.freshness.paths import parent_of
from graphd.workspace.disk import Disk
from graphd.workspace.watchers.base import Watcher

CHECK_SECONDS = 10.0
_STOP_SECONDS = 1.0

log = logging.getLogger(__name__)


class HintedWatcher(Watcher, FileSystemEventHandler):
    def __init__(self, disk: Disk, matters: Callable[[str], bool]) -> None:
        super().__init__(disk, matters)
        self._matters = matters
        self._root = disk.absolute("")
        self._loop = asyncio.get_running_loop()
        self._hinted = anyio.Event()
        self._observer: BaseObserver | None = None
        self._has_warned = False
        self._observe()

    def _observe(self) -> None:
        self.close()
        try:
            self._observer = Observer()
            self._observer.schedule(self, self._root, recursive=True)
            self._observer.start()
        except Exception as error:  # the FSEvents extension raises more than OSError
            self._observer = None
            if not self._has_warned:
                log.warning("changes will be found only when a query arrives: %s", error)
            self._has_warned = True

    def _is_observing(self) -> bool:
        observer = self._observer
        return observer is not None and all(thread.is_alive() for thread in (observer, *observer.emitters))

    def on_any_event(self, event: FileSystemEvent) -> None:
        """Called by watchdog, in the observer's thread."""
        if event.event_type not in ("created", "modified", "moved", "deleted"):
            return
        # By its depth, as the event may spell the root in another normalisation.
        path = os.fsdecode(event.dest_path or event.src_path).split("/", self._root.count("/"))[-1]
        if self._matters(path) and parent_of(path) in self._scanner.listings:
            self._loop.call_soon_threadsafe(self._take_hint)

    def _take_hint(self) -> None:
        self._hinted.set()

    async def wait_for_activity(self) -> None:
        """Watchdog's threads die without a word, as when the root is replaced, so they are checked on meanwhile."""
        while not self._hinted.is_set():
            with anyio.move_on_after(CHECK_SECONDS):
                await self._hinted.wait()
            if not self._is_observing():
                self._observe()
                if self._is_observing():
                    break  # events were missed
        self._hinted = anyio.Event()

    def close(self) -> None:
        observer, self._observer = self._observer, None
        if observer is not None:
            # Stopping waits for the stream's thread, which may be stuck, and raises if its stream has gone.
            stopping = threading.Thread(target=_stop, args=(observer,), daemon=True)
            stopping.start()
            stopping.join(_STOP_SECONDS)


def _stop(observer: BaseObserver) -> None:
    with suppress(Exception):
        observer.stop()
        observer.join()
