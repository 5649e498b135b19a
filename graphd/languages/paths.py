"""Paths as every layout spells them: from the root, which is the empty string."""

import posixpath
from collections.abc import Iterator


def joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(path: str) -> Iterator[str]:
    """The path itself, and then each directory above it."""
    yield path
    while path:
        yield (path := path.rpartition("/")[0])
