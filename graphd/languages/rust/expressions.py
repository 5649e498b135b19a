"""Expressions other than calls. Operators, `?` and `.await` read members that the library's description declares."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    TYPES,
    Call,
    Expr,
    InstanceOf,
    Lambda,
    Member,
    ParameterOf,
    Unwrap,
    first_known,
    member_of,
)
from graphd.facts.sites import CallShape
from graphd.languages.kit import WRITE, Table, bounded, child, constructing, field_parts, first_part, parts
from graphd.languages.rust.operators import apply, apply_binary, convert_error
from graphd.languages.rust.paths import last_name, name_of, record_path, resolve_path, use_label
from graphd.languages.rust.patterns import bind
from graphd.languages.rust.state import FIELDS, TERMS, Context, Scope
from graphd.languages.rust.types import list_items, type_arguments
from graphd.languages.rust.values import (
    MAX_BRANCHES,
    NUMBER,
    OPERATOR_TRAITS,
    PRIMITIVES,
    UNIT,
    any_branch,
    has_holes,
    is_type_member,
    standard,
    tuple_of,
)

_NUMBER_SUFFIX: Final = re.compile(r"(?:[iu](?:\d+|size)|(?<![a-fx])f(?:32|64))$")
_ONLY_LITERALS: Final = re.compile(
    rb"""(?:[\s,()\[\]&;.-]++|\d\w*+|b?'(?:\\.)?[^']*+'|b?"(?:[^"\\]++|\\.)*+"|//[^\n]*+|true\b|false\b)*+"""
)
_ASSIGNS: Final = re.compile(rb" *(?:[-+*/%&|^]|<<|>>)?=(?![=>])")
_LARGE_TABLE_BYTES: Final = 300
"""Of a larger array of nothing but literals, only the first item is read."""
_UNARY_MEMBERS: Final = {b"-": "__Neg", b"!": "__Not"}

reads = Table()
reads.constants({"unit_expression": UNIT, "boolean_literal": PRIMITIVES["bool"]})
reads.wrappers("parenthesized_expression", "reference_expression", "unsafe_block", "const_block")


@reads("generic_function")
def _generic_function(context: Context, node: Node, scope: Scope) -> Expr:
    type_arguments(context, node, scope)
    return context.visit_field(node, "function", scope)


@reads("struct_expression")
def _struct(context: Context, node: Node, scope: Scope) -> Expr:
    written = child(node, "name")
    arguments: tuple[Expr, ...] = ()
    if written is not None and written.type == "generic_type_with_turbofish":
        arguments = type_arguments(context, written, scope)
        written = child(written, "type")
    path = resolve_path(context, written, scope, TYPES | TERMS)
    fields: Expr = InstanceOf(path, arguments)
    if is_type_member(path):
        fields = first_known(fields, ParameterOf(path, 0))
    names, values = [], []
    has_rest = node.has_error or (scope.frame.is_template and context.spells(node, b"$("))
    for initializer in field_parts(node, "body"):
        value = child(initializer, "value") or next(reversed(initializer.named_children), None)
        if initializer.type == "base_field_initializer":
            context.visit_as(value, scope, fields)
            has_rest = True
        elif value is not None:
            label = child(initializer, "field") or value
            use_label(context, path, label, scope, WRITE)
            names.append(name_of(context, label))
            values.append(context.visit_as(value, scope, Member(fields, names[-1], FIELDS)))
    shape = CallShape(spreads_keywords=True) if has_rest else CallShape(keywords=tuple(names))
    record_path(context, written, path, scope, constructing(shape))
    if path is None:
        return None
    if arguments or last_name(context, written) == "Self":
        return fields
    # As a call, it takes its type arguments from the values of its fields.
    return bounded(Call(path, tuple(values), tuple(names))) or Call(path)


@reads("closure_expression")
def _closure(context: Context, node: Node, scope: Scope) -> Expr:
    expected, inner = context.expected(node), scope.inside()
    types: list[Expr] = []
    listed = child(node, "parameters")
    for parameter in () if listed is None else listed.children:
        kind = parameter.type
        if parameter.is_extra or kind == "attribute_item" or not (parameter.is_named or kind == "_"):
            continue
        pattern: Node | None = parameter
        written = None
        if kind == "parameter":
            pattern, written = child(parameter, "pattern"), context.visit_field(parameter, "type", scope)
        inferred = ParameterOf(expected, len(types)) if expected is not None and has_holes(written) else None
        bind(context, pattern, first_known(inferred, written), inner)
        types.append(written)
    declared = context.visit_field(node, "return_type", scope)
    inner.body.expected = declared or (None if expected is None else bounded(Call(expected)))
    result = context.visit_as(child(node, "body"), inner, inner.body.expected)
    return Lambda(tuple(types), declared or bounded(result))


@reads("tuple_expression")
def _tuple(context: Context, node: Node, scope: Scope) -> Expr:
    expected, items = context.expected(node), enumerate(list_items(node))
    return tuple_of([context.visit_as(item, scope, member_of(expected, str(index), FIELDS)) for index, item in items])


@reads("array_expression")
def _array(context: Context, node: Node, scope: Scope) -> Expr:
    start, end, items = node.start_byte, node.end_byte, parts(node)
    if end - start > _LARGE_TABLE_BYTES and _ONLY_LITERALS.fullmatch(context.source, start, end):
        del items[1:]
    expected = member_of(context.expected(node), "__element", TERMS)
    values = [context.visit_as(item, scope, expected) for item in items]
    return standard("Slice", any_branch(values[:1] if child(node, "length") else values[:MAX_BRANCHES]))


@reads("range_expression")
def _range(context: Context, node: Node, scope: Scope) -> Expr:
    return standard("Range", any_branch(context.visit_parts(node, scope)))


@reads("async_block")
def _async_block(context: Context, node: Node, scope: Scope) -> Expr:
    return standard("Future", context.visit_operand(node, scope.inside()))


@reads("await_expression")
def _await(context: Context, node: Node, scope: Scope) -> Expr:
    value = context.visit_operand(node, scope)
    if type(value) is not Call:  # what a call gives is nearly always the future of an `async fn`
        apply(context, ".await", value, scope, node)
    return None if value is None else Unwrap(value, "__awaited")


@reads("try_expression")
def _try(context: Context, node: Node, scope: Scope) -> Expr:
    expected = context.expected(node)
    wrapped = None if expected is None else standard("Result", expected, None)
    tried = context.visit_as(first_part(node), scope, wrapped)
    convert_error(context, node, tried, scope)
    return member_of(tried, "__output", TERMS)


@reads("index_expression")
def _index(context: Context, node: Node, scope: Scope) -> Expr:
    is_range = any(part.type == "range_expression" for part in node.named_children)
    container = context.visit_operand(node, scope)
    is_assigned = _ASSIGNS.match(context.source, node.end_byte) or context.source.endswith(b"&mut ", 0, node.start_byte)
    apply(context, "[]=" if is_assigned else "[]", container, scope, node)
    return member_of(container, "__part" if is_range else "__element", TERMS)


@reads("unary_expression")
def _unary(context: Context, node: Node, scope: Scope) -> Expr:
    value = context.visit_operand(node, scope)
    start = context.source[node.start_byte : node.start_byte + 2]
    if start[:1] != b"*":
        apply(context, f"{chr(start[0])}x", value, scope, node)
    elif value is not scope.frame.self_type or start == b"**":
        apply(context, "*x=" if _ASSIGNS.match(context.source, node.end_byte) else "*x", value, scope, node)
    # One `*` is most often that of a reference, and where it is not, members are found through the pointer anyway.
    name = "__target" if start == b"**" else _UNARY_MEMBERS.get(start[:1], "__pointee")
    return None if value is None else Unwrap(value, name)


@reads("binary_expression")
def _binary(context: Context, node: Node, scope: Scope) -> Expr:
    left, right = context.visit(child(node, "left"), scope), context.visit(child(node, "right"), scope)
    operator = child(node, "operator")
    if operator is not None:
        apply_binary(context, operator.type, left, right, scope, operator)
    if operator is None or operator.type not in OPERATOR_TRAITS:
        return PRIMITIVES["bool"]
    operand = right if left is NUMBER else left
    return operand if operand is None or operand is NUMBER else Unwrap(operand, f"__{OPERATOR_TRAITS[operator.type]}")


@reads("type_cast_expression")
def _cast(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "value", scope)
    return context.visit_field(node, "type", scope)


@reads("integer_literal", "float_literal")
def _number(context: Context, node: Node, scope: Scope) -> Expr:
    suffix = _NUMBER_SUFFIX.search(context.text(node)) if node.end_byte - node.start_byte > 2 else None
    return NUMBER if suffix is None else PRIMITIVES.get(suffix[0], NUMBER)


@reads("string_literal", "raw_string_literal")
def _string(context: Context, node: Node, scope: Scope) -> Expr:
    is_bytes = context.source.startswith(b"b", node.start_byte)
    return standard("Slice", PRIMITIVES["u8"]) if is_bytes else PRIMITIVES["str"]


@reads("char_literal")
def _character(context: Context, node: Node, scope: Scope) -> Expr:
    return PRIMITIVES["u8" if context.source.startswith(b"b", node.start_byte) else "char"]
