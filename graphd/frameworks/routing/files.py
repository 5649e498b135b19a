"""Routes that a framework takes from where files lie."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from graphd.graph import Graph
from graphd.graph.symbols import Symbol


class FileRoute(NamedTuple):
    handler: Symbol
    path: str
    style: str
    verbs: tuple[str, ...] = ()
    root: str = ""
    """The path of a file at the top of its application, such as the manifest."""


class FileRoutes(NamedTuple):
    homes: str
    """A regular expression that is found in the path of every file with such a handler."""
    find: Callable[[Graph], Iterable[FileRoute]]


def homes_of(routes: Iterable[FileRoutes]) -> re.Pattern[str] | None:
    patterns = [f"(?:{one.homes})" for one in routes]
    return re.compile("|".join(patterns)) if patterns else None
