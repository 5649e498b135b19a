"""Who decides what is ignored: a git repository, or a fixed rule where there is none.

The files that steer git from outside the watched directories are few, so they are polled at each flush. That also
works where they are links, or do not exist yet.
"""

import os
from collections.abc import Iterable, Set
from pathlib import Path
from typing import NamedTuple

from graphd.freshness.paths import directories_above, name_of
from graphd.protocol.spelling import Spelling
from graphd.workspace.aliases import Aliases
from graphd.workspace.disk import fingerprint
from graphd.workspace.git import Git, Repository, find_repository, parse_settings, personal_file, split

ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


class Polled:
    """Tells whether some files have changed since they were added. Add a file before reading it, to miss no change."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self._fingerprints: dict[str, object] = {}
        self.add(files)

    def add(self, files: Iterable[str | Path]) -> None:
        """A file that is here already keeps its first fingerprint."""
        for file in map(str, files):
            if file not in self._fingerprints:
                self._fingerprints[file] = fingerprint(file)

    def changed(self) -> bool:
        # A copy, as another thread may be adding files.
        return any(fingerprint(file) != before for file, before in self._fingerprints.copy().items())


class RulesUpdate(NamedTuple):
    tracking_changed: Set[str] = frozenset()
    """The paths that became or ceased to be tracked."""
    ignore_rules_changed: bool = False


class Rules:
    """The fixed rule outside git. `update` and `ignored` block in the subclass, so they are called in a thread."""

    in_git = False

    def __init__(self, base: str, layout: Polled) -> None:
        self.base = base
        """The directory that they govern."""
        self.layout = layout
        """When this changes, a repository has come or gone and these rules are void."""
        self.tracked: Set[str] = frozenset()
        self.tracked_directories: Set[str] = frozenset()

    def is_outdated(self) -> bool:
        return False

    def update(self) -> RulesUpdate:
        """Read again what is outdated."""
        return RulesUpdate()

    def ignored(self, paths: list[str], directories: Set[str]) -> set[str]:
        """Which of the paths are ignored. `directories` says which of them are directories."""
        return {path for path in directories if is_left_out_of_plain_folders(name_of(path))}


def is_left_out_of_plain_folders(directory_name: str) -> bool:
    return directory_name.startswith(".") or directory_name == "node_modules"


class GitRules(Rules):
    in_git = True

    def __init__(self, base: str, layout: Polled, folder: Path, repository: Repository) -> None:
        super().__init__(base, layout)
        self._folder = folder
        self._repository = repository
        self._prefix = f"{base}/" if base else ""
        self._listing: bytes | None = None
        self._read_settings()
        self._read_index()

    def is_outdated(self) -> bool:
        return self._index.changed() or self._settings.changed()

    def update(self) -> RulesUpdate:
        settings_changed = self._settings.changed()
        if settings_changed:
            self._read_settings()
        tracking_changed = self._read_index() if self._index.changed() else frozenset()
        return RulesUpdate(tracking_changed, settings_changed)

    def ignored(self, paths: list[str], directories: Set[str]) -> set[str]:
        # The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
        asked = os.fsencode("".join(f"./{path.removeprefix(self._prefix)}\0" for path in paths))
        answer = self._git.run("check-ignore", "--no-index", "--stdin", "-z", input=asked, ok=(0, 1))
        return {self._prefix + path.removeprefix("./") for path in split(answer)}

    def _read_settings(self) -> None:
        repository = self._repository
        self._settings = Polled(
            [
                repository.common_dir / "config",
                repository.git_dir / "config.worktree",
                os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
                personal_file("config"),
            ]
        )
        fields = split(Git(self._folder).run("config", "--list", "--show-origin", "-z"))
        origins, entries = fields[::2], fields[1::2]
        settings = parse_settings(entries)
        files = {origin.removeprefix("file:") for origin in origins if origin.startswith("file:")}
        self._settings.add(repository.top / file for file in files)
        self._settings.add(repository.rule_files("ignore", settings))
        self._git = Git(self._folder, settings)
        self._aliases = Aliases(self._folder, repository, settings)

    def _read_index(self) -> Set[str]:
        """Gives the files and directories that became or ceased to be tracked."""
        self._index = Polled([self._repository.git_dir / "index"])
        listing = self._git.run("ls-files", "-z")
        if listing == self._listing:
            return frozenset()
        tracked = {self._prefix + path for path in split(listing)}
        directories: set[str] = set()
        for path in tracked:
            for directory in directories_above(path):
                if not directory or directory in directories:
                    break
                directories.add(directory)
        changed = tracked.symmetric_difference(self.tracked)
        changed |= directories.symmetric_difference(self.tracked_directories)
        changed.discard(self.base)
        if self._aliases.exist and self._listing is not None:  # the first time, the whole tree is walked anyway
            spelling = Spelling(self._folder)
            changed |= {self._prefix + spelling.of(path.removeprefix(self._prefix)) for path in changed}
        self._listing = listing
        self.tracked, self.tracked_directories = map(self._aliases.set_of, (tracked, directories))
        return changed


def discover(root: Path, base: str = "") -> Rules:
    """The rules for the root, or for the submodule or the repository at `base`."""
    folder = root / base
    markers = [folder]  # what changes when a repository comes or goes
    for above in (folder, *folder.parents):
        markers.append(above / ".git")
        if os.path.isdir(above / ".git"):
            markers.append(above / ".git/objects")  # the last thing that `git init` makes
        if base or os.path.exists(above / ".git/HEAD"):
            break
    layout = Polled(markers)
    repository = find_repository(folder)
    return GitRules(base, layout, folder, repository) if repository else Rules(base, layout)
