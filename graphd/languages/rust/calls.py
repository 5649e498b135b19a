"""Calls, and the types that only their surroundings tell."""

from collections.abc import Iterable
from typing import Final

from msgspec import Struct
from tree_sitter import Node

from graphd.facts.expressions import Call, Expected, Expr, InstanceOf, Lambda, Member, Name, Unwrap, member_of
from graphd.facts.names import words
from graphd.languages.kit import Table, Usage, bounded, calling, child, parts
from graphd.languages.rust.implied import CONVERSIONS
from graphd.languages.rust.paths import local_at, name_of, record, resolve_name, resolve_path, visit_receiver
from graphd.languages.rust.state import FIELDS, TERMS, Binding, Context, Scope
from graphd.languages.rust.types import list_items, type_arguments
from graphd.languages.rust.values import (
    PAYLOADS,
    PRIMITIVES,
    class_of,
    first_distinct,
    has_holes,
    is_type_member,
    path_name,
    standard,
)

_PREDICATE_TAKERS: Final = words(
    b"all any filter find for_each inspect is_some_and position retain skip_while sort_by sort_by_key take_while"
)
"""What their closure returns says nothing of their result. Leaving it out keeps a long chain small."""
_CHOSEN_BY_ARGUMENT: Final = words(b"add div eq extend from from_iter index mul partial_cmp sub try_from")
"""A type may have each of these once for every type of argument."""
_CHOSEN_BY_RESULT: Final = (("Default", "default"), ("From", "from"))
_MAPPERS: Final = words(b"and_then map map_err ok_or ok_or_else")
_PLAIN_TEXT: Final = (PRIMITIVES["str"], standard("String"))
_FILLERS: Final = words(b"extend insert push push_back push_front")
_CONTAINERS: Final = words(b"BTreeMap BTreeSet BinaryHeap HashMap HashSet Vec VecDeque")
_USE_AN_EXPECTED_TYPE: Final = words(
    b"closure_expression call_expression reference_expression tuple_expression macro_invocation array_expression"
)

reads = Table()


class _Written(Struct, gc=False):
    """All of a call but its callee."""

    arguments: list[Node]
    types: tuple[Expr, ...]
    expected: Expr
    usage: Usage


@reads("call_expression")
def _call(context: Context, node: Node, scope: Scope) -> Expr:
    function, listed = child(node, "function"), child(node, "arguments")
    types: tuple[Expr, ...] = ()
    if function is not None and function.type == "generic_function":
        types = type_arguments(context, function, scope)
        function = child(function, "function")
    if function is None or listed is None:
        return None
    arguments = list_items(listed)
    call = _Written(arguments, types, context.expected(node), _usage(context, listed, len(arguments), scope))
    kind = function.type
    if kind == "field_expression":
        return _method_call(context, function, call, scope)
    if kind == "scoped_identifier":
        callee = resolve_path(context, function, scope, TERMS)
        return _path_call(context, child(function, "name") or function, callee, call, scope)
    if kind == "identifier" and not scope.find(name := name_of(context, function)):
        return _path_call(context, function, resolve_name(name, scope, TERMS), call, scope)
    held = context.visit(function, scope)
    callee = None if held is None else Unwrap(held, "__target")
    return _result(callee, _visit_arguments(context, callee, call, None, scope), types)


def _usage(context: Context, listed: Node, count: int, scope: Scope) -> Usage:
    """Arguments are counted as far as the first that a `#[cfg]` may remove, or a macro's `$(...)*` may repeat."""
    if listed.has_error:
        return calling(0, spreads=True)
    if listed.named_child_count == count and not scope.frame.is_template:
        return calling(count)
    certain, gap_start = 0, listed.start_byte
    for part in parts(listed):
        # The brackets of a repetition are blanked out for the parser, so they lie between its nodes.
        if part.type == "attribute_item" or b"$" in context.source[gap_start : part.start_byte]:
            return calling(certain, spreads=True)
        certain, gap_start = certain + 1, part.end_byte
    return calling(count)


def _path_call(context: Context, name_node: Node, callee: Expr, call: _Written, scope: Scope) -> Expr:
    name = name_of(context, name_node)
    if name in PAYLOADS and isinstance(callee, Name) and len(call.arguments) == 1:
        payload = context.visit_as(call.arguments[0], scope, member_of(call.expected, PAYLOADS[name], TERMS))
        if name == "Err":
            return Call(callee)
        return standard("Option" if name == "Some" else "Result", payload)
    if isinstance(callee, Member) and (path_name(callee.base), name) in _CHOSEN_BY_RESULT:
        callee = member_of(class_of(call.expected), name, TERMS)
    arguments = _visit_arguments(context, callee, call, call.expected, scope)
    target = callee
    if arguments and isinstance(callee, Member):
        if name in _CHOSEN_BY_ARGUMENT:
            target = Call(callee, arguments)
        elif name != "new" and name[:1].islower() and is_type_member(callee):
            target = Call(callee, arguments[:1])  # Called through its trait, a method is chosen by its receiver.
    record(context, name, target, scope, name_node, call.usage)
    return _result(callee, arguments, call.types)


def _method_call(context: Context, method: Node, call: _Written, scope: Scope) -> Expr:
    base, name_node = child(method, "value"), child(method, "field")
    if name_node is None:
        context.visit(base, scope)
        return None
    name = name_of(context, name_node)
    receiver = visit_receiver(context, base, scope, _expected_receiver(name, call.expected))
    callee = member_of(receiver, name, TERMS)
    arguments = _visit_arguments(context, callee, call, call.expected if name in _MAPPERS else None, scope)
    is_chosen = callee is not None and arguments and name in _CHOSEN_BY_ARGUMENT
    record(context, name, Call(callee, arguments) if is_chosen else callee, scope, name_node, call.usage)
    if name in CONVERSIONS and not arguments:
        _record_conversion(context, name_node, receiver, call, scope)
    if name in _FILLERS and (local := local_at(context, base, scope)) and local.is_open:
        _fill(local, name, arguments)
    if name == "collect" and (wanted := call.types[0] if call.types else call.expected) is not None:
        return _collected(wanted, bounded(member_of(receiver, "__each", TERMS)))
    if name == "parse" and call.types and not arguments:  # On any receiver, it makes the type that it is given.
        return first_distinct(_result(callee, arguments, call.types), standard("Result", call.types[0]))
    if name in _PREDICATE_TAKERS:
        arguments = tuple([None if isinstance(argument, Lambda) else argument for argument in arguments])
    return _result(callee, arguments, call.types)


def _expected_receiver(method: str, expected: Expr) -> Expr:
    if expected is not None and method in ("unwrap", "expect"):
        return standard("Result", expected)
    return expected if method == "map_err" else None


def _record_conversion(context: Context, name_node: Node, receiver: Expr, call: _Written, scope: Scope) -> None:
    """Record the method that `into` or the like hands its work to."""
    name = name_of(context, name_node)
    method = CONVERSIONS[name]
    if name == "to_string":
        if receiver not in _PLAIN_TEXT:
            record(context, method, member_of(receiver, method, TERMS), scope, name_node, calling(1))
        return
    if name == "into":
        wanted = call.expected
    else:
        wanted = call.types[0] if call.types else member_of(call.expected, "__output", TERMS)
    callee = member_of(class_of(wanted), method, TERMS)
    if name != "parse":  # Only a reference: one symbol holds all of a type's conversions, and most do not run here.
        record(context, method, None if callee is None else Call(callee, (receiver,)), scope, name_node)
    elif callee is not None:
        record(context, method, callee, scope, name_node, calling(1))


def _visit_arguments(context: Context, callee: Expr, call: _Written, result: Expr, scope: Scope) -> tuple[Expr, ...]:
    """Each argument is expected to fit those visited before it, and the type `result`. Closures come last."""
    nodes = call.arguments
    if not nodes:
        return ()
    values: list[Expr] = [None] * len(nodes)
    positions: Iterable[int] = range(len(nodes))
    if len(nodes) > 1:
        positions = sorted(positions, key=lambda position: nodes[position].type == "closure_expression")
    for position in positions:
        node = nodes[position]
        if callee is not None and node.type in _USE_AN_EXPECTED_TYPE:
            so_far = Call(callee, tuple(values), (), call.types, result)
            values[position] = context.visit_as(node, scope, Expected(so_far, position))
        else:
            values[position] = context.visit(node, scope)
    return tuple(values)


def _result(callee: Expr, arguments: tuple[Expr, ...], types: tuple[Expr, ...]) -> Expr:
    """The call, without the values of its arguments if they make it too large."""
    if callee is None:
        return None
    call = Call(callee, arguments, (), types)
    return call if not arguments else bounded(call) or bounded(Call(callee, (None,) * len(arguments), (), types))


def _collected(type_: Expr, item: Expr) -> Expr:
    """The type that `collect` is to make, with each `_` in it replaced by what the items give."""
    if not (isinstance(type_, InstanceOf) and type_.arguments and has_holes(type_)):
        return type_
    name, arguments = path_name(type_.type), type_.arguments
    if name in ("Result", "Option"):
        filled = (_collected(arguments[0], member_of(item, "__output", TERMS)), *arguments[1:])
    elif name.endswith("Map"):
        filled = tuple([given or member_of(item, str(position), FIELDS) for position, given in enumerate(arguments)])
    else:
        filled = (item, *arguments[1:])
    return InstanceOf(type_.type, filled)


def _fill(local: Binding, method: str, arguments: tuple[Expr, ...]) -> None:
    """Learn what an empty container holds from the first thing put in it."""
    made = local.value
    container: Expr = None
    if isinstance(made, Call) and isinstance(made.callee, Member):
        container = made.callee.base
    elif isinstance(made, InstanceOf):
        container = made.type
    name = path_name(container)
    if name not in _CONTAINERS or not arguments or arguments[-1] is None:
        return
    if method == "extend":
        filled = _collected(InstanceOf(container, (None, None)), member_of(arguments[0], "__each", TERMS))
    else:
        filled = InstanceOf(container, arguments if name.endswith("Map") else arguments[-1:])
    local.value, local.is_open = bounded(filled) or made, False
