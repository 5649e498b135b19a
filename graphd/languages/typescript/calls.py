"""Calls and `new`."""

from functools import partial
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    PRELUDE,
    VALUES,
    Call,
    ClassOf,
    Expected,
    Expr,
    First,
    Import,
    InstanceOf,
    Lookup,
    Member,
    Name,
    RecordOf,
    This,
    TupleOf,
    builtin,
)
from graphd.facts.names import words
from graphd.facts.sites import CallShape
from graphd.languages.kit import IMPORT, Table, Usage, child, constructing, first_part, parts
from graphd.languages.typescript.blocks import BLOCK_START, read_test_block
from graphd.languages.typescript.conventions import CALLED, key_of
from graphd.languages.typescript.exports import export_described
from graphd.languages.typescript.expressions import call_usage, visit_used
from graphd.languages.typescript.literals import use_held_literal
from graphd.languages.typescript.loaders import use_computed_import
from graphd.languages.typescript.names import use_whole_module
from graphd.languages.typescript.nodes import FUNCTIONS, loaded_specifier, may_define, parent_kind, path_of, unwrapped
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.tags import use_given_text
from graphd.languages.typescript.types import type_arguments
from graphd.languages.typescript.values import STRING, apply, awaited, joined, required, shared

reads = Table()

_MAY_CARRY_FUNCTIONS: Final = words(
    b"object array ternary_expression binary_expression parenthesized_expression call_expression new_expression"
)
_ASSERTIONS: Final = words(
    b"toBe toEqual toStrictEqual toMatchObject toHaveBeenCalledWith toContainEqual equal eql deepEqual deepStrictEqual"
)
_SELECTING: Final = frozenset({"filter", "find", "findLast"})
_OBJECT_ASSIGN: Final = Member(Name("Object", PRELUDE, VALUES), "assign", VALUES)
_DEFINE_PROPERTY: Final = Member(Name("Object", PRELUDE, VALUES), "defineProperty", VALUES)
_PROMISE_ALL: Final = Member(Name("Promise", PRELUDE, VALUES), "all", VALUES)
_MAY_BE_LITERALS: Final = frozenset({"object", "array", "ternary_expression", "identifier", "string"})


@reads("call_expression")
def _call(context: Context, node: Node, scope: Scope) -> Expr:
    if (start := BLOCK_START.match(context.source, node.start_byte)) and read_test_block(context, node, start, scope):
        return None
    function, listed = child(node, "function"), child(node, "arguments")
    if function is None or listed is None:
        return None
    kind = function.type
    may_load = context.source.startswith((b"require", b"import"), node.start_byte)
    if may_load and (specifier := loaded_specifier(context, node)) is not None:
        return _load(context, node, specifier, scope, is_dynamic=kind == "import")
    arguments = _arguments(listed)
    if may_load:
        use_computed_import(context, function, arguments, scope)
    usage = call_usage(listed, arguments)
    if kind == "super":
        name, callee = context.state.superclasses.get(scope.frame.class_index, ("", None))
        if name:
            context.use(name, callee, scope, function, usage)
    else:
        callee = visit_used(context, function, scope, usage)
        if type(callee) is InstanceOf and kind == "identifier":
            _use_called_local(context, function, callee, usage.shape, scope)
        elif may_load and (specifier := loaded_specifier(context, function)) is not None:  # `require("x")()`
            context.use(key_of(specifier), callee, scope, function, usage)
    if isinstance(callee, Member):
        if arguments and callee.name in _SELECTING:
            context.state.selectors.add(arguments[0].id)
        elif callee == _OBJECT_ASSIGN:
            context.state.merged.update(argument.id for argument in arguments)
        elif callee == _DEFINE_PROPERTY:
            export_described(context, arguments, scope)
    call = _result(context, callee, node, arguments, scope)
    if call is not None and isinstance(callee, Member) and (special := _built_in_result(context, callee, call)):
        return special
    return awaited(call) if kind == "await_expression" else call


def _use_called_local(context: Context, local: Node, held: InstanceOf, shape: CallShape | None, scope: Scope) -> None:
    """The call is indexed under the name of the local's type."""
    if isinstance(held.type, Name | Member) and not context.state.is_javascript:
        context.use(held.type.name, Lookup(CALLED, held, ""), scope, local, Usage("references", "call", shape))


def _arguments(listed: Node | None) -> list[Node]:
    if listed is None or listed.end_byte - listed.start_byte == len("()"):
        return []
    return parts(listed) if listed.type == "arguments" else [listed]  # a tagged template


def _load(context: Context, node: Node, specifier: str, scope: Scope, is_dynamic: bool) -> Expr:
    module = Import(specifier) if is_dynamic else required(specifier)
    context.use(key_of(specifier), module, scope, node, IMPORT)
    place = parent_kind(context, node)
    is_returned = place in ("arrow_function", "return_statement")
    if is_dynamic and is_returned:  # as lazy components and routes are loaded
        context.use(key_of(specifier), Member(module, "default"), scope, node)
    if is_returned or place in ("arguments", "pair", "array"):
        use_whole_module(context, specifier, node, scope)
    return builtin("Promise", module) if is_dynamic else module


def _built_in_result(context: Context, callee: Member, call: Call) -> Expr:
    """The results that the library's stubs have no way to say."""
    name = callee.name
    if name in ("call", "apply", "bind"):
        function = shared(context, callee.base)
        return First((Call(Member(function, name)), function if name == "bind" else Call(function)))
    if name == "assign" and callee == _OBJECT_ASSIGN:
        return joined(*call.arguments)
    if name == "all" and callee == _PROMISE_ALL and call.arguments and isinstance(call.arguments[0], TupleOf):
        return builtin("Promise", TupleOf(tuple(map(awaited, call.arguments[0].items))))
    return None


@reads("new_expression")
def _new(context: Context, node: Node, scope: Scope) -> Expr:
    constructor, listed = child(node, "constructor"), child(node, "arguments")
    if constructor is None:
        return None
    arguments = _arguments(listed)
    if isinstance(scope.frame.this, This) and path_of(context, unwrapped(constructor)) == b"this.constructor":
        callee: Expr = ClassOf(scope.frame.this)
    else:
        callee = visit_used(context, constructor, scope, constructing(call_usage(listed, arguments).shape))
    return _result(context, callee, node, arguments, scope)


def _result(context: Context, callee: Expr, node: Node, arguments: list[Node], scope: Scope) -> Call | None:
    """Arguments that hold functions are visited last, as the others say what their parameters are."""
    types = type_arguments(context, node, scope)
    values: list[Expr] = []
    callbacks: dict[int, Node] = {}
    for argument in arguments:
        kind = argument.type
        if callee is not None and (
            kind in FUNCTIONS or (kind in _MAY_CARRY_FUNCTIONS and may_define(context, argument))
        ):
            callbacks[len(values)] = argument
            values.append(None)
        elif kind in _MAY_BE_LITERALS and callee is not None:
            values.append(_argument(context, argument, scope, callee, types, len(values), len(arguments)))
        elif kind == "spread_element":
            apply(context, "for of", context.visit(first_part(argument), scope), scope, argument)
            values.append(None)
        else:
            values.append(context.visit(argument, scope))
    if callee is None:
        return None
    has_more = bool(arguments) and arguments[-1].type == "spread_element"
    passed = tuple(values[:-1] if has_more else values)
    if callbacks:
        callee = shared(context, callee)
        known = Call(callee, passed, (), types, shared(context, context.expected(node)), has_more)
        passed = context.visit_callbacks(known, callbacks, scope, keep=partial(shared, context))
    return Call(callee, passed, (), types, None, has_more)


def _argument(
    context: Context, node: Node, scope: Scope, callee: Expr, types: tuple[Expr, ...], position: int, count: int
) -> Expr:
    """Visit an argument that may be a literal of the parameter's type."""

    def expected() -> Expr:
        return (
            None if _expects_nothing_of_ours(callee) else Expected(Call(callee, (None,) * count, (), types), position)
        )

    if node.type == "string":
        if _is_plainly_named(callee):
            use_given_text(context, node, expected(), scope)
        return STRING
    if node.type != "identifier":
        return context.visit_as(node, scope, expected() if context.spells(node, b"{") else None)
    value = context.visit(node, scope)
    if isinstance(value, RecordOf):
        use_held_literal(context, node, value, scope, expected())
    return value


def _is_plainly_named(callee: Expr) -> bool:
    """Strings are the commonest arguments, and a site for each call in a chain would repeat the whole chain."""
    return isinstance(callee, Name) or (
        isinstance(callee, Member) and isinstance(callee.base, Name | This | InstanceOf)
    )


def _expects_nothing_of_ours(callee: Expr) -> bool:
    """Whether it is the runtime's own, as `JSON.stringify` is, or a test's assertion, as `expect(x).toEqual` is."""
    if isinstance(callee, First):
        return isinstance(name := callee.options[-1], Name) and name.name in ("fetch", "Request", "Response", "Headers")
    if not isinstance(callee, Member):
        return False
    return (isinstance(callee.base, Name) and callee.base.scope == PRELUDE) or callee.name in _ASSERTIONS
