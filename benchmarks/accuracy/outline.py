"""Finds the calls and definitions of a folder with tree-sitter, sharing no code with graphd's extractors."""

import functools
import os
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from benchmarks.accuracy.languages import SYNTAX_OF_SUFFIX, Server, Syntax

_CONSTRUCTORS = {"__init__", "__new__", "__construct", "constructor"}

Position = tuple[int, int]
"""A line and a UTF-16 column, both from 0, as language servers count."""


@dataclass(frozen=True)
class Definition:
    key: str
    """Shared by what counts as one thing: overloads, or a class and its constructors."""
    name: str
    is_class: bool
    name_line: int
    first_line: int
    last_line: int


@dataclass
class Outline:
    syntax: Syntax
    text: str
    definitions: list[Definition] = field(default_factory=list)
    """Outer before inner."""
    anchors: dict[Position, Definition] = field(default_factory=dict)
    """The positions by which a server may point to each definition."""
    calls: dict[Position, str] = field(default_factory=dict)

    def outermost_function(self, line: int) -> Definition | None:
        for definition in self.definitions:
            if definition.first_line <= line <= definition.last_line and not definition.is_class:
                return definition
        return None


class _Enclosing(NamedTuple):
    end_byte: int
    definition: Definition


def is_source(file: Path) -> bool:
    """Links are left out, so that nothing is read or written through one."""
    return file.suffix in SYNTAX_OF_SUFFIX and not file.name.endswith(".min.js") and not file.is_symlink()


def outline_folder(folder: Path) -> dict[str, Outline]:
    outlines = {}
    for path in sorted(listed_paths(folder)):
        file = folder / path
        if is_source(file) and file.is_file():
            outlines[path] = outline(path, file.read_text("utf-8-sig", errors="replace"))
    return outlines


def served_by(server: Server, outlines: Mapping[str, Outline]) -> dict[str, Outline]:
    return {path: outline for path, outline in outlines.items() if outline.syntax.server is server}


def outline(path: str, text: str, syntax: Syntax | None = None) -> Outline:
    found = Outline(syntax or SYNTAX_OF_SUFFIX[Path(path).suffix], text)
    parser, query = _compiled(found.syntax)
    source = text.encode()
    matches = [captures for _, captures in QueryCursor(query).matches(parser.parse(source).root_node)]

    def position(node: Node) -> Position:
        row, column = node.start_point
        return row, len(source[node.start_byte - column : node.start_byte].decode().encode("utf-16-le")) // 2

    def spelling(node: Node) -> str:
        return source[node.start_byte : node.end_byte].decode()

    found.calls = {position(node): spelling(node) for match in matches for node in match.get("call", ())}
    around: list[_Enclosing] = []
    for match in sorted((match for match in matches if "name" in match), key=_outer_first):
        node = _defining_node(match)
        while around and around[-1].end_byte <= node.start_byte:
            around.pop()
        name_node = match["name"][0]
        name, name_line = spelling(name_node), name_node.start_point.row + 1
        owner = around[-1].definition if around else None
        if not found.syntax.overloads:
            key = f"{path}:{name_line}:{name}"
        elif owner and (
            _is_constructor(name, owner, found.syntax) or position(node) in found.anchors
        ):  # or `a = function b() {}`
            key = owner.key
        else:
            key = f"{owner.key}.{name}" if owner else f"{path}::{name}"
        definition = Definition(
            key, name, "class" in match, name_line, node.start_point.row + 1, node.end_point.row + 1
        )
        found.definitions.append(definition)
        found.anchors |= {position(nodes[0]): definition for nodes in match.values()}
        around.append(_Enclosing(node.end_byte, definition))
    return found


def _defining_node(match: dict[str, list[Node]]) -> Node:
    nodes = match.get("class") or match["function"]
    return nodes[0]


def _outer_first(match: dict[str, list[Node]]) -> tuple[int, int]:
    node = _defining_node(match)
    return node.start_byte, -node.end_byte


def _is_constructor(name: str, owner: Definition, syntax: Syntax) -> bool:
    return owner.is_class and (name in _CONSTRUCTORS or name in (owner.name, syntax.constructor))


@functools.cache
def _compiled(syntax: Syntax) -> tuple[Parser, Query]:
    language = Language(syntax.grammar())
    return Parser(language), Query(language, syntax.query)


def listed_paths(folder: Path) -> Iterator[str]:
    """What git does not ignore or, outside a repository, all but hidden folders and installed packages."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = subprocess.run(command, cwd=folder, capture_output=True)
    if listing.returncode == 0:
        yield from os.fsdecode(listing.stdout).split("\0")
        return
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".") and name != "node_modules" and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in files)
