"""Statements that branch, loop or bind a name for their body."""

from typing import Final

from tree_sitter import Node

from graphd.languages.kit import MATCH, WRITE, Table, child, field_parts, first_part, has_token, parts
from graphd.languages.typescript.conditions import (
    assume,
    condition,
    leave_branch,
    read_assertion,
    tag_test,
    visit_branch,
)
from graphd.languages.typescript.declarations import read_statements
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.patterns import bind_local, destructure
from graphd.languages.typescript.prototypes import read_extending_call
from graphd.languages.typescript.reassignments import enter_loop
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.tags import tag_of
from graphd.languages.typescript.values import STRING, element_of, shared

reads = Table()

_JUMPS: Final = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})


@reads("expression_statement")
def _expression(context: Context, node: Node, scope: Scope) -> None:
    if context.state.is_javascript and read_extending_call(context, node, scope):
        return
    if not read_assertion(context, node, scope):
        context.visit_children(node, scope)


@reads("if_statement")
def _if(context: Context, node: Node, scope: Scope) -> None:
    _, (if_true, if_false) = condition(context, child(node, "condition"), scope)
    consequence, alternative = child(node, "consequence"), child(node, "alternative")
    visit_branch(context, consequence, scope, if_true)
    if alternative is not None:
        visit_branch(context, alternative, scope, if_false)
    if if_false and _ends_in_a_jump(consequence):
        assume(context, if_false)
    elif if_true and _ends_in_a_jump(alternative):
        assume(context, if_true)


def _ends_in_a_jump(statement: Node | None) -> bool:
    while statement is not None and statement.type in ("statement_block", "else_clause"):
        statement = next(reversed(parts(statement)), None)
    return statement is not None and statement.type in _JUMPS


@reads("switch_statement")
def _switch(context: Context, node: Node, scope: Scope) -> None:
    tested = child(node, "value")
    if tested is None:
        return
    tested = first_part(tested) or tested
    value, inner = context.visit(tested, scope), scope.block()
    cases = [(case, child(case, "value")) for case in field_parts(node, "body")]
    every_tag = tuple([tag for _, label in cases if label is not None and (tag := tag_of(context, label))])
    reaching: list[str] = []  # The tags of this case, and of those that fall through to it.
    for case, label in cases:
        reaching.append("" if label is None else tag_of(context, label))
        is_entered_alone = len(reaching) == 1
        if label is None and is_entered_alone:
            shown = tag_test(context, tested, value, every_tag, scope).if_false
        elif tested.type == "true":  # Each label is a condition.
            _, outcomes = condition(context, label, inner)
            shown = outcomes.if_true if is_entered_alone else {}
        else:
            visit_used(context, label, inner, MATCH)
            shown = tag_test(context, tested, value, tuple(reaching), scope).if_true
        statements = [part for part in parts(case) if part != label]
        before = assume(context, shown)
        read_statements(context, statements, inner)
        leave_branch(context, before)
        if statements and _ends_in_a_jump(statements[-1]):
            reaching = []


@reads("while_statement")
def _while(context: Context, node: Node, scope: Scope) -> None:
    enter_loop(context, node, scope)
    _, outcomes = condition(context, child(node, "condition"), scope)
    visit_branch(context, child(node, "body"), scope, outcomes.if_true)


@reads("for_statement", "do_statement")
def _for_or_do(context: Context, node: Node, scope: Scope) -> None:
    enter_loop(context, node, scope)
    read_statements(context, node.named_children, scope.block())


@reads("for_in_statement")
def _for_in(context: Context, node: Node, scope: Scope) -> None:
    inner, left = scope.block(), child(node, "left")
    walked = context.visit_field(node, "right", scope)
    enter_loop(context, node, scope)
    if left is not None and child(node, "kind") is not None:
        is_over_keys = context.text(child(node, "operator")) == "in"
        item = STRING if is_over_keys else element_of(shared(context, walked), has_token(node, "await"))
        destructure(context, left, item, inner, bind_local)
    else:
        visit_used(context, left, scope, WRITE)
    visit_branch(context, child(node, "body"), inner, {})


@reads("catch_clause")
def _catch(context: Context, node: Node, scope: Scope) -> None:
    inner = scope.block()
    if (pattern := child(node, "parameter")) is not None:
        destructure(context, pattern, None, inner, bind_local)
    context.visit_field(node, "body", inner)
