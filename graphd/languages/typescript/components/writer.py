"""Writes the code that stands for a component's markup."""

import html
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Final, NamedTuple, TypeAlias

from graphd.facts.words import searchable_words
from graphd.languages.kit.regions import Regions
from graphd.languages.typescript.component_names import disguised_names
from graphd.languages.typescript.components.markup import Attribute, Expression, Scanner, Span, Tag
from graphd.languages.typescript.syntax import parse

TAG: Final = "__tag"
"""`__tag(component, {props}, {events})` is an element of a component."""
ENTRIES: Final = "__entries"
"""`__entries(source)` is what a loop in markup goes over: each item, with its key and its index."""
IF_DECLARED: Final = "__if_declared"
"""`__if_declared("name")` is a use of the name, if the script declares it."""

_Piece: TypeAlias = tuple[int, int] | Expression
"""Where a piece of the markup starts and ends."""

_MAX_OPEN: Final = 300
"""What is opened deeper ends at once, since each name is sought through all the blocks around it."""
_ENTITY: Final = re.compile(rb"&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,6});")
_PLAIN_TEXT: Final = re.compile(rb"[\w/:-]*")
_NOT_A_LINE_END: Final = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_DIALECTS: Final = {"ts": "ts", "typescript": "ts", "tsx": "tsx"}


class Script(NamedTuple):
    content: Span
    is_per_instance: bool
    """It runs for each instance, as `<script setup>` does, and not once for the module."""


class Given(NamedTuple):
    """A prop or an event at a tag. With no name, it is a spread."""

    name: str
    start: int
    write_value: Callable[[], None] | None = None


@dataclass(slots=True)
class Open:
    """An element or a block whose end is yet to come."""

    name: str
    finish: Callable[["Open"], None]
    given: list[Given] = field(default_factory=list)
    """The props that its content gives."""


class Writer:
    def __init__(self, scanner: Scanner, is_careful: bool) -> None:
        """A careful one parses each piece of code alone, and leaves out those with errors."""
        text = scanner.text
        self.scanner = scanner
        self.regions = Regions(text, searchable_words(text).union(disguised_names(text)))
        self.regions.copy(0, len(text))
        self.write = self.regions.write
        self.write(b"\n;{")
        self.scripts: list[Script] = []
        self.dialect = "js"
        self.type_parameters: Span | None = None
        self.is_whole = True
        """The component has no script or markup elsewhere, or in a language that is not read."""
        self.open: list[Open] = []
        self._open_names: Counter[str] = Counter()
        self._is_careful = is_careful

    def add_script(self, tag: Tag, is_per_instance: bool) -> None:
        language = self.scanner.value_of(tag, "lang")
        if tag.raw is not None and language not in ("", "js", "jsx", "javascript", *_DIALECTS):
            self.regions.unread.append(tag.raw)
            self.is_whole = False
        elif tag.raw is not None:
            self.scripts.append(Script(tag.raw, is_per_instance))
            self.dialect = _DIALECTS.get(language, self.dialect)
        if (listed := tag.attribute("generic") or tag.attribute("generics")) and listed.value:
            self.type_parameters = listed.value
            self.code(listed.value, b"(<", b">() => {});", fallback=b"T")

    def finish(self) -> bytes:
        """The text to parse. It is as long as the code, with all blanked out that is no script."""
        self.close_to(0)
        self.write(b"}\n")
        self.regions.has_errors |= self.scanner.has_errors
        text = self.scanner.text
        head = bytearray(text.translate(_NOT_A_LINE_END))
        for (start, end), _ in self.scripts:
            head[start:end] = text[start:end]
        return bytes(head + self.regions.code[len(text) :])

    # Elements and blocks.

    def push(self, name: str, finish: Callable[[Open], None]) -> None:
        self.open.append(Open(name, finish))
        self._open_names[name] += 1
        if len(self.open) > _MAX_OPEN:
            self._pop()
            self.regions.has_errors = True

    def close(self, name: str) -> None:
        """Close the innermost of this name, with all that were left open inside it."""
        while self._open_names[name] and self._pop() != name:
            pass

    def close_to(self, depth: int) -> None:
        while len(self.open) > depth:
            self._pop()

    def _pop(self) -> str:
        opened = self.open.pop()
        self._open_names[opened.name] -= 1
        opened.finish(opened)
        return opened.name

    # Code.

    def code(self, span: _Piece, before: bytes, after: bytes, fallback: bytes = b"_", rest: bytes = b"") -> None:
        """Copy a piece of the markup. `rest` is what would make a whole statement of it, if `after` does not."""
        start, end = span[:2]
        text = self.scanner.text[start:end]
        self.write(before, start)
        if not text.strip():
            self.write(fallback)
        elif end == len(self.scanner.text) or (self._is_careful and _has_error(before, text, after + rest)):
            self.regions.unread.append((start, end))
            self.regions.has_errors = True
            self.write(fallback)
        else:
            for entity in _ENTITY.finditer(self.scanner.text, start, end):
                self.regions.copy(start, entity.start())
                self.write(_unescaped(entity[0]), entity.start())
                start = entity.end()
            self.regions.copy(start, end)
        self.write(b"\n" + after)  # It may end in a comment.

    def value(self, span: _Piece) -> None:
        self.code(span, b"(", b")", b"null")

    def statement(self, span: _Piece) -> None:
        self.code(span, b"(", b");", b"null")

    def branch(self, condition: _Piece) -> None:
        self.code(condition, b"if (", b") {", b"null", rest=b"}")

    def loop(self, names: _Piece, source: _Piece) -> None:
        self.code(names, b"for (const [", b"] of ", rest=b"_) {}")
        self.code(source, b"%b(" % ENTRIES.encode(), b")", b"null")
        self.write(b") {")

    def text_of(self, attribute: Attribute) -> None:
        """A value that is no code. A word is kept, as the prop's type may list the words that it allows."""
        value = attribute.value
        if value is None:
            self.write(b"true")
        elif _PLAIN_TEXT.fullmatch(self.scanner.text, *value):
            self.write(b'"', value.start)
            self.regions.copy(*value)
            self.write(b'"')
        else:
            self.write(b"`${0}`")

    def mention(self, attribute: Attribute) -> None:
        """An attribute's text may name code, as a string may."""
        if attribute.value and not attribute.expressions and attribute.name not in ("class", "style", "d"):
            self.regions.unread.append(attribute.value)

    def quoted(self, name: str, origin: int) -> None:
        self.write(json.dumps(name, ensure_ascii=False).encode(errors="replace"), origin)

    def component(self, name: Callable[[], None], props: Iterable[Given], events: Iterable[Given] = ()) -> None:
        self.write(b"%b(" % TAG.encode())
        name()
        for listed in (props, events):
            self.write(b", {")
            for given in listed:
                if given.name:
                    self.quoted(given.name, given.start)
                self.write(b": " if given.name else b"...")
                if given.write_value is None:
                    self.write(b"_" if given.name else b"(_)")
                else:
                    given.write_value()
                self.write(b", ")
            self.write(b"}")
        self.write(b");")

    def plain_element(self, attributes: Iterable[Given]) -> None:
        for given in attributes:
            if given.write_value is not None:
                given.write_value()
                self.write(b";")


def _has_error(before: bytes, text: bytes, after: bytes) -> bool:
    return parse(b"%b%b\n%b" % (before, _unescaped(text), after), "ts").has_error


def _unescaped(text: bytes) -> bytes:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0].decode()).encode(errors="replace"), text)
