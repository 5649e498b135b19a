"""How Ruby writes the forms that frameworks read."""

from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, field_parts, first_part, parts
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of


def _call(node: Node) -> Shape:
    return shapes.Named(child(node, "method"), child(node, "receiver"), field_parts(node, "arguments"))


def _quoted(node: Node) -> Shape:
    pieces = (first_part(part) or "" if part.type == "interpolation" else text_of(part) for part in parts(node))
    return shapes.Quoted(list(pieces))


def _pair(node: Node) -> Shape | None:
    key = child(node, "key")
    return None if key is None else shapes.Keyed(key, child(node, "value") or key)


def _assignment(node: Node) -> Shape | None:
    name = child(node, "left")
    return None if name is None else shapes.Bound(name, child(node, "right"))


def _method(node: Node) -> Shape:
    body = child(node, "body")
    result = next(reversed(parts(body)), None) if body is not None and body.type == "body_statement" else body
    names = [child(one, "name") or one for one in field_parts(node, "parameters")]
    return shapes.Function(names, child(node, "name"), result)


NOTATION: Final = shapes.Notation(
    shapes={
        "call": _call,
        "scope_resolution": lambda node: shapes.Named(child(node, "name"), child(node, "scope")),
        "pair": _pair,
        "binary": forms.concatenation,
        "assignment": _assignment,
        "return": forms.returned_first_of_list,
        "parenthesized_statements": forms.wrapped,
        **dict.fromkeys(("identifier", "constant"), shapes.Named),
        **dict.fromkeys(("string", "bare_string", "bare_symbol", "delimited_symbol"), _quoted),
        **dict.fromkeys(("simple_symbol", "hash_key_symbol"), lambda node: shapes.Quoted([text_of(node).lstrip(":")])),
        **dict.fromkeys(("array", "hash", "symbol_array", "string_array"), lambda node: shapes.Listed(parts(node))),
        **dict.fromkeys(("method", "singleton_method"), _method),
    },
    conversions=frozenset({"to_s", "freeze"}),
)
