"""Where Go departs from the shared rules about uses."""

from posixpath import dirname
from typing import cast

from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import Absence, Fault, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Found, Place
from graphd.graph.symbols import Symbol
from graphd.languages.go import constraints, packages
from graphd.languages.go.vocabulary import is_exported
from graphd.strategies import rules


class UnlessPromoted(Absence):
    """A name that is gone is an error, unless a library's type is embedded that may have it too."""

    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        if not is_exported(use.name):
            return True
        receivers = [place.receiver for place in use.places if isinstance(place, Absent)]
        owners = [owner for receiver in receivers for owner in classes_behind(graph, receiver)]
        return not any(lineage.of(graph, owner).has_foreign_base for owner in owners)

    def is_only_hidden(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        if dirname(use.file.path) == dirname(lost.path) and not _is_an_external_test(graph, use):
            return False
        owner = lost.dotted_name.removesuffix(lost.name)
        return any(
            symbol.dotted_name == owner + symbol.name
            and symbol.name.lower() == lost.name.lower()
            and not is_exported(symbol.name)
            for symbol in graph.definitions(lost.path)
        )


def _is_an_external_test(graph: Graph, use: Occurrence) -> bool:
    return packages.notes(graph, use.file.path)["package"].endswith("_test")


class ArgumentsFitThisBuild(rules.ArgumentsFit):
    """Where build constraints choose among methods, a call need only fit one that its file is built with."""

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        places = [in_build(graph, place, use.file.path) for place in use.places]
        return super().check(graph, use._replace(places=places))


class DefinedInThisBuild(UseRule):
    """A name is also gone if it is no longer defined in the most usual build of the file that uses it."""

    roles = frozenset({"read", "write", "call", "construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        found = [in_build(graph, place, use.file.path) for place in use.places]
        symbols = [symbol for place in found if isinstance(place, Found) for symbol in place.symbols]
        if any(symbol.file.is_library for symbol in symbols):
            return None
        own = packages.constraint_of(graph, use.file.path)
        usual = constraints.nearest_build(own)
        together = (constraints.both(own, packages.constraint_of(graph, symbol.path)) for symbol in symbols)
        if usual is None or usual in map(constraints.nearest_build, together):
            return None
        return Fault("deleted", symbols[0], f"`{symbols[0].dotted_name}` is left only in other builds.")


def in_build(graph: Graph, place: Place, path: str) -> Place:
    if not isinstance(place, Found) or place.symbols[0].file.is_library:
        return place
    variants = cast(list[Symbol], packages.variants(graph, place.symbols[0], path))
    return Found(tuple(variants), place.receiver) if variants else place


class StructsFilled(rules.FieldsGiven):
    """An array's or a slice's literal looks like a struct's, and may have any number of elements."""

    def types_at(self, graph: Graph, place: Place) -> list[Symbol]:
        named = [made for value in values_at(graph, (place,)) for made in classes_behind(graph, value)]
        return [made for made in named if made.kind == "class"]
