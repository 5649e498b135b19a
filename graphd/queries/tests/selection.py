"""The ranked tests of some symbols, as answers give them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import islice
from typing import Final

from graphd.facts.definitions import DECLARES, FIXTURE, INJECTED
from graphd.facts.language import Language, TestCase
from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.queries.ids import symbols_named
from graphd.queries.page import Answer
from graphd.queries.tests import evidence
from graphd.queries.tests.evidence import Lead
from graphd.queries.tests.ranking import Ranked, rank
from graphd.queries.tests.reach import Path, search, step
from graphd.queries.tests.suite import as_run, is_test, tests_within
from graphd.queries.walk import Step, Tier

_TESTS_RANKED_PER_FILE: Final = 2
"""Files are ordered by their best tests, so a hub's thousands need not all be scored."""
_NAMES_IN_A_REASON: Final = 3


def starts_of(origins: Iterable[Symbol], first_steps: Mapping[Symbol, Step] | None = None) -> list[Path]:
    starts = [Path(symbol, 1.0) for symbol in origins]
    return starts + [Path(symbol, 1.0, "", Path(via, 1.0)) for symbol, (via, _) in (first_steps or {}).items()]


def select(graph: Graph, starts: Sequence[Path], limit: int) -> Answer:
    guesses = [step(path, lead, 1) for path in starts if path.via is None for lead in _like_named(graph, path.symbol)]
    ranked = rank(search(graph, [*starts, *guesses]))
    cases: dict[Language, list[TestCase]] = {}
    tests = []
    for each in ranked[:limit]:
        language, runnable = each.test.file.language, as_run(graph, each.test)
        case = TestCase(runnable, language.test_name(graph, runnable))
        cases.setdefault(language, []).append(case)
        graph.body(each.test.path)
        tests.append({**each.test.record(), "reason": _reason(each), "run": case.run})
    commands = [line for language, own in cases.items() for line in language.test_commands(graph, own)]
    return {"tests": tests, "total": len(ranked), "commands": commands, "truncated": len(ranked) > limit}


def reaches_a_test(graph: Graph, symbol: Symbol) -> bool:
    """By resolved edges, or by evidence that is nearly as good."""
    waiting, seen = [symbol], {symbol}
    for each in waiting:
        graph.checkpoint()
        if is_test(each):
            return True
        weak = (
            *evidence.possible_leads(graph, each),
            *evidence.set_up_leads(graph, each),
            *evidence.surrounding_leads(graph, each),
        )
        leads = [*evidence.resolved_leads(graph, each), *(lead for lead in weak if lead.weight > evidence.GOOD)]
        fresh = [lead.symbol for lead in leads if lead.symbol not in seen]
        seen.update(fresh)
        waiting += fresh
    return False


def _like_named(graph: Graph, symbol: Symbol) -> Iterable[Lead]:
    name = symbol.name.strip("_")
    for spelled in (
        f"test_{name}",
        f"test{name[:1].upper()}{name[1:]}",
        f"Test{name[:1].upper()}{name[1:]}",
        f"{name}Test",
    ):
        if name and graph.has_key(DECLARES + spelled):
            for found in symbols_named(graph, spelled):
                if found.file.language is symbol.file.language:
                    yield from (Lead(test, 0.05, f"is named after {symbol.name}") for test in tests_within(found))


def _reason(ranked: Ranked) -> str:
    names = [each.symbol.dotted_name or each.symbol.path for each in ranked.path.steps()][1:]
    if not names:
        return "is itself changed"
    if ranked.path.grounds:
        reason = f"{ranked.path.grounds}" + ("" if len(names) == 1 else f", on the way to {names[-1]}")
    else:
        shown = names if len(names) <= _NAMES_IN_A_REASON else [names[0], f"{len(names) - 2} more", names[-1]]
        reason = "uses " + " > ".join(shown)
    return reason + ("; like-named" if ranked.is_like_named and "named" not in reason else "")


def ranked_test_files(graph: Graph, origins: Sequence[Symbol], tiers: list[Tier]) -> list[str]:
    """The same ranking, over the tests that a walk has met and those just beside it."""
    paths = {symbol: Path(symbol, 1.0) for symbol in origins}
    for tier in tiers:
        graph.checkpoint()
        crowds = Counter(via for via, _ in tier.values())
        for symbol, (via, (_, edge, _)) in tier.items():
            lead = Lead(symbol, evidence.edge_weight(via, edge))
            paths[symbol] = step(paths.get(via) or Path(via, 1.0), lead, crowds[via])
    met = [path for symbol, path in paths.items() if is_test(symbol)]
    for symbol, path in paths.items():
        leads: list[Lead] = []
        if symbol.flags & INJECTED or path.via is None:
            leads += [lead for lead in evidence.possible_leads(graph, symbol) if lead.weight > evidence.GOOD]
        if symbol.file.may_hold_tests and not is_test(symbol):
            leads += [Lead(test, 0.5, "is in the same file") for test in _first_test_near(symbol)]
        met += [step(path, lead, len(leads)) for lead in leads if is_test(lead.symbol)]
    by_file: dict[str, list[Path]] = {}
    for path in met:
        by_file.setdefault(path.symbol.path, []).append(path)
    best = [
        each for own in by_file.values() for each in nlargest(_TESTS_RANKED_PER_FILE, own, key=lambda path: path.weight)
    ]
    return list(dict.fromkeys(each.test.path for each in rank({path.symbol: [path] for path in reversed(best)})))


def _first_test_near(symbol: Symbol) -> list[Symbol]:
    """Set-up, a suite or a file's top level stands for the tests that it surrounds."""
    if not (symbol.flags & FIXTURE or symbol.members):
        return []
    scope = symbol.parent if symbol.flags & FIXTURE and symbol.parent else symbol
    return list(islice(tests_within(scope), 1))
