"""The diff of a root: that of its repository or, for a folder outside git, those of all the repositories in it."""

import os
import threading
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Final

from graphd.protocol.root import git_top_level, is_checkout
from graphd.workspace.blobs import read_blobs
from graphd.workspace.checkout import TouchedSince
from graphd.workspace.diff import Differ, FileChange, below
from graphd.workspace.git import Git, GitError, split
from graphd.workspace.rules import ENVIRONMENT_MARKERS, is_left_out_of_plain_folders

_MAX_WORKTREES: Final = 50
_GITS_AT_ONCE: Final = 4


class RootDiffer:
    """Like a `Differ`, with paths from the root."""

    def __init__(self, root: Path, touched_since: TouchedSince) -> None:
        self._root, self._touched_since = root, touched_since
        self._lock = threading.Lock()
        self._differs: dict[str, Differ] = {}
        """By prefix: empty for the root's own repository, else `path/`."""

    def changes(
        self, scope: str, base_ref: str | None, paths: Collection[str] | None, epoch: int | None
    ) -> list[FileChange]:
        def of_one(prefix: str, differ: Differ) -> list[FileChange]:
            own = None if not paths else below(prefix, paths)
            if own is not None and not own:
                return []
            try:
                changes = differ.changes(scope, base_ref, None if own is None or "" in own else own, epoch)
            except GitError as error:
                raise GitError(f"in {prefix}: {error}" if prefix else str(error)) from None
            return [_within(prefix, change) for change in changes] if prefix else changes

        differs = self._current()
        if "" in differs:
            return of_one("", differs[""])
        with ThreadPoolExecutor(_GITS_AT_ONCE) as threads:
            found = [change for changes in threads.map(of_one, differs, differs.values()) for change in changes]
        return sorted(found, key=lambda change: change.path)

    def absent_before(self, scope: str, base_ref: str | None, paths: Collection[str]) -> set[str]:
        absent = set(paths)
        for prefix, differ in self._differs.items():
            if own := below(prefix, absent) - {""}:
                absent -= {prefix + path for path in own - differ.absent_before(scope, base_ref, own)}
        return absent

    def read_blobs(self, ids: Iterable[str], max_bytes: int) -> dict[str, bytes]:
        *others, last = self._differs.values()
        missing, blobs = set(ids), dict[str, bytes]()
        for git in (git for differ in others for git in differ.gits()):
            found = read_blobs(git, missing, max_bytes) if missing else {}
            blobs |= {blob: data for blob, data in found.items() if data is not None}
            missing -= found.keys()
        return blobs | last.read_blobs(missing, max_bytes)

    def _current(self) -> dict[str, Differ]:
        """With no repository at all, the root's own differ says what is wrong."""
        prefixes = [] if git_top_level(self._root) else sorted(_repositories_in(self._root))
        with self._lock:
            self._differs = {prefix: self._differs.get(prefix) or self._differ(prefix) for prefix in prefixes or [""]}
            return self._differs

    def _differ(self, prefix: str) -> Differ:
        def touched_since(epoch: int) -> Collection[str] | None:
            touched = self._touched_since(epoch)
            return None if touched is None else below(prefix, touched)

        return Differ(self._root / prefix, touched_since if prefix else self._touched_since)


def _within(prefix: str, change: FileChange) -> FileChange:
    return replace(
        change, path=prefix + change.path, previous_path=change.previous_path and prefix + change.previous_path
    )


def _repositories_in(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        if folder != str(root) and is_checkout(Path(folder)):
            yield f"{Path(folder).relative_to(root).as_posix()}/"
            folders.clear()
        elif folder != str(root) and any(marker in (*folders, *files) for marker in ENVIRONMENT_MARKERS):
            folders.clear()
        folders[:] = [name for name in folders if not is_left_out_of_plain_folders(name)]


def _other_worktrees(root: Path) -> list[Path]:
    """Those of the root's repository that are on disk."""
    top = git_top_level(root)
    if top is None:
        return []
    fields = split(Git(top).run("worktree", "list", "--porcelain", "-z"))
    folders = (Path(field.removeprefix("worktree ")).resolve() for field in fields if field.startswith("worktree "))
    return [folder for folder in folders if folder != top and is_checkout(folder)]


def changed_worktrees(root: Path) -> list[Path]:
    """The other worktrees that have uncommitted changes."""
    folders = _other_worktrees(root)[:_MAX_WORKTREES]
    with ThreadPoolExecutor(_GITS_AT_ONCE) as threads:
        return list(compress(folders, threads.map(_may_have_changes, folders)))


def _may_have_changes(worktree: Path) -> bool:
    """One that git cannot read must not fail an answer about another. A question about it gets git's error."""
    try:
        return bool(Differ(worktree).changes())
    except GitError:
        return is_checkout(worktree)  # or else it has just been removed
