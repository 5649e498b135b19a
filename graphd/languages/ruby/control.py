"""Branches, loops, patterns and operators: what each evaluates to, and what the locals hold after it."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, InstanceOf, Lookup, builtin, either, options_of
from graphd.languages import kit
from graphd.languages.kit.history import Point
from graphd.languages.ruby.state import Context, Scope, within
from graphd.languages.ruby.variables import assign, operate, read_constant
from graphd.languages.ruby.vocabulary import ITEM, OPERATORS

_ASSIGNED: Final = re.compile(rb"(?<![\w.@])(@*+\w++(?:, *+[*@]*+\w++){0,8}+)[ \t]*+[-+*|&]{0,2}+=(?![=~>])")
_TYPE_TEST: Final = re.compile(rb"(\w+)\.(?:is_a|kind_of|instance_of)\?[ (][\w:]+\)?")
_WORD: Final = re.compile(r"\w+[?!]?")
_CONSTANTS: Final = ("constant", "scope_resolution")
_RESCUES_ABSENCE: Final = re.compile(rb"\b(?:NoMethodError|NameError)\b")

reads = kit.Table()


@reads("then", "else", "block_body", "parenthesized_statements", "do", "interpolation", "in")
def _sequence(context: Context, node: Node, scope: Scope) -> Expr:
    value: Expr = NOTHING
    for part in node.named_children:
        if part.is_extra:  # a comment, or the text of a heredoc
            context.visit(part, scope)
        else:
            value = context.visit(part, scope)
    return value


@reads("body_statement", "begin")
def _guarded(context: Context, node: Node, scope: Scope) -> Expr:
    parts = node.named_children
    if not any(part.type in ("rescue", "ensure") for part in parts[-3:]):
        return _sequence(context, node, scope)
    flow, inner = scope.frame.flow, scope
    rescues = [part for part in parts if part.type == "rescue"]
    if any(_RESCUES_ABSENCE.search(context.bytes_of(kit.child(part, "exceptions"))) for part in rescues):
        inner = within(scope, replace(scope.frame, may_fail=True))
    before, value = flow.snapshot(), None
    for part in parts:
        if part.type not in ("rescue", "ensure"):
            held = context.visit(part, inner)
            value = value if part.is_extra else held
    ends: list[Point] = []
    flow.end_branch(ends)
    flow.join([before, flow.snapshot()])  # the body may have been left anywhere
    interrupted = flow.snapshot()
    for part in rescues:
        flow.resume(interrupted)
        value = either(value, _rescue(context, part, scope))
        flow.end_branch(ends)
    flow.join(ends or [interrupted])
    for part in parts:
        if part.type == "ensure":
            context.visit_children(part, scope)
    return value


def _rescue(context: Context, node: Node, scope: Scope) -> Expr:
    classes = [context.visit(part, scope) for part in kit.field_parts(node, "exceptions")]
    for name in kit.field_parts(node, "variable"):
        assign(
            context, name, either(*[kind and InstanceOf(kind) for kind in classes]) if classes else None, scope, name
        )
    return context.visit_field(node, "body", scope)


@reads("rescue_modifier")
def _rescue_modifier(context: Context, node: Node, scope: Scope) -> Expr:
    value = context.visit_field(node, "body", within(scope, replace(scope.frame, may_fail=True)))
    return either(value, _branches(context, [(kit.child(node, "handler"), {}), (None, {})], scope))


def _branches(context: Context, branches: Iterable[tuple[Node | None, dict[str, Expr]]], scope: Scope) -> Expr:
    """One of them runs. Each comes with what is known in it."""
    flow = scope.frame.flow
    before, values = flow.snapshot(), []
    ends: list[Point] = []
    for node, known in branches:
        flow.resume(before)
        unnarrowed = {name: flow.values[name] for name in known}
        flow.narrow(known)
        value = NOTHING if node is None else context.visit(node, scope)
        if flow.is_reachable:
            values.append(value)
            flow.narrow({name: unnarrowed[name] for name in known if flow.values.get(name) is known[name]})
            ends.append(flow.snapshot())
    flow.join(ends)
    return kit.bounded(either(*values)) if len(values) > 1 else either(*values)


@reads("if", "elsif", "unless", "conditional", "if_modifier", "unless_modifier")
def _conditional(context: Context, node: Node, scope: Scope) -> Expr:
    condition = kit.child(node, "condition")
    context.visit(condition, scope)
    first, second = kit.child(node, "consequence") or kit.child(node, "body"), kit.child(node, "alternative")
    if node.type.startswith("unless"):
        first, second = second, first
    return _branches(context, [(first, _shown_by(context, condition, scope)), (second, {})], scope)


def _shown_by(context: Context, condition: Node | None, scope: Scope) -> dict[str, Expr]:
    """That a local is of a class, by `item.is_a?(Cart)`."""
    if condition is None or condition.type != "call" or not (test := _TYPE_TEST.fullmatch(context.bytes_of(condition))):
        return {}
    return _narrowed(context, test[1].decode(), kit.field_parts(condition, "arguments"), scope)


def _narrowed(context: Context, local: str, classes: list[Node], scope: Scope) -> dict[str, Expr]:
    is_unknown = None in options_of(scope.frame.flow.values.get(local, NOTHING))
    if not (is_unknown and classes and all(node.type in _CONSTANTS for node in classes)):
        return {}
    with context.facts.uses.muted():
        return {local: either(*[InstanceOf(read_constant(context, node, scope)) for node in classes])}


@reads("case", "case_match")
def _case(context: Context, node: Node, scope: Scope) -> Expr:
    subject = kit.child(node, "value")
    context.visit(subject, scope)
    branches: list[tuple[Node | None, dict[str, Expr]]] = []
    otherwise = None
    for part in node.named_children:
        if part.type == "when":
            tests = [test for pattern in kit.named_in(part, "pattern") for test in kit.parts(pattern)]
            for test in tests:
                context.visit(test, scope)
            branches.append((kit.child(part, "body"), _narrowed(context, context.text(subject), tests, scope)))
        elif part.type == "else":
            otherwise = part
        elif part != subject:
            branches.append((part, {}))
    return _branches(context, [*branches, (otherwise, {})], scope)


@reads("in_clause", "match_pattern", "test_pattern")
def _match(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "value", scope)
    waiting = kit.named_in(node, "pattern")
    for part in waiting:
        if part.type == "identifier" or (part.type == "hash_key_symbol" and part.next_named_sibling is None):
            scope.frame.flow.put(context.text(part), None)
        if part.type.endswith(("_pattern", "_parameter")) and "reference" not in part.type:
            waiting += part.named_children
        else:
            context.visit(part, scope)
    context.visit_field(node, "guard", scope)
    return context.visit_field(node, "body", scope)


def loosen(context: Context, node: Node, scope: Scope) -> None:
    """Code that may run many times, or later, may find in a variable what it assigns further down."""
    flow = scope.frame.flow
    if not flow.values:
        return
    assigned = _assignments(context)
    for _, name in assigned[bisect_left(assigned, (node.start_byte,)) : bisect_left(assigned, (node.end_byte,))]:
        flow.forget(f".{name}")
        if name in flow.values:
            flow.put(name, either(flow.values[name], None))


def _assignments(context: Context) -> list[tuple[int, str]]:
    """Where in the file a name looks as if it is assigned, in order."""
    if context.state.assignments is None:
        context.state.assignments = [
            (match.start(), context.texts[name.strip(b" *")])
            for match in _ASSIGNED.finditer(context.source)
            for name in match[1].split(b",")
        ]
    return context.state.assignments


@reads("while", "until", "while_modifier", "until_modifier", "for")
def _loop(context: Context, node: Node, scope: Scope) -> Expr:
    loosen(context, node, scope)
    context.visit_field(node, "condition", scope)
    if (variable := kit.child(node, "pattern")) is not None:
        items = context.visit_field(node, "value", scope)
        assign(context, variable, items and Lookup(ITEM, items, ""), scope, variable)
    _branches(context, [(kit.child(node, "body"), {}), (None, {})], scope)
    return None


@reads("return", "next", "break")
def _leave(context: Context, node: Node, scope: Scope) -> Expr:
    given = kit.first_part(node)
    values = [] if given is None else context.visit_parts(given, scope)
    if node.type == "return":
        scope.body.returns.append(builtin("Array") if len(values) > 1 else either(*values))
        scope.frame.flow.stop()
    return NOTHING


@reads("binary")
def _binary(context: Context, node: Node, scope: Scope) -> Expr:
    left, sign = context.visit_field(node, "left", scope), kit.child(node, "operator")
    operator, right = context.text(sign), kit.child(node, "right")
    if operator in ("&&", "and", "||", "or"):
        known = _shown_by(context, kit.child(node, "left"), scope) if operator in ("&&", "and") else {}
        value = _branches(context, [(right, known), (None, {})], scope)
        return value if operator in ("&&", "and") else kit.bounded(either(left, value))
    context.visit(right, scope)
    return operate(context, operator, left, scope, sign) if sign is not None and operator in OPERATORS else None


@reads("unary")
def _unary(context: Context, node: Node, scope: Scope) -> Expr:
    operator, operand = context.text(kit.child(node, "operator")), kit.child(node, "operand")
    if operator == "defined?":
        context.state.probed.update(_WORD.findall(context.text(operand)))
    value = context.visit(operand, scope)
    if operator in ("-", "+", "~"):
        return operate(context, operator if operator == "~" else f"{operator}@", value, scope, node)
    return NOTHING


@reads("element_reference")
def _element(context: Context, node: Node, scope: Scope) -> Expr:
    return operate(context, "[]", context.visit_operand(node, scope), scope, node)
