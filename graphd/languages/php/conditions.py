"""What a test of a value's class tells the code that it guards."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, VALUES, Expr, Member, Narrow, This, either
from graphd.languages import kit
from graphd.languages.php.names import NAME_KINDS, class_named
from graphd.languages.php.state import Context, Scope
from graphd.languages.php.types import instance_of

ASSERTIONS: Final = frozenset({"assertInstanceOf", "isInstanceOf", "assertTrue"})
MAY_BE_MISSING: Final = NOTHING
"""What is expected of the operand of `isset` or `??`."""
_CONJUNCTIONS: Final = {"&&": True, "and": True, "||": False, "or": False}
"""By operator, the outcome that says the same of both operands."""
_MAX_DEPTH: Final = 12


def key_of(context: Context, node: Node | None) -> str:
    """The flow's key for `$a` or `$a->b`. Empty for anything else."""
    while node is not None and node.type in ("parenthesized_expression", "assignment_expression"):
        node = kit.first_part(node)
    if node is not None and node.type == "member_access_expression":
        base, name = kit.child(node, "object"), kit.child(node, "name")
        is_plain = base is not None and name is not None and base.type == "variable_name" and name.type == "name"
        return f"{context.text(base)[1:]}.{context.text(name)}" if is_plain else ""
    return context.text(node)[1:] if node is not None and node.type == "variable_name" else ""


def held(key: str, scope: Scope) -> Expr:
    flow, owner = scope.frame.flow, scope.frame.owner
    if key in flow.values:
        return flow.read(key) if flow.loops else flow.values[key]
    base, _, name = key.partition(".")
    if name:
        return Member(held(base, scope), name, VALUES)
    return This(owner.index) if key == "this" and owner else None


def known_if(context: Context, condition: Node | None, scope: Scope, outcome: bool, depth: int = 0) -> dict[str, Expr]:
    """For a condition that has been visited."""
    if condition is None or depth > _MAX_DEPTH or not context.spells(condition, b"instanceof"):
        return {}
    if condition.type == "parenthesized_expression":
        return known_if(context, kit.first_part(condition), scope, outcome, depth + 1)
    if condition.type == "unary_op_expression" and context.source.startswith(b"!", condition.start_byte):
        return known_if(context, kit.child(condition, "argument"), scope, not outcome, depth + 1)
    if condition.type != "binary_expression":
        return {}
    left, right = kit.child(condition, "left"), kit.child(condition, "right")
    operator = context.text(kit.child(condition, "operator")).lower()
    if operator in _CONJUNCTIONS:
        first, second = (known_if(context, side, scope, outcome, depth + 1) for side in (left, right))
        if _CONJUNCTIONS[operator] == outcome:
            return first | second
        return {key: either(value, second[key]) for key, value in first.items() if key in second}
    if operator != "instanceof" or right is None or right.type not in NAME_KINDS:
        return {}
    return _narrowed(context, left, right, scope, outcome)


def _narrowed(context: Context, subject: Node | None, tested: Node, scope: Scope, outcome: bool) -> dict[str, Expr]:
    key = key_of(context, subject)
    value = held(key, scope) if key else None
    if not key or (value is None and not outcome):
        return {}
    instance = instance_of(class_named(context, context.text(tested), scope, tested, None))
    return {key: instance if value is None else kit.bounded(Narrow(value, instance, not outcome))}


def assert_instance(context: Context, listed: Node, scope: Scope) -> None:
    """It is passed a condition, or a class and a value. PHPUnit takes the class first, and Webmozart the value."""
    values = [value for argument in kit.parts(listed)[:2] if (value := kit.first_part(argument))]
    scope.frame.flow.narrow(known_if(context, values[0], scope, True) if values else {})
    for named, subject in (values, values[::-1]) if len(values) == 2 else ():
        if context.text(named).endswith("::class") and (tested := kit.first_part(named)):
            scope.frame.flow.narrow(
                _narrowed(context, subject, tested, scope, True) if tested.type in NAME_KINDS else {}
            )
