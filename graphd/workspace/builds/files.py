"""The files on disk that a declared build reads and writes."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from graphd.freshness.paths import join
from graphd.workspace.config import FILE_NAME, Build
from graphd.workspace.disk import is_absence
from graphd.workspace.globs import Globs

Files = dict[str, os.stat_result]

_EXTENSIONS = re.compile(r"(?<=[^/.])\.[^/]*\Z")


class BuildFiles:
    """One look at a build's files. What both lists of patterns match is a source, so it is never cleaned away."""

    def __init__(self, root: Path, build: Build) -> None:
        self._mirrors = build.mirrors
        self._source_globs = Globs(build.sources, floating=False)
        self._output_globs = Globs(build.outputs, floating=False)
        self.sources = _find(root, self._source_globs)
        written = _find(root, self._output_globs)
        self.outputs = {path: status for path, status in written.items() if path not in self.sources}
        self.generated_sources = written.keys() & self.sources.keys()

    def orphans(self) -> list[str]:
        """Where outputs mirror sources, the outputs whose source has gone."""
        if not (self._mirrors and self.sources):
            return []
        names = {name for path in self.sources for name in _mirror_names(path, self._source_globs)}
        # Through a link, a source can turn up under an output's name.
        sources = {(status.st_dev, status.st_ino) for status in self.sources.values()}
        return sorted(
            path
            for path, status in self.outputs.items()
            if names.isdisjoint(_mirror_names(path, self._output_globs))
            if (status.st_dev, status.st_ino) not in sources and path != FILE_NAME
        )


def _mirror_names(path: str, globs: Globs) -> Iterable[str]:
    """The path below the fixed prefix of each pattern that matches it, without extensions."""
    parts = path.split("/")
    for glob in globs.globs:
        if not glob.negated and glob.matches(path):
            skipped = min(len(glob.prefix), len(parts) - 1)  # the file's own name always stays
            yield _EXTENSIONS.sub("", "/".join(parts[skipped:]))


def _find(root: Path, globs: Globs) -> Files:
    """Wildcards enter no link, dot-directory or node_modules; a pattern has to spell those out."""
    spelled_names = {part for glob in globs.globs if not glob.negated for part in glob.parts}
    spelled_paths = {"/".join(glob.prefix[: end + 1]) for glob in globs.globs for end in range(len(glob.prefix))}
    found: Files = {}
    waiting = [""]
    while waiting:
        directory = waiting.pop()
        for entry in _entries(root / directory):
            path = join(directory, entry.name)
            if entry.name == ".git" or (entry.is_symlink() and not _stays_inside(root, path)):
                continue
            try:
                if entry.is_dir():
                    if entry.is_symlink():
                        may_enter = path in spelled_paths
                    else:
                        is_hidden = entry.name.startswith(".") or entry.name == "node_modules"
                        may_enter = not is_hidden or entry.name in spelled_names
                    if may_enter and globs.may_match_under(path):
                        waiting.append(path)
                elif globs.matches(path) and stat.S_ISREG((status := entry.stat()).st_mode):
                    found[path] = status
            except OSError as error:
                if not is_absence(error):
                    raise
    return found


def _entries(directory: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(directory))
    except (FileNotFoundError, NotADirectoryError):  # a running build has just removed it
        return []


def _stays_inside(root: Path, link: str) -> bool:
    target = Path(os.path.realpath(root / link))
    return target.is_relative_to(root) and ".git" not in target.relative_to(root).parts
