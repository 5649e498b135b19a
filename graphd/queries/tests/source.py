"""What ranking reads from the text of a file, in any language."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Final

from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol

_BRANCH: Final = re.compile(r"[} ]*(?:if|elif|else|except|catch|case|default|for|while|match|switch)\b")
_QUOTED: Final = re.compile(r"""["'`.:%}]([^\s"'`.:%{}]++)(?=["'`%{])""")
"""A name may also be the last part of a dotted path, or stand beside a format field."""
_MAX_LINES: Final = 400
"""Lines read of one symbol."""
_MAX_COLUMNS: Final = 400
"""Characters read of one line. Generated code has very long ones."""


@memoised
def lines(graph: Graph, path: str) -> tuple[str, ...]:
    file = graph.body(path)
    if file is None:
        return ()
    return tuple([line[:_MAX_COLUMNS].decode(errors="replace") for line in graph.lines(file)])


def text_of(graph: Graph, symbol: Symbol, without: Iterable[Symbol] = ()) -> str:
    file_lines = lines(graph, symbol.path)
    left_out = {row for member in without for row in _rows(graph, member)}
    definitions = symbol.definitions() if symbol.index else [symbol]
    rows = (row for definition in definitions for row in _rows(graph, definition))
    kept = (row for row in rows if row not in left_out and row < len(file_lines))
    return "".join([file_lines[row] + "\n" for row in islice(kept, _MAX_LINES)])


def _rows(graph: Graph, symbol: Symbol) -> range:
    """Its lines, counted from 0."""
    position = graph.position(symbol)
    return range(position.start_line - 1, position.end_line)


def statement(graph: Graph, symbol: Symbol, line: int) -> str:
    """A line of a symbol and the next two, where a call's arguments often stand."""
    last_line = min(line + 2, graph.position(symbol).end_line)
    return " ".join(lines(graph, symbol.path)[line - 1 : last_line])


def conditions(graph: Graph, symbol: Symbol, line: int) -> list[str]:
    """The heads of the branches and loops around a line of a symbol, going by indentation."""
    first_row = max(graph.position(symbol).name_line, line - _MAX_LINES)
    found = []
    least_indent = _MAX_COLUMNS
    for lines_above, text in enumerate(reversed(lines(graph, symbol.path)[first_row:line])):
        code = text.lstrip()
        indent = len(text) - len(code)
        # A comment, or the bracket that closes a head of several lines, starts no block.
        if code and indent < least_indent and code[0] not in ")]#":
            least_indent = indent
            if lines_above and _BRANCH.match(code):
                found.append(code)
    return found


def quoting(graph: Graph, path: str, name: str) -> dict[Symbol, int]:
    """The symbols of a file that have a name in a string, each with the first such line."""
    numbers = _quoted_names(graph, path).get(name, ())
    holders = _holders_by_line(graph, path) if numbers else ()
    return {holder: number for number in reversed(numbers) if (holder := holders[number]) is not None}


@memoised
def _quoted_names(graph: Graph, path: str) -> dict[str, list[int]]:
    """Each with its lines."""
    found: dict[str, list[int]] = {}
    for number, text in enumerate(lines(graph, path), 1):
        for word in _QUOTED.findall(text):
            for name in {word, word.removeprefix("s")}:  # as in `%sname`
                found.setdefault(name, []).append(number)
    return found


@memoised
def _holders_by_line(graph: Graph, path: str) -> list[Symbol | None]:
    holders: list[Symbol | None] = [None] * (len(lines(graph, path)) + 1)
    for symbol in graph.definitions(path):  # inner symbols come later, and so take a line from outer ones
        if symbol.is_symbol and symbol.kind != "field":
            position = graph.position(symbol)
            rows = range(position.start_line, min(position.end_line + 1, len(holders)))
            holders[rows.start : rows.stop] = [symbol.owner] * len(rows)
    return holders
