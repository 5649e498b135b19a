"""Finding tests, fixtures and entry points by the conventions that name or mark them."""

import re
from collections.abc import Iterable, Mapping


class Roles:
    """A table from conventions to the flags that they give a definition, such as TEST, FIXTURE and ENTRY."""

    def __init__(self, names: Mapping[str, int] | None = None, markers: Mapping[str, int] | None = None) -> None:
        """A key of `names` is a pattern for the whole name. One of `markers` lists annotations between spaces."""
        self._names = [(re.compile(pattern), flags) for pattern, flags in (names or {}).items()]
        self._any_name = re.compile("|".join(f"(?:{pattern})" for pattern in names or ()) or "(?!)")
        self._markers = {marker: flags for listed, flags in (markers or {}).items() for marker in listed.split()}

    def of(self, name: str, markers: Iterable[str] = ()) -> int:
        """The flags of the first pattern that the name fits, with those of all its annotations or decorators."""
        flags = 0
        if self._any_name.fullmatch(name):  # most names fit none, and one search tells
            flags = next(found for pattern, found in self._names if pattern.fullmatch(name))
        for marker in markers:
            flags |= self._markers.get(marker, 0)
        return flags
