"""Functions and methods, with their parameters and type parameters."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import RECEIVER, Parameter
from graphd.facts.expressions import (
    FILE,
    NOTHING,
    ClassOf,
    Defined,
    Expr,
    InstanceOf,
    Lambda,
    Name,
    Pointer,
    TupleOf,
    builtin,
)
from graphd.languages import kit
from graphd.languages.go.discovery import function_role, method_role
from graphd.languages.go.names import read_identifier, unwrapped, visit_type
from graphd.languages.go.state import Context, Scope, declare, demand
from graphd.languages.go.vocabulary import REST, visibility
from graphd.languages.kit import Table, child, field_parts, named_in

reads = Table()

_THE_RECEIVER: Final = Parameter("")
_A_POINTER_RECEIVER: Final = Parameter("", Pointer(None))


@reads("function_declaration")
def read_function(context: Context, node: Node, scope: Scope) -> None:
    if name := child(node, "name"):
        text = context.text(name)
        index = context.facts.define(text, "function", FILE, visibility(text) | function_role(context, node, text))
        inner = scope.inside(index)
        read_type_parameters(context, node, inner)
        describe_function(context, node, name, inner)


@reads("method_declaration")
def read_method(context: Context, node: Node, scope: Scope) -> None:
    name, receivers = child(node, "name"), field_parts(node, "receiver")
    receiver_type = child(receivers[0], "type") if receivers else None
    if name is None or receiver_type is None:
        context.visit_children(node, scope.block())
        return
    is_pointer = unwrapped(receiver_type).type == "pointer_type"
    receiver_type = unwrapped(receiver_type, ("pointer_type", "parenthesized_type"))
    type_name = child(receiver_type, "type") or receiver_type
    type_parameters = [context.text(part) for part in field_parts(receiver_type, "type_arguments")]
    extension = _extension_scope(context, context.text(type_name), type_parameters)
    text = context.text(name)
    flags = RECEIVER | visibility(text) | method_role(node, text)
    inner = extension.inside(context.facts.define(text, "method", extension.holder, flags))
    named = read_identifier(context, type_name, inner)
    demand(context, "instantiate", type_name, inner, named, number=len(type_parameters))
    receiver = context.facts[extension.holder].detail.value
    for receiver_name in named_in(receivers[0], "name"):
        declare(inner, context.text(receiver_name), Pointer(receiver) if is_pointer else receiver)
    describe_function(context, node, name, inner, is_pointer)


def _extension_scope(context: Context, type_name: str, type_parameters: list[str]) -> Scope:
    """A method stands outside its type, so it belongs to an extension. Those that spell the type alike share one."""
    extensions, key = context.state.extensions, (type_name, *type_parameters)
    if key not in extensions:
        scope = extensions[key] = kit.Scope(None, context.facts.define(type_name, "extension", FILE))
        arguments = [InstanceOf(Defined(_define_type_parameter(context, name, scope))) for name in type_parameters]
        context.facts[scope.holder].detail.value = InstanceOf(Name(type_name), tuple(arguments))
    return extensions[key]


def describe_function(context: Context, node: Node, name: Node, scope: Scope, on_a_pointer: bool = False) -> None:
    """Place the function or method that holds `scope`, and read its signature and its body."""
    body = child(node, "body")
    signature = context.source[name.end_byte : body.start_byte if body else node.end_byte]
    context.facts.place(scope.holder, node, name, b"*" + signature if on_a_pointer else signature)
    definition = context.facts[scope.holder]
    parameters, definition.detail.value = _read_signature_and_body(context, node, scope)
    receiver = _A_POINTER_RECEIVER if on_a_pointer else _THE_RECEIVER
    definition.detail.parameters = (receiver, *parameters) if definition.flags & RECEIVER else tuple(parameters)


@reads("func_literal")
def read_function_literal(context: Context, node: Node, scope: Scope) -> Expr:
    parameters, result = _read_signature_and_body(context, node, scope.inside())
    types = [builtin(REST, taken.type) if taken.passing == "rest" else taken.type for taken in parameters]
    return Lambda(tuple(types), result)


@reads("function_type")
def read_function_type(context: Context, node: Node, scope: Scope) -> Expr:
    return ClassOf(read_function_literal(context, node, scope))


def _read_signature_and_body(context: Context, node: Node, scope: Scope) -> tuple[list[Parameter], Expr]:
    """Returns the parameters, and what a call gives."""
    parameters = _read_parameters(context, field_parts(node, "parameters"), scope)
    written_result = child(node, "result")
    if written_result is None or written_result.type == "parameter_list":
        results = _read_parameters(context, field_parts(node, "result"), scope)
    else:
        results = [Parameter("", visit_type(context, written_result, scope))]
    result_types = tuple([result.type for result in results])
    scope.body.expected = TupleOf(result_types) if len(results) > 1 else result_types[0] if results else NOTHING
    if body := child(node, "body"):
        for local in parameters + results:
            if local.name:
                declare(scope, local.name, builtin("slice", local.type) if local.passing == "rest" else local.type)
        context.visit_children(body, scope)
    return parameters, scope.body.expected


def _read_parameters(context: Context, groups: list[Node], scope: Scope) -> list[Parameter]:
    """A group is a type with the names that share it, of which there may be none."""
    parameters = []
    for group in groups:
        group_type = visit_type(context, child(group, "type"), scope)
        is_rest = group.type == "variadic_parameter_declaration"
        for name in [context.text(name) for name in named_in(group, "name")] or [""]:
            parameters.append(Parameter(name, group_type, passing="rest" if is_rest else "position"))
    return parameters


def read_type_parameters(context: Context, declaration: Node, scope: Scope) -> None:
    """All are defined before any constraint is read, since a constraint may name a later one."""
    groups = {
        group: [_define_type_parameter(context, context.text(name), scope) for name in named_in(group, "name")]
        for group in field_parts(declaration, "type_parameters")
    }
    for group, indexes in groups.items():
        constraint = visit_type(context, child(group, "type"), scope)
        for index in indexes:
            context.facts[index].detail.value = constraint


def _define_type_parameter(context: Context, name: str, scope: Scope) -> int:
    index = context.facts.define(name, "type_parameter", scope.holder)
    declare(scope, name, Defined(index))
    return index
