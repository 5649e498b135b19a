"""Whether a member is read, called and assigned in a way that its kind allows."""

from graphd.facts.definitions import CONSTRUCTOR, INFERRED, PROPERTY, READ_ONLY, WRAPPED
from graphd.facts.expressions import Lookup
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import ClassObject, Found, Instance, Value
from graphd.languages.python.vocabulary import KEYWORD
from graphd.strategies.rules.wording import named


def _only_member(use: Occurrence) -> Found | None:
    place = use.places[0]
    return place if len(use.places) == 1 and isinstance(place, Found) and place.receiver is not None else None


class Writable(UseRule):
    """A property with no setter, a frozen record's field and a `Final` one cannot be assigned."""

    roles = frozenset({"write"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        place = _only_member(use)
        if place is None or not (member := place.symbols[0]).flags & READ_ONLY:
            return None
        if member.flags & PROPERTY:
            if len(member.definitions()) > 1 or isinstance(place.receiver, ClassObject):
                return None
            return Fault(
                "signature", member, f"{named(member)} is a property with no setter.", not member.flags & WRAPPED
            )
        is_initialised = isinstance(use.expression, Lookup) and use.expression.way == KEYWORD
        if is_initialised or (use.holder.flags & CONSTRUCTOR and use.holder.parent is member.parent):
            return None
        # The keys of a literal are writes too, and cannot be told from assignments.
        return Fault("signature", member, f"{named(member)} is read-only.", not isinstance(use.expression, Lookup))


class UsedAsDeclared(UseRule):
    """Notices a method that has become a property or a field, and the reverse."""

    roles = frozenset({"call", "read"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        place = _only_member(use)
        if place is None or isinstance(place.receiver, ClassObject):
            return None
        member = place.symbols[0]
        is_called = member.kind == "method" and not member.flags & PROPERTY
        if use.role == "read" and is_called:
            return Fault("signature", member, f"{named(member)} is a method, and this does not call it.", False)
        if use.role == "read" or is_called or member.is_class:
            return None
        held = values_at(graph, (place,))
        is_sure = bool(held) and all(_cannot_be_called(graph, value) for value in held)
        if not (is_sure or member.flags & PROPERTY):
            return None
        detail = f"{named(member)} is not a method, and this calls it."
        return Fault("signature", member, detail, is_sure and not member.flags & (INFERRED | WRAPPED))


def _cannot_be_called(graph: Graph, value: Value) -> bool:
    if not isinstance(value, Instance) or lineage.of(graph, value.symbol).has_foreign_base:
        return False
    return not members.in_class(graph, value.symbol, "__call__")
