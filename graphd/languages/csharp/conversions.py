"""How surely a value can be passed as a type."""

from collections.abc import Collection
from typing import Final

from graphd.facts.definitions import RECEIVER, STATIC
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.signatures import all_parameters, signature_of
from graphd.graph.resolve.type_parameters import bound, instances_of, type_parameters
from graphd.graph.resolve.values import (
    Foreign,
    Function,
    Instance,
    Record,
    Signature,
    Type,
    Unknown,
    Value,
    Variable,
    inner_types,
)
from graphd.graph.symbols import Symbol
from graphd.languages.csharp.names import CONVERSION
from graphd.strategies.fit import Fit, by_inheritance

NUMBERS: Final = (
    *("SByte", "Byte", "Char", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64"),
    *("Single", "Double", "Decimal"),
)
"""Narrowest first."""
_SPANS: Final = ("Span", "ReadOnlySpan", "Memory", "ReadOnlyMemory")
_LEFT_OUT_BASES: Final = ("IComparable", "IEquatable", "IDisposable", "IAsyncDisposable")
"""The stub does not say which of its types have these."""
_MAX_DEPTH: Final = 4


def is_an_extension(member: Symbol) -> bool:
    return bool(member.flags & RECEIVER)


def is_a_value_type(graph: Graph, symbol: Symbol) -> bool:
    return any(own.file.is_library and own.name == "ValueType" for own in lineage.of(graph, symbol).ancestors)


def library_name(value: Value) -> str:
    return value.symbol.name if isinstance(value, Instance) and value.symbol.file.is_library else ""


def are_alike(one: Type, other: Type, share_variables: bool) -> bool:
    """Whether two written types may be one. Between classes that a third brings together, a variable may be any."""
    if not (one and other):
        return one == other
    first, second = one[0], other[0]  # Of the options of a `params` parameter, the first is the array.
    if any(isinstance(own, Unknown) or (isinstance(own, Variable) and not share_variables) for own in (first, second)):
        return True
    if isinstance(first, Variable) and isinstance(second, Variable):  # Each part of a class has its own.
        return first.symbol.name == second.symbol.name
    if _outermost(first) != _outermost(second):
        return False
    pairs = zip(inner_types(first), inner_types(second), strict=False)
    return all(are_alike(ours, theirs, share_variables) for ours, theirs in pairs)


def _outermost(value: Value) -> object:
    return (
        value.symbol.name if isinstance(value, Instance) else value.name if isinstance(value, Foreign) else type(value)
    )


def can_extend(graph: Graph, method: Symbol, receiver: Value) -> bool:
    return receiver_fit(graph, method, receiver) > Fit.NO


def receiver_fit(graph: Graph, method: Symbol, receiver: Value) -> Fit:
    """A receiver is not converted to another number, or by an operator."""
    wanted = all_parameters(graph, method).types[0]
    return _fit(graph, wanted, (receiver,), type_parameters(graph, method), 0)


def fit(graph: Graph, wanted: Type, actual: Type, open_parameters: Collection[Symbol]) -> Fit:
    """`open_parameters` are the type parameters that the call settles, which take anything within their bounds."""
    found = _fit(graph, wanted, actual, open_parameters, 0)
    return found or max((_converted(graph, one, other) for one in wanted for other in actual), default=Fit.NO)


def _fit(graph: Graph, wanted: Type, actual: Type, open_parameters: Collection[Symbol], depth: int) -> Fit:
    if not actual or not wanted:  # null, or a function that returns nothing
        return Fit.SURE
    if depth > _MAX_DEPTH:
        return Fit.MAYBE
    return max(_fit_of(graph, one, other, open_parameters, depth) for one in wanted for other in actual)


def _fit_of(graph: Graph, wanted: Value, actual: Value, open_parameters: Collection[Symbol], depth: int) -> Fit:
    if isinstance(wanted, Variable) and wanted.symbol in open_parameters:
        limits = [limit for limit in bound(graph, wanted.symbol) if not isinstance(limit, Unknown)]
        within = min((_fit(graph, (one,), (actual,), open_parameters, depth + 1) for one in limits), default=Fit.SURE)
        return Fit.EXACT if within >= Fit.SURE else within
    if wanted == actual and not isinstance(wanted, Unknown) and wanted != Foreign("", is_instance=True):
        return Fit.EXACT
    if library_name(wanted) == "Object":
        return Fit.SURE
    if isinstance(actual, Variable):
        found = _fit(graph, (wanted,), tuple(instances_of(graph, actual)), open_parameters, depth + 1)
        return found if actual.symbol.is_class else min(found, Fit.SURE)
    if isinstance(wanted, Unknown | Variable) or isinstance(actual, Unknown):
        return Fit.MAYBE
    if isinstance(wanted, Foreign):
        if isinstance(actual, Instance):
            may_have_it = actual.symbol.file.is_library or lineage.may_have_more(graph, actual.symbol)
            return Fit.MAYBE if may_have_it else Fit.NO
        return Fit.EXACT if isinstance(actual, Foreign) and actual.name == wanted.name != "" else Fit.MAYBE
    if not isinstance(wanted, Instance):
        return Fit.MAYBE if isinstance(actual, Record | Foreign) else Fit.NO
    if isinstance(actual, Instance):
        return _fit_of_instance(graph, wanted, actual, open_parameters, depth)
    if isinstance(actual, Foreign):  # One with no name may be a library's method, or of any of its classes.
        is_described = wanted.symbol.file.is_library
        is_named = actual.is_instance and actual.name
        may_be = not (is_named and wanted.symbol.flags & STATIC) if is_described else wanted.symbol.kind != "class"
        return Fit.MAYBE if may_be and (is_described or wanted.symbol.kind == "type" or actual.opaque) else Fit.NO
    if not isinstance(actual, Signature | Function):
        return Fit.NO if isinstance(actual, Record) else Fit.MAYBE
    signature = signature_of(graph, wanted)
    if signature is None:
        return Fit.MAYBE if library_name(wanted) == "Delegate" else Fit.NO
    if isinstance(actual, Signature) and len(actual.parameters) != len(signature.parameters):
        return Fit.NO
    return Fit.SURE


def _fit_of_instance(
    graph: Graph, wanted: Instance, actual: Instance, open_parameters: Collection[Symbol], depth: int
) -> Fit:
    if library_name(wanted) in _LEFT_OUT_BASES and library_name(actual):
        return Fit.SURE
    found = Fit.EXACT if wanted.symbol is actual.symbol else by_inheritance(graph, wanted.symbol, actual.symbol)
    if found < Fit.SURE or not wanted.arguments:
        return found
    given = lineage.receiver_bindings(graph, actual, wanted.symbol)
    for parameter, argument in zip(type_parameters(graph, wanted.symbol), wanted.arguments, strict=False):
        if parameter not in given:
            found = min(found, Fit.MAYBE)
        elif (inner := _fit(graph, argument, given[parameter], open_parameters, depth + 1)) != Fit.EXACT:
            # An interface or a delegate may vary in either direction.
            may_vary = wanted.symbol.kind != "class" and _fit(graph, given[parameter], argument, (), depth + 1)
            found = min(found, inner or (Fit.MAYBE if may_vary else Fit.NO))
    return found


def _converted(graph: Graph, wanted: Value, actual: Value) -> Fit:
    ours, theirs = library_name(wanted), library_name(actual)
    if theirs in NUMBERS and ours in NUMBERS:  # A constant may also be narrowed.
        is_wider = NUMBERS.index(ours) > NUMBERS.index(theirs) and ours != "Char"
        return Fit.SURE if is_wider else Fit.MAYBE if theirs == "Int32" else Fit.NO
    if isinstance(wanted, Foreign) or (ours in _SPANS and theirs in (*_SPANS, "String", "__Array")):
        return Fit.MAYBE
    if isinstance(actual, Foreign) and actual.is_instance and ours:
        return Fit.MAYBE
    classes = [
        one.symbol for side in (wanted, actual) for one in instances_of(graph, side) if isinstance(one, Instance)
    ]
    is_enum = bool(classes) and any(own.name == "Enum" for own in lineage.of(graph, classes[0]).ancestors)
    is_converted = any(members.in_class(graph, symbol, CONVERSION) for symbol in classes)
    return Fit.MAYBE if is_converted or (is_enum and theirs == "Int32") else Fit.NO
