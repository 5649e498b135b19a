"""What a value was before it was tested. A test of an intersection keeps only those of its parts that pass."""

from graphd.facts.expressions import Defined, Either, Expr, First, Narrow, Tagged
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.values import Type
from graphd.graph.symbols import SourceFile


def types_before_tests(graph: Graph, file: SourceFile, value: Expr) -> list[Type]:
    """One for each type test that the value has been through."""
    waiting = [value]
    for part in waiting:
        inner: tuple[Expr, ...] = ()
        if isinstance(part, Narrow | Tagged):
            inner = (part.base,)
        elif isinstance(part, First | Either):
            inner = part.options
        elif isinstance(part, Defined) and not file.symbols[part.index].name:
            inner = (graph.detail(file.symbols[part.index]).value,)
        waiting += [option for option in inner if option not in waiting]
    return [evaluate(graph, file, part.base) for part in waiting if isinstance(part, Narrow)]
