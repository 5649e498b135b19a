"""What ranking reads from the text of a file, in any language."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Final

from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol

_BRANCH: Final = re.compile(r"[} ]*(?:if|elif|else|except|catch|case|default|for|while|match|switch)\b")
_MAX_LINES: Final = 400
"""Lines read of one symbol."""
_MAX_COLUMNS: Final = 400
"""Characters read of one line. Generated code has very long ones."""


@memoised
def lines(graph: Graph, path: str) -> tuple[str, ...]:
    file = graph.body(path)
    return () if file is None else tuple([line[:_MAX_COLUMNS].decode(errors="replace") for line in graph.lines(file)])


def text_of(graph: Graph, symbol: Symbol, without: Iterable[Symbol] = ()) -> str:
    own = lines(graph, symbol.path)
    left_out = {number for each in without for number in _span(graph, each)}
    parts = symbol.definitions() if symbol.index else [symbol]
    numbers = (
        number for each in parts for number in _span(graph, each) if number not in left_out and number < len(own)
    )
    return "".join([own[number] + "\n" for number in islice(numbers, _MAX_LINES)])


def _span(graph: Graph, symbol: Symbol) -> range:
    return range(graph.position(symbol).start_line - 1, graph.position(symbol).end_line)


def statement(graph: Graph, symbol: Symbol, line: int) -> str:
    """A line of a symbol and the next two, where a call's arguments often stand."""
    return " ".join(lines(graph, symbol.path)[line - 1 : min(line + 2, graph.position(symbol).end_line)])


def conditions(graph: Graph, symbol: Symbol, line: int) -> list[str]:
    """The heads of the branches and loops around a line of a symbol, going by indentation."""
    own = lines(graph, symbol.path)[max(graph.position(symbol).name_line, line - _MAX_LINES) : line]
    found = []
    depth = _MAX_COLUMNS
    for position, text in enumerate(reversed(own)):
        code = text.lstrip()
        if code and len(text) - len(code) < depth and code[0] not in ")]#":
            depth = len(text) - len(code)
            if position and _BRANCH.match(code):
                found.append(code)
    return found


def quoting(graph: Graph, path: str, name: str) -> dict[Symbol, int]:
    """The symbols of a file that have a name in a string, each with the line."""
    file = graph.body(path)
    if file is None:
        return {}
    quoted = re.compile(rf"""["'`.:%}}]s?{re.escape(name)}["'`%{{]""")
    numbers = [number for number, text in enumerate(lines(graph, path), 1) if name in text and quoted.search(text)]
    holders = {}
    for symbol in file.symbols:
        if symbol.is_symbol:
            start, end = graph.position(symbol).start_line, graph.position(symbol).end_line
            holders.update({number: symbol.owner for number in numbers if start <= number <= end})
    return {symbol: number for number, symbol in sorted(holders.items(), reverse=True)}
