"""The directories that a file adds to the search for modules, where its text alone tells them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Final

from tree_sitter import Node

from graphd.languages.kit import child, has_token, parts
from graphd.languages.python.layout import HERE, SearchPaths
from graphd.languages.python.state import Context

_ADDITION: Final = re.compile(rb"sys\.path\.(insert|append)(?=\()")
_SCRIPT: Final = re.compile(rb"""\nif __name__ == ["']__main__""")
_SETUP_ROOT: Final = re.compile(
    rb"""(?:package_dir *= *\{\s*["']{2} *: *|find_(?:namespace_)?packages\(\s*(?:where *= *)?)["']([\w./-]+)["']"""
)
_JOINING_FUNCTIONS: Final = frozenset({"abspath", "realpath", "normpath", "fspath", "str", "join", "Path"})
_JOINING_METHODS: Final = frozenset({"resolve", "absolute", "as_posix", "joinpath"})
_MAX_STEPS: Final = 40
"""Variables that are each built from several others could take exponential time to work out."""
_MAX_PATHS: Final = 16


def search_paths(context: Context) -> SearchPaths | None:
    source = context.source
    first: list[str] = []
    last = [HERE] if _SCRIPT.search(source) else []
    for match in islice(_ADDITION.finditer(source), _MAX_PATHS):
        listed = _starting_at(context, match.end(), "argument_list")
        arguments = parts(listed) if listed else []
        if arguments and (path := _path(context, arguments[-1], iter(range(_MAX_STEPS)))):
            if match[1] == b"insert":
                first.insert(0, path)
            else:
                last.append(path)
    packaged = [root.decode() for root in _SETUP_ROOT.findall(source)] if b"setup(" in source else []
    return SearchPaths(first, last, packaged) if first or last or packaged else None


def _starting_at(context: Context, offset: int, kind: str) -> Node | None:
    token = context.root.descendant_for_byte_range(offset, offset + 1)
    node = token and token.parent
    return node if node is not None and node.type == kind else None


def _path(context: Context, node: Node | None, steps: Iterator[int]) -> str | None:
    """Work out an `os.path` or `pathlib` expression that starts from `__file__` or from a plain string."""
    if next(steps, None) is None or node is None:
        return None
    match node.type, parts(node):
        case "string", [_, content, _] if content.type == "string_content":
            return context.text(content)
        case "identifier", _ if context.text(node) == "__file__":
            return f"{HERE}/_"
        case "identifier", _:
            return _path(context, last_assigned(context, node), steps)
        case "parenthesized_expression", [only]:
            return _path(context, only, steps)
        case "binary_operator", [left, right]:
            return _joined(context, [left, right], steps, "/" if has_token(node, "/") else "")
        case "attribute", [_, name] if context.text(name) == "pardir":
            return ".."
        case "attribute", [base, name] if context.text(name) == "parent":
            return _above(_path(context, base, steps))
        case "subscript", [base, index] if context.text(base).endswith(".parents"):
            if re.fullmatch("[0-9]", context.text(index)):
                return _above(_path(context, parts(base)[0], steps), int(context.text(index)) + 1)
        case "call", [function, listed]:
            called, arguments = context.text(function).rpartition(".")[2], parts(listed)
            if called == "dirname" and arguments:
                return _above(_path(context, arguments[0], steps))
            if called in _JOINING_METHODS:
                return _joined(context, [*parts(function)[:1], *arguments], steps)
            if called in _JOINING_FUNCTIONS:
                return _joined(context, arguments, steps)
    return None


def _above(path: str | None, levels: int = 1) -> str | None:
    return path and path + "/.." * levels


def _joined(context: Context, nodes: list[Node], steps: Iterator[int], separator: str = "/") -> str | None:
    pieces = [_path(context, node, steps) or "" for node in nodes]
    return separator.join(pieces) if all(pieces) else None


def last_assigned(context: Context, name: Node) -> Node | None:
    """The right side of the last assignment to a name before it is read."""
    pattern = rb"(?m)^[ \t]*(%s) *= " % re.escape(context.bytes_of(name))
    starts = [match.start(1) for match in re.finditer(pattern, context.source[: name.start_byte])]
    assignment = _starting_at(context, starts[-1], "assignment") if starts else None
    return assignment and child(assignment, "right")
