"""Literals, properties, and the expressions that only pass a value on."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    FILE,
    NOTHING,
    Expr,
    First,
    Index,
    InstanceOf,
    Member,
    MembersOf,
    Super,
    TupleOf,
    builtin,
    either,
)
from graphd.languages.kit import READ, Table, Usage, calling, child, first_part, has_token, parts
from graphd.languages.typescript.jsdoc import doc_of_cast, documented_type
from graphd.languages.typescript.names import constant_key, identifier, use_property
from graphd.languages.typescript.nodes import path_of, string_value, tuple_position
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.types import type_arguments
from graphd.languages.typescript.values import BOOLEAN, NUMBER, STRING, apply, awaited, element_of, loosely, shared

reads = Table()
reads.constants({"string": STRING, "number": NUMBER, "true false": BOOLEAN, "null undefined": NOTHING})
reads.constants({"regex": builtin("RegExp"), "jsx_closing_element": None})
reads.wrappers("non_null_expression", "sequence_expression", "jsx_expression")

_MAX_TUPLE: Final = 6
"""A longer array literal has one type for all its items."""


def visit_used(context: Context, node: Node | None, scope: Scope, usage: Usage, alias: str = "") -> Expr:
    """Visit an expression whose last name is used in a particular way."""
    if node is None:
        return None
    inner, kind = node, node.type
    while kind in ("non_null_expression", "parenthesized_expression") and inner.named_child_count == 1:
        inner = inner.named_children[0]
        kind = inner.type
    if kind == "member_expression":
        return _member(context, inner, scope, usage, alias)
    if kind in ("identifier", "shorthand_property_identifier"):
        return identifier(context, inner, scope, usage, alias)
    if kind == "subscript_expression":
        return _subscript(context, inner, scope, usage)
    if kind == "sequence_expression" and inner.named_child_count == 2:  # `(0, module.f)()`
        dropped, last = inner.named_children
        context.visit(dropped, scope)
        is_name = last.type in ("identifier", "member_expression")
        return visit_used(context, last, scope, usage) if is_name else context.visit(last, scope)
    if kind == "await_expression" and usage.edge == "calls":  # the grammar reads `await f<T>()` as `(await f)<T>()`
        return visit_used(context, first_part(inner), scope, usage)
    return context.visit(node, scope)


@reads("member_expression")
def _member(context: Context, node: Node, scope: Scope, usage: Usage = READ, alias: str = "") -> Expr:
    key, state = child(node, "property"), context.state
    name = context.text(key)
    if name == "exports" and state.is_commonjs and path_of(context, node) == b"module.exports":
        return MembersOf(FILE)
    base = context.visit(child(node, "object"), scope)
    if key is None or name == "prototype":
        return base and InstanceOf(base)
    value = use_property(context, base, key, scope, usage, alias, name)
    return state.narrowed.get(path_of(context, node), value) if state.narrowed else value


@reads("subscript_expression")
def _subscript(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    base, index = context.visit_field(node, "object", scope), child(node, "index")
    if index is None:
        return None
    if index.type == "string":
        is_name = string_value(context, index).isidentifier()
        value = use_property(context, base, index, scope, usage) if is_name else None
        return base and shared(context, First((value, Index(base))))
    context.visit(index, scope)
    if base is not None and (name := constant_key(context, index, scope)):
        base = shared(context, base)
        context.use(name, Member(base, name), scope, index, usage)
        return First((Member(base, name), Index(base)))
    return base and Index(base, tuple_position(context.text(index)) if index.type == "number" else None)


@reads("template_substitution")
def _substitution(context: Context, node: Node, scope: Scope) -> None:
    value = context.visit_operand(node, scope)
    # A tag is handed the value as it is.
    if value is not None and not _is_tagged(context, context.finder.parent(node)):
        apply(context, "${}", value, scope, node)


def _is_tagged(context: Context, template: Node | None) -> bool:
    around = None if template is None else context.finder.parent(template)
    return around is not None and around.type == "call_expression"


@reads("template_string", "template_literal_type", "index_type_query")
def _computed_string(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return STRING


@reads("array")
def _array(context: Context, node: Node, scope: Scope) -> Expr:
    expected = context.expected(node)
    items: list[Expr] = []
    has_spread = False
    for part in parts(node):
        if part.type == "spread_element":
            has_spread = True
            items.append(element_of(apply(context, "for of", context.visit(first_part(part), scope), scope, part)))
        else:
            items.append(context.visit_as(part, scope, expected and Index(expected, len(items))))
    if not has_spread and 1 < len(items) <= _MAX_TUPLE:
        return TupleOf(tuple(items))
    return builtin("Array", either(*items) if items else None)


@reads("this")
def _this(context: Context, node: Node, scope: Scope) -> Expr:
    return context.state.narrowed.get(b"this", scope.frame.this)


@reads("super")
def _super(context: Context, node: Node, scope: Scope) -> Expr:
    return Super(scope.frame.class_index) if scope.frame.class_index else None


@reads("parenthesized_expression")
def _brackets(context: Context, node: Node, scope: Scope) -> Expr:
    expected, value = context.expected(node), None
    for part in parts(node):
        value = context.visit_as(part, scope, expected)
    if context.state.has_jsdoc_types and (cast := doc_of_cast(context, node)):
        return documented_type(context, cast, "type", scope)
    return value


@reads("as_expression", "satisfies_expression")
def _as(context: Context, node: Node, scope: Scope) -> Expr:
    operand, *types = parts(node)
    if not types:  # `as const`
        return context.visit_as(operand, scope, context.expected(node))
    asserted = context.visit(types[-1], scope)
    value = context.visit_as(operand, scope, loosely(asserted) if node.type == "as_expression" else asserted)
    return asserted if node.type == "as_expression" else value


@reads("type_assertion")
def _type_assertion(context: Context, node: Node, scope: Scope) -> Expr:
    asserted = context.visit(first_part(node.named_children[0]), scope)
    context.visit_as(node.named_children[-1], scope, loosely(asserted))
    return asserted


@reads("instantiation_expression")
def _instantiation(context: Context, node: Node, scope: Scope) -> Expr:
    type_arguments(context, node, scope)
    return context.visit(first_part(node), scope)


@reads("await_expression")
def _await(context: Context, node: Node, scope: Scope) -> Expr:
    return awaited(context.visit(first_part(node), scope))


@reads("yield_expression")
def _yield(context: Context, node: Node, scope: Scope) -> None:
    value = context.visit(first_part(node), scope)
    if has_token(node, "*"):  # in an async generator, it may be an async iterable
        value = element_of(apply(context, "yield*", value, scope, node))
    scope.body.yields.append(value)


def call_usage(listed: Node | None, arguments: list[Node]) -> Usage:
    """The usage of a callee. `arguments` are the parts of `listed`."""
    if listed is not None and listed.type == "template_string":  # A tag is passed the strings, and then each value.
        return calling(1 + sum(part.type == "template_substitution" for part in listed.named_children))
    positional = len(arguments)
    for argument in arguments:
        if argument.type == "spread_element":
            positional -= 1
    return calling(positional, spreads=positional < len(arguments))
