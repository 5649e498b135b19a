"""Edges into files that are no code. Indexing records nothing for them: they are sought when a query asks."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import Final, NamedTuple

from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.symbols import SourceFile, Symbol

_SAMPLES: Final = re.compile(r"(?:^|/)(?:_*fixtures?_*|(?:test|sample)[-_]?data|tests?/(?:data|cases|samples))/")


def may_be_data(file: SourceFile) -> bool:
    """Among a test's samples, a source file may be read and not run."""
    return file.is_resource or (not file.is_manifest and is_a_sample(file.path))


def is_a_sample(path: str) -> bool:
    return _SAMPLES.search(path) is not None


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
