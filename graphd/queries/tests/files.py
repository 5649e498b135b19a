"""The test files of an impact answer. It has little time, so this keeps to the walk and reads no text."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final

from graphd.facts.definitions import CONSTRUCTOR, FIXTURE, INJECTED, TEST
from graphd.facts.keys import PASSES_ON, USES
from graphd.graph import Graph, hierarchy, links
from graphd.graph.dependents import dependents
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.tests import evidence, scoring
from graphd.queries.tests.evidence import Lead
from graphd.queries.tests.ranking import directness
from graphd.queries.tests.reach import Path
from graphd.queries.tests.suite import is_runnable, is_test, tests_within
from graphd.queries.walk import Tier

_SCORED_FILES: Final = 60
"""Past so many, names are not compared."""
_PER_TEST: Final = 0.3
"""What a file gains for each step in the logarithm of its number of tests."""
_WEIGHED_PER_FILE: Final = 2
"""A hub has thousands of tests. The nearest few of a file stand for the rest."""
_HELPERS_PER_CHECKPOINT: Final = 32


def ranked_test_files(graph: Graph, origins: Sequence[Symbol], tiers: list[Tier]) -> list[str]:
    """Each file is scored as its surest test, and gains a little for having many."""
    best: dict[SourceFile, Path] = {}
    counts: Counter[SourceFile] = Counter()
    for path in _tests_met(graph, origins, tiers, counts):
        file = path.symbol.file
        if (file not in best or best[file].weight < path.weight) and is_runnable(graph, path.symbol):
            best[file] = path
    if len(best) < 2:
        return [file.path for file in best]

    def order(path: Path, score: float) -> tuple[int, float, str]:
        file = path.symbol.file
        return directness(path), -score - _PER_TEST * math.log1p(counts.get(file, 0)), file.path

    paths = sorted(best.values(), key=lambda path: order(path, scoring.by_path(path)))
    scored = scoring.by_names(graph, paths[:_SCORED_FILES])
    scored.sort(key=lambda candidate: order(candidate.path, candidate.score))
    paths[:_SCORED_FILES] = [candidate.path for candidate in scored]
    return [path.symbol.path for path in paths]


class _Paths:
    """The walk's steps as paths, made only where they are asked for."""

    def __init__(self, tiers: list[Tier]) -> None:
        self._tiers = tiers
        self._crowds = Counter([step.via for tier in tiers[1:] for step in tier.values()])
        self._made: dict[Symbol, Path] = {}

    def of(self, symbol: Symbol) -> Path:
        if symbol not in self._made:
            self._made[symbol] = Path(symbol, symbol)
            for tier in self._tiers:
                if symbol in tier:
                    via = tier[symbol].via
                    way = evidence.way_of(via, tier[symbol].edge, symbol)
                    self._made[symbol] = self.of(via).extended(Lead(symbol, way.weight, way), self._crowds[via] or 1)
        return self._made[symbol]


def _tests_met(
    graph: Graph, origins: Sequence[Symbol], tiers: list[Tier], counts: Counter[SourceFile]
) -> Iterator[Path]:
    """Paths from the nearest few tests of each file. It also counts each file's tests into `counts`."""
    paths = _Paths(tiers)
    yield from (Path(symbol, symbol) for symbol in origins if is_test(symbol))
    helpers = list(origins)
    for tier in tiers:
        graph.checkpoint()
        direct_edges: set[tuple[SourceFile, str]] = set()
        for symbol in tier:
            file = symbol.file
            if symbol.flags & TEST and file.may_hold_tests:
                counts[file] = count = counts.get(file, 0) + 1
                # A file's first direct edge of each kind is always weighed, so that a call is not hidden by mentions.
                if tier is tiers[0] and (file, tier[symbol].edge) not in direct_edges:
                    direct_edges.add((file, tier[symbol].edge))
                    yield paths.of(symbol)
                elif count <= _WEIGHED_PER_FILE:
                    yield paths.of(symbol)
            elif file in counts and symbol.flags & FIXTURE and _serves_its_file_alone(graph, symbol):
                continue
            elif file.is_test_code and _may_serve_unmet_tests(symbol, file in counts, tier is tiers[-1]):
                helpers.append(symbol)
    yield from _served(graph, helpers, paths)


def _may_serve_unmet_tests(helper: Symbol, is_file_met: bool, is_in_last_tier: bool) -> bool:
    if helper.flags & (FIXTURE | INJECTED):  # their tests may lie beyond the walk, or have no edge
        return True
    if helper.file.may_hold_tests:
        return not is_file_met
    return is_in_last_tier  # in any other tier, the walk has gone on to its users


def _serves_its_file_alone(graph: Graph, set_up: Symbol) -> bool:
    suite = set_up.parent
    if suite is None or not suite.is_class or set_up.flags & INJECTED:
        return False
    return not graph.is_held_by(PASSES_ON, suite.name, 1)


def _served(graph: Graph, helpers: list[Symbol], paths: _Paths) -> Iterator[Path]:
    """The tests beyond the walk that its fixtures, set-up and test helpers run for."""
    beyond: dict[Symbol, Path] = {}
    seen = set(helpers)
    counts: Counter[SourceFile] = Counter()
    for position, helper in enumerate(helpers):  # the list grows meanwhile
        if position % _HELPERS_PER_CHECKPOINT == 0:
            graph.checkpoint()
        for lead in _leads_beyond_walk(graph, helper):
            user = lead.symbol
            if is_test(user):
                counts[user.file] = count = counts.get(user.file, 0) + 1
                if count <= _WEIGHED_PER_FILE:
                    yield (beyond.get(helper) or paths.of(helper)).extended(lead)
            elif user not in seen and user.file.is_test_code:
                seen.add(user)
                beyond[user] = (beyond.get(helper) or paths.of(helper)).extended(lead)
                helpers.append(user)


@memoised
def _leads_beyond_walk(graph: Graph, symbol: Symbol) -> tuple[Lead, ...]:
    """The test code that a symbol serves beyond the walk. One test stands for each file."""
    file = symbol.file
    leads: list[Lead] = []
    if is_test(symbol):
        return ()
    if symbol.flags & INJECTED:
        leads += evidence.resolved_leads(graph, symbol)
    elif not file.is_test_code:
        leads += evidence.probable_leads(graph, symbol)
    if evidence.is_shared_set_up(graph, symbol):
        leads += evidence.shared_set_up(graph, symbol)
    elif file.is_test_code:
        suite = symbol.parent if symbol.flags & FIXTURE else symbol
        heirs = hierarchy.descendants(graph, suite) if suite is not None and suite.is_class else ()
        if first_tests := [test for heir in heirs for test in islice(tests_within(heir), 1)]:
            leads += [Lead(test, evidence.SET_UP.weight, evidence.SET_UP) for test in first_tests]
        elif file.may_hold_tests and (first := next(filter(is_test, file.symbols), None)):
            leads.append(Lead(first.owner, evidence.IN_SUITE.weight, evidence.IN_SUITE))
        else:
            leads += [Lead(user, evidence.REFERS.weight, evidence.REFERS) for user in _users(graph, symbol)]
    distinct: dict[SourceFile | Symbol, Lead] = {}
    for lead in reversed(leads):  # so that the first lead to a file or a helper is the one that stays
        distinct[lead.symbol.file if is_test(lead.symbol) else lead.symbol] = lead
    return tuple(distinct.values())


def _users(graph: Graph, helper: Symbol) -> list[Symbol]:
    """A method's name may be as common as `get`, so it is sought only in the files that name a class that has it."""
    owner = helper.parent
    if owner is None or not owner.is_class:
        return [dependent.symbol for dependent in dependents(graph, helper)]
    if helper.flags & CONSTRUCTOR:
        return _users(graph, owner.owner)
    heirs = hierarchy.descendants(graph, owner)
    near = {path for heir in heirs for path in (heir.path, *graph.holding(USES, heir.name))}
    paths = sorted(near.intersection(graph.holding(USES, helper.name)))
    found = (link for path in paths for link in links.in_file(graph, path, helper.name))
    return [user.owner for link in found if link.target and link.target.owner is helper for user in link.holders()]
