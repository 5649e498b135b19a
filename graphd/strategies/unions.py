"""What it means that a value has several options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from graphd.facts.definitions import STRUCTURAL
from graphd.facts.expressions import VALUES
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.semantics import Unions
from graphd.graph.resolve.values import Absent, Found, Instance, ModuleValue, Place, Places, Record, Scope, Type
from graphd.graph.symbols import Symbol

_Place = TypeVar("_Place", bound=Place)


@dataclass(frozen=True)
class Intersections(Unions):
    """A value may be all its options at once, so those that lack a member or cannot be called yield to the rest."""

    marks: frozenset[str] = frozenset()
    """The prelude's types that stand among the options only to say something about the others."""

    def without_marks(self, values: Type) -> Type:
        return tuple([value for value in values if not self._is_a_mark(value)])

    def _is_a_mark(self, place: Place) -> bool:
        return isinstance(place, Instance) and place.symbol.name in self.marks

    def receivers(self, values: Type, space: int) -> Type:
        if space & VALUES:
            return self.without_marks(values)
        # Types are found in the namespace of that name. Searching the class too could ask for its own bases.
        return tuple([value for value in values if isinstance(value, (Scope, ModuleValue))]) or values

    def members(self, places: list[Place]) -> list[Place]:
        return [place for place in places if not isinstance(place, Absent)] or places

    def callable(self, places: Sequence[_Place]) -> Sequence[_Place]:
        # The others only hold further properties of the function or the class.
        return [place for place in places if not (_only_holds_properties(place) or self._is_a_mark(place))] or places

    def reached_by_dispatch(self, graph: Graph, places: Places) -> set[Symbol]:
        # A call names one option's method: a base's before its heirs', and then the first declared.
        found = [place.symbols[0] for place in places if isinstance(place, Found) and place.receiver is not None]
        owners = {method: method.parent for method in found if method.kind == "method" and method.parent is not None}
        if len(owners) < 2:
            return set()
        topmost = [
            method
            for method, owner in owners.items()
            if not any(other is not owner and other in lineage.of(graph, owner).ancestors for other in owners.values())
        ] or found
        named = min((method for method in topmost if method.file is topmost[0].file), key=lambda method: method.index)
        return owners.keys() - {named}


class Copies(Unions):
    """Several files may hold one class, each for another build. A call names the first, and may run any."""

    def reached_by_dispatch(self, graph: Graph, places: Places) -> set[Symbol]:
        found = sorted((place.symbols[0] for place in places if isinstance(place, Found)), key=lambda own: own.path)
        first_copies: dict[str, Symbol] = {}
        return {symbol for symbol in found if first_copies.setdefault(symbol.dotted_name, symbol).path != symbol.path}


def _only_holds_properties(place: Place) -> bool:
    if isinstance(place, Instance):
        return place.symbol.kind == "anonymous" and bool(place.symbol.flags & STRUCTURAL)
    return isinstance(place, (Scope, Record))
