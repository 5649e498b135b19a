"""From the name of a route, by which code makes its URL, to the handler."""

from collections.abc import Sequence
from typing import Final

from graphd.facts.wires import Ask, Wire
from graphd.frameworks.routing.handlers import ToHandlers, targets_of
from graphd.frameworks.routing.matching import named
from graphd.frameworks.routing.table import table_of
from graphd.graph import Graph
from graphd.graph.conventions import Target
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import HOLE, known_strings

ROUTE_NAME: Final = "route_name"
"""The kind of an `Ask` for a route's URL."""


class RouteNames(ToHandlers):
    kind = ROUTE_NAME
    edge = "references"
    methods = frozenset()

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        table, found = table_of(graph, self.routing), []
        for name in known_strings(graph, file, wire.says.name):
            found += [Target(one.symbol, name) for one in targets_of(graph, named(table, name, file.path), None)]
        return found

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """The name may live on in a route whose handler is a library's, or whose name is computed."""
        names = table_of(graph, self.routing).by_name
        own = lost.label.rpartition(":")[2].rpartition(".")[2]
        may_live_on = any(HOLE in name or name == own != lost.label for name in names) or lost.label in names
        return f"No route is called `{lost.label}` now.", not may_live_on

    def runs_target(self, file: SourceFile) -> bool:
        """A page that links to another does not run it. A test that makes a URL mostly goes on to request it."""
        return file.is_test_code
