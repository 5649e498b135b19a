"""Whether a name that has lost its definition is surely an error."""

from dataclasses import dataclass

from graphd.facts.definitions import INTRODUCED
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.rules import Absence, Occurrence
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Found, ModuleValue
from graphd.graph.symbols import Symbol


def receiver_classes(graph: Graph, use: Occurrence) -> list[Symbol]:
    """The classes that a member is sought in, whether or not it is found there."""
    receivers = (place.receiver for place in use.places if isinstance(place, Absent | Found))
    return [owner for receiver in filter(None, receivers) for owner in classes_behind(graph, receiver)]


@dataclass(frozen=True, kw_only=True)
class UnlessSupplied(Absence):
    """It is an error, unless a library's base, a fallback, a subclass or the runtime may supply the name."""

    fallback_member: str = ""
    """A class or a module that has this member answers for any name."""
    heirs_may_supply: bool = False
    """Code runs if the receiver's own class has the member, whatever its declared class has."""
    runtime_names: frozenset[str] | None = None
    """All the names that need no import and are not in the prelude's stub. None if they cannot be listed."""

    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        absent = [place for place in use.places if isinstance(place, Absent)]
        if absent:
            return not any(self.may_have(graph, place, lost) for place in absent)
        if self.runtime_names is None:  # what a library had, the runtime may have too
            return lost.kind != "alias"
        return use.name not in self.runtime_names

    def may_have(self, graph: Graph, place: Absent, lost: Symbol) -> bool:
        """Whether the receiver may have the member after all."""
        if isinstance(place.receiver, ModuleValue):
            fallbacks = members.member(graph, place.receiver, self.fallback_member) if self.fallback_member else ()
            return any(isinstance(fallback, Found) for fallback in fallbacks)
        return any(self.class_may_have(graph, owner, lost) for owner in classes_behind(graph, place.receiver))

    def class_may_have(self, graph: Graph, owner: Symbol, lost: Symbol) -> bool:
        if lineage.of(graph, owner).has_unknown_base:
            return True
        if lineage.may_have_more(graph, owner) and not lost.flags & INTRODUCED:
            return True
        if self.fallback_member and members.in_class(graph, owner, self.fallback_member):
            return True
        heirs = hierarchy.descendants(graph, owner)[1:] if self.heirs_may_supply else ()
        return any(members.in_class(graph, heir, lost.name) for heir in heirs)
