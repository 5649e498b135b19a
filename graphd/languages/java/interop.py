"""What Java's code sees of Kotlin's: a file as a class, and a property as its accessors."""

from collections.abc import Sequence
from typing import TypeVar

from graphd import strategies
from graphd.facts.definitions import PROPERTY
from graphd.facts.expressions import FILE, TYPES, Name
from graphd.graph.graph import Graph
from graphd.graph.resolve import modules
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.values import Found, Function, ModuleValue, Place, Places
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.java.layout import is_kotlin

_Place = TypeVar("_Place", bound=Place)


def is_a_property(symbol: Symbol) -> bool:
    return symbol.kind in ("field", "variable") or bool(symbol.flags & PROPERTY)


class WithFileClasses(strategies.ImplicitReceiver):
    def outside(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        if name.name.endswith("Kt") and name.space & TYPES:
            for package in reversed(modules.wildcard_sources(graph, file.symbols[FILE], 0)):
                found = modules.submodule(graph, package, name.name) if isinstance(package, ModuleValue) else ()
                if found and isinstance(found[0], ModuleValue):
                    return found
        return super().outside(graph, file, name)


class WithAccessors(strategies.MostSpecific):
    """The call of an accessor leads to its property, and to a function that gives the property's value."""

    def for_call(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        first = places[0] if places else None
        if type(first) is Found and is_a_property(first.symbols[0]) and is_kotlin(first.symbols[0].path):
            return (first, Function(first.symbols[:1], first.receiver))
        return super().for_call(graph, places, arguments)


class CopiesOrAccessors(strategies.Copies):
    def callable(self, places: Sequence[_Place]) -> Sequence[_Place]:
        last = places[-1] if places else None
        return places[-1:] if isinstance(last, Function) and is_a_property(last.overloads[0]) else places
