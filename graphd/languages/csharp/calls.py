"""Calls, and the lambdas that take their types from them."""

from typing import Final, cast

from tree_sitter import Node

from graphd.facts.expressions import (
    ANY_SPACE,
    CALLABLES,
    NOTHING,
    Call,
    Defined,
    Expected,
    Expr,
    Lambda,
    Member,
    Name,
    ParameterOf,
    Unwrap,
    builtin,
)
from graphd.facts.sites import CallShape
from graphd.languages.csharp.expressions import (
    STRING,
    kept,
    last_value,
    one_of,
    visit_receiver_of,
    visit_type_or_value,
    visit_value,
)
from graphd.languages.csharp.names import AWAITED
from graphd.languages.csharp.state import Context, Scope
from graphd.languages.csharp.types import HANDED_OVER, split_name, visit_type
from graphd.languages.kit import Table, calling, child, field_parts, parts

reads = Table()

_FUNCTIONS: Final = ("lambda_expression", "anonymous_method_expression")
_TYPED_BY_THEIR_PLACE: Final = frozenset(
    {*_FUNCTIONS, "implicit_object_creation_expression", "collection_expression", "declaration_expression"}
)
_MAY_HOLD_THOSE: Final = ("conditional_expression", "switch_expression", "tuple_expression")
_LONG_CALL_BYTES: Final = 60
"""A call with shorter text and no lambda is not worth measuring."""


@reads("invocation_expression")
def read_call(context: Context, node: Node, scope: Scope) -> Expr:
    function, listed = child(node, "function"), child(node, "arguments")
    kind = "" if function is None else function.type
    is_member = kind in ("member_access_expression", "member_binding_expression")
    written = child(function, "name") if function and is_member else function
    if function is None or written is None or not (is_member or kind in ("identifier", "generic_name")):
        return kept(context, visit_arguments(context, listed, scope, visit_value(context, function, scope)), scope)
    receiver = visit_receiver_of(context, function, scope) if is_member else None
    name_node, type_arguments = split_name(context, written, scope, HANDED_OVER)
    name, is_named = context.text(name_node), True
    callee: Expr
    if is_member:
        callee = Member(receiver, name, CALLABLES)
    elif (block := scope.declaring(name)) is not None:
        callee = block.names[name]
        is_named = type(callee) is Defined and context.facts[callee.index].name == name
    elif name == "nameof":
        for argument in field_parts(node, "arguments"):
            visit_type_or_value(context, last_value(argument), scope, ANY_SPACE & ~CALLABLES)
        return STRING
    else:
        callee = Name(name, scope.frame.lookup, CALLABLES)
    call = visit_arguments(context, listed, scope, callee, type_arguments)
    if is_named:
        context.use(name, call, scope, name_node, calling(len(call.arguments) - len(call.keywords), call.keywords))
    is_long = node.end_byte - node.start_byte > _LONG_CALL_BYTES or Lambda in map(type, call.arguments)
    return kept(context, call, scope) if is_long else call


def visit_arguments(
    context: Context, listed: Node | None, scope: Scope, callee: Expr, type_arguments: tuple[Expr, ...] = ()
) -> Call:
    """Returns the whole call."""
    if listed is None or not listed.named_child_count:
        return Call(callee, (), (), type_arguments)
    return visit_passed(context, parts(listed), scope, callee, type_arguments)


def visit_passed(
    context: Context, passed: list[Node], scope: Scope, callee: Expr, type_arguments: tuple[Expr, ...] = ()
) -> Call:
    """Those that need to know what is expected of them are visited after the others."""
    arguments: list[Expr] = []
    keywords: list[str] = []
    deferred = {}
    for position, argument in enumerate(passed):
        if argument.type != "argument":
            value, name = cast("Node | None", argument), None
        elif argument.child_count == 1:
            value, name = argument.child(0), None
        else:
            value, name = last_value(argument), child(argument, "name")
        # An argument may be named in its own position, and followed by others that are not.
        keywords = [] if name is None else [*keywords, context.text(name)]
        if value is not None and _needs_expected_type(context, value):
            deferred[position] = value
            arguments.append(Lambda((None,) * len(_parameters(value)), None) if child(value, "parameters") else None)
        else:
            arguments.append(visit_value(context, value, scope))
    for position, value in deferred.items():
        expected = Expected(Call(callee, tuple(arguments), tuple(keywords), type_arguments), position)
        found = context.visit_as(value, scope, kept(context, expected, scope))
        if value.type in ("declaration_expression", *_MAY_HOLD_THOSE) or child(value, "parameters"):
            arguments[position] = found
    return Call(callee, tuple(arguments), tuple(keywords), type_arguments)


def _needs_expected_type(context: Context, value: Node) -> bool:
    kind = value.type
    if kind in _MAY_HOLD_THOSE:
        return context.spells(value, b"new(") or context.spells(value, b"=>")
    return kind in _TYPED_BY_THEIR_PLACE


def shape_of(call: Call) -> CallShape:
    return CallShape(len(call.arguments) - len(call.keywords), call.keywords)


def _parameters(function: Node) -> list[Node]:
    listed = child(function, "parameters")
    return [] if listed is None else [listed] if listed.type == "implicit_parameter" else parts(listed)


@reads(*_FUNCTIONS)
def read_lambda(context: Context, node: Node, scope: Scope) -> Expr:
    expected, inner = context.expected(node), scope.inside()
    written_types: list[Expr] = []
    for position, parameter in enumerate(_parameters(node)):
        name = child(parameter, "name") or parameter
        for part in parameter.named_children:
            if part.type == "attribute_list" or part.start_byte > name.start_byte:
                context.visit(part, inner)
        written_types.append(visit_type(context, child(parameter, "type"), inner))
        inner.names[context.text(name)] = written_types[-1] or (expected and ParameterOf(expected, position))
    is_async = False
    for part in node.named_children:
        is_async |= part.type == "modifier" and part.text == b"async"
        if part.type == "attribute_list":
            context.visit(part, inner)
    returned = visit_type(context, child(node, "type"), inner) or (expected and Call(expected))
    inner.body.expected = Unwrap(returned, AWAITED) if is_async and returned else returned
    body = node.children[-1]
    result = visit_value(context, body, inner, inner.body.expected)
    if body.type == "block":
        result = one_of(inner.body.returns) if inner.body.returns else NOTHING
    result = kept(context, result, scope)
    return Lambda(tuple(written_types), builtin("Task", result) if is_async else result)
