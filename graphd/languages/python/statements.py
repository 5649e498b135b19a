"""Statements that steer control, and so decide what names hold."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import FILE, NOTHING, Defined, InstanceOf, Likely, TupleOf, call_member, either
from graphd.facts.sites import CallShape
from graphd.languages.kit import READ, Table, Usage, child, first_part, parts
from graphd.languages.kit.history import ABSENT, Point
from graphd.languages.python.bindings import assign, visibility
from graphd.languages.python.conditions import narrowings
from graphd.languages.python.exhaustion import cover_if
from graphd.languages.python.guards import guard_try, guard_with
from graphd.languages.python.keywords import use_literal
from graphd.languages.python.names import last_name, visit_used
from graphd.languages.python.operators import apply, visit_condition
from graphd.languages.python.state import Context, Scope, kinds
from graphd.languages.python.values import awaited
from graphd.languages.python.vocabulary import is_named_like_a_class

reads = Table()
reads.constants({"comment": None})

_EXPRESSION_STATEMENT: Final = kinds("expression_statement")
_RAISED: Final = Usage("references", "construct", CallShape())
"""A class that is raised is called with no arguments."""
_VERSION_TEST: Final = re.compile(rb"if sys\.version_info(?:\[:2\])? *(?:>=|(?P<negated><)) *\([\d, ]*\):")


def visit_errors(context: Context, node: Node, scope: Scope) -> None:
    """What the parser could not place lies between a statement's fields."""
    if node.has_error:
        for part in node.named_children:
            if part.is_error:
                context.visit(part, scope)


@reads("block")
def block(context: Context, node: Node, scope: Scope) -> None:
    for statement in node.named_children:
        if statement.kind_id in _EXPRESSION_STATEMENT:  # the commonest statement is spared one `visit`
            for expression in statement.named_children:
                context.visit(expression, scope)
        else:
            context.visit(statement, scope)


@reads("return_statement")
def return_statement(context: Context, node: Node, scope: Scope) -> None:
    values = context.visit_parts(node, scope)
    if scope.body.expected is not None:
        use_literal(context, first_part(node), scope.body.expected, scope)
    scope.body.returns.append(values[0] if values else NOTHING)
    scope.frame.flow.stop()


@reads("raise_statement")
def raise_statement(context: Context, node: Node, scope: Scope) -> None:
    for part in node.named_children:
        is_a_bare_class = part.start_byte == node.start_byte + len("raise ") and is_named_like_a_class(
            last_name(context, part)
        )
        visit_used(context, part, scope, _RAISED if is_a_bare_class else READ)
    scope.frame.flow.stop()


@reads("assert_statement")
def assert_statement(context: Context, node: Node, scope: Scope) -> None:
    condition = first_part(node)
    visit_condition(context, condition, scope)
    for part in parts(node)[1:]:
        context.visit(part, scope)
    if condition is not None:
        scope.frame.flow.narrow(narrowings(context, condition, True, scope))


@reads("if_statement")
def if_statement(context: Context, node: Node, scope: Scope) -> None:
    flow = scope.frame.flow
    ends: list[Point] = []
    clauses = [node, *node.children_by_field_name("alternative")]
    if len(clauses) > 1:
        cover_if(context, clauses, scope)
    for clause in clauses:
        condition = child(clause, "condition")
        if condition is None:
            context.visit_children(clause, scope)
            break
        visit_condition(context, condition, scope)
        before, if_false = flow.snapshot(), narrowings(context, condition, False, scope)
        flow.narrow(narrowings(context, condition, True, scope))
        context.visit_field(clause, "consequence", scope)
        flow.end_branch(ends)
        flow.resume(before)
        flow.narrow(if_false)
    flow.end_branch(ends)
    if scope.frame.kind == "module" and len(ends) == 2:
        _prefer_the_newest_version(context, node, ends, scope)
    flow.join(ends)
    visit_errors(context, node, scope)


def _prefer_the_newest_version(context: Context, node: Node, ends: list[Point], scope: Scope) -> None:
    """What stands in for a name on older versions is only possibly meant."""
    test = _VERSION_TEST.match(context.source, node.start_byte)
    if test is None:
        return
    flow, older = scope.frame.flow, 0 if test["negated"] else 1
    flow.move_to(ends[1 - older])
    for name, newest in flow.move_to(ends[older]).items():
        if isinstance(value := flow.values.get(name), Defined) and newest is not ABSENT and newest is not value:
            alias = Defined(context.facts.define(name, "alias", FILE, visibility(name), Likely(value)))
            flow.put(name, alias)
            context.state.spellings[alias] = name
    ends[older] = flow.snapshot()


@reads("try_statement")
def try_statement(context: Context, node: Node, scope: Scope) -> None:
    flow = scope.frame.flow
    before, first_new = flow.snapshot(), len(context.facts.definitions)
    clauses: dict[str, list[Node]] = {"except_clause": [], "else_clause": [], "finally_clause": []}
    for part in node.named_children:
        if part.type in clauses:
            clauses[part.type].append(part)
        else:
            context.visit(part, scope)
    guard_try(context, child(node, "body") or node, clauses["except_clause"], first_new, scope)
    after, can_finish = flow.snapshot(), flow.is_reachable

    ends: list[Point] = []
    for clause in clauses["except_clause"]:
        flow.join([before, after])
        _except_clause(context, clause, scope)
        flow.end_branch(ends)
    flow.resume(after)
    flow.is_reachable = can_finish
    for clause in clauses["else_clause"]:
        context.visit(clause, scope)
    flow.end_branch(ends)

    flow.join(ends or [after])  # `finally` runs even if every branch leaves
    for clause in clauses["finally_clause"]:
        context.visit(clause, scope)
    if not ends:
        flow.stop()


def _except_clause(context: Context, clause: Node, scope: Scope) -> None:
    for part in clause.named_children:
        if part.type != "as_pattern":
            context.visit(part, scope)
            continue
        caught = context.visit(part.named_children[0], scope)
        classes = caught.items if isinstance(caught, TupleOf) else (caught,)
        assign(context, part.named_children[-1], either(*[class_ and InstanceOf(class_) for class_ in classes]), scope)


@reads("with_statement")
def with_statement(context: Context, node: Node, scope: Scope) -> None:
    first_new = len(context.facts.definitions)
    is_async = context.source.startswith(b"async", node.start_byte)
    for part in node.named_children:
        if part.type == "with_clause":
            for item in parts(part):
                _enter(context, item, is_async, scope)
        else:
            context.visit(part, scope)
    guard_with(context, node, first_new, scope)
    body = node.named_children[-1].named_children
    if body and body[-1].type == "raise_statement":  # the manager may swallow it
        scope.frame.flow.is_reachable = True


def _enter(context: Context, node: Node, is_async: bool, scope: Scope) -> None:
    for part in parts(node):
        while part.type == "parenthesized_expression" and len(inner := parts(part)) == 1:
            part = inner[0]
        is_named = part.type == "as_pattern"
        manager = context.visit(part.named_children[0] if is_named else part, scope)
        apply(context, "async with" if is_async else "with", manager, scope, part)
        if is_named:
            entered = awaited(call_member(manager, "__aenter__")) if is_async else call_member(manager, "__enter__")
            assign(context, part.named_children[-1], entered, scope)
