"""Statements, and the locals and local functions that they declare."""

from tree_sitter import Node

from graphd.facts.definitions import LOCAL, NOT_A_TYPE, PRIVATE
from graphd.facts.expressions import Defined, Expr
from graphd.languages.csharp.expressions import assign, element_of, kept, last_value, visit_value
from graphd.languages.csharp.members import read_function
from graphd.languages.csharp.state import Context, Scope
from graphd.languages.csharp.types import visit_type
from graphd.languages.kit import Table, child, first_part, has_token, parts

reads = Table()
reads.blocks("for_statement", "while_statement", "catch_clause", "fixed_statement")
reads.wrappers("arrow_expression_clause")
reads.constants({"comment documentation_comment preproc_if preproc_else preproc_pragma preproc_region": None})


@reads("block")
def read_block(context: Context, node: Node, scope: Scope) -> None:
    visit_block(context, node, scope.block())


def visit_block(context: Context, node: Node, scope: Scope) -> None:
    """Local functions are defined first, since the statements above them can call them."""
    statements = node.named_children
    for statement in statements:
        kind = statement.type
        if kind == "global_statement":
            context.state.is_a_program = True
            statement = first_part(statement) or statement
            kind = statement.type
        if kind == "local_function_statement":
            _define_function(context, statement, scope)
    for statement in statements:
        context.visit(statement, scope)


def _define_function(context: Context, node: Node, scope: Scope) -> int:
    name = child(node, "name") or node
    index = context.define_symbol(name, "function", scope.parent, node, NOT_A_TYPE | LOCAL | PRIVATE)
    scope.names[context.text(name)] = Defined(index)
    context.state.local_functions[node.id] = index
    return index


@reads("local_function_statement")
def read_local_function(context: Context, node: Node, scope: Scope) -> None:
    index = context.state.local_functions.get(node.id) or _define_function(context, node, scope)
    inner, _, body = read_function(context, node, child(node, "name") or node, index, scope)
    context.visit_as(body, inner, inner.body.expected)


@reads("variable_declaration")
def read_locals(context: Context, node: Node, scope: Scope) -> Expr:
    written, held = child(node, "type"), None
    type_, is_inferred = visit_type(context, written, scope), written is not None and written.type == "implicit_type"
    for declarator in node.named_children:
        if declarator.type == "variable_declarator":
            name, held = context.text(child(declarator, "name")), type_
            scope.names[name] = type_
            if declarator.child_count > 2:
                found = visit_value(context, last_value(declarator), scope, type_)
                held = scope.names[name] = kept(context, found, scope) if is_inferred else type_
    return held


@reads("local_declaration_statement", "using_statement")
def read_resources(context: Context, node: Node, scope: Scope) -> None:
    is_using = has_token(node, "using")
    inner, body = scope.block() if node.type == "using_statement" else scope, child(node, "body")
    for part in node.named_children:
        value = context.visit(part, inner)
        if is_using and value is not None and part != body:
            context.imply("await using" if has_token(node, "await") else "using", value, inner, node)


@reads("catch_declaration")
def read_catch(context: Context, node: Node, scope: Scope) -> None:
    scope.names[context.text(child(node, "name"))] = visit_type(context, child(node, "type"), scope)


@reads("foreach_statement")
def read_for_each(context: Context, node: Node, scope: Scope) -> None:
    inner, left = scope.block(), child(node, "left")
    written, items = visit_type(context, child(node, "type"), scope), visit_value(context, child(node, "right"), inner)
    if items is not None:
        context.imply("foreach", items, scope, node)
    item = written or kept(context, element_of(items), scope)
    if left is not None and left.type == "identifier":
        inner.names[context.text(left)] = item
    elif left is not None:
        assign(context, left, item, inner)
    context.visit_field(node, "body", inner)


@reads("return_statement")
def read_return(context: Context, node: Node, scope: Scope) -> None:
    for value in parts(node):
        scope.body.returns.append(context.visit_as(value, scope, scope.body.expected))


@reads("yield_statement")
def read_yield(context: Context, node: Node, scope: Scope) -> None:
    context.visit_as(first_part(node), scope, element_of(scope.body.expected))


@reads("labeled_statement", "goto_statement")
def read_labeled(context: Context, node: Node, scope: Scope) -> None:
    """A label is no name of a member."""
    for part in parts(node)[not has_token(node, "case") :]:
        context.visit(part, scope)
