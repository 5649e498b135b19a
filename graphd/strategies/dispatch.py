"""Which calls may run another method than the one that they name.

These are for types that say what they inherit from. One flagged STRUCTURAL is dispatched through in any language.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from graphd.facts.definitions import STATIC
from graphd.facts.language import Declared
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.semantics import Dispatch
from graphd.graph.resolve.values import ClassObject, Instance, Value
from graphd.graph.symbols import Symbol


class VirtualMethods(Dispatch):
    """A subclass's method runs in place of its base's."""

    def dispatching_class(self, member: Symbol, owner: Symbol, receiver: Value) -> Symbol | None:
        names_its_class = isinstance(receiver, ClassObject) and isinstance(receiver.instance, Instance)
        return None if names_its_class else owner

    def is_overridable(self, ancestor: Symbol) -> bool:
        return True

    def may_be_called_by_a_library(self, graph: Graph, method: Symbol, heirs: Sequence[Symbol]) -> bool:
        # Overriding need not be marked, so a library's class may call any method that it can see.
        return not method.flags & STATIC and any(lineage.may_have_more(graph, heir) for heir in heirs)


class CooperativeSuper(VirtualMethods):
    """In a class with several bases, a mixin's `super` also goes on to a class that the mixin does not know."""

    def reaching_through_super(self, graph: Graph, method: Symbol, heirs: Sequence[Symbol]) -> list[Symbol]:
        before: dict[Symbol, None] = {}
        for heir in heirs:
            order = list(lineage.of(graph, heir).ancestors)
            for earlier in reversed(order[: order.index(method.parent)] if method.parent in order else []):
                before[earlier] = None
                if method.name in earlier.members:
                    break
        return list(before)


@dataclass(frozen=True)
class ThroughInterfaces(Dispatch):
    """Only a call on an interface is dispatched."""

    is_visible: Callable[[Declared, Declared], bool] | None = None
    """Given a method and an interface's method, whether the first can see the second. By default it can."""

    def dispatching_class(self, member: Symbol, owner: Symbol, receiver: Value) -> Symbol | None:
        return owner if owner.kind == "interface" else None

    def is_overridable(self, ancestor: Symbol) -> bool:
        return ancestor.kind == "interface"

    def can_see(self, method: Symbol, base: Symbol) -> bool:
        return self.is_visible is None or self.is_visible(method, base)


class ThroughEmbeddedInterfaces(ThroughInterfaces):
    """A type that lists an interface as a base holds a value of it, so calls of its methods are dispatched too."""

    def dispatching_class(self, member: Symbol, owner: Symbol, receiver: Value) -> Symbol | None:
        return next((type_ for type_ in (owner, member.parent) if type_ and type_.kind == "interface"), None)
