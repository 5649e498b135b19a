"""Whether two types, or two functions' signatures, are the same."""

from enum import IntEnum
from posixpath import dirname
from typing import NamedTuple

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.expressions import NOTHING, Call, Expr, Index, InstanceOf, Pointer, TupleOf
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import declared, locate
from graphd.graph.resolve.lineage import receiver_bindings
from graphd.graph.resolve.signatures import explicit_parameters, run_when_called
from graphd.graph.resolve.values import (
    UNKNOWN,
    Foreign,
    Found,
    Function,
    Instance,
    Signature,
    Tuple,
    Type,
    Value,
    inner_types,
    substitute,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.go.vocabulary import BASIC_TYPES, REST

_MAX_STEPS = 8
"""How far a value is followed to its declaration. Variables that are given one another would never end."""


class Difference(IntEnum):
    NONE_SEEN = 0
    LIKELY = 1
    """A library's name differs, and may be an alias."""
    SURE = 2


class Header(NamedTuple):
    """What a function takes and gives."""

    parameters: tuple[Type, ...]
    is_variadic: bool
    results: tuple[Type, ...] | None
    """None if not even their number is known."""
    symbol: Symbol | None = None
    """None for a literal, and for a value that is known only by its type."""

    def takes(self, count: int) -> bool:
        return count >= len(self.parameters) - 1 if self.is_variadic else count == len(self.parameters)


def header_of(graph: Graph, value: Value) -> Header | None:
    """None if the value is not known to be a function. Type parameters are left open."""
    function = next(iter(run_when_called(graph, value)), None)
    if function is None:
        return None
    return _of_signature(function) if isinstance(function, Signature) else _of_function(graph, function)


def _of_signature(signature: Signature) -> Header:
    parameters, result = signature.parameters, signature.result
    results = None if result == UNKNOWN else _listed(result)
    last = parameters[-1][0] if parameters and parameters[-1] else None
    if isinstance(last, Instance) and last.symbol.name == REST:
        return Header((*parameters[:-1], *last.arguments), True, results)
    return Header(parameters, False, results)


def _of_function(graph: Graph, function: Function) -> Header:
    symbol = function.overloads[0]
    bindings = receiver_bindings(graph, function.receiver, symbol.parent)
    written, types = explicit_parameters(graph, symbol, function.receiver)
    results = _listed(substitute(declared(graph, symbol), bindings))
    count = len(_written_results(graph, symbol))
    return Header(
        tuple([substitute(type_, bindings) for type_ in types]),
        bool(written) and written[-1].passing == "rest",
        results if len(results) == count else (UNKNOWN,) * count,
        symbol,
    )


def _listed(result: Type) -> tuple[Type, ...]:
    return () if not result else result[0].items if isinstance(result[0], Tuple) else (result,)


def _written_results(graph: Graph, function: Symbol) -> tuple[Expr, ...]:
    result = graph.detail(function).value
    return result.items if isinstance(result, TupleOf) else () if result == NOTHING else (result,)


def between_headers(graph: Graph, one: Header, other: Header) -> Difference:
    if len(one.parameters) != len(other.parameters) or one.is_variadic != other.is_variadic:
        return Difference.SURE
    pairs = list(zip(one.parameters, other.parameters, strict=True))
    if one.results is not None and other.results is not None:
        if len(one.results) != len(other.results):
            return Difference.SURE
        pairs += zip(one.results, other.results, strict=True)
    if one.symbol is not None and other.symbol is not None:
        # From the last, as only one of the two may list a receiver.
        sides = zip(pointers_in(graph, one.symbol)[::-1], pointers_in(graph, other.symbol)[::-1], pairs, strict=False)
        if any({ours, theirs} == {True, False} for ours, theirs, _ in sides):
            return Difference.SURE
    return max((_between_types(*pair) for pair in pairs), default=Difference.NONE_SEEN)


def pointers_in(graph: Graph, function: Symbol) -> list[bool | None]:
    """For each parameter and result, whether it is a pointer."""
    written = (*(parameter.type for parameter in graph.detail(function).parameters), *_written_results(graph, function))
    return [is_pointer(graph, function.file, type_) for type_ in written]


def is_pointer(graph: Graph, file: SourceFile, value: Expr, steps_left: int = _MAX_STEPS) -> bool | None:
    """None if its declaration does not say."""
    if isinstance(value, Pointer):
        return True
    position = None
    if isinstance(value, Index) and isinstance(value.base, Call):  # one of several results
        position, value = value.position, value.base
    named = value.type if isinstance(value, InstanceOf) else value.callee if isinstance(value, Call) else value
    places = locate(graph, file, named)
    if len(places) != 1 or not steps_left:
        return None
    if not isinstance(places[0], Found):
        return False if isinstance(value, InstanceOf) and is_basic(places[0]) else None
    symbol = places[0].symbols[0]
    if symbol.is_class:
        return False
    if symbol.kind == "type_parameter" or isinstance(value, Call) != (symbol.kind in ("function", "method")):
        return None
    held = graph.detail(symbol).value
    if position is not None:
        held = held.items[position] if isinstance(held, TupleOf) and position < len(held.items) else None
    return is_pointer(graph, symbol.file, held, steps_left - 1)


def _between_types(one: Type, other: Type) -> Difference:
    if len(one) != 1 or len(other) != 1:
        return Difference.NONE_SEEN
    names = type_name(one[0]), type_name(other[0])
    if not all(names):
        return Difference.NONE_SEEN
    if names[0] != names[1]:
        sides = one[0], other[0]
        may_be_an_alias = any(isinstance(side, Foreign) and not is_basic(side) for side in sides)
        is_ours = any(isinstance(side, Instance) and not side.symbol.file.is_library for side in sides)
        return Difference.LIKELY if may_be_an_alias and not is_ours else Difference.SURE
    inner, other_inner = inner_types(one[0]), inner_types(other[0])
    if isinstance(one[0], Signature | Tuple) and len(inner) != len(other_inner):
        return Difference.SURE
    return max(map(_between_types, inner, other_inner), default=Difference.NONE_SEEN)


def type_name(value: Value) -> str:
    """The same in every build and version. Empty if the type is not known, or if others may be identical to it."""
    if isinstance(value, Instance):
        symbol = value.symbol
        if symbol.flags & UNREACHABLE:
            return ""
        return symbol.name if symbol.file.is_library else f"{dirname(symbol.path)}:{symbol.dotted_name}"
    if isinstance(value, Foreign):
        return value.name
    return type(value).__name__ if isinstance(value, Signature | Tuple) else ""


def is_basic(place: object) -> bool:
    return isinstance(place, Foreign) and place.name in BASIC_TYPES
