"""Turns what the watcher reports into receipts, in numbered rounds.

A round takes the watcher's news, has the tree say which files it touches, and compares each with the index. Rounds go
on while indexing is paused, so the receipts are right even then.
"""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import anyio

from graphd.freshness.receipts import Failure, Receipt, Receipts
from graphd.workspace import config
from graphd.workspace.contents import Contents, Version
from graphd.workspace.disk import Disk, Kind, name_of
from graphd.workspace.git import GitError
from graphd.workspace.journal import Journal
from graphd.workspace.pacing import Pacer, Signal
from graphd.workspace.rules import Polled
from graphd.workspace.tree import IGNORE_FILE, Tree, matters
from graphd.workspace.watcher import open_watcher

log = logging.getLogger(__name__)

_EVERYTHING = ""
_ROOT = "."
"""How a lag that is nowhere in particular is shown."""
_GIT = ".git"


class Intake:
    def __init__(self, root: Path, receipts: Receipts, on_change: Callable[[str], None]) -> None:
        """`on_change` hears of each path whose receipt was queued or withdrawn. Raises ConfigError."""
        self._root = root
        self._receipts = receipts
        self._on_change = on_change
        self._config_file = Polled([root / config.FILE_NAME])
        settings = config.load(root)
        disk = Disk(root)
        self.watcher = open_watcher(disk, matters)
        self.tree = Tree(root, disk, self.watcher, settings)
        self.contents = Contents(disk, settings.max_file_bytes)
        self.held: set[str] = set()
        self.indexed: dict[str, str] = {}
        """The content that the graph has for each path. Whoever publishes keeps it up."""
        self.journal = Journal()
        self.finished = 0
        self.round_ended = Signal()
        self._started = 0
        self._wanted = 1
        self._work = Signal()
        self._again = {_EVERYTHING}
        self._examining: set[str] = set()
        self._failures: dict[str, Failure] = {}
        self._obstacles: dict[str, tuple[int, Failure]] = {}  # each with the last round that it outlasted

    def obstacles(self, number: int) -> dict[str, Failure]:
        """What has kept graphd from knowing which files to hold, in that round or since. No answer is complete then.

        One that has passed since still counts, as the files that it hid belong to a later round.
        """
        first = min(number, self.finished)
        return {path: failure for path, (last, failure) in self._obstacles.items() if last >= first}

    @property
    def epoch(self) -> int | None:
        """The journal's position, unless it may be missing changes."""
        return None if _GIT in self._failures or self.watcher.scanned_directories else self.journal.epoch

    def flush(self) -> int:
        """The round that covers every write finished by now. Usually it is over already."""
        if self._wanted == self._started and (
            self.finished < self._started  # in mid-survey, the tree cannot say whether it is outdated
            or self._again
            or self._failures  # nothing need announce that one has passed
            or self.tree.unreadable
            or self.watcher.may_have_changes()
            or self._config_file.changed()
            or self.tree.is_outdated()
        ):
            self._wanted += 1
            self._work.notify()
        return self._wanted

    async def reach(self, number: int) -> None:
        while self.finished < number:
            await self.round_ended.wait()

    def unexamined(self, number: int) -> set[str]:
        """Where the changes up to that round may lie that have no receipt yet."""
        if self.finished >= number:
            return set()
        return {path or _ROOT for path in self._examining} or {_ROOT}

    def look_again(self, path: str = _EVERYTHING) -> None:
        self._again.add(path)

    def requeue(self, path: str) -> Receipt:
        """Have a file read and published again, changed or not."""
        return self._queue(path, exists=path in self.held, content=None)

    def read(self, path: str) -> tuple[Receipt | None, Version]:
        """The file as it is now, and the open receipt that stands for just that, if it differs from the index."""
        version = self.contents.read(path)
        self._tell_watcher(path, version.content)
        return self._note(path, version.content is not None, version.content), version

    async def run(self) -> None:
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._start_early)
                while True:
                    while self._started == self._wanted:
                        await self._work.wait()
                    self._started += 1
                    await self._run_round()
                    self.finished = self._started
                    for path, failure in (self._failures | self.tree.unreadable).items():
                        self._obstacles[path or _ROOT] = self.finished, failure
                    self._examining = set()
                    self.round_ended.notify()
        finally:
            self.watcher.close()

    async def _start_early(self) -> None:
        while True:
            await self.watcher.stirred()
            await anyio.sleep(self.watcher.quiet_seconds)
            await self.reach(self.flush())

    async def _run_round(self) -> None:
        paths = await self.watcher.changes() | self._again | self.tree.unreadable.keys()
        self._again = set()
        if self._reload_config() or _GIT in self._failures:
            paths.add(_EVERYTHING)
        outdated = self.tree.is_outdated()
        if not paths and not outdated:
            return
        self._examining = paths
        new_rules = outdated or any(name_of(path) == IGNORE_FILE for path in paths)
        try:
            gone = await self._survey(paths, new_rules)
        except GitError as error:
            if _GIT not in self._failures:
                log.warning("%s", error)
            self._failures[_GIT] = Failure(str(error), "mend that, and the next query will catch up")
            return
        self._failures.pop(_GIT, None)
        await self._drop(gone)
        if _EVERYTHING in paths:  # these went while no daemon ran
            await self._drop(self.contents.stamps.keys() - self.held)
        # Only now are new directories watched. Under new rules, so may others be.
        self.journal.record({_EVERYTHING} if new_rules else paths, self.tree.opaque)

    async def _survey(self, paths: set[str], new_rules: bool) -> list[str]:
        examine = partial(self._examine, touched=paths)
        try:
            return await self.tree.survey(paths, examine, new_rules)
        except GitError:  # most often a directory has changed under git's feet
            paths.add(_EVERYTHING)
            return await self.tree.survey(paths, examine, new_rules)

    def _reload_config(self) -> bool:
        """Whether the choice of files has changed. While graphd.toml is broken, the last good one holds."""
        if not self._config_file.changed() and config.FILE_NAME not in self._failures:
            return False
        self._config_file = Polled([self._root / config.FILE_NAME])
        try:
            new = config.load(self._root)
        except config.ConfigError as error:
            why = str(error).removeprefix(f"{config.FILE_NAME}: ")
            self._failures[config.FILE_NAME] = Failure(why, "correct the file, and graphd will read it again")
            return False
        self._failures.pop(config.FILE_NAME, None)
        old, self.tree.config = self.tree.config, new
        self.contents.max_bytes = new.max_file_bytes
        return (old.include, old.exclude, old.max_file_bytes) != (new.include, new.exclude, new.max_file_bytes)

    def _examine(self, path: str, touched: set[str]) -> None:
        content = None if path in touched else self.contents.recognise(path)
        is_new = path not in self.held and path not in self.indexed
        self.held.add(path)
        if content is None and not is_new:  # a new file lags whatever it holds, so its reading can wait
            content = self.contents.read(path).content
        if content is not None or not is_new:
            self._tell_watcher(path, content)
        self._note(path, exists=is_new or content is not None, content=content)

    def _tell_watcher(self, path: str, content: str | None) -> None:
        stamp = self.contents.stamps.get(path)
        self.watcher.saw(path, Kind.OTHER if content is None else Kind.FILE, stamp.signature if stamp else None)

    async def _drop(self, gone: Iterable[str]) -> None:
        pace = Pacer()
        for path in gone:
            self.held.discard(path)
            self.contents.forget(path)
            self._note(path, exists=False, content=None)
            await pace()

    def _note(self, path: str, exists: bool, content: str | None) -> Receipt | None:
        receipt = self._receipts.open(path)
        if receipt and receipt.exists == exists and receipt.content in (content, None):
            receipt.content = content
            return receipt
        as_indexed = content is not None and content == self.indexed.get(path) if exists else path not in self.indexed
        if not as_indexed:
            return self._queue(path, exists, content)
        if receipt:
            self._receipts.withdraw(receipt)
            self._on_change(path)
        return None

    def _queue(self, path: str, exists: bool, content: str | None) -> Receipt:
        receipt = self._receipts.queue(path, self._started, exists=exists, content=content)
        self._on_change(path)
        return receipt
