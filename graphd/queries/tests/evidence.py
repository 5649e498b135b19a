"""Signs that running one symbol runs another. The weak ones rank tests, and never become edges."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from operator import attrgetter
from typing import Final, NamedTuple

import msgspec

from graphd.facts.definitions import CONSTRUCTOR, ENTRY, FIXTURE, INJECTED, LOCAL, PROPERTY
from graphd.facts.keys import DECLARES, QUOTES, USES
from graphd.facts.resources import is_template
from graphd.freshness.paths import parent_of
from graphd.graph import Graph, hierarchy, links, users
from graphd.graph.dependents import dependents, split_dependents, through
from graphd.graph.links import Dispatch
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.set_up import files_served, is_set_up
from graphd.graph.symbols import Symbol
from graphd.queries.exposure.members import configured_class
from graphd.queries.ids import symbols_named
from graphd.queries.mentions.accessors import property_of
from graphd.queries.mentions.hits import files_mentioning, hits
from graphd.queries.possible import possible_links
from graphd.queries.tests import source
from graphd.queries.tests.suite import is_test, is_test_code, stem, tests_within
from graphd.queries.tests.weights import WAY_BIASES

GOOD: Final = 0.44
"""Weak evidence above this weight is nearly as good as an edge."""
_PER_CONDITION: Final = 0.65
"""What is left of a use's weight for each branch or loop around it."""
_MAX_CONDITIONS: Final = 3
_NOT_A_METHOD: Final = 0.2
"""What is left of a possible use's weight if the symbol is no method."""
_RIVAL_DAMPING: Final = 0.6
"""How fast a possible use loses weight as more methods have the name."""
_QUOTED_BY_CHANCE: Final = 0.1
"""What is left of a string's weight if a test has it and it names a method."""
_MAX_QUOTING_FILES: Final = 20
"""A name that more files have in a string is an ordinary word."""
_PREFIX: Final = re.compile(r"_?[a-z]+_")


class Way(NamedTuple):
    """A kind of evidence."""

    name: str
    wording: str
    weight: float
    """Roughly, the chance that running the one symbol runs the other."""
    bias: float
    """What it adds to the score of a test. It corrects the weight to fit recorded test runs."""
    is_weak: bool


def _resolved(name: str, wording: str, weight: float) -> Way:
    return Way(name, wording, weight, WAY_BIASES.get(name, 0.0), is_weak=False)


def _weak(name: str, wording: str, weight: float) -> Way:
    return Way(name, wording, weight, WAY_BIASES.get(name, 0.0), is_weak=True)


CALLS: Final = _resolved("calls", "calls {}", 0.9)
IMPLIES: Final = CALLS._replace(wording="implicitly calls {}")
CONSTRUCTS: Final = _resolved("constructs", "constructs an object with {}", 0.9)
READS: Final = _resolved("reads", "reads {}", 0.9)
REFERS: Final = _resolved("refers", "refers to {}", 0.6)
MENTIONS: Final = _resolved("mentions", "refers to {}", 0.2)
INHERITS: Final = _resolved("inherits", "inherits from {}", 0.7)
REQUESTS: Final = _resolved("requests", "requests {}", 0.9)
RENDERS: Final = _resolved("renders", "renders {}", 0.8)
LINKS: Final = _resolved("links", "links to {}", 0.01)
DISPATCHES: Final = _resolved("dispatches", "can dispatch to {}", 0.5)
OVERRIDES: Final = _resolved("overrides", "overrides {}", 0.05)
LOST: Final = _resolved("lost", "uses the deleted {}", 1.0)
STRANDED: Final = LOST._replace(wording="uses {}")

TAKES: Final = _weak("takes", "takes the fixture {}", 0.9)
PROBABLY_CALLS: Final = _weak("probably_calls", "probably calls {}", 0.85)
POSSIBLY_CALLS: Final = _weak("possibly_calls", "possibly calls {}", 0.4)
POSSIBLY_USES: Final = _weak("possibly_uses", "possibly uses {}", 0.1)
SET_UP: Final = _weak("set_up", "runs with the set-up {}", 0.8)
IN_SUITE: Final = _weak("in_suite", "belongs to {}", 0.6)
IN_FILE: Final = _weak("in_file", "is in {}", 0.1)
ENCLOSES: Final = _weak("encloses", "defines {}", 0.7)
HAS_HOOK: Final = _weak("has_hook", "may implicitly call {}", 0.45)
HAS_SETTING: Final = _weak("has_setting", "lets a library read {}", 0.6)
HAS_STAND_IN: Final = _weak("has_stand_in", "has the method {}", 0.6)
HAS_METHOD: Final = _weak("has_method", "has the method {}", 0.08)
QUOTING: Final = _weak("quoting", "has a string that may name {}", 0.4)
IN_A_TAG: Final = _weak("in_a_tag", "has a tag that may read {}", 0.7)
NAMED_AFTER: Final = _weak("named_after", "is named after {}", 0.1)
REGISTERS: Final = _weak("registers", "registers {}", 0.2)
HOLDS: Final = _weak("holds", "holds {}", 0.01)
LOADS: Final = _weak("loads", "is in a module that loads {}", 0.1)
PASSED_ON: Final = _weak("passed_on", "may use a re-export of {}", 0.5)
IMPORTS: Final = _weak("imports", "imports {}", 0.3)

_PLAIN_WAYS: Final = {"calls": CALLS, "inherits": INHERITS, "requests": REQUESTS, "renders": RENDERS}


class Lead(msgspec.Struct, frozen=True, gc=False):
    """A symbol that may run another, how surely, and on what grounds."""

    symbol: Symbol
    weight: float
    way: Way
    line: int = 0


def way_of(symbol: Symbol, edge: str, user: Symbol) -> Way:
    """The way that a resolved edge from `user` to `symbol` stands for."""
    if edge in _PLAIN_WAYS:
        return _PLAIN_WAYS[edge]
    if edge == "dispatch":
        return CONSTRUCTS if symbol.flags & CONSTRUCTOR else DISPATCHES
    if edge != "references":
        return OVERRIDES
    if symbol.flags & INJECTED:
        return TAKES
    if symbol.flags & PROPERTY or symbol.kind in ("variable", "field"):
        return READS
    if symbol.kind == "method" and symbol.name in semantics_of(symbol.file).operations.concerning:
        return IMPLIES
    # Outside tests, a class that a function names without calling it is mostly a type.
    return MENTIONS if symbol.is_class and user.kind in ("function", "method") and not is_test_code(user) else REFERS


def _lead(graph: Graph, user: Symbol, way: Way, line: int, share: float = 1.0) -> Lead:
    conditions = 0 if is_test_code(user) else len(source.conditions(graph, user, line))
    return Lead(user, way.weight * share * _PER_CONDITION ** min(conditions, _MAX_CONDITIONS), way, line)


def _leads(symbols: Iterable[Symbol], way: Way) -> Iterator[Lead]:
    return (Lead(symbol, way.weight, way) for symbol in dict.fromkeys(symbols))


@memoised
def resolved_leads(graph: Graph, symbol: Symbol) -> tuple[Lead, ...]:
    """All but the `shared_leads`."""
    leads = []
    callers: dict[Symbol, int] | None = None
    for dependent in split_dependents(graph, symbol).own:
        user, edge = dependent.symbol, dependent.edge
        line = graph.line(user, dependent.offset)
        if edge == "overrides":
            # That edge hides the call that an override makes to its base.
            if callers is None:
                callers = _callers(graph, symbol)
            if user in callers:
                edge, line = "calls", callers[user]
            elif is_test(user):
                continue
        leads.append(_lead(graph, user, LINKS if dependent.is_last else way_of(symbol, edge, user), line))
    return tuple(leads)


def shared_leads(graph: Graph, symbol: Symbol, followed: set[Dispatch]) -> list[Lead]:
    """The many calls that a method shares with other overrides, but for those `followed`, to which it adds them."""
    fresh = [calls for calls in split_dependents(graph, symbol).shared if calls not in followed]
    followed.update(fresh)
    return [lead for calls in fresh for lead in _leads_through(graph, symbol, calls)]


def _leads_through(graph: Graph, symbol: Symbol, calls: Dispatch) -> Iterator[Lead]:
    for step in through(calls, symbol):
        graph.checkpoint()
        yield _lead(graph, step.symbol, way_of(symbol, step.edge, step.symbol), graph.line(step.symbol, step.offset))


def _callers(graph: Graph, symbol: Symbol) -> dict[Symbol, int]:
    """Each with the line of a call."""
    calls = (link for link in users.direct_links(graph, symbol) if link.kind == "calls")
    return {user.owner: line for link in calls for user, line in link.lines(graph)}


@memoised
def all_leads(graph: Graph, symbol: Symbol, with_shared: bool) -> tuple[Lead, ...]:
    """The surest lead, resolved or weak, from each symbol that may run this one. See `possible_links` for the flag."""
    best = {lead.symbol: lead for lead in resolved_leads(graph, symbol)}
    for weak_leads in (partial(_possible, with_shared=with_shared), set_up, _surrounding, _loading, _quoting):
        for lead in weak_leads(graph, symbol):
            if lead.symbol not in best or best[lead.symbol].weight < lead.weight:
                best[lead.symbol] = lead
    return tuple(best.values())


@memoised
def probable_leads(graph: Graph, symbol: Symbol) -> tuple[Lead, ...]:
    """The calls on what a fixture gives."""
    found = (link for link in possible_links(graph, symbol) if link.likely is symbol)
    return tuple(_leads((user.owner for link in found for user in link.holders()), PROBABLY_CALLS))


def _possible(graph: Graph, symbol: Symbol, with_shared: bool) -> Iterator[Lead]:
    """Uses of the symbol's name on a receiver whose type is not known."""
    if symbol.flags & INJECTED or not (found := possible_links(graph, symbol)):
        return
    yield from probable_leads(graph, symbol)
    rivals = len(hierarchy.methods_named(graph, symbol.file.language, symbol.name))
    share = (1.0 if symbol.kind == "method" else _NOT_A_METHOD) / max(1, rivals) ** _RIVAL_DAMPING
    bases = {base.owner for definition in symbol.definitions() for base in hierarchy.overridden(graph, definition)}
    if not with_shared:
        found = [*possible_links(graph, symbol, with_shared), *filter(attrgetter("likely"), found)]
    for link in found:
        if link.likely is None or link.likely in bases:
            way = POSSIBLY_CALLS if link.kind == "calls" or symbol.flags & PROPERTY else POSSIBLY_USES
            yield from (_lead(graph, user.owner, way, line, share) for user, line in link.lines(graph))


def set_up(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """The tests that a piece of test code runs for, although they do not name it."""
    if _runs_unasked(graph, symbol) and (scope := symbol.parent) is not None:
        scopes = hierarchy.descendants(graph, scope) if scope.is_class else (scope,)
        yield from _leads((test for served in scopes for test in _tests_run_by(graph, served)), SET_UP)
    elif symbol.file.may_hold_tests and not is_test(symbol) and (symbol.members or symbol.is_class):
        yield from _leads(_tests_run_by(graph, symbol), IN_SUITE if symbol.index else IN_FILE)


def _runs_unasked(graph: Graph, symbol: Symbol) -> bool:
    """Set-up does, and so does a fixture that takes the place of one that other fixtures ask for."""
    if symbol.flags & FIXTURE or not symbol.flags & INJECTED:
        return bool(symbol.flags & FIXTURE)
    for rival, found in links.named(graph, symbol.file.language, symbol.name).by_target.items():
        is_further_out = symbol.path.startswith(parent_of(rival.path)) and (
            not rival.file.may_hold_tests or (rival.file is symbol.file and not rival.parent_index)
        )
        takers = (taker for link in found for taker in link.holders() if taker is not symbol)
        if rival is not symbol and is_further_out and any(taker.flags & INJECTED for taker in takers):
            return True
    return False


def _tests_run_by(graph: Graph, scope: Symbol) -> Iterator[Symbol]:
    """Its own tests and, for a class, those that it inherits."""
    holders = lineage.of(graph, scope).ancestors if scope.is_class else (scope,)
    for holder in holders:
        yield from tests_within(holder)


def is_shared_set_up(graph: Graph, symbol: Symbol) -> bool:
    """Set-up at the top of a file that has no tests of its own, such as a `conftest.py`, or a runner's."""
    return _is_a_shared_fixture(graph, symbol) or is_set_up(graph, symbol)


def _is_a_shared_fixture(graph: Graph, symbol: Symbol) -> bool:
    return not symbol.parent_index and not symbol.file.may_hold_tests and _runs_unasked(graph, symbol)


@memoised
def shared_set_up(graph: Graph, fixture: Symbol) -> tuple[Lead, ...]:
    """The tests of the files that a fixture serves unasked."""
    tests, served = fixture.file.language.tests, files_served(graph, fixture)
    if not served and _is_a_shared_fixture(graph, fixture):
        paths = [path for path in graph.paths_below(parent_of(fixture.path)) if tests.runs_tests_from(path)]
        served = [path for path in paths if fixture.path in tests.fixture_files(graph, path)]
    modules = [definitions[0] for path in served if (definitions := graph.definitions(path))]
    return tuple(_leads((test for module in modules for test in tests_within(module)), SET_UP))


def _surrounding(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """Whatever uses the definition around a symbol may run the symbol too."""
    parent = symbol.parent
    if parent is None:
        yield from _leads((link.file.symbols[0] for link in users.direct_links(graph, symbol)), IMPORTS)
    elif is_test(symbol) or symbol.flags & (FIXTURE | INJECTED):
        return
    elif (configured := configured_class(graph, symbol)) is not None:
        yield from _leads([configured], HAS_SETTING)
    elif (owner := lineage.class_of(graph, parent)) is not None:
        if owner.file.is_library:
            return
        if symbol.flags & ENTRY and not symbol.flags & CONSTRUCTOR:
            yield from _leads([owner.owner], HAS_HOOK)
        elif not symbol.file.is_test_code:
            yield from _leads([owner.owner], HAS_METHOD)
        elif not any(is_test(user.symbol) and user.symbol.parent is parent for user in dependents(graph, symbol)):
            # A helper that its suite's tests call by name runs for those alone.
            yield from _leads([owner.owner], HAS_STAND_IN)
    elif parent.owner.index:
        yield from _leads([parent.owner], ENCLOSES)
    elif not symbol.file.is_test_code:
        yield from _leads([parent.owner], REGISTERS if symbol.flags & ENTRY else HOLDS)


def _loading(graph: Graph, resource: Symbol) -> Iterator[Lead]:
    """A module may import a file that is no code for its effect, as with a style sheet, or only to pass it on."""
    steps = dependents(graph, resource) if resource.file.is_resource else ()
    using = {step.symbol.file for step in steps if step.symbol.index}
    for step in (step for step in steps if not step.symbol.index and not step.symbol.file.is_test_code):
        module = step.symbol
        top_level = [symbol for named in module.members.values() for symbol in named]
        if module.file not in using:
            yield from _leads((symbol.owner for symbol in top_level if symbol.is_symbol), LOADS)
        aliases = {symbol.name for symbol in top_level if symbol.kind == "alias" and not symbol.flags & LOCAL}
        line = "".join(source.lines(graph, module.path)[graph.line(module, step.offset) - 1 :][:1])
        for name in sorted(aliases.intersection(re.findall(r"[\w$]+", line))):
            files = [
                file for path in graph.holding(USES, name, module.file.language.family) if (file := graph.body(path))
            ]
            for file in files if len(files) <= _MAX_QUOTING_FILES else ():
                holders = (holder for use in graph.uses(file, name) for holder, _ in use.sites.places())
                yield from _leads((file.symbols[holder].owner for holder in holders), PASSED_ON)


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
        # Counting through `body` records a read of every file: one that drops the name may bring the count down.
        if len([path for path in paths if graph.body(path)]) > _MAX_QUOTING_FILES:
            continue
        for path in paths:
            for user, line in source.quoting(graph, path, name).items():
                share = _QUOTED_BY_CHANCE if symbol.kind == "method" and is_test_code(user) else 1
                yield _lead(graph, user, QUOTING, line, share / len(paths) ** 0.5)


def in_tags(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """A template reads members of whatever it is given, and nothing says what type that has."""
    if symbol.kind not in ("method", "field") or is_test_code(symbol):
        return
    found = [
        hit
        for name in filter(None, (symbol.name, property_of(symbol)))
        for path in filter(is_template, files_mentioning(graph, name))
        for hit in hits(graph, path, name)
        if hit.is_in_a_tag and hit.qualifier
    ]
    for hit in found:
        # `check.name` is more likely of a `Check` than `user.name` is.
        is_likely = symbol.parent is not None and hit.qualifier[-1].casefold() in symbol.parent.name.casefold()
        rivals = 1 if is_likely else len(symbols_named(graph, symbol.name)) + 1
        for template in graph.definitions(hit.path)[:1]:
            yield Lead(template, IN_A_TAG.weight / rivals, IN_A_TAG, hit.line)


def named_after(graph: Graph, symbol: Symbol) -> Iterator[Lead]:
    """The tests and suites that are named after a symbol, as `test_price` and `PriceTest` are after `price`."""
    if not (name := symbol.name.strip("_")) or is_test_code(symbol):
        return
    title = name[0].upper() + name[1:]
    for spelled in (f"test_{name}", f"test{title}", f"Test{title}", f"{title}Test", f"{title}Tests"):
        if graph.has_key(DECLARES, spelled):
            family = symbol.file.language.family
            scopes = [scope for scope in symbols_named(graph, spelled) if scope.file.language.family == family]
            yield from _leads((test for scope in scopes for test in tests_within(scope)), NAMED_AFTER)
