"""Literals, displays, operators and comprehensions."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, TupleOf, builtin, call_member, either
from graphd.languages.kit import Table, bounded, child, has_token, named_in, parts
from graphd.languages.python.bindings import assign, bind
from graphd.languages.python.conditions import narrowings
from graphd.languages.python.loops import repeating
from graphd.languages.python.state import Context, Scope, inner_scope
from graphd.languages.python.values import MAX_ITEMS, STR, awaited, element_of, typing_class

reads = Table()
reads.constants({"integer": builtin("int"), "float": builtin("float"), "none": NOTHING})
reads.constants({"true": builtin("_True"), "false": builtin("_False")})
reads.wrappers("parenthesized_expression")

_BOOL: Final = builtin("bool")
_OPERATORS: Final = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "%": "mod",
    "|": "or",
    "&": "and",
    "@": "matmul",
}


@reads("string")
def string(context: Context, node: Node, scope: Scope) -> Expr:
    text = context.source[node.start_byte : node.end_byte]
    context.state.strings.add(text)
    if text[:1] not in b"\"'":  # it has a prefix, which may be `f`
        for piece in node.named_children:
            if piece.type == "interpolation":
                context.visit_children(piece, scope)
    return STR


@reads("concatenated_string")
def concatenated_string(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return STR


@reads("not_operator", "comparison_operator")
def comparison(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return _BOOL


@reads("binary_operator")
def binary_operator(context: Context, node: Node, scope: Scope) -> Expr:
    operands = context.visit_parts(node, scope) or [None]
    left, right = operands[0], operands[-1]
    if left is STR or left is right:
        return left
    method = _OPERATORS.get(context.text(child(node, "operator")))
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
    return element_of(context.visit_operand(node, scope))


@reads("await")
def await_(context: Context, node: Node, scope: Scope) -> Expr:
    return awaited(context.visit_operand(node, scope))


@reads("yield")
def yield_(context: Context, node: Node, scope: Scope) -> None:
    value = context.visit_operand(node, scope)
    scope.body.yields.append(element_of(value) if has_token(node, "from") else value)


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
            assign(context, target, element_of(iterable, has_token(clause, "async")), inner)
        else:
            context.visit_children(clause, inner)
            for condition in parts(clause):
                inner.frame.flow.narrow(narrowings(context, condition, True, inner))
    return bounded(context.visit(body, inner))
