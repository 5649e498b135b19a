"""Keywords and string keys that name a field."""

import re
import sys
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import PRELUDE, Call, ClassOf, Expected, Expr, InstanceOf, Lookup, Member, Name
from graphd.languages.kit import WRITE, Usage, bounded, child, filling, parts
from graphd.languages.python.state import Context, Scope
from graphd.languages.python.values import element_of
from graphd.languages.python.vocabulary import ENTRY_KEY, KEY, KEYWORD, may_construct

_QUOTED_KEY: Final = re.compile(rb"""["']([A-Za-z_]\w*)["']""")
_COPIERS: Final = frozenset({"replace", "evolve"})
_NAMING_FIELDS: Final = frozenset({*_COPIERS, "_replace"})


def use_keywords(context: Context, function: Node, call: Call, names: list[Node], scope: Scope) -> None:
    """Record the keywords of a call that may make or copy a record."""
    callee = call.callee
    called = callee.name if isinstance(callee, Member | Name) else context.text(function)
    if not (called in _NAMING_FIELDS or may_construct(called) or isinstance(callee, ClassOf)):
        return
    package = context.state.origins.get(context.text(function).partition(".")[0], "").partition(".")[0]
    first = call.arguments[0] if len(call.arguments) > len(call.keywords) else None
    if isinstance(callee, ClassOf) or may_construct(called):
        made = None if package in sys.stdlib_module_names or _is_builtin(callee) else callee
    elif called in _COPIERS and package in ("dataclasses", "attr", "attrs", "msgspec", "copy"):
        made = first and ClassOf(first)
    elif isinstance(callee, Member) and callee.name == "_replace":
        made = ClassOf(callee.base)
    else:
        return
    for node in names if made is not None else ():
        name = context.text(node)
        context.use(name, Lookup(KEYWORD, made, name), scope, node, WRITE)


def use_displays(context: Context, call: Call, arguments: list[Node], scope: Scope) -> None:
    """Record the keys of the dictionaries that a call passes, in case their parameters are a `TypedDict`."""
    if call.has_more or _is_builtin(call.callee) or len(arguments) != len(call.arguments):
        return
    bare = Call(bounded(call.callee), (None,) * len(arguments), call.keywords)
    for position, argument in enumerate(arguments):
        value = argument.named_children[-1] if argument.type == "keyword_argument" else argument
        use_literal(context, value, Expected(bare, position), scope)


def _is_builtin(value: Expr) -> bool:
    return isinstance(value, Name) and value.scope == PRELUDE


def may_be_a_typed_dict(context: Context, value: Expr) -> bool:
    """Only a file with annotations is taken to deal in them."""
    return (
        context.state.is_annotated and value is not None and not (type(value) is InstanceOf and _is_builtin(value.type))
    )


def use_key(context: Context, mapping: Expr, key: Node, scope: Scope, usage: Usage, way: str = KEY) -> Lookup | None:
    match = _QUOTED_KEY.fullmatch(context.source, key.start_byte, key.end_byte)
    if match is None:
        return None
    field = Lookup(way, mapping, context.texts[match[1]])
    context.use(field.name, field, scope, key.named_children[1], usage)  # what the quotes hold
    return field


def use_literal(context: Context, node: Node | None, expected: Expr, scope: Scope) -> None:
    """A dictionary display that stands where a declared type is expected."""
    if node is None or expected is None or not context.state.is_annotated:
        return
    if node.type == "list" and isinstance(expected, InstanceOf | Expected) and context.spells(node, b"{"):
        for item in parts(node):
            use_literal(context, item, element_of(expected), scope)
    if node.type != "dictionary" or not may_be_a_typed_dict(context, expected):
        return
    entries = parts(node)
    keys = [key for entry in entries if (key := child(entry, "key")) is not None]
    fields = {key: field.name for key in keys if (field := use_key(context, expected, key, scope, WRITE, ENTRY_KEY))}
    if fields and len(fields) == len(entries):
        use_key(context, expected, keys[0], scope, filling(0, tuple(fields.values())), ENTRY_KEY)
