"""Which of a hierarchy's like-named methods a call means, in a language whose arguments decide."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from graphd.facts.expressions import Lambda
from graphd.facts.language import Language
from graphd.graph.graph import Graph
from graphd.graph.resolve import calls, evaluation, generics, lineage, members
from graphd.graph.resolve.fit import Fit, by_inheritance, is_open
from graphd.graph.resolve.values import (
    UNKNOWN,
    Absent,
    Foreign,
    Found,
    Function,
    Instance,
    Place,
    Signature,
    Type,
    Unknown,
    Value,
    Variable,
    is_known,
    substitute,
    variables_in,
)
from graphd.graph.symbols import Symbol


class _Phase(IntEnum):
    """An overload that applies in an earlier phase prevails over all in later ones."""

    PLAIN = 0
    CONVERTING = 1
    SPREADING = 2


class _Candidate(NamedTuple):
    symbol: Symbol
    phase: _Phase
    wanted: list[Type]
    fits: list[Fit]


def narrowed(graph: Graph, places: Sequence[Place], arguments: "calls.Arguments") -> Sequence[Place]:
    """The places that a call's name leads to, with only the overloads that it can mean."""
    kept: list[Place] = []
    for place in places:
        if not isinstance(place, Found) or place.symbols[0].is_class:
            kept.append(place)
            continue
        # A call that fits nothing is broken, and still a use, unless it can mean something that is not described.
        has_rival = len(places) > 1 or _inherits_the_unknown(graph, place.receiver)
        if len(place.symbols) == 1 and not has_rival:
            kept.append(place)
        elif found := contenders(graph, Function(place.symbols, place.receiver), arguments):
            kept.append(Found(found, place.receiver))
        elif has_rival:
            kept.append(Absent(place.receiver or UNKNOWN[0], foreign=True))
        else:
            kept.append(Found(place.symbols[:1], place.receiver))
    if len(kept) > 1 and any(isinstance(each, Found) for each in kept):
        return [each for each in kept if isinstance(each, (Found, Unknown))]
    return kept


def _inherits_the_unknown(graph: Graph, receiver: Value | None) -> bool:
    instances = [] if receiver is None else members.instances_of(graph, receiver)
    return any(isinstance(each, Instance) and members.may_have_more(graph, each.symbol) for each in instances)


def contenders(graph: Graph, function: Function, arguments: "calls.Arguments") -> tuple[Symbol, ...]:
    """The most specific overloads that may apply, nearest first. Unknown arguments can leave several."""
    found = [each for symbol in function.overloads if (each := _applied(graph, function, symbol, arguments))]
    last = min((each.phase for each in found if Fit.MAYBE not in each.fits), default=_Phase.SPREADING)
    kept: list[_Candidate] = []
    for candidate in (each for each in found if each.phase <= last):
        if not any(_prevails(graph, earlier, candidate) for earlier in kept):
            kept = [*(earlier for earlier in kept if not _prevails(graph, candidate, earlier)), candidate]
    return tuple([each.symbol for each in kept])


def has_parameters_of(graph: Graph, method: Symbol, base: Symbol) -> bool:
    """Whether a method takes what a like-named one does, and so overrides it rather than overloads it."""
    (_, ours), (_, theirs) = calls.all_parameters(graph, method), calls.all_parameters(graph, base)
    if len(ours) != len(theirs) or method.parent is None:
        return False
    heir = Variable(method.parent)
    inherits = (
        method.parent.kind in ("class", "interface") and base.parent in lineage.of(graph, method.parent).ancestors
    )
    for own, inherited in zip(ours, theirs, strict=True):
        if not is_known(own) and not is_known(inherited):
            continue
        # A type parameter may be anything in an anonymous class, or between two that a third brings together.
        if not inherits and variables_in(own + inherited):
            continue
        # Of a rest parameter's options, the first is the array.
        erased = _erased(graph, own[:1], None, method)
        if not any(
            _are_alike(graph, erased, _erased(graph, inherited[:1], seen_from, base)) for seen_from in (heir, None)
        ):
            return False
    return True


def _applied(graph: Graph, function: Function, symbol: Symbol, arguments: "calls.Arguments") -> _Candidate | None:
    parameters, types = calls.explicit_parameters(graph, symbol, function.receiver)
    spreads = bool(parameters) and parameters[-1].passing == "rest"
    if arguments.count < len(parameters) - spreads or (arguments.count > len(parameters) and not spreads):
        return None
    phase = _Phase.SPREADING if spreads else _Phase.PLAIN
    all_wanted, fits = [], []
    for position in range(arguments.count):
        wanted = _erased(graph, types[min(position, len(types) - 1)], function.receiver, symbol)
        actual = _argument(arguments, position)
        fit = _fit(graph, wanted, actual)
        if not fit and (fit := min(_fit(graph, wanted, _converted(graph, actual)), Fit.SURE)):
            phase = max(phase, _Phase.CONVERTING)
        if not fit:
            return None
        all_wanted.append(wanted)
        fits.append(fit)
    return _Candidate(symbol, phase, all_wanted, fits)


def _argument(arguments: "calls.Arguments", position: int) -> Type:
    """A lambda counts by its parameters. A reference to a method may take its receiver as one more."""
    written = arguments.call.arguments[position]
    if isinstance(written, Lambda):
        return (Signature((UNKNOWN,) * len(written.parameters), UNKNOWN),)
    return tuple([UNKNOWN[0] if isinstance(each, Signature) else each for each in arguments[position]])


def _erased(graph: Graph, type_: Type, receiver: Value | None, symbol: Symbol) -> Type:
    """A parameter's type as the receiver sees it, with other type parameters replaced by their bounds."""
    if variables_in(type_):
        type_ = substitute(type_, generics.receiver_bindings(graph, receiver, symbol.parent))
    return _bounds(graph, type_, symbol.file.language)


def _bounds(graph: Graph, type_: Type, language: Language) -> Type:
    bounds = [each for value in type_ for each in members.instances_of(graph, value)]
    return tuple([members.top(graph, language) if isinstance(each, Unknown) else each for each in bounds])


def _converted(graph: Graph, actual: Type) -> Type:
    values: list[Value] = []
    for value in actual:
        name = value.symbol.file.language.rules.conversion_member if isinstance(value, Instance) else ""
        found = [place for place in members.member(graph, value, name) if isinstance(place, Found)] if name else []
        values += evaluation.values_at(graph, found) if found else (value,)
    return tuple(values)


def _prevails(graph: Graph, one: _Candidate, other: _Candidate) -> bool:
    """Whether `one` applies whenever `other` does, and is at least as specific."""
    if one.phase > other.phase:
        return False
    for ours, theirs, fit in zip(one.wanted, other.wanted, one.fits, strict=True):
        if fit == Fit.EXACT or _are_alike(graph, ours, theirs):
            continue
        if fit == Fit.MAYBE or (one.phase == other.phase and _fit(graph, theirs, ours) < Fit.SURE):
            return False
    return True


def _are_alike(graph: Graph, one: Type, other: Type) -> bool:
    return len(one) == len(other) and all(_fit_of(graph, *pair) == Fit.EXACT for pair in zip(one, other, strict=True))


def _fit(graph: Graph, wanted: Type, actual: Type) -> Fit:
    """By subtyping. An argument is sure to fit only if all its alternatives are."""
    if not actual:
        return Fit.SURE if any(_takes_null(graph, each) for each in wanted) else Fit.NO
    fits = [max((_fit_of(graph, each, value) for each in wanted), default=Fit.NO) for value in actual]
    return min(fits) or min(max(fits), Fit.MAYBE)


def _takes_null(graph: Graph, wanted: Value) -> bool:
    return not isinstance(wanted, Instance) or _is_an_object(graph, wanted.symbol)


def _is_an_object(graph: Graph, symbol: Symbol) -> bool:
    found, top = lineage.of(graph, symbol), members.top(graph, symbol.file.language)
    return found.foreign_from is not None or (isinstance(top, Instance) and top.symbol in found.ancestors)


def _fit_of(graph: Graph, wanted: Value, actual: Value) -> Fit:
    if isinstance(actual, Variable):
        fits = (_fit_of(graph, wanted, each) for each in members.instances_of(graph, actual))
        return min(max(fits, default=Fit.MAYBE), Fit.SURE)
    if isinstance(wanted, Foreign):
        return _fit_of_foreign(graph, wanted, actual)
    if not isinstance(wanted, Instance):
        return Fit.MAYBE
    target = wanted.symbol
    is_top = wanted == members.top(graph, target.file.language)
    if isinstance(actual, Instance):
        return _fit_of_instance(graph, wanted, actual, is_top)
    if isinstance(actual, (Unknown, Foreign)) and is_top:
        return Fit.SURE
    if isinstance(actual, Foreign) and actual.is_instance:
        # One without a name was handed out by a library, and may also be a reference to one of its methods.
        may_be_handed_out = target.file.is_library or calls.signature_of(graph, wanted) is not None
        return Fit.MAYBE if is_open(target) or (may_be_handed_out and not actual.name) else Fit.NO
    if isinstance(actual, (Unknown, Foreign)):
        return Fit.MAYBE
    signature = calls.signature_of(graph, wanted)
    if signature is None:
        is_callback = target.kind == "interface" and lineage.of(graph, target).foreign_from is not None
        return Fit.MAYBE if is_callback or is_top else Fit.NO
    if isinstance(actual, Signature):
        return Fit.SURE if len(actual.parameters) == len(signature.parameters) else Fit.NO
    return Fit.SURE


def _fit_of_foreign(graph: Graph, wanted: Foreign, actual: Value) -> Fit:
    if not isinstance(actual, Instance):
        is_named_alike = isinstance(actual, Foreign) and actual.is_instance and actual.name == wanted.name
        return Fit.EXACT if is_named_alike else Fit.MAYBE
    return Fit.NO if lineage.of(graph, actual.symbol).foreign_from is None else Fit.MAYBE


def _fit_of_instance(graph: Graph, wanted: Instance, actual: Instance, is_top: bool) -> Fit:
    target = wanted.symbol
    if target is actual.symbol:
        if target.file.language.rules.index_member not in target.members:
            return Fit.EXACT
        # Unlike other generic types, arrays keep their item's type at run time, and overloads differ by it.
        items = zip(wanted.arguments, actual.arguments, strict=False)
        return min((_fit_of_items(graph, *pair, target.file.language) for pair in items), default=Fit.MAYBE)
    if is_top and lineage.of(graph, actual.symbol).foreign_from is not None:
        return Fit.SURE
    return by_inheritance(graph, target, actual.symbol)


def _fit_of_items(graph: Graph, wanted: Type, actual: Type, language: Language) -> Fit:
    if wanted == actual:
        return Fit.EXACT
    if not all(_takes_null(graph, each) for each in actual):
        return Fit.NO
    return _fit(
        graph, _bounds(graph, wanted, language), _bounds(graph, actual, language) if is_known(actual) else actual
    )
