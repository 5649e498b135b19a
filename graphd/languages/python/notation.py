"""How Python writes the forms that frameworks read."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, field_parts, first_part, parts
from graphd.languages.wiring import forms, shapes
from graphd.languages.wiring.shapes import Shape, text_of

_ESCAPE: Final = re.compile(r"""\\([\\'"])|\\\n""")


def _attribute(node: Node) -> shapes.Named:
    return shapes.Named(child(node, "attribute"), child(node, "object"))


def _call(node: Node) -> Shape | None:
    function, listed = child(node, "function"), child(node, "arguments")
    if function is None or listed is None:
        return None
    arguments = parts(listed) if listed.type == "argument_list" else [listed]
    if function.type == "identifier":
        return shapes.Named(function, None, arguments)
    if function.type != "attribute":
        return shapes.Named(None, function, arguments)
    name, receiver, _ = _attribute(function)
    if receiver is not None and text_of(name) == "format":
        return shapes.Filled(receiver, [argument for argument in arguments if argument.type != "keyword_argument"])
    return shapes.Named(name, receiver, arguments)


def _string(node: Node) -> Shape:
    start, *inner = node.named_children
    prefix = text_of(start).lower()
    pieces: list[str | Node] = []
    for part in inner:
        if part.type == "interpolation":
            pieces.append(child(part, "expression") or part)
        elif part.type == "string_content":
            text = text_of(part) if "r" in prefix else _ESCAPE.sub(r"\1", text_of(part))
            pieces.append(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text)
    return shapes.Quoted(pieces)


def _operation(node: Node) -> Shape | None:
    left, operator, right = child(node, "left"), text_of(child(node, "operator")), child(node, "right")
    if left is None or right is None:
        return None
    if operator == "%":
        return shapes.Filled(left, parts(right) if right.type == "tuple" else [right])
    return (
        shapes.Joined([left, right]) if operator == "+" else shapes.Choice([left, right]) if operator == "or" else None
    )


def _keyed(node: Node) -> Shape | None:
    found = parts(node)
    return shapes.Keyed(found[0], found[1]) if len(found) == 2 else None


def _assignment(node: Node) -> Shape | None:
    left = child(node, "left")
    return None if left is None else shapes.Bound(left, child(node, "right"))


def _addition(node: Node) -> Shape | None:
    """`url += "x"` binds the name to the operation itself."""
    left, right = child(node, "left"), child(node, "right")
    return shapes.Joined([left, right]) if left and right and text_of(child(node, "operator")) == "+=" else None


def _statement(node: Node) -> Shape | None:
    inner = first_part(node)
    left = child(inner, "left") if inner is not None and inner.type == "augmented_assignment" else None
    return None if left is None else shapes.Bound(left, inner)


def _as_pattern(node: Node) -> Shape | None:
    value, alias = first_part(node), child(node, "alias")
    name = alias and first_part(alias)
    return shapes.Bound(name, value) if name else None


def _function(node: Node) -> Shape:
    names = [part if part.type == "identifier" else first_part(part) for part in field_parts(node, "parameters")]
    own = [name for name in names if name is not None and text_of(name) not in ("self", "cls")]
    return shapes.Function(own, child(node, "name"), child(node, "body") if node.type == "lambda" else None)


def _decorator(node: Node) -> Shape | None:
    definition = child(node.parent, "definition") if node.parent else None
    name, marker = definition and child(definition, "name"), first_part(node)
    return shapes.Marking(name, marker) if name and marker else None


NOTATION: Final = shapes.Notation(
    shapes={
        "identifier": shapes.Named,
        "attribute": _attribute,
        "call": _call,
        "string": _string,
        "concatenated_string": lambda node: shapes.Joined(parts(node)),
        "conditional_expression": lambda node: shapes.Choice(parts(node)[::2]),
        "assignment": _assignment,
        "augmented_assignment": _addition,
        "expression_statement": _statement,
        "as_pattern": _as_pattern,
        "decorator": _decorator,
        "return_statement": forms.returned,
        **dict.fromkeys(("binary_operator", "boolean_operator"), _operation),
        **dict.fromkeys(("keyword_argument", "pair"), _keyed),
        **dict.fromkeys(("list", "tuple", "set", "dictionary"), lambda node: shapes.Listed(parts(node))),
        **dict.fromkeys(("function_definition", "lambda"), _function),
        **dict.fromkeys(("parenthesized_expression", "await", "list_splat"), forms.wrapped),
    },
    conversions=frozenset({"str"}),
)
