"""The grammar, and the valid code that it rejects."""

import re
from typing import Final

import tree_sitter_go
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

GO: Final = Grammar(tree_sitter_go.language())

_NEW_OF_A_VALUE: Final = re.compile(rb"\bnew(?=\((?!\**(?:\[|(?:map|chan|func|struct|interface)\b)))")


def mended(root: Node, source: bytes) -> Node:
    """The grammar allows `new` only a type. Under another name of the same length it is an ordinary call."""
    if root.has_error and (renamed := _NEW_OF_A_VALUE.sub(b"neW", source)) != source:
        other = Parser(GO).parse(renamed).root_node
        return root if is_broken(other) else other
    return root


def is_broken(root: Node) -> bool:
    """A terminator that is missing before `)` or at the end leaves no node, and Go does not ask for it."""
    waiting = [root]
    for node in waiting:
        if node.is_error or node.is_missing:
            return True
        waiting += [child for child in node.children if child.has_error] if node.has_error else ()
    return False
