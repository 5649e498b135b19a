"""Variables, properties, arrays and operators."""

import re
from itertools import pairwise
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    CALLABLES,
    NOTHING,
    VALUES,
    ClassOf,
    Expr,
    Import,
    Lookup,
    Member,
    RecordOf,
    either,
)
from graphd.languages import kit
from graphd.languages.php.calls import note_computed_call, plain_text
from graphd.languages.php.conditions import MAY_BE_MISSING, held, key_of, known_if
from graphd.languages.php.layout import stem
from graphd.languages.php.names import NAME_KINDS, PROBE, class_at, is_own
from graphd.languages.php.state import Context, Scope
from graphd.languages.php.types import ANY_ARRAY
from graphd.languages.php.vocabulary import EACH, INCLUDED, ITEM, array_of

CLASS_NAME: Final = kit.Usage("references", "construct")
"""For `Cart::class`, which is mostly handed to something that constructs it."""
_ACCESSES: Final = (
    "member_access_expression",
    "nullsafe_member_access_expression",
    "scoped_property_access_expression",
)
_INCLUDES: Final = ("include_expression", "include_once_expression", "require_expression", "require_once_expression")
_PATH: Final = re.compile(
    r"""\(?\s*(?:((?:dirname\(\s*)*)(__DIR__|__FILE__)\s*(?:,\s*(\d))?[\s)]*\.\s*)?['"]([\w./-]+\.php)['"]\s*\)?"""
)
_PLAIN_ARRAY: Final = array_of(NOTHING)
_MAX_ENTRIES: Final = 8
"""Of an array whose entries are told apart, and the kinds of item in any other."""

reads = kit.Table()
reads.constants({"null boolean integer float string nowdoc string_content escape_sequence text": NOTHING})
reads.wrappers("parenthesized_expression", "error_suppression_expression", "by_ref", "variadic_unpacking")


@reads("variable_name")
def _variable(context: Context, node: Node, scope: Scope) -> Expr:
    return held(context.text(node)[1:], scope)


@reads(*_ACCESSES)
def _property(context: Context, node: Node, scope: Scope, usage: kit.Usage = kit.READ) -> Expr:
    written, name, expected = kit.child(node, "object"), kit.child(node, "name"), context.expected(node)
    if written is None:
        base = class_at(context, kit.child(node, "scope"), scope)
        name = kit.first_part(name) if name is not None and name.type == "variable_name" else None
    else:
        base = context.visit_as(written, scope, expected)
    if name is None or name.type != "name":
        context.visit(name, scope)
        return None
    member, flow = Member(base, context.text(name), VALUES), scope.frame.flow
    context.use(member.name, member, scope, name, PROBE if expected is MAY_BE_MISSING else usage)
    if flow.has_paths and (key := key_of(context, node)) in flow.values:
        return flow.read(key)
    if base is None:
        return context.state.test_properties.get(member.name) if is_own(context, written) else None
    return member


@reads("class_constant_access_expression")
def _class_constant(context: Context, node: Node, scope: Scope) -> Expr:
    parts = kit.parts(node)
    if len(parts) < 2 or parts[1].type != "name" or context.source.startswith(b"}", node.end_byte - 1):
        class_at(context, kit.first_part(node), scope)
        return None
    name = context.text(parts[1])
    if name.lower() == "class":
        named = class_at(context, parts[0], scope, CLASS_NAME)
        return named if parts[0].type in NAME_KINDS or parts[0].type == "relative_scope" else named and ClassOf(named)
    member = Member(class_at(context, parts[0], scope), name, VALUES)
    context.use(name, member, scope, parts[1])
    return member


@reads("subscript_expression")
def _item(context: Context, node: Node, scope: Scope) -> Expr:
    base, key = kit.first_part(node), node.named_child(1) if node.named_child_count > 1 else None
    value = context.visit_as(base, scope, context.expected(node))
    context.visit(key, scope)
    return item_of(value, _literal_key(context, key))


def item_of(array: Expr, key: str) -> Expr:
    return None if array is None or array is NOTHING or array is ANY_ARRAY else Lookup(ITEM, array, key)


def each_of(iterable: Expr) -> Expr:
    return None if iterable is None or iterable is ANY_ARRAY else Lookup(EACH, iterable, "")


def _literal_key(context: Context, key: Node | None) -> str:
    return context.text(key if key is None or key.type == "integer" else plain_text(key))


@reads("array_creation_expression")
def _array(context: Context, node: Node, scope: Scope) -> Expr:
    entries = [kit.parts(entry) for entry in node.named_children if entry.named_child_count]
    keys, values = [], []
    for position, entry in enumerate(filter(None, entries)):
        if len(entry) > 1:
            context.visit(entry[0], scope)
        value, is_spread = context.visit(entry[-1], scope), entry[-1].type == "variadic_unpacking"
        values.append(each_of(value) if is_spread else value)
        keys.append("" if is_spread else _literal_key(context, entry[0]) if len(entry) > 1 else str(position))
    if keys == ["0", "1"] and all(entries):
        _callable(context, entries[0][-1], values[0], entries[1][-1], scope)
    if all(value is NOTHING for value in values):
        return _PLAIN_ARRAY
    if len(keys) <= _MAX_ENTRIES and all(keys) and len(set(values)) > 1:
        return kit.bounded(RecordOf(tuple(keys), tuple(values)))
    return kit.bounded(array_of(either(*values) if len(set(values)) <= _MAX_ENTRIES else None))


def _callable(context: Context, first: Node, receiver: Expr, second: Node, scope: Scope) -> None:
    """`[$this, 'run']` and `[Job::class, 'run']`. Any other pair is as often data, and its string stays a mention."""
    if context.spells(first, b"::class") or context.bytes_of(first) == b"$this":
        if (text := plain_text(second)) is None:
            if second.type in ("variable_name", "binary_expression", "encapsed_string"):
                note_computed_call(context, first, scope)
        elif receiver is not None and (name := context.text(text)).isidentifier():
            context.use(name, Member(receiver, name, CALLABLES), scope, text, PROBE)


# Assignment.


@reads("assignment_expression", "reference_assignment_expression")
def _assignment(context: Context, node: Node, scope: Scope) -> Expr:
    value = kit.bounded(context.visit_field(node, "right", scope))
    assign(context, kit.child(node, "left"), value, scope)
    return value


@reads("augmented_assignment_expression")
def _augmented(context: Context, node: Node, scope: Scope) -> Expr:
    left, value = kit.child(node, "left"), context.visit_field(node, "right", scope)
    if context.text(kit.child(node, "operator")) != "??=":
        context.visit(left, scope)
        return NOTHING
    with context.facts.uses.muted():
        before = context.visit(left, scope)
    is_a_local = left is not None and left.type == "variable_name"
    assign(context, left, kit.bounded(either(before, value) if is_a_local else value), scope)
    return kit.bounded(either(before, value))


def assign(context: Context, target: Node | None, value: Expr, scope: Scope) -> None:
    if target is None:
        return
    kind, flow = target.type, scope.frame.flow
    if kind == "variable_name":
        flow.assign(context.text(target)[1:], value)
    elif kind in _ACCESSES:
        _property(context, target, scope, kit.WRITE)
        flow.forget(key_of(context, target))
        _note_held(context, target, value, scope)
    elif kind == "subscript_expression":
        context.visit(target, scope)
        array = kit.first_part(target)
        if array is not None and array.type == "variable_name":
            name = context.text(array)[1:]
            flow.assign(
                name, kit.bounded(either(held(name, scope) if name in flow.values else NOTHING, array_of(value)))
            )
        elif array is not None and array.type in _ACCESSES:
            _note_held(context, array, array_of(value), scope)
    elif kind == "list_literal":
        _destructure(context, target, value, scope)
    elif kind == "by_ref":
        assign(context, kit.first_part(target), value, scope)
    else:
        context.visit(target, scope)


def _note_held(context: Context, access: Node, value: Expr, scope: Scope) -> None:
    """A property with no type holds whatever its class assigns to it."""
    if not is_own(context, kit.first_part(access)):
        return
    name, owner = context.text(kit.child(access, "name")).lstrip("$"), scope.frame.owner
    if owner is None:
        context.state.test_properties[name] = value
    elif name in owner.untyped:
        detail = context.facts[owner.untyped[name]].detail
        detail.value = kit.bounded(either(detail.value, value))


def _destructure(context: Context, pattern: Node, value: Expr, scope: Scope) -> None:
    position, key, children = 0, None, pattern.children
    for part, after in pairwise(children):
        if part.type == ",":
            position, key = position + 1, None
        elif after.type == "=>":
            context.visit(part, scope)
            key = _literal_key(context, part)
        elif part.is_named and not part.is_extra:
            assign(context, part, kit.bounded(item_of(value, str(position) if key is None else key)), scope)


# Operators.


@reads("binary_expression")
def _binary(context: Context, node: Node, scope: Scope) -> Expr:
    left, right = kit.child(node, "left"), kit.child(node, "right")
    operator = context.text(kit.child(node, "operator")).lower()
    if operator == "??":
        return either(context.visit_as(left, scope, MAY_BE_MISSING), context.visit(right, scope))
    value = context.visit(left, scope)
    if operator == "instanceof":
        class_at(context, right, scope, PROBE)
    elif operator in ("&&", "and", "||", "or"):
        with scope.frame.flow.assuming(known_if(context, left, scope, operator in ("&&", "and"))):
            context.visit(right, scope)
    elif operator in ("+", "|>"):  # these also join arrays, and call a function
        other = context.visit(right, scope)
        return NOTHING if value is NOTHING or other is NOTHING else None
    else:
        context.visit(right, scope)
    return NOTHING


@reads("conditional_expression")
def _conditional(context: Context, node: Node, scope: Scope) -> Expr:
    condition, flow = kit.child(node, "condition"), scope.frame.flow
    value = context.visit(condition, scope)
    with flow.assuming(known_if(context, condition, scope, True)):
        value = context.visit(body, scope) if (body := kit.child(node, "body")) else value
    with flow.assuming(known_if(context, condition, scope, False)):
        return either(value, context.visit_field(node, "alternative", scope))


@reads("match_expression")
def _match(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "condition", scope)
    results, cases = [], []
    for arm in kit.field_parts(node, "body"):
        conditions = kit.field_parts(arm, "conditional_expressions")
        cases += [(one, context.visit(one, scope)) for one in conditions] or [(arm, None)]
        with scope.frame.flow.assuming(known_if(context, conditions[0], scope, True) if len(conditions) == 1 else {}):
            results.append(context.visit_field(arm, "return_expression", scope))
    variants = [value for one, value in cases if isinstance(value, Member) and one.type.startswith("class_constant")]
    if variants and len(variants) == len(cases):
        usage = kit.covering(tuple([variant.name for variant in variants]))
        context.use(variants[0].name, variants[0], scope, kit.parts(cases[0][0])[-1], usage)
    return kit.bounded(either(*results))


@reads("cast_expression")
def _cast(context: Context, node: Node, scope: Scope) -> Expr:
    value, kind = context.visit_field(node, "value", scope), context.text(kit.child(node, "type")).lower()
    if kind == "string" and value is not None and value is not NOTHING:
        context.imply("string", value, scope, node)
    return None if kind in ("array", "object") else NOTHING


@reads("clone_expression")
def _clone(context: Context, node: Node, scope: Scope) -> Expr:
    if (value := context.visit_operand(node, scope)) is not None:
        context.imply("clone", value, scope, node)
    return value


@reads("encapsed_string", "heredoc", "unary_op_expression", "update_expression", "throw_expression")
def _scalar(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return NOTHING


@reads("yield_expression")
def _yield(context: Context, node: Node, scope: Scope) -> None:
    operand = kit.first_part(node)
    if operand is not None and operand.type == "array_element_initializer":
        scope.body.yields += context.visit_parts(operand, scope)[-1:]
    else:
        scope.body.yields.append(each_of(context.visit(operand, scope)))


@reads(*_INCLUDES)
def _include(context: Context, node: Node, scope: Scope) -> None:
    operand = kit.first_part(node)
    context.visit(operand, scope)
    if operand is not None and (match := _PATH.fullmatch(context.text(operand))):
        opened, start, levels, path = match.groups("")
        up = opened.count("(") + int(levels or 1) - 1 - (start == "__FILE__")
        if up >= 0 and bool(start) == path.startswith("/"):
            # A bare path is sought on the include path first, so it may be found although this file is gone.
            usage = kit.IMPORT if start and node.type.startswith("require") else kit.Usage("imports", "probe")
            context.use(stem(path), Import(INCLUDED + "../" * up + path.lstrip("/")), scope, operand, usage)
