"""explain_path: a shortest way by which one symbol depends on another."""

from collections.abc import Collection, Sequence
from typing import cast

from graphd.graph import Graph
from graphd.graph.dependents import Dependent, unseen_dependents
from graphd.graph.links import Dispatch
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.places import Step, Way
from graphd.queries.columns import Columns
from graphd.queries.ids import resolve_ids
from graphd.queries.packages.asked import resolve_with_packages
from graphd.queries.packages.users import first_steps
from graphd.queries.records import record_of


def explain_path(graph: Graph, source: str, target: str) -> Way:
    sources, unknown_source = resolve_ids(graph, [source])
    targets, packages, unknown_target = resolve_with_packages(graph, [target])
    answer: Way = {"path": [], "unresolved": [*unknown_source, *unknown_target]}
    if same := next((symbol for symbol in sources if symbol in targets), None):
        answer["path"] = [cast(Step, record_of(graph, same))]
    elif sources and (steps := _search(graph, set(sources), targets, list(first_steps(graph, packages).values()))):
        columns = Columns(graph)
        answer["path"] = [*(_step(graph, columns, step) for step in steps), cast(Step, record_of(graph, steps[-1].via))]
    return answer


def _search(
    graph: Graph, sources: Collection[Symbol], targets: Sequence[Symbol], first: list[Dependent]
) -> list[Dependent]:
    """It goes from the targets, since only that way are the edges of dispatch known. The steps start at a source."""
    reached: dict[Symbol, Dependent | None] = dict.fromkeys(targets)
    followed: set[Dispatch] = set()
    level = [*first, *(step for symbol in targets for step in unseen_dependents(graph, symbol, followed))]
    while level:
        if arrival := next((step for step in level if step.symbol in sources), None):
            steps = [arrival]
            while (onward := reached.get(steps[-1].via)) is not None:
                steps.append(onward)
            return steps
        following: list[Dependent] = []
        for step in level:
            if step.symbol not in reached and not step.is_last:
                graph.checkpoint()
                reached[step.symbol] = step
                following += unseen_dependents(graph, step.symbol, followed)
        level = following
    return []


def _step(graph: Graph, columns: Columns, step: Dependent) -> Step:
    line = graph.line(step.symbol, step.offset)
    text = columns.text(step.symbol.file, line)
    return {**record_of(graph, step.symbol), "edge": step.edge, "line": line, "text": text}
