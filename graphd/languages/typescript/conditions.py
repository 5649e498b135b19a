"""Operators and conditions, and what they show of the values that they test."""

import re
from itertools import islice
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    NOTHING,
    Call,
    Expr,
    First,
    InstanceOf,
    Lambda,
    Member,
    Narrow,
    Tagged,
    builtin,
    either,
)
from graphd.languages.kit import WRITE, Table, child, first_part
from graphd.languages.typescript.conventions import PROVEN, PROVEN_OF_THIS, TAGS_OF
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.nodes import PATTERN_NAMES, is_empty_literal, may_define, path_of, string_value
from graphd.languages.typescript.state import Binding, Context, Narrowed, Outcomes, Scope, Subject
from graphd.languages.typescript.tags import ENUM, FALSY, NULLISH, tag_of, use_text
from graphd.languages.typescript.values import BOOLEAN, NUMBER, STRING, shared

reads = Table()

MAX_NARROWED: Final = 100
"""Values of which tests have shown something. Each branch copies them all, so past this the oldest are forgotten."""
_UNARY: Final[dict[str, Expr]] = {"typeof": STRING, "void": NOTHING, "delete": BOOLEAN}
_EQUALITIES: Final = frozenset({"==", "===", "!=", "!=="})
_COMPARISONS: Final = _EQUALITIES | {"<", ">", "<=", ">=", "in", "instanceof"}
_TYPEOF: Final[dict[str, Expr]] = {"string": STRING, "number": NUMBER, "boolean": BOOLEAN, "function": Lambda((), None)}
_ASSERTION: Final = re.compile(rb"(?:[\w$]+\.)?(?:(?P<plain>assert(?:\.ok)?|invariant)|(?:assert|ensure|check)\w+)\(")
_NOTHING_SHOWN: Final = Outcomes({}, {})


def condition(context: Context, node: Node | None, scope: Scope, expected: Expr = None) -> tuple[Expr, Outcomes]:
    """An expression's value, and what holds when it is true and when it is false."""
    if node is None:
        return None, _NOTHING_SHOWN
    while node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_children[0]
    value = context.visit_as(node, scope, expected)
    if isinstance(value, Call) and node.type == "call_expression":
        return value, _guard(context, node, value, scope)
    if isinstance(value, Member) and node.type == "member_expression":
        return value, tag_test(context, node, value, FALSY, scope).negated()
    return value, context.state.outcomes.pop(node.id, _NOTHING_SHOWN)


def subject_of(context: Context, node: Node, scope: Scope) -> Subject | None:
    kind = node.type
    if kind in PATTERN_NAMES:
        return scope.find(context.text(node))
    return path_of(context, node) if kind in ("member_expression", "this") else None


def _guard(context: Context, node: Node, call: Call, scope: Scope) -> Outcomes:
    """Any function may be a type guard. If it is not, the value stays as it was."""
    listed, callee = child(node, "arguments"), node.named_children[0]
    if listed is not None and call.arguments and (first := first_part(listed)) is not None:
        proof = Call(call.callee, (None, *call.arguments[1:]), (), call.type_arguments)
        return _type_test(context, first, call.arguments[0], Member(proof, PROVEN), scope)
    if isinstance(call.callee, Member) and callee.type == "member_expression":
        return _type_test(context, callee.named_children[0], call.callee.base, Member(call, PROVEN_OF_THIS), scope)
    return _NOTHING_SHOWN


def _type_test(context: Context, node: Node, value: Expr, tested_type: Expr, scope: Scope) -> Outcomes:
    subject = subject_of(context, node, scope)
    if subject is None or tested_type is None:
        return _NOTHING_SHOWN
    passed = shared(context, First((Narrow(value, tested_type), value)))
    failed = value and shared(context, Narrow(value, tested_type, negated=True))
    return Outcomes({subject: passed}, {subject: failed})


def tag_test(context: Context, node: Node, value: Expr, tags: tuple[str, ...], scope: Scope) -> Outcomes:
    """What follows for `x` when the node, `x.kind`, is one of the tags, and when it is none."""
    if node.type != "member_expression" or not isinstance(value, Member) or not all(tags):
        return _NOTHING_SHOWN
    subject = subject_of(context, node.named_children[0], scope)
    if subject is None or subject == b"this" or (isinstance(subject, Binding) and subject.definition):
        return _NOTHING_SHOWN
    # An enum's member may equal any number or string, and is known to equal only itself.
    may_equal = (*tags, ENUM) if any(tag[0] in "'-0123456789" for tag in tags) else tags
    must_equal = (*tags, ENUM) if any(tag.startswith(ENUM) for tag in tags) else tags
    same = shared(context, Tagged(value.base, TAGS_OF + value.name, may_equal))
    different = shared(context, Tagged(value.base, TAGS_OF + value.name, must_equal, negated=True))
    return Outcomes({subject: same}, {subject: different})


def assume(context: Context, shown: Narrowed) -> Narrowed:
    """Take `shown` to hold from here on. Returns what held before, for `leave_branch`."""
    before = context.state.narrowed
    now = context.state.narrowed = before | shown
    for subject in list(islice(now, len(now) - MAX_NARROWED)) if len(now) > MAX_NARROWED else ():
        del now[subject]
    return before


def leave_branch(context: Context, before: Narrowed) -> None:
    """Go back to what held before, but for the subjects that the branch assigned to."""
    state = context.state
    state.narrowed = {subject: value for subject, value in before.items() if subject in state.narrowed}


def visit_branch(context: Context, node: Node | None, scope: Scope, shown: Narrowed, expected: Expr = None) -> Expr:
    before = assume(context, shown)
    value = context.visit_as(node, scope, expected)
    leave_branch(context, before)
    return value


@reads("unary_expression")
def _unary(context: Context, node: Node, scope: Scope) -> Expr:
    operator, operand = node.children[0].type, child(node, "argument")
    if operator == "!":
        _, outcomes = condition(context, operand, scope)
        context.state.outcomes[node.id] = outcomes.negated()
        return BOOLEAN
    if operator == "delete":
        visit_used(context, operand, scope, WRITE)
    else:
        context.visit(operand, scope)
    return _UNARY.get(operator, NUMBER)


@reads("binary_expression")
def _binary(context: Context, node: Node, scope: Scope) -> Expr:
    left, sign, right = child(node, "left"), child(node, "operator"), child(node, "right")
    if left is None or sign is None or right is None:
        return None
    operator = sign.type
    if operator in ("&&", "||", "??"):
        return _logical(context, node, left, operator, right, scope)
    typeof_operand = child(left, "argument") if context.source.startswith(b"typeof", left.start_byte) else None
    left_value, right_value = context.visit(typeof_operand or left, scope), context.visit(right, scope)
    if operator == "instanceof":
        tested_type = right_value and InstanceOf(right_value)
        context.state.outcomes[node.id] = _type_test(context, left, left_value, tested_type, scope)
    elif operator in _EQUALITIES:
        if typeof_operand is not None and right.type == "string":
            equal = _type_test(context, typeof_operand, left_value, _TYPEOF.get(string_value(context, right)), scope)
        elif tag := tag_of(context, right):
            equal = _equality(context, left, left_value, tag, operator, scope)
        else:
            equal = _equality(context, right, right_value, tag_of(context, left), operator, scope)
        context.state.outcomes[node.id] = equal.negated() if operator.startswith("!") else equal
    if operator in _COMPARISONS:
        return BOOLEAN
    return STRING if STRING in (left_value, right_value) else NUMBER


def _equality(context: Context, node: Node, value: Expr, tag: str, operator: str, scope: Scope) -> Outcomes:
    if tag and tag not in scope.frame.compared:
        scope.frame.compared += (tag,)
    if not context.source.startswith(b"typeof", node.start_byte):
        use_text(context, node, tag, value, scope)
    return tag_test(context, node, value, NULLISH if tag in NULLISH and operator in ("==", "!=") else (tag,), scope)


def _logical(context: Context, node: Node, left: Node, operator: str, right: Node, scope: Scope) -> Expr:
    expected = context.expected(node)
    left_value, first = condition(context, left, scope, expected)
    before = assume(context, first.if_true if operator == "&&" else first.if_false)
    right_value, second = condition(context, right, scope, expected)
    leave_branch(context, before)
    if operator == "&&":
        context.state.outcomes[node.id] = Outcomes(first.if_true | second.if_true, {})
        return right_value
    shown_by_both = {
        subject: shared(context, either(value, second.if_true[subject]))
        for subject, value in first.if_true.items()
        if subject in second.if_true
    }
    context.state.outcomes[node.id] = Outcomes(shown_by_both, first.if_false | second.if_false)
    return left_value if left_value is not None and is_empty_literal(right) else either(left_value, right_value)


@reads("ternary_expression")
def _ternary(context: Context, node: Node, scope: Scope) -> Expr:
    expected = context.expected(node)
    _, outcomes = condition(context, child(node, "condition"), scope)
    consequence, alternative = child(node, "consequence"), child(node, "alternative")
    if_true = visit_branch(context, consequence, scope, outcomes.if_true, expected)
    if_false = visit_branch(context, alternative, scope, outcomes.if_false, expected)
    if is_empty_literal(consequence) == is_empty_literal(alternative):
        return either(if_true, if_false)
    return if_false if is_empty_literal(consequence) else if_true


def read_assertion(context: Context, statement: Node, scope: Scope) -> bool:
    """Read a statement as one that throws unless what it says holds, if its name suggests that."""
    match = _ASSERTION.match(context.source, statement.start_byte)
    call = first_part(statement) if match else None
    listed = call and child(call, "arguments")
    if match is None or listed is None or listed.start_byte != match.end() - 1 or may_define(context, listed):
        return False
    _, outcomes = condition(context, call, scope)
    if match["plain"]:  # Its argument is the test.
        with context.facts.uses.muted():
            _, outcomes = condition(context, first_part(listed), scope)
    assume(context, outcomes.if_true)
    return True


def inferred_guard(context: Context, body: Node, scope: Scope) -> Expr:
    """The result of a callback that selects items: a guard, if it does nothing but test its parameter."""
    _, (if_true, if_false) = condition(context, body, scope)
    item = next(iter(scope.names.values()), None)
    return builtin("Guard", if_true[item]) if item and item in if_true and item in if_false else BOOLEAN
