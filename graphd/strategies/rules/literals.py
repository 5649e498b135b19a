"""Code that has to name every field of a type, or every variant of an enum."""

from graphd.facts.definitions import OPTIONAL, SUPPLIED, VARIANT
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Found, Place
from graphd.graph.symbols import Symbol
from graphd.strategies.rules.wording import counted, listed, named


class FieldsGiven(UseRule):
    """A literal gives each SUPPLIED field that is not OPTIONAL or, if it names none, all of them in order."""

    roles = frozenset({"fill"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        shape = use.shape
        if shape is None or shape.spreads or shape.spreads_keywords:
            return None
        faults: list[Fault | None] = []
        for made in (made for place in use.places for made in self.types_at(graph, place)):
            fields = made.members_flagged(SUPPLIED)
            if shape.positional and shape.positional != len(fields):
                detail = f"{named(made)} has {counted(len(fields), 'field')}, and this gives {shape.positional}."
                faults.append(Fault("unimplemented" if shape.positional < len(fields) else "signature", made, detail))
            elif not shape.positional and (missing := self.missing(graph, made, shape.keywords)):
                detail = f"This lacks {listed([field.name for field in missing])}, which {named(made)} requires."
                faults.append(Fault("unimplemented", missing[0], detail))
            else:
                faults.append(None)
        return faults[0] if faults and all(faults) else None

    def types_at(self, graph: Graph, place: Place) -> list[Symbol]:
        """The site names the type, a variant with fields, or one of the type's members."""
        if not isinstance(place, Found):
            return []
        symbol = place.symbols[0]
        if symbol.is_class or symbol.flags & VARIANT:
            return [symbol]
        return [] if place.receiver is None else classes_behind(graph, place.receiver)

    def missing(self, graph: Graph, made: Symbol, given: tuple[str, ...]) -> list[Symbol]:
        nearest: dict[str, Symbol] = {}
        for owner in lineage.of(graph, made).ancestors if made.is_class else (made,):
            nearest = {field.name: field for field in owner.members_flagged(SUPPLIED)} | nearest
        return [field for name, field in nearest.items() if name not in given and not field.flags & OPTIONAL]


class VariantsCovered(UseRule):
    """An exhaustive match has a case for every variant."""

    roles = frozenset({"cover"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        enums = {place.symbols[0].parent for place in use.places if isinstance(place, Found)}
        enum = enums.pop() if len(enums) == 1 else None
        if enum is None or use.shape is None:
            return None
        missing = [variant for variant in enum.members_flagged(VARIANT) if variant.name not in use.shape.keywords]
        if not missing:
            return None
        names = [variant.dotted_name for variant in missing]
        return Fault("unimplemented", missing[0], f"The match has no case for {listed(names)}.")
