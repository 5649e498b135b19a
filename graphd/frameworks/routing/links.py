"""From a link or a redirect that spells a URL to the handler."""

from collections.abc import Sequence

from graphd.facts.wires import LINK, Wire
from graphd.frameworks.routing.requests import Requests
from graphd.graph import Graph
from graphd.graph.conventions import Target
from graphd.graph.symbols import SourceFile, Symbol


class Links(Requests):
    """They are resolved as requests are. What is said of the routes themselves is left to those."""

    kind = LINK
    edge = "references"

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        return [target for target in super().resolve(graph, file, wire) if not target.is_shared]

    def runs_target(self, file: SourceFile) -> bool:
        return False

    def exposure(self, graph: Graph, symbol: Symbol) -> str:
        return ""

    def named(self, graph: Graph, text: str) -> Sequence[Target]:
        return ()

    def matching(self, graph: Graph, text: str) -> Sequence[Target]:
        return ()
