"""How well a value fits a type. Three strategies choose among like-named definitions, and share this scale.

- `first_fit` asks only whether a fit is ruled out, since the first overload that may fit is taken.
- `most_specific` ranks fits, with subtyping and conversions, since the most specific overload is taken.
- `traits` matches a type to a pattern, with no subtyping, since each extension is for one shape of type.
"""

from enum import IntEnum

from graphd.facts.definitions import STATIC
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol


class Fit(IntEnum):
    NO = 0
    MAYBE = 1
    SURE = 2
    EXACT = 3


def by_inheritance(graph: Graph, wanted: Symbol, actual: Symbol) -> Fit:
    """How surely an instance of one class is an instance of another, whatever their type arguments."""
    found = lineage.of(graph, actual)
    if wanted in found.ancestors:
        return Fit.SURE
    return Fit.MAYBE if found.has_unknown_base or (found.has_foreign_base and is_open(wanted)) else Fit.NO


def is_open(symbol: Symbol) -> bool:
    """Whether classes that are not described may inherit from it."""
    return symbol.file.is_library and not symbol.flags & STATIC
