"""The fields of structs, and the variants of enums."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, ONLY_A_VALUE, ONLY_CALLABLE, OPTIONAL, SUPPLIED, VARIANT, Parameter
from graphd.facts.expressions import Expr, Lambda, RecordOf
from graphd.languages.kit import child, parts
from graphd.languages.rust.attributes import Attributes, parse_attributes, read_attributes
from graphd.languages.rust.items import visibility, visibility_of
from graphd.languages.rust.paths import name_of
from graphd.languages.rust.state import Context, Scope

NUMBERED_FIELDS: Final = "ordered_field_declaration_list"
_NO_VALUE: Final = re.compile(rb"\b(?:Infallible|Never|Void)\b|!\s*[,)}]")
"""By convention these types have no values, so a match may leave out a variant that holds one."""


class _Member(NamedTuple):
    """A field or a variant."""

    node: Node
    """For a numbered field, its type."""
    first: Node
    attributes: Attributes
    modifier: Node | None
    """The `pub` of a numbered field, which the grammar leaves beside it."""

    @property
    def is_conditional(self) -> bool:
        return "cfg" in self.attributes.names


def _members(context: Context, body: Node | None, scope: Scope) -> Iterator[_Member]:
    ahead: list[Node] = []
    for node in [] if body is None else parts(body):
        if node.type in ("attribute_item", "visibility_modifier"):
            ahead.append(node)
            continue
        written = [part for part in ahead if part.type == "attribute_item"]
        attributes = parse_attributes(context, written) if written else Attributes()
        read_attributes(context, attributes, scope)
        yield _Member(node, ahead[0] if ahead else node, attributes, ahead[-1] if len(ahead) > len(written) else None)
        ahead = []


def define_fields(context: Context, body: Node | None, parent: int, flags: int, scope: Scope) -> tuple[Parameter, ...]:
    """Define the fields of a struct or a variant, and return them as what constructing it takes."""
    facts, parameters = context.facts, list[Parameter]()
    is_variant = facts[parent].flags & VARIANT
    for member in _members(context, body, scope):
        name = child(member.node, "name") if member.node.type == "field_declaration" else None
        written = member.node if name is None else child(member.node, "type")
        label = str(len(parameters)) if name is None else name_of(context, name)
        value = context.visit(written, scope)
        parameters.append(Parameter(label, value, member.is_conditional))
        own = flags | ONLY_A_VALUE | SUPPLIED | (OPTIONAL if member.is_conditional else 0)
        if not is_variant:
            own |= visibility_of(member.modifier) if name is None else visibility(member.node)
        # A pattern reads a numbered field without naming it.
        index = facts.define(label, "field", parent, own | ENTRY if name is None else own, value)
        if name is not None or not is_variant:  # Nothing ever names one of a variant.
            facts.place_field(index, member.node, name or member.node, context.bytes_of(written), member.first)
    return tuple(parameters)


def define_variants(context: Context, body: Node | None, flags: int, scope: Scope) -> None:
    for member in _members(context, body, scope):
        name, payload = child(member.node, "name"), child(member.node, "body")
        context.visit_field(member.node, "value", scope)
        if name is None:
            continue
        signature = context.bytes_of(payload)
        own = ONLY_CALLABLE | VARIANT | (OPTIONAL if member.is_conditional or _NO_VALUE.search(signature) else 0)
        index = context.facts.define(name_of(context, name), "field", scope.parent, flags | own)
        context.facts.place_field(index, member.node, name, signature, member.first)
        context.facts[index].detail.value = _variant_value(context, payload, index, flags, scope)


def _variant_value(context: Context, payload: Node | None, index: int, flags: int, scope: Scope) -> Expr:
    """A variant with a payload is a function to its enum. One with named fields takes them as a record."""
    enum = scope.frame.self_type
    if payload is None:
        return enum
    fields = define_fields(context, payload, index, flags, scope)
    types = tuple([field.type for field in fields])
    if payload.type == NUMBERED_FIELDS:
        return Lambda(types, enum)
    return Lambda((RecordOf(tuple([field.name for field in fields]), types),), enum)
