"""Whether a type is given as many type arguments as it takes."""

from graphd.facts.definitions import OPTIONAL
from graphd.facts.expressions import TYPES, First, Member, Name
from graphd.graph.graph import Graph
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import Found
from graphd.strategies.rules.wording import counted, named


class TypeArgumentsFit(UseRule):
    roles = frozenset({"read", "implement"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        name = use.expression.options[0] if isinstance(use.expression, First) else use.expression
        symbols = [symbol for place in use.places if isinstance(place, Found) for symbol in place.symbols]
        if not (isinstance(name, Name | Member) and name.space == TYPES and len(symbols) == 1):
            return None
        [symbol] = symbols
        children = [child for children in symbol.members.values() for child in children]
        parameters = [child for child in children if child.kind == "type_parameter"]
        required = sum(not parameter.flags & OPTIONAL for parameter in parameters)
        given = 0 if use.shape is None else use.shape.positional
        if required <= given <= len(parameters):
            return None
        taken = counted(required if given < required else len(parameters), "type argument")
        return Fault("signature", symbol, f"{named(symbol)} takes {taken}, and is given {given}.")
