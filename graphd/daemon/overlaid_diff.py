"""A diff against the working tree, with a connection's overlays in place of the files on disk."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from graphd.daemon.diffs import Diff, is_source
from graphd.daemon.overlays import Overlays
from graphd.facts.diff import ChangedFile
from graphd.protocol.root import git_top_level
from graphd.protocol.spelling import composed
from graphd.workspace.checkout import is_within
from graphd.workspace.diff import FileChange
from graphd.workspace.git import Git

OLDER_SIDES = {"all": "HEAD", "unstaged": ":0"}
"""The scopes whose newer side is the working tree, and what git calls the other."""


class Amendment:
    """Adds each overlay to git's list of changes. `OverlaidDiff` later drops those that change nothing."""

    def __init__(self, root: Path, overlays: Overlays, scope: str, only_within: list[str] | None) -> None:
        self._root, self._side = root, OLDER_SIDES[scope]
        self.paths = {path for path in overlays.paths() if is_source(path) and is_within(path, only_within or [""])}
        self.unchanged_on_disk: set[str] = set()

    def __call__(self, changes: list[FileChange]) -> list[FileChange]:
        """Blocking."""
        amended: dict[str, FileChange] = {}
        for change in changes:
            if change.previous_path and change.previous_path in self.paths:  # it has not moved away after all
                amended[change.previous_path] = _as_on_disk(change.previous_path, change.old_blob)
                change = replace(change, kind="added", previous_path=None, old_blob=None)
            elif change.path in self.paths and change.kind == "deleted":
                change = _as_on_disk(change.path, change.old_blob)
            amended[change.path] = change
        self.unchanged_on_disk = self.paths - amended.keys()
        blobs = _blobs(self._root, self._side, self.unchanged_on_disk)
        amended |= {path: _as_on_disk(path, blob) for path, blob in blobs.items()}
        return [amended[path] for path in sorted(amended)]


class OverlaidDiff:
    def __init__(self, amended: Diff, overlays: Overlays, amendment: Amendment) -> None:
        self.changes, self.failures, self.absent = amended.changes, amended.failures, amended.absent
        self._diff, self._overlays, self._amendment = amended, overlays, amendment

    def files(self) -> list[ChangedFile]:
        """As they stand now. An overlay that lags stays in, so that the query is seen to read it."""
        overlays, kept = self._overlays, []
        for file in self._diff.files():
            if file.path not in self._amendment.paths or file.path not in overlays:
                if file.path not in self._amendment.unchanged_on_disk:
                    kept.append(file)
            elif file.previous_path or overlays.receipts.open(file.path) or overlays.facts(file.path) != file.before:
                kept.append(replace(file, indexed=True))
        return kept


def _as_on_disk(path: str, old_blob: str | None) -> FileChange:
    return FileChange(path, "modified" if old_blob else "added", old_blob=old_blob, on_disk=True)


def _blobs(root: Path, side: str, paths: Iterable[str]) -> dict[str, str | None]:
    """Each path's blob on one side, from its own checkout, which may be a submodule. None if it is new there."""
    by_checkout: defaultdict[Path, list[str]] = defaultdict(list)
    for path in paths:
        by_checkout[git_top_level((root / path).parent) or root].append(path)
    blobs: dict[str, str | None] = {}
    for top, its_paths in by_checkout.items():
        # Git may have composed a name that the disk lists in NFD.
        names = [f"{side}:{(root / path).relative_to(top)}\n" for path in its_paths]
        asked = "".join(name + composed(name) for name in names)
        lines = Git(top).run("cat-file", "--batch-check=%(objectname)", input=os.fsencode(asked)).split(b"\n")
        for path, *answers in zip(its_paths, lines[::2], lines[1::2], strict=False):
            if found := [line for line in answers if not line.endswith(b" missing")]:
                blobs[path] = found[0].decode()
            elif not os.path.lexists(root / path):  # else git ignores it, and no diff has it
                blobs[path] = None
    return blobs
