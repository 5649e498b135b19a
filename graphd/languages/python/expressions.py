"""Literals, displays, operators and comprehensions."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, TupleOf, builtin, call_member, either
from graphd.languages.kit import Table, bounded, child, has_token, named_in, parts
from graphd.languages.python.bindings import assign, bind
from graphd.languages.python.conditions import narrowings
from graphd.languages.python.loops import repeating
from graphd.languages.python.operators import apply, apply_binary, apply_percent, iterate, may_be_ours, visit_condition
from graphd.languages.python.state import Context, Scope, inner_scope
from graphd.languages.python.values import MAX_ITEMS, STR, awaited, element_of, typing_class
from graphd.languages.python.vocabulary import ARITHMETIC

reads = Table()
reads.constants({"integer": builtin("int"), "float": builtin("float"), "none": NOTHING})
reads.constants({"true": builtin("_True"), "false": builtin("_False")})
reads.wrappers("parenthesized_expression")

_BOOL: Final = builtin("bool")
_COMPARISONS: Final = frozenset({"==", "!=", "<", "<=", ">", ">="})


@reads("string")
def string(context: Context, node: Node, scope: Scope) -> Expr:
    text = context.source[node.start_byte : node.end_byte]
    context.state.strings.add(text)
    if text[:1] not in b"\"'":  # it has a prefix, which may be `f`
        for piece in node.named_children:
            if piece.type == "interpolation":
                _interpolate(context, piece, scope)
    return STR


def _interpolate(context: Context, node: Node, scope: Scope) -> None:
    values = [context.visit(part, scope) for part in node.named_children]
    if values and may_be_ours(values[0]):
        conversion = context.text(child(node, "type_conversion"))
        is_echoed = not conversion and has_token(node, "=") and child(node, "format_specifier") is None
        operation = "str()" if conversion == "!s" else "repr()" if conversion or is_echoed else "format()"
        context.imply(operation, values[0], scope, node)


@reads("concatenated_string")
def concatenated_string(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return STR


@reads("not_operator")
def not_operator(context: Context, node: Node, scope: Scope) -> Expr:
    apply(context, "bool()", context.visit_operand(node, scope), scope, node)
    return _BOOL


@reads("unary_operator")
def unary_operator(context: Context, node: Node, scope: Scope) -> None:
    operand = context.visit_operand(node, scope)
    apply(context, f"{chr(context.source[node.start_byte])}x", operand, scope, node)


@reads("comparison_operator")
def comparison(context: Context, node: Node, scope: Scope) -> Expr:
    operands = context.visit_parts(node, scope)
    if any(map(may_be_ours, operands)):
        operators = node.children_by_field_name("operators")
        for operator, left, right in zip(operators, operands, operands[1:], strict=False):
            if (kind := operator.type) in ("in", "not in"):
                apply(context, "in", right, scope, operator)
            elif kind in _COMPARISONS:
                apply_binary(context, kind, left, right, scope, operator)
    return _BOOL


@reads("binary_operator")
def binary_operator(context: Context, node: Node, scope: Scope) -> Expr:
    operands = context.visit_parts(node, scope) or [None]
    left, right = operands[0], operands[-1]
    operator = child(node, "operator")
    sign = "" if operator is None else operator.type
    if left is STR and sign == "%":
        apply_percent(context, node, right, scope)
    elif operator is not None and sign in ARITHMETIC:
        apply_binary(context, sign, left, right, scope, operator)
    if left is STR or left is right:
        return left
    method = ARITHMETIC.get(sign)
    return None if method is None else bounded(call_member(left, f"__{method}__"))


@reads("list", "set")
def list_or_set(context: Context, node: Node, scope: Scope) -> Expr:
    return builtin(node.type, _any_of(context.visit_parts(node, scope)))


@reads("tuple", "expression_list")
def tuple_(context: Context, node: Node, scope: Scope) -> Expr:
    items = context.visit_parts(node, scope)
    return TupleOf(tuple(items)) if 0 < len(items) <= MAX_ITEMS else builtin("tuple", _any_of(items))


@reads("dictionary")
def dictionary(context: Context, node: Node, scope: Scope) -> Expr:
    return _mapping_of(context.visit_parts(node, scope))


@reads("pair")
def pair(context: Context, node: Node, scope: Scope) -> Expr:
    children = node.named_children
    return TupleOf((context.visit(children[0], scope), context.visit(children[-1], scope)))


def _any_of(items: list[Expr]) -> Expr:
    distinct = list(dict.fromkeys(items))
    if len(distinct) > MAX_ITEMS:
        distinct[MAX_ITEMS:] = [None]
    return either(*distinct) if distinct else None


def _mapping_of(entries: list[Expr]) -> Expr:
    pairs = [entry.items if isinstance(entry, TupleOf) and len(entry.items) == 2 else (None, None) for entry in entries]
    return builtin("dict", _any_of([key for key, _ in pairs]), _any_of([value for _, value in pairs]))


@reads("list_splat")
def starred(context: Context, node: Node, scope: Scope) -> Expr:
    return element_of(apply(context, "for", context.visit_operand(node, scope), scope, node))


@reads("await")
def await_(context: Context, node: Node, scope: Scope) -> Expr:
    return awaited(apply(context, "await", context.visit_operand(node, scope), scope, node))


@reads("yield")
def yield_(context: Context, node: Node, scope: Scope) -> None:
    value = context.visit_operand(node, scope)
    if has_token(node, "from"):
        value = element_of(apply(context, "for", value, scope, node))
    scope.body.yields.append(value)


@reads("named_expression")
def walrus(context: Context, node: Node, scope: Scope) -> Expr:
    children = node.named_children
    value = context.visit(children[-1], scope)
    bind(context, children[0], value, _outside_inline(scope))
    return value


def _outside_inline(scope: Scope) -> Scope:
    """The scope in which `:=` binds."""
    while scope.frame.kind == "inline" and scope.outer is not None:
        scope = scope.outer
    return scope


@reads("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
def comprehension(context: Context, node: Node, scope: Scope) -> Expr:
    if context.spells(node, b":="):
        outer = _outside_inline(scope)
        with repeating(context, node, outer):
            outer.frame.flow.may_leave_loop()
            element = _element(context, node, scope)
    else:
        element = _element(context, node, scope)
    if node.type == "generator_expression":
        return typing_class("Generator", element)
    if node.type == "dictionary_comprehension":
        return _mapping_of([element])
    return builtin(node.type.removesuffix("_comprehension"), element)


def _element(context: Context, node: Node, scope: Scope) -> Expr:
    """Read a comprehension, and return what one round of it gives."""
    body, *clauses = parts(node)
    inner = inner_scope(scope, "inline")
    for clause in clauses:
        if clause.type == "for_in_clause" and (target := child(clause, "left")) is not None:
            iterable = either(*[context.visit(part, inner) for part in named_in(clause, "right")])
            assign(context, target, iterate(context, clause, iterable, inner), inner)
        else:
            for condition in parts(clause):
                visit_condition(context, condition, inner)
                inner.frame.flow.narrow(narrowings(context, condition, True, inner))
    return bounded(context.visit(body, inner))
