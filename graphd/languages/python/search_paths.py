"""The directories that a file adds to the search for modules, where its text alone tells them."""

import re
from typing import Final

from tree_sitter import Node

from graphd.languages.python.layout import HERE, SearchPaths
from graphd.languages.walker import parts

_ADDITION: Final = re.compile(rb"sys\.path\.(insert|append)(?=\()")
_SCRIPT: Final = re.compile(rb"""\nif __name__ == ["']__main__""")
_SETUP_ROOT: Final = re.compile(
    rb"""(?:package_dir *= *\{\s*["']{2} *: *|find_(?:namespace_)?packages\(\s*(?:where *= *)?)["']([\w./-]+)["']"""
)
_SAME_PLACE: Final = frozenset({"abspath", "realpath", "normpath", "fspath", "str", "join", "Path"})
_METHODS: Final = frozenset({"resolve", "absolute", "as_posix", "joinpath"})
_MAX_STEPS: Final = 40
_MAX_PATHS: Final = 16


def search_paths(root: Node, source: bytes) -> SearchPaths | None:
    first: list[str] = []
    last = [HERE] if _SCRIPT.search(source) else []
    for match, _ in zip(_ADDITION.finditer(source), range(_MAX_PATHS), strict=False):
        arguments = _starting_at(root, match.end(), "argument_list")
        if arguments and (nodes := parts(arguments)) and (path := _Paths(root, source).of(nodes[-1])):
            if match[1] == b"insert":
                first.insert(0, path)
            else:
                last.append(path)
    packaged = [each.decode() for each in _SETUP_ROOT.findall(source)] if b"setup(" in source else []
    return SearchPaths(first, last, packaged) if first or last or packaged else None


def _starting_at(root: Node, offset: int, kind: str) -> Node | None:
    token = root.descendant_for_byte_range(offset, offset + 1)
    node = token and token.parent
    return node if node is not None and node.type == kind else None


class _Paths:
    """Works out `os.path` and `pathlib` expressions that start from `__file__` or from a plain string."""

    def __init__(self, root: Node, source: bytes) -> None:
        self._root, self._source, self._steps = root, source, 0

    def of(self, node: Node | None) -> str | None:
        self._steps += 1
        if node is None or self._steps > _MAX_STEPS:
            return None
        match node.type, parts(node):
            case "string", [_, content, _] if content.type == "string_content":
                return self._text(content)
            case "identifier", _:
                return f"{HERE}/_" if self._text(node) == "__file__" else self.of(self._assigned(node))
            case "parenthesized_expression", [only]:
                return self.of(only)
            case "binary_operator", [left, right]:
                return self._joined([left, right], "/" if node.children[1].type == "/" else "")
            case "attribute", [base, name] if self._text(name) in ("parent", "pardir"):
                return ".." if self._text(name) == "pardir" else self._above(base, 1)
            case "subscript", [base, index] if self._text(base).endswith(".parents"):
                levels = self._text(index)
                return self._above(parts(base)[0], int(levels) + 1) if re.fullmatch("[0-9]", levels) else None
            case "call", [function, arguments]:
                return self._call(function, parts(arguments))
        return None

    def _call(self, function: Node, arguments: list[Node]) -> str | None:
        name = self._text(function).rpartition(".")[2]
        if name == "dirname" and arguments:
            return self._above(arguments[0], 1)
        if name in _METHODS:
            return self._joined([*parts(function)[:1], *arguments], "/")
        return self._joined(arguments, "/") if name in _SAME_PLACE else None

    def _above(self, node: Node, levels: int) -> str | None:
        path = self.of(node)
        return path and path + "/.." * levels

    def _joined(self, nodes: list[Node], separator: str) -> str | None:
        pieces = [self.of(each) for each in nodes]
        return separator.join(filter(None, pieces)) if all(pieces) else None

    def _assigned(self, name: Node) -> Node | None:
        """The right side of the last assignment to a name before it is read."""
        pattern = rb"(?m)^[ \t]*(%s) *= " % re.escape(self._source[name.start_byte : name.end_byte])
        starts = [each.start(1) for each in re.finditer(pattern, self._source[: name.start_byte])]
        assignment = _starting_at(self._root, starts[-1], "assignment") if starts else None
        return assignment and assignment.child_by_field_name("right")

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")
