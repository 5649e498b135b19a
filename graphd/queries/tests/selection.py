"""The ranked tests of some symbols, as answers give them."""

from collections.abc import Iterable, Sequence

from graphd.facts.language import Language, NoCommand, TestCase
from graphd.graph import Graph
from graphd.graph.links import Dispatch
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.impact import ChosenTests, TestRecord, TestSelection
from graphd.queries.records import record_of
from graphd.queries.tests import evidence, scoring
from graphd.queries.tests.evidence import Lead
from graphd.queries.tests.ranking import rank
from graphd.queries.tests.reach import Path, search
from graphd.queries.tests.reasons import reason
from graphd.queries.tests.suite import as_run, is_runnable
from graphd.queries.walk import Tier


def starts_of(graph: Graph, origins: Iterable[Symbol], first_steps: Tier | None = None) -> list[Path]:
    """`first_steps` are uses that a diff concerns, although their target's text is gone or unchanged."""
    starts = [Path(symbol, symbol) for symbol in origins]
    for user, step in (first_steps or {}).items():
        is_there = step.via.kind == "package" or graph.file(step.via.path) is step.via.file
        way = evidence.STRANDED if is_there else evidence.LOST
        starts.append(Path(step.via, user).extended(Lead(user, way.weight, way)))
    return starts


def select(graph: Graph, starts: Sequence[Path], limit: int) -> TestSelection:
    resolved = search(graph, starts, weak=False).tests
    named = [
        path.extended(lead) for path in starts if not path.length for lead in evidence.named_after(graph, path.symbol)
    ]
    ranked = rank(scoring.by_everything(graph, search(graph, [*starts, *named], weak=True), resolved), resolved)
    cases: dict[Language, list[TestCase]] = {}
    listed_as: dict[TestCase, str] = {}
    tests: list[TestRecord] = []
    for choice in ranked[:limit]:
        graph.checkpoint()
        test = choice.path.symbol
        language, way = test.file.language, [step.symbol for step in choice.path.steps()]
        own = as_run(graph, test, way)
        listed_as.update(dict.fromkeys(own, test.id))
        cases.setdefault(language, []).extend(own)
        tests.append({**record_of(graph, test), "reason": reason(choice, resolved.get(test)), "run": own[0].run})
    lines = [line for language, own in cases.items() for line in language.tests.commands(graph, own)]
    commands = [line for line in lines if isinstance(line, str)]
    answer: TestSelection = {
        "tests": tests,
        "total": len(ranked),
        "commands": commands,
        "truncated": len(ranked) > limit,
    }
    if gaps := [line for line in lines if isinstance(line, NoCommand)]:
        reasons = {listed_as[case]: gap.reason for gap in gaps for case in gap.tests}
        answer["without_command"] = [{"id": test_id, "reason": why} for test_id, why in reasons.items()]
    return answer


def chosen_tests(graph: Graph, starts: Sequence[Path], limit: int) -> ChosenTests:
    """A selection as a part of another answer."""
    chosen = select(graph, starts, limit)
    part: ChosenTests = {"tests": chosen["tests"], "test_count": chosen["total"], "commands": chosen["commands"]}
    if "without_command" in chosen:
        part["without_command"] = chosen["without_command"]
    return part


def reaches_a_test(graph: Graph, symbol: Symbol) -> bool:
    """By resolved edges, or by evidence that is nearly as good."""
    waiting, seen = [symbol], {symbol}
    followed: set[Dispatch] = set()
    for reached in waiting:
        graph.checkpoint()
        if is_runnable(graph, reached) or evidence.is_shared_set_up(graph, reached):
            return True
        weak = (lead for lead in evidence.all_leads(graph, reached, False) if lead.way.weight > evidence.GOOD)
        resolved = (*evidence.resolved_leads(graph, reached), *evidence.shared_leads(graph, reached, followed))
        fresh = dict.fromkeys(lead.symbol for lead in (*resolved, *weak))
        waiting += [user for user in fresh if user not in seen]
        seen.update(fresh)
    return False
