"""Conditions, and what they say of the types of the names in them."""

from tree_sitter import Node

from graphd.facts.expressions import ClassOf, Defined, Expr, Name, Narrow, either
from graphd.languages.kit import Table, bounded, child, parts
from graphd.languages.kit.history import Values
from graphd.languages.python.annotations import annotation
from graphd.languages.python.operators import visit_condition
from graphd.languages.python.state import Context, Scope

reads = Table()

_MAX_CONDITION_BYTES = 2000
"""Each `and` of a chain reads the tests ahead of it again."""


@reads("boolean_operator")
def boolean_operator(context: Context, node: Node, scope: Scope) -> Expr:
    operands, is_and = node.named_children, _is_and(node)
    left = visit_condition(context, operands[0], scope)
    right = _visit_assuming(context, operands[-1], scope, narrowings(context, operands[0], is_and, scope))
    return right if is_and else either(left, right)


@reads("conditional_expression")
def conditional_expression(context: Context, node: Node, scope: Scope) -> Expr:
    operands = parts(node)
    if len(operands) != 3:
        context.visit_children(node, scope)
        return None
    if_true, condition, if_false = operands
    visit_condition(context, condition, scope)
    return either(
        _visit_assuming(context, if_true, scope, narrowings(context, condition, True, scope)),
        _visit_assuming(context, if_false, scope, narrowings(context, condition, False, scope)),
    )


def _is_and(node: Node) -> bool:
    operator = child(node, "operator")
    return operator is not None and operator.type == "and"


def _visit_assuming(context: Context, node: Node, scope: Scope, known: Values) -> Expr:
    if not known:
        return context.visit(node, scope)
    with scope.frame.flow.assuming(known):
        return context.visit(node, scope)


def narrowings(context: Context, condition: Node, is_true: bool, scope: Scope) -> Values:
    """What locals and attribute paths hold once a condition, already visited, has come out one way."""
    known: Values = {}
    if condition.end_byte - condition.start_byte > _MAX_CONDITION_BYTES:
        return known
    has_a_test = context.spells(condition, b"isinstance") or context.spells(condition, b"issubclass")
    if not has_a_test or scope.frame.kind not in ("function", "inline"):
        return known
    waiting = [(condition, is_true)]
    while waiting:
        node, outcome = waiting.pop()
        inner = parts(node)
        if node.type == "parenthesized_expression" and inner:
            waiting.append((inner[0], outcome))
        elif node.type == "not_operator" and inner:
            waiting.append((inner[0], not outcome))
        elif node.type == "boolean_operator" and _is_and(node) == outcome:  # only then is every operand's outcome known
            waiting += [(operand, outcome) for operand in reversed(inner)]
        elif node.type == "call":
            known |= _tested(context, node, outcome, scope, known)
    return known


def _tested(context: Context, call: Node, outcome: bool, scope: Scope, known: Values) -> Values:
    """What a call of `isinstance` or `issubclass` adds to what is known."""
    test, arguments = context.text(call.named_children[0]), parts(call.named_children[-1])
    if test not in ("isinstance", "issubclass") or len(arguments) != 2:
        return {}
    subject, classes = arguments
    if subject.type == "named_expression":
        subject = subject.named_children[0]
    path = context.text(subject)
    if subject.type not in ("identifier", "attribute") or path in scope.frame.defined:
        return {}
    with context.facts.uses.muted():
        held = known[path] if path in known else context.visit(subject, scope)
        options = parts(classes) if classes.type == "tuple" else [classes]
        wanted = either(*[annotation(context, option, scope) for option in options])
    if isinstance(held, (Name, Defined)):  # not a local, so its later uses must still be seen
        return {}
    if test == "issubclass":
        return {path: ClassOf(wanted)} if outcome else {}
    if held is None:
        return {path: wanted} if outcome else {}
    return {path: bounded(Narrow(held, wanted, negated=not outcome))}
