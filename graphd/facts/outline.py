"""Where each definition of a file stands, and hashes of its text.

These change with most edits, so they are kept apart from the declarations, which do not.
"""

import struct
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple


class Position(NamedTuple):
    """Lines start at 1. All is 0 for a definition that the source does not spell out."""

    start_line: int = 0
    end_line: int = 0
    name_line: int = 0
    name_column: int = 0
    """Bytes from the start of the line."""
    text_hash: int = 0
    """Of a symbol's own text, without the symbols inside it."""
    signature_hash: int = 0


_ROW: Final = struct.Struct("<6I")


def pack_outline(positions: Iterable[Sequence[int]]) -> bytes:
    return b"".join([_ROW.pack(*position) for position in positions])


def position_in(outline: bytes, index: int) -> Position:
    return Position._make(_ROW.unpack_from(outline, index * _ROW.size))


def start_line_in(outline: bytes, index: int) -> int:
    """Every site's line needs one, and this builds no record."""
    line: int = _ROW.unpack_from(outline, index * _ROW.size)[0]
    return line


def signature_hashes_in(outline: bytes) -> list[int]:
    return [row[-1] for row in _ROW.iter_unpack(outline)]
