"""Questions that every extractor asks of a node. A syntax error can leave out any child."""

from typing import Final

from tree_sitter import Node

child: Final = Node.child_by_field_name
"""`child(node, field)`: the child in a field of the grammar, or None."""


def parts(node: Node) -> list[Node]:
    """The named children without comments, which may stand between any two tokens."""
    return [part for part in node.named_children if not part.is_extra or part.is_error]


def first_part(node: Node) -> Node | None:
    part = node.named_child(0) if node.named_child_count else None
    while part is not None and part.is_extra and not part.is_error:
        part = part.next_named_sibling
    return part


def field_parts(node: Node, field: str) -> list[Node]:
    """The parts of the list or the body in a field."""
    held = child(node, field)
    return [] if held is None else parts(held)


def named_in(node: Node, field: str) -> list[Node]:
    """The children of a field that repeats, without the commas between them."""
    return [item for item in node.children_by_field_name(field) if item.is_named]


def has_token(node: Node, token: str) -> bool:
    return any(part.type == token for part in node.children)
