"""Whether a call's arguments fit its callee, by their number and their names."""

from collections.abc import Sequence
from typing import NamedTuple

from graphd.facts.arguments import TRAILING, Misfit, match_arguments
from graphd.facts.definitions import WRAPPED, Parameter
from graphd.facts.sites import CallShape
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.signatures import passes_receiver
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ClassObject, Function, Instance, Value
from graphd.graph.symbols import Symbol
from graphd.strategies.rules.wording import counted, named


class Overload(NamedTuple):
    symbol: Symbol
    parameters: Sequence[Parameter]
    """Those that the caller passes."""


class ArgumentsFit(UseRule):
    roles = frozenset({"call", "construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None:
            return None
        faults = [misfit(self.overloads(graph, callee), use.shape) for callee in values_at(graph, use.places)]
        fault = next(filter(None, faults), None)
        # Where the name may hold several things, only some of which refuse the call, it may never hold those.
        return fault if fault is None or all(faults) else fault._replace(is_sure=False)

    def overloads(self, graph: Graph, callee: Value) -> list[Overload]:
        """The ways in which a value can be called. None if they are not known."""
        if isinstance(callee, Function):
            return overloads_of(graph, callee)
        if not isinstance(callee, ClassObject):
            return []
        return [overload for made in classes_behind(graph, callee) for overload in self.constructors(graph, made)]

    def constructors(self, graph: Graph, made: Symbol) -> list[Overload]:
        if found := members.constructors(graph, made):
            return overloads_of(graph, Function(found, Instance(made)))
        if made.file.is_library or lineage.may_have_more(graph, made):
            return []
        return [Overload(made, graph.detail(made).parameters)]


def overloads_of(graph: Graph, function: Function) -> list[Overload]:
    if any(symbol.file.is_library for symbol in function.overloads):  # a stub's parameters are only a sketch
        return []
    return [
        Overload(symbol, graph.detail(symbol).parameters[passes_receiver(symbol, function.receiver) :])
        for symbol in function.overloads
    ]


def misfit(overloads: Sequence[Overload], shape: CallShape) -> Fault | None:
    """None if any of the overloads takes the call, or if there are none."""
    misfits = [match_arguments(overload.parameters, shape).misfits for overload in overloads]
    if not (misfits and all(misfits)):
        return None
    symbol = overloads[0].symbol
    if len(overloads) == 1:
        detail = _sentence(overloads[0], misfits[0], shape)
    else:
        detail = f"No overload of {named(symbol)} takes these arguments."
    return Fault("signature", symbol.owner, detail, not any(overload.symbol.flags & WRAPPED for overload in overloads))


def _sentence(overload: Overload, misfits: Sequence[Misfit], shape: CallShape) -> str:
    callee, first = named(overload.symbol), misfits[0]
    if first.kind == "too_many":
        most = sum(parameter.passing in ("position", "position_only") for parameter in overload.parameters)
        has_names = shape.keywords or any(parameter.passing == "keyword" for parameter in overload.parameters)
        taken = counted(most, "positional argument" if has_names else "argument")
        return f"{callee} takes {taken}, and the call passes {shape.positional}."
    if first.name == TRAILING:
        return f"{callee} has no parameter left for the block after the call."
    if first.kind == "unknown_keyword":
        return f"{callee} has no parameter `{first.name}`."
    if first.kind == "position_only":
        return f"{callee} takes `{first.name}` only by position."
    if first.kind == "given_twice":
        return f"The call passes `{first.name}` to {callee} both by position and by name."
    return f"{callee} needs {f'`{first.name}`' if first.name else 'an argument'}, which the call does not pass."
