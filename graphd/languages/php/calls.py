"""Calls and `new`."""

import re
from typing import Final, NamedTuple

from tree_sitter import Node

from graphd.facts.definitions import ONLY_A_VALUE, OPTIONAL
from graphd.facts.expressions import CALLABLES, FILE, NOTHING, Call, Expr, Member, This, first_known
from graphd.facts.names import words
from graphd.languages import kit
from graphd.languages.php import conditions, pest
from graphd.languages.php.names import NAME_KINDS, class_at, constant_or_function, is_own
from graphd.languages.php.state import Context, Scope
from graphd.languages.php.types import instance_of
from graphd.languages.php.vocabulary import declared_as

_CLOSURES: Final = ("anonymous_function", "arrow_function")
_AS_A_VALUE: Final = kit.Usage("references", "read")
"""For `name(...)`, which makes a closure. It is not `kit.READ` itself, which would read a constant."""
_SHORT_BYTES: Final = 160
"""The expression of a call that is no longer than this needs no check of its size."""
_MOCKS: Final = words(b"createMock createStub createPartialMock createConfiguredMock getMockForAbstractClass")
"""PHPUnit's. Each gives an instance of the class that it is passed, as a container's `_RESOLVERS` do."""
_RESOLVERS: Final = ("get", "make")
_CONTAINER: Final = re.compile(rb"(?:[cC]ontainer|\bapp)(?:\(\))?\Z")
_OPERATIONS: Final = {"count": "count", "json_encode": "json"}

reads = kit.Table()


class Arguments(NamedTuple):
    usage: kit.Usage
    values: tuple[Expr, ...] = ()
    callbacks: dict[int, Node] | None = None
    """The closures that are yet to be read, since the callee gives their parameters types."""


_NO_ARGUMENTS: Final = Arguments(kit.calling(0))


def read_arguments(context: Context, listed: Node | None, scope: Scope, postpones: bool = False) -> Arguments:
    if listed is None or not listed.named_child_count:
        return _NO_ARGUMENTS
    values: list[Expr] = []
    keywords: list[str] = []
    callbacks: dict[int, Node] = {}
    spreads = False
    for argument in listed.named_children:
        count = argument.named_child_count
        if argument.type == "variadic_placeholder":
            return Arguments(_AS_A_VALUE)
        if not count or (node := argument.named_child(count - 1)) is None:
            continue
        if count > 1 and (keyword := kit.child(argument, "name")):
            keywords.append(context.text(keyword))
        if (kind := node.type) == "variadic_unpacking":
            spreads = True
            context.visit(node, scope)
        elif postpones and kind in _CLOSURES and _has_untyped_parameter(node):
            callbacks[len(values)] = node
            values.append(None)
        else:
            values.append(context.visit(node, scope))
    usage = kit.calling(len(values) - len(keywords), tuple(keywords), spreads, spreads)
    return Arguments(usage, tuple(values), callbacks)


def _has_untyped_parameter(closure: Node) -> bool:
    return any(kit.child(parameter, "type") is None for parameter in kit.field_parts(closure, "parameters"))


def literal_in(listed: Node | None) -> Node | None:
    """The text of the first argument, if that is a plain string."""
    argument = listed and kit.first_part(listed)
    return plain_text(argument and kit.first_part(argument))


def plain_text(node: Node | None) -> Node | None:
    is_plain = node is not None and node.type in ("string", "encapsed_string") and node.named_child_count == 1
    text = node.named_child(0) if node is not None and is_plain else None
    return text if text is not None and text.type == "string_content" else None


def _result(context: Context, node: Node, callee: Expr, arguments: Arguments, scope: Scope) -> Expr:
    usage, values, callbacks = arguments
    if usage.shape is None:
        return callee
    keywords = usage.shape.keywords
    if callbacks:
        values = context.visit_callbacks(Call(callee, values, keywords), callbacks, scope)
    if callee is None:
        return None
    if not keywords and all(value is NOTHING for value in values):  # only objects settle a type parameter
        values = ()
    call = Call(callee, values, keywords)
    if node.end_byte - node.start_byte < _SHORT_BYTES:
        return call
    return kit.bounded(call) or kit.bounded(Call(callee))


@reads("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
def _method_call(context: Context, node: Node, scope: Scope) -> Expr:
    written, name, listed = kit.child(node, "object"), kit.child(node, "name"), kit.child(node, "arguments")
    receiver = context.visit(written, scope) if written else class_at(context, kit.child(node, "scope"), scope)
    arguments = read_arguments(context, listed, scope, postpones=receiver is not None)
    if name is None or name.type != "name":
        context.visit(name, scope)
        note_computed_call(context, written or kit.child(node, "scope"), scope)
        return _result(context, node, None, arguments, scope)
    method = Member(receiver, context.text(name), CALLABLES)
    context.use(method.name, method, scope, name, arguments.usage)
    if method.name in conditions.ASSERTIONS and listed is not None:
        conditions.assert_instance(context, listed, scope)
    result = _result(context, node, None if receiver is None else method, arguments, scope)
    if method.name in _MOCKS or (method.name in _RESOLVERS and written and _is_a_container(context, written)):
        return kit.bounded(first_known(result, instance_of(_class_passed(context, listed, arguments))))
    return result


def _is_a_container(context: Context, receiver: Node) -> bool:
    return (
        _CONTAINER.search(context.source, max(receiver.start_byte, receiver.end_byte - 16), receiver.end_byte)
        is not None
    )


def _class_passed(context: Context, listed: Node | None, arguments: Arguments) -> Expr:
    if text := literal_in(listed):
        return declared_as(context.text(text).lstrip("\\"))
    first = listed and kit.first_part(listed)
    return arguments.values[0] if first and arguments.values and context.spells(first, b"::class") else None


def note_computed_call(context: Context, receiver: Node | None, scope: Scope) -> None:
    if (owner := scope.frame.owner) and is_own(context, receiver):
        owner.calls_computed_names = True


@reads("function_call_expression")
def _function_call(context: Context, node: Node, scope: Scope) -> Expr:
    function, listed = kit.child(node, "function"), kit.child(node, "arguments")
    if function is None or function.type not in NAME_KINDS:
        callee = context.visit(function, scope)
        if callee is not None and function is not None:
            context.imply("()", callee, scope, function)
        return _result(context, node, callee, read_arguments(context, listed, scope), scope)
    name = context.text(function).removeprefix("\\")
    if name in pest.FUNCTIONS and scope.frame.owner is None and pest.read_block(context, node, name, scope):
        return None
    if name in ("isset", "empty") and listed is not None:
        for argument in kit.parts(listed):
            context.visit_as(kit.first_part(argument), scope, conditions.MAY_BE_MISSING)
        return NOTHING
    if name == "define" and (text := literal_in(listed)) and context.text(text).isidentifier():
        context.state.declared.setdefault(context.text(text), [""])
        scope = scope.inside(context.define_symbol(text, "variable", FILE, node, ONLY_A_VALUE | OPTIONAL))
    arguments = read_arguments(context, listed, scope, postpones=True)
    callee = constant_or_function(context, function, scope, arguments.usage)
    if name == "assert" and listed is not None and (claim := kit.first_part(listed)):
        scope.frame.flow.narrow(conditions.known_if(context, kit.first_part(claim), scope, True))
    elif name in _OPERATIONS and arguments.values and arguments.values[0] not in (None, NOTHING):
        context.imply(_OPERATIONS[name], arguments.values[0], scope, function)
    elif name == "method_exists" and arguments.values and isinstance(arguments.values[0], This) and scope.frame.owner:
        scope.frame.owner.calls_computed_names |= not context.spells(node, b"'")
    return _result(context, node, callee, arguments, scope)


@reads("object_creation_expression")
def _new(context: Context, node: Node, scope: Scope) -> Expr:
    parts = kit.parts(node)
    if not parts or parts[0].type == "anonymous_class":
        return context.visit_operand(node, scope)
    arguments = read_arguments(context, parts[1] if len(parts) > 1 else None, scope)
    made = class_at(context, parts[0], scope, kit.constructing(arguments.usage.shape))
    is_plain = parts[0].type in NAME_KINDS and all(value is NOTHING for value in arguments.values)
    return instance_of(made) if is_plain else _result(context, node, made, arguments, scope)
