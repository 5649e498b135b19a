"""Calls, conversions and composite literals."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import TEST
from graphd.facts.expressions import NOTHING, Call, ClassOf, Expr, First, Index, InstanceOf, Member, Name, Unwrap
from graphd.languages.go.names import as_type, is_package_level, unwrapped, visit_name, visit_type
from graphd.languages.go.state import Context, Scope
from graphd.languages.go.vocabulary import KEY, KEYED_BY_VALUES, is_exported
from graphd.languages.kit import Table, Usage, bounded, calling, child, constructing, field_parts, parts

reads = Table()

CALLS: Final = ("call_expression", "type_conversion_expression")
"""The grammar takes some calls of generic functions for conversions."""


@reads("call_expression")
def read_call(context: Context, node: Node, scope: Scope) -> Expr:
    children = node.named_children
    type_arguments: tuple[Expr, ...] = ()
    if len(children) > 2:
        type_arguments = tuple([visit_type(context, part, scope) for part in field_parts(node, "type_arguments")])
    return _call(context, children[0], parts(children[-1]), type_arguments, scope)


@reads("type_conversion_expression")
def read_conversion(context: Context, node: Node, scope: Scope) -> Expr:
    function, *arguments = parts(node)
    return _call(context, function, arguments, (), scope)


def _call(context: Context, function: Node, nodes: list[Node], type_arguments: tuple[Expr, ...], scope: Scope) -> Expr:
    callee = visit_name(context, function, scope, _usage(nodes))
    arguments = [context.visit(argument, scope) for argument in nodes]
    if callee is None or isinstance(callee, ClassOf):
        return as_type(callee)
    if isinstance(callee, Name) and arguments:
        if callee.name in ("new", "make") and arguments[0] != NOTHING:
            return as_type(arguments[0])
        if callee.name == "append":
            return arguments[0]
    if not _may_be_generic(context, callee):  # Then its result does not depend on its arguments.
        return Call(callee, type_arguments=type_arguments)
    if isinstance(callee, Index):
        type_arguments = callee.arguments
    elif isinstance(callee, Member) and callee.name in ("Run", "Suite") and arguments:
        _note_suite(context, arguments[-1], scope)
    if nodes and nodes[-1].type == "variadic_argument":
        arguments[-1] = Index(arguments[-1])
    kept = tuple([argument if argument is NOTHING else bounded(argument) for argument in arguments])
    return Call(callee, kept, type_arguments=type_arguments)


def _usage(arguments: list[Node]) -> Usage:
    if arguments and arguments[-1].type == "variadic_argument":
        return calling(len(arguments) - 1, spreads=True)
    if len(arguments) == 1 and unwrapped(arguments[0]).type in CALLS:  # `f(g())` passes all the results of `g`.
        return calling(0, spreads=True)
    return calling(len(arguments))


def _may_be_generic(context: Context, callee: Expr) -> bool:
    if not is_package_level(callee):
        return False
    return not isinstance(callee, Member) or callee.base not in context.state.packages_without_generics


def _note_suite(context: Context, suite: Expr, scope: Scope) -> None:
    """A test that calls `suite.Run(t, new(Rows))` is the one that runs the test methods of `Rows`."""
    runner = context.facts[scope.holder]
    if runner.flags & TEST and isinstance(suite, InstanceOf) and isinstance(suite.type, Name):
        context.state.notes["suites"].setdefault(suite.type.name, runner.name)


@reads("composite_literal")
def read_composite_literal(context: Context, node: Node, scope: Scope) -> Expr:
    literal_type = as_type(visit_name(context, child(node, "type"), scope, constructing()))
    if body := child(node, "body"):
        _read_elements(context, body, literal_type, scope)
    return literal_type


def _read_elements(context: Context, outermost: Node, outermost_type: Expr, scope: Scope) -> None:
    """The literals inside a literal may leave out their types. They can nest too deep for recursion."""
    waiting = [(outermost, outermost_type)]
    while waiting:
        body, body_type = waiting.pop()
        for element in body.named_children:
            is_keyed = element.type == "keyed_element"
            for position, side in enumerate(parts(element) if is_keyed else [element]):
                is_key = is_keyed and position == 0
                for value in side.named_children:
                    if value.type == "literal_value":
                        inner_type = Member(body_type, KEY) if is_key else Index(body_type)
                        waiting.append((value, None if body_type is None else bounded(inner_type)))
                    elif is_key and value.type == "identifier":
                        _read_key(context, value, body_type, scope)
                    else:
                        context.visit(value, scope)


def _read_key(context: Context, node: Node, literal_type: Expr, scope: Scope) -> None:
    """A name before a colon is a field in a struct's literal, but a constant or a variable in any other."""
    name = context.text(node)
    if literal_type is None or scope.declaring(name):
        return
    is_from_another_package = isinstance(literal_type, InstanceOf) and isinstance(literal_type.type, Member)
    target: Expr = Name(name)
    if is_exported(name) or not is_from_another_package:
        # For a struct the first option is known, which hides the name. It leads to no definition.
        target = First((Unwrap(literal_type, KEYED_BY_VALUES), target))
    context.use(name, target, scope, node)
