"""Switches, with what their labels name and what they have to cover."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import VALUES, Call, Expr, First, Member, Name, either
from graphd.languages.java.state import Context, Scope
from graphd.languages.java.types import PRIMITIVES, look_up_type
from graphd.languages.kit import MATCH, Table, bounded, child, covering, field_parts, parts

reads = Table()

_HOLDING_STATEMENTS: Final = frozenset(
    {"block", "constructor_body", "switch_block_statement_group", "labeled_statement", "if_statement", "for_statement"}
    | {"enhanced_for_statement", "while_statement", "do_statement", "expression_statement", "program"}
)


@reads("switch_expression")
def read_switch(context: Context, node: Node, scope: Scope) -> Expr:
    """Only an arm of the form `case ... -> expression` has a known value."""
    subject = bounded(context.visit_field(node, "condition", scope))
    shared = scope.block()  # by the arms of the form `case ...:`
    values: list[Expr] = []
    labels = []
    for arm in field_parts(node, "body"):
        is_rule = arm.type == "switch_rule"
        inner = scope.block() if is_rule else shared
        for part in parts(arm):
            if part.type == "switch_label":
                labels.append(part)
                _read_label(context, part, subject, inner)
            elif is_rule and part.type == "expression_statement":
                values += context.visit_parts(part, inner)
            elif is_rule and part.type != "block":  # It throws.
                context.visit(part, inner)
            else:
                values.append(context.visit(part, inner))
    if not any(context.bytes_of(label).endswith(b"default") for label in labels):
        _note_coverage(context, node, [case for label in labels for case in parts(label)], subject, scope)
    return bounded(either(*values))


def _read_label(context: Context, label: Node, subject: Expr, scope: Scope) -> None:
    for case in parts(label):
        name = context.text(case)
        if case.type != "identifier":
            context.visit(case, scope)
        elif name != "default" and not scope.declaring(name):
            context.use(name, _constant(name, subject, scope), scope, case, MATCH)


def _constant(name: str, subject: Expr, scope: Scope) -> Expr:
    """A label names a constant of the subject's enum, or else a number or a string."""
    in_scope = Name(name, scope.frame.index, VALUES)
    return in_scope if subject in PRIMITIVES.values() else First((Member(subject, name, VALUES), in_scope))


def _note_coverage(context: Context, switch: Node, cases: list[Node], subject: Expr, scope: Scope) -> None:
    """With no default, a switch has to be exhaustive if it gives a value, or has a case for a pattern or for null."""
    types = [name for case in cases if case.type == "pattern" and (name := _type_in(case))]
    constants = [child(case, "field") or case for case in cases if case.type in ("identifier", "field_access")]
    is_statement = switch.parent is None or switch.parent.type in _HOLDING_STATEMENTS
    if is_statement and not types and not any(case.type == "null_literal" for case in cases):
        return
    if types:
        named = [look_up_type(context, written, scope) for written in types]
        covered = (*(name.text for name in named), *map(context.text, constants))
        context.use(named[0].text, Call(named[0].target, (subject,)), scope, named[0].node, covering(covered))
    elif constants:
        covered = tuple(map(context.text, constants))
        context.use(covered[0], Member(subject, covered[0], VALUES), scope, constants[0], covering(covered))


def _type_in(pattern: Node) -> Node | None:
    """The name of the class that a pattern tests for."""
    for part in (part for kind_of_pattern in parts(pattern) for part in parts(kind_of_pattern)):
        if part.type in ("type_identifier", "scoped_type_identifier", "identifier", "generic_type"):
            return parts(part)[0] if part.type == "generic_type" else part
    return None
