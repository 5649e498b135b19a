"""The methods that Java's statements and operators run without naming them."""

from typing import Final

from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.operations import Attempt, Operation, trying
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Value
from graphd.graph.symbols import Symbol
from graphd.strategies import SpecialMethods


class _InterfaceMethods(SpecialMethods):
    def lacks(self, graph: Graph, receiver: Value, interface_or_mark: str) -> bool:
        lineages = [lineage.of(graph, owner) for owner in classes_behind(graph, receiver)]
        has_it = any(own.name == interface_or_mark for found in lineages for own in found.ancestors)
        return self.is_ours(graph, receiver) and not (has_it or any(found.has_foreign_base for found in lineages))

    def fitting(self, graph: Graph, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """The nearest overload without parameters."""
        return tuple([own for own in symbols if own.kind == "method" and not graph.detail(own).parameters][:1])


OPERATIONS: Final = _InterfaceMethods(
    {
        "try": trying("close", needs="AutoCloseable"),
        "for": Operation((Attempt(("iterator",), then=("hasNext", "next"), needs="Iterable"),)),
        "+": trying("toString", is_needed=False),
    }
)
