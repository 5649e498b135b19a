"""Records the syntax that runs a trait's method. `operator_traits` says which method each operation runs."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import PRELUDE, Call, Expr, InstanceOf, Member, Name, RecordOf, TupleOf, Unwrap
from graphd.facts.names import words
from graphd.languages.rust.state import TERMS, Context, Scope
from graphd.languages.rust.values import NUMBER, OPERATOR_TRAITS, type_name

_BINARY: Final = frozenset({"==", "!=", "<", "<=", ">", ">=", *OPERATOR_TRAITS, *(f"{s}=" for s in OPERATOR_TRAITS)})
_OF_THE_STANDARD_LIBRARY: Final = words(b"as_bytes as_str chars count enumerate is_empty len rev to_string zip")
"""Common methods whose result is the standard library's, whatever type has them."""


def may_be_ours(value: Expr) -> bool:
    """Most operands are plainly unknown or primitive, and leaving them out keeps the facts small."""
    while type(value) is Unwrap:
        value = value.base
    if type(value) is InstanceOf:
        is_standard = type(value.type) is Name and value.type.scope == PRELUDE
        return not is_standard or any(map(may_be_ours, value.arguments))
    if type(value) is Call:
        return type(value.callee) is not Member or value.callee.name not in _OF_THE_STANDARD_LIBRARY
    return value is not None and type(value) is not RecordOf


def apply(context: Context, operation: str, operand: Expr, scope: Scope, node: Node) -> None:
    if may_be_ours(operand):
        context.imply(operation, operand, scope, node)


def apply_binary(context: Context, operator: str, left: Expr, right: Expr, scope: Scope, node: Node) -> None:
    """The right operand chooses among impls, and may give a primitive one, as in `2.0 * vector`."""
    if operator not in _BINARY or left is None:
        return
    if may_be_ours(left) or (operator in OPERATOR_TRAITS and may_be_ours(right)):
        is_telling = operator[0] not in "=!<>" or right is NUMBER or operator[:2] in ("<<", ">>")
        context.imply(operator, TupleOf((left, right if is_telling else None)), scope, node)


def convert_error(context: Context, node: Node, tried: Expr, scope: Scope) -> None:
    """`?` turns the error that it meets into that of the function's result."""
    result = scope.body.expected
    if tried is not None and type_name(result).endswith("Result") and not context.state.is_library:
        context.imply("?", TupleOf((Member(result, "__error", TERMS), tried)), scope, node.children[-1])
