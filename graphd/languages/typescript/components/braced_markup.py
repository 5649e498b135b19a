"""What the markup of Svelte and of Astro have in common: elements whose attributes have expressions in braces."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Final

from graphd.languages.typescript.components.markup import Attribute, Closing, Expression, Tag, Text, Token
from graphd.languages.typescript.components.writer import Given, Open, Writer

_SPREAD: Final = re.compile(rb"\s*+\.\.\.")
_SHORTHAND: Final = re.compile(rb"\s*+([\w$]++)\s*+")
_COMMENTS: Final = re.compile(rb"(?:\s|/\*(?:[^*]|\*(?!/))*+\*/|//[^\n]*+)*+")


class BracedMarkup:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.text = writer.scanner.text

    def write(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if isinstance(token, Closing):
                self.close(token.name)
            elif isinstance(token, Expression):
                self.expression(token)
            elif isinstance(token, Text):
                self.add_content(token.start)
            elif token.raw is not None:
                self.raw_element(token)
            else:
                self.element(token)

    def close(self, name: str) -> None:
        self.writer.close(name)

    def add_content(self, start: int) -> None:
        """The element that is open has something in it."""

    def raw_element(self, tag: Tag) -> None:
        raise NotImplementedError

    def directive(self, attribute: Attribute, props: list[Given], events: list[Given]) -> None:
        """An attribute with a colon in its name."""
        props.append(Given(attribute.name, attribute.start, partial(self.value_of, attribute)))

    def enter(self, tag: Tag) -> None:
        """Declare what the element's content can see."""

    def expression(self, expression: Expression) -> None:
        if not _COMMENTS.fullmatch(self.text, expression.start, expression.end):
            self.add_content(expression.start)
            self.value(expression)
            self.writer.write(b";")

    def value(self, expression: Expression) -> None:
        self.writer.value(expression)

    def element(self, tag: Tag) -> None:
        writer = self.writer
        self.add_content(tag.start)
        is_component = (tag.name[:1].isupper() or "." in tag.name) and not {"-", ":"} & set(tag.name)
        chosen = tag.attribute("this") if tag.name == "svelte:component" else None
        is_component |= chosen is not None
        props: list[Given] = []
        events: list[Given] = []
        for attribute in (attribute for attribute in tag.attributes if attribute is not chosen):
            writer.mention(attribute)
            if ":" in attribute.name:
                self.directive(attribute, props, events)
            elif not attribute.name:
                props += map(self._unnamed, attribute.expressions)
            elif is_component or attribute.expressions:
                props.append(Given(attribute.name, attribute.start, partial(self.value_of, attribute)))
        name = partial(self.value_of, chosen) if chosen else partial(writer.value, tag.name_span)

        def finish(opened: Open) -> None:  # Only now is it known which props the content gives.
            writer.write(b"}")
            if is_component:
                writer.component(name, [*props, *opened.given], events)
            else:
                writer.plain_element(props)

        writer.write(b"{", tag.start)
        writer.push(tag.name, finish)
        self.enter(tag)
        if tag.is_empty:
            writer.close(tag.name)

    def value_of(self, attribute: Attribute) -> None:
        expressions = attribute.expressions
        if not expressions or attribute.value is None:
            self.writer.text_of(attribute)
        elif expressions[0].start <= attribute.value.start + 1 and expressions[0].end >= attribute.value.end - 1:
            self.value(expressions[0])
        else:
            self.writer.write(b"(`${0}`")
            for expression in expressions:
                self.writer.write(b" + ")
                self.value(expression)
            self.writer.write(b")")

    def _unnamed(self, expression: Expression) -> Given:
        """`{...rest}`, `{title}`, or something that gives no prop, such as `{@attach action}`."""
        start, end = expression[:2]
        if spread := _SPREAD.match(self.text, start, end):
            return Given("", start, partial(self.value, expression._replace(start=spread.end())))
        if short := _SHORTHAND.fullmatch(self.text, start, end):
            return Given(short[1].decode(), short.start(1), partial(self.value, expression))
        if _COMMENTS.fullmatch(self.text, start, end):
            return Given("-", start)
        start += len("@attach") if self.text.startswith(b"@attach", start) else 0
        return Given("-", start, partial(self.value, expression._replace(start=start)))
