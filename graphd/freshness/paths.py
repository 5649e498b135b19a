"""Paths are relative to the root, which is the empty string.

They are always normalised, so these are several times faster than their namesakes in `posixpath`.
"""

from collections.abc import Collection, Iterator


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


def nearest_to(path: str, others: Collection[str]) -> list[str]:
    """Those of the others that have the most folders in common with it."""
    folders = set(directories_above(path))
    shared = {other: len(folders.intersection(directories_above(other))) for other in others}
    most = max(shared.values(), default=0)
    return [other for other, count in shared.items() if count == most]
