"""Paths are relative to the root, which is the empty string."""

from collections.abc import Iterator


def directories_above(path: str) -> Iterator[str]:
    """From the nearest up to the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path
