"""What a call leads to, what it returns, and what it expects of its arguments."""

from collections.abc import Sequence

from graphd.facts.definitions import CONSTRUCTOR
from graphd.graph.graph import Graph
from graphd.graph.resolve import members
from graphd.graph.resolve.evaluation import Arguments, declared, evaluate, evaluate_all, locate
from graphd.graph.resolve.lineage import receiver_bindings
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.signatures import all_parameters, explicit_parameters, passes_receiver, run_when_called
from graphd.graph.resolve.type_parameters import apply, bound, instances_of, type_parameters
from graphd.graph.resolve.unification import is_solved, unify
from graphd.graph.resolve.values import (
    UNKNOWN,
    ClassObject,
    Foreign,
    Function,
    Instance,
    Places,
    Signature,
    Type,
    Unknown,
    Value,
    Variable,
    as_likely,
    is_known,
    union,
    variables_in,
)
from graphd.graph.symbols import Symbol


def locate_callee(graph: Graph, arguments: Arguments) -> Places:
    """Where a call's name leads, once its arguments have chosen among extensions and then among overloads."""
    semantics = semantics_of(arguments.file)
    places = locate(graph, arguments.file, arguments.call.callee)
    return semantics.overloads.for_call(graph, semantics.extensions.for_call(graph, places, arguments), arguments)


def result(graph: Graph, callee: Value, arguments: Arguments) -> Type:
    if type(callee) is Unknown:
        return as_likely(results(graph, callee.likely, arguments)) if callee.likely else UNKNOWN
    if type(callee) is Function:
        if len(callee.overloads) == 1:
            return _returned(graph, callee, callee.overloads[0], arguments)
        contenders = semantics_of(arguments.file).overloads.contenders(graph, callee, arguments)
        first, *others = dict.fromkeys(_returned(graph, callee, symbol, arguments) for symbol in contenders)
        return as_likely(first) if others else first
    if isinstance(callee, ClassObject):
        return (_constructed(graph, callee, arguments),)
    if isinstance(callee, Signature):
        return callee.result
    if isinstance(callee, Foreign):
        return semantics_of(arguments.file).types.foreign_result(callee, arguments)
    return results(graph, run_when_called(graph, callee), arguments) or UNKNOWN


def results(graph: Graph, callees: Sequence[Value], arguments: Arguments) -> Type:
    return union([value for callee in callees for value in result(graph, callee, arguments)])


def expected(graph: Graph, callee: Value, arguments: Arguments, position: int) -> Type:
    """The type that the callee expects of one argument, given the others."""
    functions = _constructors(graph, callee) if isinstance(callee, ClassObject) else run_when_called(graph, callee)
    for function in functions:
        if isinstance(function, Signature) and position < len(function.parameters):
            return function.parameters[position]
        if isinstance(function, Function):
            symbol = _chosen(graph, function, arguments)
            written, types = explicit_parameters(graph, symbol, function.receiver)
            if position < arguments.count and (index := arguments.match(written).parameter_of[position]) is not None:
                return _expected_type(graph, function, symbol, arguments, types[index])
    return UNKNOWN


def _chosen(graph: Graph, function: Function, arguments: Arguments) -> Symbol:
    if len(function.overloads) == 1:
        return function.overloads[0]
    return semantics_of(arguments.file).overloads.choose(graph, function, arguments)


def _returned(graph: Graph, callee: Function, symbol: Symbol, arguments: Arguments) -> Type:
    returned = declared(graph, symbol)
    wanted = variables_in(returned)
    return apply(graph, returned, _solve(graph, callee, symbol, arguments, wanted)) if wanted else returned


def _expected_type(graph: Graph, function: Function, symbol: Symbol, arguments: Arguments, type_: Type) -> Type:
    # A callback's own type is often a type parameter, whose bound gives its signature.
    only = type_[0] if len(type_) == 1 else None
    if isinstance(only, Variable) and only.symbol.parent is symbol and is_known(limit := bound(graph, only.symbol)):
        type_ = limit
    return apply(graph, type_, _solve(graph, function, symbol, arguments, variables_in(type_)))


def _solve(
    graph: Graph, function: Function, symbol: Symbol, arguments: Arguments, wanted: Sequence[Symbol]
) -> dict[Symbol, Type]:
    """Bind type parameters from the receiver, the type arguments, the arguments and the expected result, in turn."""
    solved = receiver_bindings(graph, function.receiver, symbol.parent)
    for parameter, given in zip(type_parameters(graph, symbol), arguments.call.type_arguments, strict=False):
        if is_known(type_ := evaluate(graph, arguments.file, given)):
            solved[parameter] = type_
    if all(variable in solved for variable in wanted):
        return solved
    if function.receiver is not None and passes_receiver(symbol, function.receiver):
        for own_type in all_parameters(graph, symbol).types[:1]:
            unify(graph, own_type, (function.receiver,), solved)
    written, types = explicit_parameters(graph, symbol, function.receiver)
    for position, index in enumerate(arguments.match(written).parameter_of):
        if index is not None and not is_solved(types[index], solved):
            unify(graph, types[index], arguments[position], solved)
    if arguments.call.expected is not None and not all(is_known(solved.get(variable, ())) for variable in wanted):
        made = symbol.parent if symbol.flags & CONSTRUCTOR and symbol.parent is not None else symbol
        returned = bound(graph, made) if made.is_class else declared(graph, symbol)
        unify(graph, returned, evaluate(graph, arguments.file, arguments.call.expected), solved)
    return solved


def _constructed(graph: Graph, callee: ClassObject, arguments: Arguments) -> Value:
    instance = callee.instance
    if not isinstance(instance, Instance) or instance.arguments:
        return instance
    parameters = type_parameters(graph, instance.symbol)
    if not parameters:
        return instance
    if given := arguments.call.type_arguments:
        return Instance(instance.symbol, evaluate_all(graph, arguments.file, given))
    [function] = _constructors(graph, callee)
    solved = _solve(graph, function, _chosen(graph, function, arguments), arguments, parameters)
    return Instance(instance.symbol, tuple([apply(graph, (Variable(parameter),), solved) for parameter in parameters]))


def _constructors(graph: Graph, callee: ClassObject) -> list[Function]:
    """A class with no constructor may list parameters itself."""
    return [
        Function(members.constructors(graph, instance.symbol) or (instance.symbol,), instance)
        for instance in instances_of(graph, callee)
        if isinstance(instance, Instance)
    ]
