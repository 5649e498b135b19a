"""The shapes of the nodes that several grammars lay out alike."""

from tree_sitter import Node

from graphd.languages.kit import child, first_part
from graphd.languages.wiring import shapes
from graphd.languages.wiring.shapes import Shape, text_of


def wrapped(node: Node) -> Shape | None:
    inner = first_part(node)
    return None if inner is None else shapes.Wrapped(inner)


def wrapped_value(node: Node) -> Shape | None:
    inner = child(node, "value") or first_part(node)
    return None if inner is None else shapes.Wrapped(inner)


def returned(node: Node) -> Shape | None:
    value = first_part(node)
    return None if value is None else shapes.Returned(value)


def returned_first_of_list(node: Node) -> Shape | None:
    values = first_part(node)
    value = values and first_part(values)
    return None if value is None else shapes.Returned(value)


def concatenation(node: Node) -> Shape | None:
    left, right = child(node, "left"), child(node, "right")
    return shapes.Joined([left, right]) if left and right and text_of(child(node, "operator")) == "+" else None


def assignment(node: Node) -> Shape | None:
    left = child(node, "left")
    value = child(node, "right") if text_of(child(node, "operator")) == "=" else node.parent
    return None if left is None else shapes.Bound(left, value)
