"""A file that is no code, as a recogniser reads it."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from zlib import crc32

from graphd.facts.expressions import FILE
from graphd.facts.wires import Statement, Wire


class Page:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.wires: list[Wire] = []

    def add(self, start: int, end: int, says: Statement) -> None:
        """The offsets are those of the bytes that say it."""
        line = bisect_right(self._line_starts, start)
        self.wires.append(Wire(says, FILE, line, start - self._line_starts[line - 1], crc32(self.source[start:end])))

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.source.split(b"\n")), initial=0))
