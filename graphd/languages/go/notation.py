"""How Go writes the forms that frameworks read."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, field_parts, first_part, parts
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of

_ESCAPE: Final = re.compile(r'\\([\\"])')


def _name(node: Node | None) -> shapes.Named | None:
    """Of `name`, `a.name` and `name[T]`."""
    if node is not None and node.type == "generic_type":
        node = child(node, "type")
    if node is not None and node.type in ("selector_expression", "qualified_type"):
        return shapes.Named(node.children[-1], node.children[0])
    return shapes.Named(node) if node is not None and node.type in ("identifier", "type_identifier") else None


def _call(node: Node) -> Shape:
    function, arguments = child(node, "function"), field_parts(node, "arguments")
    if arguments and function is not None and function.text == b"fmt.Sprintf":
        return shapes.Filled(arguments[0], arguments[1:])
    return (_name(function) or shapes.Named(None, function))._replace(arguments=arguments)


def _literal(node: Node) -> Shape:
    """That of a named type constructs it."""
    named, items = _name(child(node, "type")), field_parts(node, "body")
    return shapes.Listed(items) if named is None else named._replace(arguments=items)


def _entries(node: Node) -> Shape | None:
    """Braces with no type ahead of them, as an item of a list has."""
    return None if node.parent and node.parent.type == "composite_literal" else shapes.Listed(parts(node))


def _keyed(node: Node) -> Shape | None:
    found = [first_part(part) or part for part in parts(node)]
    return shapes.Keyed(found[0], found[1]) if len(found) == 2 else None


def _assignment(node: Node) -> Shape | None:
    """Of several names the first, as in `request, err := ...`."""
    names, values = field_parts(node, "left"), field_parts(node, "right")
    if not (names and values):
        return None
    return shapes.Bound(names[0], child(node, "operator") if text_of(child(node, "operator")) == "+=" else values[0])


def _declaration(node: Node) -> Shape | None:
    name = child(node, "name")
    return None if name is None else shapes.Bound(name, next(iter(field_parts(node, "value")), None))


def _function(node: Node) -> Shape:
    declared = field_parts(node, "parameters")
    return shapes.Function(
        [name for one in declared for name in one.children_by_field_name("name")], child(node, "name")
    )


NOTATION: Final = shapes.Notation(
    shapes={
        "call_expression": _call,
        "composite_literal": _literal,
        "literal_value": _entries,
        "keyed_element": _keyed,
        "interpreted_string_literal": lambda node: shapes.Quoted([_ESCAPE.sub(r"\1", text_of(node)[1:-1])]),
        "raw_string_literal": lambda node: shapes.Quoted([text_of(node)[1:-1]]),
        "binary_expression": forms.concatenation,
        "return_statement": forms.returned_first_of_list,
        **dict.fromkeys(("identifier", "selector_expression"), _name),
        **dict.fromkeys(("short_var_declaration", "assignment_statement"), _assignment),
        **dict.fromkeys(("const_spec", "var_spec"), _declaration),
        **dict.fromkeys(("function_declaration", "method_declaration", "func_literal"), _function),
        **dict.fromkeys(
            ("parenthesized_expression", "unary_expression", "variadic_argument", "literal_element"), forms.wrapped
        ),
    },
    placeholder=re.compile(r"%[-+ #0-9.]*[a-z]"),
    conversions=frozenset({"string"}),
)
