"""Whether a name is used as the kind of thing that it is: a function, a constant, or a field of this very struct."""

from graphd.facts.definitions import READ_ONLY
from graphd.graph.graph import Graph
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import Found, Instance, Type
from graphd.graph.symbols import Symbol
from graphd.languages.go.rules.identity import header_of, is_basic
from graphd.languages.go.rules.uses import in_build
from graphd.languages.go.vocabulary import UNDERLYING
from graphd.strategies.rules.wording import named

_FUNCTIONS = ("function", "method")


class KindsFit(UseRule):
    roles = frozenset({"read", "write", "call"})
    tells_halfway = False

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if (place := _only_place(graph, use)) is None:
            return None
        symbol = place.symbols[0]
        is_a_function = symbol.kind in _FUNCTIONS
        if use.role == "call":
            is_data = symbol.kind in ("field", "variable") and _is_plain_data(graph, values_at(graph, [place]))
            return Fault("signature", symbol, f"{named(symbol)} is no function.") if is_data else None
        if use.role == "read":
            detail = f"{named(symbol)} is a {symbol.kind}, and this does not call it."
            return Fault("signature", symbol.owner, detail, only_if_unedited=True) if is_a_function else None
        if is_a_function or symbol.flags & READ_ONLY:
            return Fault("signature", symbol.owner, f"{named(symbol)} cannot be assigned to.")
        if use.shape is not None and _is_promoted(symbol, place):
            # Whether a literal may name a promoted field depends on the version of Go.
            return Fault("deleted", symbol, f"{named(symbol)} is a field of an embedded struct.", is_sure=False)
        return None

    def is_borne_out(self, before: Graph, earlier: Occurrence) -> bool | None:
        """`handlers[Key]()` reads as a call of `handlers`, and a value that is read may always have been a function."""
        if (place := _only_place(before, earlier)) is None:
            return None
        if earlier.role == "call":
            return place.symbols[0].kind in _FUNCTIONS or None
        return earlier.role == "write" or _is_plain_data(before, values_at(before, [place])) or None


def _only_place(graph: Graph, use: Occurrence) -> Found | None:
    place = in_build(graph, use.places[0], use.file.path) if len(use.places) == 1 else None
    if not isinstance(place, Found):
        return None
    return place if len({(symbol.kind, symbol.flags & READ_ONLY) for symbol in place.symbols}) == 1 else None


def _is_plain_data(graph: Graph, type_: Type) -> bool:
    """Whether it is known to be neither a function nor a type. An untyped constant has the empty type."""
    return all(
        is_basic(value)
        or (isinstance(value, Instance) and UNDERLYING not in value.symbol.members and not header_of(graph, value))
        for value in type_
    )


def _is_promoted(field: Symbol, place: Found) -> bool:
    made = place.receiver.symbol if isinstance(place.receiver, Instance) else None
    return made is not None and made.kind == "class" and field.kind == "field" and field.name not in made.members
