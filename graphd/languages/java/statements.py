"""Statements, and the locals that they declare."""

from tree_sitter import Node

from graphd.facts.expressions import Expr, call_member
from graphd.languages.java.expressions import visit_expecting
from graphd.languages.java.state import Context, Scope
from graphd.languages.java.types import read_variable, with_dimensions
from graphd.languages.kit import Table, bounded, child, parts

reads = Table()
reads.blocks("block", "constructor_body", "for_statement", "catch_clause")
reads.constants({"break_statement continue_statement": None})  # Their labels are no fields.


@reads("local_variable_declaration")
def read_locals(context: Context, node: Node, scope: Scope) -> None:
    written = None
    for part in node.named_children:
        if part.type == "variable_declarator":
            _declare_local(context, part, scope, written)
        else:
            written = context.visit(part, scope) or written


def _declare_local(context: Context, declarator: Node, scope: Scope, written: Expr) -> None:
    """`written` is None for `var`."""
    written = with_dimensions(context, written, declarator)
    value = visit_expecting(context, child(declarator, "value"), scope, written)
    if name := child(declarator, "name"):
        scope.names[context.text(name)] = written or bounded(value)


@reads("try_with_resources_statement")
def read_try_with_resources(context: Context, node: Node, scope: Scope) -> None:
    with_resources = scope.block()
    for part in node.named_children:
        context.visit(part, scope if part.type in ("catch_clause", "finally_clause") else with_resources)


@reads("resource")
def read_resource(context: Context, node: Node, scope: Scope) -> None:
    if written := child(node, "type"):
        _declare_local(context, node, scope, context.visit(written, scope))
        resource = scope.names.get(context.text(child(node, "name")))
    else:
        resource = context.visit_operand(node, scope)
    if resource is not None:
        context.imply("try", resource, scope, node)


@reads("catch_formal_parameter")
def read_catch_parameter(context: Context, node: Node, scope: Scope) -> None:
    name, written = read_variable(context, node, scope)
    scope.names[context.text(name)] = written


@reads("enhanced_for_statement")
def read_for_each(context: Context, node: Node, scope: Scope) -> None:
    written = with_dimensions(context, context.visit_field(node, "type", scope), node)
    items, inner = context.visit_field(node, "value", scope), scope.block()
    if items is not None:
        context.imply("for", items, scope, node)
    item = written or bounded(call_member(call_member(items, "iterator"), "next"))
    inner.names[context.text(child(node, "name"))] = item
    context.visit_field(node, "body", inner)


@reads("return_statement")
def read_return(context: Context, node: Node, scope: Scope) -> None:
    for value in parts(node):
        scope.body.returns.append(visit_expecting(context, value, scope, scope.body.expected))


@reads("labeled_statement")
def read_labeled(context: Context, node: Node, scope: Scope) -> None:
    _label, *statements = node.named_children
    for statement in statements:
        context.visit(statement, scope)
