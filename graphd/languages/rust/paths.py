"""Names and paths: what they lead to, and the record of their use."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    PRELUDE,
    TYPES,
    Expr,
    First,
    InstanceOf,
    Likely,
    Lookup,
    Member,
    MembersOf,
    Name,
    RecordOf,
    member_of,
)
from graphd.facts.sites import CallShape
from graphd.languages.kit import READ, Table, Usage, child, first_part
from graphd.languages.rust.layout import STANDARD_CRATES
from graphd.languages.rust.state import FIELDS, TERMS, Binding, Context, Scope, declares, items_around
from graphd.languages.rust.values import NONE, PRIMITIVES, class_of, first_distinct, or_its_type, specifier

PATH_KEYWORDS: Final = frozenset({"self", "super", "crate", "$crate"})
GENERIC_TYPES: Final = frozenset({"generic_type", "generic_type_with_turbofish"})
_SCOPED: Final = frozenset({"scoped_identifier", "scoped_type_identifier"})
_NAMES: Final = frozenset({"identifier", "type_identifier", "primitive_type", "self", "super", "crate", "metavariable"})
_TOWARDS_THE_NAME: Final = dict.fromkeys(GENERIC_TYPES, "type") | dict.fromkeys(_SCOPED, "name")
_MAX_SEGMENTS: Final = 40
_STANDARD_ROOTS: Final = frozenset({specifier("extern", name) for name in STANDARD_CRATES})
PASSED_ON: Final = Usage("references", "read", CallShape(spreads=True, spreads_keywords=True))
"""A path that a macro is given, and may call or follow with fields."""

reads = Table()


def name_of(context: Context, node: Node) -> str:
    """Its text, without the `r#` of a raw identifier."""
    return context.texts[context.source[node.start_byte : node.end_byte]].removeprefix("r#")


def last_segment(path: Node | None) -> Node | None:
    """The name that a path ends in, without its type arguments."""
    while path is not None and (kind := path.type) not in _NAMES:
        path = child(path, _TOWARDS_THE_NAME[kind]) if kind in _TOWARDS_THE_NAME else None
    return path


def last_name(context: Context, path: Node | None) -> str:
    segment = last_segment(path)
    return "" if segment is None else name_of(context, segment)


def local_at(context: Context, node: Node | None, scope: Scope) -> Binding | None:
    """The local that a node is, if it is nothing more."""
    return scope.find(name_of(context, node)) if node is not None and node.type == "identifier" else None


def record(context: Context, name: str, target: Expr, scope: Scope, node: Node, usage: Usage = READ) -> None:
    """Record a use, unless the name is a type parameter or a metavariable. Calling `Self` uses its type's name."""
    if context.state.is_library or name[:1] == "$" or scope.find_type(name):
        return
    frame = scope.frame
    if name == "Self":
        if (usage.edge == "references" and usage.role != "fill") or not isinstance(frame.self_type, InstanceOf):
            return
        name, target = frame.self_name, frame.self_type.type
    context.use(name, target, scope, node, usage)
    if frame.is_template and isinstance(target, Name) and not declares(scope, name):
        context.use(name, Likely(target), scope, node, usage)  # It is looked up wherever the macro is used.


def use_path(context: Context, path: Node | None, scope: Scope, space: int, usage: Usage) -> Expr:
    target = resolve_path(context, path, scope, space)
    record_path(context, path, target, scope, usage)
    return target


def record_path(context: Context, path: Node | None, target: Expr, scope: Scope, usage: Usage) -> None:
    if (segment := last_segment(path)) is not None:
        record(context, name_of(context, segment), target, scope, segment, usage)


def record_qualifier(context: Context, name: str, target: Expr, scope: Scope, node: Node, usage: Usage = READ) -> None:
    """A type or a module that a path leads through. A module makes no edge, so one site for each definition will do."""
    if name[:1].isupper():
        record(context, name, target, scope, node, usage)
    elif (scope.holder, target) not in context.state.modules_passed and not _is_standard(target):
        context.state.modules_passed.add((scope.holder, target))
        record(context, name, target, scope, node)


def _is_standard(path: Expr) -> bool:
    while isinstance(path, Member):
        path = path.base
    return path is None or path in _STANDARD_ROOTS or (isinstance(path, Name) and path.scope == PRELUDE)


def use_label(context: Context, path: Expr, field: Node, scope: Scope, usage: Usage) -> None:
    """A field's name in the braces after a struct's or a variant's path."""
    if (name := name_of(context, field))[:1] != "$":
        context.use(name, None if path is None else Lookup("field", path, name), scope, field, usage)


def use_field(context: Context, base: Expr, field: Node, scope: Scope, usage: Usage = READ) -> Expr:
    name = name_of(context, field)
    target = member_of(base, name, FIELDS)
    # A number is most often a tuple's, which has no definition.
    if not (isinstance(base, RecordOf) or (base is None and name.isdigit()) or name[:1] == "$"):
        context.use(name, target, scope, field, usage)
    return target


def visit_with_usage(context: Context, node: Node | None, scope: Scope, usage: Usage) -> Expr:
    """Visit an expression that, if it is a name or a path, is not simply read."""
    if node is not None and node.type == "field_expression":
        return _field(context, node, scope, usage)
    if node is not None and node.type == "identifier":
        return _identifier(context, node, scope, usage)
    if node is not None and node.type == "scoped_identifier":
        return _scoped_identifier(context, node, scope, usage)
    return context.visit(node, scope)


def visit_receiver(context: Context, node: Node | None, scope: Scope, expected: Expr = None) -> Expr:
    value = context.visit_as(node, scope, expected)
    # No item with members is named in lower case, so such a name is a local that a macro binds.
    return None if isinstance(value, Name) and value.name[:1].islower() else value


@reads("field_expression")
def _field(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    base, field = visit_receiver(context, child(node, "value"), scope), child(node, "field")
    return None if field is None else use_field(context, base, field, scope, usage)


def _as_written(usage: Usage, scope: Scope) -> Usage:
    return PASSED_ON if usage is READ and scope.frame.is_opaque else usage


@reads("identifier")
def _identifier(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    name = name_of(context, node)
    if local := scope.find(name):
        return local.value
    if name == "None":
        return NONE
    target = resolve_name(name, scope, TERMS)
    record(context, name, or_its_type(target), scope, node, _as_written(usage, scope))
    return scope.frame.self_type if name == "Self" else target


@reads("scoped_identifier")
def _scoped_identifier(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    target = resolve_path(context, node, scope, TERMS)
    record_path(context, node, or_its_type(target), scope, _as_written(usage, scope))
    return target


@reads("self", "metavariable")
def _local_only(context: Context, node: Node, scope: Scope) -> Expr:
    local = scope.find(context.text(node))
    return None if local is None else local.value


def resolve_name(name: str, scope: Scope, space: int) -> Expr:
    if parameter := scope.find_type(name):
        return parameter.value
    if name == "Self":
        return class_of(scope.frame.self_type)
    return None if name[:1] == "$" else Name(name, scope.frame.items.index, space)


def resolve_path(context: Context, path: Node | None, scope: Scope, space: int) -> Expr:
    """What a path names. The types that it passes through are recorded as used, but not its last name."""
    if path is None:
        return None
    if path.type in _NAMES:
        return resolve_name(name_of(context, path), scope, space)
    segments: list[Node] = []
    start: Node | None = path
    while start is not None and start.type in _SCOPED:
        if (segment := child(start, "name")) is None or len(segments) > _MAX_SEGMENTS:
            return None
        segments.insert(0, segment)
        start = child(start, "path")
    if not segments:
        return None
    if start is not None and start.type in _NAMES:
        return resolve_segments(context, [start, *segments], scope, space)
    if start is not None and start.type == "bracketed_type":
        start = first_part(start)
        if start is None:
            return _descend(context, None, segments, scope, space)
    if start is not None and start.type != "qualified_type":  # `Vec::<T>::name` or `<Type>::name`
        return _descend(context, class_of(context.visit(start, scope)), segments, scope, space)
    head, head_space = name_of(context, segments[0]), TYPES if len(segments) > 1 else space
    if start is None:  # `::name`
        base = absolute_start(context, head, head_space)
    else:  # `<Type as Trait>::name`
        sides = [class_of(context.visit_field(start, side, scope)) for side in ("type", "alias")]
        base = first_distinct(*(member_of(side, head, head_space) for side in sides))
    return _descend(context, base, segments[1:], scope, space)


def resolve_segments(context: Context, segments: list[Node], scope: Scope, space: int) -> Expr:
    """The same, for a path that is only names."""
    head = name_of(context, segments[0])
    if len(segments) == 1:
        return resolve_name(head, scope, space)
    if len(segments) > _MAX_SEGMENTS:
        return None
    if head in PATH_KEYWORDS:
        keywords = leading_keywords(name_of(context, segment) for segment in segments)
        return _descend(context, relative_module(keywords, scope), segments[len(keywords) :], scope, space)
    if head == "Self" or scope.find_type(head):
        second, associated = name_of(context, segments[1]), scope.frame.associated
        if parameter := scope.find_type(f"{head}::{second}"):
            return _descend(context, parameter.value, segments[2:], scope, space)
        if head == "Self" and second in associated and (space == TYPES or len(segments) > 2):
            return _descend(context, class_of(associated[second]), segments[2:], scope, space)
    if head[:1] == "$":  # It may be any module or type.
        return Likely(Name(name_of(context, segments[-1]), scope.frame.items.index, space))
    base = path_start(head, scope)
    record_qualifier(context, head, base, scope, segments[0])
    return _descend(context, base, segments[1:], scope, space)


def _descend(context: Context, base: Expr, segments: list[Node], scope: Scope, space: int) -> Expr:
    for segment in segments[:-1]:
        name = name_of(context, segment)
        base = member_of(base, name, TYPES)
        record_qualifier(context, name, base, scope, segment)
    return member_of(base, name_of(context, segments[-1]), space) if segments else base


def path_start(name: str, scope: Scope) -> Expr:
    """The first name of a longer path, which may be a crate's."""
    if not name[:1].islower() or declares(scope, name):
        return resolve_name(name, scope, TYPES)
    if name in PRIMITIVES:
        return PRIMITIVES[name].type
    crate = specifier("extern", name)
    return crate if name in STANDARD_CRATES else First((crate, Name(name, scope.frame.items.index, TYPES)))


def absolute_start(context: Context, name: str, space: int) -> Expr:
    """The name after a leading `::`. It is a crate, or in the 2015 edition an item of the root."""
    if context.state.is_library:
        return Name(name, PRELUDE, space)
    crate = specifier("extern", name)
    return crate if name in STANDARD_CRATES else First((Member(specifier("2015"), name, space), crate))


def leading_keywords(names: Iterable[str]) -> list[str]:
    return list(takewhile(PATH_KEYWORDS.__contains__, names))


def relative_module(keywords: list[str], scope: Scope) -> Expr:
    """The module that `crate`, `self` or a run of `super` leads to."""
    if keywords[0].endswith("crate"):
        return specifier("crate")
    modules = [items.index for items in items_around(scope) if items.is_module]
    steps = keywords.count("super")
    return MembersOf(modules[steps]) if steps < len(modules) else specifier("super", str(steps - len(modules) + 1))
