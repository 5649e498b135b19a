"""The scripts of a Svelte file, and the code that its markup stands for."""

import re
from functools import partial
from typing import Final

from graphd.languages.typescript.components.braced_markup import BracedMarkup
from graphd.languages.typescript.components.markup import Attribute, Expression, Scanner, Span, Tag
from graphd.languages.typescript.components.writer import Given, Writer
from graphd.languages.typescript.conventions import CHILDREN

_BLOCK: Final = re.compile(rb"\s*+(:else\s++if\b|[#:/@][a-z]++)\s*+")
_WORD_OR_BRACKET: Final = re.compile(
    rb""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?|[()\[\]{},]|(?<=\s)(?:as|then|catch)(?![\w$])"""
)
_SNIPPET_NAME: Final = re.compile(rb"[\w$]*+")
_NAME_FUNCTIONS: Final = ("use", "transition", "in", "out", "animate")


def write(text: bytes, is_careful: bool) -> Writer:
    scanner = Scanner(text, single_braces=True)
    writer = Writer(scanner, is_careful)
    _Markup(writer).write(scanner.tokens())
    return writer


class _Markup(BracedMarkup):
    def raw_element(self, tag: Tag) -> None:
        if tag.name == "script" and not self.writer.open:
            is_module = tag.attribute("module") is not None or self.writer.scanner.value_of(tag, "context") == "module"
            self.writer.add_script(tag, is_per_instance=not is_module)
            return
        if tag.name == "script" and tag.raw is not None:
            self.writer.regions.unread.append(tag.raw)
        self.element(tag)

    def add_content(self, start: int) -> None:
        given = self.writer.open[-1].given if self.writer.open else None
        if given is not None and not (given and given[0].name == CHILDREN):
            given.insert(0, Given(CHILDREN, start))

    def directive(self, attribute: Attribute, props: list[Given], events: list[Given]) -> None:
        kind, _, rest = attribute.name.partition(":")
        name, start = rest.partition("|")[0], attribute.start + len(kind) + 1
        own_name = partial(self.writer.value, (start, start + len(name.encode())))
        if kind == "let":
            return
        if kind == "on":
            events.append(Given(name, start))
        elif kind in _NAME_FUNCTIONS:
            props.append(Given("-", start, own_name))
        key = name if kind == "bind" and name != "this" else "-"
        if attribute.value is not None:
            props.append(Given(key, start, partial(self.value_of, attribute)))
        elif kind in ("bind", "class", "style"):
            props.append(Given(key, start, own_name))

    def enter(self, tag: Tag) -> None:
        for attribute in (attribute for attribute in tag.attributes if attribute.name.startswith("let:")):
            own_name = Span(attribute.start + len("let:"), attribute.start + len(attribute.name.encode()))
            self._declare(attribute.expressions[0] if attribute.expressions else own_name)

    def expression(self, expression: Expression) -> None:
        writer, block = self.writer, _BLOCK.match(self.text, expression.start, expression.end)
        if block is None:
            super().expression(expression)
            return
        word, rest = b" ".join(block[1].split()).decode(), Span(block.end(), expression.end)
        if word.startswith("/"):
            writer.close(f"#{word[1:]}")
        elif word.startswith(":"):
            self._next_branch(word, rest)
        elif word == "@const":
            writer.code(rest, b"const ", b";", b"_ = 0")
        elif word == "#snippet":
            self._snippet(rest)
        else:
            self.add_content(expression.start)
            if word.startswith("#"):
                self._block(word, rest)
            else:
                writer.statement(rest)

    def _block(self, word: str, rest: Span) -> None:
        writer, marks = self.writer, self._marks(rest)
        if word == "#if":
            writer.branch(rest)
        elif word == "#each":
            self._each(rest, marks)
        elif word == "#await":
            settled = next((mark for mark in marks if mark[0] in (b"then", b"catch")), None)
            promise = (rest.start, settled.start() if settled else rest.end)
            writer.code(promise, b"{const __awaited = await (", b"); {", rest=b"}}")
            if settled:
                self._declare(Span(settled.end(), rest.end), b"__awaited" if settled[0] == b"then" else b"_")
        else:
            writer.statement(rest)
            writer.write(b"{")
        writer.push(word, lambda _: writer.write(b"}}" if word == "#await" else b"}"))

    def _each(self, rest: Span, marks: list[re.Match[bytes]]) -> None:
        """`items as item, index (key)`. All but the first part may be left out."""
        writer = self.writer
        word = next((mark for mark in reversed(marks) if mark[0] == b"as"), None)
        divider = word or next((mark for mark in marks if mark[0] == b","), None)
        if divider is None:
            writer.loop((rest.end, rest.end), rest)
            return
        key = next((mark for mark in marks if mark[0] == b"(" and mark.start() > divider.start()), None)
        names = (divider.end() if word else divider.start(), key.start() if key else rest.end)
        writer.loop(names, (rest.start, divider.start()))
        if key:
            writer.statement((key.start(), rest.end))

    def _next_branch(self, word: str, rest: Span) -> None:
        writer = self.writer
        while writer.open and not writer.open[-1].name.startswith("#"):
            writer.close_to(len(writer.open) - 1)
        if not writer.open or writer.open[-1].name == "#snippet":
            writer.regions.has_errors = True
            return
        writer.write(b"} else " if writer.open[-1].name == "#if" else b"}")
        if word == ":else if":
            writer.branch(rest)
        else:
            writer.write(b"if (1) {")
            self._declare(rest, b"__awaited" if word == ":then" else b"_")

    def _snippet(self, rest: Span) -> None:
        """One that stands directly in a component's element is a prop of it."""
        writer, name = self.writer, _SNIPPET_NAME.match(self.text, *rest)
        if name and name[0] and writer.open and not writer.open[-1].name.startswith("#"):
            writer.open[-1].given.append(Given(name[0].decode(), rest.start))
            writer.statement(name.span())
        writer.code(rest, b"function ", b"{", b"_()", rest=b"}")
        writer.push("#snippet", lambda _: writer.write(b"}"))

    def _declare(self, pattern: Span | Expression, value: bytes = b"_") -> None:
        if self.text[pattern.start : pattern.end].strip():
            self.writer.code(pattern, b"const ", b"= %b;" % value)

    def _marks(self, span: Span) -> list[re.Match[bytes]]:
        """The keywords, commas and opening brackets that stand outside all brackets."""
        found, depth = [], 0
        for mark in _WORD_OR_BRACKET.finditer(self.text, *span):
            found += [] if depth else [mark]
            depth += (mark[0] in (b"(", b"[", b"{")) - (mark[0] in (b")", b"]", b"}"))
        return found
