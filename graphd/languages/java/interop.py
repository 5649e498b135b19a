"""What Java's code sees of Kotlin's: a file as a class, and a property as its accessors."""

from collections.abc import Sequence
from typing import TypeVar

from graphd import strategies
from graphd.facts.definitions import PROPERTY
from graphd.facts.expressions import FILE, TYPES, Name
from graphd.graph.graph import Graph
from graphd.graph.resolve import members, modules
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.values import Found, Function, Instance, ModuleValue, Place, Places, Value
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
        chosen = super().for_call(graph, places, arguments)
        return (
            chosen if any(type(place) is Found for place in chosen) else _by_count(graph, places, arguments) or chosen
        )

    def take_the_same(self, graph: Graph, method: Symbol, base: Symbol) -> bool:
        if not is_kotlin(base.path) or base.parent is None:
            return super().take_the_same(graph, method, base)
        # Kotlin spells primitives and functions otherwise, so types count only where there is a choice.
        count = len(graph.detail(method).parameters)
        rivals = [own for own in base.parent.members[base.name] if len(graph.detail(own).parameters) == count]
        if base not in rivals or is_a_property(base):
            return False
        return len(rivals) == 1 or boxed_parameters(graph, method) == boxed_parameters(graph, base)


def boxed(graph: Graph, value: Value) -> Value:
    """Kotlin has one type for Java's `int` and `Integer`."""
    if type(value) is Instance and value.symbol.name[:1] == "$" and value.symbol.name[1:2].islower():
        return next(iter(members.converted(graph, value)), value)
    return value


def boxed_parameters(graph: Graph, method: Symbol) -> list[list[Value]]:
    return [[boxed(graph, value) for value in type_] for type_ in all_parameters(graph, method).types]


def _by_count(graph: Graph, places: Places, arguments: Arguments) -> Places:
    """Kotlin's `Long` is read as a class, though Java sees a `long`, to which it widens an `int`."""
    kept = []
    for place in places:
        if type(place) is Found and is_kotlin(place.symbols[0].path):
            fitting = [own for own in place.symbols if not arguments.match(graph.detail(own).parameters).misfits]
            kept += [Found(tuple(fitting[:1]), place.receiver)] if fitting else []
    return kept


class CopiesOrAccessors(strategies.Copies):
    def callable(self, places: Sequence[_Place]) -> Sequence[_Place]:
        last = places[-1] if places else None
        return places[-1:] if isinstance(last, Function) and is_a_property(last.overloads[0]) else places
