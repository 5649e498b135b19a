"""Which files differ between two sides of the root's repository, and where each side's bytes are."""

import contextlib
import os
import stat
import threading
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from graphd.facts.diff import ChangeKind
from graphd.freshness.paths import directories_above
from graphd.workspace import renames
from graphd.workspace.blobs import read_blobs
from graphd.workspace.checkout import ABSENT, DISK, INDEX, SUBMODULE, Checkout, Entry, TouchedSince, is_within
from graphd.workspace.disk import Disk
from graphd.workspace.git import Git, GitError, split

DEFAULT_BASES = ("origin/HEAD", "main", "master")

_MAX_SIMILAR_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    kind: ChangeKind
    previous_path: str | None = None
    old_blob: str | None = None
    """None when that side is absent or no regular file."""
    new_blob: str | None = None
    """The same, and None when it is `on_disk`."""
    on_disk: bool = False
    """The newer side is the working tree, even where the file has gone from it."""


class Differ:
    """Blocking, and safe to call from several threads.

    `touched_since(epoch)` names the files and directories that may have changed since that epoch, or gives None if
    it cannot tell. It may leave out what git ignores.
    """

    def __init__(self, root: Path, touched_since: TouchedSince = lambda epoch: None) -> None:
        self._root = root.resolve()
        self._touched_since = touched_since
        self._lock = threading.Lock()
        self._checkouts = {"": Checkout(self._root)}
        """By prefix: empty for the root's, and `path/` for a submodule's."""
        # The deleted and added blobs that were last paired, and the result.
        self._last_paired: tuple[dict[str, str], dict[str, str]] | None = None
        self._last_renames: dict[str, str] = {}

    def changes(
        self,
        scope: str = "all",
        base_ref: str | None = None,
        paths: Collection[str] | None = None,
        epoch: int | None = None,
    ) -> list[FileChange]:
        """Sorted by path. `paths` are spelled as the graph spells them.

        `epoch` counts the watcher's events; with None, nothing about the disk is reused.
        """
        with self._lock:
            self._checkouts[""].refresh()
            limits = self._checkouts[""].aliases.set_of(set(paths)) if paths else None
            old, new = self._sides(scope, base_ref)
            entries = self._compare("", old, new, limits, epoch)
            changes = {
                path: self._change(path, entry, new)
                for path, entry in entries.items()
                if limits is None or is_within(path, limits) or entry.new_mode == SUBMODULE
            }
            for path, previous in self._renames(changes).items():
                old_blob = changes.pop(previous).old_blob
                changes[path] = replace(changes[path], kind="renamed", previous_path=previous, old_blob=old_blob)
        return [changes[path] for path in sorted(changes)]

    def absent_before(self, scope: str, base_ref: str | None, paths: Collection[str]) -> set[str]:
        """The paths at and below which the older side has nothing."""
        with self._lock:
            checkout = self._checkouts[""]
            checkout.refresh()
            old, _ = self._sides(scope, base_ref)
            command = ["ls-files", "-z"] if old == INDEX else ["ls-tree", "-r", "-z", "--name-only", old]
            return covering_none(paths, split(checkout.git.run(*command)))

    def gits(self) -> list[Git]:
        """Of the repository, and of the submodules that `changes` has entered."""
        return [checkout.git for checkout in list(self._checkouts.values())]

    def read_blobs(self, ids: Iterable[str], max_bytes: int = 1 << 30) -> dict[str, bytes]:
        """The bytes of blobs that `changes` has named, but for those larger than `max_bytes`."""
        missing = set(ids)
        blobs: dict[str, bytes | None] = {}
        for git in self.gits():
            if missing:
                blobs |= read_blobs(git, missing, max_bytes)
                missing -= blobs.keys()
        if missing:
            raise GitError(f"git does not have the blob {min(missing)}; in a partial clone, `git diff` fetches it")
        return {blob: data for blob, data in blobs.items() if data is not None}

    def _sides(self, scope: str, base_ref: str | None) -> tuple[str, str]:
        """The older and the newer side that a scope stands for."""
        checkout = self._checkouts[""]
        head = checkout.head or checkout.empty_tree
        if scope != "compare":
            return {"all": (head, DISK), "unstaged": (INDEX, DISK), "staged": (head, INDEX)}[scope]
        if checkout.head is None:
            raise GitError("this branch has no commit to compare yet; use the scope `all`")
        base = _base_commit(checkout, base_ref)
        if not (fork := checkout.git.run("merge-base", base, head, ok=(0, 1)).decode().strip()):
            advice = "in a shallow clone, run `git fetch --unshallow`"
            raise GitError(f"HEAD shares no history with {base_ref or 'the default branch'}; {advice}")
        return fork, head

    def _compare(
        self, prefix: str, old: str, new: str, limits: Collection[str] | None, epoch: int | None
    ) -> dict[str, Entry]:
        """The entries of the checkout at `prefix` and of the submodules in it, by their paths from the root."""

        def touched_since(since: int) -> Collection[str] | None:
            touched = self._touched_since(since)
            return None if touched is None else below(prefix, touched)

        checkout = self._checkouts[prefix]
        paths = None if limits is None else below(prefix, limits)
        if paths is not None:  # git knows a submodule by its own path alone
            paths |= {link for link in checkout.submodules() if below(f"{link}/", paths)}
        entries = checkout.compare(old, new, paths, epoch, touched_since)
        links = {path: entry for path, entry in entries.items() if entry.new_mode == SUBMODULE}
        if new == DISK:  # files can differ in a submodule whose commit does not
            commits = checkout.submodules()
            links = {path: Entry(SUBMODULE, commit, SUBMODULE, commit) for path, commit in commits.items()} | links
        found = {prefix + path: entry for path, entry in entries.items()}
        for path, link in links.items():
            folder = f"{prefix}{path}/"
            if limits is not None and not below(folder, limits):
                found.pop(prefix + path, None)
            elif inner := self._submodule(folder):
                before, after = _submodule_sides(inner, link, new)
                if before and after:
                    if link.old_mode in (SUBMODULE, ABSENT):
                        found.pop(prefix + path, None)
                    found |= self._compare(folder, before, after, limits, epoch)
                elif after == DISK:  # it lacks the older commit, so the link itself stays listed as changed
                    found |= self._compare(folder, inner.head or inner.empty_tree, DISK, limits, epoch)
        return found

    def _submodule(self, folder: str) -> Checkout | None:
        """The submodule there, refreshed, if it is checked out."""
        root = self._root / folder
        if os.path.lexists(root / ".git") and root.resolve() == root:
            checkout = self._checkouts.get(folder) or Checkout(root)
            checkout.refresh()
            if checkout.repository.top == root:
                self._checkouts[folder] = checkout
                return checkout
        self._checkouts.pop(folder, None)
        return None

    def _change(self, path: str, entry: Entry, new: str) -> FileChange:
        old_blob = entry.old_id if _is_regular(entry.old_mode) else None
        new_blob = entry.new_id if _is_regular(entry.new_mode) else None
        if entry.conflicted:  # the index has no one version of it, so the disk stands in
            is_added = old_blob is None and new == INDEX
            kind = _kind(is_deleted=not os.path.lexists(self._root / path), is_added=is_added)
            return FileChange(path, kind, old_blob=old_blob, on_disk=True)
        kind = _kind(is_deleted=entry.new_mode == ABSENT, is_added=entry.old_mode == ABSENT)
        # Outside a sparse checkout's cone, the index stands in for the disk.
        if new == DISK and (new_blob is None or os.path.lexists(self._root / path)):
            return FileChange(path, kind, old_blob=old_blob, on_disk=True)
        return FileChange(path, kind, old_blob=old_blob, new_blob=new_blob)

    def _renames(self, changes: dict[str, FileChange]) -> dict[str, str]:
        """New path to old path."""
        deleted = {
            path: change.old_blob for path, change in changes.items() if change.kind == "deleted" and change.old_blob
        }
        if not deleted:
            return {}
        disk = self._checkouts[""].disk
        added = {}
        for path, change in changes.items():
            if change.kind == "added":
                blob = disk.id_of(path) if change.on_disk else change.new_blob
                if blob:
                    added[path] = blob
        if self._last_paired == (deleted, added):
            return self._last_renames

        def read(paths: set[str]) -> dict[str, bytes]:
            on_disk = {path for path in paths if path in added and changes[path].on_disk}
            ids = {path: deleted.get(path) or added[path] for path in paths - on_disk}
            blobs = self.read_blobs(ids.values(), _MAX_SIMILAR_BYTES)
            contents = {path: blobs[blob] for path, blob in ids.items() if blob in blobs}
            for path in on_disk:
                with contextlib.suppress(OSError), Disk(self._root).open(path) as (file, status):
                    if status.st_size <= _MAX_SIMILAR_BYTES:
                        contents[path] = file.readall()
            return contents

        pairs = renames.pair_identical(deleted, added)
        pairs |= renames.pair_similar(sorted(deleted.keys() - pairs.values()), sorted(added.keys() - pairs), read)
        self._last_paired = deleted, added
        self._last_renames = pairs
        return pairs


def _base_commit(checkout: Checkout, base_ref: str | None) -> str:
    if base_ref is not None:
        if commit := checkout.commit(base_ref):
            return commit
        raise GitError(f"base_ref {base_ref!r} names no commit; check its spelling, or fetch it")
    for name in DEFAULT_BASES:
        if commit := checkout.commit(name):
            return commit
    raise GitError(f"none of {', '.join(DEFAULT_BASES)} exists; name the base with base_ref")


def _submodule_sides(submodule: Checkout, link: Entry, new: str) -> tuple[str | None, str | None]:
    """The two sides to compare inside a submodule. None stands for a commit that it does not have."""
    before = submodule.commit(link.old_id) if link.old_mode == SUBMODULE and link.old_id else submodule.empty_tree
    if new == DISK:
        return before, DISK
    return before, submodule.commit(link.new_id) if link.new_id else None


def _is_regular(mode: str) -> bool:
    return stat.S_ISREG(int(mode, 8))


def _kind(*, is_deleted: bool, is_added: bool) -> ChangeKind:
    if is_deleted:
        return "deleted"
    return "added" if is_added else "modified"


def covering_none(paths: Collection[str], files: Iterable[str]) -> set[str]:
    """The paths that are neither one of the files nor a directory above one."""
    left = set(paths)
    for file in files:
        if not left:
            break
        left.discard(file)
        left.difference_update(directory for directory in directories_above(file) if directory)
    return left


def below(prefix: str, paths: Iterable[str]) -> set[str]:
    """The paths as the directory at `prefix` sees them; one that holds the whole directory becomes ""."""
    below = set()
    for path in paths:
        if path.startswith(prefix):
            below.add(path.removeprefix(prefix))
        elif not path or prefix.startswith(f"{path}/"):
            below.add("")
    return below
