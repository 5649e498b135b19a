"""How a call picks its method: the best of the nearest class that has one to fit, or else an extension method."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Final, NamedTuple

from graphd.facts.definitions import GENERIC, OVERRIDES, PARTIAL, PROPERTY
from graphd.facts.expressions import Lambda
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.signatures import all_parameters, explicit_parameters, passes_receiver, signature_of
from graphd.graph.resolve.type_parameters import classes_behind, type_parameters
from graphd.graph.resolve.values import (
    UNKNOWN,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Function,
    Place,
    Places,
    Signature,
    Type,
    Unknown,
    Variable,
    substitute,
    variables_in,
)
from graphd.graph.symbols import Symbol
from graphd.languages.csharp import conversions
from graphd.strategies import MostSpecific, crowds
from graphd.strategies.fit import Fit

_OF_MANY_LIBRARIES: Final = words(b"Use Run Map Get Set Read Write WriteLine Log Build Create Configure Bind Send")


class Candidate(NamedTuple):
    symbol: Symbol
    wanted: list[Type]
    """For the receiver of an extension method and for each argument, the type of its parameter."""
    fits: list[Fit]
    tie: tuple[bool, bool, int]
    """What speaks against it where the types do not decide: type parameters, `params`, and defaults."""

    @property
    def is_sure(self) -> bool:
        return Fit.MAYBE not in self.fits


class NearestApplicable(MostSpecific):
    def contenders(self, graph: Graph, function: Function, arguments: Arguments) -> Sequence[Symbol]:
        found = [own.symbol for own in self._in_hierarchy(graph, function, arguments)]
        return (found[:1] if found and found[0].file.is_library else found) or function.overloads[:1]

    def for_call(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        kept: list[Place] = []
        places = crowds.in_places(graph, places, arguments)
        for _, alike in groupby(places, lambda place: place.receiver if isinstance(place, Found) else place):
            group = list(alike)
            methods = [place for place in group if isinstance(place, Found) and _is_a_method(place)]
            kept += [self._chosen(graph, methods, arguments)] if methods else map(_as_called, group)
        return kept

    def take_the_same(self, graph: Graph, method: Symbol, base: Symbol) -> bool:
        ours, theirs = all_parameters(graph, method).types, all_parameters(graph, base).types
        own, inherited = type_parameters(graph, method), type_parameters(graph, base)
        if len(ours) != len(theirs) or len(own) != len(inherited) or method.parent is None:
            return False
        bindings = lineage.receiver_bindings(graph, Variable(method.parent), base.parent)
        is_an_heir = bool(bindings)
        bindings.update({other: (Variable(one),) for one, other in zip(own, inherited, strict=True)})
        pairs = zip(ours, theirs, strict=True)
        return all(conversions.are_alike(one, substitute(other, bindings), is_an_heir) for one, other in pairs)

    def _chosen(self, graph: Graph, groups: list[Found], arguments: Arguments) -> Place:
        receiver, first = groups[0].receiver, groups[0].symbols[0]
        is_extension = passes_receiver(first, receiver)
        owners = [] if receiver is None else classes_behind(graph, receiver)
        has_rival = is_extension or any(lineage.may_have_more(graph, owner) for owner in owners)
        if len(groups) == 1 and len(groups[0].symbols) == 1 and not has_rival:
            return groups[0]
        found: list[Candidate] = []
        for group in groups:
            fitting = self._in_hierarchy(graph, Function(group.symbols, receiver), arguments)
            is_decided = any(own.is_sure for own in fitting)
            # Where the arguments leave it open, a later group counts only if it surely takes them.
            if not found or (is_decided and not group.symbols[0].file.is_library):
                found += [own for own in fitting if own.symbol not in [other.symbol for other in found]]
            if is_decided:
                break
        if not found:  # A call that fits nothing is broken, and still a use, unless it can mean a library's method.
            return Absent(receiver or UNKNOWN[0], foreign=True) if has_rival else Found((first,), receiver)
        chosen = Found(tuple([own.symbol for own in found]), receiver)
        name, language = first.name, first.file.language
        is_a_guess = passes_receiver(found[0].symbol, receiver) and all(own.fits[0] == Fit.MAYBE for own in found)
        is_common = name in _OF_MANY_LIBRARIES or name in language.library_words
        if is_a_guess and is_common and not found[0].symbol.file.is_library:
            return Unknown((Function(chosen.symbols, receiver),))
        return chosen

    def _in_hierarchy(self, graph: Graph, function: Function, arguments: Arguments) -> list[Candidate]:
        found: list[Candidate] = []
        for methods in self._by_class(graph, function):
            applied = [own for method in methods if (own := apply_to(graph, function, method, arguments))]
            is_decided = any(own.is_sure for own in applied)
            if not found or is_decided:
                found += _best(graph, applied, arguments)
            if is_decided:
                break
        return found

    def _by_class(self, graph: Graph, function: Function) -> Iterator[list[Symbol]]:
        """Nearest first. An override counts as a method of the class whose method it replaces."""
        if len(function.overloads) == 1 or conversions.is_an_extension(function.overloads[0]):
            yield list(function.overloads)
            return
        overriding: list[Symbol] = []
        nearer: list[Symbol] = []
        for _, alike in groupby(function.overloads, lambda method: _class_key(method, function)):
            own = []
            for method in alike:
                override = next((one for one in overriding if self.take_the_same(graph, one, method)), None)
                if method.flags & OVERRIDES:
                    overriding += [] if override else [method]
                elif override is not None:
                    overriding.remove(override)
                    own.append(override)
                elif not any(self.take_the_same(graph, one, method) for one in nearer):
                    own.append(method)
            nearer += own
            yield own
        yield overriding


def _class_key(method: Symbol, function: Function) -> object:
    """The parts of a class count as one, and so do the classes that static usings take in."""
    owner = method.parent
    return None if function.receiver is None else owner.name if owner and owner.flags & PARTIAL else owner


def _is_a_method(place: Place) -> bool:
    first = place.symbols[0] if isinstance(place, Found) else None
    return first is not None and first.kind == "method" and not first.flags & PROPERTY


def _as_called(place: Place) -> Place:
    """This undoes what `find_member` does for the rules."""
    receiver = place.receiver if isinstance(place, Absent) else None
    is_wrapped = isinstance(receiver, ClassObject) and isinstance(receiver.instance, Foreign)
    return Absent(receiver.instance, foreign=True) if is_wrapped and isinstance(receiver, ClassObject) else place


def apply_to(graph: Graph, function: Function, symbol: Symbol, arguments: Arguments) -> Candidate | None:
    """None if the overload surely does not take the arguments."""
    written, types = explicit_parameters(graph, symbol, function.receiver)
    match, own, given = arguments.match(written), type_parameters(graph, symbol), arguments.call.type_arguments
    is_constructor = symbol.is_class or (symbol.parent is not None and symbol.name == symbol.parent.name)
    if is_constructor:
        own = type_parameters(graph, symbol if symbol.is_class else symbol.parent or symbol)
    if match.misfits or (given and len(given) != len(own) and (own or not symbol.flags & GENERIC)):
        return None
    all_wanted, fits = [], []
    if function.receiver is not None and passes_receiver(symbol, function.receiver):
        all_wanted.append(all_parameters(graph, symbol).types[0])
        fits.append(conversions.receiver_fit(graph, symbol, function.receiver))
    for position, index in enumerate(match.parameter_of):
        wanted = types[index or 0]
        if variables_in(wanted):
            wanted = substitute(wanted, lineage.receiver_bindings(graph, function.receiver, symbol.parent))
        all_wanted.append(wanted)
        fits.append(conversions.fit(graph, wanted, _argument(arguments, position), own))
        if not fits[-1]:
            return None
    left_out = sum(index not in match.parameter_of for index in range(len(written)))
    spreads = any(parameter.passing == "rest" for parameter in written)
    return Candidate(symbol, all_wanted, fits, (bool(own), spreads, left_out))


def _argument(arguments: Arguments, position: int) -> Type:
    """A lambda counts by its parameters."""
    written = arguments.call.arguments[position]
    if isinstance(written, Lambda):
        return (Signature((UNKNOWN,) * len(written.parameters), UNKNOWN),)
    return arguments[position]


def _best(graph: Graph, candidates: list[Candidate], arguments: Arguments) -> list[Candidate]:
    """Unknown arguments can leave several."""
    kept = [
        one for one in candidates if not any(_prevails(graph, other, one) for other in candidates if other is not one)
    ]
    kept = kept or candidates
    if len(kept) > 1:
        scores = [_result_fit(graph, candidate, arguments) for candidate in kept]
        best = max(scores)
        kept = [candidate for candidate, score in zip(kept, scores, strict=True) if score == best]
    return sorted(kept, key=lambda candidate: not candidate.is_sure)


def _prevails(graph: Graph, one: Candidate, other: Candidate) -> bool:
    is_better = False
    for ours, theirs, our_fit, their_fit in zip(one.wanted, other.wanted, one.fits, other.fits, strict=False):
        if ours == theirs:
            continue
        if our_fit == Fit.EXACT != their_fit:
            is_better = True
            continue
        to_theirs = conversions.fit(graph, theirs, ours, type_parameters(graph, other.symbol)) >= Fit.SURE
        to_ours = conversions.fit(graph, ours, theirs, type_parameters(graph, one.symbol)) >= Fit.SURE
        if not to_theirs or (not to_ours and (our_fit == Fit.MAYBE or our_fit < their_fit == Fit.EXACT)):
            return False
        is_better |= not to_ours
    return is_better or one.tie < other.tie


def _result_fit(graph: Graph, candidate: Candidate, arguments: Arguments) -> int:
    """How well the results of the lambdas suit it, as between an `Action`, a `Func<T>` and a `Func<Task<T>>`."""
    score = 0
    for position, wanted in enumerate(candidate.wanted[len(candidate.wanted) - arguments.count :]):
        signature = signature_of(graph, wanted[0]) if wanted else None
        if signature is None or not isinstance(arguments.call.arguments[position], Lambda):
            continue
        result = tuple([value for one in arguments[position] if isinstance(one, Signature) for value in one.result])
        if not (result and signature.result):
            score += 3 if result == signature.result else -1
        elif isinstance(signature.result[0], Variable):
            score += 1  # It takes any result.
        else:
            found = conversions.fit(graph, signature.result, result, type_parameters(graph, candidate.symbol))
            score += {Fit.NO: -2, Fit.MAYBE: 0, Fit.SURE: 2, Fit.EXACT: 3}[found]
    return score
