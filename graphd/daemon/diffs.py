"""A git diff, with the facts of each side that is not the working tree."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import anyio
import anyio.to_thread

from graphd.daemon.indexer import Indexer
from graphd.daemon.store import key_of
from graphd.facts.diff import ChangedFile
from graphd.facts.packed import PackedFacts
from graphd.facts.resources import is_template
from graphd.freshness.receipts import Failure
from graphd.languages import TEXT, any_reader_for, lists_dependencies, reader_for
from graphd.protocol.errors import GraphdError
from graphd.workspace.cache import Key
from graphd.workspace.diff import FileChange, covering_none
from graphd.workspace.git import GitError
from graphd.workspace.intake import Intake
from graphd.workspace.repositories import RootDiffer
from graphd.workspace.workers import ExtractionFailed

_BLOBS_AT_ONCE = 128
_KEPT_FAILURES = 256
_REMEDY = "try `graphd reindex`, leave it out with `paths`, or see `exclude` and `max_file_bytes` in graphd.toml"


def is_source(path: str) -> bool:
    """A manifest's facts leave out most of its text, so they cannot tell whether it has changed."""
    return (reader := reader_for(path)) is not None and not reader.is_manifest


def has_its_sides_read(path: str) -> bool:
    return is_source(path) or lists_dependencies(path) or _is_a_template(path)


def _is_a_template(path: str) -> bool:
    """Its older wires tell which faults are new. Of any other file that is no code, the older side is not read."""
    return is_template(path) and any_reader_for(path) is TEXT


def not_on_disk(root: Path, paths: list[str] | None) -> set[str]:
    """Blocking."""
    return {path for path in paths or () if not os.path.lexists(root / path)}


@dataclass(slots=True)
class Diff:
    intake: Intake
    changes: list[FileChange]
    absent: set[str]
    """The paths asked for that are neither on disk nor on either side."""
    facts: dict[Key, PackedFacts] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)

    def files(self) -> list[ChangedFile]:
        """Which files are held can change while a query waits, so each run of the query calls this again."""
        return [self._describe(change) for change in self.changes]

    def blobs(self) -> Iterator[tuple[str, str]]:
        """The path and blob of each side whose facts are needed."""
        for change in self.changes:
            for path, blob in ((change.previous_path or change.path, change.old_blob), (change.path, change.new_blob)):
                if blob and self._is_compared(path):
                    yield path, blob

    def _is_compared(self, path: str) -> bool:
        return has_its_sides_read(path) and not self.intake.tree.config.excludes(path)

    def _side(self, path: str, blob: str | None) -> PackedFacts | None:
        return self.facts.get(key_of(path, blob)) if blob and self._is_compared(path) else None

    def _describe(self, change: FileChange) -> ChangedFile:
        before = self._side(change.previous_path or change.path, change.old_blob)
        after = self._side(change.path, change.new_blob)
        held = change.on_disk and change.path in self.intake.held and self._is_compared(change.path)
        indexed = held or before is not None or after is not None
        return ChangedFile(change.path, change.kind, change.previous_path, indexed, before, after, change.on_disk)


class Diffs:
    def __init__(self, root: Path, indexer: Indexer) -> None:
        self._root, self._intake, self._store = root, indexer.intake, indexer.store
        self._differ = RootDiffer(root, self._intake.journal.touched_since)
        # The differ does one thing at a time, and queries that wait for it must not take up every thread.
        # None is abandoned when its client leaves, or they would pile up behind a git that hangs.
        self._threads = anyio.CapacityLimiter(2)
        self._last_facts: dict[Key, PackedFacts] = {}
        self._unparsable: dict[Key, str] = {}

    async def take(
        self,
        scope: str,
        base_ref: str | None,
        paths: list[str] | None,
        epoch: int | None,
        amend: Callable[[list[FileChange]], list[FileChange]] = list,
    ) -> Diff:
        """`amend` runs in a thread, and may raise GitError."""

        def compare() -> Diff:
            changes = amend(self._differ.changes(scope, base_ref, paths, epoch))
            changed = (path for change in changes for path in (change.path, change.previous_path) if path)
            absent = covering_none(not_on_disk(self._root, paths), changed)
            # An unchanged path is the same on both sides, so it is enough to look on the older one.
            return Diff(self._intake, changes, absent and self._differ.absent_before(scope, base_ref, absent))

        try:
            diff = await anyio.to_thread.run_sync(compare, limiter=self._threads)
            await self._add_facts(diff)
        except GitError as error:
            raise GraphdError("git", str(error)) from None
        return diff

    def forget_failures(self) -> None:
        self._unparsable.clear()

    async def _add_facts(self, diff: Diff) -> None:
        paths = {key_of(path, blob): path for path, blob in diff.blobs()}
        diff.facts = {key: self._last_facts[key] for key in paths if key in self._last_facts}
        diff.facts |= await self._store.look_up(paths.keys() - diff.facts.keys())
        missing = [key for key in paths if key not in diff.facts and key not in self._unparsable]
        for start in range(0, len(missing), _BLOBS_AT_ONCE):
            keys = missing[start : start + _BLOBS_AT_ONCE]
            limits = {key: self._intake.contents.limit_for(paths[key]) for key in keys}
            read = partial(self._differ.read_blobs, [blob for blob, _ in keys], max(limits.values()))
            blobs = await anyio.to_thread.run_sync(read, limiter=self._threads)
            async with anyio.create_task_group() as tasks:
                for key in keys:
                    blob, _ = key
                    if blob in blobs and len(blobs[blob]) <= limits[key]:
                        tasks.start_soon(self._extract, diff, paths[key], key, blobs[blob])
        for key in paths.keys() - diff.facts.keys():
            if _is_a_template(paths[key]):
                continue
            why = self._unparsable.get(key, "it is larger than `max_file_bytes`")
            diff.failures[paths[key]] = Failure(f"its version in git has no facts: {why}", _REMEDY)
        if len(self._unparsable) > _KEPT_FAILURES:
            self._unparsable.clear()
        self._last_facts = diff.facts

    async def _extract(self, diff: Diff, path: str, key: Key, data: bytes) -> None:
        blob, _ = key
        try:
            diff.facts[key] = await self._store.extract(path, blob, data, urgent=True)
        except ExtractionFailed as error:
            self._unparsable[key] = str(error)  # a parser that hangs should do so once, not in every query
