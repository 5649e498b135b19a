"""Declarations with `var` and `const`."""

from collections.abc import Sequence

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, READ_ONLY, VARIANT
from graphd.facts.expressions import FILE, NOTHING, Expr, Index
from graphd.languages.go.calls import CALLS
from graphd.languages.go.grammar import whole_declaration
from graphd.languages.go.names import visit_type
from graphd.languages.go.state import Context, Scope, declare, demand, is_top_level
from graphd.languages.go.vocabulary import visibility
from graphd.languages.kit import Table, bounded, child, named_in, parts

reads = Table()


@reads("var_declaration", "const_declaration")
def read_variables(context: Context, node: Node, scope: Scope) -> None:
    specs = [spec for part in parts(node) for spec in (parts(part) if part.type == "var_spec_list" else [part])]
    values: list[Expr] = []
    flags = 0
    if node.type == "const_declaration":
        flags = READ_ONLY | (VARIANT if context.spells(node, b"iota") else 0)
    for spec in specs:
        names = named_in(spec, "name")
        if not names:
            context.visit(spec, scope)
            continue
        if is_top_level(scope):
            whole, signature = whole_declaration(node, spec), _written_type(context, spec)
            value_scopes = [_define(context, whole, name, flags, signature, scope) for name in names]
        else:
            value_scopes = [scope.block()] * len(names)
        # A constant with nothing after its name repeats the one before.
        values = _read_values(context, spec, value_scopes) or values
        for name, value_scope, value in zip(names, value_scopes, values + [None] * len(names), strict=False):
            if not is_top_level(scope):
                declare(scope, context.text(name), value)
            elif value_scope.holder != FILE:
                context.facts[value_scope.holder].detail.value = bounded(value)


def _define(context: Context, whole: Node, name: Node, flags: int, signature: bytes, scope: Scope) -> Scope:
    """Define a variable of the package. Returns the scope in which to read its type and its value."""
    text = context.text(name)
    if text == "_":
        return scope.block()
    flags |= visibility(text) | (ENTRY if text in context.state.linked_names else 0)
    return scope.inside(context.define_symbol(name, "variable", FILE, whole, flags, signature))


def _written_type(context: Context, spec: Node) -> bytes:
    """The type after the name or, failing that, the one that starts a literal."""
    if (written := child(spec, "type")) is not None or len(values := listed(child(spec, "value"))) != 1:
        return context.bytes_of(written)
    body = child(child(values[0], "operand") or values[0], "body")
    return b"" if body is None else context.source[values[0].start_byte : body.start_byte]


def _read_values(context: Context, spec: Node, scopes: list[Scope]) -> list[Expr]:
    """What each name holds, or nothing if the spec does not say. `scopes` has one scope for each name."""
    nodes, written_type = listed(child(spec, "value")), child(spec, "type")
    # A type or a call that several variables share is read once for each, since each depends on it.
    by_holder = {scope.holder: scope for scope in scopes}
    if len(nodes) == len(scopes):
        values = [context.visit(node, scope) for node, scope in zip(nodes, scopes, strict=True)]
    else:
        first, *others = by_holder.values()
        values = [context.visit(node, first) for node in nodes]
        if len(nodes) == 1:
            for scope in others:
                context.visit(nodes[0], scope)
    if written_type is None:
        return values_of_names(len(scopes), nodes, values) if nodes else []
    types = {holder: visit_type(context, written_type, scope) for holder, scope in by_holder.items()}
    wanted = [types[scope.holder] for scope in scopes]
    demand_conversions(context, nodes, values, wanted, scopes[0])
    return wanted


def demand_conversions(
    context: Context, nodes: list[Node], values: list[Expr], types: Sequence[Expr], scope: Scope
) -> None:
    """A right side, which has these nodes with these values, is given to places of these types."""
    if context.state.demands is None or len(nodes) not in (1, len(types)):
        return
    for position, (value, wanted) in enumerate(zip(values_of_names(len(types), nodes, values), types, strict=False)):
        demand(context, "convert", nodes[min(position, len(nodes) - 1)], scope, value, wanted)


def values_of_names(count: int, nodes: list[Node], values: list[Expr]) -> list[Expr]:
    """What each of `count` names is given by a right side, which has these nodes with these values."""
    if len(values) == 1 and count > 1:
        if nodes[0].type in (*CALLS, "parenthesized_expression"):
            return [None if values[0] is None else Index(values[0], position) for position in range(count)]
        values = [values[0], NOTHING]  # As in `item, ok := items[key]`.
    return values + [None] * (count - len(values))


def listed(node: Node | None) -> list[Node]:
    """The expressions on one side of an assignment."""
    if node is None:
        return []
    return parts(node) if node.type == "expression_list" else [node]
