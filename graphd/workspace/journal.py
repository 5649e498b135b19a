"""The paths of the last few changes, source or not, so that a diff has to ask git again only about those."""

from collections import deque
from collections.abc import Collection
from typing import NamedTuple

_MAX_ENTRIES = 256
_MAX_PATHS = 256
"""More paths than this count as everything."""
_EVERYTHING = ""


class _Entry(NamedTuple):
    epoch: int
    paths: frozenset[str]


class Journal:
    def __init__(self) -> None:
        self.epoch = 0
        self._entries: deque[_Entry] = deque(maxlen=_MAX_ENTRIES)
        self._unwatched: frozenset[str] = frozenset()

    def record(self, paths: Collection[str], unwatched: frozenset[str]) -> None:
        """The empty path stands for everything. What is `unwatched` counts as changed at all times."""
        self._unwatched = unwatched
        if len(paths) > _MAX_PATHS:
            paths = [_EVERYTHING]
        self._entries.append(_Entry(self.epoch + 1, frozenset(paths)))
        self.epoch += 1

    def touched_since(self, epoch: int) -> set[str] | None:
        """None when anything may have changed. It may be called from another thread."""
        entries = self._entries.copy()
        if not entries or entries[0].epoch > epoch + 1:
            return None
        touched = set(self._unwatched).union(*(entry.paths for entry in entries if entry.epoch > epoch))
        return None if _EVERYTHING in touched or len(touched) > _MAX_PATHS else touched
