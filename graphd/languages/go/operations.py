"""The methods that `fmt` runs on what it prints."""

from typing import Final

from graphd.facts.expressions import Expr
from graphd.graph.graph import Graph
from graphd.graph.resolve import members
from graphd.graph.resolve.evaluation import Arguments, evaluate
from graphd.graph.resolve.operations import trying
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Found, Instance, Type, Value
from graphd.graph.symbols import SourceFile, Symbol
from graphd.strategies import SpecialMethods

_PARAMETER_COUNTS: Final = {"Format": 3}
"""With the receiver. The other methods have only that."""


class _Printing(SpecialMethods):
    def receivers(self, graph: Graph, file: SourceFile, operation: str, operand: Expr) -> Type:
        """A slice or a map is printed item by item."""
        values = list(evaluate(graph, file, operand))
        for value in values:
            if isinstance(value, Instance) and value.symbol.file.is_library and value.symbol.name in ("slice", "table"):
                values += [held for argument in value.arguments for held in argument]
        return tuple(values)

    def seek(self, graph: Graph, receiver: Value, method: str, needs: str, others: Arguments) -> Found | Absent | None:
        """A type does not have the methods of the one that it is defined as, so only its lineage is searched."""
        if not self.is_ours(graph, receiver):
            return None
        found = (own for owner in classes_behind(graph, receiver) for own in members.in_class(graph, owner, method))
        fitting = tuple([own for own in found if _fits(graph, own)])
        return Found(fitting, receiver) if fitting else Absent(receiver)


def _fits(graph: Graph, method: Symbol) -> bool:
    return method.kind == "method" and len(graph.detail(method).parameters) == _PARAMETER_COUNTS.get(method.name, 1)


OPERATIONS: Final = _Printing(
    {
        "%v": trying("Format", "Error", "String", is_needed=False),
        "%#v": trying("Format", "GoString", is_needed=False),
        "%d": trying("Format", is_needed=False),
    }
)
