"""Whether a type is given as many arguments as it has parameters."""

from graphd.facts.definitions import OPTIONAL, WRAPPED
from graphd.graph.graph import Graph
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.symbols import Symbol
from graphd.languages.rust.rules.forms import definitions_at
from graphd.strategies.rules.wording import counted, named


class TypeArgumentsFit(UseRule):
    roles = frozenset({"read", "implement"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None or use.shape.spreads:
            return None
        faults = [_misfit(symbol, use.shape.positional) for symbol in definitions_at(use.places)]
        return faults[0] if faults and all(faults) else None


def _misfit(symbol: Symbol, given: int) -> Fault | None:
    if symbol.kind not in ("class", "interface", "type") or symbol.file.is_library or symbol.flags & WRAPPED:
        return None
    # `T::Item` is a parameter only to the graph.
    declared = (child for name, alike in symbol.members.items() if "::" not in name for child in alike)
    parameters = [child for child in declared if child.kind == "type_parameter"]
    if sum(not parameter.flags & OPTIONAL for parameter in parameters) <= given <= len(parameters):
        return None
    taken = counted(len(parameters), "type argument")
    return Fault("signature", symbol, f"{named(symbol)} takes {taken}, and this gives {given}.")
