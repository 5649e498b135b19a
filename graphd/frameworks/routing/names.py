"""From the name of a route, by which code makes its URL, to the handler."""

import re
from collections.abc import Sequence
from typing import Final

from graphd.facts.sites import CallShape
from graphd.facts.wires import Ask, Wire
from graphd.frameworks.routing.handlers import ToHandlers, targets_of
from graphd.frameworks.routing.matching import named
from graphd.frameworks.routing.table import Endpoint, Routing, Table, table_of
from graphd.graph import Graph
from graphd.graph.conventions import Target, links_into
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import HOLE, known_strings

ROUTE_NAME: Final = "route_name"
"""The kind of an `Ask` for a route's URL."""
_MAX_RENDERERS: Final = 64
_PARAMETER: Final = re.compile(r"\{(\w*)\}")


class RouteNames(ToHandlers):
    kind = ROUTE_NAME
    edge = "references"
    passes_arguments = True

    def __init__(self, routing: Routing) -> None:
        super().__init__(routing)
        self.methods = frozenset()

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        table, found = table_of(graph, self.routing), []
        for name in known_strings(graph, file, wire.says.name):
            for whole in _whole_names(graph, table, file.symbols[wire.holder].owner, name):
                tables = table.seen_from(file.symbols[wire.holder])
                endpoints = next(filter(None, (named(one, whole, file.path) for one in tables)), ())
                found += [Target(one.symbol, whole) for one in targets_of(graph, endpoints, None)]
        return found

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """The name may live on in a route whose handler is a library's, or whose name is computed."""
        names = table_of(graph, self.routing).by_name
        assert isinstance(wire.says, Ask)
        asked = known_strings(graph, file, wire.says.name)
        if not any(
            lost.label.endswith(name) for name in asked
        ):  # it was edited, perhaps to a library's route or a path
            is_a_name = bool(asked) and "/" not in asked[0] and asked[0] not in names
            return f"No route is known to be called `{asked[0]}`." if is_a_name else "", False
        if lost.symbol.file.is_resource and lost.label in names:  # only the route's template has gone
            return "", False
        own = lost.label.rpartition(":")[2].rpartition(".")[2]
        may_live_on = any(HOLE in name or name == own != lost.label for name in names) or lost.label in names
        return f"No route is called `{lost.label}` now.", not may_live_on

    def misfit(self, graph: Graph, wire: Wire, target: Target) -> tuple[str, bool] | None:
        """A default may fill a parameter, so it is never sure."""
        assert isinstance(wire.says, Ask)
        shape, endpoints = wire.says.shape, table_of(graph, self.routing).by_name.get(target.label, ())
        if shape is None or not endpoints or any(_fills(shape, endpoint) for endpoint in endpoints):
            return None
        return f"These arguments do not fit `{endpoints[0].path}`, which is now the path of `{target.label}`.", False

    def runs_target(self, file: SourceFile) -> bool:
        """A page that links to another does not run it. A test that makes a URL mostly goes on to request it."""
        return file.is_test_code


def _fills(shape: CallShape, endpoint: Endpoint) -> bool:
    names, given = _PARAMETER.findall(endpoint.path), set(shape.keywords)
    if shape.positional:
        return shape.positional == len(names)
    return given >= set(names) if endpoint.style.takes_a_query else given == set(names)


def _whole_names(graph: Graph, table: Table, asker: Symbol, name: str) -> list[str]:
    """One that starts with a dot is in the namespace of the route that is being served."""
    if not name.startswith("."):
        return [name]
    serving = [asker]
    for symbol in serving:  # a template is served by what renders it
        links = links_into(graph, symbol, ()) if symbol.file.is_resource and len(serving) < _MAX_RENDERERS else ()
        holders = dict.fromkeys(holder.owner for link in links if link.kind == "renders" for holder in link.holders())
        serving += [holder for holder in holders if holder not in serving]
    around = [own for symbol in serving for own in (symbol, *symbol.ancestors())]
    endpoints = [one for symbol in around for one in table.by_handler.get(symbol, ())]
    files = {symbol.file for symbol in serving}
    endpoints = endpoints or [one for one in table.endpoints if any(own.file in files for own in one.handlers)]
    found = sorted({(own.rpartition(".")[0] + name).lstrip(".") for one in endpoints for own in one.names})
    alike = [own for own in table.by_name if own.endswith(name)]
    return found or (alike if len(alike) == 1 else [])
