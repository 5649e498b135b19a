"""Literals and operators."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, First, member_of
from graphd.languages.go.names import BRACKETS, is_package_level, pointee, pointer_to, visit_type
from graphd.languages.go.state import Context, Scope, demand
from graphd.languages.go.vocabulary import RANGE_VARIABLES
from graphd.languages.kit import Table, child

reads = Table()
reads.wrappers(*BRACKETS, "variadic_argument")
# An untyped constant has no members.
reads.constants({"int_literal float_literal imaginary_literal rune_literal iota true false nil": NOTHING})

_BOOLEAN_OPERATORS: Final = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})


@reads("interpreted_string_literal", "raw_string_literal")
def read_string(context: Context, node: Node, scope: Scope) -> Expr:
    """Its words are mentions. To note them here spares a second pass over the tree."""
    context.mentions += [part.byte_range for part in node.named_children if part.type != "escape_sequence"]
    return NOTHING


@reads("unary_expression")
def read_unary(context: Context, node: Node, scope: Scope) -> Expr:
    operand = context.visit_field(node, "operand", scope)
    if context.source.startswith(b"<-", node.start_byte):  # A channel gives the same to `<-` as to `range`.
        return member_of(operand, RANGE_VARIABLES[0])
    return pointer_to(operand) if context.source.startswith(b"&", node.start_byte) else pointee(operand)


@reads("binary_expression")
def read_binary(context: Context, node: Node, scope: Scope) -> Expr:
    children = node.children
    left, right = context.visit(children[0], scope), context.visit(children[-1], scope)
    operator = children[1] if len(children) == 3 else child(node, "operator")
    if operator is None or operator.type in _BOOLEAN_OPERATORS:
        return NOTHING
    if right is NOTHING or operator.type in ("<<", ">>"):
        return left
    # An untyped constant takes the other operand's type, and any name of a package may be one.
    if left is NOTHING:
        return right
    return First((right, left)) if is_package_level(left) else left


@reads("slice_expression")
def read_slicing(context: Context, node: Node, scope: Scope) -> Expr:
    operand, *_bounds = context.visit_parts(node, scope)
    return operand


@reads("type_assertion_expression")
def read_type_assertion(context: Context, node: Node, scope: Scope) -> Expr:
    operand, written_type = context.visit_field(node, "operand", scope), child(node, "type")
    asserted = visit_type(context, written_type, scope)
    demand(context, "assert", written_type or node, scope, asserted, operand)
    return asserted
