"""Whether code may use a definition that its name leads to. What a module does not export, no name leads to."""

from abc import abstractmethod
from typing import get_args

from graphd.facts.definitions import IN_CLASS, IN_HEIRS
from graphd.facts.sites import Role
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import Found
from graphd.graph.symbols import Symbol
from graphd.strategies.rules.wording import named


class Visible(UseRule):
    roles = frozenset(get_args(Role)) - {"fill", "cover", "convert", "probe"}

    @abstractmethod
    def can_see(self, graph: Graph, user: Symbol, symbol: Symbol) -> bool:
        """Whether the code in `user` may name `symbol`. Compare definitions by id: they may be of two versions."""

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        for options in (self.meant(graph, use), self.constructors(graph, use)):
            if options and not any(self.can_see(graph, use.holder, symbol) for symbol in options):
                return Fault("hidden", options[0], f"{named(options[0])} is not visible from here.")
        return None

    def meant(self, graph: Graph, use: Occurrence) -> list[Symbol]:
        """The definitions of which the use needs to see one."""
        return [symbol for place in use.places if isinstance(place, Found) for symbol in place.symbols]

    def constructors(self, graph: Graph, use: Occurrence) -> list[Symbol]:
        is_called = use.shape is not None and use.role not in ("read", "implement")
        classes = [symbol for symbol in self.meant(graph, use) if symbol.is_class and is_called]
        return [constructor for made in classes for constructor in members.constructors(graph, made)]


class ClassAccess(Visible):
    """IN_CLASS is the class's own code, and IN_HEIRS also that of its subclasses."""

    def can_see(self, graph: Graph, user: Symbol, symbol: Symbol) -> bool:
        if not symbol.flags & (IN_CLASS | IN_HEIRS) or symbol.parent is None:
            return True
        classes = [outer for outer in (user, *user.ancestors()) if outer.is_class]
        if symbol.flags & IN_HEIRS:
            classes = [base for outer in classes for base in lineage.of(graph, outer).ancestors]
        return any(outer.id == symbol.parent.id for outer in classes)
