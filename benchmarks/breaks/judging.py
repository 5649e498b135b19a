"""Turns the checker's errors into what is asked of graphd: the places to name, and those that are not judged."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node, QueryCursor

from benchmarks.breaks.checker import Error, Language, Line
from benchmarks.breaks.edits import compiled, spelling
from benchmarks.breaks.verdicts import Verdict
from benchmarks.scratch import parser_for


class Place(NamedTuple):
    path: str
    first: int
    last: int

    def holds(self, line: Line) -> bool:
        return line.path == self.path and self.first <= line.number <= self.last


class Fault(NamedTuple):
    """An error that graphd should find, and where an entry counts as finding it."""

    error: Error
    places: list[Place]


class Expectation(NamedTuple):
    faults: list[Fault]
    unjudged: list[Place]


def expectation_of(language: Language, sources: Mapping[str, bytes], verdict: Verdict) -> Expectation | None:
    """None if the edit shows nothing: all of its errors are unjudged, or it was meant to be harmless and is not."""
    edit, errors = verdict.edit, verdict.report.errors
    if edit.harmless:
        return None if errors else Expectation([], [])
    code = _Code(language, {**sources, edit.path: edit.applied_to(sources[edit.path])})
    own = code.place_of_bytes(edit.path, edit.own_start, edit.own_end)
    name = re.compile(rf"\b{re.escape(edit.name)}\b")
    broke_an_import = any(code.is_import(error.line) for error in errors)
    # What is declared with a type that is gone loses its members and its shape.
    has_follow_ons = broke_an_import or edit.kind == "type renamed"
    faults, unjudged = [], [own, *(code.whole_file(path) for path in verdict.report.unchecked)]
    for error in errors:
        is_about_name = re.search(language.name_errors, error.message) and name.search(error.message)
        is_about_shape = re.search(language.shape_errors, error.message) and not has_follow_ons
        if (is_about_name or is_about_shape) and not own.holds(error.line):
            faults.append(Fault(error, code.places_for(error)))
        else:
            unjudged += code.places_for(error)
    if broke_an_import:  # the checker says nothing more of a name that it could not import
        unjudged += code.lines_with(name)
    if edit.kind.startswith("abstract method"):  # nor of a type that lacks a member, until it is used as a whole
        unjudged += (place for _, place in code.types())
    return Expectation(faults, unjudged) if faults or not errors else None


class _Code(NamedTuple):
    """The sources after an edit."""

    language: Language
    sources: Mapping[str, bytes]

    def place_of_bytes(self, path: str, start: int, end: int) -> Place:
        source = self.sources[path]
        start, end = start + len(source[start:end]) - len(source[start:end].lstrip()), len(source[:end].rstrip())
        if start >= end:
            return Place(path, 0, 0)
        return Place(path, source.count(b"\n", 0, start) + 1, source.count(b"\n", 0, end) + 1)

    def whole_file(self, path: str) -> Place:
        return Place(path, 1, self.sources.get(path, b"").count(b"\n") + 1)

    def lines_with(self, pattern: re.Pattern[str]) -> Iterator[Place]:
        for path, source in self.sources.items():
            for number, text in enumerate(source.decode(errors="replace").split("\n"), 1):
                if pattern.search(text):
                    yield Place(path, number, number)

    def is_import(self, line: Line) -> bool:
        return any(node.type in self.language.imports for node in self._nodes_around(line))

    def places_for(self, error: Error) -> list[Place]:
        places = [self._place_around(line) for line in (error.line, *error.also_at)]
        if self.language.lacking_type and (lacking := re.search(self.language.lacking_type, error.message)):
            places += (place for name, place in self.types() if name == lacking[1])
        return places

    def types(self) -> Iterator[tuple[str, Place]]:
        if self.language.type_names:
            for path, source in self.sources.items():
                yield from _types(path, source, self.language.type_names)

    def _place_around(self, line: Line) -> Place:
        """The outermost function, as one error can hide the next in it. Elsewhere, the statement or the heading."""
        nodes = self._nodes_around(line)
        for node in nodes:
            if node.type in self.language.functions:
                return Place(line.path, node.start_point.row + 1, node.end_point.row + 1)
        place = Place(line.path, line.number, line.number)
        is_statement = True
        for node in nodes:
            body = node.child_by_field_name("body")
            if is_statement or body:
                in_heading = body and line.number <= body.start_point.row + 1
                last = body.start_point.row if body and in_heading else node.end_point.row
                place = Place(line.path, node.start_point.row + 1, last + 1)
            is_statement = bool(node.parent and node == node.parent.child_by_field_name("body"))
        return place

    def _nodes_around(self, line: Line) -> list[Node]:
        """Those that span the line, outermost first."""
        if line.path not in self.sources:
            return []
        row, nodes = line.number - 1, [_parsed(line.path, self.sources[line.path])]
        while spanning := [
            child
            for child in nodes[-1].named_children
            if child.start_point.row <= row <= child.end_point.row and not child.is_extra
        ]:
            nodes.append(max(spanning, key=lambda child: child.end_byte - child.start_byte))
        return nodes[1:]


@lru_cache(maxsize=1000)
def _parsed(path: str, source: bytes) -> Node:
    return parser_for(Path(path).suffix).parse(source).root_node


@lru_cache(maxsize=1000)
def _types(path: str, source: bytes, query: str) -> list[tuple[str, Place]]:
    names = QueryCursor(compiled(Path(path).suffix, query)).captures(_parsed(path, source)).get("name", [])
    return [(spelling(name), Place(path, name.start_point.row + 1, name.end_point.row + 1)) for name in names]
