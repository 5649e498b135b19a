"""A file's facts as they travel from a worker to the cache and the index."""

import struct
from array import array
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import msgspec

from graphd.facts.compression import compress, decompress
from graphd.facts.definitions import Definition, Kind
from graphd.facts.words import NO_WORDS, PackedWords

_COMPRESSED_FROM_BYTES = 512
_ZSTD_MARK = 0x28
"""The first byte of a compressed part. No MessagePack array starts so."""
_EXTENT = struct.Struct("II")


class PackedFacts(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A pure function of a file's bytes. Each part stays encoded until a query needs it."""

    keys: str = ""
    """The file's entries in the index, as `join_keys` stores them."""
    declarations: bytes = b""
    """With `details`, what other files can see. They hold no positions, so most edits leave them as they were."""
    details: bytes = b""
    """A part for each definition."""
    outline: bytes = b""
    uses: bytes = b""
    """A part for each name that is used, in the order of `keys`."""
    text: bytes = b""
    """The source, compressed. Tests are ranked by the words that they share with a change."""
    words: PackedWords = NO_WORDS
    """Those outside code."""
    syntax_errors: bool = False
    problem: str = ""
    """Why a manifest could not be understood."""
    wiring: bytes = b""
    """What it says to frameworks. Most files say nothing."""

    def source(self) -> bytes:
        """Empty if no text is kept."""
        return decompress(self.text) if self.text else b""


class Declarations(msgspec.Struct, array_like=True, gc=False):
    """The lists are the fields of `Definition`. Columns are decoded faster than rows."""

    notes: Any = None
    exports: list[str] | None = None
    names: list[str] = []
    kinds: list[Kind] = []
    parents: list[int] = []
    flags: list[int] = []
    owners: list[int] = []


pack = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(PackedFacts).decode


def pack_definitions(definitions: Sequence[Definition], exports: list[str] | None, notes: Any) -> tuple[bytes, bytes]:
    """The declarations and the details."""
    names, kinds, parents, flags, details, owners = zip(*map(msgspec.structs.astuple, definitions), strict=True)
    return pack((notes, exports, names, kinds, parents, flags, owners)), pack_parts(details)


def pack_parts(values: Sequence[object]) -> bytes:
    """Arrays behind a table of where each starts, so that one is decoded alone."""
    parts = [data if len(data) < _COMPRESSED_FROM_BYTES else compress(data) for data in map(pack, values)]
    offsets = array("I", accumulate(map(len, parts), initial=(len(parts) + 1) * 4))
    return b"".join([offsets.tobytes(), *parts])


def stored_part(parts: bytes, position: int) -> bytes:
    """The part as it is stored, perhaps compressed. Equal parts are stored alike."""
    start, end = _EXTENT.unpack_from(parts, position * 4)
    return parts[start:end]


def part(parts: bytes, position: int) -> bytes:
    stored = stored_part(parts, position)
    return decompress(stored) if stored[0] == _ZSTD_MARK else stored
