"""Whether a call fits a function, a class, or a property that is declared with a function's type."""

from graphd.facts.definitions import ABSTRACT, PROPERTY
from graphd.facts.expressions import Lambda
from graphd.graph.graph import Graph
from graphd.graph.resolve.rules import Fault, Occurrence
from graphd.graph.resolve.values import Found
from graphd.graph.symbols import Symbol
from graphd.strategies.rules.arguments import ArgumentsFit, Overload, misfit
from graphd.strategies.rules.wording import named


class CallsFit(ArgumentsFit):
    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None:
            return None
        symbols = [symbol for place in use.places if isinstance(place, Found) for symbol in place.symbols]
        if use.role == "construct" and all(symbol.kind == "class" and symbol.flags & ABSTRACT for symbol in symbols):
            return Fault("signature", symbols[0], f"{named(symbols[0])} is abstract.")
        if all(symbol.kind == "method" and symbol.flags & PROPERTY for symbol in symbols):
            return None
        if all(_has_a_function_type(graph, symbol) for symbol in symbols):
            return misfit([Overload(symbol, graph.detail(symbol).parameters) for symbol in symbols], use.shape)
        return super().check(graph, use)


def _has_a_function_type(graph: Graph, symbol: Symbol) -> bool:
    if symbol.kind not in ("field", "variable") or symbol.file.is_library:
        return False
    detail = graph.detail(symbol)
    return isinstance(detail.value, Lambda) and bool(detail.parameters or not detail.value.parameters)
