"""From a route to the symbols that serve it."""

import re
from collections.abc import Iterable, Sequence, Set
from typing import Final

from graphd.facts.resources import TEMPLATE_PATH
from graphd.facts.wires import ROUTE, ROUTED_TEMPLATE, Offer
from graphd.frameworks.relays import Relayed
from graphd.frameworks.routing.files import homes_of
from graphd.frameworks.routing.table import Endpoint, Routing, table_of
from graphd.graph import Graph, hierarchy
from graphd.graph.conventions import Target, conventions_at
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import bases_of
from graphd.graph.resolve.values import Foreign
from graphd.graph.symbols import Symbol
from graphd.graph.users import direct_links
from graphd.graph.wires import has_wires, known_strings, offerings_in, wired_files

VERBS: Final = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_ACTIONS: Final = ("list", "create", "retrieve", "update", "partial_update", "destroy")
"""What a class that serves a whole collection calls its methods."""
_SERVING: Final = frozenset({*map(str.lower, VERBS), *_ACTIONS})
_VIEW: Final = re.compile(r"(?:View(?:Set)?|Mixin|Resource|Endpoint)\Z")


class ToHandlers(Relayed):
    """A convention whose targets serve routes."""

    offered_by = (ROUTE,)

    def __init__(self, routing: Routing) -> None:
        self.routing, self._file_homes = routing, homes_of(routing.file_routes)
        self.homes = re.compile("|".join(one.pattern for one in (self._file_homes, TEMPLATE_PATH) if one))
        self.methods = _SERVING.union(*(style.hooks for style in routing.styles.values()))

    def is_a_home(self, graph: Graph, path: str) -> bool:
        return self._is_routed_by_path(path) or path.rpartition("/")[2] in _routed_templates(graph)

    def is_at_home(self, symbol: Symbol) -> bool:
        return not symbol.index or self._is_routed_by_path(symbol.path)

    def _is_routed_by_path(self, path: str) -> bool:
        return self._file_homes is not None and self._file_homes.search(path) is not None

    def may_lead_to(self, graph: Graph, symbol: Symbol) -> bool:
        return bool(self.endpoints_of(graph, symbol))

    def endpoints_of(self, graph: Graph, symbol: Symbol) -> Sequence[Endpoint]:
        if symbol.file.is_resource and not self.is_a_home(graph, symbol.path):
            return ()
        if not (self._is_routed_by_path(symbol.path) or has_wires(graph, ROUTE)):
            return ()
        owner = symbol.parent
        if symbol.kind != "method" or symbol.name not in self.methods or owner is None or not owner.is_class:
            return table_of(graph, self.routing).by_handler.get(symbol, ())
        # Many methods are called `get`. The table is not read for one that neither takes a request nor is routed to.
        if _may_serve(graph, symbol):
            classes: Sequence[Symbol] = hierarchy.descendants(graph, owner)
        elif any(self._is_offered(graph, one) for one in (symbol, owner)):
            classes = [owner]
        else:
            return ()
        by_handler = table_of(graph, self.routing).by_handler
        of_classes = [(one, endpoint) for one in classes for endpoint in by_handler.get(one.owner, ())]
        served = [endpoint for one, endpoint in of_classes if symbol in _methods_of(graph, one, endpoint, "")]
        return [*by_handler.get(symbol, ()), *served]

    def _is_offered(self, graph: Graph, symbol: Symbol) -> bool:
        """By a wire: its name alone does not count."""
        using = [link.file for link in direct_links(graph, symbol)]
        return self in conventions_at(graph, symbol, using, by_name=False)


@memoised
def _routed_templates(graph: Graph) -> Set[str]:
    """Their names, without folders."""
    return {
        name.rpartition("/")[2]
        for file in wired_files(graph, ROUTED_TEMPLATE)
        for wire in offerings_in(graph, file, ROUTED_TEMPLATE)
        if isinstance(wire.says, Offer)
        for name in known_strings(graph, file, wire.says.name)
    }


def targets_of(graph: Graph, endpoints: Iterable[Endpoint], verb: str | None) -> list[Target]:
    """A class's methods count too, unless `verb` is None. With an empty verb, all of them do."""
    found = []
    for endpoint in endpoints:
        for handler in endpoint.handlers:
            methods = _methods_of(graph, handler, endpoint, verb) if handler.is_class and verb is not None else []
            found += [Target(symbol, endpoint.label, endpoint.way.digest) for symbol in (handler, *methods)]
    return found


def _methods_of(graph: Graph, handler: Symbol, endpoint: Endpoint, verb: str) -> list[Symbol]:
    verbs = [verb] if verb else endpoint.verbs or VERBS
    names = [name for name in ([endpoint.method] if endpoint.method else map(str.lower, verbs)) if name in _SERVING]
    usual = set(verbs if names else ())  # a method of another name does a verb's work itself
    names += [name for name, only in endpoint.style.hooks.items() if not only or not usual.isdisjoint(only)]
    ancestors, found = lineage.of(graph, handler).ancestors, []
    for name in names:
        method = next((member for one in ancestors for member in one.members.get(name, ())), None)
        if method is not None and method.kind == "method" and not method.file.is_library:
            found += [method.owner] if method.parent is handler or _may_serve(graph, method) else []
    return found


def _may_serve(graph: Graph, method: Symbol) -> bool:
    """Even for a class that only inherits it."""
    if any(parameter.name == "request" for parameter in graph.detail(method).parameters[:2]):
        return True
    owner = method.parent
    return owner is not None and owner.is_class and any(map(_VIEW.search, lineage_names(graph, owner)))


@memoised
def lineage_names(graph: Graph, owner: Symbol) -> Set[str]:
    """Those of a class and all its bases, as far as the first of each library."""
    ancestors = lineage.of(graph, owner).ancestors
    foreign = (base for one in ancestors for base in bases_of(graph, one) if isinstance(base, Foreign))
    return {*(one.name for one in ancestors), *(base.name for base in foreign)}
