"""The values that no longer are what the code around them takes for granted."""

from collections.abc import Iterator

from graphd.facts.demands import Demand
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve.rules import Fault
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import SourceFile
from graphd.queries.breaks.doubts import Doubts
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.versions import Versions


def broken_demands(versions: Versions, doubts: Doubts) -> Iterator[Break]:
    graph = versions.now
    for path in sorted(_paths_in_doubt(versions, doubts)):
        graph.checkpoint()
        if (file := graph.body(path)) is None:
            continue
        for demand, faults in _unmet(graph, path):
            if new := _new_among(versions, file, demand, faults):
                fault = next((fault for fault in new if fault.is_sure), new[0])
                holder = file.symbols[demand.holder].owner
                if demand.kind == "forward" and versions.has_same_text(holder):
                    fault = fault._replace(is_sure=True)  # the older signature shows how many results there are
                yield Break(fault, holder, demand.name, demand.line, demand.column, "references")


def _paths_in_doubt(versions: Versions, doubts: Doubts) -> set[str]:
    changed = [versions.later(change.after[0]) for change in doubts.redeclared if change.before and change.after]
    paths: set[str] = set()
    for symbol in dict.fromkeys([*changed, *doubts.reshaped]):
        versions.now.checkpoint()
        if symbol is not None and (rule := semantics_of(symbol.file).rules.demands) is not None:
            paths.update(rule.paths_in_doubt(versions.before, versions.earlier(symbol), versions.now, symbol))
    return paths


@memoised
def _unmet(graph: Graph, path: str) -> list[tuple[Demand, list[Fault]]]:
    file = graph.body(path)
    rule = None if file is None else semantics_of(file).rules.demands
    if file is None or rule is None:
        return []
    return [(demand, faults) for demand in rule.demands(graph, file) if (faults := rule.check(graph, file, demand))]


def _new_among(versions: Versions, file: SourceFile, demand: Demand, faults: list[Fault]) -> list[Fault]:
    """Those that the present code would not have among the older declarations."""
    rule = semantics_of(file).rules.demands
    earlier = demand._replace(
        value=versions.earlier_expression(file, demand.value),
        other=versions.earlier_expression(file, demand.other),
        holder=versions.earlier_scope(file.symbols[demand.holder]).index,
    )
    earlier_faults = None if rule is None else rule.check(versions.before, versions.older_file(file), earlier)
    if earlier_faults is None:  # nothing shows that the rule understands this code
        return []
    known = {fault.detail for fault in earlier_faults}
    return [fault for fault in faults if fault.detail not in known]
