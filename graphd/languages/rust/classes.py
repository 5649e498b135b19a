"""Structs, enums, type aliases and traits."""

from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    NOT_A_VALUE,
    ONLY_A_TYPE,
    ONLY_CALLABLE,
    OPTIONAL,
    PRIVATE,
    TYPE_ALIAS,
    Kind,
)
from graphd.facts.expressions import PRELUDE, TYPES, Defined, Expr, InstanceOf, Member, Name, This
from graphd.languages.kit import INHERIT, Table, child, field_parts
from graphd.languages.rust.attributes import attributes_of, derived_paths
from graphd.languages.rust.fields import NUMBERED_FIELDS, define_fields, define_variants
from graphd.languages.rust.generated import may_generate
from graphd.languages.rust.items import define_item, visibility
from graphd.languages.rust.paths import last_name, name_of, record, resolve_segments
from graphd.languages.rust.state import Context, Scope, item_scope, with_frame
from graphd.languages.rust.types import MARKER_TRAITS, define_type_parameters, named_type
from graphd.languages.rust.values import standard, type_name

# The standard library's derivable traits.
_GIVE_THE_TYPE_BACK: Final = ("Clone", "Default")
_ADD_NOTHING: Final = ("Copy", "Debug", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd")
_STANDARD_DERIVES: Final = frozenset({*_GIVE_THE_TYPE_BACK, *_ADD_NOTHING})
_NAMED_TYPES: Final = frozenset({"type_identifier", "scoped_type_identifier", "generic_type"})

reads = Table()


def _define_type(context: Context, node: Node, kind: Kind, flags: int, scope: Scope) -> Scope | None:
    """Returns the type's scope, or None where it makes no definition."""
    name_node, body = child(node, "name"), child(node, "body")
    if name_node is None or scope.frame.is_template:
        context.visit(body or child(node, "type"), scope)
        return None
    if body is not None and body.type == NUMBERED_FIELDS:  # It is also a function, and these are its signature.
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
    definition = context.facts[scope.holder]
    detail = definition.detail
    detail.bases = _derived_traits(context, node, scope)
    arguments = tuple([InstanceOf(parameter.value) for name, parameter in scope.types.items() if "::" not in name])
    scope.frame = replace(scope.frame, self_type=InstanceOf(Defined(scope.holder), arguments))
    # Another crate's macro may read any field and make any variant, and so may a cast.
    macro_count = sum(type_name(base) not in _STANDARD_DERIVES for base in detail.bases) + bool(
        definition.flags & ENTRY
    )
    for _ in range(macro_count):
        may_generate(context, definition.name, node, scope)
    flags = definition.flags & PRIVATE | (ENTRY if macro_count or "repr" in attributes_of(context, node).names else 0)
    if node.type == "enum_item":
        define_variants(context, child(node, "body"), flags, scope)
    else:
        flags |= OPTIONAL if node.type == "union_item" else 0
        detail.parameters = define_fields(context, child(node, "body"), scope.holder, flags, scope)


def _derived_traits(context: Context, node: Node, scope: Scope) -> tuple[Expr, ...]:
    """A derive macro is named after the trait that it implements."""
    attributes = attributes_of(context, node)
    bases: list[Expr] = [standard("Projected")] if "pin_project" in (scope.frame.macro_name, *attributes.names) else []
    for segments in derived_paths(attributes):
        name = name_of(context, segments[-1])
        if name in _GIVE_THE_TYPE_BACK:
            bases.append(standard(name))
        elif name in _ADD_NOTHING:
            bases.append(InstanceOf(Member(Name("derived", PRELUDE, TYPES), name, TYPES)))
        else:
            trait = resolve_segments(context, segments, scope, TYPES)
            record(context, name, trait, scope, segments[-1], INHERIT)
            bases.append(InstanceOf(trait))
    return tuple(bases)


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
