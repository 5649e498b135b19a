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
_COMPARES: Final = re.compile(rb"(?i)snapshot|screenshot")


class Snapshots(FileUse):
    def links_from(self, graph: Graph, file: SourceFile) -> Iterator[Link]:
        if file.may_hold_tests and _tests(graph, file):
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


def _readers(graph: Graph, path: str) -> list[Symbol]:
    if match := _JEST.fullmatch(path):
        return _comparing(graph, match[1] + match[2], graph.text(path))
    if match := _PLAYWRIGHT.fullmatch(path):
        return _comparing(graph, match[1], b"")
    if match := _SYRUPY.fullmatch(path):
        tests = _comparing(graph, f"{match[1]}{match[2]}.py", b"" if match[3] else graph.text(path))
        return [test for test in tests if test.name == match[3]] or tests
    if match := _INSTA.fullmatch(path):
        return _of_insta(graph, path, match[1].rstrip("/"), match[2])
    return []


@memoised
def _tests(graph: Graph, file: SourceFile) -> Mapping[Symbol, bytes]:
    """Each with its code."""
    lines = graph.lines(file)
    tests = ((symbol, graph.position(symbol)) for symbol in file.named_symbols() if symbol.flags & TEST)
    return {test: b"\n".join(lines[position.start_line - 1 : position.end_line]) for test, position in tests}


def _comparing(graph: Graph, path: str, snapshots: bytes) -> list[Symbol]:
    """The tests that speak of a snapshot or have an entry among them. If none does, a helper compares for them all."""
    tests = _tests(graph, file) if (file := graph.body(path)) and file.may_hold_tests else {}
    entries = b"\n".join(re.findall(rb"(?m)^(?:exports\[|# name: ).*", snapshots))
    found = [test for test, code in tests.items() if _COMPARES.search(code) or _has_an_entry(test, entries)]
    return found or list(tests)


def _has_an_entry(test: Symbol, entries: bytes) -> bool:
    return any(test.name.encode() + ending in entries + b"\n" for ending in (b" 1`]", b": ", b"\n", b"["))


def _of_insta(graph: Graph, path: str, folder: str, name: str) -> list[Symbol]:
    """It is named after its test, or by a string in it. Its header gives the file."""
    header = _INSTA_SOURCE.match(graph.text(path))
    own = [join(folder, name_of(header[1].decode(errors="replace")))] if header else graph.listing(folder)
    files = [file for source in own if (file := graph.body(source)) and file.may_hold_tests]
    tests = {test: code for file in files for test, code in _tests(graph, file).items()}
    named = [
        test for test, code in tests.items() if test.name in (name, f"test_{name}") or f'"{name}"'.encode() in code
    ]
    return named or [test for source in own if header for test in _comparing(graph, source, b"")]
