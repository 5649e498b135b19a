"""Collects the positions of one file's definitions, and hashes each symbol's own text."""

import re
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple
from zlib import crc32

import msgspec
from tree_sitter import Node

from graphd.facts.definitions import ADDRESSABLE, Definition
from graphd.facts.expressions import FILE
from graphd.facts.outline import Position, pack_outline
from graphd.languages.kit.regions import Regions

_BLANK_LINES: Final = re.compile(rb"\n\s*\n")
_LEADING_BLANK_LINES: Final = re.compile(rb"\A\s*\n")
_COMMENT_LINE: Final = re.compile(rb"[ \t]*(?:#(?![\w\[!])|//(?!go:))")
"""Not an attribute, a preprocessor line or a compiler directive, which are part of the code."""
_COMMENT_AFTER: Final = re.compile(rb"[,;]?[ \t]*(?:#(?![\w\[!])|//).*")
_NOWHERE: Final = Position()


class _Extent(NamedTuple):
    start: int
    end: int


class _Row(msgspec.Struct, gc=False):
    """A `Position` that can still be changed."""

    start_line: int
    end_line: int
    name_line: int
    name_column: int
    text_hash: int
    signature_hash: int


class Outliner:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._rows = {FILE: _row_of_all(source)}
        self._extents = {FILE: _Extent(0, len(source))}
        self._field_extents: dict[int, _Extent] = {}

    def place(self, index: int, whole: Node, name: Node, signature: bytes = b"", first: Node | None = None) -> None:
        """Say where a symbol stands. `first` is where its text starts, if that is ahead of `whole`."""
        first = first or whole
        self._extents[index] = _Extent(first.start_byte, whole.end_byte)
        self._rows[index] = _row(first, whole, name, signature)

    def place_field(
        self, index: int, whole: Node, name: Node, signature: bytes = b"", first: Node | None = None
    ) -> None:
        """Say where a field is declared. Its signature is its written type."""
        first = first or whole
        self._field_extents[index] = _Extent(first.start_byte, whole.end_byte)
        self._rows[index] = _row(first, whole, name, signature)

    def place_whole(self, index: int, signature: bytes = b"") -> None:
        """Say that a symbol is all of its file, as a component is."""
        self._extents[index] = self._extents[FILE]
        self._rows[index] = _row_of_all(self._source, signature)

    def relocate(self, regions: Regions) -> None:
        """Turn positions in the code into those in the file that holds it."""
        whole = _row_of_all(regions.container)
        for index, extent in (self._extents | self._field_extents).items():
            row = self._rows[index]
            if extent is self._extents[FILE]:
                row.end_line = whole.end_line
                continue
            name_row, row.name_column = regions.point_in_file((row.name_line - 1, row.name_column))
            rows = (regions.row_in_file(extent.start), name_row, regions.row_in_file(extent.end - 1))
            row.start_line, row.name_line, row.end_line = min(rows) + 1, name_row + 1, max(rows) + 1

    def placed_fields(self) -> Iterable[int]:
        return self._field_extents.keys()

    def extents(self) -> Iterable[tuple[int, tuple[int, int]]]:
        """Each symbol but the fields, with the offsets of its start and its end."""
        return self._extents.items()

    def by_name_point(self) -> dict[tuple[int, int], int]:
        """The definitions, by the row and the column at which their names start."""
        return {(row.name_line - 1, row.name_column): index for index, row in self._rows.items() if index != FILE}

    def start_lines(self, definitions: Sequence[Definition]) -> list[int]:
        """For each definition, the first line of the symbol that owns it."""
        return [self._rows.get(definition.owner, _NOWHERE).start_line for definition in definitions]

    def pack(self, definitions: Sequence[Definition]) -> bytes:
        self._hash_own_texts(definitions)
        rows = map(self._rows.get, range(len(definitions)))
        return pack_outline([_NOWHERE if row is None else msgspec.structs.astuple(row) for row in rows])

    def _hash_own_texts(self, definitions: Sequence[Definition]) -> None:
        fields = {
            index: extent for index, extent in self._field_extents.items() if definitions[index].flags & ADDRESSABLE
        }
        extents = self._extents | fields
        nested = self._nested_extents(extents, definitions)
        for index, extent in sorted(extents.items()):
            definition = definitions[index]
            text = self._own_text(extent, nested.get(index, ()))
            if definition.kind in ("file", "class", "interface", "type"):
                text = _BLANK_LINES.sub(b"\n", text)
            row, owner = self._rows[index], self._rows.setdefault(definition.owner, _Row(*_NOWHERE))
            # Hashes are added up, so that the order of the definitions that share an id does not matter.
            owner.text_hash = (owner.text_hash + crc32(text)) % 2**32
            if row is not owner:
                owner.signature_hash = (owner.signature_hash + row.signature_hash) % 2**32
                if definition.kind != "field":  # a field that a method assigns again does not reach to there
                    owner.end_line = max(owner.end_line, row.end_line)

    def _nested_extents(
        self, extents: dict[int, _Extent], definitions: Sequence[Definition]
    ) -> dict[int, list[_Extent]]:
        """For each symbol, the extents of those directly inside it."""
        nested: dict[int, list[_Extent]] = {}
        around = [FILE]
        outermost_first = sorted((start, -end, index) for index, (start, end) in extents.items() if index != FILE)
        for _, _, index in outermost_first:
            extent = extents[index]
            while around[-1] != FILE and extents[around[-1]].end < extent.end:
                around.pop()
            outer = around[-1]
            if outer != FILE and extents[outer] == extent:
                continue  # symbols that share one statement, as in `a, b = pair()`, are not inside one another
            if definitions[index].kind == "field":
                if definitions[outer].kind in ("file", "function", "method"):
                    continue  # the assignment that declares a field is also part of its method
                comment = _COMMENT_AFTER.match(self._source, extent.end, extents[outer].end)
                extent = extent if comment is None else _Extent(extent.start, comment.end())
            nested.setdefault(outer, []).append(extent)
            around.append(index)
        return nested

    def _own_text(self, extent: _Extent, holes: Iterable[_Extent]) -> bytes:
        """The text without the symbols inside it, their comments and the blank space around them."""
        source, pieces = self._source, []
        start, end = extent
        for hole_start, hole_end in (*holes, (end, end)):
            piece = source[start:hole_start]
            if piece := (piece if hole_start == hole_end else _without_last_comment(piece)).rstrip():
                pieces.append(_LEADING_BLANK_LINES.sub(b"", piece) if piece[0] <= ord(" ") else piece)
            start = hole_end + source.startswith((b",", b";"), hole_end)  # a separator goes with its symbol
        return b"\n".join(pieces)


def _row(first: Node, last: Node, name: Node, signature: bytes) -> _Row:
    (start_row, _), (end_row, end_column), (name_row, name_column) = first.start_point, last.end_point, name.start_point
    return _Row(start_row + 1, end_row + (end_column > 0), name_row + 1, name_column, 0, _hash_of(signature))


def _row_of_all(text: bytes, signature: bytes = b"") -> _Row:
    return _Row(1, text.count(b"\n") + (not text.endswith(b"\n")), 1, 0, 0, _hash_of(signature))


def _hash_of(signature: bytes) -> int:
    return crc32(b"".join(signature.split()).replace(b",)", b")"))  # as a formatter may leave it


def _without_last_comment(text: bytes) -> bytes:
    """The text ahead of a symbol, less the comment right above it, which comes, goes and moves with the symbol."""
    end = text.rfind(b"\n")
    rest = text[end + 1 :]
    while end > 0:
        start = text.rfind(b"\n", 0, end) + 1
        if not _COMMENT_LINE.match(text, start, end):
            opening = text.rfind(b"/*", 0, end) if text.endswith(b"*/", start, end) else -1
            start = text.rfind(b"\n", 0, max(opening, 0)) + 1
            if opening < 0 or text[start:opening].strip():
                break
        end = start - 1
    return text[: end + 1] + rest
