"""The Linux watcher. The kernel queues an event inside the writer's own call, so emptying the queue is a flush."""

import ctypes
import errno
import fcntl
import logging
import os
import struct
import sys
import termios
from collections.abc import Callable

import anyio
from watchdog.observers.inotify_c import InotifyConstants as In
from watchdog.observers.inotify_c import WatchDescriptor, inotify_add_watch, inotify_init, inotify_rm_watch

from graphd.freshness.paths import join
from graphd.workspace.disk import Disk, Kind
from graphd.workspace.watchers.base import Watcher

log = logging.getLogger(__name__)

_EVENT_HEADER = struct.Struct("iIII")
"""The watch, the mask, a cookie, and the length of the name that follows."""
# Closing counts too, as it is the only sign of a write through mmap.
_WRITES = In.IN_MODIFY | In.IN_CLOSE_WRITE | In.IN_ATTRIB | In.IN_CREATE | In.IN_DELETE | In.IN_MOVE
# A directory reports its own deletion or move, as its parent may not be watched.
_MASK = _WRITES | In.IN_DELETE_SELF | In.IN_MOVE_SELF | In.IN_ONLYDIR | In.IN_DONT_FOLLOW | In.IN_EXCL_UNLINK
# Listing the directory fails for the same reason, and its parent reports when that changes.
_NOTHING_TO_WATCH = (errno.ENOENT, errno.ENOTDIR, errno.EACCES)


class InotifyWatcher(Watcher):
    """Directories that the kernel will not watch are left to the sweep."""

    name = "inotify"
    quiet_seconds = 0.02

    def __init__(self, disk: Disk, matters: Callable[[str], bool]) -> None:
        super().__init__(disk, matters)
        self._descriptor = inotify_init()
        if self._descriptor < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        os.set_inheritable(self._descriptor, False)
        os.set_blocking(self._descriptor, False)
        self._watches: dict[str, int] = {}
        self._directories: dict[int, str] = {}

    def watch(self, directory: str) -> dict[str, Kind]:
        watch = inotify_add_watch(self._descriptor, os.fsencode(self._disk.absolute(directory)), _MASK)
        error_number = ctypes.get_errno()
        if self._watches.get(directory) != watch:
            self.unwatch(directory)
        if watch >= 0:
            # A directory that has moved keeps its watch, which its new path takes over here.
            self._watches[directory] = watch
            self._directories[watch] = directory
        elif error_number not in _NOTHING_TO_WATCH:
            if error_number == errno.ENOSPC and not self.problem:
                self.problem = "inotify is out of watches"
                log.warning("%s, so each query scans the rest; raise fs.inotify.max_user_watches", self.problem)
            return super().watch(directory)
        return self._disk.list(directory)

    def unwatch(self, directory: str) -> None:
        super().unwatch(directory)
        watch = self._watches.pop(directory, -1)
        if self._directories.get(watch) == directory:
            del self._directories[watch]
            inotify_rm_watch(self._descriptor, WatchDescriptor(watch))

    def may_have_changes(self) -> bool:
        return bool(self.scanned_directories or self._queued_bytes())

    async def changes(self) -> set[str]:
        changed: set[str] = set()
        # Taking just what is there now means that a writer who never stops cannot keep us here.
        if size := self._queued_bytes():
            changed = self._paths_in(os.read(self._descriptor, size))
        if self.scanned_directories:
            changed |= await super().changes()
        return changed

    async def wait_for_activity(self) -> None:
        await anyio.wait_readable(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)

    def _queued_bytes(self) -> int:
        return int.from_bytes(fcntl.ioctl(self._descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)

    def _paths_in(self, events: bytes) -> set[str]:
        paths = set()
        offset = 0
        while offset < len(events):
            watch, mask, _, name_length = _EVENT_HEADER.unpack_from(events, offset)
            name_start = offset + _EVENT_HEADER.size
            offset = name_start + name_length
            if mask & In.IN_Q_OVERFLOW:  # events were lost, so the whole root is in doubt
                paths.add("")
            elif (directory := self._directories.get(watch)) is not None:
                name = os.fsdecode(events[name_start:offset].rstrip(b"\0"))
                paths.add(join(directory, name) if name else directory)
        return paths
