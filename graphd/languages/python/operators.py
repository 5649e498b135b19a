"""Records the syntax that runs a special method. `special_methods` says which methods each operation runs."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, PRELUDE, Call, Expr, InstanceOf, Member, Name, This, TupleOf
from graphd.facts.names import words
from graphd.languages.python.state import Context, Scope
from graphd.languages.python.values import STR, element_of
from graphd.languages.python.vocabulary import BUILT_IN_OPERATIONS

_HAND_BACK: Final = frozenset({"getattr", "max", "min", "next"})
"""The built-in functions whose result may be of one of the repository's classes."""
_OF_TEST_LIBRARIES: Final = words(b"assertLogs assertRaises assertRaisesRegex assertWarns patch raises subTest")
_OF_STRINGS_AND_DICTS: Final = words(
    b"decode encode endswith exists group items join keys lower replace split splitlines startswith strip"
)
"""These methods are taken for the standard library's, unless the receiver is `self` or is declared as a class."""
_PLACEHOLDER: Final = re.compile(rb"%(?:%|[-+#\d .]*+([a-zA-Z*]))")
_ORDERING: Final = {"sorted": "<", "min": "<", "max": ">"}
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
        if type(callee) is not Member:
            return True
        if callee.name in _OF_STRINGS_AND_DICTS:
            return type(callee.base) in (This, InstanceOf) and may_be_ours(callee.base)
        return callee.base is not STR and callee.name not in _OF_TEST_LIBRARIES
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


def apply_built_in(context: Context, function: str, call: Call, scope: Scope, node: Node) -> None:
    arguments = call.arguments[: len(call.arguments) - len(call.keywords)]
    if operation := BUILT_IN_OPERATIONS.get(function):
        for argument in arguments if function in ("print", "zip") else arguments[:1]:
            apply(context, operation, argument, scope, node)
    if function in _ORDERING and arguments and "key" not in call.keywords and not call.has_more:
        item = arguments[0] if len(arguments) > 1 else element_of(arguments[0])
        if may_be_ours(item):
            apply_binary(context, _ORDERING[function], item, item, scope, node)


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
