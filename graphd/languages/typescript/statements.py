"""Statements that branch, loop or bind a name for their body."""

from tree_sitter import Node

from graphd.languages.kit import WRITE, Table, child, has_token
from graphd.languages.typescript.conditions import (
    assume,
    condition,
    read_assertion,
    visit_branch,
)
from graphd.languages.typescript.declarations import read_statements
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.nodes import ends_in_a_jump
from graphd.languages.typescript.patterns import bind_local, destructure
from graphd.languages.typescript.prototypes import read_extending_call
from graphd.languages.typescript.reassignments import enter_loop
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.values import STRING, apply, element_of, shared

reads = Table()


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
    if if_false and ends_in_a_jump(consequence):
        assume(context, if_false)
    elif if_true and ends_in_a_jump(alternative):
        assume(context, if_true)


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
    is_over_keys, is_async = context.text(child(node, "operator")) == "in", has_token(node, "await")
    if not is_over_keys:
        walked = apply(context, "for await" if is_async else "for of", shared(context, walked), scope, node)
    enter_loop(context, node, scope)
    if left is not None and child(node, "kind") is not None:
        item = STRING if is_over_keys else element_of(walked, is_async)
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
