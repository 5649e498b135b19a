"""What a callable value takes and returns."""

from collections.abc import Sequence
from typing import NamedTuple

from graphd.facts.definitions import RECEIVER, Parameter
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import declared, evaluate
from graphd.graph.resolve.lineage import receiver_bindings
from graphd.graph.resolve.members import read_member
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import apply, instances_of
from graphd.graph.resolve.values import ClassObject, Function, Instance, Signature, Type, Value
from graphd.graph.symbols import Symbol


class Parameters(NamedTuple):
    written: tuple[Parameter, ...]
    types: tuple[Type, ...]


@inferred(Parameters((), ()))
def all_parameters(graph: Graph, symbol: Symbol) -> Parameters:
    written = graph.detail(symbol).parameters
    return Parameters(written, tuple([evaluate(graph, symbol.file, parameter.type) for parameter in written]))


def explicit_parameters(graph: Graph, symbol: Symbol, receiver: Value | None) -> Parameters:
    """The parameters that a caller passes."""
    parameters = all_parameters(graph, symbol)
    return Parameters(parameters.written[1:], parameters.types[1:]) if passes_receiver(symbol, receiver) else parameters


def passes_receiver(symbol: Symbol, receiver: Value | None) -> bool:
    return bool(symbol.flags & RECEIVER) and receiver is not None and not isinstance(receiver, ClassObject)


def run_when_called(graph: Graph, value: Value) -> Sequence[Function | Signature]:
    if isinstance(value, (Function, Signature)):
        return [value]
    # A generic interface may have dozens of call signatures, in each of which its arguments have to be put.
    is_generic = isinstance(value, Instance) and value.arguments
    return _remembered_call_members(graph, value) if is_generic else _call_members(graph, value)


@inferred(())
def _remembered_call_members(graph: Graph, value: Value) -> Sequence[Function | Signature]:
    return tuple(_call_members(graph, value))


def _call_members(graph: Graph, value: Value) -> list[Function | Signature]:
    found: list[Value] = []
    for instance in instances_of(graph, value):
        name = semantics_of(instance.symbol.file).vocabulary.call_member if isinstance(instance, Instance) else ""
        found += read_member(graph, value, name) if name else [instance]
    return [function for function in found if isinstance(function, (Function, Signature))]


def signature_of(graph: Graph, value: Value) -> Signature | None:
    """None if the value cannot be called."""
    if isinstance(value, ClassObject):
        return Signature((), (value.instance,))
    function = next(iter(run_when_called(graph, value)), None)
    if not isinstance(function, Function):
        return function
    symbol = function.overloads[0]
    bindings = receiver_bindings(graph, function.receiver, symbol.parent)
    types = (*explicit_parameters(graph, symbol, function.receiver).types, declared(graph, symbol))
    *parameters, returned = (apply(graph, type_, bindings) for type_ in types)
    return Signature(tuple(parameters), returned)
