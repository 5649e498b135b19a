"""Members that a type is given from outside its own definition."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from graphd.facts.keys import EXTENDS
from graphd.facts.language import Declared, Files
from graphd.freshness.paths import parent_of
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.semantics import Extensions
from graphd.graph.resolve.type_parameters import own_instance
from graphd.graph.resolve.unification import unify
from graphd.graph.resolve.values import Bindings, Type
from graphd.graph.symbols import Symbol
from graphd.strategies.partial_classes import other_parts


class OwnTypeExtensions(Extensions):
    """The files of a type's directory may add members and bases to it, in definitions of the kind `extension`."""

    def candidates(self, graph: Graph, symbol: Symbol) -> Iterable[Symbol]:
        """The extensions that may be the type's, in the order of their files."""
        paths = graph.holding_in(parent_of(symbol.path), EXTENDS, symbol.name)
        own = (path for path in paths if (file := graph.file(path)) and file.language is symbol.file.language)
        return [extension for path in own for extension in extensions_in(graph, path).get(symbol.name, ())]

    def bodies(self, graph: Graph, symbol: Symbol) -> dict[Symbol, Bindings]:
        language = symbol.file.language
        own = extensions_in(graph, symbol.path).get(symbol.name, ())
        candidates = [*own, *(other for other in self.candidates(graph, symbol) if other.file is not symbol.file)]
        bodies: dict[Symbol, Bindings] = {}
        # Those that implement an interface yield to those that do not.
        for extension in sorted(candidates, key=lambda extension: bool(graph.detail(extension).bases)):
            extended = lineage.class_of(graph, extension)
            if extended is symbol or (extended and symbol in language.layout.variants(graph, extended, extension.path)):
                solved: dict[Symbol, Type] = {}
                unify(graph, declared(graph, extension), (own_instance(graph, symbol),), solved)
                bodies[extension] = solved
        return bodies

    def own_members(self, graph: Graph, symbol: Symbol, name: str) -> list[Symbol]:
        bodies = [body for body in lineage.of(graph, symbol).ancestors if name in body.members]
        return [member for body in bodies if lineage.class_of(graph, body) is symbol for member in body.members[name]]

    def count_bases(self, graph: Graph, symbol: Symbol) -> int:
        return lineage.of(graph, symbol).base_count


@dataclass(frozen=True)
class Augmentations(Extensions):
    """An interface adds to the class of its name in its scope, or to a library's type, which graphd does not know."""

    may_augment: Callable[[Files, Declared], bool]

    def bodies(self, graph: Graph, symbol: Symbol) -> dict[Symbol, Bindings]:
        parts = [part for part in symbol.definitions() if part.kind in ("class", "interface")]
        is_merged = symbol in parts and any(part.kind == "class" for part in parts)
        return other_parts(graph, symbol, parts) if is_merged else {}

    def may_extend_a_library(self, graph: Graph, member: Symbol) -> bool:
        return self.may_augment(graph, member)


@inferred({})
def extensions_in(graph: Graph, path: str) -> dict[str, list[Symbol]]:
    """By the name of the type that they extend."""
    by_name: dict[str, list[Symbol]] = {}
    for symbol in graph.definitions(path):
        if symbol.kind == "extension":
            by_name.setdefault(symbol.name, []).append(symbol)
    return by_name
