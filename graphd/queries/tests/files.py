"""The test files of an impact answer. It has little time, so this keeps to the walk and reads no text."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from graphd.facts.definitions import FIXTURE, INJECTED
from graphd.graph import Graph, hierarchy
from graphd.graph.dependents import dependents
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.tests import evidence, scoring
from graphd.queries.tests.evidence import Lead
from graphd.queries.tests.ranking import directness
from graphd.queries.tests.reach import Path
from graphd.queries.tests.suite import is_runnable, is_test, tests_within
from graphd.queries.walk import Tier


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
    scored = scoring.by_names(graph, list(best.values()))

    def place(each: scoring.Candidate) -> tuple[int, float, str]:
        file = each.path.symbol.file
        return directness(each.path), -each.score - 0.3 * math.log1p(counts[file]), file.path

    return [each.path.symbol.path for each in sorted(scored, key=place)]


def _tests_met(
    graph: Graph, origins: Sequence[Symbol], tiers: list[Tier], counts: Counter[SourceFile]
) -> Iterator[Path]:
    paths = {symbol: Path(symbol, symbol) for symbol in origins}
    for tier in tiers:
        graph.checkpoint()
        crowds = Counter([via for via, _ in tier.values()])
        alike: dict[tuple[SourceFile, Symbol, str], Path] = {}
        for symbol, (via, (_, edge, _)) in tier.items():
            if is_test(symbol):
                counts[symbol.file] += 1
                # A hub's tests are thousands, and those of one file that go the same way weigh the same.
                if (key := (symbol.file, via, edge)) not in alike:
                    alike[key] = _onward(paths, via, symbol, edge, crowds[via])
            else:
                paths[symbol] = _onward(paths, via, symbol, edge, crowds[via])
        yield from alike.values()
    waiting = [path for symbol, path in paths.items() if not path.length or symbol.file.is_test_code]
    for position, path in enumerate(waiting):
        if not position % 32:
            graph.checkpoint()
        if is_test(path.symbol) and not path.length:
            yield path
        for lead in _beside(graph, path.symbol):
            if is_test(lead.symbol):
                yield path.extended(lead)
            elif lead.symbol not in paths and lead.symbol.file.is_test_code:
                paths[lead.symbol] = path.extended(lead)
                waiting.append(paths[lead.symbol])


def _onward(paths: dict[Symbol, Path], via: Symbol, symbol: Symbol, edge: str, crowd: int) -> Path:
    way = evidence.way_of(via, edge, symbol)
    return (paths.get(via) or Path(via, via)).extended(Lead(symbol, way.weight, way), crowd)


@memoised
def _beside(graph: Graph, symbol: Symbol) -> tuple[Lead, ...]:
    """The test code that a symbol serves beyond the walk. One test stands for each file."""
    file = symbol.file
    graph.file(file.path)
    leads: list[Lead] = []
    if is_test(symbol):
        return ()
    if symbol.flags & INJECTED or not file.is_test_code:
        leads += evidence.probable_leads(graph, symbol)
    if evidence.is_shared_set_up(symbol):
        leads += evidence.shared_set_up(graph, symbol)
    elif file.is_test_code:
        suite = symbol.parent if symbol.flags & FIXTURE else symbol
        heirs = hierarchy.descendants(graph, suite) if suite is not None and suite.is_class else ()
        if own := [test for heir in heirs for test in islice(tests_within(heir), 1)]:
            leads += [Lead(test, evidence.SET_UP.weight, evidence.SET_UP) for test in own]
        elif file.may_hold_tests and (first := next(tests_within(file.symbols[0]), None)):
            leads.append(Lead(first, evidence.IN_SUITE.weight, evidence.IN_SUITE))
        else:
            leads += [Lead(user, evidence.REFERS.weight, evidence.REFERS) for user, _, _ in dependents(graph, symbol)]
    return tuple({lead.symbol.file if is_test(lead.symbol) else lead.symbol: lead for lead in reversed(leads)}.values())
