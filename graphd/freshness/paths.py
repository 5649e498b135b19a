"""Paths are relative to the root, which is the empty string.

They are always normalised, so these are several times faster than their namesakes in `posixpath`.
"""

from collections.abc import Iterator


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def join(directory: str, name: str) -> str:
    return f"{directory}/{name}" if directory else name


def directories_above(path: str) -> Iterator[str]:
    """From the nearest up to the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path
