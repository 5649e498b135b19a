"""What a value says of the type parameters in the type that it is given for."""

from itertools import islice

from graphd.facts.definitions import STRUCTURAL
from graphd.graph.graph import Graph
from graphd.graph.limits import MAX_MATCH_DEPTH, MAX_MATCH_STEPS
from graphd.graph.resolve.lineage import receiver_bindings
from graphd.graph.resolve.members import as_instance, read_member
from graphd.graph.resolve.signatures import signature_of
from graphd.graph.resolve.type_parameters import bound, type_parameters
from graphd.graph.resolve.values import (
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
    variables_in,
)
from graphd.graph.symbols import Symbol

_Pairs = list[tuple[Type, Type]]
"""The parts of a pattern, each with the same part of a value."""


def unify(graph: Graph, pattern: Type, actual: Type, solved: dict[Symbol, Type]) -> None:
    """Add to `solved` what the variables in `pattern` are. The shallowest part that says so decides."""
    waiting = [(pattern, actual, 0)]
    for wanted, given, depth in islice(waiting, MAX_MATCH_STEPS):
        if depth > MAX_MATCH_DEPTH or not given or is_solved(wanted, solved):
            continue
        shapes = [option for option in wanted if not isinstance(option, Variable)]
        unmatched = []
        for value in given:
            fitting = [pairs for shape in shapes if (pairs := _inner_pairs(graph, shape, value)) is not None]
            waiting += [(*pair, depth + 1) for pairs in fitting for pair in pairs]
            if not fitting:
                unmatched.append(value)
        for variable in [option.symbol for option in wanted if isinstance(option, Variable)] if unmatched else ():
            if not is_known(solved.get(variable, ())):
                solved[variable] = tuple(unmatched)
                if not variable.is_class:
                    waiting.append((bound(graph, variable), tuple(unmatched), depth + 1))


def is_solved(type_: Type, solved: dict[Symbol, Type]) -> bool:
    return all(is_known(solved.get(variable, ())) for variable in variables_in(type_))


def _inner_pairs(graph: Graph, pattern: Value, value: Value) -> _Pairs | None:
    """None if the value does not have the pattern's shape."""
    if isinstance(value, Unknown):
        return None
    if isinstance(pattern, Instance):
        return _argument_pairs(graph, pattern, as_instance(graph, value, pattern.symbol.file))
    if isinstance(pattern, ClassObject) and isinstance(value, ClassObject):
        return [((pattern.instance,), (value.instance,))]
    if isinstance(pattern, Tuple) and isinstance(value, Tuple):
        return list(zip(pattern.items, value.items, strict=False))
    if isinstance(pattern, Record):
        fields = zip(pattern.names, pattern.values, strict=True)
        return [(type_, read_member(graph, value, name)) for name, type_ in fields]
    return _signature_pairs(graph, pattern, value) if isinstance(pattern, Signature) else None


def _argument_pairs(graph: Graph, pattern: Instance, value: Value) -> _Pairs | None:
    if not isinstance(value, ClassObject) and (inherited := receiver_bindings(graph, value, pattern.symbol)):
        arguments = zip(type_parameters(graph, pattern.symbol), pattern.arguments, strict=False)
        return [(type_, inherited.get(parameter, ())) for parameter, type_ in arguments]
    if not pattern.arguments:
        return None
    if isinstance(value, (Signature, Function, ClassObject)):
        return _signature_pairs(graph, pattern, value)
    if not pattern.symbol.flags & STRUCTURAL:
        return None
    names = [name for name, named in pattern.symbol.members.items() if named[0].kind in ("method", "field")]
    pairs = []
    for name in names:
        if not is_known(given := read_member(graph, value, name)):
            if pattern.symbol.kind == "anonymous":  # as with a record, whatever is known counts
                continue
            return None
        pairs.append((_functions_as_signatures(graph, read_member(graph, pattern, name)), given))
    return pairs or None


def _signature_pairs(graph: Graph, pattern: Value, value: Value) -> _Pairs | None:
    wanted, given = signature_of(graph, pattern), signature_of(graph, value)
    if wanted is None or given is None:
        return None
    return [(wanted.result, given.result), *zip(wanted.parameters, given.parameters, strict=False)]


def _functions_as_signatures(graph: Graph, type_: Type) -> Type:
    return tuple([(isinstance(value, Function) and signature_of(graph, value)) or value for value in type_])
