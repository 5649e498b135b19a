"""Where on its line a name stands, in characters. Facts count bytes, and know where a name starts but not its end."""

import re
from typing import NamedTuple

from graphd.graph import Graph
from graphd.graph.symbols import SourceFile, Symbol
from graphd.protocol.methods.places import NamePlace, PlacedSymbol
from graphd.queries.records import record_of

MAX_TEXT_CHARACTERS = 160
_BLOCK_BYTES = 2048
_NAME = re.compile(r"#?[\w$]+")


def excerpt(line: str) -> str:
    """A line as answers give it: stripped, and cut if it is long."""
    text = line.strip()
    return text if len(text) <= MAX_TEXT_CHARACTERS else text[: MAX_TEXT_CHARACTERS - 1] + "…"


class Span(NamedTuple):
    """In code points, from 0, without its end."""

    start: int
    end: int

    def place(self, path: str, line: int) -> NamePlace:
        return {"file_path": path, "line": line, "column": self.start + 1, "end_column": self.end + 1}


class Columns:
    """For one query. It keeps the text of the files that it was asked about."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._texts: dict[SourceFile, Lines] = {}

    def names_at(self, file: SourceFile, line: int, offset: int) -> list[tuple[str, Span]]:
        """The name that holds or ends at the offset. A leading `#` is part of a name in some languages only."""
        for match in _NAME.finditer(self._line(file, line).decode(errors="replace")):
            if match.start() <= offset <= match.end():
                names = dict.fromkeys((match[0], match[0].removeprefix("#")))
                return [(name, Span(match.end() - len(name), match.end())) for name in names]
        return []

    def of_name(self, file: SourceFile, name: str, line: int, column: int) -> Span:
        """The name at or after a column of the facts, or the whole line if the name is only implied."""
        data = self._line(file, line)
        text, start = data.decode(errors="replace"), len(data[:column].decode(errors="replace"))
        pattern = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        if name and (match := pattern.search(text, start) or pattern.search(text)):
            return Span(*match.span())
        end = len(text.rstrip())
        return Span(end - len(text.strip()), end)

    def of_definition(self, symbol: Symbol) -> Span:
        if not symbol.index:
            return Span(0, 0)
        position = self._graph.position(symbol)
        return self.of_name(symbol.file, symbol.name, position.name_line, position.name_column)

    def record(self, symbol: Symbol) -> PlacedSymbol:
        name_line = self._graph.position(symbol).name_line
        return {**record_of(self._graph, symbol), **self.of_definition(symbol).place(symbol.path, name_line)}

    def text(self, file: SourceFile, line: int) -> str:
        return excerpt(self._line(file, line).decode(errors="replace"))

    def _line(self, file: SourceFile, line: int) -> bytes:
        if file not in self._texts:
            self._texts[file] = Lines(self._graph.source(file))
        return self._texts[file].nth(line)


class Lines:
    """Finds a text's lines without splitting all of it. They are mostly asked for in order."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._offset, self._number = 0, 1
        """Where the last search stopped, and the line that this is in."""

    def nth(self, number: int) -> bytes:
        """From 1."""
        text = self._text
        start, current = (self._offset, self._number) if number > self._number else (0, 1)
        while start < len(text) and current + (passed := text.count(b"\n", start, start + _BLOCK_BYTES)) < number:
            start, current = start + _BLOCK_BYTES, current + passed
        self._offset, self._number = start, current
        ahead = number - current
        if len(lines := text[start : start + 2 * _BLOCK_BYTES].split(b"\n", ahead + 1)) <= ahead + 1:
            lines = text[start:].split(b"\n", ahead + 1)  # a long line, or the last
        return b"".join(lines[ahead : ahead + 1]) if number > 0 else b""
