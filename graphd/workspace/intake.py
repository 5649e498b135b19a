"""Turns what the watcher reports into receipts, in numbered rounds.

A round takes the watcher's news, has the tree say which files it touches, and compares each with the index. Rounds go
on while indexing is paused, so the receipts are right even then.
"""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio

from graphd.freshness.paths import name_of
from graphd.freshness.receipts import Failure, Receipt, Receipts
from graphd.workspace import config
from graphd.workspace.contents import Contents, Version
from graphd.workspace.disk import Disk, Kind
from graphd.workspace.git import GitError
from graphd.workspace.journal import Journal
from graphd.workspace.pacing import Pacer, Signal
from graphd.workspace.rules import Polled
from graphd.workspace.tree import IGNORE_FILE, Tree, matters
from graphd.workspace.watchers import open_watcher

log = logging.getLogger(__name__)

_EVERYTHING = ""
_ROOT = "."
"""The path that an answer shows when it lags behind the root as a whole."""
_GIT = ".git"


class _Obstacle(NamedTuple):
    failure: Failure
    last_round: int
    """The last round at whose end it still stood."""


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
        """The files on disk that belong in the graph."""
        self.indexed: dict[str, str] = {}
        """The content id that the graph has for each path. The indexer updates it as it publishes."""
        self.on_surveyed: Callable[[list[str]], None] = lambda repositories: None
        self.journal = Journal()
        self.finished = 0
        """The number of the last round that has ended."""
        self.round_ended = Signal()
        self._started = 0
        self._wanted = 1
        self._work = Signal()
        self._to_revisit = {_EVERYTHING}
        self._examining: set[str] = set()
        self._failures: dict[str, Failure] = {}
        self._obstacles: dict[str, _Obstacle] = {}

    def obstacles(self, number: int) -> dict[str, Failure]:
        """What has kept graphd from knowing which files to hold, in that round or since. No answer is complete then.

        One that has passed since still counts, as the files that it hid belong to a later round.
        """
        first = min(number, self.finished)
        return {path: obstacle.failure for path, obstacle in self._obstacles.items() if obstacle.last_round >= first}

    @property
    def epoch(self) -> int | None:
        """The journal's position, unless it may be missing changes."""
        return None if _GIT in self._failures or self.watcher.scanned_directories else self.journal.epoch

    def flush(self) -> int:
        """The round that covers every write finished by now. Usually it is over already."""
        if self._wanted == self._started and self._may_have_news():
            self._wanted += 1
            self._work.notify()
        return self._wanted

    def _may_have_news(self) -> bool:
        return bool(
            self.finished < self._started  # in mid-survey, the tree cannot say whether it is outdated
            or self._to_revisit
            or self._failures  # a failure can end without any event, so it is tried again
            or self.tree.unreadable
            or self.watcher.may_have_changes()
            or self._config_file.changed()
            or self.tree.is_outdated()
        )

    async def reach(self, number: int) -> None:
        """Wait until that round has ended."""
        while self.finished < number:
            await self.round_ended.wait()

    def unexamined(self, number: int) -> set[str]:
        """Where the changes up to that round may lie that have no receipt yet."""
        if self.finished >= number:
            return set()
        return {path or _ROOT for path in self._examining} or {_ROOT}

    def look_again(self, path: str = _EVERYTHING) -> None:
        self._to_revisit.add(path)

    def requeue(self, path: str) -> Receipt:
        """Have a file read and published again, changed or not."""
        return self._queue(path, exists=path in self.held, content=None)

    def read(self, path: str) -> tuple[Receipt | None, Version]:
        """The file as it is now, and the open receipt that stands for just that, if it differs from the index."""
        version = self.contents.read(path)
        self._tell_watcher(path, version.content)
        receipt = self._update_receipt(path, exists=version.content is not None, content=version.content)
        return receipt, version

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
                        self._obstacles[path or _ROOT] = _Obstacle(failure, self.finished)
                    self._examining = set()
                    self.round_ended.notify()
        finally:
            self.watcher.close()

    async def _start_early(self) -> None:
        """Run a round soon after a change, without waiting for a query to ask for one."""
        while True:
            await self.watcher.wait_for_activity()
            await anyio.sleep(self.watcher.quiet_seconds)
            await self.reach(self.flush())

    async def _run_round(self) -> None:
        paths = await self.watcher.changes() | self._to_revisit | self.tree.unreadable.keys()
        self._to_revisit = set()
        if self._reload_config() or _GIT in self._failures:
            paths.add(_EVERYTHING)
        outdated = self.tree.is_outdated()
        if not paths and not outdated:
            return
        self._examining = paths
        paths |= await self.tree.other_spellings(paths)
        new_rules = outdated or any(name_of(path) == IGNORE_FILE for path in paths)
        try:
            gone = await self._survey(paths, new_rules)
        except GitError as error:
            if _GIT not in self._failures:
                log.warning("%s", error)
            self._failures[_GIT] = Failure(str(error), "mend that, and the next query will catch up")
            return
        self._failures.pop(_GIT, None)
        self.on_surveyed(self.tree.repositories)
        await self._drop(gone)
        if _EVERYTHING in paths:  # a stamp without a file: it was deleted while no daemon ran
            await self._drop(self.contents.stamps.keys() - self.held)
        # Recorded after the survey, which starts to watch new directories. New rules can do that anywhere.
        self.journal.record({_EVERYTHING} if new_rules else paths, self.tree.opaque)

    async def _survey(self, paths: set[str], new_rules: bool) -> list[str]:
        examine = partial(self._examine, touched=paths)
        try:
            return await self.tree.survey(paths, examine, new_rules)
        except GitError:  # most often a directory changed while git was reading it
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
        self._update_receipt(path, exists=is_new or content is not None, content=content)

    def _tell_watcher(self, path: str, content: str | None) -> None:
        stamp = self.contents.stamps.get(path)
        self.watcher.saw(path, Kind.OTHER if content is None else Kind.FILE, stamp.signature if stamp else None)

    async def _drop(self, gone: Iterable[str]) -> None:
        pace = Pacer()
        for path in gone:
            self.held.discard(path)
            self.contents.forget(path)
            self._update_receipt(path, exists=False, content=None)
            await pace()

    def _update_receipt(self, path: str, exists: bool, content: str | None) -> Receipt | None:
        """Keep, queue or withdraw the path's receipt to fit the file. `content` is None if it has not been read."""
        receipt = self._receipts.open(path)
        if receipt and receipt.exists == exists and receipt.content in (content, None):
            receipt.content = content
            return receipt
        if not self._matches_index(path, exists, content):
            return self._queue(path, exists, content)
        if receipt:
            self._receipts.withdraw(receipt)
            self._on_change(path)
        return None

    def _matches_index(self, path: str, exists: bool, content: str | None) -> bool:
        if not exists:
            return path not in self.indexed
        return content is not None and content == self.indexed.get(path)

    def _queue(self, path: str, exists: bool, content: str | None) -> Receipt:
        receipt = self._receipts.queue(path, self._started, exists=exists, content=content)
        self._on_change(path)
        return receipt
