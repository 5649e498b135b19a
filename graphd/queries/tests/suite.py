"""What counts as a test, and how each is run."""

from collections.abc import Iterator
from typing import NamedTuple

from graphd.facts.definitions import TEST, Kind
from graphd.facts.language import Declared
from graphd.graph import Graph, hierarchy
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol


def is_test(symbol: Symbol) -> bool:
    return bool(symbol.flags & TEST) and symbol.file.may_hold_tests


def is_test_code(symbol: Symbol) -> bool:
    """A test, or something that only serves tests."""
    return symbol.file.is_test_code or is_test(symbol)


def tests_within(scope: Symbol) -> Iterator[Symbol]:
    waiting = [scope]
    for each in waiting:
        if is_test(each):
            yield each.owner
        else:
            waiting += [member for named in each.members.values() for member in named]


class _Inherited(NamedTuple):
    """A test as a class that inherits it has it."""

    name: str
    kind: Kind
    flags: int
    path: str
    parent: Declared | None
    dotted_name: str


def as_run(graph: Graph, test: Symbol) -> Declared:
    """The test under a class that the runner collects, where its own is only a mixin."""
    owner = lineage.class_of(graph, test.parent)
    if owner is None or _is_collected(graph, owner):
        return test
    for heir in hierarchy.descendants(graph, owner)[1:]:
        if heir.file.may_hold_tests and _is_collected(graph, heir):
            return _Inherited(test.name, test.kind, test.flags, heir.path, heir, f"{heir.dotted_name}.{test.name}")
    return test


def _is_collected(graph: Graph, symbol: Symbol) -> bool:
    found = lineage.of(graph, symbol)
    return symbol.file.language.collects(symbol, has_foreign_base=found.foreign_from is not None)
