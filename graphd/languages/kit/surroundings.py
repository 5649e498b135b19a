"""Reads the code around some names. The grammars are alike enough in this for one reader to serve them all."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, Final

from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.facts.surroundings import Fate, Given, Point, Surroundings
from graphd.languages.kit.nodes import child, parts
from graphd.languages.kit.regions import Regions
from graphd.languages.kit.table import Handler

_MEMBER_FIELDS: Final = ("field", "property", "attribute", "name")
_UNWRAPPING: Final = ("await", "await_expression", "try_expression")
_CALLEE_WRAPPERS: Final = ("generic_function", "generic_type")
_DISCARDING: Final = ("expression_statement", "defer_statement", "go_statement")
_LOOPS: Final = ("for_statement", "for_in_clause", "for_in_statement", "for_expression", "enhanced_for_statement")
_KEYED: Final = ("keyword_argument", "keyed_element", "field_initializer", "pair")
_ASSIGNMENTS: Final = ("assignment", "assignment_statement", "assignment_expression")
_PLAIN_WRAPPERS: Final = ("expression_list", "literal_element", "parenthesized_expression")


class Trace:
    """The value of each node that an extractor has read."""

    def __init__(self) -> None:
        self.values: dict[tuple[int, int], Expr] = {}
        self.by_row: defaultdict[int, list[Node]] = defaultdict(list)
        self.regions: Regions | None = None

    def recording(self, handler: Handler) -> Handler:
        def read(context: Any, node: Node, scope: Any) -> Expr:
            value = self.values[node.byte_range] = handler(context, node, scope)
            self.by_row[node.start_point.row].append(node)
            return value

        return read

    def name_at(self, point: Point) -> Node | None:
        """It is sought in the nodes that were read, as a macro's arguments have a tree of their own."""
        start = point.line - 1, point.column
        if self.regions is not None:
            start = self.regions.point_in_code(start) or (-1, 0)
        for row in range(start[0], -1, -1):
            around = [node for node in self.by_row.get(row, ()) if node.start_point <= start < node.end_point]
            if around:
                return around[0].named_descendant_for_point_range(start, (start[0], start[1] + 1))
        return None

    def given(self, node: Node) -> Given:
        keyword = child(node, "name") if node.type == "keyword_argument" else None
        node = parts(node)[-1] if keyword else node
        while node.type in _PLAIN_WRAPPERS and len(parts(node)) == 1:
            node = parts(node)[0]
        text = _text(node)
        is_number = text.removeprefix("-").replace("_", "").isdigit()
        return Given(self.values.get(node.byte_range), _text(keyword), is_number, text.startswith("&"))


TRACE: Final[ContextVar[Trace | None]] = ContextVar("trace", default=None)
"""While it is set, each `Context` records into it."""


def read_surroundings(extract: Callable[[], object], points: Iterable[Point]) -> dict[Point, Surroundings]:
    trace = Trace()
    token = TRACE.set(trace)
    try:
        extract()
    finally:
        TRACE.reset(token)
    return {point: _around(trace, name) for point in points if (name := trace.name_at(point)) is not None}


def _around(trace: Trace, name: Node) -> Surroundings:
    node, listed = _use_of(name)
    arguments = () if listed is None else tuple([trace.given(part) for part in parts(listed)])
    while node.parent is not None and node.parent.type in _PLAIN_WRAPPERS and len(parts(node.parent)) == 1:
        node = node.parent
    if (outer := node.parent) is None:
        return Surroundings(arguments)
    if outer.type in (*_KEYED, *_ASSIGNMENTS) and parts(outer)[0] == node:
        return Surroundings(arguments, assigned=trace.given(parts(outer)[-1]))
    member = _member_of(outer)
    is_receiver = member is not None and parts(outer)[0] == node != member
    return Surroundings(arguments, None, _fate(outer), _text(member) if is_receiver else "")


def _use_of(name: Node) -> tuple[Node, Node | None]:
    """The whole of `a.name` or of `a.name(...)`, and the arguments of the latter."""
    node, outer = name, name.parent
    if outer is not None and outer.type not in _KEYED and _member_of(outer) == name:
        node = outer
        if listed := child(node, "arguments"):
            return node, listed
    if node.parent is not None and node.parent.type in _CALLEE_WRAPPERS:
        node = node.parent
    call = node.parent
    if call is not None and child(call, "object") != node and (listed := child(call, "arguments")):
        return call, listed
    return node, None


def _fate(outer: Node) -> Fate:
    if outer.type in _DISCARDING:
        return "discarded"
    if outer.type in _UNWRAPPING and outer.parent is not None and _fate(outer.parent) in ("discarded", "unwrapped"):
        return "unwrapped"
    return "iterated" if outer.type in _LOOPS or outer.type == "range_clause" else "other"


def _member_of(access: Node) -> Node | None:
    return next(filter(None, (child(access, field) for field in _MEMBER_FIELDS)), None)


def _text(node: Node | None) -> str:
    return "" if node is None or node.text is None else node.text.decode(errors="replace")
