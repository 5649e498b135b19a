"""Routes that a framework puts together itself: from where files lie, or from its `Setting`s."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from graphd.facts.wires import ROUTE, Offering, Setting
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import offerings_in, wired_files


class FileRoute(NamedTuple):
    handlers: Sequence[Symbol]
    path: str
    style: str
    verbs: tuple[str, ...] = ()
    root: str = ""
    """The path of a file at the top of its application, such as the manifest."""
    wire: Offering | None = None
    """The one that declares it, if any does."""


class FileRoutes(NamedTuple):
    homes: str
    """A regular expression that is found in the path of every file with such a handler. Empty if wires offer them."""
    find: Callable[[Graph], Iterable[FileRoute]]


def homes_of(routes: Iterable[FileRoutes]) -> re.Pattern[str] | None:
    patterns = [f"(?:{one.homes})" for one in routes if one.homes]
    return re.compile("|".join(patterns)) if patterns else None


def settings(graph: Graph) -> Iterator[tuple[SourceFile, Offering, Setting]]:
    for file in wired_files(graph, ROUTE):
        yield from ((file, wire, wire.says) for wire in offerings_in(graph, file) if isinstance(wire.says, Setting))
