"""Questions that every extractor asks of a node."""

from tree_sitter import Node

from graphd.languages.walker import parts


def field_parts(node: Node, field: str) -> list[Node]:
    """The parts of a list or a body, which may be left out, or lost to a syntax error."""
    held = node.child_by_field_name(field)
    return [] if held is None else parts(held)


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)
