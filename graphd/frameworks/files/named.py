"""From code to the files that it names by their paths, and back through the index of words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from graphd.frameworks.files import places
from graphd.frameworks.files.namings import EMBED, Naming, namings_in, pieces_in, word_of
from graphd.frameworks.files.places import Glob
from graphd.freshness.paths import directories_above, name_of, parent_of
from graphd.graph import Graph
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.resources import FileUse, Loss, may_be_data
from graphd.graph.symbols import SourceFile, Symbol

_NAMED_BY_STEM: Final = (".json", ".yaml", ".xml", ".jsonl")
"""An import may leave out the first, and one of Django's fixtures any."""


class _Outcome(NamedTuple):
    found: Sequence[str]
    tried: Sequence[str]
    """The places at which the graph holds no file."""


@dataclass
class _Table:
    """The namings of one key, by where they lead."""

    found: dict[str, list[Naming]] = field(default_factory=dict)
    tried: dict[str, list[Naming]] = field(default_factory=dict)
    endings: dict[str, list[Naming]] = field(default_factory=dict)
    """Of those that have found nothing."""
    globs: dict[str, list[tuple[Glob, Naming]]] = field(default_factory=dict)


class NamedFiles(FileUse):
    def links_from(self, graph: Graph, file: SourceFile) -> Iterator[Link]:
        for naming in (naming for listed in namings_in(graph, file).values() for naming in listed):
            if places.is_glob(naming.written):
                globs = places.globs(graph, file, naming.written)
                paths = [path for glob in globs for path in _files_below(graph, glob.folder) if glob.matches(path)]
            else:
                paths = list(_outcome(graph, naming).found)
            targets = (target for path in paths if (target := graph.file(path)) and may_be_data(target))
            yield from (naming.link(target.symbols[0]) for target in targets)

    def links_to(self, graph: Graph, resource: Symbol) -> Iterator[Link]:
        path = resource.path
        tables = _tables(graph, path)
        namings = [naming for table in tables for naming in table.found.get(path, ())]
        if graph.file(path) is None:
            namings += _missing(tables, path)
        by_folder = [table.globs for table in tables if table.globs]
        for folder in directories_above(path):
            namings += [one for globs in by_folder for glob, one in globs.get(folder, ()) if glob.matches(path)]
        return (naming.link(resource) for naming in namings)

    def losses(self, graph: Graph, gone: Symbol) -> Iterator[Loss]:
        for naming in _missing(_tables(graph, gone.path), gone.path):
            is_sure = naming.written.is_needed and not _outcome(graph, naming).found
            yield Loss(naming.link(gone, with_uses=False), is_sure)


@memoised
def _files_below(graph: Graph, folder: str) -> list[str]:
    sources = graph.paths_below(folder) if graph.is_directory(folder) else ()
    return [*graph.resources_below(folder), *sources]


def _outcome(graph: Graph, naming: Naming) -> _Outcome:
    tried: list[str] = []
    for place in places.places(graph, naming.file, naming.written):
        if graph.file(place) is not None:
            return _Outcome([place], tried)
        tried.append(place)
    return _Outcome(places.by_ending(graph, naming.file, naming.written), tried)


def _missing(tables: Sequence[_Table], path: str) -> list[Naming]:
    """Those that would find a file at the path, if the graph held one."""
    found = [naming for table in tables for naming in table.tried.get(path, ())]
    for ending in places.endings_of(path):
        found += [naming for table in tables for naming in table.endings.get(ending, ())]
    return found


def _tables(graph: Graph, path: str) -> list[_Table]:
    """Those of every key under which code may name the file."""
    stem, dot, suffix = name_of(path).rpartition(".")
    keys = [*path.split("/"), *([stem] if path.endswith(_NAMED_BY_STEM) else ())]
    # Only code in the folders above it can name a file with no word of its path.
    return [
        *(_table(graph, key, None) for key in dict.fromkeys(keys) if key != EMBED and word_of(key)),
        *(_table(graph, key, parent_of(path)) for key in (dot + suffix, EMBED) if word_of(key)),
        *([_table(graph, EMBED, None)] if EMBED in keys else ()),
    ]


@memoised
def _table(graph: Graph, key: str, up_from: str | None) -> _Table:
    table, by_folder = _Table(), _code_with_word(graph, word_of(key))
    folders = by_folder if up_from is None else (up_from, *directories_above(up_from))
    for path in (path for folder in folders for path in by_folder.get(folder, ())):
        graph.checkpoint()
        if (file := graph.body(path)) is not None and key in pieces_in(graph, file):
            for naming in namings_in(graph, file).get(key, ()):
                _add(graph, table, naming)
    return table


@memoised
def _code_with_word(graph: Graph, word: str) -> dict[str, list[str]]:
    """By folder."""
    found: dict[str, list[str]] = {}
    for path in graph.mentioning(word, in_code_alone=True):
        found.setdefault(parent_of(path), []).append(path)
    return found


def _add(graph: Graph, table: _Table, naming: Naming) -> None:
    if places.is_glob(naming.written):
        for glob in places.globs(graph, naming.file, naming.written):
            table.globs.setdefault(glob.folder, []).append((glob, naming))
        return
    found, tried = _outcome(graph, naming)
    endings = () if found else places.endings(naming.written)
    for listed, paths in ((table.found, found), (table.tried, tried), (table.endings, endings)):
        for path in paths:
            listed.setdefault(path, []).append(naming)
