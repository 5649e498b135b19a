"""One file as it is being read: the walk over its syntax tree, and the facts found so far."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cache
from typing import Any, Final, Generic, TypeVar, final

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from graphd.facts.definitions import Kind
from graphd.facts.expressions import OPERATION, Call, Expected, Expr, Lookup
from graphd.facts.keys import implied_name
from graphd.facts.language import GIVE_WAY
from graphd.facts.packed import PackedFacts
from graphd.languages.kit.bounds import bounded
from graphd.languages.kit.builder import FactsBuilder
from graphd.languages.kit.finder import Finder
from graphd.languages.kit.nodes import parts
from graphd.languages.kit.regions import Regions
from graphd.languages.kit.scope import Scope
from graphd.languages.kit.strings import string_spans
from graphd.languages.kit.surroundings import TRACE
from graphd.languages.kit.table import Table, giving_way, handlers_by_id
from graphd.languages.kit.uses import Usage

MAX_DEPTH: Final = 90
"""Real files nest thousands deep. What lies deeper is walked later, and its value is unknown."""
_RECURSION_LIMIT: Final = 10_000
"""Room for that depth, and for encoding the largest expression."""
_IMPLIED_CALL: Final = Usage("references", "call")
_implied_name: Final = cache(implied_name)

AFTER_THE_WALK: Final[ContextVar[Callable[[Any], None] | None]] = ContextVar("after the walk", default=None)
"""While it is set, it is given each `Context` before its facts are packed. So frameworks read the same tree."""

State = TypeVar("State")
"""A record of what one language has to remember about the whole file, such as its imports."""


class _Texts(dict[bytes, str]):
    """Decodes each name once. Equal names are then one object, which later look-ups compare by identity."""

    def __missing__(self, key: bytes) -> str:
        text = self[key] = key.decode(errors="replace")
        return text


@final
class Context(Generic[State]):
    def __init__(self, table: Table, grammar: Grammar, source: bytes, state: State, root: Node | None = None) -> None:
        """Give `root` if the source had to be mended for its grammar. Every byte must have kept its offset."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.source = source
        self.state = state
        self.root = root or Parser(grammar).parse(source).root_node
        self.finder = Finder(self.root)
        self.facts = FactsBuilder(source)
        self.use = self.facts.uses.add
        self.texts = _Texts()
        self.mentions: list[tuple[int, int]] = []
        """The extents of further text whose words are mentions, where the walk tells better than a query can."""
        self._grammar = grammar
        self._handlers = handlers_by_id(table, grammar)
        trace = TRACE.get()
        self.is_traced = trace is not None
        if trace is not None:
            self._handlers = {kind: trace.recording(handler) for kind, handler in self._handlers.items()}
        if (give_way := GIVE_WAY.get()) is not None:
            self._handlers = giving_way(self._handlers, give_way)
        self._depth = 0
        self._expected: dict[int, Expr] = {}
        self._postponed: deque[tuple[Callable[..., object], tuple[object, ...]]] = deque()

    def stand_in(self, regions: Regions) -> None:
        """Say that the source is the code of these regions. Nodes keep their positions in it; facts get the file's."""
        self.facts.regions = regions
        if (trace := TRACE.get()) is not None:
            trace.regions = regions

    # Text.

    def text(self, node: Node | None) -> str:
        return "" if node is None else self.texts[self.source[node.start_byte : node.end_byte]]

    def bytes_of(self, node: Node | None) -> bytes:
        return b"" if node is None else self.source[node.start_byte : node.end_byte]

    def spells(self, node: Node, text: bytes) -> bool:
        """Whether the text stands anywhere in the node. It is a quick way to rule out a slow search."""
        return self.source.find(text, node.start_byte, node.end_byte) >= 0

    # Walking.

    def visit(self, node: Node | None, scope: Scope[Any, Any]) -> Expr:
        """Read a node with the function that the table has for it, and return its value."""
        if node is None:
            return None
        depth = self._depth
        if depth > MAX_DEPTH:
            self.postpone(self._visit_deep, node, scope)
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

    def _visit_deep(self, node: Node, scope: Scope[Any, Any]) -> None:
        scope.skip_empty_blocks()
        self.visit(node, scope)

    def visit_field(self, node: Node, field: str, scope: Scope[Any, Any]) -> Expr:
        return self.visit(node.child_by_field_name(field), scope)

    def visit_children(self, node: Node, scope: Scope[Any, Any]) -> None:
        for child in node.named_children:
            self.visit(child, scope)

    def visit_parts(self, node: Node, scope: Scope[Any, Any]) -> list[Expr]:
        return [self.visit(part, scope) for part in parts(node)]

    def visit_operand(self, node: Node, scope: Scope[Any, Any]) -> Expr:
        """Visit every part, and return the value of the first."""
        values = self.visit_parts(node, scope)
        return values[0] if values else None

    def postpone(self, function: Callable[..., object], *arguments: object) -> None:
        """Run something once the present walk has ended, such as a body that can see names bound after it."""
        self._postponed.append((function, arguments))

    def run_postponed(self) -> None:
        while self._postponed:
            function, arguments = self._postponed.popleft()
            function(*arguments)

    # Expected types. They give a callback's parameters their types.

    def visit_as(self, node: Node | None, scope: Scope[Any, Any], expected: Expr) -> Expr:
        """Visit a node that stands where a value of the type `expected` belongs."""
        if node is None or expected is None:
            return self.visit(node, scope)
        self._expected[node.id] = expected
        value = self.visit(node, scope)
        self._expected.pop(node.id, None)
        return value

    def expected(self, node: Node) -> Expr:
        """The type that the node being read was visited as, if any."""
        return self._expected.get(node.id) if self._expected else None

    def visit_callbacks(
        self, call: Call, callbacks: Mapping[int, Node], scope: Scope[Any, Any], keep: Callable[[Expr], Expr] = bounded
    ) -> tuple[Expr, ...]:
        """Visit the arguments, by position, that the call's other arguments give types to. Returns all its arguments.

        `keep` is applied to each callback's value, which repeats the rest of the call.
        """
        arguments = list(call.arguments)
        for position, node in callbacks.items():
            known = Call(
                call.callee, tuple(arguments), call.keywords, call.type_arguments, call.expected, call.has_more
            )
            arguments[position] = keep(self.visit_as(node, scope, Expected(known, position)))
        return tuple(arguments)

    # Facts.

    def define_symbol(
        self, name: Node, kind: Kind, parent: int, whole: Node, flags: int = 0, signature: bytes = b""
    ) -> int:
        """Define the symbol that `name` spells, and place it."""
        index = self.facts.define(self.text(name), kind, parent, flags)
        self.facts.place(index, whole, name, signature)
        return index

    def define_field(
        self, name: Node, parent: int, whole: Node, value: Expr, flags: int = 0, written_type: Node | None = None
    ) -> int:
        """Define a field that the source declares, and place it."""
        index = self.facts.define(self.text(name), "field", parent, flags, value)
        self.facts.place_field(index, whole, name, self.bytes_of(written_type))
        return index

    def imply(self, operation: str, operand: Expr, scope: Scope[Any, Any], node: Node) -> None:
        """Record that the syntax at `node` runs a method of `operand`. The language must list IMPLIED as a name."""
        self.use(_implied_name(operation), Lookup(OPERATION, operand, operation), scope, node, _IMPLIED_CALL)

    def pack(self, strings: str, implied_names: Iterable[str] = (), syntax_errors: bool | None = None) -> PackedFacts:
        """Finish the walk. `strings` is for `string_spans`. Give `syntax_errors` if the grammar rejects valid code."""
        self.run_postponed()
        if (read_further := AFTER_THE_WALK.get()) is not None:
            read_further(self)
        is_broken = self.root.has_error if syntax_errors is None else syntax_errors
        spans = string_spans(self._grammar, self.root, strings, is_broken).union(self.mentions)
        return self.facts.pack(is_broken, implied_names, spans)
