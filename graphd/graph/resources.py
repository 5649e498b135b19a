"""Edges into files that are no code. Indexing records nothing for them: they are sought when a query asks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.symbols import SourceFile, Symbol


class Loss(NamedTuple):
    """Code that names a file which is gone."""

    link: Link
    is_sure: bool
    """It cannot be built or loaded without it."""


class FileUse(ABC):
    """One way in which code comes to such files. Both directions must give the same links."""

    @abstractmethod
    def links_from(self, graph: Graph, file: SourceFile) -> Iterable[Link]: ...

    @abstractmethod
    def links_to(self, graph: Graph, resource: Symbol) -> Iterable[Link]:
        """`resource` may be a `Graph.stand_in`."""

    def losses(self, graph: Graph, gone: Symbol) -> Iterable[Loss]:
        return ()


@cache
def file_uses() -> Sequence[FileUse]:
    # As with conventions, they are found by name.
    found: Sequence[FileUse] = import_module("graphd.frameworks").FILE_USES
    return found
