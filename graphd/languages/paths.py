"""Paths as every layout spells them: from the root, which is the empty string."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from graphd.facts.language import Files

_COPY: Final = re.compile(r"(?:^|/)_*(?:tests?|testdata|fixtures|mocks|examples?|vendor|third.party)_*(?:/|$)")


def joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(path: str) -> Iterator[str]:
    """The path itself, and then each directory above it."""
    yield path
    while path:
        yield (path := path.rpartition("/")[0])


def is_within(path: str, directory: str) -> bool:
    return not directory or f"{path}/".startswith(f"{directory}/")


def relative(path: str, directory: str) -> str:
    """A path within a directory, as seen from there."""
    return path.removeprefix(directory).removeprefix("/")


def beside(*file_names: str) -> Callable[[str], str | None]:
    """A function that gives the directory of a file with one of these names, and None for any other."""
    return lambda path: posixpath.dirname(path) if posixpath.basename(path) in file_names else None


def nearest(files: Files, directory: str, *names: str) -> str | None:
    """The path of the first of these files, in the directory or above it."""
    paths = (posixpath.join(above, name) for above in upwards(directory) for name in names)
    return next(filter(files.exists, paths), None)


def in_another_repository(files: Files, directory: str, homes: Iterable[str]) -> str | None:
    """Of the directories of like-named packages, the one whose releases the code in `directory` uses.

    Within one repository only its tools link packages. But whoever serves several as one root means them together.
    """
    others = [top for top in files.repositories() if not is_within(directory, top)]
    found = [home for home in homes for top in others if is_within(home, top) and not _COPY.search(relative(home, top))]
    return found[0] if len(found) == 1 else None
