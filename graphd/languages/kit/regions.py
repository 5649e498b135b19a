"""Code that stands inside a file of another format, such as a notebook's cells or a component's markup.

A container's reader puts the code together, from pieces of the file and pieces of its own. The language's ordinary
extractor reads that, and every position in the facts is then led back to the file.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

RowAndColumn: TypeAlias = tuple[int, int]
"""Both start at 0, as a node's do."""


class _Piece(NamedTuple):
    start: int
    """In the code."""
    origin: int
    """In the file."""
    copied: int
    """How many bytes it has from there. With none it is made up, and stands wholly at its origin."""


class Regions:
    def __init__(self, container: bytes, names: Iterable[str]) -> None:
        """`names` are all that a scan of the file's bytes finds. It is indexed under no other."""
        self.container = container
        self.names = frozenset(names)
        self.unread: list[tuple[int, int]] = []
        """Spans of the file that are not read as code, and whose words are mentions."""
        self.has_errors = False
        """The container is malformed, or a region had to be left out."""
        self.code = bytearray()
        self._pieces: list[_Piece] = []

    def copy(self, start: int, end: int) -> None:
        if start < end:
            self._pieces.append(_Piece(len(self.code), start, end - start))
            self.code += self.container[start:end]

    def write(self, text: bytes, origin: int | None = None) -> None:
        """Add made-up code. Without an origin, it stands where the last piece ended."""
        if origin is None:
            origin = self.origin_of(len(self.code) - 1) if self.code else 0
        self._pieces.append(_Piece(len(self.code), origin, 0))
        self.code += text

    def add_nested(self, inner: "Regions", outer: "Regions") -> None:
        """Add the code of `inner`, whose container is the code of `outer`, whose container is this one's."""
        for piece, code in inner.pieces_between(0, len(inner.code)):
            if not piece.copied:
                self.write(code, outer.origin_of(piece.origin))
            for part, text in outer.pieces_between(piece.origin, piece.origin + piece.copied):
                if part.copied:
                    self.copy(part.origin, part.origin + part.copied)
                else:
                    self.write(text, part.origin)

    def pieces_between(self, start: int, end: int) -> Iterator[tuple[_Piece, bytes]]:
        """The pieces between two offsets of the code, each with its text."""
        index = self._index_at(start)
        while start < end:
            piece, index = self._pieces[index], index + 1
            stop = min(end, self._pieces[index].start) if index < len(self._pieces) else end
            copied = stop - start if piece.copied else 0
            yield _Piece(start, self.origin_of(start), copied), bytes(self.code[start:stop])
            start = stop

    def _index_at(self, offset: int) -> int:
        return bisect_right(self._pieces, offset, key=lambda piece: piece.start) - 1

    def origin_of(self, offset: int) -> int:
        """The offset in the file of an offset in the code."""
        if not self._pieces:
            return 0
        piece = self._pieces[self._index_at(max(offset, 0))]
        return piece.origin + min(offset - piece.start, piece.copied)

    def span_in_file(self, span: tuple[int, int]) -> tuple[int, int]:
        start = self.origin_of(span[0])
        return start, max(start, self.origin_of(span[1] - 1) + 1)

    # Ask for points only once the code is whole.

    def point_in_file(self, point: RowAndColumn) -> RowAndColumn:
        return _point_at(self._file_rows, self.origin_of(self._code_rows[point[0]] + point[1]))

    def row_in_file(self, offset: int) -> int:
        return _point_at(self._file_rows, self.origin_of(offset))[0]

    def point_in_code(self, point: RowAndColumn) -> RowAndColumn | None:
        """A later copy prevails, as the first may be one of the whole file that only keeps offsets."""
        offset = self._file_rows[min(point[0], len(self._file_rows) - 1)] + point[1]
        piece = next((piece for piece in reversed(self._pieces) if 0 <= offset - piece.origin < piece.copied), None)
        return piece and _point_at(self._code_rows, piece.start + offset - piece.origin)

    @cached_property
    def _file_rows(self) -> list[int]:
        return _row_starts(self.container)

    @cached_property
    def _code_rows(self) -> list[int]:
        return _row_starts(bytes(self.code))


def _row_starts(text: bytes) -> list[int]:
    return [0, *(match.end() for match in re.finditer(rb"\n", text))]


def _point_at(row_starts: list[int], offset: int) -> RowAndColumn:
    row = bisect_right(row_starts, offset) - 1
    return row, offset - row_starts[row]
