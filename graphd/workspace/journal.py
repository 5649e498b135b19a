"""The paths of the last few changes, source or not, so that a diff need put only those to git again."""

from collections import deque
from collections.abc import Collection

_ROUNDS = 256
_PATHS = 256


class Journal:
    def __init__(self) -> None:
        self.epoch = 0
        self._entries: deque[tuple[int, frozenset[str]]] = deque(maxlen=_ROUNDS)
        self._unwatched: frozenset[str] = frozenset()

    def record(self, paths: Collection[str], unwatched: frozenset[str]) -> None:
        """The empty path stands for everything. What is `unwatched` counts as changed at all times."""
        self._unwatched = unwatched
        self._entries.append((self.epoch + 1, frozenset(paths if len(paths) <= _PATHS else [""])))
        self.epoch += 1

    def touched_since(self, epoch: int) -> set[str] | None:
        """None when anything may have changed. It may be called from another thread."""
        entries = self._entries.copy()
        if not entries or entries[0][0] > epoch + 1:
            return None
        touched = set(self._unwatched).union(*(paths for number, paths in entries if number > epoch))
        return None if "" in touched or len(touched) > _PATHS else touched
