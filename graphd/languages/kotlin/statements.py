"""Blocks, branches, loops and jumps. Most of them have a value."""

from tree_sitter import Node

from graphd.facts.expressions import CALLABLES, NOTHING, Call, Expr, Lookup, TupleOf
from graphd.languages.kit import Table, bounded, child, covering, has_token, named_in, parts
from graphd.languages.kotlin.calls import apply_operator, select
from graphd.languages.kotlin.casts import narrow, narrowed, narrowing
from graphd.languages.kotlin.expressions import common
from graphd.languages.kotlin.lambdas import bind_variable
from graphd.languages.kotlin.names import CASES
from graphd.languages.kotlin.state import Context, Scope, name_of, part_of, parts_of, value_after
from graphd.languages.kotlin.types import written_type

reads = Table()


@reads("block")
def _block(context: Context, node: Node, scope: Scope) -> Expr:
    inner, value = scope.block(), None
    for statement in parts(node):
        value = context.visit(statement, inner)
    return value


@reads("return_expression", "throw_expression")
def _jump(context: Context, node: Node, scope: Scope) -> Expr:
    label = child(node, "label")
    for part in parts(node):
        if part != label:
            context.visit_as(part, scope, None if label else scope.body.expected)
    return NOTHING


def _jumps(context: Context, branch: Node | None) -> bool:
    while branch is not None and branch.type == "block":
        branch = next(reversed(parts(branch)), None)
    if branch is None:
        return False
    starts = (b"return", b"throw ", b"continue", b"break", b"error(", b"fail(", b"TODO(")
    return context.source.startswith(starts, branch.start_byte)


@reads("if_expression")
def _if(context: Context, node: Node, scope: Scope) -> Expr:
    condition, expected = child(node, "condition"), context.expected(node)
    context.visit(condition, scope)
    otherwise = value_after(node, "else")
    then = next((part for part in parts(node) if part != condition and part != otherwise), None)
    has_tests = condition is not None and context.spells(condition, b"is ")
    if_true, if_false = (narrowing(condition, True), narrowing(condition, False)) if has_tests else ([], [])
    values = [context.visit_as(then, narrowed(context, scope, if_true), expected)]
    if otherwise is not None:
        values.append(context.visit_as(otherwise, narrowed(context, scope, if_false), expected))
    if has_tests:
        narrow(context, scope, if_false if _jumps(context, then) else if_true if _jumps(context, otherwise) else [])
    return common(values) if otherwise is not None else None


@reads("when_expression")
def _when(context: Context, node: Node, scope: Scope) -> Expr:
    inner, expected = scope.block(), context.expected(node)
    head = part_of(node, "when_subject")
    subject = next(reversed(parts(head)), None) if head is not None else None
    value = bounded(context.visit(subject, inner))
    if head is not None and (variable := part_of(head, "variable_declaration")) is not None:
        bind_variable(context, variable, inner, value)
        subject = part_of(variable, "identifier")
    values: list[Expr] = []
    cases: list[tuple[Node, Expr]] = []
    is_open = subject is None
    for entry in parts(node):
        if entry.type != "when_entry":
            context.visit(entry if entry != head else None, inner)
            continue
        conditions, branch = named_in(entry, "condition"), inner.block()
        is_open |= not conditions
        for condition in conditions:
            cases.append((condition, _read_condition(context, condition, inner, value)))
        if len(conditions) == 1 and subject is None:
            narrow(context, branch, narrowing(conditions[0], True))
            narrow(context, inner, narrowing(conditions[0], False))
        elif len(conditions) == 1 and subject is not None and has_token(conditions[0], "is"):
            narrow(context, branch, [(subject, conditions[0].children[-1])])
        values.append(context.visit_as(value_after(entry, "->"), branch, expected))
    if not is_open:
        _note_cases(context, cases, inner, value)
    return common(values)


def _read_condition(context: Context, node: Node, scope: Scope, subject: Expr) -> Expr:
    if node.type == "type_test":
        tested = written_type(context, node, scope)
        return tested if has_token(node, "is") else None
    if node.type == "range_test":
        apply_operator(context, node, scope, context.visit_operand(node, scope), "contains", subject)
        return None
    return context.visit(node, scope)


def _note_cases(context: Context, cases: list[tuple[Node, Expr]], scope: Scope, subject: Expr) -> None:
    """With no `else`, a `when` on an enum or a sealed class has to name every case."""
    if not cases or subject is None or any(value is None for _, value in cases):
        return
    names = [context.text(node).partition("<")[0].replace(".", " ").split()[-1] for node, _ in cases]
    listed = Lookup(CASES, TupleOf((subject, *(value for _, value in cases))), names[0])
    context.use(names[0], listed, scope, cases[0][0], covering(tuple(names)))


@reads("try_expression")
def _try(context: Context, node: Node, scope: Scope) -> Expr:
    values = [(part.type, context.visit(part, scope)) for part in parts(node)]
    return common([value for kind, value in values if kind != "finally_block"])


@reads("catch_block")
def _catch(context: Context, node: Node, scope: Scope) -> Expr:
    inner = scope.block()
    for annotation in parts_of(node, "annotation"):
        context.visit(annotation, inner)
    inner.names[name_of(context, part_of(node, "identifier"))] = written_type(context, node, inner)
    return context.visit(part_of(node, "block"), inner)


@reads("for_statement")
def _for(context: Context, node: Node, scope: Scope) -> None:
    inner, items = scope.block(), value_after(node, "in")
    iterator = apply_operator(context, items or node, scope, bounded(context.visit(items, scope)), "iterator")
    item = None if iterator is None else Call(select(iterator, "next", CALLABLES, scope))
    for part in parts(node):
        if part.type in ("variable_declaration", "multi_variable_declaration"):
            bind_variable(context, part, inner, item)
        elif part != items:
            context.visit(part, inner)


@reads("while_statement")
def _while(context: Context, node: Node, scope: Scope) -> None:
    condition = child(node, "condition")
    context.visit(condition, scope)
    inner = narrowed(context, scope, narrowing(condition, True))
    for part in parts(node):
        context.visit(part if part != condition else None, inner)


@reads("do_while_statement")
def _do_while(context: Context, node: Node, scope: Scope) -> None:
    inner = scope.block()  # The condition sees the body's variables.
    for part in parts(node):
        for statement in parts(part) if part.type == "block" else (part,):
            context.visit(statement, inner)
