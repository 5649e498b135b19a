"""From a test to the snapshots that its runner finds by where they lie."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from graphd.facts.definitions import TEST
from graphd.facts.sites import pack_sites
from graphd.freshness.paths import join, name_of, parent_of
from graphd.graph import Graph
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.resources import FileUse
from graphd.graph.symbols import SourceFile, Symbol

_JEST: Final = re.compile(r"(.*/|)__snapshots__/([^/]+)\.snap")
_PLAYWRIGHT: Final = re.compile(r"(.+\.[cm]?[jt]sx?)-snapshots/.+")
_SYRUPY: Final = re.compile(r"(.*/|)__snapshots__/([^/]+?)(?:\.ambr|/(?:\w+\.)*?(test\w*)[^/]*)")
_INSTA: Final = re.compile(r"(.*/|)snapshots/\w+?__(?:\w+__)?([^/@]+?)(?:-\d+)?(?:@[^/]*)?\.snap")
_INSTA_SOURCE: Final = re.compile(rb"\A---\nsource: \"?([^\n\"]+)")
_COMPARES: Final = re.compile(r"(?i)snapshot|screenshot")
_ENTRY: Final = re.compile(r"(?m)^(?:exports\[`|# name: )(.{1,300}?)(?: \d+`\]|\[|\.\d+$|$)")
_QUOTED: Final = re.compile(r'"([\w-]+)"')


class Snapshots(FileUse):
    def links_from(self, graph: Graph, file: SourceFile) -> Iterator[Link]:
        if _tests(graph, file.path):
            folder = parent_of(file.path)
            for below in (join(folder, "__snapshots__"), join(folder, "snapshots"), f"{file.path}-snapshots"):
                yield from _links_by_file(graph, below).get(file, ())

    def links_to(self, graph: Graph, resource: Symbol) -> Iterator[Link]:
        for test in _readers(graph, resource.path) if resource.file.is_resource else ():
            yield Link(test.file, "", 0, "references", pack_sites([(test.index, 0, 0, "read", None)]), "", resource)


@memoised
def _links_by_file(graph: Graph, folder: str) -> Mapping[SourceFile, Sequence[Link]]:
    found: dict[SourceFile, list[Link]] = {}
    for path in graph.resources_below(folder):
        for link in Snapshots().links_to(graph, graph.definitions(path)[0]):
            found.setdefault(link.file, []).append(link)
    return found


def _readers(graph: Graph, path: str) -> Sequence[Symbol]:
    if match := _JEST.fullmatch(path):
        return _comparing(graph, match[1] + match[2], path)
    if match := _PLAYWRIGHT.fullmatch(path):
        return _comparing(graph, match[1], None)
    if match := _SYRUPY.fullmatch(path):
        source, name = f"{match[1]}{match[2]}.py", match[3]
        return _by_name(graph, source).get(name) or _comparing(graph, source, None if name else path)
    if match := _INSTA.fullmatch(path):
        return _of_insta(graph, path, match[1].rstrip("/"), match[2])
    return ()


@memoised
def _tests(graph: Graph, path: str) -> Mapping[Symbol, str]:
    """Each with its code."""
    if (file := graph.body(path)) is None or not file.may_hold_tests:
        return {}
    tests = [(symbol, graph.position(symbol)) for symbol in file.named_symbols() if symbol.flags & TEST]
    lines = graph.source(file).decode(errors="replace").split("\n") if tests else []
    return {test: "\n".join(lines[position.start_line - 1 : position.end_line]) for test, position in tests}


@memoised
def _by_name(graph: Graph, path: str) -> Mapping[str, Sequence[Symbol]]:
    """Under each name that a snapshot of theirs may have: their own, or a string in them."""
    found: dict[str, list[Symbol]] = {}
    for test, code in _tests(graph, path).items():
        for name in {test.name, test.name.removeprefix("test_"), *_QUOTED.findall(code)}:
            found.setdefault(name, []).append(test)
    return found


@memoised
def _comparing(graph: Graph, path: str, snapshots: str | None) -> Sequence[Symbol]:
    """The tests that speak of a snapshot or have an entry among them. If none does, a helper compares for them all."""
    entries = _ENTRY.findall(graph.text(snapshots).decode(errors="replace")) if snapshots else []
    # An entry ends in the test's title, behind those of its suites.
    titles = {entry[start.end() :] for entry in entries for start in re.finditer(r"^|[ .]", entry)}
    tests = _tests(graph, path)
    return [test for test, code in tests.items() if test.name in titles or _COMPARES.search(code)] or list(tests)


def _of_insta(graph: Graph, path: str, folder: str, name: str) -> Sequence[Symbol]:
    """Its header gives the file."""
    header = _INSTA_SOURCE.match(graph.text(path))
    own = [join(folder, name_of(header[1].decode(errors="replace")))] if header else graph.listing(folder)
    named = [test for source in own for test in _by_name(graph, source).get(name, ())]
    return named or (_comparing(graph, own[0], None) if header else ())
