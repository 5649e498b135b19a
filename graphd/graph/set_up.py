"""What a test runner loads for tests that do not name it: its settings, set-up files and mocks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from graphd.facts.resources import PLAIN
from graphd.graph.graph import Graph
from graphd.graph.symbols import Symbol


class SetUp(ABC):
    families: tuple[str, ...]
    """Of the files that it knows. Settings that are no code have the family `plain`."""

    @abstractmethod
    def runs(self, graph: Graph, symbol: Symbol) -> bool:
        """For a file, or a symbol at its top. Every search for tests asks, so it must read little."""

    @abstractmethod
    def served(self, graph: Graph, symbol: Symbol) -> Sequence[str]:
        """The files for whose tests it `runs`."""

    def settings_in(self, text: bytes) -> object:
        """The runner's part of a manifest that holds much else."""
        return None


def is_set_up(graph: Graph, symbol: Symbol) -> bool:
    return not symbol.parent_index and any(one.runs(graph, symbol) for one in _of(symbol.file.language.family))


def files_served(graph: Graph, symbol: Symbol) -> list[str]:
    running = [one for one in _of(symbol.file.language.family) if not symbol.parent_index and one.runs(graph, symbol)]
    return [path for one in running for path in one.served(graph, symbol)]


def differ_in_settings(one: bytes, other: bytes) -> bool:
    """For two versions of a manifest."""
    return any(runner.settings_in(one) != runner.settings_in(other) for runner in _of(PLAIN.family))


@cache
def _of(family: str) -> Sequence[SetUp]:
    # As with conventions, they are found by name.
    return [one for one in import_module("graphd.frameworks").SET_UPS if family in one.families]
