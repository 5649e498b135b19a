"""Records the syntax that runs a special method. `special_methods` says which methods each operation runs."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, PRELUDE, Call, Expr, InstanceOf, Member, Name, TupleOf
from graphd.facts.names import words
from graphd.languages.python.state import Context, Scope
from graphd.languages.python.values import STR, element_of
from graphd.languages.python.vocabulary import BUILT_IN_OPERATIONS

_HAND_BACK: Final = frozenset({"getattr", "max", "min", "next"})
"""The built-in functions whose result may be of one of the repository's classes."""
_OF_THE_STANDARD_LIBRARY: Final = words(
    b"assertLogs assertRaises assertRaisesRegex assertWarns decode encode endswith exists group items join keys lower"
    b" patch raises replace split splitlines startswith strip subTest"
)
"""Common methods whose result is the standard library's, whatever class has them."""
_PLACEHOLDER: Final = re.compile(rb"%(?:%|[-+#\d .]*+([a-zA-Z*]))")
_CONVERSIONS: Final = {b"s": "str()", b"r": "repr()", b"a": "repr()"}


def may_be_ours(value: Expr) -> bool:
    """Most operands are plainly unknown or built in, and leaving them out keeps the facts small."""
    if value is None or value is STR or value is NOTHING:
        return False
    if type(value) is InstanceOf:
        return type(value.type) is not Name or value.type.scope != PRELUDE
    if type(value) is Call:
        callee = value.callee
        if type(callee) is Name:
            return callee.scope != PRELUDE or callee.name in _HAND_BACK
        return type(callee) is not Member or (callee.base is not STR and callee.name not in _OF_THE_STANDARD_LIBRARY)
    return type(value) is not TupleOf


def apply(context: Context, operation: str, operand: Expr, scope: Scope, node: Node) -> Expr:
    """Returns the operand."""
    if may_be_ours(operand):
        context.imply(operation, _shortened(operand), scope, node)
    return operand


def _shortened(operand: Expr) -> Expr:
    """A method's many arguments would be most of the use, and seldom decide the class of its result."""
    if type(operand) is Call and type(operand.callee) is Member and (operand.keywords or len(operand.arguments) > 1):
        return Call(operand.callee, has_more=True)
    return operand


def apply_binary(context: Context, operator: str, left: Expr, right: Expr, scope: Scope, node: Node) -> None:
    if may_be_ours(right):
        context.imply(operator, TupleOf((left if may_be_ours(left) else None, right)), scope, node)
    elif may_be_ours(left):
        context.imply(operator, left, scope, node)


def apply_percent(context: Context, node: Node, right: Expr, scope: Scope) -> None:
    """`"%s of %r" % values`."""
    values = right.items if type(right) is TupleOf else (right,)
    if not any(map(may_be_ours, values)):
        return
    conversions = list(filter(None, _PLACEHOLDER.findall(context.bytes_of(node.named_children[0]))))
    if len(conversions) == len(values):
        for conversion, value in zip(conversions, values, strict=True):
            if conversion in _CONVERSIONS:
                apply(context, _CONVERSIONS[conversion], value, scope, node)


def apply_built_in(context: Context, function: str, arguments: list[Expr], scope: Scope, node: Node) -> None:
    if operation := BUILT_IN_OPERATIONS.get(function):
        for argument in arguments if function in ("print", "zip") else arguments[:1]:
            apply(context, operation, argument, scope, node)


def visit_condition(context: Context, node: Node | None, scope: Scope) -> Expr:
    """Visit an expression whose truth is tested."""
    value = context.visit(node, scope)
    # A call in a condition is nearly always that of a predicate.
    if value is not None and node is not None and may_be_ours(value) and node.type != "call":
        context.imply("bool()", value, scope, node)
    return value


def iterate(context: Context, loop: Node, iterable: Expr, scope: Scope) -> Expr:
    """Returns the item."""
    is_async = context.source.startswith(b"async", loop.start_byte)
    return element_of(apply(context, "async for" if is_async else "for", iterable, scope, loop), is_async)
