"""Whether code writes a function, a struct or a variant in the form that it has."""

from msgspec.structs import replace

from graphd.facts.definitions import NOT_CALLABLE, OPTIONAL, RECEIVER, SUPPLIED, VARIANT
from graphd.facts.expressions import CALLABLES, TYPES, Lambda, Member, Name
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import locate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ClassObject, Found, Function, Place, Places, Value
from graphd.graph.symbols import Symbol
from graphd.strategies import rules
from graphd.strategies.rules.arguments import Overload, overloads_of
from graphd.strategies.rules.wording import counted, named


def definitions_at(places: Places) -> list[Symbol]:
    """There are several where `#[cfg]` chooses among them."""
    return [symbol for place in places if isinstance(place, Found) for symbol in place.symbols]


def made_at(graph: Graph, place: Place) -> list[Symbol]:
    """The structs or variants that a path names, perhaps through a type alias."""
    variants = [symbol for symbol in definitions_at([place]) if symbol.flags & VARIANT]
    classes = (value for value in values_at(graph, [place]) if isinstance(value, ClassObject))
    return variants or [made for value in classes for made in classes_behind(graph, value) if made.kind == "class"]


def is_used_as_a_value(use: Occurrence) -> bool:
    """A path that is read, neither as a type nor by a macro that may do anything with it."""
    is_a_term = isinstance(use.expression, Name | Member) and use.expression.space & CALLABLES
    return use.role == "read" and use.shape is None and bool(is_a_term)


def places_as_a_term(graph: Graph, use: Occurrence) -> Places:
    """A bare path is sought among types too, where a struct would hide a variant that a glob brings."""
    if not isinstance(use.expression, Name | Member) or use.expression.space != CALLABLES | TYPES or use.shape:
        return use.places
    terms = locate(graph, use.file, replace(use.expression, space=CALLABLES))
    return terms if any(symbol.flags & VARIANT for symbol in definitions_at(terms)) else use.places


class CallsFit(rules.ArgumentsFit):
    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        callees = values_at(graph, use.places)
        if callees and all(map(_lacks_a_receiver, callees)):
            function = definitions_at(use.places)[0]
            return Fault("signature", function.owner, f"{named(function)} takes no `self`, so it is no method.")
        return super().check(graph, use)

    def is_borne_out(self, graph: Graph, use: Occurrence) -> bool:
        """A bare call that never fitted is probably a macro's own syntax, as in `syscall!(bind(socket))`."""
        return not (use.role == "call" and isinstance(use.expression, Name)) or self.check(graph, use) is None

    def overloads(self, graph: Graph, callee: Value) -> list[Overload]:
        return overloads_of(graph, callee) if isinstance(callee, Function) else []


def _lacks_a_receiver(callee: Value) -> bool:
    if not isinstance(callee, Function) or callee.receiver is None or isinstance(callee.receiver, ClassObject):
        return False
    return not any(symbol.flags & RECEIVER or symbol.file.is_library for symbol in callee.overloads)


class FormsFit(UseRule):
    """A struct or a variant is written bare, with parentheses or with braces, as it is declared."""

    roles = frozenset({"call", "match", "read", "fill"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is not None and (use.shape.spreads_keywords or (use.role == "fill" and not use.shape.positional)):
            return None  # Braces suit every form.
        if use.role == "read" and not is_used_as_a_value(use):
            return None
        if any(symbol.kind in ("function", "method", "variable") for symbol in definitions_at(use.places)):
            return None
        faults = [
            self._misfit(graph, use, made) for place in places_as_a_term(graph, use) for made in made_at(graph, place)
        ]
        return faults[0] if faults and all(faults) else None

    def _misfit(self, graph: Graph, use: Occurrence, made: Symbol) -> Fault | None:
        fields, shape = made.members_flagged(SUPPLIED), use.shape
        if made.file.is_library or not (fields or made.flags & VARIANT or made.flags & NOT_CALLABLE == 0):
            return None
        if fields and not fields[0].name.isdigit():
            return Fault("signature", made, f"{named(made)} has named fields, which go in braces.")
        has = f"{named(made)} has {counted(len(fields), 'field')}"
        if shape is None:
            # As a value it is now a function, which is just what code that was edited along with it may want.
            fault = Fault("signature", made, f"{has}, and this gives none.", only_if_unedited=use.role == "read")
            return fault if fields else None
        if not fields and made.flags & VARIANT and not isinstance(graph.detail(made).value, Lambda):
            return Fault("signature", made, f"{named(made)} has no fields, and takes no parentheses.")
        least = 0 if shape.spreads else sum(not field.flags & OPTIONAL for field in fields)
        if least <= shape.positional <= len(fields):
            return None
        return Fault("signature", made, f"{has}, and this gives {shape.positional}.")


class FieldsGiven(rules.FieldsGiven):
    roles = frozenset({"construct", "fill"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None or use.shape.positional or not all(made_at(graph, place) for place in use.places):
            return None
        return super().check(graph, use)

    def types_at(self, graph: Graph, place: Place) -> list[Symbol]:
        return made_at(graph, place)


class VariantsCovered(rules.VariantsCovered):
    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        enums = {symbol.parent for symbol in definitions_at(use.places)}
        enum = enums.pop() if len(enums) == 1 else None
        if enum is None or use.shape is None:
            return None
        variants = {variant.name: variant for variant in enum.members_flagged(VARIANT)}
        if not variants.keys() >= set(use.shape.keywords):  # A constant or an alias may stand for any variant.
            return None
        optional = tuple([name for name, variant in variants.items() if variant.flags & OPTIONAL])
        lenient = use._replace(shape=replace(use.shape, keywords=use.shape.keywords + optional))
        fault = super().check(graph, use)
        return fault and (super().check(graph, lenient) or fault._replace(is_sure=False))
