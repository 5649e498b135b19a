"""Tags: the literals and enum members by which the members of a union are told apart."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, Lookup, Member, RecordOf, TupleOf
from graphd.facts.sites import CallShape
from graphd.languages.kit import Usage, bounded, first_part, has_token, parts
from graphd.languages.typescript.conventions import GIVEN, TEXT, indexed_name
from graphd.languages.typescript.nodes import operands, string_value
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.values import STRING

FALSY: Final = ("false", "null", "undefined", "0", "'")
NULLISH: Final = ("null", "undefined")
ENUM: Final = "."
"""An enum's member is tagged `.Name`, and with this too, since its value may be any number or string."""

_KEYWORDS: Final = frozenset({"true", "false", "null", "undefined"})
_STRINGS: Final = frozenset({"string", "template_string", "template_literal_type"})
_INTEGER: Final = re.compile(rb"(-?(?:0|[1-9]\d{0,17}|0[xX][\da-fA-F]{1,15}|0[oO][0-7]{1,20}|0[bB][01]{1,60}))n?")
_WORDS: Final = re.compile(r"'[A-Za-z][\w/:-]{0,39}")
"""The tags of the strings that unions are usually made of."""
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


def use_given_text(context: Context, node: Node | None, expected: Expr, scope: Scope) -> None:
    """A value, which may be a string, stands where a type is expected."""
    if expected is not None and node is not None and node.type == "string":
        use_text(context, node, tag_of(context, node), expected, scope, GIVEN)


def use_text_of_key(context: Context, value: Node, tag: str, key: Lookup, scope: Scope) -> None:
    """The value of a literal's key or of a prop. It is a further site of the key, which costs far less."""
    if _WORDS.fullmatch(tag) and not context.state.is_javascript:
        context.use(indexed_name(key.name), key, scope, value, _as_text(tag))


def _as_text(tag: str) -> Usage:
    return Usage("references", "convert", CallShape(0, (tag[1:],)))


def use_text(context: Context, literal: Node, tag: str, subject: Expr, scope: Scope, how: str = "") -> None:
    """A string that is compared with `subject` or `GIVEN` to it, and so has to be one that its type allows."""
    if not _WORDS.fullmatch(tag) or subject is None or subject is STRING or context.state.is_javascript:
        return
    text, target = tag[1:], Lookup(TEXT, TupleOf((bounded(subject),)), how)
    for name in dict.fromkeys([text, subject.name if isinstance(subject, Member) else text]):
        context.use(name, target, scope, literal, _as_text(tag))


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
