"""Overloads that are separate methods, gathered from a whole hierarchy, of which a call takes the most specific."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from graphd.facts.definitions import ABSTRACT
from graphd.facts.expressions import Lambda
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.semantics import Overloads
from graphd.graph.resolve.signatures import all_parameters, explicit_parameters
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import (
    UNKNOWN,
    Above,
    Absent,
    Found,
    Function,
    Place,
    Places,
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
from graphd.strategies import crowds, subtyping
from graphd.strategies.fit import Fit


class _Phase(IntEnum):
    """An overload that applies in an earlier phase prevails over all in later ones."""

    PLAIN = 0
    CONVERTING = 1
    SPREADING = 2


class _Candidate(NamedTuple):
    symbol: Symbol
    phase: _Phase
    wanted: list[Type]
    """For each argument, the type of its parameter."""
    fits: list[Fit]
    defaults_used: int


@dataclass(frozen=True)
class MostSpecific(Overloads):
    overloaded_by_libraries: frozenset[str] = frozenset()
    """Names under which a base that is not described is likely to have several methods."""

    def choose(self, graph: Graph, function: Function, arguments: Arguments) -> Symbol:
        return self.contenders(graph, function, arguments)[0]

    def contenders(self, graph: Graph, function: Function, arguments: Arguments) -> Sequence[Symbol]:
        return self._most_specific(graph, function, arguments) or function.overloads[:1]

    def for_call(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        kept: list[Place] = []
        for place in crowds.in_places(graph, places, arguments):
            if not isinstance(place, Found) or place.symbols[0].is_class:
                kept.append(place)
                continue
            # A call that fits nothing is broken, and still a use, unless it can mean something that is not described.
            has_rival = len(places) > 1 or _inherits_the_unknown(graph, place.receiver)
            if len(place.symbols) == 1 and not has_rival:
                kept.append(place)
            elif found := self._most_specific(graph, Function(place.symbols, place.receiver), arguments):
                chosen = Found(found, place.receiver)
                kept.append(self._unless_a_librarys(graph, chosen, arguments) if has_rival else chosen)
            elif has_rival:
                kept.append(Absent(place.receiver or UNKNOWN[0], foreign=True))
            else:
                kept.append(Found(place.symbols[:1], place.receiver))
        if len(kept) > 1 and any(isinstance(place, Found) for place in kept):
            return [place for place in kept if isinstance(place, (Found, Unknown))]
        return kept

    def _unless_a_librarys(self, graph: Graph, chosen: Found, arguments: Arguments) -> Place:
        """The method that was chosen among those described, unless a library's base probably has the one meant."""
        method, receiver = chosen.symbols[0], chosen.receiver
        heirs = [] if receiver is None or method.file.is_library else classes_behind(graph, receiver)
        if receiver is None or not any(lineage.of(graph, heir).has_foreign_base for heir in heirs):
            return chosen
        can_be_made = isinstance(receiver, Above) or not any(heir.flags & ABSTRACT for heir in heirs)
        if can_be_made and all(_is_an_interfaces_demand(symbol) for symbol in chosen.symbols):
            return Absent(receiver, foreign=True)
        if method.name not in self.overloaded_by_libraries:
            return chosen
        function = Function(chosen.symbols, receiver)
        candidates = (self._applied(graph, function, symbol, arguments) for symbol in chosen.symbols)
        is_unsure = all(candidate is None or Fit.MAYBE in candidate.fits for candidate in candidates)
        return Unknown((function,)) if is_unsure else chosen

    def hides_inherited(self, method: Symbol) -> bool:
        return False

    def take_the_same(self, graph: Graph, method: Symbol, base: Symbol) -> bool:
        ours, theirs, owner = all_parameters(graph, method).types, all_parameters(graph, base).types, method.parent
        if len(ours) != len(theirs) or owner is None:
            return False
        inherits = owner.kind in ("class", "interface") and base.parent in lineage.of(graph, owner).ancestors
        for own, inherited in zip(ours, theirs, strict=True):
            if not is_known(own) and not is_known(inherited):
                continue
            if _are_functions_alike(own, inherited):
                continue
            # A type parameter may be anything in an anonymous class, or between two that a third brings together.
            if not inherits and variables_in(own + inherited):
                continue
            # Of a rest parameter's options, the first is the array.
            own_type = erased(graph, own[:1], None, method)
            views = (erased(graph, inherited[:1], seen_from, base) for seen_from in (Variable(owner), None))
            if not any(subtyping.are_alike(graph, own_type, view) for view in views):
                return False
        return True

    def _most_specific(self, graph: Graph, function: Function, arguments: Arguments) -> tuple[Symbol, ...]:
        """Of the overloads that may apply, nearest first. Unknown arguments can leave several."""
        applied = (self._applied(graph, function, symbol, arguments) for symbol in function.overloads)
        found = [candidate for candidate in applied if candidate is not None]
        sure = (candidate for candidate in found if Fit.MAYBE not in candidate.fits)
        last_phase = min((candidate.phase for candidate in sure), default=_Phase.SPREADING)
        kept: list[_Candidate] = []
        for candidate in found:
            if candidate.phase <= last_phase and not any(_prevails(graph, earlier, candidate) for earlier in kept):
                kept = [*(earlier for earlier in kept if not _prevails(graph, candidate, earlier)), candidate]
        return tuple([candidate.symbol for candidate in kept])

    def _applied(self, graph: Graph, function: Function, symbol: Symbol, arguments: Arguments) -> _Candidate | None:
        written, types = explicit_parameters(graph, symbol, function.receiver)
        match = arguments.match(written)
        if match.misfits:
            return None
        phase = _Phase.SPREADING if any(parameter.passing == "rest" for parameter in written) else _Phase.PLAIN
        all_wanted, fits = [], []
        for position, index in enumerate(match.parameter_of):
            wanted = erased(graph, types[index or 0], function.receiver, symbol)
            actual = argument(arguments, position)
            fit = subtyping.fit(graph, wanted, actual)
            if not fit and (fit := min(subtyping.fit(graph, wanted, self._converted(graph, actual)), Fit.SURE)):
                phase = max(phase, _Phase.CONVERTING)
            if not fit:
                return None
            all_wanted.append(wanted)
            fits.append(fit)
        left_out = [parameter for index, parameter in enumerate(written) if index not in match.parameter_of]
        return _Candidate(symbol, phase, all_wanted, fits, sum(parameter.passing != "rest" for parameter in left_out))

    def _converted(self, graph: Graph, actual: Type) -> Type:
        values: list[Value] = []
        for value in actual:
            values += members.converted(graph, value) or (value,)
        return tuple(values)


def _is_an_interfaces_demand(method: Symbol) -> bool:
    return bool(method.flags & ABSTRACT) and method.parent is not None and method.parent.kind == "interface"


def _inherits_the_unknown(graph: Graph, receiver: Value | None) -> bool:
    return receiver is not None and any(
        lineage.may_have_more(graph, owner) for owner in classes_behind(graph, receiver)
    )


def argument(arguments: Arguments, position: int) -> Type:
    """A lambda counts by its parameters. A reference to a method may take its receiver as one more."""
    written = arguments.call.arguments[position]
    if isinstance(written, Lambda):
        return (Signature((UNKNOWN,) * len(written.parameters), UNKNOWN),)
    return tuple([UNKNOWN[0] if isinstance(value, Signature) else value for value in arguments[position]])


def erased(graph: Graph, type_: Type, receiver: Value | None, symbol: Symbol) -> Type:
    """A parameter's type as the receiver sees it, with other type parameters replaced by their bounds."""
    if variables_in(type_):
        type_ = substitute(type_, lineage.receiver_bindings(graph, receiver, symbol.parent))
    return subtyping.bounds(graph, type_, symbol.file)


def _prevails(graph: Graph, one: _Candidate, other: _Candidate) -> bool:
    """Whether `one` applies whenever `other` does, and is at least as specific."""
    if one.phase > other.phase:
        return False
    if one.defaults_used > other.defaults_used and one.wanted == other.wanted:
        return False
    for ours, theirs, fit in zip(one.wanted, other.wanted, one.fits, strict=True):
        if fit == Fit.EXACT or subtyping.are_alike(graph, ours, theirs):
            continue
        if fit == Fit.MAYBE or (one.phase == other.phase and subtyping.fit(graph, theirs, ours) < Fit.SURE):
            return False
    return True


def _are_functions_alike(one: Type, other: Type) -> bool:
    """Erased, the types of functions differ only in how many arguments they take."""
    ours, theirs = ([len(value.parameters) for value in side if isinstance(value, Signature)] for side in (one, other))
    return bool(ours) and ours == theirs
