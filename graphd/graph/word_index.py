"""Which files hold a word outside code.

Postings for every word of the docs would take as much memory as the rest of the index, and as long to load. So each
file has a Bloom filter. Those of one length lie end to end, and one strided slice reads the same byte of them all.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from graphd.facts.packed import PackedFacts
from graphd.facts.words import Standing, probes


class _Shelf:
    """The filters of one length."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.filters = bytearray()
        self.paths: list[str] = []
        self.free_rows: list[int] = []

    def add(self, path: str, bloom: bytes) -> int:
        if not self.free_rows:
            self.paths.append(path)
            self.filters += bloom
            return len(self.paths) - 1
        row = self.free_rows.pop()
        self.paths[row] = path
        self.filters[row * self.width : (row + 1) * self.width] = bloom
        return row

    def remove(self, row: int) -> None:
        self.filters[row * self.width : (row + 1) * self.width] = bytes(self.width)
        self.free_rows.append(row)

    def candidates(self, first: int, second: int, bits: int) -> Iterator[str]:
        """All the files that hold the word with these probes, and about one in a hundred of the others."""
        one, other = (
            self.filters[place % self.width :: self.width].translate(_having(bits)) for place in (first, second)
        )
        both = (int.from_bytes(one) & int.from_bytes(other)).to_bytes(len(self.paths))
        row = both.find(1)
        while row >= 0:
            yield self.paths[row]
            row = both.find(1, row + 1)


@cache
def _having(bits: int) -> bytes:
    """A table that turns a byte into 1 if it has all the bits, and otherwise into 0."""
    return bytes(byte & bits == bits for byte in range(256))


class _Entry(NamedTuple):
    facts: PackedFacts
    row: int | None


class WordIndex:
    """With a `base`, its own files hide those of the same paths there."""

    def __init__(self, base: "WordIndex | None" = None) -> None:
        self._base = base
        self._entries: dict[str, _Entry] = {}
        self._shelves: dict[int, _Shelf] = {}

    def get(self, path: str) -> PackedFacts | None:
        if (entry := self._entries.get(path)) is not None:
            return entry.facts
        return None if self._base is None else self._base.get(path)

    def put(self, path: str, facts: PackedFacts | None) -> None:
        if (old := self._entries.pop(path, None)) is not None and old.row is not None:
            self._shelves[len(old.facts.words.filter)].remove(old.row)
        if facts is None:
            return
        bloom = facts.words.filter
        if bloom and len(bloom) not in self._shelves:
            self._shelves[len(bloom)] = _Shelf(len(bloom))
        self._entries[path] = _Entry(facts, self._shelves[len(bloom)].add(path, bloom) if bloom else None)

    def holding(self, word: str, in_code_alone: bool = False) -> dict[str, Standing]:
        below = {} if self._base is None else self._base.holding(word, in_code_alone)
        found = {path: standing for path, standing in below.items() if path not in self._entries}
        sought = probes(word.encode(errors="replace"))
        for shelf in self._shelves.values():
            for path in shelf.candidates(*sought):
                words = self._entries[path].facts.words
                if (words.spans or not in_code_alone) and (standing := words.standing(word)):
                    found[path] = standing
        return found
