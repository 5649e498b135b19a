"""Blocks, bindings, assignments and the flow of control."""

from tree_sitter import Node

from graphd.facts.expressions import Expr, member_of
from graphd.languages.kit import READ, WRITE, Table, bounded, child, field_parts, first_part, parts
from graphd.languages.kit.context import MAX_DEPTH
from graphd.languages.rust.coverage import record_coverage
from graphd.languages.rust.items import declare_block_items
from graphd.languages.rust.operators import apply, apply_binary
from graphd.languages.rust.paths import local_at, visit_with_usage
from graphd.languages.rust.patterns import bind
from graphd.languages.rust.state import TERMS, Context, Scope
from graphd.languages.rust.types import list_items
from graphd.languages.rust.values import UNIT, any_branch, first_distinct, has_holes, is_vague, standard, tuple_of

reads = Table()
reads.constants({"label line_comment block_comment": None})
reads.blocks("while_expression")


@reads("block")
def _block(context: Context, node: Node, scope: Scope) -> Expr:
    inner = scope.block()
    statements = declare_block_items(context, parts(node), inner)
    if not statements:
        return None
    last = statements.pop()
    for statement in statements:
        context.visit(statement, inner)
    # An `if` or a `match` at the end is parsed as a statement, although it is the block's value.
    if last.type == "expression_statement" and last.child_count == 1:
        last = last.children[0]
    return context.visit_as(last, inner, context.expected(node))


@reads("let_declaration")
def _let(context: Context, node: Node, scope: Scope) -> None:
    pattern, declared = child(node, "pattern"), context.visit(child(node, "type"), scope)
    value = context.visit_as(child(node, "value"), scope, declared)
    if (otherwise := child(node, "alternative")) is not None:
        context.visit(otherwise, scope)
    elif pattern is not None and pattern.type.endswith("struct_pattern") and not scope.frame.is_opaque:
        record_coverage(context, [pattern], scope)
    if not has_holes(declared):
        bind(context, pattern, declared, scope)
        return
    bind(context, pattern, first_distinct(bounded(value), declared), scope)
    if is_vague(value) and (local := local_at(context, pattern, scope)):
        local.is_open = True


@reads("let_condition")
def _let_condition(context: Context, node: Node, scope: Scope) -> None:
    bind(context, child(node, "pattern"), context.visit_field(node, "value", scope), scope)


@reads("assignment_expression")
def _assignment(context: Context, node: Node, scope: Scope) -> Expr:
    left = child(node, "left")
    value = context.visit_as(child(node, "right"), scope, _visit_target(context, left, scope))
    local = local_at(context, left, scope)
    if local is not None and local.is_open and (local.value is None or not is_vague(value)):
        local.value, local.is_open = bounded(first_distinct(value, local.value)), is_vague(value)
    return UNIT


@reads("compound_assignment_expr")
def _compound_assignment(context: Context, node: Node, scope: Scope) -> None:
    left = child(node, "left")
    operands = [visit_with_usage(context, part, scope, WRITE if part == left else READ) for part in parts(node)]
    if len(operands) == 2 and (operator := child(node, "operator")) is not None:
        apply_binary(context, operator.type, operands[0], operands[1], scope, operator)


def _visit_target(context: Context, target: Node | None, scope: Scope, depth: int = 0) -> Expr:
    """Visit what is assigned to, which may be a tuple or an array of targets, and return its type."""
    if target is None or target.type not in ("tuple_expression", "array_expression") or depth > MAX_DEPTH:
        return visit_with_usage(context, target, scope, WRITE)
    items = [_visit_target(context, item, scope, depth + 1) for item in list_items(target)]
    return tuple_of(items) if target.type == "tuple_expression" else standard("Slice", any_branch(items))


@reads("if_expression")
def _if(context: Context, node: Node, scope: Scope) -> Expr:
    expected, values = context.expected(node), []
    branch: Node | None = node
    while branch is not None and branch.type == "if_expression":
        inner = scope.block()
        context.visit(child(branch, "condition"), inner)
        values.append(context.visit_as(child(branch, "consequence"), inner, expected))
        otherwise = child(branch, "alternative")
        branch = None if otherwise is None else first_part(otherwise)
    return None if branch is None else any_branch([*values, context.visit_as(branch, scope, expected)])


@reads("match_expression")
def _match(context: Context, node: Node, scope: Scope) -> Expr:
    expected, values, unguarded = context.expected(node), [], []
    # `matches!` is read as a match, whose closing brace lies beyond the file.
    is_exhaustive = not (node.has_error or scope.frame.is_template) and node.end_byte <= len(context.source)
    subject = bounded(context.visit_field(node, "value", scope))
    for arm in field_parts(node, "body"):
        inner = scope.block()
        if (guarded := child(arm, "pattern")) is None:
            context.visit(arm, inner)
            is_exhaustive = False
            continue
        bind(context, next(iter(guarded.children), None), subject, inner)
        if (guard := child(guarded, "condition")) is None:
            unguarded += guarded.children[:1]
        context.visit(guard, inner)
        values.append(context.visit_as(child(arm, "value"), inner, expected))
    if is_exhaustive:
        record_coverage(context, unguarded, scope)
    return any_branch(values)


@reads("for_expression")
def _for(context: Context, node: Node, scope: Scope) -> None:
    items, inner = context.visit_field(node, "value", scope), scope.block()
    apply(context, "for", items, scope, node)
    bind(context, child(node, "pattern"), member_of(items, "__each", TERMS), inner)
    context.visit_field(node, "body", inner)


@reads("return_expression")
def _return(context: Context, node: Node, scope: Scope) -> None:
    for value in node.named_children:
        context.visit_as(value, scope, scope.body.expected)
