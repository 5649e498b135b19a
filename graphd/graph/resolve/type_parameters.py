"""Type parameters: their bounds, and putting types in their place."""

from graphd.facts.definitions import GENERIC
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import (
    UNKNOWN,
    Above,
    Bindings,
    ClassObject,
    Instance,
    Type,
    Value,
    Variable,
    is_known,
    substitute,
    union,
    variables_in,
    within_limits,
)
from graphd.graph.symbols import Symbol


def type_parameters(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    return _type_parameters(graph, symbol) if symbol.flags & GENERIC else ()


@inferred(())
def _type_parameters(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    value = graph.detail(symbol).value
    own = [child for named in symbol.members.values() for child in named if child.kind == "type_parameter"]
    if own or value is None or symbol.kind in ("function", "method", "extension"):
        return tuple(sorted(own, key=lambda parameter: parameter.index))
    # It declares none, and is generic in the type variables that its value names.
    return tuple([variable for variable in variables_in(declared(graph, symbol)) if not variable.is_class])


def own_instance(graph: Graph, symbol: Symbol) -> Instance:
    """An instance of the class with its own type parameters as arguments."""
    if not symbol.flags & GENERIC:
        return Instance(symbol)
    return Instance(symbol, tuple([(Variable(parameter),) for parameter in type_parameters(graph, symbol)]))


def bound(graph: Graph, variable: Symbol) -> Type:
    """All that is known of a type parameter's instances."""
    return (own_instance(graph, variable),) if variable.is_class else _declared_bound(graph, variable)


@inferred(UNKNOWN)
def _declared_bound(graph: Graph, variable: Symbol) -> Type:
    limits = declared(graph, variable)
    if variable.parent is not None and variable.parent.kind == "extension" and not is_known(limits):
        return _bound_in_class(graph, variable, variable.parent)
    values: list[Value] = []
    for limit in limits:
        values += bound(graph, limit.symbol) if isinstance(limit, Variable) else (limit,)
    return union(values)


def _bound_in_class(graph: Graph, variable: Symbol, extension: Symbol) -> Type:
    """An extension's parameter has the bound of the class's parameter that it stands for."""
    for extended in declared(graph, extension):
        given = given_arguments(graph, extended) if isinstance(extended, Instance) else {}
        for parameter, argument in given.items():
            if argument == (Variable(variable),):
                return substitute(bound(graph, parameter), given)
    return UNKNOWN


def unsolved(graph: Graph, variable: Symbol) -> Type:
    """What stands for a type parameter that nothing has settled: its bound, with no parameter left in it."""
    limits = bound(graph, variable)
    return substitute(limits, dict.fromkeys(variables_in(limits), UNKNOWN))


def instances_of(graph: Graph, receiver: Value) -> list[Value]:
    """What a receiver's members are read from: instances, and whatever else its bound allows."""
    if type(receiver) is Instance:
        return [receiver]
    if type(receiver) is ClassObject:
        return instances_of(graph, receiver.instance)
    if isinstance(receiver, (Variable, Above)):
        return list(bound(graph, receiver.symbol))
    return [receiver]


def classes_behind(graph: Graph, receiver: Value) -> list[Symbol]:
    return [instance.symbol for instance in instances_of(graph, receiver) if isinstance(instance, Instance)]


def given_arguments(graph: Graph, instance: Instance, complete: bool = False) -> dict[Symbol, Type]:
    """The instance's type arguments by parameter. With `complete`, those left out are their bounds."""
    if not (instance.symbol.flags & GENERIC and (instance.arguments or complete)):
        return {}
    parameters = type_parameters(graph, instance.symbol)
    given = dict(zip(parameters, instance.arguments, strict=False))
    given = semantics_of(instance.symbol.file).types.given_arguments(graph, given)
    if complete:
        given.update({parameter: unsolved(graph, parameter) for parameter in parameters if parameter not in given})
    return given


def apply(graph: Graph, type_: Type, bindings: Bindings) -> Type:
    """Substitute, with each parameter that is still open replaced by its bound."""
    variables = variables_in(type_)
    if not variables:
        return type_
    full = {
        variable: bindings[variable] if variable in bindings else unsolved(graph, variable) for variable in variables
    }
    return within_limits(substitute(type_, full))
