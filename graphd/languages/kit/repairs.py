"""Valid code that a grammar rejects is respelled for the parser. The extractor still reads the original text."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser


def blank(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def as_a_plain_name(match: re.Match[bytes]) -> bytes:
    """So that a keyword is taken for an identifier."""
    return b"_" * len(match[0])


class Repair(NamedTuple):
    pattern: bytes
    """Compiled only once a file needs it."""
    replacement: Callable[[re.Match[bytes]], bytes] = blank
    """It keeps the length of what it replaces, so that the tree fits the original text."""


def parse_with_repairs(grammar: Grammar, text: bytes, repairs: Iterable[Repair]) -> Node:
    """A repair is tried only on a file with errors, and kept only if more of the file then parses."""
    parser = Parser(grammar)
    root = parser.parse(text).root_node
    for repair in repairs:
        if root.has_error and (repaired := re.sub(repair.pattern, repair.replacement, text)) != text:
            attempt = parser.parse(repaired).root_node
            if _damage(attempt) < _damage(root):
                root, text = attempt, repaired
    return root


def _damage(root: Node) -> int:
    """How many bytes did not parse."""
    total, waiting = 0, [root]
    for node in waiting:
        if node.is_error or node.is_missing:
            total += node.end_byte - node.start_byte + 1
        elif node.has_error:
            total += not node.children
            waiting += node.children
    return total + root.has_error
