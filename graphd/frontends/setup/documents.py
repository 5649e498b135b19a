"""Edits one value of a settings document, and leaves every other byte, comments included, where it was."""

import contextlib
import json
import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import tomlkit
import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

Keys = tuple[str | int, ...]

_JAVASCRIPT = Language(tree_sitter_javascript.language())


class Document(ABC):
    """Raises ValueError for text that it cannot understand."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.get((), dict)

    @abstractmethod
    def data(self) -> Any: ...

    @abstractmethod
    def put(self, keys: Keys, value: Any) -> None:
        """Replace or add a value, making the tables above it. The index past an array's end appends."""

    @abstractmethod
    def remove(self, keys: Keys) -> None: ...

    def get(self, keys: Keys, kind: type) -> Any:
        """The value there, which has to be of this kind, or None."""
        value = self.data()
        for depth, key in enumerate(keys):
            _expect(value, keys[:depth], list if isinstance(key, int) else dict)
            try:
                value = value[key]
            except LookupError:
                return None
        _expect(value, keys, kind)
        return value

    def prune(self, keys: Keys) -> None:
        """Remove the containers on this path that have become empty."""
        while keys and self.get(keys, object) in ({}, []) and not self._holds_comment(keys):
            self.remove(keys)
            keys = keys[:-1]

    @abstractmethod
    def _holds_comment(self, keys: Keys) -> bool:
        """Whether an empty container has a comment in it."""


def _expect(value: object, keys: Keys, kind: type) -> None:
    if not isinstance(value, kind):
        place = f"`{'.'.join(map(str, keys))}`" if keys else "the top level"
        raise ValueError(f"{place} should be {'an array' if kind is list else 'an object'}")


class TomlDocument(Document):
    def data(self) -> Any:
        return tomllib.loads(self.text)

    def put(self, keys: Keys, value: Any) -> None:
        document, expected = tomlkit.parse(self.text), self.data()
        table: Any = document
        plain = expected
        for key in keys[:-1]:
            if key not in table:
                table[key] = tomlkit.table(is_super_table=True)
            table, plain = table[key], plain.setdefault(key, {})
        table[keys[-1]] = plain[keys[-1]] = value
        # A new table is best put last: tomlkit would set it between another table and the comment above that.
        for key in reversed(keys):
            value = {key: value}
        appended = self.text + "\n" * bool(self.text) + tomlkit.dumps(value)
        self._adopt([appended, document.as_string()], expected)

    def remove(self, keys: Keys) -> None:
        document, expected = tomlkit.parse(self.text), self.data()
        for tables in (document, expected):
            del self._item(tables, keys[:-1])[keys[-1]]
        # The table's own lines, and its subtables'. tomlkit would also take the comments that follow them.
        header = rf"^\[{re.escape('.'.join(map(str, keys)))}[.\]].*\n?"
        table = rf"(?:^\n)?{header}(?:(?:[ \t]*(?:#.*)?\n)*+(?![ \t]*\[).+\n?)*"
        self._adopt([re.sub(table, "", self.text, flags=re.MULTILINE), document.as_string()], expected)

    def _adopt(self, candidates: list[str], expected: dict[str, Any]) -> None:
        """Take the first text that means what it should. A table left empty may go unmentioned."""
        for text in candidates:
            with contextlib.suppress(tomllib.TOMLDecodeError):
                if {key: {} for key in expected} | tomllib.loads(text) == expected:
                    self.text = text
                    return
        raise ValueError("its layout cannot be edited safely")

    def _holds_comment(self, keys: Keys) -> bool:
        return "#" in self._item(tomlkit.parse(self.text), keys).as_string()

    @staticmethod
    def _item(item: Any, keys: Keys) -> Any:
        for key in keys:
            item = item[key]
        return item


class _Member(NamedTuple):
    key: str | int
    start: int
    end: int
    value: Node


class JsonDocument(Document):
    """JSON as editors accept it: with comments and trailing commas.

    JavaScript's grammar says where each part is. `json` judges the rest, so nothing else of JavaScript is accepted.
    """

    def data(self) -> Any:
        return json.loads(self._blanked(with_trailing_commas=True))

    def put(self, keys: Keys, value: Any) -> None:
        container, found = self._descend(keys)
        if len(found) == len(keys):
            self._splice(_start(found[-1].value), found[-1].end, self._spelled(value, len(keys)))
            return
        depth = len(found) + 1
        for key in reversed(keys[depth:]):
            value = [value] if isinstance(key, int) else {key: value}
        key = keys[depth - 1]
        members, closing = self._members(container), _start(container.children[-1])
        member = ("" if isinstance(key, int) else f"{json.dumps(key)}: ") + self._spelled(value, depth)
        has_comma = bool(members) and "," in self._blanked()[members[-1].end : closing]
        at = len(self.text[:closing].rstrip())
        tail = "" if members or "\n" in self.text[at:closing] else self._new_line(depth - 1)
        self._splice(at, at, self._new_line(depth) + member + "," * has_comma + tail)
        if members and not has_comma:
            self._splice(members[-1].end, members[-1].end, ",")

    def remove(self, keys: Keys) -> None:
        member = self._descend(keys)[1][-1]
        plain = self._blanked()
        start = len(self.text[: member.start].rstrip())
        before, after = len(plain[: member.start].rstrip()), len(plain) - len(plain[member.end :].lstrip())
        if start != before and "\n" not in self.text[member.end : after + 1 + (plain[after] == ",")]:
            start = member.start  # the line break ends a comment
        if plain[after] == ",":
            self._splice(after, after + 1, "")
        self._splice(start, member.end, "")
        if plain[after] != "," and plain[before - 1] == ",":
            self._splice(before - 1, before, "")

    def _holds_comment(self, keys: Keys) -> bool:
        member = self._descend(keys)[1][-1]
        return "/" in self.text[_start(member.value) : member.end]

    def _tree(self) -> Node:
        # The brackets make it an expression. One byte stands for each character, so that offsets fit the text.
        return Parser(_JAVASCRIPT).parse(f"({self.text}\n)".encode("ascii", "replace")).root_node

    def _blanked(self, with_trailing_commas: bool = False) -> str:
        """The text with spaces for its comments, so that offsets and lines stay as they are."""
        characters = list(self.text)
        tokens = list(_tokens(self._tree()))
        blanks = [token for token in tokens if token.type == "comment"]
        if with_trailing_commas:
            code = [token for token in tokens if token.type != "comment"]
            blanks += [token for token, after in pairwise(code) if token.type == "," and after.type in ("]", "}")]
        for token in blanks:
            place = slice(_start(token), _end(token))
            characters[place] = re.sub(".", " ", self.text[place])
        return "".join(characters)

    def _descend(self, keys: Keys) -> tuple[Node, list[_Member]]:
        """The last value that exists along the path, and the members that lead to it."""
        value = self._tree()
        while value.type != "object":
            value = _parts(value)[0]
        found = []
        for key in keys:
            if not (named := [member for member in self._members(value) if member.key == key]):
                break
            found.append(named[-1])
            value = named[-1].value
        return value, found

    def _members(self, container: Node) -> list[_Member]:
        members = []
        for position, part in enumerate(_parts(container)):
            if container.type == "object":
                name, value = _parts(part)
                key = json.loads(self.text[_start(name) : _end(name)])
            else:
                key, value = position, part
            members.append(_Member(key, _start(part), _end(value), value))
        return members

    def _indent(self) -> str:
        first = re.search(r'^([ \t]+)"', self.text, re.MULTILINE)
        return first[1] if first else "  "

    def _new_line(self, depth: int) -> str:
        return "\n" + self._indent() * depth

    def _spelled(self, value: Any, depth: int) -> str:
        is_words = isinstance(value, list) and all(isinstance(item, str) for item in value)
        return json.dumps(value, indent=None if is_words else self._indent()).replace("\n", self._new_line(depth))

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]


def _start(node: Node) -> int:
    """Its offset in the text, which lacks the bracket that the tree starts with."""
    return node.start_byte - 1


def _end(node: Node) -> int:
    return node.end_byte - 1


def _parts(node: Node) -> list[Node]:
    return [part for part in node.named_children if part.type != "comment"]


def _tokens(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        waiting += reversed(node.children)
        if not node.child_count:
            yield node
