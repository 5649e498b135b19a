"""How TypeScript and JavaScript write the forms that frameworks read."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, field_parts, first_part, parts
from graphd.languages.typescript.conventions import CALLED, KEY, LITERAL, PROPS, SWITCH, TEXT
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of

_NAMES: Final = (
    "identifier",
    "property_identifier",
    "private_property_identifier",
    "shorthand_property_identifier",
    "this",
)
_WRAPPERS: Final = (
    "parenthesized_expression",
    "await_expression",
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
    "spread_element",
    "jsx_expression",
)
_FUNCTIONS: Final = (
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "generator_function",
    "arrow_function",
    "method_definition",
)
_ESCAPE: Final = re.compile(r"""\\([\\'"`/$])|\\\n""")


def _member(node: Node) -> shapes.Named:
    return shapes.Named(child(node, "property"), child(node, "object"))


def _call(node: Node) -> Shape | None:
    function, listed = child(node, "function") or child(node, "constructor"), child(node, "arguments")
    while function is not None and function.type in _WRAPPERS:  # the grammar puts `await` here in `await a.b<T>()`
        function = first_part(function)
    if function is None:
        return None
    arguments = [] if listed is None else parts(listed) if listed.type == "arguments" else [listed]
    if function.type in ("identifier", "import"):
        return shapes.Named(function, None, arguments)
    if function.type == "member_expression":
        return _member(function)._replace(arguments=arguments)
    return shapes.Named(None, function, arguments)


def _string(node: Node) -> Shape:
    pieces: list[str | Node] = []
    for part in node.named_children:
        if part.type == "template_substitution":
            pieces.append(first_part(part) or part)
        else:
            pieces.append(_ESCAPE.sub(r"\1", text_of(part)))
    return shapes.Quoted(pieces)


def _operation(node: Node) -> Shape | None:
    left, operator, right = child(node, "left"), text_of(child(node, "operator")), child(node, "right")
    if left is None or right is None:
        return None
    if operator in ("+", "+="):
        return shapes.Joined([left, right])
    if operator == "&&":
        return shapes.Choice([right])
    return shapes.Choice([left, right]) if operator in ("||", "??", "||=", "??=") else None


def _pair(node: Node) -> Shape | None:
    key, value = child(node, "key"), child(node, "value")
    return shapes.Keyed(key, value) if key and value else None


def _attribute(node: Node) -> Shape | None:
    found = parts(node)
    return shapes.Keyed(found[0], found[1]) if len(found) == 2 else None


def _binding(node: Node) -> Shape | None:
    name = child(node, "name") or child(node, "left") or child(node, "property")
    return None if name is None else shapes.Bound(name, child(node, "value") or child(node, "right"))


def _statement(node: Node) -> Shape | None:
    """`url += "x"` binds the name to the operation itself."""
    inner = first_part(node)
    left = child(inner, "left") if inner is not None and inner.type == "augmented_assignment_expression" else None
    return None if left is None else shapes.Bound(left, inner)


def _export(node: Node) -> Shape | None:
    """A default export has no name, and is defined where its statement starts."""
    value = child(node, "value")
    return None if value is None else shapes.Bound(node, value)


def _function(node: Node) -> Shape:
    written = field_parts(node, "parameters") or node.children_by_field_name("parameter")
    names = [child(one, "pattern") or child(one, "left") or one for one in written]
    body = child(node, "body")
    result = body if body is not None and body.type != "statement_block" else None
    return shapes.Function([name for name in names if name.type != "this"], child(node, "name"), result)


def _decorator(node: Node) -> Shape | None:
    definition = node.parent
    if definition is not None and definition.type == "class_body":  # a method's stand ahead of it
        definition = node
        while definition is not None and definition.type in ("decorator", "comment"):
            definition = definition.next_named_sibling
    elif definition is not None and definition.type == "export_statement":
        definition = child(definition, "declaration")
    name, marker = definition and (child(definition, "name") or child(definition, "property")), first_part(node)
    return shapes.Marking(name, marker) if name and marker else None


NOTATION: Final = shapes.Notation(
    shapes={
        "member_expression": _member,
        "ternary_expression": lambda node: shapes.Choice(parts(node)[1:]),
        "pair": _pair,
        "jsx_attribute": _attribute,
        "expression_statement": _statement,
        "export_statement": _export,
        "decorator": _decorator,
        "return_statement": forms.returned,
        **dict.fromkeys(_NAMES, shapes.Named),
        **dict.fromkeys(_WRAPPERS, forms.wrapped),
        **dict.fromkeys(_FUNCTIONS, _function),
        **dict.fromkeys(("call_expression", "new_expression"), _call),
        **dict.fromkeys(("string", "template_string"), _string),
        **dict.fromkeys(("binary_expression", "augmented_assignment_expression"), _operation),
        **dict.fromkeys(("array", "object"), lambda node: shapes.Listed(parts(node))),
        **dict.fromkeys(
            ("variable_declarator", "assignment_expression", "public_field_definition", "field_definition"), _binding
        ),
        "enum_assignment": _binding,
    },
    conversions=frozenset({"String", "URL", "toString", "encodeURI", "encodeURIComponent"}),
    incidental=frozenset({CALLED, KEY, LITERAL, PROPS, SWITCH, TEXT}),
)
