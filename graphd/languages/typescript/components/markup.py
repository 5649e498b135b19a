"""Scans HTML-like markup into a flat run of tags, text and expressions. It never fails, and never goes back."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple, TypeAlias

from graphd.facts.names import words

_VOID: Final = words(b"area base br col embed hr img input link meta param source track wbr")
_RAW: Final = {name: re.compile(rb"</%b\s*>" % name.encode()) for name in ("script", "style")}
_NAME: Final = re.compile(rb"[^\s/>{]*+")
_CLOSING: Final = re.compile(rb"</([^\s<>]*+)\s*+>?")
_SPACE: Final = re.compile(rb"(?:\s|/(?!>))*+")
_ATTRIBUTE: Final = re.compile(rb"(=?(?:[^\s=/>]|/(?!>))*+)(\s*+=\s*+)?")
_UNQUOTED: Final = re.compile(rb"(?:[^\s>/]|/(?!>))*+")
_MARKS: Final = {False: re.compile(rb"<[A-Za-z/!]|\{\{"), True: re.compile(rb"<[A-Za-z/!>]|\{")}
_IN_QUOTES: Final = {quote: re.compile(rb"[{%b]" % quote) for quote in (b'"', b"'")}
_CODE_TOKEN: Final = re.compile(
    rb"""//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|[{}`/<]""", re.DOTALL
)
_TEMPLATE_TEXT: Final = re.compile(rb"(?:[^`\\$]|\\.|\$(?!\{))*+(`|\$\{)?", re.DOTALL)
_REGEX: Final = re.compile(rb"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,500}+/")
_BEFORE_AN_OPERAND: Final = re.compile(rb"(?:[(,=:\[&|?{};]|=>|[^\w)\]]!|\breturn|\bif)\Z")
_LOOK_BACK_BYTES: Final = 200
_MAX_NESTING: Final = 50


class Span(NamedTuple):
    start: int
    end: int


class Expression(NamedTuple):
    """What stands between braces."""

    start: int
    end: int
    inner: "tuple[Nested, ...]" = ()


class Attribute(NamedTuple):
    name: str
    """Empty for one that is only an expression, as a spread is."""
    start: int
    value: Span | None
    expressions: tuple[Expression, ...] = ()


class Tag(NamedTuple):
    name: str
    start: int
    """Of the name."""
    attributes: list[Attribute]
    is_empty: bool
    """No closing tag is to come."""
    raw: Span | None = None
    """The content of an element that holds no markup."""

    @property
    def name_span(self) -> Span:
        return Span(self.start, self.start + len(self.name.encode()))

    def attribute(self, name: str) -> Attribute | None:
        return next((attribute for attribute in self.attributes if attribute.name == name), None)


class Closing(NamedTuple):
    name: str


class Text(NamedTuple):
    """It is more than white space."""

    start: int


Token: TypeAlias = Tag | Closing | Text | Expression


class Nested(NamedTuple):
    """Markup inside an expression."""

    start: int
    end: int
    tokens: list[Token]


class Scanner:
    def __init__(self, text: bytes, single_braces: bool, nests_markup: bool = False) -> None:
        """With single braces, attributes hold expressions too. Otherwise text has them in double braces."""
        self.text = text
        self.position = 0
        self.has_errors = False
        self._single_braces = single_braces
        self._nests_markup = nests_markup
        self._nesting = 0

    def value_of(self, tag: Tag, name: str) -> str:
        attribute = tag.attribute(name)
        return self.text[slice(*attribute.value)].decode(errors="replace") if attribute and attribute.value else ""

    def tokens(self) -> Iterator[Token]:
        text = self.text
        while mark := _MARKS[self._single_braces].search(text, self.position):
            if text[self.position : mark.start()].strip():
                yield Text(self.position)
            self.position = mark.start()
            if mark[0] == b"{{":
                yield Expression(mark.end(), self._skip_to(b"}}"))
            elif mark[0] == b"{":
                yield self._expression()
            elif mark[0] == b"<!":
                self._skip_to(b"-->" if text.startswith(b"<!--", self.position) else b">")
            elif closing := _CLOSING.match(text, self.position):
                self.position = closing.end()
                yield Closing(closing[1].decode(errors="replace"))
            else:
                yield self._tag()
        self.position = len(text)

    def skip_content(self, tag: Tag) -> Span:
        """Pass over an element that has just been opened."""
        start, depth = self.position, 1
        pattern = re.compile(rb"<(/?)%b(?=[\s>])[^<>]*+(?<!/)>" % re.escape(tag.name.encode()))
        for match in () if tag.is_empty else pattern.finditer(self.text, start):
            if not (depth := depth + (-1 if match[1] else 1)):
                self.position = match.end()
                return Span(start, match.start())
        self.position = start if tag.is_empty else len(self.text)
        return Span(start, self.position)

    def _skip_to(self, ending: bytes) -> int:
        """Go on after the ending, and return where it starts."""
        found = self.text.find(ending, self.position)
        self.has_errors |= found < 0
        self.position = len(self.text) if found < 0 else found + len(ending)
        return len(self.text) if found < 0 else found

    def _take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        match = pattern.match(self.text, self.position)
        assert match is not None  # each may match nothing
        self.position = match.end()
        return match

    def _tag(self) -> Tag:
        text, attributes = self.text, []
        self.position += 1
        start, name = self.position, self._take(_NAME)[0].decode(errors="replace")
        while self._take(_SPACE).end() < len(text) and not text.startswith((b">", b"/>"), self.position):
            attributes.append(self._attribute())
        closes_itself = text.startswith(b"/>", self.position)
        self._skip_to(b">")
        if name not in _RAW or closes_itself:
            return Tag(name, start, attributes, closes_itself or name in _VOID)
        content, ending = self.position, _RAW[name].search(text, self.position)
        self.has_errors |= ending is None
        self.position = ending.end() if ending else len(text)
        return Tag(name, start, attributes, True, Span(content, ending.start() if ending else len(text)))

    def _attribute(self) -> Attribute:
        text, start = self.text, self.position
        if self._single_braces and text.startswith(b"{", start):
            return Attribute("", start, None, (self._expression(),))
        match = self._take(_ATTRIBUTE)
        name, first = match[1].decode(errors="replace"), text[self.position : self.position + 1]
        if not match[2]:
            return Attribute(name, start, None)
        opening = self.position
        if first == b"{" and self._single_braces:
            expression = self._expression()
            return Attribute(name, start, Span(opening, self.position), (expression,))
        if first not in (b'"', b"'") and not (first == b"`" and self._nests_markup):
            return Attribute(name, start, Span(*self._take(_UNQUOTED).span()))
        self.position += 1
        expressions = []
        while (
            self._single_braces and not self._nests_markup and (mark := _IN_QUOTES[first].search(text, self.position))
        ):
            if mark[0] != b"{":
                break
            self.position = mark.start()
            expressions.append(self._expression())
        value = Span(opening + 1, self._skip_to(first))
        return Attribute(
            name, start, value, (Expression(opening, self.position),) if first == b"`" else (*expressions,)
        )

    def _expression(self) -> Expression:
        """From an opening brace to the one that closes it."""
        text, inner = self.text, list[Nested]()
        start = self.position = self.position + 1
        in_template = [False]
        """For each open brace, whether it starts a template string's substitution."""
        before = b"{" if self._nests_markup else b""  # Svelte's `{/if}` starts no regular expression
        while token := _CODE_TOKEN.search(text, self.position):
            before = text[self.position : token.start()].rstrip()[-len(" return") :] or before
            self.position, mark = token.end(), token[0]
            if mark.startswith((b"//", b"/*")):
                continue
            expects_an_operand, before = _BEFORE_AN_OPERAND.search(before) is not None, mark[-1:]
            if mark == b"{":
                in_template.append(False)
            elif mark == b"`" or (mark == b"}" and in_template.pop()):
                in_template += [True] if self._take(_TEMPLATE_TEXT)[1] == b"${" else []
            elif not in_template:
                return Expression(start, token.start(), tuple(inner))
            elif mark in (b"/", b"<") and expects_an_operand:
                if mark == b"/" and (regex := _REGEX.match(text, token.start())):
                    self.position = regex.end()
                elif mark == b"<" and self._nests_markup and self._nesting < _MAX_NESTING:
                    inner.append(self._nested(token.start()))
        self.position, self.has_errors = len(text), True
        return Expression(start, len(text))

    def _nested(self, start: int) -> Nested:
        """One element, or several side by side."""
        self.position, tokens, depth = start, [], 0
        self._nesting += 1
        for token in self.tokens():
            tokens.append(token)
            depth += (isinstance(token, Tag) and not token.is_empty) - isinstance(token, Closing)
            if depth <= 0 and not self.text[self.position : self.position + _LOOK_BACK_BYTES].lstrip().startswith(b"<"):
                break
        self._nesting -= 1
        return Nested(start, self.position, tokens)
