"""Signs that running one symbol runs another. The weak ones rank tests, and never become edges."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from graphd.facts.definitions import CONSTRUCTOR, DECLARES, ENTRY, FIXTURE, PROPERTY, QUOTES
from graphd.graph import Graph, hierarchy, users
from graphd.graph.dependents import dependents
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.queries.possible import possible_links
from graphd.queries.tests.suite import is_test, tests_within

EDGE_WEIGHTS: Final = {"calls": 0.8, "dispatch": 0.5, "references": 0.6, "inherits": 0.6, "overrides": 0.2}
"""Roughly, the chance that running the dependent runs what it depends on."""
GOOD: Final = 0.4
"""Weak evidence above this weight is nearly as good as an edge."""


class Lead(NamedTuple):
    """A symbol that may run another, how surely, and on what grounds."""

    symbol: Symbol
    weight: float
    grounds: str = ""
    """Empty for a resolved edge."""


def edge_weight(symbol: Symbol, edge: str) -> float:
    is_sure = symbol.flags & (PROPERTY if edge == "references" else CONSTRUCTOR if edge == "dispatch" else 0)
    return EDGE_WEIGHTS["calls" if is_sure else edge]


def resolved_leads(graph: Graph, symbol: Symbol) -> list[Lead]:
    return [Lead(source, edge_weight(symbol, edge)) for source, edge, _ in dependents(graph, symbol)]


def set_up_leads(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """The tests that a piece of test code runs for, although they do not name it."""
    if symbol.flags & FIXTURE and (scope := symbol.parent) is not None:
        scopes = list(hierarchy.descendants(graph, scope)) if scope.is_class else [scope]
        if not scope.index and not symbol.file.may_hold_tests:
            scopes += _files_served_by(graph, symbol)
        inherited = [each for heir in scopes if heir.is_class for each in lineage.of(graph, heir).ancestors]
        tests = dict.fromkeys(test for each in (*scopes, *inherited) for test in tests_within(each))
        yield from (Lead(test, 0.7, f"runs after {symbol.name}") for test in tests)
    elif symbol.members and symbol.file.may_hold_tests and not is_test(symbol):
        weight, name = (0.5, symbol.name) if symbol.index else (0.2, "its file")
        yield from (Lead(test, weight, f"is part of {name}") for test in tests_within(symbol))


def _files_served_by(graph: Graph, fixture: Symbol) -> list[Symbol]:
    language, folder = fixture.file.language, fixture.path.rpartition("/")[0]
    paths = [path for path in graph.all_paths() if path.startswith(folder) and language.runs_tests_from(path)]
    served = [path for path in paths if fixture.path in language.fixture_files(graph, path)]
    return [top for path in served for top in graph.definitions(path)[:1]]


@memoised
def possible_leads(graph: Graph, symbol: Symbol) -> tuple[Lead, ...]:
    graph.file(symbol.path)
    found = possible_links(graph, symbol)
    if not found:
        return ()
    rivals = [path for path in graph.holding(DECLARES + symbol.name, symbol.file.language) if graph.file(path)]
    unsure = (0.4 if symbol.kind == "method" else 0.1) / max(1, len(rivals)) ** 0.7
    bases = {base.owner for each in symbol.definitions() for base in hierarchy.overridden(graph, each)}
    best: dict[Symbol, Lead] = {}
    for link in found:
        if link.likely is symbol:
            is_call = link.kind == "calls"
            weight, grounds = (
                0.75,
                f"calls {symbol.name} on a fixture" if is_call else f"takes the fixture {symbol.name}",
            )
        elif link.likely is None or link.likely in bases:
            weight = unsure if link.kind == "calls" or symbol.flags & PROPERTY else unsure / 3
            grounds = f"possibly calls {symbol.name}"
        else:
            continue
        for source, _, _ in link.each_site():
            if source.owner not in best or best[source.owner].weight < weight:
                best[source.owner] = Lead(source.owner, weight, grounds)
    return tuple(best.values())


def surrounding_leads(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """Whatever uses the definition around a symbol may run the symbol too."""
    parent = symbol.parent
    if parent is None:
        for link in users.direct_links(graph, symbol):
            yield Lead(link.file.symbols[0], 0.3, f"imports {symbol.path}")
    elif (owner := lineage.class_of(graph, parent)) is not None and not is_test(symbol):
        if symbol.flags & ENTRY and not symbol.flags & CONSTRUCTOR:
            yield Lead(owner.owner, 0.45, f"may call {symbol.name} implicitly, through {owner.name}")
        else:
            yield Lead(owner.owner, 0.2, f"uses the class {owner.name}")
    elif parent.owner.index:
        if not is_test(symbol):
            yield Lead(parent.owner, 0.7, f"runs {parent.owner.name}, which defines {symbol.name}")
    elif not symbol.file.is_test_code:
        yield Lead(parent.owner, 0.3 if symbol.flags & ENTRY else 0.1, f"loads {symbol.path}")


def quoting_leads(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    paths = graph.holding(QUOTES + symbol.name, symbol.file.language) if symbol.index else []
    for path in paths:
        if (file := graph.body(path)) is not None:
            yield Lead(file.symbols[0], 0.3 / len(paths), f"has {symbol.name} in a string")
