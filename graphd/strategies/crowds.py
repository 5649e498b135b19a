"""A name with so many overloads, as generated code has, that a call cannot be tried on each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, NamedTuple, TypeAlias, TypeVar

from graphd.facts.expressions import Call
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.signatures import all_parameters, passes_receiver
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import UNKNOWN, Found, Instance, Places, Type, Value
from graphd.graph.symbols import Symbol

MAX_OVERLOADS: Final = 128
"""Those that a call is tried on. Each that may apply is then compared with the others."""

_Rule = TypeVar("_Rule", bound=UseRule)
_Check: TypeAlias = Callable[[_Rule, Graph, Occurrence], Fault | None]


class _ByClass(NamedTuple):
    """Overloads, as their places in the list, by the class of the parameter in which they differ most."""

    position: int
    taking: Mapping[Symbol | None, Sequence[int]]
    """Under None are those that take none of the repository's classes there."""


def in_places(graph: Graph, places: Places, arguments: Arguments) -> Places:
    """The places of a callee with each crowd thinned out. If one cannot be, the callee is unknown."""
    if not any(type(place) is Found and len(place.symbols) > MAX_OVERLOADS for place in places):
        return places
    kept = []
    for place in places:
        if type(place) is Found:
            if (symbols := for_call(graph, place.symbols, place.receiver, arguments)) is None:
                return UNKNOWN
            place = Found(symbols, place.receiver)
        kept.append(place)
    return kept


def trying_the_likely_first(check: _Check[_Rule]) -> _Check[_Rule]:
    """For a rule about calls. Only one that none of the thinned-out overloads takes is judged by them all."""

    def checked(rule: _Rule, graph: Graph, use: Occurrence) -> Fault | None:
        if type(use.expression) is Call:
            few = in_places(graph, use.places, Arguments(graph, use.file, use.expression))
            if few is not use.places and few is not UNKNOWN and not check(rule, graph, use._replace(places=few)):
                return None
        return check(rule, graph, use)

    return checked


def for_call(
    graph: Graph, overloads: tuple[Symbol, ...], receiver: Value | None, arguments: Arguments | None
) -> tuple[Symbol, ...] | None:
    """Those that may apply, in their order. None if too many still may."""

    def passed_for(position: int) -> Type:
        if receiver is not None and passes_receiver(overloads[0], receiver):
            if not position:
                return (receiver,)
            position -= 1
        is_given = arguments is not None and position < arguments.count - len(arguments.call.keywords)
        return arguments[position] if arguments is not None and is_given else UNKNOWN

    return overloads if len(overloads) <= MAX_OVERLOADS else _thinned(graph, overloads, passed_for)


def _thinned(
    graph: Graph, overloads: tuple[Symbol, ...], passed_for: Callable[[int], Type]
) -> tuple[Symbol, ...] | None:
    position, taking = _by_class(graph, overloads)
    classes = [classes_behind(graph, value) for value in passed_for(position)]
    lineages = [lineage.of(graph, owner) for owners in classes for owner in owners]
    if not (taking and classes and all(classes)) or any(found.has_unknown_base for found in lineages):
        return None
    accepting = {None, *(ancestor for found in lineages for ancestor in found.ancestors)}
    kept = sorted(place for wanted in accepting for place in taking.get(wanted, ()))
    # With none left, the argument may still be converted to what one takes.
    return tuple([overloads[place] for place in kept]) if 0 < len(kept) <= MAX_OVERLOADS else None


@inferred(_ByClass(0, {}))
def _by_class(graph: Graph, overloads: tuple[Symbol, ...]) -> _ByClass:
    wanted = [[_our_class(type_) for type_ in all_parameters(graph, symbol).types] for symbol in overloads]
    distinct: dict[int, set[Symbol | None]] = {}
    for classes in wanted:
        for position, own in enumerate(classes):
            distinct.setdefault(position, set()).add(own)
    position = max(distinct, key=lambda position: len(distinct[position]), default=0)
    taking: dict[Symbol | None, list[int]] = {}
    for place, classes in enumerate(wanted):
        taking.setdefault(classes[position] if position < len(classes) else None, []).append(place)
    return _ByClass(position, taking)


def _our_class(type_: Type) -> Symbol | None:
    only = type_[0] if len(type_) == 1 else None
    return only.symbol if type(only) is Instance and not only.symbol.file.is_library else None
