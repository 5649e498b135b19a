"""The code that names a file which is no code, and which a diff has deleted or moved."""

from graphd.graph import Graph
from graphd.graph.dependents import dependents
from graphd.graph.resolve.rules import Fault
from graphd.graph.resources import file_uses
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.ties import Untied
from graphd.queries.diff_symbols import DiffSymbols


def users_of_lost_files(graph: Graph, changed: DiffSymbols) -> Untied:
    found = Untied()
    for gone, new_path in changed.lost_files.items():
        graph.checkpoint()
        found.steps += dependents(graph, gone)
        detail = f"{gone.path} has moved to {new_path}." if new_path else f"{gone.path} no longer exists."
        for link, is_sure in (loss for use in file_uses() for loss in use.losses(graph, gone)):
            fault = Fault("deleted", gone, detail, is_sure)
            sites = link.located(graph)
            found.breaks += [
                Break(fault, one.holder.owner, link.name, one.line, one.column, link.edge) for one in sites
            ]
    return found
