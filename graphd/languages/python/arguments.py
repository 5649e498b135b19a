"""Finding a call's arguments, and the names that strings among them hold."""

from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, parts
from graphd.languages.python.state import Context

_OF_ITEMS: Final = ("list", "tuple", "set", "expression_list", "parenthesized_expression", "binary_operator")
_NOT_POSITIONAL: Final = ("keyword_argument", "list_splat", "dictionary_splat", "comment", "line_continuation")


def by_position(arguments: list[Node]) -> list[Node]:
    return [argument for argument in arguments if argument.type not in _NOT_POSITIONAL]


def by_keyword(context: Context, arguments: list[Node]) -> dict[str, Node]:
    """The value of each argument that is passed by name."""
    named = (argument.named_children for argument in arguments if argument.type == "keyword_argument")
    return {context.text(pieces[0]): pieces[-1] for pieces in named}


def keyword_names(arguments: list[Node]) -> list[Node]:
    return [argument.named_children[0] for argument in arguments if argument.type == "keyword_argument"]


def content_of(node: Node | None) -> Node | None:
    """What the quotes of a string hold, if nothing in it is computed."""
    pieces = node.named_children if node is not None and node.type == "string" else []
    return pieces[1] if len(pieces) == 3 and pieces[1].type == "string_content" else None


def strings_in(node: Node | None) -> Iterator[Node]:
    """The content of a string, of the strings in a display or a sum of displays, or of a dictionary's keys."""
    waiting = [] if node is None else [node]
    for item in waiting:
        if (content := content_of(item)) is not None:
            yield content
        elif item.type == "dictionary":
            waiting += filter(None, (child(entry, "key") for entry in parts(item)))
        elif item.type in _OF_ITEMS:
            waiting += [part for part in parts(item) if item.type != "binary_operator" or part.type != "string"]
