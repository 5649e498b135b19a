"""The walk over a syntax tree that every extractor is built on."""

import sys
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Final, Generic, TypeVar

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from graphd.facts.expressions import Expr
from graphd.facts.packed import PackedFacts
from graphd.languages.builder import FactsBuilder

MAX_DEPTH: Final = 90
"""Real files nest thousands deep. What lies deeper is walked later, and its value is unknown."""

# Room for that depth, and for encoding the largest expression.
_RECURSION_LIMIT: Final = 10_000

Scope = TypeVar("Scope")
_Handler = Callable[[Any, Node, Any], Expr]


class _Texts(dict[bytes, str]):
    """Decodes each name once. Equal names are then one object, which later look-ups compare by identity."""

    def __missing__(self, key: bytes) -> str:
        text = self[key] = key.decode(errors="replace")
        return text


class Walker(Generic[Scope]):
    """Calls the method `on_<node type>(node, scope)` for each named node, or else visits its children.

    A handler records what it finds in `facts`, and returns what the node evaluates to.
    """

    def __init__(self, grammar: Grammar, source: bytes) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.source = source
        self.texts = _Texts()
        self.facts = FactsBuilder(source)
        self.root = Parser(grammar).parse(source).root_node
        walker: type = type(self)
        self._handlers = _handlers(walker, grammar)
        self._depth = 0
        self._postponed: deque[tuple[Callable[..., object], tuple[object, ...]]] = deque()

    def visit(self, node: Node | None, scope: Scope) -> Expr:
        if node is None:
            return None
        depth = self._depth
        if depth > MAX_DEPTH:
            self.postpone(self.visit, node, scope)
            return None
        self._depth = depth + 1
        handler = self._handlers.get(node.kind_id)
        value = None
        if handler is None:
            for child in node.named_children:
                self.visit(child, scope)
        else:
            value = handler(self, node, scope)
        self._depth = depth
        return value

    def visit_children(self, node: Node, scope: Scope) -> None:
        for child in node.named_children:
            self.visit(child, scope)

    def postpone(self, function: Callable[..., object], *arguments: object) -> None:
        """Run something once the present walk has ended, such as a body that can see names bound after it."""
        self._postponed.append((function, arguments))

    def text(self, node: Node) -> str:
        return self.texts[self.source[node.start_byte : node.end_byte]]

    def run_postponed(self) -> None:
        while self._postponed:
            function, arguments = self._postponed.popleft()
            function(*arguments)

    def pack(self, implied_names: Iterable[str] = ()) -> PackedFacts:
        self.run_postponed()
        return self.facts.pack(self.root.has_error, implied_names)


def parts(node: Node) -> list[Node]:
    """The named children without comments, which may stand between any two tokens."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


@cache
def _handlers(walker: type, grammar: Grammar) -> dict[int, _Handler]:
    kinds = (kind for kind in range(grammar.node_kind_count) if grammar.node_kind_is_named(kind))
    named = {kind: getattr(walker, f"on_{grammar.node_kind_for_id(kind)}", None) for kind in kinds}
    return {kind: handler for kind, handler in named.items() if handler is not None}
