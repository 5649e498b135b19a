"""Patterns: the locals that they bind, and the constants and variants that they use."""

from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.expressions import TYPES, Expr, InstanceOf, Member, Narrow, ParameterOf, first_known, member_of
from graphd.facts.sites import CallShape
from graphd.languages.kit import MATCH, Usage, bounded, child, filling, has_token, parts
from graphd.languages.rust.paths import last_name, name_of, record_path, use_label, use_path, visit_with_usage
from graphd.languages.rust.state import FIELDS, TERMS, Binding, Context, Scope
from graphd.languages.rust.values import PAYLOADS, first_distinct, is_type_member

_NAMES: Final = frozenset({"identifier", "self", "shorthand_field_identifier"})
TRANSPARENT: Final = frozenset({"ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern"})
_WITH_BRACES: Final = Usage("references", "match", CallShape(spreads=True, spreads_keywords=True))

_Matches = Iterator[tuple[Node | None, Expr]]
"""The patterns directly inside one, each with the value that it is matched against."""


def bind(context: Context, pattern: Node | None, value: Expr, scope: Scope) -> None:
    """Match a value against a pattern. This does not recurse, as alternatives nest as deep as they are many."""
    waiting = [(pattern, value)]
    while waiting:
        node, value = waiting.pop()
        if node is None:
            continue
        kind = node.type
        name = name_of(context, node) if kind in _NAMES else ""
        # A name in upper case is taken for a constant or a variant, unless it is a field's.
        if name and (not name[0].isupper() or kind == "shorthand_field_identifier"):
            scope.names[name] = Binding(bounded(value))
        elif kind == "or_pattern":  # The first alternative is bound last, and so gives the locals their types.
            waiting += [(part, value) for part in parts(node)]
        elif kind in TRANSPARENT:
            waiting += [(part, value) for part in reversed(parts(node))]
        elif take_apart := _COMPOUNDS.get(kind):
            waiting += reversed(list(take_apart(context, node, bounded(value), scope)))
        elif kind in ("range_pattern", "generic_pattern"):
            for part in parts(node):
                visit_with_usage(context, part, scope, MATCH)
        else:
            visit_with_usage(context, node, scope, MATCH)


def positions(node: Node) -> Iterator[tuple[Node, int | None]]:
    """The patterns between parentheses. Those after `..` have no known position."""
    position: int | None = 0
    for part in node.children[1:]:
        kind = part.type
        if kind == "," and position is not None:
            position += 1
        elif kind == "remaining_field_pattern":
            position = None
        elif part.is_named and not part.is_extra:
            yield part, position


def _tuple(context: Context, node: Node, value: Expr, scope: Scope) -> _Matches:
    is_bracketed = not has_token(node, ",")
    for part, position in positions(node):
        if is_bracketed:
            yield part, value
        else:
            yield part, None if position is None else member_of(value, str(position), FIELDS)


def _slice(context: Context, node: Node, value: Expr, scope: Scope) -> _Matches:
    for part in parts(node):
        is_rest = part.type == "captured_pattern" and context.text(part).endswith("..")
        yield part, value if is_rest else member_of(value, "__element", TERMS)


def _numbered(node: Node, scope: Scope) -> Usage:
    """Its shape counts the patterns between the parentheses."""
    kinds = [part.type for part in node.children[2:-1] if not part.is_extra and part.type != ","]
    if scope.frame.is_template or node.has_error:
        return Usage("references", "match", CallShape(spreads=True))
    rest_count = kinds.count("remaining_field_pattern")
    return Usage("references", "match", CallShape(len(kinds) - rest_count, spreads=rest_count > 0))


def _tuple_struct(context: Context, node: Node, value: Expr, scope: Scope) -> _Matches:
    name = last_name(context, child(node, "type"))
    path = use_path(context, child(node, "type"), scope, TERMS, _numbered(node, scope))
    may_be_a_struct = not is_type_member(path)
    if name == "Self" and may_be_a_struct:
        record_path(context, child(node, "type"), path, scope, replace(_numbered(node, scope), role="fill"))
    for part, position in positions(node):
        payload: Expr = None
        if name in PAYLOADS and may_be_a_struct:
            payload = member_of(value, PAYLOADS[name], TERMS)
        elif position is not None and path is not None:
            payload = _variant_payload(value, name, path, position)
            if may_be_a_struct:
                payload = first_known(Member(Narrow(value, InstanceOf(path)), str(position), FIELDS), payload)
        yield part, payload


def _struct(context: Context, node: Node, value: Expr, scope: Scope) -> _Matches:
    path = use_path(context, child(node, "type"), scope, TYPES | TERMS, _WITH_BRACES)
    name, listed = last_name(context, child(node, "type")), field_patterns(node)
    fields: Expr = None
    if path is not None:
        if not (has_token(node, "remaining_field_pattern") or node.has_error or scope.frame.is_template):
            labels = tuple([name_of(context, label) for label, _ in listed])
            record_path(context, child(node, "type"), path, scope, filling(0, labels))
        fields = _variant_payload(value, name, path, 0)
        if not is_type_member(path):
            fields = first_known(Narrow(value, InstanceOf(path)), fields)
    for label, pattern in listed:
        use_label(context, path, label, scope, MATCH)
        yield pattern, member_of(fields, name_of(context, label), FIELDS)


def field_patterns(node: Node) -> list[tuple[Node, Node | None]]:
    """The name of each field between a pattern's braces, and what it is matched with."""
    return [
        (name, name if name.type == "shorthand_field_identifier" else child(part, "pattern"))
        for part in node.named_children
        if part.type == "field_pattern" and (name := child(part, "name")) is not None
    ]


def _variant_payload(value: Expr, name: str, path: Expr, position: int) -> Expr:
    """A variant is a function to its enum. Taken from the matched value, it also has the enum's type arguments."""
    return ParameterOf(first_distinct(member_of(value, name, TERMS), path), position)


_COMPOUNDS: Final = {
    "tuple_pattern": _tuple,
    "slice_pattern": _slice,
    "tuple_struct_pattern": _tuple_struct,
    "struct_pattern": _struct,
}
