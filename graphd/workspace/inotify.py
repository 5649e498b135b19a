"""The Linux watcher. The kernel queues an event inside the writer's own call, so reading the queue dry is a flush."""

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

from graphd.workspace.disk import Disk, Kind, join
from graphd.workspace.watcher import Watcher

log = logging.getLogger(__name__)

_EVENT = struct.Struct("iIII")
# Closing counts too, as it is the only sign of a write through mmap.
_WRITES = In.IN_MODIFY | In.IN_CLOSE_WRITE | In.IN_ATTRIB | In.IN_CREATE | In.IN_DELETE | In.IN_MOVE
# A directory reports its own fate, as its parent may be one that is not watched.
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
        failure = ctypes.get_errno()
        if self._watches.get(directory) != watch:
            self.unwatch(directory)
        if watch >= 0:
            # A directory that has moved keeps its watch, which its new path takes over here.
            self._watches[directory], self._directories[watch] = watch, directory
        elif failure not in _NOTHING_TO_WATCH:
            if failure == errno.ENOSPC and not self.problem:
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
            self._decode(os.read(self._descriptor, size), changed)
        return changed | await super().changes() if self.scanned_directories else changed

    async def stirred(self) -> None:
        await anyio.wait_readable(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)

    def _queued_bytes(self) -> int:
        return int.from_bytes(fcntl.ioctl(self._descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)

    def _decode(self, events: bytes, changed: set[str]) -> None:
        offset = 0
        while offset < len(events):
            watch, mask, _, length = _EVENT.unpack_from(events, offset)
            offset += _EVENT.size + length
            if mask & In.IN_Q_OVERFLOW:
                changed.add("")
            elif (directory := self._directories.get(watch)) is None:
                continue
            elif not length:
                changed.add(directory)
            else:
                changed.add(join(directory, os.fsdecode(events[offset - length : offset].rstrip(b"\0"))))
