"""Java's uses of Kotlin's declarations. Their modifiers and types mean other things, so most rules cannot be sure."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from graphd.facts.definitions import ABSTRACT, OPTIONAL, READ_ONLY
from graphd.facts.demands import Demand
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw, Occurrence, UseRule
from graphd.graph.resolve.values import Found
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.java.interop import is_a_property
from graphd.languages.java.layout import is_kotlin
from graphd.languages.java.rules.demands import DemandsMet
from graphd.strategies.rules.arguments import Overload, misfit
from graphd.strategies.rules.wording import named


def _kotlins(use: Occurrence) -> list[Symbol]:
    return [own for place in use.places if isinstance(place, Found) for own in place.symbols if is_kotlin(own.path)]


def unless_kotlins(rule: UseRule) -> UseRule:
    class Limited(UseRule):
        roles, tells_halfway, judges_modules = rule.roles, rule.tells_halfway, rule.judges_modules

        def check(self, graph: Graph, use: Occurrence) -> Fault | None:
            fault = None if _kotlins(use) else rule.check(graph, use)
            return fault._replace(is_sure=False) if fault and is_kotlin(fault.target.path) else fault

        def is_borne_out(self, before: Graph, earlier: Occurrence) -> bool | None:
            return True if _kotlins(earlier) else rule.is_borne_out(before, earlier)

    return Limited()


class KotlinCalled(UseRule):
    """Java passes every argument, the receiver of an extension too, unless `@JvmOverloads` lets it leave some out."""

    roles = frozenset({"call", "construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        meant = _kotlins(use)
        if not meant or use.shape is None or len(use.places) > 1:
            return None
        if is_a_property(meant[0]):
            is_refused = use.name.startswith("set") and meant[0].flags & READ_ONLY
            return Fault("signature", meant[0], f"{named(meant[0])} has no setter.") if is_refused else None
        [place] = use.places
        if not isinstance(place, Found) or any(own.kind in ("interface", "type") for own in meant):
            return None
        ways = [way for own in place.symbols for way in (own.is_class and members.constructors(graph, own)) or (own,)]
        fault = misfit([self._overload(graph, way, use.shape.positional) for way in ways], use.shape)
        may_inherit = any(
            own.parent and own.parent.is_class and lineage.may_have_more(graph, own.parent) for own in meant
        )
        return fault and fault._replace(only_if_unedited=may_inherit)

    def _overload(self, graph: Graph, symbol: Symbol, count: int) -> Overload:
        parameters = graph.detail(symbol).parameters
        takes_none = not count and symbol.name[:1].isupper()  # A constructor with only defaults has such an overload.
        if symbol.flags & OPTIONAL:  # Those with defaults are dropped from the last, wherever they stand.
            return Overload(symbol, sorted(parameters, key=lambda one: one.optional))
        return Overload(symbol, parameters if takes_none else [replace(one, optional=False) for one in parameters])


@dataclass(frozen=True)
class UnsureOfKotlins(ClassRule):
    """Of a class with a base in Kotlin, only a method that is missing altogether is sure."""

    rule: ClassRule

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        ancestors = lineage.of(graph, symbol).ancestors
        is_mixed = any(is_kotlin(ancestor.path) for ancestor in ancestors)
        for flaw in self.rule.check(graph, symbol):
            target = flaw.fault.target
            if not is_mixed:
                yield flaw
            elif flaw.fault.reason == "unimplemented":
                namesakes = (own for ancestor in ancestors for own in ancestor.members.get(target.name, ()))
                if not is_a_property(target) and all(own.flags & ABSTRACT for own in namesakes):
                    yield flaw
            else:
                yield flaw._replace(fault=flaw.fault._replace(is_sure=False))


class DemandsMetInJava(DemandsMet):
    def check(self, graph: Graph, file: SourceFile, demand: Demand) -> list[Fault] | None:
        faults = super().check(graph, file, demand)
        return faults and [one._replace(is_sure=False) if is_kotlin(one.target.path) else one for one in faults]
