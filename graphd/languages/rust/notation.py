"""How Rust writes the forms that frameworks read."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, field_parts, first_part, parts
from graphd.languages.rust.tokens import split
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of

_ESCAPE: Final = re.compile(r'\\([\\"])')
_PLACEHOLDER: Final = re.compile(r"(\{\{|\}\}|\{[^{}]*\})")
_NOT_VALUES: Final = ("expression_statement", "let_declaration", "empty_statement")


def _name(node: Node | None) -> shapes.Named | None:
    """Of `name`, `a::name`, `a.name` and `name::<T>`."""
    if node is not None and node.type in ("generic_function", "generic_type"):
        node = first_part(node)
    if node is not None and node.type in ("scoped_identifier", "scoped_type_identifier", "field_expression"):
        return shapes.Named(node.children[-1], child(node, "path") or child(node, "value"))
    return shapes.Named(node) if node is not None and node.type in ("identifier", "type_identifier") else None


def _call(node: Node) -> Shape:
    function = child(node, "function")
    return (_name(function) or shapes.Named(None, function))._replace(arguments=field_parts(node, "arguments"))


def _content(string: Node) -> str:
    text = "".join(map(text_of, string.named_children))
    return text if string.type == "raw_string_literal" else _ESCAPE.sub(r"\1", text)


def _tokens(group: Node | None) -> list[list[Node]]:
    """Those between the commas."""
    tokens = [] if group is None else group.children[1:-1]
    return list(split([token for token in tokens if not token.is_extra and token.type != "&"], (",",)))


def _macro(node: Node) -> Shape | None:
    """A macro's arguments are only tokens. A value is known if it is one token, and the group stands for any other."""
    name, group = text_of(child(node, "macro")), node.children[-1]
    if name not in ("format", "concat") or not (arguments := _tokens(group)):
        return None
    values = [tokens[0] if len(tokens) == 1 else group for tokens in arguments]
    if name == "concat" or not values[0].type.endswith("string_literal"):
        return shapes.Joined(values)
    pieces: list[str | Node] = []
    remaining = iter(values[1:])
    for position, piece in enumerate(_PLACEHOLDER.split(_content(values[0]))):
        if piece in ("{{", "}}") or not position % 2:
            pieces.append(piece[0] if position % 2 else piece)
        else:
            pieces.append(next(remaining, group) if piece[1] in "}:" else _captured(node, piece[1:-1]) or group)
    return shapes.Quoted(pieces)


def _captured(macro: Node, name: str) -> Node | None:
    """`{name}` has no node, so the parameter that it names stands for it."""
    function = macro.parent
    while function is not None and function.type != "function_item":
        function = function.parent
    return next((one for one in _parameters(function) if text_of(one) == name), None) if function else None


def _binding(node: Node) -> Shape | None:
    name = child(node, "pattern") or child(node, "left") or child(node, "name")
    return None if name is None else shapes.Bound(name, child(node, "value") or child(node, "right"))


def _parameters(function: Node) -> list[Node]:
    declared = (
        one for one in field_parts(function, "parameters") if one.type not in ("self_parameter", "attribute_item")
    )
    return [child(one, "pattern") or one for one in declared]


def _function(node: Node) -> Shape:
    return shapes.Function(_parameters(node), child(node, "name"), child(node, "body"))


def _block(node: Node) -> Shape | None:
    last = next(reversed(parts(node)), None)
    return None if last is None or last.type in _NOT_VALUES else shapes.Wrapped(last)


def _attribute(node: Node) -> Shape | None:
    item = node.parent
    while item is not None and (item.type == "attribute_item" or item.is_extra):
        item = item.next_named_sibling
    name, path = item and child(item, "name"), _name(first_part(node))
    if name is None or path is None:
        return None
    values = [tokens[-1] for tokens in _tokens(child(node, "arguments"))]  # `method = "GET"` gives its value
    return shapes.Marking(name, shapes.Named(path.name, None, values))


NOTATION: Final = shapes.Notation(
    shapes={
        "call_expression": _call,
        "macro_invocation": _macro,
        "binary_expression": forms.concatenation,
        "block": _block,
        "attribute": _attribute,
        "return_expression": forms.returned,
        **dict.fromkeys(("identifier", "scoped_identifier", "field_expression", "generic_function"), _name),
        **dict.fromkeys(("string_literal", "raw_string_literal"), lambda node: shapes.Quoted([_content(node)])),
        **dict.fromkeys(("let_declaration", "assignment_expression", "const_item", "static_item"), _binding),
        **dict.fromkeys(("tuple_expression", "array_expression"), lambda node: shapes.Listed(parts(node))),
        **dict.fromkeys(("function_item", "closure_expression"), _function),
        **dict.fromkeys(
            ("parenthesized_expression", "reference_expression", "await_expression", "try_expression"),
            forms.wrapped_value,
        ),
    },
    conversions=frozenset({"to_string", "to_owned", "as_str", "into", "from", "clone"}),
)
