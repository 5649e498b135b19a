"""Edits one value of a settings document, and leaves every other byte, comments included, where it was."""

import contextlib
import json
import re
import tomllib
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import tomlkit

Keys = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING}|\"[^\n]*)|//[^\n]*|/\*.*?(?:\*/|(\Z))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING}|\"[^\n]*)|,(?=\s*+[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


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
        for each in (document, expected):
            del self._item(each, keys[:-1])[keys[-1]]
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
    value_start: int
    end: int


class JsonDocument(Document):
    """JSON as editors accept it: with comments and trailing commas."""

    def data(self) -> Any:
        return json.loads(self._strict())

    def put(self, keys: Keys, value: Any) -> None:
        opening, found = self._descend(keys)
        if len(found) == len(keys):
            self._splice(found[-1].value_start, found[-1].end, self._spelled(value, len(keys)))
            return
        depth = len(found) + 1
        for key in reversed(keys[depth:]):
            value = [value] if isinstance(key, int) else {key: value}
        key = keys[depth - 1]
        members, closing = self._members(opening)
        member = ("" if isinstance(key, int) else f"{json.dumps(key)}: ") + self._spelled(value, depth)
        has_comma = bool(members) and "," in self._without_comments()[members[-1].end : closing]
        at = len(self.text[:closing].rstrip())
        tail = "" if members or "\n" in self.text[at:closing] else self._new_line(depth - 1)
        self._splice(at, at, self._new_line(depth) + member + "," * has_comma + tail)
        if members and not has_comma:
            self._splice(members[-1].end, members[-1].end, ",")

    def remove(self, keys: Keys) -> None:
        member = self._descend(keys)[1][-1]
        plain = self._without_comments()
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
        return "/" in self.text[member.value_start : member.end]

    def _without_comments(self) -> str:
        """Blanked out, so that offsets stay as they are. A comment that never ends stays, and fails to parse."""
        return _COMMENT.sub(lambda match: match[0] if match.lastindex else re.sub(r".", " ", match[0]), self.text)

    def _strict(self) -> str:
        return _TRAILING_COMMA.sub(lambda match: match[1] or " ", self._without_comments())

    def _descend(self, keys: Keys) -> tuple[int, list[_Member]]:
        """The members along the path as far as they exist, and where the last one's value starts."""
        opening = self._strict().index("{")
        found = []
        for key in keys:
            if not (named := [member for member in self._members(opening)[0] if member.key == key]):
                break
            found.append(named[-1])
            opening = named[-1].value_start
        return opening, found

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        """The members of the object or array that starts here, and the offset of its closing bracket."""
        text = self._strict()
        members: list[_Member] = []
        end = opening + 1
        while text[start := _skip_gap(text, end)] not in "]}":
            key, end = _DECODER.raw_decode(text, start) if text[opening] == "{" else (len(members), start)
            value_start = _skip_gap(text, end)
            end = _DECODER.raw_decode(text, value_start)[1]
            members.append(_Member(key, start, value_start, end))
        return members, start

    def _indent(self) -> str:
        first = re.search(r'^([ \t]+)"', self.text, re.MULTILINE)
        return first[1] if first else "  "

    def _new_line(self, depth: int) -> str:
        return "\n" + self._indent() * depth

    def _spelled(self, value: Any, depth: int) -> str:
        is_words = isinstance(value, list) and all(isinstance(each, str) for each in value)
        return json.dumps(value, indent=None if is_words else self._indent()).replace("\n", self._new_line(depth))

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]


def _skip_gap(text: str, offset: int) -> int:
    gap = _GAP.match(text, offset)
    return gap.end() if gap else offset
