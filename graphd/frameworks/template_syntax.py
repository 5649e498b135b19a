"""Reads the templates of Django and of Jinja. A file does not say which it is for, and the two hardly clash."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Final, NamedTuple

from graphd.facts.sites import CallShape
from graphd.facts.wires import Ask
from graphd.frameworks.routing.names import ROUTE_NAME
from graphd.frameworks.static_files import STATIC
from graphd.frameworks.template_functions import FILTER, GLOBAL, LOAD, TAG, TEST
from graphd.frameworks.templates import TEMPLATE
from graphd.languages.wiring.page import Page
from graphd.languages.wiring.recognisers import Recogniser

_MAX_TAG_BYTES: Final = 4000
_MAX_CALL_TOKENS: Final = 48
_OPENING: Final = re.compile(rb"\{[{%#]")
_CLOSING: Final = {b"{{": b"}}", b"{%": b"%}", b"{#": b"#}"}
_TOKEN: Final = re.compile(rb""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[\w.]++|[=!<>|]=|\|\||\S""")
_UNREAD: Final = {name: re.compile(rb"\{%%[-+]? *end%b\b" % name.encode()) for name in ("comment", "verbatim", "raw")}
_RENDERING: Final = ("extends", "include", "import", "from")
_OWN_TAGS: Final = "if elif else for empty block with set macro call filter load url static autoescape"
_CONTROL: Final = frozenset({*_OWN_TAGS.split(), *_RENDERING})
_OPERATORS: Final = frozenset({"and", "or", "not", "in", "is", "if", "else"})
_DEFINED_HERE: Final = re.compile(rb"\{%[-+]? *(?:macro|set|from [^%\n]{1,200} import) ([\w, ]{1,400})")


class _Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def string(self) -> str:
        return self.text[1:-1] if len(self.text) > 1 and self.text[0] == self.text[-1] in "\"'" else ""


def _read(page: Page) -> None:
    own = {name.decode() for match in _DEFINED_HERE.finditer(page.source) for name in re.findall(rb"\w+", match[1])}
    for is_statement, tokens in _tags(page.source):
        # A name that starts with a dot is a field in Go's templates, which have pipes too.
        if any(token.text[0] == "$" for token in tokens[:1]) or _has_a_bare_field(tokens):
            continue
        asked = [*(_statement(tokens) if is_statement else ()), *_expression(tokens, is_statement, own)]
        for token, ask in asked:
            page.add(token.start + bool(token.string), token.end, ask)


def _has_a_bare_field(tokens: Sequence[_Token]) -> bool:
    pairs = pairwise([_Token("", 0, 0), *tokens])
    return any(
        one.text[0] == "." and one.text[1:2].isalpha() and before.text not in (")", "]") and not before.string
        for before, one in pairs
    )


def _tags(source: bytes) -> Iterator[tuple[bool, list[_Token]]]:
    """Whether each is a statement, and its tokens. Comments and verbatim text are passed over."""
    at = 0
    closings = dict.fromkeys(_CLOSING, 0)  # the next of each kind, so that no text is searched twice
    while opening := _OPENING.search(source, at):
        mark, at = opening[0], opening.end()
        if 0 <= closings[mark] < at:
            closings[mark] = source.find(_CLOSING[mark], at)
        end = closings[mark]
        if end < 0:
            continue
        if mark == b"{#":  # in a style sheet, an id may follow a brace
            is_a_comment = (
                not source[at : at + 1].isalpha() or source.find(b"\n", at, min(end, at + _MAX_TAG_BYTES)) < 0
            )
            at = end + 2 if is_a_comment else at
            continue
        if end - at > _MAX_TAG_BYTES:
            continue
        first, last = at + (source[at] in b"-+"), end - (source[end - 1] in b"-+")
        tokens = [_Token(one[0].decode(errors="replace"), *one.span()) for one in _TOKEN.finditer(source, first, last)]
        at = end + 2
        if tokens and mark == b"{%" and tokens[0].text in _UNREAD:
            if not (ending := _UNREAD[tokens[0].text].search(source, at)):
                return
            at = ending.end()
        elif tokens:
            yield mark == b"{%", tokens


def _statement(tokens: Sequence[_Token]) -> Iterator[tuple[_Token, Ask]]:
    tag, *rest = tokens
    words = [token.text for token in rest]
    if tag.text in _RENDERING:
        is_optional = "missing" in words or words[:1] == ["["]
        yield from ((name, Ask(TEMPLATE, (name.string,), is_optional=is_optional)) for name in _template_names(rest))
    elif tag.text == "load":
        libraries = rest[words.index("from") + 1 :] if "from" in words else rest
        yield from ((library, Ask(LOAD, (library.text,))) for library in libraries)
    elif tag.text in ("url", "static") and rest and rest[0].string and words[1:2] != ["|"]:
        is_optional = words[-2:-1] == ["as"]
        kind, shape = (STATIC, None) if tag.text == "static" else (ROUTE_NAME, _tag_shape(rest[1:]))
        yield rest[0], Ask(kind, (rest[0].string,), is_optional=is_optional, shape=None if is_optional else shape)
    elif tag.text == "filter" and rest:
        yield rest[0], Ask(FILTER, (rest[0].text,), shape=_filter_shape(rest, 0))
    if tag.text not in _CONTROL and not tag.text.startswith("end") and tag.text.isidentifier():
        yield tag, Ask(TAG, (tag.text,), shape=_tag_shape(rest[:-2] if words[-2:-1] == ["as"] else rest))


def _template_names(tokens: Sequence[_Token]) -> Iterator[_Token]:
    """The strings that are whole names: alone, in a list, or as the branches of a choice."""
    words = ["", *(token.text for token in tokens), ""]
    for before, token, after in zip(words, tokens, words[2:], strict=False):
        if token.text in ("with", "import", "only"):
            return
        if token.string and before in ("", "[", ",", "else") and after not in ("|", "~", "+", "%", ".format"):
            yield token


def _tag_shape(tokens: Sequence[_Token]) -> CallShape:
    """Spaces part a tag's arguments."""
    starts = [at for at, token in enumerate(tokens) if not at or tokens[at - 1].end < token.start]
    starts = [at for at in starts if tokens[at].text != "|" and not (at and tokens[at - 1].text == "|")]
    keywords = tuple([tokens[at].text for at in starts if _word(tokens, at + 1) == "="])
    return CallShape(len(starts) - len(keywords), keywords)


def _expression(tokens: Sequence[_Token], is_statement: bool, own: set[str]) -> Iterator[tuple[_Token, Ask]]:
    for at, token in enumerate(tokens):
        before, is_called = _word(tokens, at - 1), _word(tokens, at + 1) == "("
        if token.text.rpartition(".")[2] in ("url_for", "url_path_for") and is_called:
            yield from _link(tokens[at + 2 : at + 8], _call_shape(tokens, at + 1))
        elif not token.text.isidentifier() or token.text in _OPERATORS or (is_statement and not at):
            continue
        elif before == "|":
            yield token, Ask(FILTER, (token.text,), shape=_filter_shape(tokens, at))
        elif before == "is" or (before == "not" and _word(tokens, at - 2) == "is"):
            yield token, Ask(TEST, (token.text,))
        elif is_called and token.text not in own:
            yield token, Ask(GLOBAL, (token.text,), shape=_call_shape(tokens, at + 1))


def _link(arguments: Sequence[_Token], shape: CallShape | None) -> Iterator[tuple[_Token, Ask]]:
    match [token.string or token.text for token in arguments]:
        case ["static", ",", "filename" | "path", "=", name, ")" | ","] if arguments[4].string:
            yield arguments[4], Ask(STATIC, (name.lstrip("/"),))
        case [name, ")" | ",", *_] if arguments[0].string:
            yield arguments[0], Ask(ROUTE_NAME, (name,), shape=shape and CallShape(0, shape.keywords))


def _filter_shape(tokens: Sequence[_Token], at: int) -> CallShape | None:
    """Without the value ahead of the bar."""
    after = _word(tokens, at + 1)
    if after == "(":
        return _call_shape(tokens, at + 1)
    return CallShape(int(after == ":" and tokens[at + 1].start == tokens[at].end))


def _call_shape(tokens: Sequence[_Token], bracket: int) -> CallShape | None:
    depth, positional, keywords = 0, 0, list[str]()
    for at in range(bracket, min(len(tokens), bracket + _MAX_CALL_TOKENS)):
        word = tokens[at].text
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        if not depth:
            return CallShape(positional, tuple(keywords))
        if depth == 1 and (at == bracket or word == ",") and _word(tokens, at + 1) != ")":
            if _word(tokens, at + 1) == "*":
                break
            if _word(tokens, at + 2) == "=":
                keywords.append(tokens[at + 1].text)
            else:
                positional += 1
    return None


def _word(tokens: Sequence[_Token], at: int) -> str:
    return tokens[at].text if 0 <= at < len(tokens) else ""


RECOGNISER: Final = Recogniser(
    family="plain",
    signs=(b"{%", b"{{"),
    pattern=rb"\{%|(?<!\$)\{\{-? *+[\w\"'(][^{}|(]{0,200}+[|(]",
    kinds=(TEMPLATE, ROUTE_NAME, STATIC, LOAD, FILTER, TAG, TEST, GLOBAL),
    read=_read,
)
