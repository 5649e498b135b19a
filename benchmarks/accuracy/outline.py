"""Finds the calls and definitions of a folder with tree-sitter, sharing no code with graphd's extractors."""

import functools
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from benchmarks.accuracy.languages import SYNTAX_OF_SUFFIX, Syntax

_CONSTRUCTORS = {"__init__", "__new__", "constructor"}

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
        return next((d for d in self.definitions if d.first_line <= line <= d.last_line and not d.is_class), None)


def outline_folder(folder: Path) -> dict[str, Outline]:
    return {
        path: outline(path, file.read_text("utf-8-sig", errors="replace"))
        for path in sorted(_paths(folder))
        if (file := folder / path).suffix in SYNTAX_OF_SUFFIX
        and not path.endswith(".min.js")
        and file.is_file()
        and not file.is_symlink()
    }


def outline(path: str, text: str) -> Outline:
    found = Outline(SYNTAX_OF_SUFFIX[Path(path).suffix], text)
    parser, query = _compiled(found.syntax)
    source = text.encode()
    matches = [captures for _, captures in QueryCursor(query).matches(parser.parse(source).root_node)]

    def position(node: Node) -> Position:
        row, column = node.start_point
        return row, len(source[node.start_byte - column : node.start_byte].decode().encode("utf-16-le")) // 2

    def spelling(node: Node) -> str:
        return source[node.start_byte : node.end_byte].decode()

    found.calls = {position(node): spelling(node) for match in matches for node in match.get("call", ())}
    defining = [((match.get("class") or match["function"])[0], match) for match in matches if "name" in match]
    around: list[tuple[Node, Definition]] = []
    for node, match in sorted(defining, key=lambda entry: (entry[0].start_byte, -entry[0].end_byte)):
        while around and around[-1][0].end_byte <= node.start_byte:
            around.pop()
        name, name_line = spelling(match["name"][0]), match["name"][0].start_point.row + 1
        owner = around[-1][1] if around else None
        if not found.syntax.overloads:
            key = f"{path}:{name_line}:{name}"
        elif owner and (_is_constructor(name, owner) or position(node) in found.anchors):  # or `a = function b() {}`
            key = owner.key
        else:
            key = f"{owner.key}.{name}" if owner else f"{path}::{name}"
        definition = Definition(
            key, name, "class" in match, name_line, node.start_point.row + 1, node.end_point.row + 1
        )
        found.definitions.append(definition)
        found.anchors |= {position(nodes[0]): definition for nodes in match.values()}
        around.append((node, definition))
    return found


def _is_constructor(name: str, owner: Definition) -> bool:
    return owner.is_class and (name in _CONSTRUCTORS or name == owner.name)


@functools.cache
def _compiled(syntax: Syntax) -> tuple[Parser, Query]:
    language = Language(syntax.grammar())
    return Parser(language), Query(language, syntax.query)


def _paths(folder: Path) -> Iterator[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = subprocess.run(command, cwd=folder, capture_output=True)
    if listing.returncode == 0:
        yield from os.fsdecode(listing.stdout).split("\0")
        return
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if name[0] != "." and name != "node_modules" and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in files)
