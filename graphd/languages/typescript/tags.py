"""Tags: the literals and enum members by which the members of a union are told apart."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, RecordOf
from graphd.languages.kit import first_part, has_token, parts
from graphd.languages.typescript.nodes import operands, string_value
from graphd.languages.typescript.state import Context

FALSY: Final = ("false", "null", "undefined", "0", "'")
NULLISH: Final = ("null", "undefined")
ENUM: Final = "."
"""An enum's member is tagged `.Name`, and with this too, since its value may be any number or string."""

_KEYWORDS: Final = frozenset({"true", "false", "null", "undefined"})
_STRINGS: Final = frozenset({"string", "template_string", "template_literal_type"})
_INTEGER: Final = re.compile(rb"(-?(?:0|[1-9]\d{0,17}|0[xX][\da-fA-F]{1,15}|0[oO][0-7]{1,20}|0[bB][01]{1,60}))n?")
_ENUM_MEMBER: Final = re.compile(rb"(?:\w+\.)?[A-Z]\w*(\.\w+)")


def tag_of(context: Context, node: Node) -> str:
    """What a literal or an enum's member is compared by. It is empty for anything else."""
    if node.type in ("literal_type", "type_query"):
        node = first_part(node) or node
    kind = node.type
    if kind in ("nested_type_identifier", "member_expression"):
        match = _ENUM_MEMBER.fullmatch(context.source, node.start_byte, node.end_byte)
        return match[1].decode() if match else ""
    if kind in _STRINGS:
        return "" if kind != "string" and context.spells(node, b"${") else f"'{string_value(context, node)}"
    if kind in ("number", "unary_expression"):
        match = _INTEGER.fullmatch(context.source, node.start_byte, node.end_byte)
        return str(int(match[1], 0)) if match else ""
    return context.text(node) if kind in _KEYWORDS else ""


def allowed_tags(context: Context, node: Node | None, member: Node) -> RecordOf | None:
    """The tags that a member's type or constant is made of, if it is made of nothing else."""
    while node is not None and node.type in ("type_annotation", "as_expression") and parts(node):
        node = parts(node)[-1]  # of `x as T` the type, and of `x as const` the value
    if node is None:
        return None
    if has_token(member, "?") and context.bytes_of(node) == b"never":
        return RecordOf(("undefined",), (NOTHING,))
    tags = [tag_of(context, option) for option in (operands(node) if node.type == "union_type" else [node])]
    if not all(tags):
        return None
    if has_token(member, "?"):
        tags.append("undefined")
    if any(tag.startswith(ENUM) for tag in tags):
        tags.append(ENUM)
    return RecordOf(tuple(tags), (NOTHING,) * len(tags))
