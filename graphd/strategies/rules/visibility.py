"""Whether code may use a definition that its name leads to. What a module does not export, no name leads to."""

from typing import get_args

from graphd.facts.definitions import IN_CLASS, IN_HEIRS
from graphd.facts.sites import Role
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import Found
from graphd.graph.symbols import Symbol
from graphd.strategies.rules.wording import named


class ClassAccess(UseRule):
    """IN_CLASS is the class's own code, and IN_HEIRS also that of its subclasses."""

    roles = frozenset(get_args(Role)) - {"fill", "cover", "convert", "probe"}

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        meant = [symbol for place in use.places if isinstance(place, Found) for symbol in place.symbols]
        is_called = use.shape is not None and use.role not in ("read", "implement")
        classes = [symbol for symbol in meant if symbol.is_class and is_called]
        constructors = [constructor for made in classes for constructor in members.constructors(graph, made)]
        for options in (meant, constructors):
            if options and not any(_can_see(graph, use.holder, symbol) for symbol in options):
                return Fault("hidden", options[0], f"{named(options[0])} is not visible from here.")
        return None


def _can_see(graph: Graph, user: Symbol, symbol: Symbol) -> bool:
    """Whether the code in `user` may name `symbol`. They are compared by id, as they may be of two versions."""
    if not symbol.flags & (IN_CLASS | IN_HEIRS) or symbol.parent is None:
        return True
    classes = [outer for outer in (user, *user.ancestors()) if outer.is_class]
    if symbol.flags & IN_HEIRS:
        classes = [base for outer in classes for base in lineage.of(graph, outer).ancestors]
    return any(outer.id == symbol.parent.id for outer in classes)
