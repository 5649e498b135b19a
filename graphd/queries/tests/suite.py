"""What counts as a test, and how each is run."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from graphd.facts.definitions import TEST, Kind
from graphd.facts.language import Declared, TestCase
from graphd.freshness.paths import name_of
from graphd.graph import Graph, hierarchy, users
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol


def is_test(symbol: Symbol) -> bool:
    return bool(symbol.flags & TEST) and symbol.file.may_hold_tests


def is_test_code(symbol: Symbol) -> bool:
    """A test, or something that only serves tests."""
    return symbol.file.is_test_code or is_test(symbol)


def is_runnable(graph: Graph, symbol: Symbol) -> bool:
    """A test, and not a function of the product that is only named like one."""
    if not is_test(symbol):
        return False
    file = symbol.file
    if file.language.tests.marks_tests:
        return True
    is_in_doubt = not symbol.parent_index and file.is_test_code and stem(file.path) in ("test", "tests")
    return not (is_in_doubt and _is_imported_by_the_product(graph, file.symbols[0]))


def stem(path: str) -> str:
    before_suffix, _, _ = name_of(path).rpartition(".")
    return before_suffix


@memoised
def _is_imported_by_the_product(graph: Graph, module: Symbol) -> bool:
    return any(not link.file.is_test_code for link in users.direct_links(graph, module))


def tests_within(scope: Symbol) -> Iterator[Symbol]:
    waiting = [scope] if scope.file.may_hold_tests else []
    for symbol in waiting:  # the list grows meanwhile
        if is_test(symbol):
            yield symbol.owner
        else:
            waiting += chain.from_iterable(symbol.members.values())


class _Inherited(NamedTuple):
    """A test as a class that inherits it has it."""

    name: str
    kind: Kind
    flags: int
    path: str
    parent: Declared | None
    dotted_name: str


def as_run(graph: Graph, test: Symbol, way: Collection[Symbol]) -> list[TestCase]:
    """The test under each class that the runner collects it from, starting with those on its way to the change."""
    owner = lineage.class_of(graph, test.parent)
    if owner is None:
        return [_case(graph, test, test, None)]
    heirs = [heir for heir in hierarchy.descendants(graph, owner) if _runs(graph, heir, test)]
    if not heirs:
        return [_case(graph, test, test, owner)]
    on_the_way = {*way, *(symbol.parent for symbol in way)} - {owner}
    heirs.sort(key=lambda heir: heir not in on_the_way)
    return [_case(graph, test, test if heir is owner else _inherited(test, heir), heir) for heir in heirs]


def _case(graph: Graph, test: Symbol, declared: Declared, suite: Symbol | None) -> TestCase:
    has_foreign_base = suite is not None and lineage.of(graph, suite).has_foreign_base
    return TestCase(declared, test.file.language.tests.test_name(graph, declared), has_foreign_base)


def _inherited(test: Symbol, heir: Symbol) -> _Inherited:
    return _Inherited(test.name, test.kind, test.flags, heir.path, heir, f"{heir.dotted_name}.{test.name}")


def _runs(graph: Graph, heir: Symbol, test: Symbol) -> bool:
    """Whether the runner collects the class, and the class has this very test and not an override."""
    found = lineage.of(graph, heir)
    return (
        heir.file.may_hold_tests
        and not any(scope.kind in ("function", "method") for scope in heir.ancestors())
        and next((base for base in found.ancestors if test.name in base.members), None) is test.parent
        and heir.file.language.tests.collects(heir, found.has_foreign_base)
    )
