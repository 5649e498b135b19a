"""Signs that running one symbol runs another. The weak ones rank tests, and never become edges."""

import re
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

import msgspec

from graphd.facts.definitions import CONSTRUCTOR, ENTRY, FIXTURE, INJECTED, PROPERTY
from graphd.facts.keys import DECLARES, QUOTES
from graphd.graph import Graph, hierarchy, users
from graphd.graph.dependents import dependents
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.queries.ids import symbols_named
from graphd.queries.possible import possible_links
from graphd.queries.tests import source
from graphd.queries.tests.suite import is_test, is_test_code, stem, tests_within

GOOD: Final = 0.44
"""Weak evidence above this weight is nearly as good as an edge."""
_PER_CONDITION: Final = 0.65
_MAX_QUOTING_FILES: Final = 20
"""A name that more files have in a string is an ordinary word."""
_PREFIX: Final = re.compile(r"_?[a-z]+_")


class Way(NamedTuple):
    """A kind of evidence."""

    wording: str
    weight: float
    """Roughly, the chance that running the one symbol runs the other."""
    bias: float = 0.0
    """What it adds to the score of a test. It says how the weight fares against recorded test runs."""
    is_weak: bool = True


CALLS: Final = Way("calls {}", 0.9, is_weak=False)
CONSTRUCTS: Final = Way("constructs an object with {}", 0.9, is_weak=False)
READS: Final = Way("reads {}", 0.9, is_weak=False)
REFERS: Final = Way("refers to {}", 0.6, is_weak=False)
MENTIONS: Final = Way("refers to {}", 0.2, bias=-1.5, is_weak=False)
INHERITS: Final = Way("inherits from {}", 0.7, bias=-1.5, is_weak=False)
DISPATCHES: Final = Way("can dispatch to {}", 0.5, bias=-0.2, is_weak=False)
OVERRIDES: Final = Way("overrides {}", 0.05, bias=-1.0, is_weak=False)
LOST: Final = Way("uses the deleted {}", 1.0, is_weak=False)

TAKES: Final = Way("takes the fixture {}", 0.9, bias=0.6)
PROBABLY_CALLS: Final = Way("probably calls {}", 0.85, bias=0.3)
POSSIBLY_CALLS: Final = Way("possibly calls {}", 0.4, bias=-0.6)
POSSIBLY_USES: Final = Way("possibly uses {}", 0.1, bias=-1.2)
SET_UP: Final = Way("runs with the set-up {}", 0.8, bias=-0.4)
IN_SUITE: Final = Way("belongs to {}", 0.6, bias=0.9)
IN_FILE: Final = Way("is in {}", 0.1)
ENCLOSES: Final = Way("defines {}", 0.7, bias=0.8)
HAS_HOOK: Final = Way("may implicitly call {}", 0.45, bias=-0.8)
HAS_STAND_IN: Final = Way("has the method {}", 0.6, bias=-0.6)
HAS_METHOD: Final = Way("has the method {}", 0.08, bias=-0.9)
QUOTING: Final = Way("has a string that may name {}", 0.4, bias=-0.8)
NAMED_AFTER: Final = Way("is named after {}", 0.1, bias=-1.0)
REGISTERS: Final = Way("registers {}", 0.2, bias=-0.5)
HOLDS: Final = Way("holds {}", 0.01)
IMPORTS: Final = Way("imports {}", 0.3)


class Lead(msgspec.Struct, frozen=True, gc=False):
    """A symbol that may run another, how surely, and on what grounds."""

    symbol: Symbol
    weight: float
    way: Way
    line: int = 0


def way_of(symbol: Symbol, edge: str, user: Symbol) -> Way:
    if edge == "calls":
        return CALLS
    if edge == "dispatch":
        return CONSTRUCTS if symbol.flags & CONSTRUCTOR else DISPATCHES
    if edge != "references":
        return INHERITS if edge == "inherits" else OVERRIDES
    if symbol.flags & PROPERTY or symbol.kind == "variable":
        return READS
    # Outside tests, a class that a function names without calling it is mostly a type.
    return MENTIONS if symbol.is_class and user.kind in ("function", "method") and not is_test_code(user) else REFERS


def _lead(graph: Graph, user: Symbol, way: Way, line: int, share: float = 1.0) -> Lead:
    conditions = 0 if is_test_code(user) else len(source.conditions(graph, user, line))
    return Lead(user, way.weight * share * _PER_CONDITION ** min(conditions, 3), way, line)


def _each(symbols: Iterable[Symbol], way: Way) -> Iterator[Lead]:
    return (Lead(symbol, way.weight, way) for symbol in dict.fromkeys(symbols))


@memoised
def resolved_leads(graph: Graph, symbol: Symbol) -> tuple[Lead, ...]:
    leads = []
    callers: dict[Symbol, int] | None = None
    for each in dependents(graph, symbol):
        user, edge, line = each.symbol, each.edge, graph.line(each.symbol, each.offset)
        if edge == "overrides":
            # That edge hides the call that an override makes to its base.
            callers = _callers(graph, symbol) if callers is None else callers
            if user in callers:
                edge, line = "calls", callers[user]
            elif is_test(user):
                continue
        leads.append(_lead(graph, user, way_of(symbol, edge, user), line))
    return tuple(leads)


def _callers(graph: Graph, symbol: Symbol) -> dict[Symbol, int]:
    calls = (link for link in users.direct_links(graph, symbol) if link.kind == "calls")
    return {user.owner: line for link in calls for user, line in link.lines(graph)}


@memoised
def all_leads(graph: Graph, symbol: Symbol) -> tuple[Lead, ...]:
    weak = (_possible, set_up, _surrounding, _quoting)
    best = {lead.symbol: lead for lead in resolved_leads(graph, symbol)}
    for lead in (lead for kind in weak for lead in kind(graph, symbol)):
        if lead.symbol not in best or best[lead.symbol].weight < lead.weight:
            best[lead.symbol] = lead
    return tuple(best.values())


@memoised
def probable_leads(graph: Graph, symbol: Symbol) -> tuple[Lead, ...]:
    """The takers of a fixture, and the calls on what a fixture gives."""
    way = TAKES if symbol.flags & INJECTED else PROBABLY_CALLS
    found = (link for link in possible_links(graph, symbol) if link.likely is symbol)
    return tuple(_each((user.owner for link in found for user in link.holders()), way))


def _possible(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    if not (found := possible_links(graph, symbol)):
        return
    yield from probable_leads(graph, symbol)
    if symbol.flags & INJECTED:
        return
    rivals = len(hierarchy.methods_named(graph, symbol.file.language, symbol.name))
    share = (1.0 if symbol.kind == "method" else 0.2) / max(1, rivals) ** 0.6
    bases = {base.owner for each in symbol.definitions() for base in hierarchy.overridden(graph, each)}
    for link in found:
        if link.likely is None or link.likely in bases:
            way = POSSIBLY_CALLS if link.kind == "calls" or symbol.flags & PROPERTY else POSSIBLY_USES
            yield from (_lead(graph, user.owner, way, line, share) for user, line in link.lines(graph))


def set_up(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """The tests that a piece of test code runs for, although they do not name it."""
    if symbol.flags & FIXTURE and (scope := symbol.parent) is not None:
        scopes = hierarchy.descendants(graph, scope) if scope.is_class else (scope,)
        yield from _each((test for each in scopes for test in _tests_run_by(graph, each)), SET_UP)
    elif symbol.file.may_hold_tests and not is_test(symbol) and (symbol.members or symbol.is_class):
        yield from _each(_tests_run_by(graph, symbol), IN_SUITE if symbol.index else IN_FILE)


def _tests_run_by(graph: Graph, scope: Symbol) -> Iterator[Symbol]:
    for each in lineage.of(graph, scope).ancestors if scope.is_class else (scope,):
        yield from tests_within(each)


def is_shared_set_up(symbol: Symbol) -> bool:
    return bool(symbol.flags & FIXTURE) and not symbol.parent_index and not symbol.file.may_hold_tests


@memoised
def shared_set_up(graph: Graph, fixture: Symbol) -> tuple[Lead, ...]:
    """The tests of the files that a fixture serves unasked."""
    language, folder = fixture.file.language, fixture.path.rpartition("/")[0]
    paths = [path for path in graph.paths_below(folder) if language.tests.runs_tests_from(path)]
    served = [path for path in paths if fixture.path in language.tests.fixture_files(graph, path)]
    tops = [top for path in served for top in graph.definitions(path)[:1]]
    return tuple(_each((test for top in tops for test in tests_within(top)), SET_UP))


def _surrounding(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """Whatever uses the definition around a symbol may run the symbol too."""
    parent = symbol.parent
    if parent is None:
        yield from _each((link.file.symbols[0] for link in users.direct_links(graph, symbol)), IMPORTS)
    elif is_test(symbol) or symbol.flags & (FIXTURE | INJECTED):
        return
    elif (owner := lineage.class_of(graph, parent)) is not None:
        if owner.file.is_library:
            return
        if symbol.flags & ENTRY and not symbol.flags & CONSTRUCTOR:
            yield from _each([owner.owner], HAS_HOOK)
        elif not symbol.file.is_test_code:
            yield from _each([owner.owner], HAS_METHOD)
        elif not any(is_test(each.symbol) and each.symbol.parent is parent for each in dependents(graph, symbol)):
            # A helper that its suite's tests call by name runs for those alone.
            yield from _each([owner.owner], HAS_STAND_IN)
    elif parent.owner.index:
        yield from _each([parent.owner], ENCLOSES)
    elif not symbol.file.is_test_code:
        yield from _each([parent.owner], REGISTERS if symbol.flags & ENTRY else HOLDS)


def _quoting(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """A setting or reflection may reach a symbol by its name, or a method by a prefix such as `visit_`."""
    is_nested = symbol.parent is not None and symbol.parent.kind in ("function", "method")
    if is_nested or (is_test_code(symbol) and not symbol.is_class):
        return
    names = [symbol.name if symbol.index else stem(symbol.path)]
    if symbol.kind == "method" and (prefix := _PREFIX.match(symbol.name)):
        names.append(prefix[0])
    for name in names:
        paths = graph.holding(QUOTES, name, symbol.file.language.family)
        # Even where they are too many to follow, one that drops the name can change that.
        if len([path for path in paths if graph.body(path)]) <= _MAX_QUOTING_FILES:
            for path in paths:
                for user, line in source.quoting(graph, path, name).items():
                    is_chance = symbol.kind == "method" and is_test_code(user)
                    yield _lead(graph, user, QUOTING, line, (0.1 if is_chance else 1) / len(paths) ** 0.5)


def named_after(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    if not (name := symbol.name.strip("_")) or is_test_code(symbol):
        return
    title = name[0].upper() + name[1:]
    for spelled in (f"test_{name}", f"test{title}", f"Test{title}", f"{title}Test", f"{title}Tests"):
        if graph.has_key(DECLARES, spelled):
            found = [
                each
                for each in symbols_named(graph, spelled)
                if each.file.language.family == symbol.file.language.family
            ]
            yield from _each((test for each in found for test in tests_within(each)), NAMED_AFTER)
