"""How Java writes the forms that frameworks read."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, field_parts, first_part, parts
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of

_BLANK_ESCAPES: Final = ("n", "r", "t", "s", "\n")


def _call(node: Node) -> Shape:
    name, receiver, arguments = child(node, "name"), child(node, "object"), field_parts(node, "arguments")
    if receiver is not None and text_of(name) == "formatted":
        return shapes.Filled(receiver, arguments)
    if arguments and text_of(name) == "format" and (receiver is None or receiver.text == b"String"):
        return shapes.Filled(arguments[0], arguments[1:])
    return shapes.Named(name, receiver, arguments)


def _last_name(written: Node | None) -> Node | None:
    """Of a type such as `a.b.Name<T>`."""
    if written is not None and written.type == "generic_type":
        written = first_part(written)
    return parts(written)[-1] if written is not None and written.type.startswith("scoped_") else written


def _new(node: Node) -> Shape:
    return shapes.Named(_last_name(child(node, "type")), None, field_parts(node, "arguments"))


def _class_literal(node: Node) -> Shape | None:
    name = _last_name(first_part(node))
    return None if name is None else shapes.Wrapped(name)


def _string(node: Node) -> Shape:
    def unescaped(part: Node) -> str:
        text = text_of(part)
        return text if part.type != "escape_sequence" else " " if text[1:] in _BLANK_ESCAPES else text[1:]

    return shapes.Quoted(["".join(map(unescaped, node.named_children))])


def _declarator(node: Node) -> Shape | None:
    name = child(node, "name")
    return None if name is None else shapes.Bound(name, child(node, "value"))


def _keyed(node: Node) -> Shape | None:
    key, value = child(node, "key"), child(node, "value")
    return shapes.Keyed(key, value) if key and value else None


def _declared_name(declaration: Node) -> Node | None:
    declarator = next((part for part in declaration.named_children if part.type == "variable_declarator"), declaration)
    return declaration if declaration.type == "identifier" else child(declarator, "name")


def _function(node: Node) -> Shape:
    listed, body = child(node, "parameters"), child(node, "body")
    declared = [] if listed is None else [listed] if listed.type == "identifier" else parts(listed)
    result = body if node.type == "lambda_expression" and body is not None and body.type != "block" else None
    return shapes.Function([name for one in declared if (name := _declared_name(one))], child(node, "name"), result)


def _annotation(node: Node) -> Shape | None:
    declaration = node.parent.parent if node.parent and node.parent.type == "modifiers" else None
    name = declaration and _declared_name(declaration)
    marker = shapes.Named(_last_name(child(node, "name")), None, field_parts(node, "arguments"))
    return shapes.Marking(name, marker) if name else None


NOTATION: Final = shapes.Notation(
    shapes={
        "field_access": lambda node: shapes.Named(child(node, "field"), child(node, "object")),
        "method_reference": lambda node: shapes.Named(node.children[-1], node.children[0]),
        "method_invocation": _call,
        "object_creation_expression": _new,
        "class_literal": _class_literal,
        "string_literal": _string,
        "binary_expression": forms.concatenation,
        "ternary_expression": lambda node: shapes.Choice(parts(node)[1:]),
        "assignment_expression": forms.assignment,
        "variable_declarator": _declarator,
        "element_value_pair": _keyed,
        "return_statement": forms.returned,
        **dict.fromkeys(("identifier", "type_identifier"), shapes.Named),
        **dict.fromkeys(("annotation", "marker_annotation"), _annotation),
        **dict.fromkeys(
            ("element_value_array_initializer", "array_initializer"), lambda one: shapes.Listed(parts(one))
        ),
        **dict.fromkeys(("method_declaration", "constructor_declaration", "lambda_expression"), _function),
        **dict.fromkeys(("parenthesized_expression", "cast_expression"), forms.wrapped_value),
    },
    placeholder=re.compile(r"%[-+ #0-9.]*[sdfx]"),
    conversions=frozenset({"toString", "valueOf", "URI", "URL"}),
)
