"""The words of a file's strings, or of a file that is no code, packed so that a search need not open the file."""

import re
from array import array
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import chain, combinations
from typing import Final, NamedTuple
from zlib import crc32

import msgspec

from graphd.facts.compression import compress, decompress
from graphd.facts.names import words

MAX_KEPT_TEXT_BYTES: Final = 2 * 1024 * 1024
"""Of a larger file that is no code, only the words are kept."""
MAX_WORDS: Final = 200_000
"""A file with more distinct words than this counts as holding ANY_WORD."""
ANY_WORD: Final = "*"

_MAX_WORD_LENGTH: Final = 200
_MIN_FILTER_BYTES: Final = 16
_FILTER_BYTES_PER_WORD: Final = 2
_AFTER_AN_ESCAPE: Final = re.compile(rb"\\[nrt]([A-Za-z_]\w*)")
_PATTERNS: Final = [sum(1 << bit for bit in bits) for bits in combinations(range(8), 3)]


class Standing(IntEnum):
    """How a file holds a word."""

    ABSENT = 0
    PLAIN = 1
    """Only between spaces, as in a sentence."""
    MARKED = 2
    """Somewhere next to a dot, a quote, a bracket or the like."""


class Span(NamedTuple):
    start: int
    end: int


class PackedWords(msgspec.Struct, array_like=True, frozen=True, gc=False):
    listed: bytes = b""
    """The marked words, a line feed, and the plain ones. Each has a space on both sides."""
    filter: bytes = b""
    """A Bloom filter of them. Its length is a power of two."""
    spans: bytes = b""
    """Where in the text they stand. Without spans, they are the words of the whole text."""

    def standing(self, word: str) -> Standing:
        at = self.listed.find(b" %b " % word.encode(errors="replace"))
        if at < 0:
            return Standing.ABSENT
        return Standing.PLAIN if self.listed.find(b"\n", 0, at) >= 0 else Standing.MARKED

    def all(self) -> list[str]:
        return self.listed.decode().split()

    def offsets(self) -> Sequence[int]:
        """The start and the end of each span in turn, ascending."""
        return array("I", decompress(self.spans))


NO_WORDS: Final = PackedWords()


def searchable_words(text: bytes) -> frozenset[str]:
    """Those that a whole-word search finds, and those that it would once escapes such as `\\n` are read."""
    return words(text).union(map(bytes.decode, _AFTER_AN_ESCAPE.findall(text))) if b"\\" in text else words(text)


def words_of_text(text: bytes) -> PackedWords:
    marked, plain = _by_standing(text)
    return _packed(marked, plain) if len(marked) + len(plain) <= MAX_WORDS else any_words()


def any_words() -> PackedWords:
    return _packed([ANY_WORD], [])


def words_of_spans(source: bytes, spans: Iterable[tuple[int, int]]) -> PackedWords:
    ordered: list[tuple[int, int]] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not ordered or start >= ordered[-1][1]:  # code that could not be parsed may hold strings
            ordered.append((start, end))
    marked, plain = _by_standing(b'"%b"' % b'" "'.join([source[start:end] for start, end in ordered]))
    if not (marked or plain):
        return NO_WORDS
    return _packed(marked, plain, compress(array("I", chain.from_iterable(ordered)).tobytes()))


def probes(word: bytes) -> tuple[int, int, int]:
    """Two places in a filter, to be taken modulo its length, and the bits that a word sets at both."""
    first = crc32(word)
    second = (first * 0x9E3779B1 >> 16) & 0xFFFFFFFF
    return first, second, _PATTERNS[(first >> 20) % len(_PATTERNS)]


def _by_standing(text: bytes) -> tuple[list[str], list[str]]:
    pieces = set(text.split())
    marked = searchable_words(b" ".join([piece for piece in pieces if not piece.rstrip(b".,;:!?").isalnum()]))
    plain = words(b" ".join(pieces)) - marked
    return _names_among(marked), _names_among(plain)


def _names_among(found: Iterable[str]) -> list[str]:
    return sorted([word for word in found if not word[0].isdigit() and len(word) <= _MAX_WORD_LENGTH])


def _packed(marked: list[str], plain: list[str], spans: bytes = b"") -> PackedWords:
    listed = f" {' '.join(marked)} \n {' '.join(plain)} ".encode()
    size = max(_MIN_FILTER_BYTES, 1 << (_FILTER_BYTES_PER_WORD * (len(marked) + len(plain))).bit_length())
    bloom = bytearray(size)
    for first, second, bits in map(probes, listed.split()):
        bloom[first % size] |= bits
        bloom[second % size] |= bits
    return PackedWords(listed, bytes(bloom), spans)
