"""Blocks, assignments, and the clauses of `for`, `select` and `switch`."""

from collections.abc import Sequence

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, First, Member, ParameterOf, member_of
from graphd.languages.go.names import as_type, pointer_to, unwrapped, visit_name
from graphd.languages.go.state import Context, Scope, declare, demand, result_types
from graphd.languages.go.variables import demand_conversions, listed, values_of_names
from graphd.languages.go.vocabulary import RANGE_VARIABLES
from graphd.languages.kit import MATCH, READ, WRITE, Table, child, has_token, named_in, parts

reads = Table()
reads.blocks("block", "for_statement", "default_case", "communication_case")


@reads("if_statement")
def read_if(context: Context, node: Node, scope: Scope) -> None:
    """A chain of `else if` is read in a loop. What its conditions have declared is kept in one scope."""
    branches, earlier = [node], scope
    for branch in branches:
        parts_in_turn, own = branch.named_children, earlier.block()
        if len(parts_in_turn) > 2 and parts_in_turn[-1].type == "if_statement":
            branches.append(parts_in_turn.pop())
        for part in parts_in_turn:
            context.visit(part, own)
        if earlier is scope:
            earlier = own
        else:
            earlier.names.update(own.names)


@reads("short_var_declaration")
def read_short_declaration(context: Context, node: Node, scope: Scope) -> None:
    names, nodes = listed(child(node, "left")), listed(child(node, "right"))
    values = [context.visit(value, scope) for value in nodes]
    _declare_all(context, names, values_of_names(len(names), nodes, values), scope)


@reads("assignment_statement", "inc_statement", "dec_statement")
def read_assignment(context: Context, node: Node, scope: Scope) -> None:
    targets, *rest = node.named_children
    types = [visit_name(context, target, scope, WRITE) for target in listed(targets)]
    nodes = [value for side in rest if not side.is_extra for value in listed(side)]
    demand_conversions(context, nodes, [context.visit(value, scope) for value in nodes], types, scope)


@reads("return_statement")
def read_return(context: Context, node: Node, scope: Scope) -> None:
    nodes = [value for side in parts(node) for value in listed(side)]
    values = [context.visit(value, scope) for value in nodes]
    demand_conversions(context, nodes, values, result_types(scope), scope)


@reads("send_statement")
def read_send(context: Context, node: Node, scope: Scope) -> None:
    channel, sent = context.visit_field(node, "channel", scope), child(node, "value")
    demand(context, "convert", sent or node, scope, context.visit(sent, scope), member_of(channel, RANGE_VARIABLES[0]))


@reads("receive_statement")
def read_receive(context: Context, node: Node, scope: Scope) -> None:
    _bind_left_side(context, node, [context.visit_field(node, "right", scope), NOTHING], scope)


@reads("range_clause")
def read_range(context: Context, node: Node, scope: Scope) -> None:
    source = context.visit_field(node, "right", scope)
    # It ranges over a container, or else over a function that passes the values to its parameter `yield`.
    values: list[Expr] = [
        None if source is None else First((Member(source, name), ParameterOf(ParameterOf(source, 0), position)))
        for position, name in enumerate(RANGE_VARIABLES)
    ]
    _bind_left_side(context, node, values, scope)


def _bind_left_side(context: Context, clause: Node, values: list[Expr], scope: Scope) -> None:
    targets = listed(child(clause, "left"))
    if has_token(clause, ":="):
        _declare_all(context, targets, values, scope)
    else:
        for target in targets:
            visit_name(context, target, scope, WRITE)


def _declare_all(context: Context, names: list[Node], values: list[Expr], scope: Scope) -> None:
    for name, value in zip(names, values, strict=False):
        declare(scope, context.text(name), value)


@reads("expression_switch_statement")
def read_switch(context: Context, node: Node, scope: Scope) -> None:
    scope = scope.block()
    usage = MATCH if child(node, "value") else READ  # With no subject, each case is a condition.
    for part in node.named_children:
        if part.type != "expression_case":
            context.visit(part, scope)
            continue
        labels = child(part, "value")
        for label in listed(labels):
            visit_name(context, label, scope, usage)
        _visit_statements(context, part, [labels], scope.block())


@reads("type_switch_statement")
def read_type_switch(context: Context, node: Node, scope: Scope) -> None:
    scope = scope.block()
    context.visit_field(node, "initializer", scope)
    subject = context.visit_field(node, "value", scope)
    alias = listed(child(node, "alias"))
    for case in node.named_children:
        if case.type in ("type_case", "default_case", "ERROR"):
            labels, inner = named_in(case, "type"), scope.block()
            types = [_matched_type(context, label, subject, scope) for label in labels]
            _declare_all(context, alias, types if len(types) == 1 else [subject], inner)
            _visit_statements(context, case, labels, inner)


def _matched_type(context: Context, label: Node, subject: Expr, scope: Scope) -> Expr:
    if context.text(label) == "nil":
        return subject
    named = as_type(visit_name(context, unwrapped(label, ("pointer_type",)), scope, MATCH))
    matched = pointer_to(named) if label.type == "pointer_type" else named
    demand(context, "assert", label, scope, matched, subject)
    return matched


def _visit_statements(context: Context, case: Node, labels: Sequence[Node | None], scope: Scope) -> None:
    for part in case.named_children:
        if part not in labels:
            context.visit(part, scope)
