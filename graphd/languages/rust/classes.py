"""Structs, enums, type aliases and traits."""

from typing import Final, NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.definitions import (
    NOT_A_VALUE,
    ONLY_A_TYPE,
    ONLY_A_VALUE,
    ONLY_CALLABLE,
    PRIVATE,
    TYPE_ALIAS,
    Kind,
    Parameter,
)
from graphd.facts.expressions import TYPES, Defined, Expr, InstanceOf, Lambda, RecordOf, This
from graphd.languages.kit import INHERIT, Table, child, field_parts, parts
from graphd.languages.rust.attributes import attributes_of, derived_paths, parse_attributes, read_attributes
from graphd.languages.rust.items import define_item, visibility
from graphd.languages.rust.paths import last_name, name_of, record, resolve_segments
from graphd.languages.rust.state import Context, Scope, item_scope, with_frame
from graphd.languages.rust.types import MARKER_TRAITS, define_type_parameters, named_type
from graphd.languages.rust.values import standard

# The standard library's derivable traits.
_GIVE_THE_TYPE_BACK: Final = ("Clone", "Default")
_ADD_NOTHING: Final = ("Copy", "Debug", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd")
_NAMED_TYPES: Final = frozenset({"type_identifier", "scoped_type_identifier", "generic_type"})
_NUMBERED_FIELDS: Final = "ordered_field_declaration_list"

reads = Table()


class _Field(NamedTuple):
    """A field or a variant."""

    value: Expr
    whole: Node
    name: Node
    """For a numbered field, its type."""
    written_type: Node | None


def _define_type(context: Context, node: Node, kind: Kind, flags: int, scope: Scope) -> Scope | None:
    """Returns the type's scope, or None where it makes no definition."""
    name_node, body = child(node, "name"), child(node, "body")
    if name_node is None or scope.frame.is_template:
        context.visit(body or child(node, "type"), scope)
        return None
    if body is not None and body.type == _NUMBERED_FIELDS:  # It is also a function, and these are its signature.
        flags, body = NOT_A_VALUE, None
    name, index = name_of(context, name_node), define_item(context, node, name_node, kind, flags, scope, body)
    if scope.frame.member_flags is None:
        scope.frame.items.names.add(name)
    inner = item_scope(scope, index)
    if kind != "type":
        inner.types, inner.frame = {}, replace(inner.frame, self_type=This(index), self_name=name, associated={})
    return inner


@reads("struct_item", "enum_item", "union_item")
def _class(context: Context, node: Node, scope: Scope) -> None:
    if (inner := _define_type(context, node, "class", ONLY_A_TYPE, scope)) is None:
        return
    if child(node, "body") is None:  # A unit struct is also a constant.
        flags = ONLY_CALLABLE | visibility(node)
        context.facts.define(inner.frame.self_name, "field", scope.parent, flags, InstanceOf(Defined(inner.holder)))
    context.postpone(_complete_class, context, node, inner)


def _complete_class(context: Context, node: Node, scope: Scope) -> None:
    define_type_parameters(context, node, scope)
    detail = context.facts[scope.holder].detail
    detail.bases = _derived_traits(context, node, scope)
    arguments = tuple([InstanceOf(parameter.value) for name, parameter in scope.types.items() if "::" not in name])
    scope.frame = replace(scope.frame, self_type=InstanceOf(Defined(scope.holder), arguments))
    body = child(node, "body")
    if node.type == "enum_item":
        for variant in _members(context, body, scope):
            value = _variant(context, variant, scope)
            if (name := child(variant, "name")) is not None:
                field = _Field(value, variant, name, child(variant, "body"))
                _define_field(context, name_of(context, name), field, ONLY_CALLABLE, scope)
        return
    fields = _fields(context, body, scope)
    detail.parameters = tuple([Parameter(label, field.value) for label, field in fields.items()])
    for label, field in fields.items():
        _define_field(context, label, field, ONLY_A_VALUE, scope)


def _define_field(context: Context, name: str, field: _Field, flags: int, scope: Scope) -> None:
    index = context.facts.define(name, "field", scope.parent, flags, field.value)
    context.facts.place_field(index, field.whole, field.name, context.bytes_of(field.written_type))


def _derived_traits(context: Context, node: Node, scope: Scope) -> tuple[Expr, ...]:
    """A derive macro is named after the trait that it implements."""
    attributes = attributes_of(context, node)
    bases: list[Expr] = [standard("Projected")] if "pin_project" in (scope.frame.macro_name, *attributes.names) else []
    for segments in derived_paths(attributes):
        name = name_of(context, segments[-1])
        if name in _GIVE_THE_TYPE_BACK:
            bases.append(standard(name))
        elif name not in _ADD_NOTHING:
            trait = resolve_segments(context, segments, scope, TYPES)
            record(context, name, trait, scope, segments[-1], INHERIT)
            bases.append(InstanceOf(trait))
    return tuple(bases)


def _members(context: Context, body: Node | None, scope: Scope) -> list[Node]:
    """Read the attributes in a list of fields or variants, and return these."""
    nodes = [] if body is None else parts(body)
    if attributes := [node for node in nodes if node.type == "attribute_item"]:
        read_attributes(context, parse_attributes(context, attributes), scope)
    return [node for node in nodes if node.type not in ("attribute_item", "visibility_modifier")]


def _fields(context: Context, body: Node | None, scope: Scope) -> dict[str, _Field]:
    fields: dict[str, _Field] = {}
    for node in _members(context, body, scope):
        name = child(node, "name") if node.type == "field_declaration" else None
        written = node if name is None else child(node, "type")
        label = str(len(fields)) if name is None else name_of(context, name)
        fields[label] = _Field(context.visit(written, scope), node, name or node, written)
    return fields


def _variant(context: Context, node: Node, scope: Scope) -> Expr:
    """A variant with a payload is a function to its enum. One with named fields takes them as a record."""
    body, enum = child(node, "body"), scope.frame.self_type
    fields = _fields(context, body, scope)
    context.visit_field(node, "value", scope)
    if body is None:
        return enum
    payload = tuple([field.value for field in fields.values()])
    return Lambda(payload if body.type == _NUMBERED_FIELDS else (RecordOf(tuple(fields), payload),), enum)


@reads("enum_variant")
def _variant_in_a_template(context: Context, node: Node, scope: Scope) -> None:
    context.visit_field(node, "body", scope)
    context.visit_field(node, "value", scope)


@reads("type_item", "associated_type")
def _alias(context: Context, node: Node, scope: Scope) -> None:
    if (inner := _define_type(context, node, "type", ONLY_A_TYPE | TYPE_ALIAS, scope)) is None:
        return
    context.postpone(_complete_alias, context, node, inner)
    if scope.frame.member_flags is None and (original := last_name(context, child(node, "type"))):
        scope.frame.items.originals[context.facts[inner.holder].name] = original


def _complete_alias(context: Context, node: Node, scope: Scope) -> None:
    define_type_parameters(context, node, scope)
    context.facts[scope.holder].detail.value = context.visit(child(node, "type") or child(node, "bounds"), scope)


@reads("trait_item")
def _trait(context: Context, node: Node, scope: Scope) -> None:
    # The library's descriptions spell some types as traits, which may have bases and bodiless methods.
    is_concrete = context.state.is_library and "concrete" in attributes_of(context, node).names
    if inner := _define_type(context, node, "class" if is_concrete else "interface", ONLY_A_TYPE, scope):
        context.postpone(_complete_trait, context, node, inner)


def _complete_trait(context: Context, node: Node, scope: Scope) -> None:
    define_type_parameters(context, node, scope)
    definition = context.facts[scope.holder]
    definition.detail.bases = inherited_traits(context, field_parts(node, "bounds"), scope)
    context.visit_field(node, "body", with_frame(scope, member_flags=definition.flags & PRIVATE))


def inherited_traits(context: Context, nodes: list[Node], scope: Scope) -> tuple[Expr, ...]:
    bases = []
    for node in nodes:
        if node.type in _NAMED_TYPES and last_name(context, node) not in MARKER_TRAITS:
            bases.append(named_type(context, node, scope, INHERIT))
        else:
            context.visit(node, scope)
    return tuple(bases)
