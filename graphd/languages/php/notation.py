"""How PHP writes the forms that frameworks read."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, field_parts, parts
from graphd.languages.php.names import last_name
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of

_TEXT: Final = ("string_content", "escape_sequence")


def _member(node: Node) -> Shape:
    arguments = field_parts(node, "arguments") if node.type.endswith("call_expression") else None
    return shapes.Named(child(node, "name"), child(node, "object") or child(node, "scope"), arguments)


def _function_call(node: Node) -> Shape:
    function, arguments = child(node, "function"), field_parts(node, "arguments")
    if arguments and text_of(function).removeprefix("\\") == "sprintf":
        return shapes.Filled(arguments[0], arguments[1:])
    if function is not None and function.type in ("name", "qualified_name"):
        return shapes.Named(last_name(function), None, arguments)
    return shapes.Named(None, function, arguments)


def _constructed(node: Node) -> shapes.Named:
    """For `new`, and for an attribute."""
    written, *rest = parts(node) or [node]
    return shapes.Named(last_name(written), None, parts(rest[0]) if rest else [])


def _class_constant(node: Node) -> Shape | None:
    if len(both := parts(node)) != 2:
        return None
    return shapes.Wrapped(both[0]) if text_of(both[1]) == "class" else shapes.Named(both[1], both[0])


def _entry(node: Node) -> Shape | None:
    """An argument, or an entry of an array."""
    inner = parts(node)
    return (
        shapes.Keyed(inner[0], inner[-1]) if len(inner) > 1 and inner[0].type != "reference_modifier" else _last(node)
    )


def _last(node: Node) -> Shape | None:
    return shapes.Wrapped(inner[-1]) if (inner := parts(node)) else None


def _string(node: Node) -> Shape:
    def unescaped(part: Node) -> str:
        text = text_of(part)
        return text[1:] if part.type == "escape_sequence" and text[1:] in "\\'\"$" else text

    return shapes.Quoted([unescaped(part) if part.type in _TEXT else part for part in node.named_children])


def _operation(node: Node) -> Shape | None:
    left, right, operator = child(node, "left"), child(node, "right"), text_of(child(node, "operator"))
    if left is None or right is None or operator not in (".", "??"):
        return None
    return shapes.Joined([left, right]) if operator == "." else shapes.Choice([left, right])


def _assignment(node: Node) -> Shape | None:
    left = child(node, "left")
    value = child(node, "right") if node.type == "assignment_expression" else node.parent
    return None if left is None else shapes.Bound(left, value)


def _element(node: Node) -> Shape | None:
    """Of a declaration of constants or properties."""
    inner = parts(node)
    return shapes.Bound(last_name(inner[0]), inner[-1]) if len(inner) > 1 else None


def _function(node: Node) -> Shape:
    names = [name for parameter in field_parts(node, "parameters") if (name := child(parameter, "name"))]
    return shapes.Function(names, child(node, "name"), child(node, "body") if node.type == "arrow_function" else None)


def _attribute(node: Node) -> Shape | None:
    listed = node.parent and node.parent.parent
    name = child(listed.parent, "name") if listed and listed.parent else None
    return shapes.Marking(name, _constructed(node)) if name else None


NOTATION: Final = shapes.Notation(
    shapes={
        "function_call_expression": _function_call,
        "object_creation_expression": _constructed,
        "class_constant_access_expression": _class_constant,
        "binary_expression": _operation,
        "conditional_expression": lambda node: shapes.Choice(parts(node)[-2:]),
        "array_creation_expression": lambda node: shapes.Listed(parts(node)),
        "attribute": _attribute,
        "return_statement": forms.returned,
        **dict.fromkeys(("name", "variable_name", "relative_scope"), shapes.Named),
        **dict.fromkeys(("member_call_expression", "nullsafe_member_call_expression"), _member),
        **dict.fromkeys(("member_access_expression", "scoped_call_expression"), _member),
        **dict.fromkeys(("argument", "array_element_initializer"), _entry),
        **dict.fromkeys(("string", "encapsed_string"), _string),
        **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), _assignment),
        **dict.fromkeys(("const_element", "property_element"), _element),
        **dict.fromkeys(("function_definition", "method_declaration"), _function),
        **dict.fromkeys(("anonymous_function", "arrow_function"), _function),
        **dict.fromkeys(("parenthesized_expression", "qualified_name", "cast_expression"), _last),
    },
    placeholder=re.compile(r"%[-+0-9.]*[sdf]"),
    conversions=frozenset({"url", "secure_url", "strval"}),
)
