"""The watcher that works everywhere, by sweeping. The others extend it.

A watcher says only which paths to look at again. What makes it trustworthy is that `changes` covers every write that
finished before the call. Directories are watched one by one.
"""

from collections.abc import Callable

import anyio

from graphd.workspace.disk import Disk, Kind, Signature
from graphd.workspace.watchers.scanner import Scanner


class Watcher:
    """Sweeps every directory on each call of `changes`. `matters` says which files are of interest."""

    name = "scan"
    quiet_seconds = 0.5
    """How long to let a burst of changes go on before looking, when nobody is asking."""

    def __init__(self, disk: Disk, matters: Callable[[str], bool]) -> None:
        self.problem: str | None = None
        """Why directories are swept that a better watcher should have covered."""
        self._disk = disk
        self._scanner = Scanner(disk, matters)

    @property
    def scanned_directories(self) -> int:
        return len(self._scanner.listings)

    @property
    def sweep_seconds(self) -> float:
        return self._scanner.sweep_seconds

    def watch(self, directory: str) -> dict[str, Kind]:
        """Start to watch a directory, and then list it. Raises OSError if it cannot be listed."""
        return self._scanner.add(directory)

    def unwatch(self, directory: str) -> None:
        self._scanner.remove(directory)

    def saw(self, path: str, kind: Kind, signature: Signature | None = None) -> None:
        """Report what was found at a path, so that a change that is undone before the next sweep is not lost."""
        self._scanner.saw(path, kind, signature)

    def note_unseen_reads(self, name: str) -> None:
        """Another program, such as git, is about to read the files of this name, and cannot call `saw`."""
        self._scanner.read_by_others.add(name)

    def may_have_changes(self) -> bool:
        return True

    async def changes(self) -> set[str]:
        """The paths to look at. A directory stands for everything in it.

        A sweep gives only files that matter. A watcher that sweeps no directory gives the other files too.
        """
        return await self._scanner.sweep()

    async def wait_for_activity(self) -> None:
        """Returns when something has probably changed, so that work can start before a query asks for it."""
        await anyio.sleep_forever()  # sweeping gives no notice

    def close(self) -> None:
        """Release what the operating system has lent. Sweeping holds nothing."""
