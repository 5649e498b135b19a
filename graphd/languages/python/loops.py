"""Loops, whose rounds each start with what the round before assigned."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import Table, child
from graphd.languages.python.bindings import assign, unpacked
from graphd.languages.python.conditions import narrowings
from graphd.languages.python.operators import iterate, visit_condition
from graphd.languages.python.patterns import captures
from graphd.languages.python.state import Context, Scope, kinds
from graphd.languages.python.statements import visit_errors

reads = Table()

_AROUND_TARGETS: Final = kinds(
    *("block", "expression_statement", "assignment", "for_statement", "while_statement", "match_statement"),
    *("if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause"),
    *("with_statement", "with_clause", "with_item", "as_pattern", "parenthesized_expression", "case_clause"),
)
"""Only `:=` can bind a name anywhere but in these, so the search for targets passes over most expressions."""


@reads("for_statement")
def for_statement(context: Context, node: Node, scope: Scope) -> None:
    iterable = context.visit_field(node, "right", scope)
    with repeating(context, node, scope):
        scope.frame.flow.may_leave_loop()
        if (target := child(node, "left")) is not None:
            assign(context, target, iterate(context, node, iterable, scope), scope)
        context.visit_field(node, "body", scope)
    _after_loop(context, node, scope)


@reads("while_statement")
def while_statement(context: Context, node: Node, scope: Scope) -> None:
    condition = child(node, "condition")
    with repeating(context, node, scope):
        visit_condition(context, condition, scope)
        scope.frame.flow.may_leave_loop()
        if condition is not None:
            scope.frame.flow.narrow(narrowings(context, condition, True, scope))
        context.visit_field(node, "body", scope)
    _after_loop(context, node, scope)


def _after_loop(context: Context, node: Node, scope: Scope) -> None:
    if (else_clause := child(node, "alternative")) is not None:
        flow = scope.frame.flow
        ends = [flow.snapshot()]
        context.visit(else_clause, scope)
        flow.end_branch(ends)
        flow.join(ends)
    visit_errors(context, node, scope)


@reads("break_statement")
def break_statement(context: Context, node: Node, scope: Scope) -> None:
    scope.frame.flow.may_leave_loop()
    scope.frame.flow.stop()


@reads("continue_statement")
def continue_statement(context: Context, node: Node, scope: Scope) -> None:
    scope.frame.flow.end_round()


@contextmanager
def repeating(context: Context, loop: Node, scope: Scope) -> Iterator[None]:
    """Read the part of a loop that runs in every round."""
    frame = scope.frame
    assigned = {context.text(target) for target in _targets_in(context, loop)}
    if frame.kind == "function":
        assigned = {name for name in assigned if frame.outside.get(name) != "global"}
    else:  # until a class or a file binds a name, it means a global, and those are found wherever they are bound
        assigned &= scope.names.keys()
    frame.flow.begin_loop(assigned)
    yield
    frame.flow.end_loop()


def _targets_in(context: Context, loop: Node) -> Iterator[Node]:
    """The names and attributes that a loop assigns to."""
    has_walrus = context.spells(loop, b":=")
    waiting = [loop]
    for node in waiting:
        kind, target = node.type, None
        if kind in ("assignment", "for_statement"):
            target = child(node, "left")
        elif kind == "named_expression":
            target = child(node, "name")
        elif kind == "as_pattern":
            target = child(node, "alias")
        elif kind == "case_clause":
            yield from captures(node)
        if target is not None:
            yield from (single for single, _ in unpacked(target, None) if single.type in ("identifier", "attribute"))
        for part in node.named_children:
            if part.kind_id in _AROUND_TARGETS or (
                has_walrus and context.spells(part, b":=") and not part.type.endswith("_definition")
            ):
                waiting.append(part)
