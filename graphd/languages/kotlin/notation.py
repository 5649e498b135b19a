"""How Kotlin writes the forms that frameworks read."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, first_part, has_token, parts
from graphd.languages.kotlin.names import ACCESSOR, ARGUMENT, CASES
from graphd.languages.kotlin.state import part_of, parts_of, value_after
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of

_BLANK_ESCAPES: Final = ("n", "r", "t")
_LISTS: Final = ("arrayOf", "listOf", "setOf")
_NAME: Final = re.compile(r"[^\W\d]\w*")


def _member(node: Node) -> Shape:
    base, name = node.children[0], node.children[-1]
    is_a_class = text_of(name) == "class" or (text_of(name) == "java" and text_of(base).endswith("::class"))
    return shapes.Wrapped(base) if is_a_class else shapes.Named(name, base if base.is_named else None)


def _arguments(node: Node) -> list[Node]:
    lambdas = parts_of(part_of(node, "annotated_lambda"), "lambda_literal")
    return [*parts_of(part_of(node, "value_arguments"), "value_argument"), *lambdas]


def _call(node: Node) -> Shape:
    callee, arguments = node.children[0], _arguments(node)
    if callee.type == "identifier":
        return shapes.Listed(arguments) if text_of(callee) in _LISTS else shapes.Named(callee, None, arguments)
    if callee.type == "call_expression" and not part_of(node, "value_arguments"):  # `f(1) { }`
        return shapes.Wrapped(callee)
    if callee.type != "navigation_expression":
        return shapes.Named(None, callee, arguments)
    receiver, name = callee.children[0], callee.children[-1]
    if text_of(name) == "format" and text_of(receiver) == "String" and arguments:
        return shapes.Filled(arguments[0], arguments[1:])
    if text_of(name) == "format" and receiver.type == "string_literal":
        return shapes.Filled(receiver, arguments)
    is_trimmed = text_of(name) == "trimIndent"
    return shapes.Wrapped(receiver) if is_trimmed else shapes.Named(name, receiver, arguments)


def _argument(node: Node) -> Shape | None:
    *keys, value = parts(node) or [node]
    return shapes.Keyed(keys[0], value) if keys else None if value == node else shapes.Wrapped(value)


def _string(node: Node) -> Shape:
    pieces: list[str | Node] = []
    sign: Node | None = None
    for part in node.named_children:
        text = text_of(part)
        if part.type == "interpolation":
            pieces.append(first_part(part) or part)
        elif part.type == "escape_sequence":
            pieces.append(" " if text[1:] in _BLANK_ESCAPES else text[1:])
        elif sign is not None and (name := _NAME.match(text)):  # `$name` has no node, so its text stands for it.
            pieces[-1:] = [text_of(sign)[:-1], part, text[name.end() :]]
        else:
            pieces.append(text)
        sign = part if part.type == "string_content" and text.endswith("$") else None
    return shapes.Quoted([piece for piece in pieces if piece != ""] or [""])


def _template_name(node: Node) -> Shape | None:
    sign = node.prev_sibling
    return shapes.Named(node) if sign is not None and text_of(sign).endswith("$") else None


def _operation(node: Node) -> Shape | None:
    left, right, operator = child(node, "left"), child(node, "right"), text_of(child(node, "operator"))
    if left is None or right is None:
        return None
    return (
        shapes.Joined([left, right]) if operator == "+" else shapes.Choice([left, right]) if operator == "?:" else None
    )


def _choice(node: Node) -> Shape | None:
    branches = [parts(part)[-1] if part.type == "block" and parts(part) else part for part in parts(node)[1:]]
    return shapes.Choice(branches) if has_token(node, "else") else None


def _assignment(node: Node) -> Shape | None:
    left = child(node, "left")
    return None if left is None else shapes.Bound(left, child(node, "right") if has_token(node, "=") else node.parent)


def _declared_name(declaration: Node) -> Node | None:
    if declaration.type == "parameter_modifiers":
        declaration = declaration.next_named_sibling or declaration
    if declaration.type in ("primary_constructor", "secondary_constructor"):
        return part_of(declaration, "class_parameters") or part_of(declaration, "function_value_parameters")
    return child(declaration, "name") or part_of(
        part_of(declaration, "variable_declaration") or declaration, "identifier"
    )


def _property(node: Node) -> Shape | None:
    name = _declared_name(node)
    return None if name is None else shapes.Bound(name, value_after(node, "="))


def _function(node: Node) -> Shape:
    lists = ("function_value_parameters", "class_parameters", "lambda_parameters")
    declared = (one for part in node.named_children if part.type in lists for one in part.named_children)
    kinds = ("parameter", "class_parameter", "variable_declaration")
    names = [name for one in declared if one.type in kinds and (name := part_of(one, "identifier"))]
    if node.type == "lambda_literal":
        return shapes.Function(names, None, next(reversed(parts(node)), None))
    body = part_of(node, "function_body")
    return shapes.Function(names, _declared_name(node), body and value_after(body, "="))


def _annotation(node: Node) -> Shape | None:
    modifiers, marker = node.parent, part_of(node, "constructor_invocation") or node
    declaration = modifiers and (modifiers.parent if modifiers.type == "modifiers" else modifiers)
    written = part_of(marker, "user_type")
    name = declaration and declaration.type != "annotated_expression" and _declared_name(declaration)
    if not name or written is None:
        return None
    return shapes.Marking(name, shapes.Named(parts_of(written, "identifier")[-1], None, _arguments(marker)))


def _returned(node: Node) -> Shape | None:
    return shapes.Returned(parts(node)[-1]) if parts(node) else None


NOTATION: Final = shapes.Notation(
    shapes={
        "identifier": shapes.Named,
        "call_expression": _call,
        "value_argument": _argument,
        "string_content": _template_name,
        "binary_expression": _operation,
        "if_expression": _choice,
        "assignment": _assignment,
        "property_declaration": _property,
        "annotation": _annotation,
        "return_expression": _returned,
        "collection_literal": lambda node: shapes.Listed(parts(node)),
        **dict.fromkeys(("navigation_expression", "callable_reference"), _member),
        **dict.fromkeys(("string_literal", "multiline_string_literal"), _string),
        **dict.fromkeys(
            ("function_declaration", "primary_constructor", "secondary_constructor", "lambda_literal"), _function
        ),
        **dict.fromkeys(("parenthesized_expression", "as_expression", "spread_expression"), forms.wrapped),
    },
    placeholder=re.compile(r"%[-+ #0-9.]*[sdfx]"),
    conversions=frozenset({"toString", "URI", "URL"}),
    incidental=frozenset({ACCESSOR, ARGUMENT, CASES}),
)
