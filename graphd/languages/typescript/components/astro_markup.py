"""The front matter of an Astro file, and the code that its markup stands for."""

import re
from functools import partial
from typing import Final

from graphd.languages.typescript.components.braced_markup import BracedMarkup
from graphd.languages.typescript.components.markup import Attribute, Expression, Scanner, Span, Tag
from graphd.languages.typescript.components.writer import Given, Script, Writer

_OPENING_FENCE: Final = re.compile(rb"(?:\s|<!--(?:[^-]|-(?!->))*+-->)*+---")
_CLOSING_FENCE: Final = re.compile(rb"^[ \t]*+---", re.MULTILINE)


def write(text: bytes, is_careful: bool) -> Writer:
    scanner = Scanner(text, single_braces=True, nests_markup=True)
    writer = Writer(scanner, is_careful)
    writer.dialect = "ts"
    if opening := _OPENING_FENCE.match(text):
        closing = _CLOSING_FENCE.search(text, opening.end())
        writer.scripts.append(Script(Span(opening.end(), closing.start() if closing else len(text)), True))
        scanner.position = closing.end() if closing else len(text)
    _Markup(writer).write(scanner.tokens())
    return writer


class _Markup(BracedMarkup):
    _floor = 0
    """How many of the open elements are outside the expression that is being written."""

    def raw_element(self, tag: Tag) -> None:
        """A script with no attribute but `src` is bundled as a module for the browser. Any other is left as it is."""
        writer, source = self.writer, tag.attribute("src")
        if tag.name == "script" and tag.raw is not None:
            if not tag.attributes:
                writer.code(tag.raw, b"{", b"}", b"")
            elif source and len(tag.attributes) == 1 and not source.expressions:
                writer.write(b"import(", source.start)
                writer.quoted(writer.scanner.value_of(tag, "src"), source.start)
                writer.write(b");")
            else:
                writer.regions.unread.append(tag.raw)
        self.element(tag)

    def enter(self, tag: Tag) -> None:
        if tag.attribute("is:raw") and not tag.is_empty:
            self.writer.scanner.skip_content(tag)
            self.writer.close(tag.name)

    def close(self, name: str) -> None:
        if not self._floor or (len(self.writer.open) >= self._floor and self.writer.open[-1].name == name):
            self.writer.close(name)

    def add_content(self, start: int) -> None:
        if self.writer.open and not self.writer.open[-1].given:
            self.writer.open[-1].given.append(Given("children", start))

    def directive(self, attribute: Attribute, props: list[Given], events: list[Given]) -> None:
        name = "class" if attribute.name == "class:list" else "-"
        props.append(Given(name, attribute.start, partial(self.value_of, attribute)))

    def value(self, expression: Expression) -> None:
        writer, position = self.writer, expression.start
        if not expression.inner:
            writer.value(expression)
            return
        writer.write(b"(", position)
        for nested in expression.inner:
            writer.regions.copy(position, nested.start)
            writer.write(b"(() => {", nested.start)
            floor, self._floor = self._floor, len(writer.open) + 1
            self.write(nested.tokens)
            writer.close_to(self._floor - 1)
            writer.write(b"})()")
            position, self._floor = nested.end, floor
        writer.regions.copy(position, expression.end)
        writer.write(b"\n)")
