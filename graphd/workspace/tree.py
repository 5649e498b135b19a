"""Which files the graph holds, and which directories are watched for it.

The tree is told which paths to look at again. It forgets all it knew under each, and finds out afresh, so the order and
kind of the events behind them do not matter. Git is asked only about what it does not track, and its verdicts are kept.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import anyio.to_thread

from graphd.freshness.paths import join, name_of, parent_of
from graphd.freshness.receipts import Failure
from graphd.languages import any_reader_for
from graphd.protocol.spelling import Spelling, folded
from graphd.workspace.checkout import is_within
from graphd.workspace.config import Config
from graphd.workspace.disk import Disk, Kind, is_absence
from graphd.workspace.pacing import Pacer
from graphd.workspace.rules import ENVIRONMENT_MARKERS, Rules, RulesUpdate, discover
from graphd.workspace.watchers import Watcher

T = TypeVar("T")

IGNORE_FILE = ".gitignore"
# Each of these changes what the directory around it is.
_MARKERS = frozenset({".git", *ENVIRONMENT_MARKERS})


def can_hold(path: str) -> bool:
    return any_reader_for(path) is not None


def matters(path: str) -> bool:
    """Whether a change to this file may change the graph."""
    name = name_of(path)
    return name == IGNORE_FILE or name in _MARKERS or can_hold(path)


class _Verdict(NamedTuple):
    """What the rules said of an untracked path, and what was there when they were asked."""

    kind: Kind
    ignored: bool


@dataclass(slots=True, eq=False)
class _Directory:
    rules: Rules
    ignored: bool = False
    """It is walked only for the sake of `include`."""
    foreign: bool = False
    """It is another repository, watched only to see that it stays one."""
    entries: dict[str, Kind] = field(default_factory=dict)
    """The files that are held and the directories that are walked."""
    verdicts: dict[str, _Verdict] = field(default_factory=dict)


class Tree:
    def __init__(self, root: Path, disk: Disk, watcher: Watcher, config: Config) -> None:
        self.config = config
        self.unreadable: dict[str, Failure] = {}
        self._root = root
        self._disk = disk
        self._watcher = watcher
        self._directories: dict[str, _Directory] = {}
        self._rules: dict[str, Rules] = {}
        self._opaque: set[str] = set()
        # What a survey has forgotten and not yet found again. It outlasts a survey that fails.
        self._lost: set[tuple[str, Kind]] = set()
        # A survey's work: files to report, directories to walk with whether they are ignored, and paths to put to git.
        self._found: list[str] = []
        self._to_walk: list[tuple[str, bool]] = []
        self._to_ask: defaultdict[Rules, dict[str, Kind]] = defaultdict(dict)

    @property
    def opaque(self) -> frozenset[str]:
        """The directories in which git may find a change that the watcher does not."""
        return frozenset(self._opaque)

    @property
    def repositories(self) -> list[str]:
        """Those that lie in a plain folder, unlike the root's own and submodules."""
        bases = (base for base, rules in self._rules.items() if base and rules.in_git)
        return sorted(base for base in bases if not self._directories[parent_of(base)].rules.in_git)

    def is_outdated(self) -> bool:
        return any(rules.layout.changed() or rules.is_outdated() for rules in self._rules.values())

    async def other_spellings(self, paths: Iterable[str]) -> set[str]:
        """On a disk that ignores case, an event may name a file as its writer typed it, not as it was listed."""
        spelling, pace = Spelling(self._root), Pacer()
        found: set[str] = set()
        strangers: defaultdict[_Directory, set[str]] = defaultdict(set)
        for path in paths:
            if path and (parent := self._directories.get(parent_of(path))):
                found.add(join(parent_of(path), spelling.name_in(parent_of(path), name_of(path))))
                if path not in parent.entries:
                    strangers[parent].add(folded(path))
            await pace()
        for parent, keys in strangers.items():
            found.update(path for path in parent.entries if folded(path) in keys)
        return found

    async def survey(self, paths: set[str], on_found: Callable[[str], None], has_new_rules: bool) -> list[str]:
        """Report each held file at or under these paths as it is found, and return those that are held no more.

        After a GitError, the next survey must be of the whole root.
        """
        self._found, self._to_walk = [], []
        self._to_ask.clear()
        pace = Pacer()
        paths = {parent_of(path) if name_of(path) in _MARKERS else path for path in paths}
        if "" not in paths and has_new_rules:
            paths |= await self._follow_rules(paths)
        # A directory sorts before its content. Looking at it forgets the content, which is then left to the walk.
        spelling = Spelling(self._root)
        for path in sorted(paths):
            self._look_at(path, spelling)
            await pace()
        while self._found or self._to_walk or self._to_ask:
            if self._found:
                on_found(self._found.pop())
            elif self._to_walk:
                await self._walk(*self._to_walk.pop())
            else:  # last, so that one git process answers for a whole level
                await self._ask(*self._to_ask.popitem())
            await pace()
        lost, self._lost = self._lost, set()
        for path, kind in lost:
            if kind is Kind.DIRECTORY and path not in self._directories:
                self._watcher.unwatch(path)
        return [path for path, kind in lost if kind is Kind.FILE and not self._holds(path)]

    def _holds(self, path: str) -> bool:
        parent = self._directories.get(parent_of(path))
        return parent is not None and parent.entries.get(path) is Kind.FILE

    async def _follow_rules(self, paths: Iterable[str]) -> set[str]:
        """Take in changes to the index and to ignore rules, and give the paths whose standing they change."""
        edited = (self._directories.get(parent_of(path)) for path in paths if name_of(path) == IGNORE_FILE)
        doubted = {directory.rules for directory in edited if directory}
        affected: set[str] = set()
        for rules in self._rules.values():
            if rules.layout.changed():
                affected.add(rules.base)
                continue
            update = await _in_thread(rules.update) if rules.is_outdated() else RulesUpdate()
            affected |= update.tracking_changed
            if update.ignore_rules_changed or rules in doubted:
                affected |= await self._ask_again(rules, {*paths, *update.tracking_changed})
        return affected

    async def _ask_again(self, rules: Rules, changed: set[str]) -> set[str]:
        """The paths whose verdict is overturned. What is in a changed directory is left to the walk."""
        before: dict[str, _Verdict] = {}
        for path, directory in self._directories.items():
            if directory.rules is rules and directory.verdicts and not is_within(path, changed):
                before |= directory.verdicts
        ignored = await self._ignored(rules, {path: verdict.kind for path, verdict in before.items()})
        overturned = {path for path, verdict in before.items() if verdict.ignored != (path in ignored)}
        for path in overturned:
            del self._directories[parent_of(path)].verdicts[path]
        return overturned

    def _look_at(self, path: str, spelling: Spelling) -> None:
        if not path:
            self._forget("", Kind.DIRECTORY)
            self._to_walk.append(("", False))
        elif (parent := self._directories.get(parent_of(path))) and not parent.foreign:
            self._opaque.discard(path)
            if known := parent.entries.pop(path, None):
                self._forget(path, known)
            kind = self._disk.kind(path)
            if kind is not Kind.OTHER and spelling.name_in(parent_of(path), name_of(path)) != name_of(path):
                kind = Kind.OTHER  # it opens, but only as another spelling of what is there
            self._watcher.saw(path, kind)
            # A file's verdict outlives its edits. A directory is asked about again, since git's answer was right only
            # if it was a directory at that moment.
            verdict = parent.verdicts.get(path)
            if verdict and not (kind is Kind.FILE and verdict.kind is Kind.FILE):
                del parent.verdicts[path]
            self._consider(path, kind, parent)

    def _forget(self, path: str, kind: Kind) -> None:
        stack = [(path, kind)]
        while stack:
            path, kind = stack.pop()
            self._lost.add((path, kind))
            if kind is Kind.DIRECTORY:
                self._rules.pop(path, None)
                self.unreadable.pop(path, None)
                if directory := self._directories.pop(path, None):
                    stack += directory.entries.items()
                    self._opaque -= {opaque for opaque in self._opaque if parent_of(opaque) == path}

    def _consider(self, path: str, kind: Kind, parent: _Directory) -> None:
        """Admit an entry if it is known whether it is ignored, and otherwise put it on the list to ask about."""
        rules, config = parent.rules, self.config
        if kind is Kind.FILE:
            if not can_hold(path) or (config.exclude and config.excludes(path)):
                return
            tracked = path in rules.tracked
        elif kind is Kind.DIRECTORY and name_of(path) != ".git":
            tracked = path in rules.tracked_directories or path in rules.tracked
        else:
            return
        if tracked or parent.ignored:
            self._admit(path, kind, parent, ignored=not tracked)
        elif verdict := parent.verdicts.get(path):
            self._admit(path, kind, parent, ignored=verdict.ignored)
        else:
            self._to_ask[rules][path] = kind

    def _admit(self, path: str, kind: Kind, parent: _Directory, ignored: bool) -> None:
        """Hold a file or walk a directory, unless it is left out by the rules and graphd.toml together."""
        config = self.config
        if kind is Kind.FILE:
            if not ignored or config.includes(path):
                parent.entries[path] = kind
                self._found.append(path)
        elif config.exclude and config.excludes_directory(path):
            if not ignored:
                self._opaque.add(path)
        elif not ignored or config.may_include_under(path):
            parent.entries[path] = kind
            self._to_walk.append((path, ignored))

    async def _ask(self, rules: Rules, entries: dict[str, Kind]) -> None:
        ignored = await self._ignored(rules, entries)
        pace = Pacer()
        for path, kind in entries.items():
            parent = self._directories[parent_of(path)]
            parent.verdicts[path] = _Verdict(kind, path in ignored)
            self._admit(path, kind, parent, path in ignored)
            await pace()

    async def _walk(self, path: str, ignored: bool) -> None:
        if not path:
            self._rules[""] = await _in_thread(partial(discover, self._root))
        rules = self._directories[parent_of(path)].rules if path else self._rules[""]
        directory = self._directories[path] = _Directory(rules, ignored)
        try:
            names = self._watcher.watch(path)
        except OSError as error:
            if failure := _listing_failure(path, rules, error):
                self.unreadable[path] = failure
            return
        if path and not rules.in_git and ".git" in names:  # one of the repositories in a folder of them
            directory.rules = self._rules[path] = await _in_thread(partial(discover, self._root, path))
        elif path and not rules.in_git:
            directory.ignored |= any(marker in names for marker in ENVIRONMENT_MARKERS)
        elif path and ".git" in names and path not in rules.tracked_directories:
            self._opaque.add(path)
            if path not in rules.tracked:  # git tracks a submodule as if it were a file
                directory.foreign = True
                return
            directory.rules = self._rules[path] = await _in_thread(partial(discover, self._root, path))
        for name, kind in names.items():
            self._consider(join(path, name), kind, directory)

    async def _ignored(self, rules: Rules, entries: dict[str, Kind]) -> set[str]:
        directories = {path for path, kind in entries.items() if kind is Kind.DIRECTORY}
        ask = partial(rules.ignored, list(entries), directories)
        if not (rules.in_git and entries):
            return ask()
        self._watcher.note_unseen_reads(IGNORE_FILE)
        return await _in_thread(ask)


def _listing_failure(path: str, rules: Rules, error: OSError) -> Failure | None:
    """None if the directory that could not be listed hides no file that the graph should hold."""
    if not path:
        return Failure(f"the root cannot be listed ({error.strerror})", "restore it")
    if is_absence(error):
        return None
    # Git lists no untracked file in a directory that is closed to it, so only tracked files can be missed there.
    if isinstance(error, PermissionError) and rules.in_git and path not in rules.tracked_directories:
        return None
    remedy = "make it readable, or add it to `exclude` in graphd.toml"
    return Failure(f"the directory cannot be listed ({error.strerror})", remedy)


async def _in_thread(work: Callable[[], T]) -> T:
    return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
