"""The methods that loops, spreads, `using` and template strings run without naming them."""

from collections.abc import Sequence
from typing import Final

from graphd.graph.graph import Graph
from graphd.graph.resolve.operations import Attempt, Operation, trying
from graphd.graph.symbols import Symbol
from graphd.strategies.special_methods import SpecialMethods, an_heir_has

_ITERATING: Final = Attempt(("[Symbol.iterator]",), then=("next",))


class _Protocols(SpecialMethods):
    def is_surely_refused(self, graph: Graph, operation: str, owner: Symbol, methods: Sequence[str]) -> bool:
        return super().is_surely_refused(graph, operation, owner, methods) and not an_heir_has(graph, owner, methods)


OPERATIONS: Final = _Protocols(
    {
        "for of": Operation((_ITERATING,)),
        "for await": Operation((Attempt(("[Symbol.asyncIterator]",), then=("next",)), _ITERATING)),
        "yield*": Operation((_ITERATING, Attempt(("[Symbol.asyncIterator]",), then=("next",)))),
        "using": trying("[Symbol.dispose]"),
        "await using": trying("[Symbol.asyncDispose]", "[Symbol.dispose]"),
        "${}": trying("[Symbol.toPrimitive]", "toString", is_needed=False),
    }
)
