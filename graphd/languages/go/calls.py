"""Calls and conversions."""

from itertools import islice
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import TEST
from graphd.facts.expressions import NOTHING, Call, ClassOf, Expr, Index, InstanceOf, Lambda, Member, Name, builtin
from graphd.languages.go.formatting import PRINTERS, use_printed
from graphd.languages.go.names import (
    BRACKETS,
    as_type,
    is_package_level,
    pointee,
    pointer_to,
    unwrapped,
    visit_name,
    visit_type,
)
from graphd.languages.go.state import Context, Scope, demand, result_types
from graphd.languages.kit import Table, Usage, bounded, calling, child, field_parts, named_in, parts

reads = Table()

CALLS: Final = ("call_expression", "type_conversion_expression")
"""The grammar takes some calls of generic functions for conversions."""
_GIVES_ONE_VALUE: Final = Lambda((), builtin("any"))
_DISCARDING: Final = ("expression_statement", "defer_statement", "go_statement", "type_conversion_expression")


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
    if context.state.demands is not None:
        _demand_of_call(context, function, callee, nodes, arguments, scope)
    if type(callee) is Member and callee.name in PRINTERS:
        use_printed(context, callee, nodes, arguments, scope)
    if callee is None or isinstance(callee, ClassOf):
        return as_type(callee)
    if context.source.startswith(b"(*", function.start_byte) and function.type in BRACKETS:
        return pointer_to(Call(callee))  # most likely the conversion `(*T)(value)`
    if isinstance(callee, Name) and arguments:
        if callee.name in ("new", "make") and arguments[0] != NOTHING:
            return pointer_to(as_type(arguments[0])) if callee.name == "new" else as_type(arguments[0])
        if callee.name == "append":
            return arguments[0]
    if not _may_be_generic(context, callee):  # Then its result does not depend on its arguments.
        return Call(callee, type_arguments=type_arguments)
    if isinstance(callee, Index):
        type_arguments = callee.arguments
    elif isinstance(callee, Member) and callee.name in ("Run", "Suite") and arguments:
        _note_suite(context, pointee(arguments[-1]), scope)
    if nodes and nodes[-1].type == "variadic_argument":
        arguments[-1] = Index(arguments[-1])
    kept = tuple([argument if argument is NOTHING else bounded(argument) for argument in arguments])
    return Call(callee, kept, type_arguments=type_arguments)


def _usage(arguments: list[Node]) -> Usage:
    if arguments and arguments[-1].type == "variadic_argument":
        return calling(len(arguments) - 1, spreads=True)
    return calling(0, spreads=True) if _is_one_call(arguments) else calling(len(arguments))


def _is_one_call(arguments: list[Node]) -> bool:
    """`f(g())` passes all the results of `g`."""
    return len(arguments) == 1 and unwrapped(arguments[0]).type in CALLS


def _demand_of_call(
    context: Context, function: Node, callee: Expr, nodes: list[Node], arguments: list[Expr], scope: Scope
) -> None:
    name = child(function, "field") or function
    if (call := context.finder.parent(function)) is not None and (count := _results_taken(context, call, scope)):
        demand(context, "unpack", name, scope, callee, number=count)
    is_spread = bool(nodes) and nodes[-1].type == "variadic_argument"
    if not (is_spread or _is_one_call(nodes)):
        demand(context, "call", name, scope, callee, number=len(nodes))
    elif is_spread:
        demand(context, "spread", name, scope, callee, number=len(nodes))
    else:
        only = pointee(arguments[0])
        # A conversion, and a call of `new`, `make` or `append`, has been replaced by the one value that it gives.
        inner = only.callee if isinstance(only, Call) else None if only is None else _GIVES_ONE_VALUE
        demand(context, "forward", name, scope, inner, callee)
    for position in range(len(nodes) - is_spread):
        if callee != Name("append"):
            demand(context, "pass", nodes[position], scope, arguments[position], callee, position)
        elif position:
            demand(context, "convert", nodes[position], scope, arguments[position], Index(arguments[0]))


def _results_taken(context: Context, call: Node, scope: Scope) -> int:
    """How many values the code around a call takes from it. Zero if any number will do, or a callee decides."""
    around = context.finder.parent(call)
    while around is not None and around.type in BRACKETS:
        around = context.finder.parent(around)
    if around is None or around.type in _DISCARDING:
        return 0
    if around.type not in ("argument_list", "expression_list") or _has_several_parts(around):
        return 1
    statement = context.finder.parent(around)
    if statement is None or around.type == "argument_list":
        return 0
    if statement.type == "return_statement":
        return len(result_types(scope))
    if statement.type in ("short_var_declaration", "assignment_statement"):
        return len(field_parts(statement, "left"))
    return len(named_in(statement, "name")) or 1


def _has_several_parts(listed: Node) -> bool:
    following = map(listed.named_child, range(listed.named_child_count))
    return len([*islice((part for part in following if part and (not part.is_extra or part.is_error)), 2)]) > 1


def _may_be_generic(context: Context, callee: Expr) -> bool:
    if not is_package_level(callee):
        return False
    return not isinstance(callee, Member) or callee.base not in context.state.packages_without_generics


def _note_suite(context: Context, suite: Expr, scope: Scope) -> None:
    """A test that calls `suite.Run(t, new(Rows))` is the one that runs the test methods of `Rows`."""
    runner = context.facts[scope.holder]
    if runner.flags & TEST and isinstance(suite, InstanceOf) and isinstance(suite.type, Name):
        context.state.notes["suites"].setdefault(suite.type.name, runner.name)
