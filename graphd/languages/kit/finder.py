"""Finds a node by its place, or by its child."""

from functools import cached_property
from typing import Final

from tree_sitter import Node

_DEEP: Final = 250


class Finder:
    """Tree-sitter does either by a descent from the root, so asking at each link of a chain would cost its square.

    A deep tree is therefore walked once, and answered for from tables.
    """

    def __init__(self, root: Node) -> None:
        self._root = root

    def parent(self, node: Node) -> Node | None:
        return self._parents.get(node) or node.parent if self._is_deep else node.parent

    def spanning(self, start: int, end: int, named: bool = False) -> Node | None:
        """The smallest node that holds the bytes between these offsets."""
        node = self._leaves.get(start) if self._is_deep else None
        while node is not None and (node.end_byte < end or (named and not node.is_named)):
            node = self._parents.get(node)
        find = self._root.named_descendant_for_byte_range if named else self._root.descendant_for_byte_range
        return node or find(start, end)

    @cached_property
    def _is_deep(self) -> bool:
        cursor = self._root.walk()
        for number in range(_DEEP, self._root.descendant_count, _DEEP):
            cursor.goto_descendant(number)
            if cursor.depth >= _DEEP:
                return True
        return False

    @cached_property
    def _parents(self) -> dict[Node, Node]:
        found, nodes = {}, [self._root]
        for node in nodes:
            found.update(dict.fromkeys(node.children, node))
            nodes += node.children
        return found

    @cached_property
    def _leaves(self) -> dict[int, Node]:
        """By the offset of each one's first byte, and of its last."""
        leaves = [node for node in self._parents if not node.child_count and node.end_byte > node.start_byte]
        return {offset: node for node in leaves for offset in (node.start_byte, node.end_byte - 1)}
