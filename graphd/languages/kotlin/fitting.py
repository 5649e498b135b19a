"""Which of several functions or constructors a call's receiver and arguments fit best."""

from collections.abc import Sequence
from typing import NamedTuple

from graphd.facts.arguments import TRAILING
from graphd.facts.definitions import CONSTRUCTOR, GENERIC, RECEIVER, TYPE_ALIAS
from graphd.facts.expressions import CALLABLES, Lambda
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import Arguments, declared
from graphd.graph.resolve.signatures import all_parameters, signature_of
from graphd.graph.resolve.type_parameters import type_parameters
from graphd.graph.resolve.values import (
    UNKNOWN,
    ClassObject,
    Foreign,
    Found,
    Function,
    Instance,
    Signature,
    Type,
    Unknown,
    Value,
    is_known,
    variables_in,
)
from graphd.graph.symbols import Symbol
from graphd.languages.java.interop import boxed, is_a_property
from graphd.languages.kotlin.candidates import as_object, is_an_object, values_of
from graphd.languages.kotlin.names import INVOKE, RECEIVER_MARK
from graphd.strategies import subtyping
from graphd.strategies.fit import Fit
from graphd.strategies.most_specific import erased


class Candidate(NamedTuple):
    symbol: Symbol
    wanted: list[Type]
    """For the receiver of an extension and for each argument, the type of its parameter."""
    fits: list[Fit]
    drawbacks: tuple[bool, bool, int] = (False, False, 0)
    """They settle a tie: it is generic, it has a `vararg`, and how many defaults it needs."""

    @property
    def is_sure(self) -> bool:
        return Fit.MAYBE not in self.fits


def best(
    graph: Graph, symbols: Sequence[Symbol], receiver: Value | None, arguments: Arguments | None
) -> list[Candidate]:
    """The most specific of those that may apply. Unknown arguments can leave several."""
    kept: list[Candidate] = []
    for symbol in symbols:
        for candidate in _applied(graph, symbol, receiver, arguments):
            if not any(_prevails(graph, earlier, candidate) for earlier in kept):
                kept = [*(earlier for earlier in kept if not _prevails(graph, candidate, earlier)), candidate]
    return kept


def constructors_of(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """A class with only a primary constructor lists its parameters itself."""
    return members.constructors(graph, symbol) or (symbol,)


def _applied(graph: Graph, symbol: Symbol, receiver: Value | None, arguments: Arguments | None) -> list[Candidate]:
    wanted: list[Type] = []
    fits: list[Fit] = []
    if symbol.flags & RECEIVER and receiver is not None:
        [own] = all_parameters(graph, symbol).types[:1] or [UNKNOWN]
        wanted, fits = [_boxed(graph, erased(graph, own, None, symbol))], []
        fits.append(fit(graph, wanted[0], (receiver,)))
        if not fits[0]:
            return []
    if arguments is None:
        return [Candidate(symbol, wanted, fits)]
    if is_a_property(symbol):
        is_reference = arguments.call.has_more and not arguments.count
        may_be_called = is_reference or any(_may_take(graph, value, arguments) for value in declared(graph, symbol))
        return [Candidate(symbol, wanted, fits, (True, True, 0))] if may_be_called else []
    if symbol.flags & TYPE_ALIAS or (symbol.is_class and _is_called_without_a_constructor(graph, symbol, arguments)):
        return [Candidate(symbol, wanted, fits, (True, True, 0))]
    ways = constructors_of(graph, symbol) if symbol.is_class else (symbol,)
    taken = (_with_arguments(graph, way, receiver, arguments, Candidate(symbol, wanted, fits)) for way in ways)
    return [candidate for candidate in taken if candidate is not None]


def _is_called_without_a_constructor(graph: Graph, symbol: Symbol, arguments: Arguments) -> bool:
    if symbol.kind == "interface":  # It is made from a lambda.
        return arguments.count == 1 and signature_of(graph, Instance(symbol)) is not None
    return symbol.file.is_library or is_an_object(symbol)


def _with_arguments(
    graph: Graph, symbol: Symbol, receiver: Value | None, arguments: Arguments, so_far: Candidate
) -> Candidate | None:
    if symbol.kind == "interface":
        return None
    parameters, skipped = all_parameters(graph, symbol), len(so_far.wanted)
    written, types = parameters.written[skipped:], parameters.types[skipped:]
    match = arguments.match(written)
    if match.misfits:
        return None
    wanted, fits = list(so_far.wanted), list(so_far.fits)
    seen_from = None if symbol.flags & (RECEIVER | CONSTRUCTOR) or symbol.is_class else receiver
    for position, index in enumerate(match.parameter_of):
        wanted.append(_boxed(graph, erased(graph, types[index or 0], seen_from, symbol)))
        if type(passed := arguments.call.arguments[position]) is Lambda:
            fits.append(max((_fit_of_lambda(graph, one, passed) for one in wanted[-1]), default=Fit.MAYBE))
        else:
            fits.append(fit(graph, wanted[-1], values_of(graph, arguments.file, passed)))
        if not fits[-1]:
            return None
    has_rest = any(parameter.passing == "rest" for parameter in written)
    if arguments.call.has_more and arguments.count and not has_rest:
        return None
    left_out = len(written) - len(set(match.parameter_of))
    return Candidate(so_far.symbol, wanted, fits, (bool(symbol.flags & GENERIC), has_rest, left_out))


def _may_take(graph: Graph, held: Value, arguments: Arguments) -> bool:
    """A value of a function's type takes no names. Its receiver is the first argument, or is implied."""
    if not isinstance(held, Signature):
        return _may_be_called(graph, held)
    if any(keyword != TRAILING for keyword in arguments.call.keywords):
        return False
    receiver, plain = receiver_in(held), without_receiver(held)
    wanted = plain if receiver is None or arguments.count == len(plain) else (receiver, *plain)
    return arguments.count == len(wanted) and all(
        fit(graph, subtyping.bounds(graph, type_, arguments.file), values_of(graph, arguments.file, passed))
        for type_, passed in zip(wanted, arguments.call.arguments, strict=True)
    )


def may_hold_a_function(graph: Graph, symbol: Symbol) -> bool:
    return any(_may_be_called(graph, value) for value in declared(graph, symbol))


def _may_be_called(graph: Graph, value: Value) -> bool:
    if isinstance(value, Foreign):
        return "Function" in value.name or not value.name
    return isinstance(value, Unknown) or can_be_called(graph, value)


def can_be_called(graph: Graph, value: Value) -> bool:
    """Java's interfaces of one method take a lambda, but their instances cannot be called."""
    if isinstance(value, Signature | Function):
        return True
    return any(isinstance(place, Found) for place in members.member(graph, value, INVOKE, CALLABLES))


def _takes_a_function(graph: Graph, wanted: Value) -> Signature | None:
    return None if type(wanted) is Instance and wanted.symbol.kind == "class" else signature_of(graph, wanted)


def without_receiver(signature: Signature) -> tuple[Type, ...]:
    return signature.parameters[receiver_in(signature) is not None :]


def receiver_in(signature: Signature) -> Type | None:
    first = signature.parameters[0][0] if signature.parameters and signature.parameters[0] else None
    is_marked = type(first) is Instance and first.symbol.name == RECEIVER_MARK
    return first.arguments[0] if type(first) is Instance and is_marked else None


def _fit_of_lambda(graph: Graph, wanted: Value, passed: Lambda) -> Fit:
    """A lambda that lists no parameter may have one, `it`."""
    if not isinstance(wanted, Instance | Signature):
        return Fit.MAYBE
    if _is_any(wanted):
        return Fit.SURE
    if (signature := _takes_a_function(graph, wanted)) is None:
        return Fit.MAYBE if type(wanted) is Instance and lineage.of(graph, wanted.symbol).has_foreign_base else Fit.NO
    taken, count = len(without_receiver(signature)), len(passed.parameters)
    if passed.parameters and None not in passed.parameters and count == len(signature.parameters):
        return Fit.SURE  # It may be a variable of a function's type, whose first parameter can be the receiver.
    return Fit.SURE if taken == count or (taken, count) == (1, 0) else Fit.NO


def _is_any(value: Value) -> bool:
    return type(value) is Instance and value.symbol.name == "Object" and value.symbol.file.is_library


def _boxed(graph: Graph, type_: Type) -> Type:
    return tuple([boxed(graph, value) for value in type_])


def fit(graph: Graph, wanted: Type, actual: Type) -> Fit:
    if not actual:
        return Fit.SURE
    values = [boxed(graph, as_object(graph, value)) for value in actual]
    fits = [max((_fit_of(graph, option, value) for option in wanted), default=Fit.MAYBE) for value in values]
    return min(fits) or min(max(fits), Fit.MAYBE)


def _fit_of(graph: Graph, wanted: Value, actual: Value) -> Fit:
    if _is_any(wanted):
        return Fit.EXACT if _is_any(actual) else Fit.SURE
    if isinstance(actual, Signature | Function | ClassObject):
        if isinstance(wanted, Signature):
            return Fit.SURE
        return Fit.MAYBE if not isinstance(wanted, Instance) or _takes_a_function(graph, wanted) else Fit.NO
    if isinstance(wanted, Signature):
        return Fit.MAYBE if _may_be_called(graph, actual) else Fit.NO
    found = subtyping.fit(graph, (wanted,), (actual,))
    if found and type(wanted) is Instance and wanted.arguments and not isinstance(actual, Unknown | Foreign):
        return min(found, _fit_of_type_arguments(graph, wanted, actual))
    return found


def _fit_of_type_arguments(graph: Graph, wanted: Instance, actual: Value) -> Fit:
    """Variance is not kept, so an argument is ruled out only if neither type is the other."""
    given, found = lineage.receiver_bindings(graph, actual, wanted.symbol), Fit.EXACT
    for parameter, ours in zip(type_parameters(graph, wanted.symbol), wanted.arguments, strict=False):
        theirs = given.get(parameter, UNKNOWN)
        if not is_known(ours) or variables_in(ours) or any(map(_is_any, ours)):
            found = min(found, Fit.SURE)
        elif forwards := fit(graph, _boxed(graph, ours), theirs):
            found = min(found, forwards)
        elif variables_in(theirs) or fit(graph, _boxed(graph, theirs), ours):
            found = Fit.MAYBE
        else:
            return Fit.NO
    return found


def _prevails(graph: Graph, one: Candidate, other: Candidate) -> bool:
    """Whether `one` applies whenever `other` does, and is at least as specific."""
    if len(one.wanted) != len(other.wanted):
        return one.is_sure and one.drawbacks <= other.drawbacks
    are_alike = True
    for ours, theirs, own_fit in zip(one.wanted, other.wanted, one.fits, strict=True):
        if ours == theirs:
            continue
        is_narrower = fit(graph, theirs, ours) >= Fit.SURE
        if own_fit == Fit.MAYBE and not (is_narrower and fit(graph, ours, theirs) >= Fit.SURE):
            return False
        if own_fit != Fit.EXACT and not is_narrower:
            return False
        are_alike = are_alike and is_narrower and fit(graph, ours, theirs) >= Fit.SURE
    return not are_alike or one.drawbacks <= other.drawbacks
