"""Strings, templates and settings that probably meant something that a diff deleted, moved or re-signed."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import Final, NamedTuple

from graphd.facts.arguments import accepts, is_required
from graphd.facts.definitions import ENTRY, LOCAL, TEST, WRAPPED
from graphd.facts.resources import is_template
from graphd.facts.sites import CallShape
from graphd.facts.words import Standing
from graphd.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.symbols import WILDCARDS, Symbol
from graphd.queries.breaks.found import Stray
from graphd.queries.breaks.meaning import Meaning
from graphd.queries.breaks.moved import LostPath
from graphd.queries.breaks.versions import Versions
from graphd.queries.mentions.accessors import property_hits, property_of
from graphd.queries.mentions.addresses import address_of
from graphd.queries.mentions.hits import Hit, files_mentioning, hits, kind_of
from graphd.queries.mentions.pages import is_a_page, lines_running
from graphd.queries.mentions.surroundings import Surroundings
from graphd.queries.possible import passed_parameters

_OF_THE_PAST: Final = re.compile(r"(?:^|/)(?:migrations?|alembic|changelog[^/]*|__snapshots__)/", re.IGNORECASE)
"""Folders whose files name things as they once were."""


class _Mention(NamedTuple):
    around: Surroundings
    is_outside_code: bool


class _Mentions:
    """Those of one name. A large diff deletes many a `data` or `id`, and the files are read once for them all."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.name = name
        self._graph = graph
        self._by_path: dict[str, list[_Mention]] = {}

    def that_count(self, counts_plain_words: Callable[[str], bool]) -> Iterator[_Mention]:
        graph = self._graph
        for path, standing in files_mentioning(graph, self.name).items():
            graph.checkpoint()
            if _OF_THE_PAST.search(path):
                continue
            if kind_of(graph, path) != "string" or standing == Standing.MARKED or counts_plain_words(path):
                if path not in self._by_path:
                    self._by_path[path] = self._read(path)
                yield from self._by_path[path]

    def _read(self, path: str) -> list[_Mention]:
        graph, name, kind = self._graph, self.name, kind_of(self._graph, path)
        if kind == "docs":
            lines = lines_running(graph, path, name) if is_a_page(graph, path) else ()
            found = [hit for hit in hits(graph, path, name) if hit.line in lines] if lines else []
        else:
            found = list(hits(graph, path, name))
        text = graph.text(path) if found else b""
        return [_Mention(Surroundings(hit, name, text), kind != "string") for hit in found]


def strays_of_lost(versions: Versions, lost: Iterable[Symbol]) -> Iterator[Stray]:
    """`lost` are definitions, imports and files of the older version that are no longer where they were."""
    seen_folders: set[str] = set()
    by_name: dict[str, list[Symbol]] = {}
    for symbol in lost:
        versions.now.checkpoint()
        if not (" " in symbol.name or _is_local(symbol) or _is_still_offered(versions, symbol)):
            by_name.setdefault(address_of(symbol).name, []).append(symbol)
    for name, namesakes in by_name.items():
        mentions = _Mentions(versions.now, name)
        for symbol in namesakes:
            yield from _strays_of(versions, symbol, mentions, seen_folders)


def _strays_of(versions: Versions, lost: Symbol, mentions: _Mentions, seen_folders: set[str]) -> Iterator[Stray]:
    detail = f"This probably means `{lost.dotted_name or lost.path}`, which is no longer there."
    has_an_accessor = _keeps_an_accessor(versions, lost)
    for hit in _probable_hits(versions, lost, mentions):
        if not (has_an_accessor and is_template(hit.path)):
            yield Stray(hit, mentions.name, lost, "deleted", detail)
    yield from _strays_of_accessor(versions, lost, detail)
    if not lost.index:
        yield from _strays_of_paths(versions, lost, detail, seen_folders)


def strays_of_resigned(versions: Versions, earlier: Symbol, symbol: Symbol) -> Iterator[Stray]:
    """What a setting or a template calls is given arguments that cannot be seen, but that used to be enough."""
    if symbol.kind not in ("function", "method") or symbol.flags & (WRAPPED | TEST) or _is_local(symbol):
        return
    required = [parameter for parameter in passed_parameters(versions.before, earlier) if is_required(parameter)]
    keywords = tuple([parameter.name for parameter in required if parameter.passing == "keyword"])
    least = CallShape(len(required) - len(keywords), keywords)
    if any(accepts(passed_parameters(versions.now, definition), least) for definition in symbol.definitions()):
        return
    detail = f"This probably calls `{symbol.dotted_name}`, which takes other arguments now."
    for hit in _probable_hits(versions, symbol, _Mentions(versions.now, address_of(symbol).name)):
        # A test that names a function in a string replaces it, and does not call it.
        is_run = kind_of(versions.now, hit.path) == "other" or not _is_test_code(versions.now, hit.path)
        if is_run and not versions.is_in_the_diff(hit.path):
            yield Stray(hit, symbol.name, symbol, "signature", detail)


def _probable_hits(versions: Versions, symbol: Symbol, mentions: _Mentions) -> Iterator[Hit]:
    graph, name = versions.now, mentions.name
    meaning = None
    # A name between spaces is prose, but for a class's own inline template and an entity in a query.
    is_an_entity = symbol.is_class and bool(symbol.flags & ENTRY)
    for around, is_outside_code in mentions.that_count(lambda path: is_an_entity or path == symbol.path):
        meaning = meaning or Meaning(graph, symbol, name)
        # A file that comes with the diff has the old word for a reason of its own.
        if meaning.is_meant_by(around, is_outside_code, only_by_address=versions.is_added(around.hit.path)):
            yield around.hit


def _keeps_an_accessor(versions: Versions, symbol: Symbol) -> bool:
    """A template reads a property through its accessor, whatever the field behind that is called."""
    owner = versions.later(symbol.parent) if symbol.kind == "field" and symbol.parent else None
    members = (member for named in owner.members.values() for member in named) if owner else ()
    return any(property_of(member) == symbol.name for member in members)


def _strays_of_accessor(versions: Versions, symbol: Symbol, detail: str) -> Iterator[Stray]:
    graph, name = versions.now, property_of(symbol)
    found = [hit for hit in property_hits(graph, symbol) if not _OF_THE_PAST.search(hit.path)]
    meaning = Meaning(graph, symbol, name) if found else None
    for hit in found:
        around = Surroundings(hit, name, graph.text(hit.path))
        if meaning and meaning.is_meant_by(around, True, only_by_address=versions.is_added(hit.path)):
            yield Stray(hit, name, symbol, "deleted", detail)


def _strays_of_paths(versions: Versions, file: Symbol, detail: str, seen: set[str]) -> Iterator[Stray]:
    """Of a file, and of the folders that went with it and are not in `seen`."""
    graph, moved = versions.now, versions.later(file)
    new_path = "" if moved is None or file.file.is_test_code else moved.path
    folders = [str(folder) for folder in PurePosixPath(file.path).parents[:-1]]
    emptied = [folder for folder in folders if folder not in seen and not graph.is_directory(folder)]
    seen.update(emptied)
    for path in (file.path, *emptied):
        is_renamed = new_path.endswith(file.path.removeprefix(path)) and new_path.count("/") >= file.path.count("/")
        lost = LostPath(graph, path, path != file.path, new_path if is_renamed else "")
        for around, is_outside_code in _Mentions(graph, lost.name).that_count(lambda path: False):
            if not around.hit.is_in_a_comment and lost.is_meant_by(around, is_outside_code):
                yield Stray(around.hit, lost.name, file, "deleted", detail)


def _is_local(symbol: Symbol) -> bool:
    is_own_import = symbol.kind == "alias" and bool(symbol.flags & LOCAL)
    return is_own_import or any(outer.kind in ("function", "method") for outer in symbol.ancestors())


def _is_test_code(graph: Graph, path: str) -> bool:
    file = graph.file(path)
    return file is not None and file.is_test_code


def _is_still_offered(versions: Versions, symbol: Symbol) -> bool:
    """Whether its module now imports the name, or its class inherits it."""
    scope = symbol.parent and versions.later(symbol.parent)
    if scope is None or scope.path != symbol.path:
        return False
    if (owner := lineage.class_of(versions.now, scope)) is not None:
        return any(symbol.name in base.members for base in lineage.of(versions.now, owner).ancestors)
    may_take_it_in = any(not wildcard.flags & LOCAL for wildcard in scope.members.get(WILDCARDS, ()))
    return symbol.name in scope.members or (may_take_it_in and bool(versions.now.declaring(symbol.name)))
