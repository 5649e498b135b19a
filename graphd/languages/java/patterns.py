"""Patterns, and the conditions that bring their variables into scope."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Expr, InstanceOf, Member, Name
from graphd.languages.java.names import component_member
from graphd.languages.java.state import Context, Scope
from graphd.languages.java.types import PRIMITIVES, read_class_type, read_variable, visit_type
from graphd.languages.kit import MATCH, Table, child, filling, parts

reads = Table()

_CONDITIONS: Final = ("parenthesized_expression", "unary_expression", "binary_expression")
_PATTERNS: Final = ("instanceof_expression", "record_pattern", "record_pattern_body", "record_pattern_component")


@reads("instanceof_expression")
def read_instanceof(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "left", scope)
    tested = visit_type(context, child(node, "right") or child(node, "pattern"), scope, MATCH)
    if name := child(node, "name"):
        scope.names[context.text(name)] = tested
    return PRIMITIVES["boolean"]


@reads("type_pattern")
def read_type_pattern(context: Context, node: Node, scope: Scope, inferred: Expr = None) -> None:
    name, written = read_variable(context, node, scope, MATCH)
    scope.names[context.text(name)] = written or inferred


@reads("record_pattern")
def read_record_pattern(context: Context, node: Node, scope: Scope) -> None:
    written = parts(node)
    record = read_class_type(context, written[0], scope, MATCH)
    with_its_components = filling(len(parts(written[-1])))
    if isinstance(record, InstanceOf) and isinstance(record.type, Name | Member):
        context.use(record.type.name, record.type, scope, written[0], with_its_components)
    for position, component in enumerate(parts(written[-1])):
        if component.type == "record_pattern_component":
            read_type_pattern(context, component, scope, inferred=Member(record, component_member(position)))
        else:
            context.visit(component, scope)


@reads("if_statement", "while_statement")
def read_conditional(context: Context, node: Node, scope: Scope) -> None:
    condition = child(node, "condition")
    if condition is None or not context.spells(condition, b"instanceof"):
        context.visit_children(node, scope)
        return
    when_true = scope.block()
    context.visit(condition, when_true)
    negated = _bound_when_false(context, condition)
    when_false = {name: when_true.names.pop(name) for name in negated if name in when_true.names}
    context.visit(child(node, "consequence") or child(node, "body"), when_true)
    # After `if (!(a instanceof Cart cart)) return;`, the rest of the block sees `cart`, as an `else` would.
    scope.names.update(when_false)
    context.visit_field(node, "alternative", scope)


def _bound_when_false(context: Context, condition: Node) -> list[str]:
    """The variables of the patterns that stand under an odd number of `!`."""
    names = []
    waiting = [(condition, False)]
    for node, is_negated in waiting:
        kind = node.type
        if kind in _CONDITIONS:
            waiting += [(operand, is_negated != (kind == "unary_expression")) for operand in node.named_children]
        elif is_negated and kind in _PATTERNS:
            last = node.named_children[-1:]  # A variable or a nested pattern. A record's body has several.
            for part in node.named_children if kind == "record_pattern_body" else last:
                if part.type == "identifier":
                    names.append(context.text(part))
                else:
                    waiting.append((part, True))
    return names
