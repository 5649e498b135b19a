"""Patterns: the locals that they bind, and the constants and variants that they use."""

from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import TYPES, Expr, InstanceOf, Member, Narrow, ParameterOf, first_known, member_of
from graphd.languages.kit import MATCH, bounded, child, has_token, parts
from graphd.languages.rust.paths import last_name, name_of, use_path, visit_with_usage
from graphd.languages.rust.state import FIELDS, TERMS, Binding, Context, Scope
from graphd.languages.rust.values import PAYLOADS, first_distinct, is_type_member

_NAMES: Final = frozenset({"identifier", "self", "shorthand_field_identifier"})
_TRANSPARENT: Final = frozenset({"ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern"})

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
        elif kind in _TRANSPARENT:
            waiting += [(part, value) for part in reversed(parts(node))]
        elif take_apart := _COMPOUNDS.get(kind):
            waiting += reversed(list(take_apart(context, node, bounded(value), scope)))
        elif kind in ("range_pattern", "generic_pattern"):
            for part in parts(node):
                visit_with_usage(context, part, scope, MATCH)
        else:
            visit_with_usage(context, node, scope, MATCH)


def _positions(node: Node) -> Iterator[tuple[Node, int | None]]:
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
    for part, position in _positions(node):
        if is_bracketed:
            yield part, value
        else:
            yield part, None if position is None else member_of(value, str(position), FIELDS)


def _slice(context: Context, node: Node, value: Expr, scope: Scope) -> _Matches:
    for part in parts(node):
        is_rest = part.type == "captured_pattern" and context.text(part).endswith("..")
        yield part, value if is_rest else member_of(value, "__element", TERMS)


def _tuple_struct(context: Context, node: Node, value: Expr, scope: Scope) -> _Matches:
    name = last_name(context, child(node, "type"))
    path = use_path(context, child(node, "type"), scope, TERMS, MATCH)
    may_be_a_struct = not is_type_member(path)
    for part, position in _positions(node):
        payload: Expr = None
        if name in PAYLOADS and may_be_a_struct:
            payload = member_of(value, PAYLOADS[name], TERMS)
        elif position is not None and path is not None:
            payload = _variant_payload(value, name, path, position)
            if may_be_a_struct:
                payload = first_known(Member(Narrow(value, InstanceOf(path)), str(position), FIELDS), payload)
        yield part, payload


def _struct(context: Context, node: Node, value: Expr, scope: Scope) -> _Matches:
    path = use_path(context, child(node, "type"), scope, TYPES | TERMS, MATCH)
    fields: Expr = None
    if path is not None:
        fields = _variant_payload(value, last_name(context, child(node, "type")), path, 0)
        if not is_type_member(path):
            fields = first_known(Narrow(value, InstanceOf(path)), fields)
    for part in node.named_children:
        if part.type == "field_pattern" and (name := child(part, "name")) is not None:
            pattern = name if name.type == "shorthand_field_identifier" else child(part, "pattern")
            yield pattern, member_of(fields, name_of(context, name), FIELDS)


def _variant_payload(value: Expr, name: str, path: Expr, position: int) -> Expr:
    """A variant is a function to its enum. Taken from the matched value, it also has the enum's type arguments."""
    return ParameterOf(first_distinct(member_of(value, name, TERMS), path), position)


_COMPOUNDS: Final = {
    "tuple_pattern": _tuple,
    "slice_pattern": _slice,
    "tuple_struct_pattern": _tuple_struct,
    "struct_pattern": _struct,
}
