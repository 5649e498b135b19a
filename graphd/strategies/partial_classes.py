"""A class that is written in several parts. Each is a symbol of its own file, and has the members of all."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeVar

from graphd.facts.definitions import PARTIAL
from graphd.graph.graph import Graph
from graphd.graph.resolve.semantics import Extensions, Unions
from graphd.graph.resolve.type_parameters import own_instance, type_parameters
from graphd.graph.resolve.values import Bindings, ClassObject, Found, Instance, Place, Places, Type
from graphd.graph.symbols import Symbol

_Place = TypeVar("_Place", bound=Place)


def other_parts(graph: Graph, symbol: Symbol, parts: Sequence[Symbol]) -> dict[Symbol, Bindings]:
    """Each with its type parameters, which stand for the symbol's by their positions."""
    others = [part for part in parts if part is not symbol]
    own = own_instance(graph, symbol).arguments if others else ()
    return {part: dict(zip(type_parameters(graph, part), own, strict=False)) for part in others}


class PartialClasses(Extensions, ABC):
    @abstractmethod
    def parts(self, graph: Graph, symbol: Symbol) -> Sequence[Symbol]:
        """All those of a class that is flagged PARTIAL."""

    def bodies(self, graph: Graph, symbol: Symbol) -> dict[Symbol, Bindings]:
        return other_parts(graph, symbol, self.parts(graph, symbol)) if symbol.flags & PARTIAL else {}

    def count_bases(self, graph: Graph, symbol: Symbol) -> int:
        return sum(len(graph.detail(part).bases) for part in (symbol, *self.bodies(graph, symbol)))


class Parts(Unions):
    """A name leads to every part of its class, and the first stands for them all as a value."""

    def receivers(self, values: Type, space: int) -> Type:
        return tuple(self.callable(values))

    def callable(self, places: Sequence[_Place]) -> Sequence[_Place]:
        if len(places) < 2:
            return places
        first: dict[object, _Place] = {}
        for place in places:
            part = _part_at(place)
            first.setdefault(place if part is None else part.dotted_name, place)
        return list(first.values())

    def reached_by_dispatch(self, graph: Graph, places: Places) -> set[Symbol]:
        parts = [part for place in places if (part := _part_at(place))]
        return {part for part in parts[1:] if part.owner is not parts[0].owner}


def _part_at(place: Place) -> Symbol | None:
    if isinstance(place, ClassObject) and isinstance(place.instance, Instance):
        symbol = place.instance.symbol
    elif isinstance(place, Found):
        symbol = place.symbols[0]
    else:
        return None
    return symbol if symbol.is_class and symbol.flags & PARTIAL else None
