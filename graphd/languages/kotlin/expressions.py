"""Literals, operators and assignments."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Either, Expr, Lookup, Super, This, builtin
from graphd.languages.kit import WRITE, Table, bounded, child, parts
from graphd.languages.kotlin.calls import BOOLEAN, apply_operator, read_member, read_name, use_name
from graphd.languages.kotlin.casts import narrow, narrowed, narrowing
from graphd.languages.kotlin.names import COMMON
from graphd.languages.kotlin.state import Context, Scope, name_of, part_of
from graphd.languages.kotlin.types import written_type

reads = Table()
reads.wrappers("parenthesized_expression", "annotated_expression")
reads.constants({"character_literal": builtin("Char"), "label line_comment block_comment": None})

_STRING, _LONG, _WHOLE_NUMBER = builtin("String"), builtin("Long"), builtin("$WholeNumber")
_FLOAT, _DOUBLE = builtin("Float"), builtin("Double")
_ARITHMETIC: Final = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_UNARY: Final = {"++": "inc", "--": "dec", "-": "unaryMinus", "+": "unaryPlus", "!": "not"}
_POSTFIXES: Final = ("navigation_expression", "call_expression", "index_expression")
_TEMPLATE_NAME: Final = re.compile(rb"\$([A-Za-z_\x80-\xff][\w\x80-\xff]*)")


def common(values: list[Expr]) -> Expr:
    """The value of several branches. One that jumps has none."""
    distinct = [value for value in dict.fromkeys(values) if value != NOTHING]
    if len(distinct) < 2:
        return distinct[0] if distinct else NOTHING
    return bounded(Lookup(COMMON, Either(tuple(distinct)), ""))


@reads("number_literal")
def _number(context: Context, node: Node, scope: Scope) -> Expr:
    return _LONG if context.source[node.end_byte - 1] == ord("L") else _WHOLE_NUMBER


@reads("float_literal")
def _fraction(context: Context, node: Node, scope: Scope) -> Expr:
    return _FLOAT if context.source[node.end_byte - 1] in b"fF" else _DOUBLE


@reads("string_literal", "multiline_string_literal")
def _string(context: Context, node: Node, scope: Scope) -> Expr:
    if context.spells(node, b"$"):
        source = context.source
        for part in node.named_children:
            if part.type == "interpolation":
                context.visit_children(part, scope)
            elif part.type == "string_content" and (name := _TEMPLATE_NAME.match(source, part.end_byte - 1)):
                # The grammar leaves `$name` as text, split after the sign.
                offset = part.end_byte - part.start_byte
                use_name(context, name[1].decode(errors="replace"), part, scope, offset=offset)
    return _STRING


@reads("this_expression")
def _this(context: Context, node: Node, scope: Scope) -> Expr:
    label = part_of(node, "identifier")
    return scope.frame.this if label is None else scope.find_type(f"@{name_of(context, label)}")


@reads("super_expression")
def _super(context: Context, node: Node, scope: Scope) -> Expr:
    label, base = part_of(node, "identifier"), written_type(context, node, scope)
    labelled = None if label is None else scope.find_type(f"@{name_of(context, label)}")
    owner = labelled.index if isinstance(labelled, This) else scope.frame.owner
    return base or (Super(owner) if owner else None)


@reads("binary_expression")
def _binary(context: Context, node: Node, scope: Scope) -> Expr:
    left_node, right_node, sign = child(node, "left"), child(node, "right"), child(node, "operator") or node
    operator, left = sign.type, context.visit(left_node, scope)
    if operator in ("&&", "||"):
        tests = narrowing(left_node, operator == "&&") if context.spells(node, b"is ") else []
        context.visit(right_node, narrowed(context, scope, tests) if tests else scope)
        return BOOLEAN
    right = context.visit(right_node, scope)
    if operator == "?:":
        if right == NOTHING and left_node is not None and left_node.type == "as_expression":
            _narrow_by_cast(context, left_node, scope)
        return common([left, right])
    if method := _ARITHMETIC.get(operator):
        is_built_in = (left is _STRING and operator == "+") or left is right is _WHOLE_NUMBER
        return left if is_built_in else apply_operator(context, sign, scope, left, method, right)
    if operator in ("<", ">", "<=", ">=") and right is not _WHOLE_NUMBER:
        apply_operator(context, sign, scope, left, "compareTo", right)
    return BOOLEAN


@reads("unary_expression")
def _unary(context: Context, node: Node, scope: Scope) -> Expr:
    value, sign = context.visit_field(node, "argument", scope), child(node, "operator") or node
    method = _UNARY.get(sign.type)
    if method is None or value is _WHOLE_NUMBER or value is BOOLEAN:
        return value
    # The grammar takes `-a.b` for `(-a).b`, so the sign may not be this operand's.
    around = node.parent
    if method != "not" and (around is None or around.type not in _POSTFIXES):
        apply_operator(context, sign, scope, value, method)
    return value


@reads("is_expression")
def _is(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return BOOLEAN


@reads("as_expression")
def _as(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "left", scope)
    if any(token.type == "as" for token in node.children):
        _narrow_by_cast(context, node, scope)
    return context.visit_field(node, "right", scope)


def _narrow_by_cast(context: Context, node: Node, scope: Scope) -> None:
    subject, cast = child(node, "left"), child(node, "right")
    if subject is not None and cast is not None and scope.holder != scope.frame.owner:
        narrow(context, scope, [(subject, cast)])


@reads("in_expression")
def _in(context: Context, node: Node, scope: Scope) -> Expr:
    item = context.visit_field(node, "left", scope)
    apply_operator(context, node.children[1], scope, context.visit_field(node, "right", scope), "contains", item)
    return BOOLEAN


@reads("range_expression")
def _range(context: Context, node: Node, scope: Scope) -> Expr:
    start, *rest = context.visit_parts(node, scope)
    sign = node.children[1]
    return apply_operator(context, sign, scope, start, "rangeTo" if sign.type == ".." else "rangeUntil", *rest)


@reads("index_expression")
def _index(context: Context, node: Node, scope: Scope, assigned: tuple[Expr, ...] = ()) -> Expr:
    container, *keys = context.visit_parts(node, scope)
    return apply_operator(context, node.children[1], scope, container, "set" if assigned else "get", *keys, *assigned)


@reads("assignment")
def _assignment(context: Context, node: Node, scope: Scope) -> Expr:
    left, right, sign = child(node, "left"), child(node, "right"), child(node, "operator") or node
    if left is None:
        context.visit_children(node, scope)
        return NOTHING
    if sign.type != "=":  # It is `a.plusAssign(b)`, or else `a = a.plus(b)`.
        held, value = context.visit(left, scope), context.visit(right, scope)
        method = _ARITHMETIC.get(sign.type[0], "plus")
        apply_operator(context, sign, scope, held, f"{method}Assign", value)
        apply_operator(context, sign, scope, held, method, value)
    elif left.type == "index_expression":
        _index(context, left, scope, (context.visit(right, scope),))
    elif left.type == "identifier":
        context.visit_as(right, scope, read_name(context, left, scope, WRITE))
    elif left.type == "navigation_expression":
        context.visit_as(right, scope, bounded(read_member(context, left, scope, WRITE)))
    else:
        context.visit_children(node, scope)
    return NOTHING


@reads("labeled_expression")
def _labelled(context: Context, node: Node, scope: Scope) -> Expr:
    if context.text(node.child(0)) in ("break@", "continue@"):
        return NOTHING
    return [context.visit_as(part, scope, context.expected(node)) for part in parts(node)][-1]
