"""What the members of classes and of object literals have in common."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    ASSIGNED,
    CONSTRUCTOR,
    ENTRY,
    IN_CLASS,
    IN_HEIRS,
    INFERRED,
    OPTIONAL,
    OVERRIDES,
    PRIVATE,
    PROPERTY,
    READ_ONLY,
    STATIC,
)
from graphd.facts.expressions import NOTHING, Member, This, either
from graphd.languages.kit import Roles, bounded, child
from graphd.languages.typescript.state import Context

_MODIFIERS: Final = {
    "static": STATIC,
    "get": PROPERTY,
    "set": PROPERTY,
    "static get": STATIC | PROPERTY,
    "?": OPTIONAL,
    "abstract": ABSTRACT,
    "readonly": READ_ONLY,
    "override_modifier": OVERRIDES,
}
_ACCESS: Final = {"private": PRIVATE | IN_CLASS, "protected": IN_HEIRS}
_ROLES: Final = Roles(
    {
        "constructor": CONSTRUCTOR,
        r"(?s:#.*)": PRIVATE | IN_CLASS,
        r"toString|toJSON|valueOf|then|handleEvent|(?s:\[.*)": ENTRY,  # the runtime calls these
    }
)


def member_flags(context: Context, node: Node, name: str) -> int:
    flags = _ROLES.of(name)
    for token in node.children:
        kind = token.type
        flags |= _MODIFIERS.get(kind, 0)
        if kind == "accessibility_modifier":
            flags |= _ACCESS.get(context.text(token), 0)
    return flags


def place_function(
    context: Context, index: int, whole: Node, name: Node, function: Node, first: Node | None = None
) -> None:
    """Place a symbol whose signature is all that stands ahead of its body."""
    body = child(function, "body")
    signature = context.source[function.start_byte : body.start_byte if body else function.end_byte]
    context.facts.place(index, whole, name, signature, first)


def define_receiver_fields(context: Context) -> None:
    """Define the fields whose types follow from assignments. Call it once all of those have been read."""
    facts, receiver_fields = context.facts, context.state.receiver_fields
    declared = {(definition.parent, definition.name) for definition in facts.definitions} if receiver_fields else set()
    for (owner, name), found in receiver_fields.items():
        if (owner, name) in declared or found.declaration is None:
            continue
        # What is known in one assignment and unknown in another is taken to be of one type, as the compiler does.
        telling = [value for value in found.values if value is not None and value != Member(This(owner), name)]
        held = bounded(either(*telling)) if any(value is not NOTHING for value in telling) else None
        index = facts.define(name, "field", owner, INFERRED | ASSIGNED | found.flags, held)
        facts.place_field(index, found.declaration, found.name)
