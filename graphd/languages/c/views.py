"""All that a file sees through its includes."""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol
from graphd.languages.c.includes import included
from graphd.languages.c.vocabulary import Notes

_NO_NOTES: Final = Notes(
    includes=[], directives=[], namespace_aliases={}, has_aliases=False, announced=[], unread=[], framework=""
)


class _Header(NamedTuple):
    """One file, without those that it includes."""

    path: str
    notes: Notes
    included: frozenset[str]
    in_order: Sequence[str]
    not_found: Sequence[str]
    announced: frozenset[str]


class View(NamedTuple):
    """What a file has, with all that it includes at any remove. To get it is to read the declarations of them all."""

    paths: frozenset[str]
    headers: Sequence[_Header]
    """The file itself, and then the nearest first."""
    directives: dict[str, list[str]]
    """By namespace, those that it is `using`."""
    namespace_aliases: dict[str, str]
    with_aliases: list[str]

    @property
    def outside(self) -> set[str]:
        """The includes that lead to no file of the repository."""
        return {specifier for header in self.headers for specifier in header.not_found}

    def announcer(self, name: str) -> str | None:
        """The last file that declares a class of this name without its members."""
        return next((header.path for header in reversed(self.headers) if name in header.announced), None)


@memoised
def view(graph: Graph, path: str) -> View:
    headers, seen = [_header(graph, path)], {path}
    for header in headers:
        if not header.included <= seen:
            headers += [_header(graph, other) for other in header.in_order if other not in seen]
            seen |= header.included
    found = View(frozenset(seen), headers, {}, {}, [own.path for own in headers if own.notes["has_aliases"]])
    for header in headers:
        for home, target in header.notes["directives"]:
            found.directives.setdefault(home, []).append(target)
        for alias, target in header.notes["namespace_aliases"].items():
            found.namespace_aliases.setdefault(alias, target)
    return found


def announced_in(graph: Graph, path: str) -> frozenset[str]:
    return _header(graph, path).announced


@memoised
def _header(graph: Graph, path: str) -> _Header:
    file = graph.file(path)
    notes: Notes = (file and file.language.family == "c" and not file.is_manifest and file.notes) or _NO_NOTES
    found = {specifier: included(graph, path, specifier) for specifier in notes["includes"]}
    paths = list(dict.fromkeys(other for paths in found.values() for other in paths))
    not_found = [specifier for specifier, paths in found.items() if not paths]
    return _Header(path, notes, frozenset(paths), paths, not_found, frozenset(notes["announced"]))


@memoised
def defined_in(graph: Graph, path: str) -> Mapping[str, Sequence[Symbol]]:
    """One file's symbols by name, but for those inside functions."""
    file = graph.file(path)
    found: dict[str, list[Symbol]] = {}
    inside_functions: set[Symbol | None] = set()
    for symbol in file.symbols[1:] if file is not None and file.language.family == "c" else ():
        if symbol.parent in inside_functions or symbol.kind in ("function", "method"):
            inside_functions.add(symbol)
        if symbol.is_symbol and symbol.parent not in inside_functions:
            found.setdefault(symbol.name, []).append(symbol)
    return found


def seen_from(graph: Graph, path: str, name: str) -> list[Symbol]:
    """The definitions of a name in a file's view."""
    paths = graph.declaring_among(name, view(graph, path).paths)
    return [symbol for other in paths for symbol in defined_in(graph, other).get(name, ())]
