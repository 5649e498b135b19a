"""The watcher that works everywhere, and the choice of a better one.

A watcher says only which paths to look at again. What makes it trustworthy is that `changes` covers every write that
finished before the call. Directories are watched one by one.
"""

import asyncio
import logging
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import anyio

from graphd.workspace.disk import Disk, Kind, Signature, parent_of
from graphd.workspace.scanner import Scanner

if TYPE_CHECKING:
    from watchdog.observers.api import BaseObserver

log = logging.getLogger(__name__)


class Watcher:
    """Sweeps every directory on each call. `matters` says which files are of interest."""

    name = "scan"
    quiet_seconds = 0.5
    """How long to let a burst of changes go on before looking, when nobody is asking."""

    def __init__(self, disk: Disk, matters: Callable[[str], bool]) -> None:
        self.problem: str | None = None
        """Why directories are swept that a better watcher should have covered."""
        self._disk = disk
        self._matters = matters
        self._scanner = Scanner(disk, matters)
        self._observer: BaseObserver | None = None
        self._hinted = anyio.Event()

    @property
    def scanned_directories(self) -> int:
        return len(self._scanner.listings)

    @property
    def sweep_seconds(self) -> float:
        return self._scanner.sweep_seconds

    def watch(self, directory: str) -> dict[str, Kind]:
        """Start to watch a directory, and then list it. Raises OSError if it cannot be listed."""
        return self._scanner.add(directory)

    def saw(self, path: str, kind: Kind, signature: Signature | None = None) -> None:
        """Whoever looks at a path reports what was there."""
        self._scanner.saw(path, kind, signature)

    def note_unseen_reads(self, name: str) -> None:
        """Another program is about to read the files of this name, and will not say what it saw."""
        self._scanner.read_unseen.add(name)

    def unwatch(self, directory: str) -> None:
        self._scanner.remove(directory)

    def may_have_changes(self) -> bool:
        return True

    async def changes(self) -> set[str]:
        """The paths to look at. A directory stands for everything in it.

        While no directory is left to the sweep, files of no interest are among them too.
        """
        return await self._scanner.sweep()

    async def stirred(self) -> None:
        """Returns when something has probably changed, so that work can start before a query asks for it."""
        await self._hinted.wait()
        self._hinted = anyio.Event()

    def take_hints(self) -> None:
        """Listen to the platform's own events. They cannot be flushed, so they only ever start a sweep early."""
        from watchdog.events import FileSystemEvent, FileSystemEventHandler
        from watchdog.observers import Observer

        loop, root = asyncio.get_running_loop(), self._disk.absolute("")

        def notice(path: str) -> None:
            if self._matters(path) and parent_of(path) in self._scanner.listings:
                loop.call_soon_threadsafe(lambda: self._hinted.set())

        class Handler(FileSystemEventHandler):
            def on_any_event(self, event: FileSystemEvent) -> None:
                if event.event_type in ("created", "modified", "moved", "deleted"):
                    notice(os.fsdecode(event.dest_path or event.src_path).removeprefix(root))

        try:
            observer = Observer()
            observer.schedule(Handler(), root, recursive=True)
            observer.start()
            self._observer = observer
        except OSError as error:
            log.warning("changes will be found only when a query arrives: %s", error)

    def close(self) -> None:
        if self._observer is not None:
            self._observer.stop()
            self._observer.join()


def open_watcher(disk: Disk, matters: Callable[[str], bool]) -> Watcher:
    if sys.platform != "linux":
        watcher = Watcher(disk, matters)
        watcher.take_hints()
        return watcher
    # Hints on Linux would come from inotify, on ignored directories too, which is what scanning is chosen to avoid.
    if os.environ.get("GRAPHD_WATCHER") == "scan":
        return Watcher(disk, matters)
    from graphd.workspace.inotify import InotifyWatcher

    try:
        return InotifyWatcher(disk, matters)
    except OSError as error:
        watcher = Watcher(disk, matters)
        watcher.problem = f"inotify is not available ({error.strerror})"
        log.warning("%s, so each query scans; raise fs.inotify.max_user_instances", watcher.problem)
        return watcher
