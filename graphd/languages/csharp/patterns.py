"""Patterns, and the `is` and `switch` that hold them. What a pattern expects is the value that it tests."""

from tree_sitter import Node

from graphd.facts.expressions import ANY_SPACE, VALUES, Expr, InstanceOf, Member
from graphd.languages.csharp.expressions import (
    BOOLEAN,
    assign,
    element_of,
    kept,
    last_value,
    one_of,
    part_of,
    visit_type_or_value,
    visit_value,
)
from graphd.languages.csharp.state import Context, Scope
from graphd.languages.csharp.types import look_up_type, use_type, visit_type
from graphd.languages.kit import MATCH, Table, child, field_parts, first_part, parts

reads = Table()
reads.wrappers("and_pattern", "or_pattern", "negated_pattern", "parenthesized_pattern", "slice_pattern")

_DESIGNATIONS = ("identifier", "parenthesized_variable_designation")


@reads("is_pattern_expression")
def read_is_pattern(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_as(child(node, "pattern"), scope, visit_value(context, child(node, "expression"), scope))
    return BOOLEAN


@reads("is_expression")
def read_is(context: Context, node: Node, scope: Scope) -> Expr:
    visit_value(context, child(node, "left"), scope)
    _visit_type_or_constant(context, child(node, "right"), scope)
    return BOOLEAN


def _visit_type_or_constant(context: Context, node: Node | None, scope: Scope) -> Expr:
    if node is None or node.type != "qualified_name":
        return visit_type_or_value(context, node, scope, ANY_SPACE)
    named = look_up_type(context, node, scope)
    if isinstance(named.target, Member):
        named = named._replace(target=Member(named.target.base, named.text))
    use_type(context, named, scope, MATCH)
    return named.target


@reads("constant_pattern")
def read_constant_pattern(context: Context, node: Node, scope: Scope) -> None:
    """The grammar takes `Point(1, var y)` for a call, and `(1, var y)` for a tuple."""
    written, whole = first_part(node), context.expected(node)
    if written is None or written.type not in ("invocation_expression", "tuple_expression"):
        _visit_type_or_constant(context, written, scope)
        return
    if context.text(function := child(written, "function")) == "nameof":
        context.visit(written, scope)
        return
    if function is not None:
        whole = InstanceOf(_visit_type_or_constant(context, function, scope))
    for position, argument in enumerate(parts(child(written, "arguments") or written)):
        value = last_value(argument)
        if value is not None and value.type == "declaration_expression":
            assign(context, value, part_of(whole, position), scope)
        else:
            _visit_type_or_constant(context, value, scope)


@reads("type_pattern", "declaration_pattern", "var_pattern", "recursive_pattern", "list_pattern")
def read_pattern(context: Context, node: Node, scope: Scope) -> None:
    written = child(node, "type")
    value = visit_type(context, written, scope, MATCH) or kept(context, context.expected(node), scope)
    for part in parts(node):
        if part == written:
            continue
        if part.type in _DESIGNATIONS:
            assign(context, part, value, scope, declares=True)
        elif part.type in ("property_pattern_clause", "positional_pattern_clause"):
            for position, subpattern in enumerate(parts(part)):
                *names, pattern = parts(subpattern) or [subpattern]
                tested = part_of(value, position)
                if names and part.type == "property_pattern_clause":
                    tested = _use_property(context, names[0], value, scope)
                context.visit_as(pattern, scope, tested)
        else:
            context.visit_as(part, scope, value if part.type == "slice_pattern" else element_of(value))


def _use_property(context: Context, path: Node, value: Expr, scope: Scope) -> Expr:
    """As in `{ Customer.Name: "a" }`."""
    names = []
    while inner := child(path, "expression"):
        names.append(child(path, "name") or path)
        path = inner
    for name in (path, *reversed(names)):
        member = Member(value, context.text(name), VALUES)
        context.use(member.name, member, scope, name)
        value = value and kept(context, member, scope)
    return value


@reads("switch_statement")
def read_switch(context: Context, node: Node, scope: Scope) -> None:
    tested, inner = visit_value(context, child(node, "value"), scope), scope.block()
    for part in (part for section in field_parts(node, "body") for part in section.named_children):
        context.visit_as(part, inner, tested if part.type.endswith("pattern") else None)


@reads("switch_expression")
def read_switch_expression(context: Context, node: Node, scope: Scope) -> Expr:
    tested, results = visit_value(context, node.children[0], scope), []
    for arm in node.named_children:
        if arm.type == "switch_expression_arm":
            inner, result = scope.block(), arm.children[-1]
            for part in arm.named_children:
                if part != result:
                    context.visit_as(part, inner, tested)
            results.append(visit_value(context, result, inner, context.expected(node)))
    return kept(context, one_of(results), scope)
