"""Which function reads which kind of node."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import count
from typing import Any, TypeAlias, TypeVar

from tree_sitter import Language as Grammar
from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.languages.kit.nodes import parts

Handler: TypeAlias = Callable[[Any, Node, Any], Expr]
"""Takes the context, the node and the scope. Returns what the node evaluates to."""
_Handler = TypeVar("_Handler", bound=Handler)
_NODES_PER_PAUSE = 256


class Table:
    """Each file of an extractor fills one, and `Table(first, second, ...)` joins them.

    A node whose kind is in no table has its children visited, and its value is unknown.
    """

    def __init__(self, *tables: "Table") -> None:
        self.handlers: dict[str, Handler] = {}
        for table in tables:
            for kind, handler in table.handlers.items():
                self(kind)(handler)

    def __call__(self, *kinds: str) -> Callable[[_Handler], _Handler]:
        """A decorator for the function that reads nodes of these kinds."""

        def register(handler: _Handler) -> _Handler:
            for kind in kinds:
                if self.handlers.setdefault(kind, handler) is not handler:
                    raise ValueError(f"two functions read `{kind}` nodes")
            return handler

        return register

    def replacing(self, handlers: Mapping[str, Handler]) -> "Table":
        """A copy in which other functions read some kinds."""
        table = Table()
        table.handlers = {**self.handlers, **handlers}
        return table

    def constants(self, values: Mapping[str, Expr]) -> None:
        """Nodes that always have one value and use no name, as literals do. A key may list kinds between spaces."""
        for kinds, value in values.items():
            self(*kinds.split())(_returning(value))

    def blocks(self, *kinds: str) -> None:
        """Nodes whose children share a new scope."""
        self(*kinds)(_block)

    def wrappers(self, *kinds: str) -> None:
        """Nodes that stand for their last part, as brackets do. What is expected of them is expected of that part."""
        self(*kinds)(_wrapper)


@cache
def handlers_by_id(table: Table, grammar: Grammar) -> dict[int, Handler]:
    """Numbers are faster to get from a node than names. One name can have several."""
    named = (number for number in range(grammar.node_kind_count) if grammar.node_kind_is_named(number))
    kinds = {number: grammar.node_kind_for_id(number) for number in named}
    return {number: table.handlers[kind] for number, kind in kinds.items() if kind in table.handlers}


def giving_way(handlers: Mapping[int, Handler], give_way: Callable[[], None]) -> dict[int, Handler]:
    """The same handlers, which call `give_way` now and then."""
    nodes_read = count()

    def pausing(handler: Handler) -> Handler:
        def read(context: Any, node: Node, scope: Any) -> Expr:
            if not next(nodes_read) % _NODES_PER_PAUSE:
                give_way()
            return handler(context, node, scope)

        return read

    return {kind: pausing(handler) for kind, handler in handlers.items()}


def _returning(value: Expr) -> Handler:
    return lambda context, node, scope: value


def _block(context: Any, node: Node, scope: Any) -> None:
    context.visit_children(node, scope.block())


def _wrapper(context: Any, node: Node, scope: Any) -> Expr:
    expected, value = context.expected(node), None
    for part in parts(node):
        value = context.visit_as(part, scope, expected)
    return value
