"""Reading and declaring names."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import EXPORT_ONLY, LOCAL, PRIVATE, UNREACHABLE, Kind
from graphd.facts.expressions import (
    ANY_SPACE,
    FILE,
    NOTHING,
    PRELUDE,
    TYPES,
    VALUES,
    Defined,
    Expr,
    First,
    Import,
    Member,
    Name,
    either,
)
from graphd.facts.names import words
from graphd.facts.sites import UNNAMED
from graphd.languages.kit import IMPORT, READ, Table, Usage, bounded, first_part
from graphd.languages.typescript.conventions import GLOBALS, indexed_name, key_of
from graphd.languages.typescript.nodes import property_name
from graphd.languages.typescript.state import Binding, Context, Scope
from graphd.languages.typescript.syntax import IMPORT_TYPE
from graphd.languages.typescript.values import required

reads = Table()

NESTED: Final = LOCAL | EXPORT_ONLY | PRIVATE
"""Neither its own file nor another finds it by name: the extractor refers to it by index."""

_BUILT_IN: Final = words(
    b"Array ArrayBuffer ArrayLike AsyncGenerator AsyncIterable AsyncIterableIterator AsyncIterator BigInt Boolean Date"
    b" Error Function Generator Infinity Iterable IterableIterator Iterator JSON Map Math NaN NoInfer NonNullable"
    b" Number Object Omit Partial Pick Promise PromiseLike Proxy RangeError Readonly ReadonlyArray ReadonlyMap"
    b" ReadonlySet Record Reflect RegExp Required Set String Symbol TypeError Uint8Array WeakMap WeakRef WeakSet"
    b" __dirname __filename clearTimeout console document parseFloat parseInt process setTimeout structuredClone"
)
_UNTYPED: Final = frozenset({"arguments", "globalThis", "global", "window", "self"})
_MAX_QUALIFIER_BYTES: Final = 700


@reads("identifier", "shorthand_property_identifier")
def identifier(context: Context, node: Node, scope: Scope, usage: Usage = READ, alias: str = "") -> Expr:
    name = context.texts[context.source[node.start_byte : node.end_byte]]
    binding = scope.find(name)
    if binding is None:
        return _global(context, name, VALUES, node, scope, usage, alias)
    if binding.spelling and (usage.edge != "references" or not binding.is_copy):
        context.use(binding.spelling, binding.value, scope, node, usage, alias)
        if binding.original is not None and usage.edge == "calls":
            context.use(binding.original.name, binding.original, scope, node, usage)
        elif binding.specifier and not context.source.startswith((b".", b"(", b"?."), node.end_byte):
            use_whole_module(context, binding.specifier, node, scope)
    state = context.state
    if binding in state.narrowed:
        return state.narrowed[binding]
    if binding.read_as is not None:
        return binding.read_as
    if (binding.is_reassigned or not binding.is_set) and not binding.gathering_field:
        binding.gathering_field = context.facts.define(
            "", "field", FILE, UNREACHABLE, NOTHING if binding.is_set else None
        )
        state.read_before_set.append(binding)
        if not binding.is_set:
            binding.value = Defined(binding.gathering_field)
    return either(binding.value, Defined(binding.gathering_field)) if binding.is_reassigned else binding.value


def fill_gathering_fields(context: Context) -> None:
    """Call it once every assignment has been read."""
    for binding in context.state.read_before_set:
        if binding.assigned:
            context.facts[binding.gathering_field].detail.value = bounded(either(*binding.assigned))


def type_named(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    """The class, interface, alias or namespace that a name in a type stands for."""
    if node.type in ("nested_type_identifier", "nested_identifier", "member_expression"):
        base, last = node.named_children[0], node.named_children[-1]
        if base.end_byte - base.start_byte > _MAX_QUALIFIER_BYTES:
            return None
        holder = type_named(context, base, scope) if base.type.endswith("identifier") else context.visit(base, scope)
        target = Member(holder, context.text(last), TYPES)
        context.use(target.name, target, scope, last, usage)
        return target
    name = context.text(node)
    binding = scope.find_type(name)
    if binding is None:
        return _global(context, name, TYPES, node, scope, usage)
    if binding.spelling:
        context.use(binding.spelling, binding.value, scope, node, usage)
    return binding.value


def _global(context: Context, name: str, space: int, node: Node, scope: Scope, usage: Usage, alias: str = "") -> Expr:
    if name in _BUILT_IN or context.state.dialect == "library":
        return Name(name, PRELUDE, space)
    if name in _UNTYPED:
        return None
    if name.endswith(")") and (match := IMPORT_TYPE.match(f"typeof {name}".encode(), len("typeof "))):
        specifier = match[1].decode()
        context.use(key_of(specifier), required(specifier), scope, node, IMPORT)
        return required(specifier)
    target = First((Member(Import(GLOBALS), name, space), Name(name, FILE, space)))
    context.use(name, target, scope, node, usage, alias)
    return target


def use_undeclared(context: Context, node: Node, scope: Scope) -> None:
    """A name that the file does not declare, and that may be of a value or of a type."""
    _global(context, context.text(node), ANY_SPACE, node, scope, READ)


def use_property(
    context: Context, base: Expr, key: Node, scope: Scope, usage: Usage = READ, alias: str = "", name: str = ""
) -> Expr:
    """Use the property of `base` that `key` names. Pass its `name` if that is at hand."""
    name = name or property_name(context, key)
    if not name:
        context.visit(key, scope)
        return None
    target = Member(base, name, VALUES)
    if not (isinstance(base, Name) and base.scope == PRELUDE):
        context.use(indexed_name(name), target, scope, key, usage, alias)
    return None if base is None else target


def use_whole_module(context: Context, specifier: str, node: Node, scope: Scope) -> None:
    """A module is used as a value, through which any of its exports may be reached."""
    context.use(key_of(specifier), Import(specifier), scope, node, IMPORT, UNNAMED)


def use_as_value(context: Context, index: int, node: Node, scope: Scope) -> None:
    """What holds a function or a class as a value uses it, since it may be handed to anything."""
    context.use(context.facts[index].name, Defined(index), scope, node)


def member_name(context: Context, key: Node, scope: Scope) -> str:
    """The name of a member of a class or a type, which a constant may also give: `[secret]`."""
    if name := property_name(context, key):
        return name
    context.visit(key, scope)
    return constant_key(context, first_part(key), scope)


def constant_key(context: Context, node: Node | None, scope: Scope) -> str:
    binding = scope.find(context.text(node)) if node is not None and node.type == "identifier" else None
    return f"[{binding.spelling}]" if binding is not None and binding.definition else ""


def names_a_definition(context: Context, node: Node, scope: Scope) -> bool:
    """Whether the node is the name of a definition or an import, or a property of one."""
    if node.type == "member_expression":
        node = node.named_children[0]
    binding = scope.find(context.text(node)) if node.type.endswith("identifier") else None
    return binding is not None and bool(binding.spelling) and not binding.is_copy


def declare(context: Context, name: str, kind: Kind, scope: Scope, flags: int = 0, exported: bool = False) -> int:
    """Add a definition to a scope, and bind its name in the name spaces that it is in."""
    is_top = scope in context.state.top_scopes
    if not is_top:
        flags |= NESTED
    elif not (exported or scope in context.state.ambient_scopes):
        flags |= LOCAL
    index = context.facts.define(name, kind, scope.parent, flags)
    for space, table in ((VALUES, scope.names), (TYPES, scope.types)):
        if not flags & space:
            table[name] = Binding(Name(name, scope.parent, space) if is_top else Defined(index), name, index)
    return index


def function_scope(context: Context, scope: Scope) -> Scope:
    """Where a `var` belongs."""
    while scope not in context.state.top_scopes and scope.outer is not None and scope.outer.frame is scope.frame:
        scope = scope.outer
    return scope
