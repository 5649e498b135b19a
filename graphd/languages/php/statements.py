"""Statements, and what locals hold through branches and loops."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import FILE, NOTHING, Expr, either
from graphd.languages import kit
from graphd.languages.kit.history import Point
from graphd.languages.php.conditions import key_of, known_if
from graphd.languages.php.docblocks import read_docblock
from graphd.languages.php.expressions import assign, each_of
from graphd.languages.php.names import PROBE, class_at
from graphd.languages.php.state import Context, Scope
from graphd.languages.php.types import instance_of

_ASSIGNED: Final = re.compile(rb"\$(\w++)(?:\[[^\]\n]{0,80}\])?\s*(?:\?\?)?=(?![=>])")
_HINT: Final = re.compile(rb"@(?:phpstan-|psalm-)?var\s")
_MAX_LOOPS: Final = 6
"""In a loop that is nested deeper, what a round assigns does not reach the next."""
_DECLARATIONS: Final = ("_declaration", "_definition", "declare_statement", "php_tag", "comment", "empty_statement")

reads = kit.Table()


@reads("program", "compound_statement", "colon_block")
def _block(context: Context, node: Node, scope: Scope) -> None:
    _statements(context, node.named_children, scope)


def _statements(context: Context, nodes: list[Node], scope: Scope) -> None:
    flow = scope.frame.flow
    hinted: dict[str, Expr] = {}
    for node in nodes:
        kind = node.type
        if kind == "comment":
            if _HINT.search(context.source, node.start_byte, node.end_byte):
                hinted |= read_docblock(context, node, scope).variables
            continue
        if scope.holder == FILE and not kind.endswith(_DECLARATIONS) and not _declares_only(context, node):
            context.state.is_script = True
        if not hinted:
            context.visit(node, scope)
            continue
        # A `@var` is about what the statement assigns or, failing that, about what a variable already holds.
        first = kit.first_part(node)
        assigned = key_of(context, first) if first is not None and first.type == "assignment_expression" else ""
        own = hinted.pop(assigned, None) or hinted.pop("", None) if assigned else None
        flow.narrow({name: value for name, value in hinted.items() if name})
        if kind == "foreach_statement":
            _foreach(context, node, scope, hinted)
        else:
            context.visit(node, scope)
        if own is not None:
            flow.narrow({assigned: own})
        hinted = {}


def _declares_only(context: Context, statement: Node) -> bool:
    """A block says nothing itself, and a guard such as `function_exists` mostly holds a declaration."""
    if statement.type == "if_statement":
        return b"_exists(" in context.bytes_of(kit.child(statement, "condition"))
    return statement.type == "compound_statement" or (
        statement.type == "text_interpolation" and context.bytes_of(statement).strip() == b"?>"
    )


@reads("expression_statement")
def _expression(context: Context, node: Node, scope: Scope) -> None:
    holder, parent, first = scope.holder, scope.parent, node.named_child(0) if node.named_child_count else None
    context.state.statement = first
    context.visit_children(node, scope)
    scope.holder, scope.parent = holder, parent  # one of Pest's blocks holds the rest of its statement
    if first is not None and first.type == "throw_expression":
        scope.frame.flow.stop()


@reads("return_statement", "exit_statement")
def _return(context: Context, node: Node, scope: Scope) -> None:
    value = kit.first_part(node)
    scope.body.returns.append(NOTHING if value is None else context.visit(value, scope))
    scope.frame.flow.stop()


@reads("if_statement")
def _if(context: Context, node: Node, scope: Scope) -> None:
    flow = scope.frame.flow
    ends: list[Point] = []
    for clause in (node, *node.children_by_field_name("alternative")):
        condition = kit.child(clause, "condition")
        if condition is None:
            context.visit_field(clause, "body", scope)
            break
        context.visit(condition, scope)
        before, otherwise = flow.snapshot(), known_if(context, condition, scope, False)
        flow.narrow(known_if(context, condition, scope, True))
        context.visit_field(clause, "body", scope)
        flow.end_branch(ends)
        flow.resume(before)
        flow.narrow(otherwise)
    flow.end_branch(ends)
    flow.join(ends)


def _begin_loop(context: Context, node: Node, scope: Scope) -> None:
    flow = scope.frame.flow
    found = _ASSIGNED.findall(context.source, node.start_byte, node.end_byte) if len(flow.loops) < _MAX_LOOPS else ()
    flow.begin_loop({context.texts[name] for name in found})


@reads("foreach_statement")
def _foreach(context: Context, node: Node, scope: Scope, hinted: dict[str, Expr] | None = None) -> None:
    parts, flow = kit.parts(node), scope.frame.flow
    if len(parts) < 2:
        return context.visit_children(node, scope)
    iterable = context.visit(parts[0], scope)
    if (item := each_of(iterable)) is not None:
        context.imply("foreach", iterable, scope, parts[0])
    _begin_loop(context, node, scope)
    flow.may_leave_loop()
    *keys, target = kit.parts(parts[1]) if parts[1].type == "pair" and kit.parts(parts[1]) else [parts[1]]
    for key in keys:
        assign(context, key, None, scope)
    assign(context, target, kit.bounded(item), scope)
    flow.narrow({name or key_of(context, target): value for name, value in (hinted or {}).items()})
    _statements(context, parts[2:], scope)
    return flow.end_loop()


@reads("while_statement", "for_statement", "do_statement")
def _loop(context: Context, node: Node, scope: Scope) -> None:
    flow, condition = scope.frame.flow, kit.child(node, "condition")
    context.visit_field(node, "initialize", scope)
    _begin_loop(context, node, scope)
    if node.type != "do_statement":
        context.visit(condition, scope)
        flow.may_leave_loop()
        flow.narrow(known_if(context, condition, scope, True))
    _statements(context, node.children_by_field_name("body"), scope)
    context.visit(condition if node.type == "do_statement" else kit.child(node, "update"), scope)
    flow.end_loop()


@reads("break_statement")
def _break(context: Context, node: Node, scope: Scope) -> None:
    scope.frame.flow.may_leave_loop()
    scope.frame.flow.stop()


@reads("continue_statement")
def _continue(context: Context, node: Node, scope: Scope) -> None:
    scope.frame.flow.end_round()


@reads("switch_statement")
def _switch(context: Context, node: Node, scope: Scope) -> None:
    """To `break`, it is a loop of one round."""
    flow = scope.frame.flow
    context.visit_field(node, "condition", scope)
    flow.begin_loop(set())
    before, ends = flow.snapshot(), list[Point]()
    for case in kit.field_parts(node, "body"):
        flow.resume(before)
        value = kit.child(case, "value")
        context.visit(value, scope)
        flow.narrow(known_if(context, value, scope, True))
        flow.join([*ends, flow.snapshot()])
        _statements(context, [part for part in case.named_children if part != value], scope)
        ends = []
        flow.end_branch(ends)
    flow.join([*ends, before])
    flow.end_loop()


@reads("try_statement")
def _try(context: Context, node: Node, scope: Scope) -> None:
    flow = scope.frame.flow
    before, ends = flow.snapshot(), list[Point]()
    context.visit_field(node, "body", scope)
    after = flow.snapshot()
    flow.end_branch(ends)
    for clause in node.named_children:
        if clause.type == "catch_clause":
            flow.join([before, after])
            caught = [class_at(context, kit.first_part(one), scope, PROBE) for one in kit.field_parts(clause, "type")]
            assign(context, kit.child(clause, "name"), either(*map(instance_of, caught)), scope)
            context.visit_field(clause, "body", scope)
            flow.end_branch(ends)
    flow.join(ends)
    for clause in node.named_children:
        if clause.type == "finally_clause":
            context.visit_field(clause, "body", scope)


@reads("global_declaration", "function_static_declaration")
def _kept_elsewhere(context: Context, node: Node, scope: Scope) -> None:
    for part in kit.parts(node):
        context.visit_field(part, "value", scope)
        assign(context, kit.child(part, "name") or part, None, scope)
