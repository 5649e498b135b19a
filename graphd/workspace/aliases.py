"""Where git's spelling of a path need not be the disk's.

On a disk that ignores case, `mv a.py A.py` is no change to git, though it breaks every import. With
`core.precomposeunicode`, git spells in NFC a name that the disk lists in NFD.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from pathlib import Path

from graphd.protocol.spelling import Spelling, composed, folded
from graphd.workspace.git import Repository


class Aliases:
    def __init__(self, root: Path, repository: Repository, settings: dict[str, str]) -> None:
        self._root = root
        self.ignores_case = os.path.lexists(repository.top / ".GIT")
        self._composes = settings.get("core.precomposeunicode", "no").lower() in ("", "true", "yes", "on", "1")
        self.exist = self.ignores_case or self._composes
        self.key: Callable[[str], str] = folded if self.ignores_case else composed if self._composes else str
        """The same for all spellings of a path."""

    def set_of(self, paths: Set[str]) -> Set[str]:
        """It also contains their other spellings."""
        return _AnySpelling(paths, self.key) if self.exist else paths

    def defeat_pathspecs(self, paths: Iterable[str]) -> bool:
        """Git matches another spelling only in ASCII."""
        return self.exist and not all(map(str.isascii, paths))

    def decomposed(self, paths: Collection[str]) -> dict[str, str]:
        """The disk's spelling of those of git's paths that differ from it in normalisation alone."""
        if not self._composes:
            return {}
        spelling = Spelling(self._root, composed)
        return {path: listed for path in paths if not path.isascii() and (listed := spelling.like(path)) != path}


class _AnySpelling(Set[str]):
    def __init__(self, paths: Set[str], key: Callable[[str], str]) -> None:
        self._paths, self._key = paths, key
        self._keys = set(map(key, paths))

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self._key(path) in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
