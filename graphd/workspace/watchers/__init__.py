"""Watchers say which paths may have changed. `open_watcher` picks the best one for this machine."""

import logging
import os
import sys
from collections.abc import Callable

from graphd.workspace.disk import Disk
from graphd.workspace.watchers.base import Watcher

__all__ = ["Watcher", "open_watcher"]

log = logging.getLogger(__name__)


def open_watcher(disk: Disk, matters: Callable[[str], bool]) -> Watcher:
    # Each kind is imported only when it is chosen: the inotify bindings load on Linux alone.
    if sys.platform != "linux":
        from graphd.workspace.watchers.hinted import HintedWatcher

        return HintedWatcher(disk, matters)
    # No hints here. They would come from inotify, on ignored directories too, which scanning is chosen to avoid.
    # A FUSE mount that ignores case has a folder for each spelling, and inotify would watch only one of them.
    chosen = os.environ.get("GRAPHD_WATCHER")
    if chosen == "scan" or (chosen != "inotify" and disk.ignores_case()):
        return Watcher(disk, matters)
    from graphd.workspace.watchers.inotify import InotifyWatcher

    try:
        return InotifyWatcher(disk, matters)
    except OSError as error:
        watcher = Watcher(disk, matters)
        watcher.problem = f"inotify is not available ({error.strerror})"
        log.warning("%s, so each query scans; raise fs.inotify.max_user_instances", watcher.problem)
        return watcher
