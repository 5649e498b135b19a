"""Impl blocks. Each is an extension of its type."""

from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.definitions import ENTRY, SELECTIVE, STATIC, WRAPPED
from graphd.facts.expressions import Defined, Expr, InstanceOf, options_of
from graphd.languages.kit import Table, bounded, child, field_parts, filling, first_part, has_token
from graphd.languages.rust.attributes import attributes_of, flags_of
from graphd.languages.rust.classes import inherited_traits
from graphd.languages.rust.paths import last_name, last_segment, record_path
from graphd.languages.rust.state import Context, Scope, item_scope, with_frame
from graphd.languages.rust.types import ASSOCIATED_TYPES, define_type_parameters
from graphd.languages.rust.values import type_name

_SEEN_THROUGH: Final = {"reference_type": "type", "dynamic_type": "trait"}
_UNNAMED_TYPES: Final = {"array_type": "Slice", "pointer_type": "Pointer", "function_type": "fn"}

reads = Table()


@reads("impl_item")
def _impl(context: Context, node: Node, scope: Scope) -> None:
    context.postpone(_complete_impl, context, node, scope)


def _complete_impl(context: Context, node: Node, outer: Scope) -> None:
    facts, trait, is_template = context.facts, child(node, "trait"), outer.frame.is_template
    name = _extended_name(context, child(node, "type"))
    name = outer.frame.items.originals.get(name, name)
    index = outer.holder if is_template else facts.define(name, "extension", outer.parent)
    scope = item_scope(outer, index)
    scope.types, scope.frame = {}, replace(scope.frame, self_type=None, associated={})
    define_type_parameters(context, node, scope)
    extended = context.visit_field(node, "type", scope)
    blanket = scope.types.get(name)  # the `T` of `impl<T> Trait for T`
    scope.frame = replace(scope.frame, self_type=extended, self_name="" if blanket else name)
    if is_template:
        _read_trait_in_a_template(context, node, scope)
        context.visit_field(node, "body", with_frame(scope, member_flags=0))
        return
    facts[index].detail.value = extended
    _read_associated_types(context, node, scope)
    if blanket:  # It has no class, so it is given one, whose methods override the trait's.
        scope.holder = scope.parent = facts.define("", "anonymous", index)
    traits = () if trait is None or has_token(node, "!") else inherited_traits(context, [trait], scope)
    if trait is not None:  # It is no symbol, but what it lacks is reported at the trait's name.
        facts.place_field(scope.holder, node, last_segment(trait) or trait)
    facts[scope.holder].flags |= flags_of(attributes_of(context, node)) & WRAPPED
    bases = facts[scope.holder].detail.bases = tuple([_with_associated_type(base, scope) for base in traits])
    context.visit_field(node, "body", with_frame(scope, member_flags=_member_flags(context, node, extended)))
    if blanket and isinstance(blanket.value, Defined):  # Whatever has the parameter's first bound gets the trait.
        bound = options_of(facts[blanket.value.index].detail.value)[0]
        if type_name(bound):
            facts[facts.define(type_name(bound), "extension", index, value=bound)].detail.bases = bases


def _read_trait_in_a_template(context: Context, node: Node, scope: Scope) -> None:
    """Such an impl is no definition, so a site lists its members, if the macro spells them all out."""
    trait = child(node, "trait")
    implemented = context.visit(trait, scope)
    members = [part for part in field_parts(node, "body") if part.type != "attribute_item"]
    names = tuple([context.text(child(member, "name")).removeprefix("r#") for member in members])
    if isinstance(implemented, InstanceOf) and all(map(str.isidentifier, names)) and not node.has_error:
        record_path(context, trait, implemented.type, scope, filling(0, names))


def _extended_name(context: Context, type_: Node | None) -> str:
    while type_ is not None and (type_.type in _SEEN_THROUGH or type_.type == "bounded_type"):
        type_ = first_part(type_) if type_.type == "bounded_type" else child(type_, _SEEN_THROUGH[type_.type])
    return "" if type_ is None else last_name(context, type_) or _UNNAMED_TYPES.get(type_.type, "Tuple")


def _member_flags(context: Context, node: Node, extended: Expr) -> int:
    """Members are SELECTIVE where the type may have like-named ones for other traits or other type arguments."""
    if child(node, "trait") is not None:
        return ENTRY | SELECTIVE
    arguments = extended.arguments if isinstance(extended, InstanceOf) else ()
    is_general = all(isinstance(given, InstanceOf) and isinstance(given.type, Defined) for given in arguments)
    return STATIC | (flags_of(attributes_of(context, node)) & ENTRY) | (0 if is_general else SELECTIVE)


def _read_associated_types(context: Context, node: Node, scope: Scope) -> None:
    """Their uses are recorded later, when they are declared as members."""
    for member in field_parts(node, "body"):
        if member.type == "type_item" and child(member, "type_parameters") is None:
            with context.facts.uses.muted():
                value = context.visit_field(member, "type", scope)
            scope.frame.associated[last_name(context, child(member, "name"))] = bounded(value)


def _with_associated_type(base: Expr, scope: Scope) -> Expr:
    associated = ASSOCIATED_TYPES.get(type_name(base))
    if associated not in scope.frame.associated or not isinstance(base, InstanceOf):
        return base
    return InstanceOf(base.type, (scope.frame.associated[associated],))
