"""How C# writes the forms that frameworks read."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.csharp.expressions import last_value
from graphd.languages.csharp.names import ATTRIBUTE, IMPLEMENTED
from graphd.languages.kit import child, field_parts, parts
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of

_TEXT: Final = ("string_literal_content", "raw_string_content", "string_content")
_FUNCTIONS: Final = ("method_declaration", "constructor_declaration", "local_function_statement", "lambda_expression")


def _last_name(written: Node | None) -> Node | None:
    """Of `A.B.Name<T>`, as a type or as a member."""
    last = written and (child(written, "name") or written)
    return last.child(0) if last is not None and last.type == "generic_name" else last


def _call(node: Node) -> Shape | None:
    function, arguments = child(node, "function"), field_parts(node, "arguments")
    if function is None:
        return None
    if arguments and text_of(function).lower() == "string.format":
        return shapes.Filled(arguments[0], arguments[1:])
    if text_of(function) == "nameof":
        return shapes.Quoted([text_of(argument).rpartition(".")[2] for argument in arguments])
    return shapes.Named(_last_name(function), child(function, "expression"), arguments)


def _string(node: Node) -> Shape:
    def piece(part: Node) -> str | Node:
        if part.type == "interpolation":
            return next((code for code in parts(part) if code.type != "interpolation_brace"), "")
        text = text_of(part)
        if part.type == "escape_sequence":
            return " " if text[1:] in ("n", "r", "t") else text[1:]
        if node.type == "interpolated_string_expression":
            text = text.replace("{{", "{").replace("}}", "}")
        return text if part.type in _TEXT else ""

    return shapes.Quoted([found for part in node.named_children if (found := piece(part)) != ""])


def _declarator(node: Node) -> Shape | None:
    name = child(node, "name")
    return None if name is None else shapes.Bound(name, last_value(node) if node.child_count > 2 else None)


def _property(node: Node) -> Shape | None:
    name = child(node, "name")
    return None if name is None else shapes.Bound(name, child(node, "value"))


def _argument(node: Node) -> Shape | None:
    key, value = child(node, "name"), last_value(node)
    return None if value is None else shapes.Wrapped(value) if key is None else shapes.Keyed(key, value)


def _function(node: Node) -> Shape:
    listed, body = child(node, "parameters"), child(node, "body")
    declared = [] if listed is None else [listed] if listed.type == "implicit_parameter" else parts(listed)
    names = [child(one, "name") or one for one in declared if one.type.endswith(("parameter", "identifier"))]
    return shapes.Function(names, child(node, "name"), body if body is not None and body.type != "block" else None)


def _attribute(node: Node) -> Shape | None:
    declaration = node.parent and node.parent.parent
    name = declaration and child(declaration, "name")
    arguments = [one for listed in parts(node)[1:] for one in parts(listed)]
    return shapes.Marking(name, shapes.Named(_last_name(child(node, "name")), None, arguments)) if name else None


_WRAPPERS: Final = (
    *("parenthesized_expression", "cast_expression", "await_expression", "arrow_expression_clause"),
    *("collection_element", "expression_element", "implicit_array_creation_expression"),
)

NOTATION: Final = shapes.Notation(
    shapes={
        # Top-level statements are the body of the program's main method.
        "compilation_unit": lambda node: shapes.Function([]),
        "member_access_expression": lambda node: shapes.Named(_last_name(node), child(node, "expression")),
        "invocation_expression": _call,
        "object_creation_expression": lambda node: shapes.Named(
            _last_name(child(node, "type")), None, field_parts(node, "arguments")
        ),
        "binary_expression": forms.concatenation,
        "conditional_expression": lambda node: shapes.Choice(parts(node)[1:]),
        "assignment_expression": forms.assignment,
        "variable_declarator": _declarator,
        "property_declaration": _property,
        "attribute": _attribute,
        "return_statement": forms.returned,
        **dict.fromkeys(("identifier", "implicit_parameter"), shapes.Named),
        **dict.fromkeys(("argument", "attribute_argument"), _argument),
        **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal"), _string),
        "interpolated_string_expression": _string,
        **dict.fromkeys(("initializer_expression", "collection_expression"), lambda one: shapes.Listed(parts(one))),
        **dict.fromkeys(_FUNCTIONS, _function),
        **dict.fromkeys(_WRAPPERS, forms.wrapped_value),
    },
    placeholder=re.compile(r"\{\d+[^{}]*\}"),
    conversions=frozenset({"ToString", "Uri"}),
    incidental=frozenset({ATTRIBUTE, IMPLEMENTED}),
)
