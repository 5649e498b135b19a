"""Names on disks that ignore case or Unicode normalisation, as a Mac's do.

There, a file opens under many spellings. The graph uses the one that its directory lists.
"""

import os
import unicodedata
from collections.abc import Callable


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """The same for all names that such a disk takes for one."""
    return name.lower() if name.isascii() else composed(unicodedata.normalize("NFD", name).casefold())


class Spelling:
    """Of the paths under a folder. It remembers what it has seen, so make one for each job."""

    def __init__(self, top: str | os.PathLike[str], key: Callable[[str], str] = folded) -> None:
        self._top = os.fspath(top).rstrip("/")
        self._key = key
        self._listings: dict[str, tuple[frozenset[str], dict[str, str]]] = {}
        self._paths: dict[str, str] = {}

    def of(self, path: str) -> str:
        """The listed spelling of what `path` opens. Whatever does not exist stays as it is."""
        spelled = typed = ""
        for name in path.split("/"):
            above, typed = typed, f"{typed}/{name}"
            if typed not in self._paths:
                if above and not os.path.isdir(self._top + spelled):
                    return spelled[1:] + path[len(above) - 1 :]
                self._paths[typed] = f"{spelled}/{self.name_in(spelled[1:], name)}"
            spelled = self._paths[typed]
        return spelled[1:]

    def name_in(self, directory: str, name: str) -> str:
        folder = f"{self._top}/{directory}"
        # One look rules out a disk that ignores case, and spares the listing.
        if name.isascii() and (name == name.swapcase() or not os.path.lexists(f"{folder}/{name.swapcase()}")):
            return name
        listed = self._listed(directory, name)
        return listed if listed == name or os.path.lexists(f"{folder}/{name}") else name

    def like(self, path: str) -> str:
        """The same for a path that need not open: each name gives way to a listed one with its key."""
        spelled = ""
        for name in path.split("/"):
            spelled += f"/{name if name.isascii() else self._listed(spelled[1:], name)}"
        return spelled[1:]

    def _listed(self, directory: str, name: str) -> str:
        if directory not in self._listings:
            try:
                found = os.listdir(f"{self._top}/{directory}")
            except (OSError, ValueError):
                found = []
            self._listings[directory] = frozenset(found), {self._key(entry): entry for entry in found}
        names, by_key = self._listings[directory]
        return name if name in names else by_key.get(self._key(name), name)


def real_path(path: str | os.PathLike[str]) -> str:
    """Absolute, free of links, and spelled as listed."""
    return "/" + Spelling("/").of(os.path.realpath(path)[1:])
