"""Where in the repository a written path may lead."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from posixpath import normpath
from typing import Final, NamedTuple

from graphd.frameworks.files.written import Start, Written
from graphd.freshness.paths import directories_above, join, name_of, nearest_to, parent_of
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile

_RUN_BESIDE: Final = ("go",)
"""The families whose tests run in their own folder."""
_PROJECT_FILES: Final = ("pyproject.toml", "setup.py", "manage.py", "package.json", "Cargo.toml", "go.mod", "pom.xml")
_SOURCE_SET: Final = re.compile(r"((?:.*/)?src)/(\w+)/java/(.*)")
_FIXTURE_FORMATS: Final = ("", ".json", ".yaml", ".xml", ".jsonl")
_APART: Final = re.compile(r"(?:^|/)(?:\w*templates?|jinja2?|_*tests?_*|testdata)/")
"""The product does not mean the tests' files, and a template's name is for its engine to look up."""
_GLOB: Final = re.compile(r"[*?\[]")


class Glob(NamedTuple):
    folder: str
    parts: tuple[str, ...]
    """Of the pattern below the folder."""
    skips_hidden: bool

    def matches(self, path: str) -> bool:
        """For a path below its folder."""
        names, parts = path[len(self.folder) :].lstrip("/").split("/"), self.parts
        if "**" not in parts:
            return len(names) == len(parts) and all(map(fnmatchcase, names, parts))
        head, tail = parts[: parts.index("**")], parts[::-1][: parts[::-1].index("**")]
        if len(names) < len(head) + max(len(tail), 1):
            return False
        if self.skips_hidden and any(name.startswith((".", "_")) for name in names[len(head) :]):
            return False
        return all(map(fnmatchcase, names, head)) and all(map(fnmatchcase, reversed(names), tail))


def is_glob(written: Written) -> bool:
    return "*" in written.path or (written.is_embedded and _GLOB.search(written.path) is not None)


def split_glob(written: Written) -> tuple[str, tuple[str, ...]]:
    """The folders that it spells, and the rest."""
    parts = [part for part in written.path.split("/") if part]
    first = next(at for at, part in enumerate(parts) if "*" in part or (written.is_embedded and _GLOB.search(part)))
    return "/".join(parts[:first]), tuple(parts[first:])


def globs(graph: Graph, file: SourceFile, written: Written) -> list[Glob]:
    folder, parts = split_glob(written)
    return [Glob(place, parts, written.skips_hidden) for place in _from_each(_bases(graph, file, written), folder)]


def places(graph: Graph, file: SourceFile, written: Written) -> Sequence[str]:
    """The paths that it means if there is a file there, in the order in which they are tried."""
    if written.start is Start.IMPORT:
        return file.language.layout.assets(graph, file.path, written.path)
    if written.start is Start.UNKNOWN and "/" not in written.path:
        return ()
    return _from_each(_bases(graph, file, written), written.path)


def endings(written: Written) -> list[str]:
    """How the path of its file ends, if the code leaves open where it starts."""
    path = normpath(written.path).rpartition("../")[2]
    if written.start is Start.FIXTURES:
        return [f"fixtures/{path}{suffix}" for suffix in _FIXTURE_FORMATS]
    if written.start in (Start.CLASS, Start.CLASS_PATH):  # another module's
        return [f"resources/{path}"]
    is_open = written.start in (Start.UNKNOWN, Start.WORKING)
    return [path] if is_open and "." in name_of(path) else []


def by_ending(graph: Graph, file: SourceFile, written: Written) -> list[str]:
    """The only file whose path ends so or, of several, the only one in a folder that the code also names."""
    found = [path for ending in endings(written) for path in _by_ending(graph, name_of(ending)).get(ending, ())]
    if written.start is Start.FIXTURES:  # Django loads them all
        return found
    if len(found) > 1 or (found and written.is_loose and "/" not in endings(written)[0]):
        found = _singled_out(graph, file, endings(written)[0])
    return [path for path in found if file.is_test_code or not _APART.search(path)]


@memoised
def _by_ending(graph: Graph, name: str) -> Mapping[str, Sequence[str]]:
    found: dict[str, list[str]] = {}
    for path in graph.manifests(name):
        for ending in endings_of(path):
            found.setdefault(ending, []).append(path)
    return found


def endings_of(path: str) -> list[str]:
    return [path[len(folder) :].lstrip("/") for folder in directories_above(path)]


@memoised
def _singled_out(graph: Graph, file: SourceFile, ending: str) -> list[str]:
    rivals, words = _by_ending(graph, name_of(ending))[ending], graph.words(file.path)
    named = [path for path in rivals if words.standing(name_of(parent_of(path.removesuffix(ending) + "_")) or "/")]
    found = nearest_to(file.path, named or (rivals if "/" in ending else ()))
    return found if len(found) == 1 else []


def _bases(graph: Graph, file: SourceFile, written: Written) -> Sequence[str]:
    start, above = written.start, list(directories_above(file.path))
    if start is Start.HERE or (file.is_test_code and file.language.family in _RUN_BESIDE):
        return above[:1]
    source_set = _SOURCE_SET.fullmatch(file.path)
    roots = [f"{source_set[1]}/{name}/resources" for name in (source_set[2], "main")] if source_set else []
    if source_set and start is Start.CLASS:  # a class loader takes the same call from the root
        return [*(join(root, parent_of(source_set[3])) for root in roots), *roots]
    if start in (Start.CLASS, Start.CLASS_PATH, Start.FIXTURES):
        return roots
    if start is Start.UNKNOWN:
        return [*above, *roots]
    return [folder for folder in above if not folder or _is_a_project(graph, folder)]


@memoised
def _is_a_project(graph: Graph, folder: str) -> bool:
    return any(graph.exists(join(folder, name)) for name in _PROJECT_FILES)


def _from_each(bases: Sequence[str], path: str) -> list[str]:
    found = (normpath(join(base, path) or ".") for base in bases)
    return ["" if place == "." else place for place in dict.fromkeys(found) if not f"{place}/".startswith("../")]
