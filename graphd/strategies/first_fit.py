"""Overloads that describe one function, of which a call takes the first that its arguments fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from graphd.facts.definitions import GENERIC, STRUCTURAL
from graphd.facts.expressions import Lambda
from graphd.graph.graph import Graph
from graphd.graph.resolve.conformance import implements
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.lineage import receiver_bindings
from graphd.graph.resolve.members import as_instance
from graphd.graph.resolve.semantics import Overloads
from graphd.graph.resolve.signatures import explicit_parameters, signature_of
from graphd.graph.resolve.type_parameters import instances_of, type_parameters
from graphd.graph.resolve.values import (
    UNKNOWN,
    ClassObject,
    Foreign,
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
)
from graphd.graph.symbols import Symbol
from graphd.strategies.fit import Fit, by_inheritance


class _Verdict(IntEnum):
    """How far an overload is from being ruled out."""

    WRONG_SHAPE = 0
    WRONG_TYPE = 1
    FITS = 2


@dataclass(frozen=True)
class FirstFit(Overloads):
    guard_class: str = ""
    """The prelude's class that a type guard returns. A parameter that asks for a guard takes no other function."""

    def choose(self, graph: Graph, function: Function, arguments: Arguments) -> Symbol:
        return max(function.overloads, key=lambda symbol: self._verdict(graph, function, symbol, arguments))

    def contenders(self, graph: Graph, function: Function, arguments: Arguments) -> Sequence[Symbol]:
        def fits(symbol: Symbol) -> bool:
            return self._verdict(graph, function, symbol, arguments) == _Verdict.FITS

        chosen = self.choose(graph, function, arguments)
        if chosen.file.is_library:  # its overloads are described too loosely to tell
            return (chosen,)
        if not fits(chosen):  # none is seen to fit, so any may be meant
            return (chosen, *function.overloads)
        if _is_a_guess(graph, function, chosen, arguments):
            return (chosen, *filter(fits, function.overloads))
        return (chosen,)

    def _verdict(self, graph: Graph, function: Function, symbol: Symbol, arguments: Arguments) -> _Verdict:
        written, types = explicit_parameters(graph, symbol, function.receiver)
        match = arguments.match(written)
        if match.misfits:
            return _Verdict.WRONG_SHAPE
        for position, index in enumerate(match.parameter_of):
            wanted = types[index or 0]
            is_lambda = isinstance(arguments.call.arguments[position], Lambda)
            if not _may_accept(graph, wanted, (Signature((), UNKNOWN),) if is_lambda else arguments[position]):
                return _Verdict.WRONG_TYPE
            if self._is_a_guard(wanted):
                given = [signature_of(graph, value) for value in arguments[position]]
                if not self._is_a_guard(given):
                    return _Verdict.WRONG_TYPE
        return _Verdict.FITS

    def _is_a_guard(self, functions: Sequence[Value | None]) -> bool:
        results = (value for function in functions if isinstance(function, Signature) for value in function.result)
        classes = (value.symbol for value in results if isinstance(value, Instance))
        return any(symbol.file.is_library and symbol.name == self.guard_class for symbol in classes)


def _is_a_guess(graph: Graph, function: Function, chosen: Symbol, arguments: Arguments) -> bool:
    """Whether the overload asks for a class where an argument's is not known."""
    written, types = explicit_parameters(graph, chosen, function.receiver)
    return any(
        all(isinstance(wanted, Instance) and wanted.symbol.kind != "anonymous" for wanted in types[index or 0])
        and arguments[position]
        and not is_known(arguments[position])
        for position, index in enumerate(arguments.match(written).parameter_of)
    )


def _may_accept(graph: Graph, wanted: Type, actual: Type) -> bool:
    """False only when the argument surely does not fit."""
    if not wanted or not actual:
        return bool(wanted) or not actual or any(isinstance(value, Unknown) for value in actual)
    return any(_may_accept_value(graph, one, other) for one in wanted for other in actual)


def _may_accept_value(graph: Graph, wanted: Value, actual: Value) -> bool:
    if isinstance(wanted, (Unknown, Variable, Record)) or isinstance(actual, Unknown):
        return True
    if isinstance(wanted, Instance) and wanted.symbol.kind == "anonymous":  # an object type, as a record is
        return True
    if isinstance(actual, Variable):
        return any(_may_accept_value(graph, wanted, instance) for instance in instances_of(graph, actual))
    if isinstance(wanted, Signature):
        return isinstance(actual, Foreign) or signature_of(graph, actual) is not None
    if isinstance(wanted, Foreign):
        if isinstance(actual, Foreign):
            return not (wanted.name and actual.name and actual.is_instance) or wanted.name == actual.name
        return not (isinstance(actual, Instance) and actual.symbol.file.is_library)
    if not isinstance(wanted, Instance):
        return type(wanted) is type(actual) or isinstance(actual, Foreign)
    actual = as_instance(graph, actual, wanted.symbol.file)
    if isinstance(actual, (Function, Signature)):
        return signature_of(graph, wanted) is not None
    if isinstance(actual, Instance):
        if (inherited := by_inheritance(graph, wanted.symbol, actual.symbol)) == Fit.SURE:
            return not wanted.symbol.file.is_library or _items_may_fit(graph, wanted, actual)
        if inherited == Fit.MAYBE:
            return True
        return bool(wanted.symbol.flags & STRUCTURAL) and implements(graph, actual.symbol, wanted.symbol)
    if isinstance(actual, Foreign):
        may_be_inherited = wanted.symbol.file.is_library and (wanted.symbol.flags & GENERIC or not actual.name)
        return bool(may_be_inherited or wanted.symbol.flags & STRUCTURAL)
    return not isinstance(actual, (ClassObject, Tuple))


def _items_may_fit(graph: Graph, wanted: Instance, actual: Instance) -> bool:
    if not (wanted.arguments and actual.arguments):
        return True
    given = receiver_bindings(graph, actual, wanted.symbol)
    pairs = zip(type_parameters(graph, wanted.symbol), wanted.arguments, strict=False)
    return all(_may_accept(graph, type_, given.get(parameter, ())) for parameter, type_ in pairs if type_)
