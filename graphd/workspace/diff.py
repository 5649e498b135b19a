"""Which files differ between two sides of the root's repository, and where each side's bytes are."""

import contextlib
import os
import threading
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from graphd.facts.diff import ChangeKind
from graphd.workspace import renames
from graphd.workspace.blobs import read_blobs
from graphd.workspace.checkout import ABSENT, DISK, INDEX, SUBMODULE, Checkout, Entry, TouchedSince, is_within
from graphd.workspace.disk import Disk
from graphd.workspace.git import GitError, split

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
        self._similar: tuple[object, dict[str, str]] = None, {}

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
        limits = set(paths) if paths else None
        with self._lock:
            self._checkouts[""].refresh()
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

    def read_blobs(self, ids: Iterable[str], max_bytes: int = 1 << 30) -> dict[str, bytes]:
        """The bytes of blobs that `changes` has named, but for those larger than `max_bytes`."""
        missing = set(ids)
        blobs: dict[str, bytes | None] = {}
        for checkout in list(self._checkouts.values()):
            if missing:
                blobs |= read_blobs(checkout.git, missing, max_bytes)
                missing -= blobs.keys()
        if missing:
            raise GitError(f"git does not have the blob {min(missing)}; in a partial clone, `git diff` fetches it")
        return {blob: data for blob, data in blobs.items() if data is not None}

    def _sides(self, scope: str, base_ref: str | None) -> tuple[str, str]:
        checkout = self._checkouts[""]
        head = checkout.head or checkout.empty_tree
        if scope != "compare":
            return {"all": (head, DISK), "unstaged": (INDEX, DISK), "staged": (head, INDEX)}[scope]
        if checkout.head is None:
            raise GitError("this branch has no commit to compare yet; use the scope `all`")
        base = next(filter(None, map(checkout.commit, DEFAULT_BASES if base_ref is None else [base_ref])), None)
        if base is None and base_ref is None:
            raise GitError(f"none of {', '.join(DEFAULT_BASES)} exists; name the base with base_ref")
        if base is None:
            raise GitError(f"base_ref {base_ref!r} names no commit; check its spelling, or fetch it")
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
            return None if touched is None else _below(prefix, touched)

        checkout = self._checkouts[prefix]
        paths = None if limits is None else _below(prefix, limits)
        if paths is not None:  # git knows a submodule by its own path alone
            paths |= {link for link in checkout.submodules() if _below(f"{link}/", paths)}
        entries = checkout.compare(old, new, paths, epoch, touched_since)
        links = {path: entry for path, entry in entries.items() if entry.new_mode == SUBMODULE}
        if new == DISK:  # files can differ in a submodule whose commit does not
            links = {path: Entry(SUBMODULE, at, SUBMODULE, at) for path, at in checkout.submodules().items()} | links
        found = {prefix + path: entry for path, entry in entries.items()}
        for path, link in links.items():
            folder = f"{prefix}{path}/"
            if limits is not None and not _below(folder, limits):
                found.pop(prefix + path, None)
            elif inner := self._submodule(folder):
                was_linked = link.old_mode == SUBMODULE and link.old_id
                before = inner.commit(str(link.old_id)) if was_linked else inner.empty_tree
                after = DISK if new == DISK else link.new_id and inner.commit(link.new_id)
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
        old_blob = entry.old_id if entry.old_mode.startswith("100") else None
        new_blob = entry.new_id if entry.new_mode.startswith("100") else None
        if entry.conflicted:  # the index has no one version of it
            kind: ChangeKind = "added" if old_blob is None and new == INDEX else "modified"
            return FileChange(
                path, kind if os.path.lexists(self._root / path) else "deleted", None, old_blob, None, True
            )
        kind = "deleted" if entry.new_mode == ABSENT else "added" if entry.old_mode == ABSENT else "modified"
        # Outside a sparse checkout's cone, the index stands in for the disk.
        on_disk = new == DISK and (new_blob is None or os.path.lexists(self._root / path))
        return FileChange(path, kind, None, old_blob, None if on_disk else new_blob, on_disk)

    def _renames(self, changes: dict[str, FileChange]) -> dict[str, str]:
        deleted = {path: each.old_blob for path, each in changes.items() if each.kind == "deleted" and each.old_blob}
        if not deleted:
            return {}
        disk = self._checkouts[""].disk
        added = {
            path: blob
            for path, each in changes.items()
            if each.kind == "added" and (blob := disk.id_of(path) if each.on_disk else each.new_blob)
        }
        if self._similar[0] == (deleted, added):
            return self._similar[1]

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
        self._similar = (deleted, added), pairs
        return pairs


def covering_none(paths: Collection[str], files: Iterable[str]) -> set[str]:
    """The paths that are neither one of the files nor a directory above one."""
    left = set(paths)
    for path in files:
        while left and path:
            left.discard(path)
            path = path.rpartition("/")[0]
    return left


def _below(prefix: str, paths: Iterable[str]) -> set[str]:
    """The paths as the directory at `prefix` sees them; one that holds the whole directory becomes ""."""
    return {
        path.removeprefix(prefix) if path.startswith(prefix) else ""
        for path in paths
        if path.startswith(prefix) or not path or prefix.startswith(f"{path}/")
    }
