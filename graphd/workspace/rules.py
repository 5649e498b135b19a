"""Who decides what is ignored: a git repository, or a fixed rule where there is none.

The files that steer git from outside the watched directories are few, so they are polled at each flush. That also
works where they are links, or do not exist yet.
"""

import os
from collections.abc import Iterable, Set
from pathlib import Path

from graphd.workspace.disk import fingerprint, name_of, parent_of
from graphd.workspace.git import Git, Repository, find_repository, personal_file, split


class Polled:
    """Some files as they were. Make it before reading them, so that no change can slip between."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self._seen = {file: fingerprint(file) for file in map(str, files)}

    def add(self, files: Iterable[str | Path]) -> None:
        self._seen = Polled(files)._seen | self._seen

    def changed(self) -> bool:
        return any(fingerprint(file) != seen for file, seen in self._seen.items())


class Rules:
    """Outside git. The methods that may run git block, so they are called in a thread."""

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

    def update(self) -> tuple[Set[str], bool]:
        """Catch up. Gives the paths that became or ceased to be tracked, and whether ignore rules may differ."""
        return frozenset(), False

    def ignored(self, paths: list[str], directories: Set[str]) -> set[str]:
        return {path for path in directories if name_of(path).startswith(".") or name_of(path) == "node_modules"}


class GitRules(Rules):
    in_git = True

    def __init__(self, base: str, layout: Polled, folder: Path, repository: Repository) -> None:
        super().__init__(base, layout)
        self._folder = folder
        self._repository = repository
        self._prefix = f"{base}/" if base else ""
        self._listing = b""
        self._read_settings()
        self._read_index()

    def is_outdated(self) -> bool:
        return self._index.changed() or self._settings.changed()

    def update(self) -> tuple[Set[str], bool]:
        if rules_changed := self._settings.changed():
            self._read_settings()
        return self._read_index() if self._index.changed() else frozenset(), rules_changed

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
        settings = {key: value for key, _, value in (entry.partition("\n") for entry in fields[1::2])}
        origins = {origin.removeprefix("file:") for origin in fields[::2] if origin.startswith("file:")}
        self._settings.add(repository.top / origin for origin in origins)
        self._settings.add(repository.rule_files("ignore", settings))
        self._git = Git(self._folder, settings)

    def _read_index(self) -> Set[str]:
        self._index = Polled([self._repository.git_dir / "index"])
        listing = self._git.run("ls-files", "-z")
        if listing == self._listing:
            return frozenset()
        tracked = {self._prefix + path for path in split(listing)}
        directories: set[str] = set()
        for path in tracked:
            while (path := parent_of(path)) and path not in directories:
                directories.add(path)
        moved = (tracked ^ self.tracked) | (directories ^ self.tracked_directories)
        self._listing, self.tracked, self.tracked_directories = listing, tracked, directories
        return moved - {self.base}


def discover(root: Path, base: str = "") -> Rules:
    """The rules for the root, or for the submodule at `base`."""
    folder = root / base
    markers = [folder]
    for above in (folder, *folder.parents):
        markers.append(above / ".git")
        if os.path.isdir(above / ".git"):
            markers.append(above / ".git/objects")  # the last thing that `git init` makes
        if base or os.path.exists(above / ".git/HEAD"):
            break
    layout = Polled(markers)
    repository = find_repository(folder)
    return GitRules(base, layout, folder, repository) if repository else Rules(base, layout)
