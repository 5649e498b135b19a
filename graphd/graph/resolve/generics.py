"""Type parameters: what a receiver binds them to, and what arguments say of them."""

from itertools import islice

from graphd.facts.definitions import GENERIC, STRUCTURAL
from graphd.graph.graph import Graph
from graphd.graph.limits import MAX_MATCH_DEPTH, MAX_MATCH_STEPS
from graphd.graph.memo import inferred
from graphd.graph.resolve import calls, evaluation, lineage, members
from graphd.graph.resolve.values import (
    UNKNOWN,
    Above,
    Bindings,
    ClassObject,
    Function,
    Instance,
    Record,
    Signature,
    Tuple,
    Type,
    Unknown,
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
    own = [each for named in symbol.members.values() for each in named if each.kind == "type_parameter"]
    if own or value is None or symbol.kind in ("function", "method", "extension"):
        return tuple(sorted(own, key=lambda each: each.index))
    return tuple([each for each in variables_in(evaluation.declared(graph, symbol)) if not each.is_class])


def bound(graph: Graph, variable: Symbol) -> Type:
    """All that is known of a type parameter's instances."""
    return (lineage.own_instance(graph, variable),) if variable.is_class else _declared_bound(graph, variable)


@inferred(UNKNOWN)
def _declared_bound(graph: Graph, variable: Symbol) -> Type:
    declared = evaluation.declared(graph, variable)
    if variable.parent is not None and variable.parent.kind == "extension" and not is_known(declared):
        return _bound_in_class(graph, variable, variable.parent)
    return union(
        [
            each
            for value in declared
            for each in (bound(graph, value.symbol) if isinstance(value, Variable) else (value,))
        ]
    )


def _bound_in_class(graph: Graph, variable: Symbol, extension: Symbol) -> Type:
    """An extension's parameter has the bound of the class's parameter that it stands for."""
    for extended in evaluation.declared(graph, extension):
        given = given_arguments(graph, extended) if isinstance(extended, Instance) else {}
        for parameter, argument in given.items():
            if argument == (Variable(variable),):
                return substitute(bound(graph, parameter), given)
    return UNKNOWN


def given_arguments(graph: Graph, instance: Instance, complete: bool = False) -> dict[Symbol, Type]:
    """The instance's type arguments by parameter. With `complete`, those left out are their bounds."""
    if not (instance.symbol.flags & GENERIC and (instance.arguments or complete)):
        return {}
    parameters = type_parameters(graph, instance.symbol)
    given = dict(zip(parameters, instance.arguments, strict=False))
    if instance.symbol.file.language.rules.top_class:  # Whatever is not known of an argument, its bound holds.
        given.update({each: _unsolved(graph, each) for each, type_ in given.items() if type_ == UNKNOWN})
    if complete:
        given.update({each: _unsolved(graph, each) for each in parameters if each not in given})
    return given


def receiver_bindings(graph: Graph, receiver: Value | None, body: Symbol | None) -> dict[Symbol, Type]:
    """What the type parameters of the class or extension `body` are, for its members read from `receiver`."""
    if receiver is None or body is None:
        return {}
    for instance in members.instances_of(graph, receiver):
        if not isinstance(instance, Instance):
            continue
        inherited = lineage.of(graph, instance.symbol).ancestors.get(body)
        if inherited is None:
            continue
        bindings = given = given_arguments(graph, instance)
        if body is not instance.symbol:
            left_out = set(type_parameters(graph, instance.symbol)).difference(given)
            known = {each: type_ for each, type_ in inherited.items() if left_out.isdisjoint(variables_in(type_))}
            bindings = {each: substitute(type_, given) for each, type_ in known.items()}
        itself = receiver.instance if isinstance(receiver, ClassObject) else receiver
        bindings[body] = (Variable(itself.symbol) if isinstance(itself, Above) else itself,)
        return bindings
    return {}


def apply(graph: Graph, type_: Type, bindings: Bindings) -> Type:
    """Substitute, with each parameter that is still open replaced by its bound."""
    variables = variables_in(type_)
    if not variables:
        return type_
    full = {each: bindings[each] if each in bindings else _unsolved(graph, each) for each in variables}
    return within_limits(substitute(type_, full))


def _unsolved(graph: Graph, variable: Symbol) -> Type:
    found = bound(graph, variable)
    return substitute(found, dict.fromkeys(variables_in(found), UNKNOWN))


def match(graph: Graph, pattern: Type, actual: Type, solved: dict[Symbol, Type]) -> None:
    """Learn what the variables in `pattern` are from a value given for it. The shallowest to say so decides."""
    waiting = [(pattern, actual, 0)]
    for wanted, given, depth in islice(waiting, MAX_MATCH_STEPS):
        if depth > MAX_MATCH_DEPTH or not given or all(is_known(solved.get(each, ())) for each in variables_in(wanted)):
            continue
        shaped = [each for each in wanted if not isinstance(each, Variable)]
        rest = []
        for value in given:
            fitting = [pairs for each in shaped if (pairs := _inner_pairs(graph, each, value)) is not None]
            waiting += [(*pair, depth + 1) for pairs in fitting for pair in pairs]
            if not fitting:
                rest.append(value)
        for variable in [each.symbol for each in wanted if isinstance(each, Variable)] if rest else ():
            if not is_known(solved.get(variable, ())):
                solved[variable] = tuple(rest)
                if not variable.is_class:
                    waiting.append((bound(graph, variable), tuple(rest), depth + 1))


def _inner_pairs(graph: Graph, pattern: Value, value: Value) -> list[tuple[Type, Type]] | None:
    """The parts of the pattern, each with the value's. None if the value does not have its shape."""
    if isinstance(value, Unknown):
        return None
    if isinstance(pattern, Instance):
        return _argument_pairs(graph, pattern, members.as_instance(graph, value, pattern.symbol.file.language))
    if isinstance(pattern, ClassObject) and isinstance(value, ClassObject):
        return [((pattern.instance,), (value.instance,))]
    if isinstance(pattern, Tuple) and isinstance(value, Tuple):
        return list(zip(pattern.items, value.items, strict=False))
    if isinstance(pattern, Record):
        return [(type_, _read(graph, value, name)) for name, type_ in zip(pattern.names, pattern.values, strict=True)]
    return _signature_pairs(graph, pattern, value) if isinstance(pattern, Signature) else None


def _argument_pairs(graph: Graph, pattern: Instance, value: Value) -> list[tuple[Type, Type]] | None:
    if not isinstance(value, ClassObject) and (inherited := receiver_bindings(graph, value, pattern.symbol)):
        parameters = type_parameters(graph, pattern.symbol)
        return [(type_, inherited.get(each, ())) for each, type_ in zip(parameters, pattern.arguments, strict=False)]
    if not pattern.arguments:
        return None
    if isinstance(value, (Signature, Function, ClassObject)):
        return _signature_pairs(graph, pattern, value)
    if not pattern.symbol.flags & STRUCTURAL:
        return None
    names = [name for name, named in pattern.symbol.members.items() if named[0].kind in ("method", "field")]
    pairs = []
    for name in names:
        if not is_known(given := _read(graph, value, name)):
            return None
        pairs.append((_callables_as_signatures(graph, _read(graph, pattern, name)), given))
    return pairs or None


def _signature_pairs(graph: Graph, pattern: Value, value: Value) -> list[tuple[Type, Type]] | None:
    wanted, given = calls.signature_of(graph, pattern), calls.signature_of(graph, value)
    if wanted is None or given is None:
        return None
    return [(wanted.result, given.result), *zip(wanted.parameters, given.parameters, strict=False)]


def _read(graph: Graph, value: Value, name: str) -> Type:
    return evaluation.values_at(graph, members.member(graph, value, name))


def _callables_as_signatures(graph: Graph, type_: Type) -> Type:
    return tuple([(isinstance(each, Function) and calls.signature_of(graph, each)) or each for each in type_])
