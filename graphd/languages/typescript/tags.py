"""Tags: the literals and enum members by which the members of a union are told apart."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, RecordOf
from graphd.languages.kit import first_part, has_token
from graphd.languages.typescript.nodes import operands, string_value
from graphd.languages.typescript.state import Context

FALSY: Final = ("false", "null", "undefined")

_LITERALS: Final = frozenset({"number", "true", "false", "null", "undefined"})
_ENUM_MEMBER: Final = re.compile(rb"(?:\w+\.)?[A-Z]\w*(\.\w+)")


def tag_of(context: Context, node: Node) -> str:
    """What a literal or an enum's member is compared by. It is empty for anything else."""
    if node.type in ("literal_type", "type_query"):
        node = first_part(node) or node
    kind = node.type
    if kind in ("nested_type_identifier", "member_expression"):
        match = _ENUM_MEMBER.fullmatch(context.source, node.start_byte, node.end_byte)
        return match[1].decode() if match else ""
    if kind == "string":
        return f"'{string_value(context, node)}"
    return context.text(node) if kind in _LITERALS else ""


def allowed_tags(context: Context, node: Node | None, member: Node) -> RecordOf | None:
    """The tags that a member's type or constant is made of, if it is made of nothing else."""
    while node is not None and node.type in ("type_annotation", "as_expression"):
        node = first_part(node)
    if node is None:
        return None
    tags = [tag_of(context, option) for option in (operands(node) if node.type == "union_type" else [node])]
    if not all(tags):
        return None
    if has_token(member, "?"):
        tags.append("undefined")
    return RecordOf(tuple(tags), (NOTHING,) * len(tags))
