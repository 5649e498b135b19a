"""Compares two sides of one repository, the root's or a submodule's, and remembers what still stands.

A comparison with the disk stands while git's own state does (settings, index, ignore and attribute files), except at
the paths that have been touched since. Git is asked again only about those.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from graphd.freshness.paths import name_of, parent_of
from graphd.workspace.aliases import Aliases
from graphd.workspace.blobs import DiskBlobs
from graphd.workspace.disk import Disk, Signature, fingerprint, settled_signature, signature
from graphd.workspace.git import Git, GitError, Repository, find_repository, split

INDEX = "index"
DISK = "disk"
"""A side is one of these two, or the id of a commit or tree."""

# Git's file modes.
ABSENT = "000000"
UNTRACKED = "100644"
SUBMODULE = "160000"

_MAX_PATHSPECS = 64
_MAX_REMEMBERED = 8
_RULE_FILES = (".gitignore", ".gitattributes")
_GITLINK = re.compile(rb"\x00160000 (\w+) \d\t([^\0]*)")
"""A submodule's commit and path in the output of `git ls-files --stage -z`."""

T = TypeVar("T")
TouchedSince = Callable[[int], Collection[str] | None]


@dataclass(frozen=True, slots=True)
class Entry:
    """One path's two sides, as git's modes and ids. The newer id is None when only the disk has that content."""

    old_mode: str
    old_id: str | None
    new_mode: str
    new_id: str | None
    conflicted: bool = False


class _Staged(NamedTuple):
    path: str
    mode: str
    id: str


@dataclass(slots=True)
class _Comparison:
    entries: dict[str, Entry]
    epoch: int | None
    unwatched: dict[str, Signature | None] | None = None
    """Tracked files that are also ignored: no watcher need report them, so their signatures are compared."""


def is_within(path: str, folders: Collection[str]) -> bool:
    """Whether the path is one of these or lies below one; "" is the root."""
    while path and path not in folders:
        path = parent_of(path)
    return path in folders


class Checkout:
    """Call `refresh` before each use."""

    repository: Repository
    empty_tree: str
    disk: DiskBlobs
    aliases: Aliases

    def __init__(self, root: Path) -> None:
        self.root = root
        self.git = Git(root)
        self.head: str | None = None
        self._location: bytes | None = None
        self._state: object = None
        self._submodules: dict[str, str] | None = None
        self._staged: dict[str, _Staged] | None = None
        self._comparisons: dict[tuple[str, str], _Comparison] = {}

    def refresh(self) -> None:
        git = Git(self.root)
        try:
            output = git.run("rev-parse", "--absolute-git-dir", "--show-toplevel", "-q", "--verify", "HEAD", ok=(0, 1))
        except GitError:
            self._locate()  # which says so more clearly when there is no repository
            raise
        # Two paths, which may hold newlines, and then HEAD's id unless there is no commit yet.
        head = re.search(rb"\n(\w+)\n\Z", output)
        location = output[: head.start() + 1] if head else output
        if location != self._location:
            self._locate()
            self._location = location
        self.head = head[1].decode() if head else None
        settings = git.read_settings()
        self.git = Git(self.root, settings)
        state = location, settings, [fingerprint(str(file)) for file in self._state_files(settings)]
        if state != self._state:
            self._state, self._submodules, self._staged = state, None, None
            self.aliases = Aliases(self.root, self.repository, settings)
            self._comparisons.clear()

    def commit(self, name: str) -> str | None:
        """The commit that a name stands for, if the repository has it."""
        arguments = "-q", "--verify", "--end-of-options", f"{name}^{{commit}}"
        return self.git.run("rev-parse", *arguments, ok=(0, 1)).decode().strip() or None

    def submodules(self) -> dict[str, str]:
        """Each submodule's path, and the commit that the index holds for it."""
        if self._submodules is None:
            listing = b"\0" + self.git.run("ls-files", "--stage", "-z")
            self._submodules = {os.fsdecode(path): commit.decode() for commit, path in _GITLINK.findall(listing)}
        return self._spelled_as_listed(self._submodules)

    def compare(
        self, old: str, new: str, paths: Collection[str] | None, epoch: int | None, touched_since: TouchedSince
    ) -> dict[str, Entry]:
        """What differs, submodules not entered. With `paths`, it may leave out what lies elsewhere."""
        known = self._comparisons.pop((old, new), None)
        if known is not None and new == DISK:
            known = self._catch_up(known, old, epoch, touched_since)
        if known is None:
            if paths is not None and self._are_pathspecs(paths):
                return self._spelled_as_listed(self._ask(old, new, paths))
            known = _Comparison(self._ask(old, new, None), epoch)
        if len(self._comparisons) >= _MAX_REMEMBERED:
            least_recently_used = next(iter(self._comparisons))
            del self._comparisons[least_recently_used]
        self._comparisons[old, new] = known
        return self._spelled_as_listed(known.entries)

    def _are_pathspecs(self, paths: Collection[str]) -> bool:
        return len(paths) <= _MAX_PATHSPECS and not self.aliases.defeat_pathspecs(paths)

    def _spelled_as_listed(self, by_path: dict[str, T]) -> dict[str, T]:
        listed = {path: other for path, other in self.aliases.decomposed(by_path).items() if other not in by_path}
        return {listed.get(path, path): value for path, value in by_path.items()}

    def _locate(self) -> None:
        if (repository := find_repository(self.root)) is None:
            raise GitError(f"{self.root} is not in a git repository, so it has no changes to compare; run `git init`")
        git = Git(self.root)
        if repository.prefix and git.run("check-ignore", ".", ok=(0, 1)):
            raise GitError(f"the repository at {repository.top} ignores {self.root}; run `git init` in the root")
        self.repository = repository
        self.empty_tree = git.run("hash-object", "-t", "tree", "--stdin", input=b"").decode().strip()
        self.disk = DiskBlobs(self.root, "sha1" if len(self.empty_tree) == 40 else "sha256")

    def _state_files(self, settings: dict[str, str]) -> Iterable[Path]:
        yield from (self.repository.git_dir / name for name in ("index", "info/sparse-checkout"))
        yield from self.repository.rule_files("ignore", settings)
        yield from self.repository.rule_files("attributes", settings)

    def _catch_up(
        self, known: _Comparison, old: str, epoch: int | None, touched_since: TouchedSince
    ) -> _Comparison | None:
        """The comparison brought up to date, or None if it has to be made anew."""
        if epoch is None or known.epoch is None or (events := touched_since(known.epoch)) is None:
            return None
        # A new .git turns the directory around it into another repository.
        touched = {
            path.partition("/.git/")[0].removesuffix("/.git") for path in events if not is_within(path, {".git"})
        }
        if "" in touched or any(name_of(path) in _RULE_FILES for path in touched):
            return None
        if known.unwatched is None:
            known.unwatched = dict.fromkeys(split(self.git.run("ls-files", "-z", "-ci", "--exclude-standard")))
        disk = Disk(self.root)
        for path, before in known.unwatched.items():
            status = disk.status(path)
            if status is None or signature(status) != before:
                touched.add(path)
                known.unwatched[path] = settled_signature(status)
        if not self._are_pathspecs(touched):
            known.entries = self._ask(old, DISK, None)
        elif touched:
            outdated = self.aliases.set_of(touched)
            entries = {path: entry for path, entry in known.entries.items() if not is_within(path, outdated)}
            known.entries = entries | self._ask(old, DISK, touched)
        known.epoch = epoch
        return known

    def _ask(self, old: str, new: str, paths: Collection[str] | None) -> dict[str, Entry]:
        magic = "literal,icase" if self.aliases.ignores_case else "literal"
        pathspec = ["--", *(f":({magic}){path}" for path in paths)] if paths and "" not in paths else ["--", "."]
        # "dirty" keeps git from running `git status` in a submodule, under the submodule's own filters.
        options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=dirty"]
        options += ["--no-ext-diff", "--no-textconv", "--ita-invisible-in-index"]
        if new == INDEX:
            return _parse(self.git.run("diff-index", *options, "--cached", old, *pathspec))
        if new != DISK:
            return _parse(self.git.run("diff-tree", *options, "-r", old, new, *pathspec))
        command = ["diff-files", *options] if old == INDEX else ["diff-index", *options, old]
        others = "ls-files", "-z", "--others", "--exclude-standard", *pathspec
        with ThreadPoolExecutor(3) as threads:
            untracked = threads.submit(self.git.run, *others)
            strays = threads.submit(self.git.run, *others, exact_case=True) if self.aliases.ignores_case else None
            threads.submit(self.submodules)  # the caller asks for them next
            entries = _parse(self.git.run(*command, *pathspec))
        for path in split(untracked.result()):
            if not path.endswith("/"):  # git lists a nested repository as `path/`
                before = entries.get(path, Entry(ABSENT, None, ABSENT, None))
                entries[path] = Entry(before.old_mode, before.old_id, UNTRACKED, None)
        if strays:
            self._add_changes_of_case(entries, split(strays.result()))
        for path, listed in self.aliases.decomposed(entries).items():
            entry = entries.pop(path)
            if added := entries.get(listed):  # git composes only on macOS, and elsewhere sees two files
                entry = Entry(entry.old_mode, entry.old_id, added.new_mode, added.new_id)
            entries[listed] = entry
        for path in self._unchanged_on_disk(entries, old):
            del entries[path]
        return entries

    def _add_changes_of_case(self, entries: dict[str, Entry], strays: list[str]) -> None:
        """`strays` are the files that the index does not have in the spelling that the disk lists."""
        for path in strays:
            staged = self._staged_like(path)
            if staged is None or staged.path == path:
                continue
            before = entries.pop(staged.path, Entry(staged.mode, staged.id, ABSENT, None))
            if before.old_mode != ABSENT:
                entries[staged.path] = Entry(before.old_mode, before.old_id, ABSENT, None)
            before = entries.get(path, Entry(ABSENT, None, ABSENT, None))
            entries[path] = Entry(before.old_mode, before.old_id, staged.mode, None)

    def _staged_like(self, path: str) -> _Staged | None:
        if self._staged is None:
            staged = {}
            for line in split(self.git.run("ls-files", "--stage", "-z")):
                header, _, name = line.partition("\t")
                mode, blob, _ = header.split(" ")
                staged[self.aliases.key(name)] = _Staged(name, mode, blob)
            self._staged = staged
        return self._staged.get(self.aliases.key(path))

    def _unchanged_on_disk(self, entries: dict[str, Entry], old: str) -> set[str]:
        """The paths that git lists only because their times have changed. Its plumbing does not compare content."""
        doubtful = {
            path: entry.old_id
            for path, entry in entries.items()
            if entry.old_id and not entry.new_id and entry.old_mode == entry.new_mode != SUBMODULE
            if not (entry.conflicted and old == INDEX)
        }
        same = self.disk.same_as(doubtful, self.git)
        if (self.repository.common_dir / "lfs").is_dir():
            same |= self.disk.same_as_pointers({path: doubtful[path] for path in doubtful.keys() - same}, self.git)
        return same


def _parse(output: bytes) -> dict[str, Entry]:
    """Read the output of a diff with `--raw -z`."""
    entries: dict[str, Entry] = {}
    fields = split(output)
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, status = header.removeprefix(":").split(" ")
        # diff-files names a conflict twice: first as such, then against our side.
        conflicted = status == "U" or path in entries
        entries[path] = Entry(old_mode, _real_id(old_id), new_mode, _real_id(new_id), conflicted)
    return entries


def _real_id(object_id: str) -> str | None:
    """Git writes zeros where it has no object."""
    return object_id if object_id.strip("0") else None
