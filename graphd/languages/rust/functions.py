"""Functions, constants and statics."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, ONLY_CALLABLE, RECEIVER, TEST, WRAPPED, Kind, Parameter
from graphd.facts.expressions import FILE
from graphd.languages.kit import Table, child
from graphd.languages.rust.attributes import attributes_of
from graphd.languages.rust.gates import note_test
from graphd.languages.rust.items import define_item, static_wrapper
from graphd.languages.rust.paths import name_of
from graphd.languages.rust.patterns import bind
from graphd.languages.rust.state import Binding, Context, Scope, item_scope, with_frame
from graphd.languages.rust.types import define_type_parameters, list_items, return_type
from graphd.languages.rust.values import standard

RECEIVERS: Final = ("self", "&self", "&mut self")

reads = Table()


@reads("function_item", "function_signature_item")
def _function(context: Context, node: Node, scope: Scope) -> None:
    name_node = child(node, "name")
    if name_node is None or scope.frame.is_template:
        _complete_function(context, node, None, scope.inside())
        return
    name = name_of(context, name_node)
    flags = ONLY_CALLABLE | ENTRY if name == "main" and scope.parent == FILE else ONLY_CALLABLE
    kind: Kind = "function" if scope.frame.member_flags is None else "method"
    index = define_item(context, node, name_node, kind, flags, scope, child(node, "body"))
    if context.facts[index].flags & TEST:
        note_test(context, index, node, attributes_of(context, node), scope)
    context.postpone(_complete_function, context, node, index, item_scope(scope, index))


def _complete_function(context: Context, node: Node, index: int | None, scope: Scope) -> None:
    define_type_parameters(context, node, scope)
    body = child(node, "body")
    listed = child(node, "parameters")
    written = [part for part in list_items(listed) if not part.is_extra]
    parameters = [_parameter(context, part, scope, body is not None) for part in written]
    result = scope.body.expected = return_type(context, node, scope)
    if index is not None:
        definition = context.facts[index]
        definition.detail.value = standard("Future", result) if _is_async(context, node) else result
        definition.detail.parameters = tuple(parameters)
        if parameters and parameters[0].name in RECEIVERS:
            definition.flags |= RECEIVER
        if listed is not None and context.spells(listed, b"#[cfg"):
            definition.flags |= WRAPPED
    context.visit_as(body, scope, result)


def _is_async(context: Context, function: Node) -> bool:
    if not context.spells(function, b"async"):
        return False
    return any(part.type == "function_modifiers" and context.spells(part, b"async") for part in function.children)


def _parameter(context: Context, node: Node, scope: Scope, has_body: bool) -> Parameter:
    if node.type == "self_parameter":
        scope.names["self"] = Binding(scope.frame.self_type)
        borrow = "" if not context.spells(node, b"&") else "&mut " if context.spells(node, b"mut") else "&"
        return Parameter(f"{borrow}self", scope.frame.self_type)
    if node.type == "variadic_parameter":
        return Parameter("", passing="rest")
    if node.type != "parameter":  # A trait of the 2015 edition may give only the type.
        return Parameter("", context.visit(node, scope))
    pattern, type_ = child(node, "pattern"), context.visit(child(node, "type"), scope)
    if has_body:
        bind(context, pattern, type_, scope)
    name = name_of(context, pattern) if pattern is not None and pattern.type in ("identifier", "self") else ""
    return Parameter(name, type_)


@reads("const_item", "static_item")
def _constant(context: Context, node: Node, scope: Scope) -> None:
    name = child(node, "name")
    if name is None or scope.frame.is_template or context.text(name) == "_":
        context.postpone(_complete_constant, context, node, None, item_scope(scope, scope.holder))
    else:
        index = define_item(context, node, name, "variable", ONLY_CALLABLE, scope, child(node, "value"))
        context.postpone(_complete_constant, context, node, index, item_scope(scope, index))


def _complete_constant(context: Context, node: Node, index: int | None, scope: Scope) -> None:
    type_ = context.visit_field(node, "type", scope)
    if index is not None:
        wrapper = static_wrapper(scope.frame.macro_name)
        context.facts[index].detail.value = standard(wrapper, type_) if wrapper else type_
    # The macro does not wrap the statics inside the value.
    context.visit_as(child(node, "value"), with_frame(scope, macro_name=""), type_)
