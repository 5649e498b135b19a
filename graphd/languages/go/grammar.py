"""The grammar, and the valid code that it rejects."""

import re
from typing import Final

import tree_sitter_go
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

GO: Final = Grammar(tree_sitter_go.language())

_NEW_OF_A_VALUE: Final = re.compile(rb"\bnew(?=\((?!\**(?:\[|(?:map|chan|func|struct|interface)\b)))")


def parse(source: bytes) -> Node:
    """The grammar allows `new` only a type. Under another name of the same length it is an ordinary call."""
    root = Parser(GO).parse(source).root_node
    if root.has_error and (renamed := _NEW_OF_A_VALUE.sub(b"neW", source)) != source:
        mended = Parser(GO).parse(renamed).root_node
        return root if is_broken(mended) else mended
    return root


def is_broken(root: Node) -> bool:
    """`has_error` is also true if a `;` is missing before `)` or at the end, which Go allows. That leaves no node."""
    waiting = [root] if root.has_error else []
    for node in waiting:
        if node.is_error or node.is_missing:
            return True
        waiting += [child for child in node.children if child.has_error]
    return False


def whole_declaration(declaration: Node, spec: Node) -> Node:
    """A symbol's text includes its `var`, `const` or `type`, unless it shares the keyword with a group."""
    return declaration if spec.end_byte == declaration.end_byte else spec
