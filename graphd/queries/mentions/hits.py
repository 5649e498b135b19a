"""Where a name stands in one file's strings or text, and what stands around it."""

import re
from bisect import bisect_right
from enum import IntEnum
from functools import lru_cache
from typing import Final, Literal, NamedTuple

from graphd.facts.names import anchor
from graphd.facts.resources import is_template
from graphd.facts.words import Span, Standing
from graphd.graph import Graph
from graphd.queries.columns import excerpt
from graphd.queries.mentions.pages import is_a_page, lines_running

Kind = Literal["string", "docs", "other"]

MAX_HITS: Final = 200
"""Of one name in one file."""
_REACH: Final = 160
"""Bytes read on each side of a name."""

_DOCS: Final = re.compile(
    r".*\.(?:md|markdown|rst|txt|adoc|asciidoc|org|rdoc|pod|tex|[1-9])"
    r"|(?:.*/)?(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGE(?:S|LOG)|HISTORY|NEWS|TODO|PKG-INFO)[\w-]*",
    re.IGNORECASE | re.DOTALL,
)
_NOT_DOCS: Final = re.compile(
    r"(?:^|/)(?:templates?|jinja2?|layouts|META-INF)/|(?:^|/)(?:CMakeLists|entry_points|requirements[^/]*)\.txt\Z"
    r"|(?:^|/)(?:e?mails?|views|conf|config)/[^/]*\.txt\Z"
)
_HOLDS_SECRETS: Final = re.compile(r"\.env(?:\.[^/]*)?\Z")
_PATH_BACKWARDS: Final = re.compile(r"(?:(?:\.|::?|[/#$]|>-)[\w@~-]+)+")
_WORD: Final = re.compile(r"\w+")
_IN_A_URL: Final = re.compile(r"(?:/|\w-|(?<!ext)://[\w.-]*)\Z")
_GOES_ON_AS_A_URL: Final = re.compile(r"/(?!>)|-\w")
_GOES_ON_AS_PROSE: Final = re.compile(r"[.,;:!?]?(?:\s+[^\W\d]|\s*\Z)")
_CLOSES_A_VALUE: Final = re.compile(r"""\s*(?:["'`<,\])]|\Z)""")
_IN_A_TAG: Final = re.compile(r"(?:\{\{|\{%|[$#*]\{|\{(?=\w+\.)|<%)(?:(?!\}|%>).)*\Z")
_IN_A_DIRECTIVE: Final = re.compile(
    r"(?<![\w@])@(?:\w* ?\((?:[^()]|\([^()]*\))*+(?:\([^()]*)*|php .*|(?:\w++(?:\[\w*\]|\(\))?[?!]?\.)+)\Z|\{!![^}]*\Z"
)
"""As in `@if (name)`, `@Model.name` and `{!! name !!}`. Outside templates these would be annotations and addresses."""
_IN_A_COMMENT: Final = re.compile(r"\s*(?:#(?!!)|//|--|;|/?\*|<!--|\{#)")


class Form(IntEnum):
    """From the most like a use to the least."""

    MEMBER = 0
    """Behind a dot or the like, as in `shop.price`."""
    ALONE = 1
    """It is a whole string, or a whole value."""
    CODE = 2
    PART = 3
    """Of a URL, a file's name or a hyphenated word."""
    PROSE = 4


class Hit(NamedTuple):
    path: str
    line: int
    column: int
    """In characters, from 0."""
    form: Form
    qualifier: tuple[str, ...]
    """The words of the dotted path, or the file's path, that ends in the name."""
    is_called: bool
    is_in_a_tag: bool
    """Of a template."""
    text: str
    offset: int
    """Bytes from the start of the file."""
    is_in_a_comment: bool


def kind_of(graph: Graph, path: str) -> Kind:
    return "string" if graph.words(path).spans else _kind_of_text(path)


def kind_of_mention(graph: Graph, path: str, name: str) -> Kind:
    """Like `kind_of`, but a page that runs the name is no doc."""
    kind = kind_of(graph, path)
    return "other" if kind == "docs" and is_a_page(graph, path) and lines_running(graph, path, name) else kind


@lru_cache(maxsize=4096)
def _kind_of_text(path: str) -> Kind:
    return "docs" if _DOCS.fullmatch(path) and not _NOT_DOCS.search(path) else "other"


def files_mentioning(graph: Graph, name: str) -> dict[str, Standing]:
    word = anchor(name)
    found = graph.mentioning(word) if word else {}
    return found if word == name else {path: standing for path, standing in found.items() if hits(graph, path, name)}


def is_mentioned_outside_docs(graph: Graph, name: str) -> bool:
    return any(kind_of_mention(graph, path, name) != "docs" for path in files_mentioning(graph, name))


def hits(graph: Graph, path: str, name: str) -> tuple[Hit, ...]:
    """They are not remembered: with their lines they would take more memory than the words of all the files."""
    text, words, spelled = graph.text(path), graph.words(path), name.encode()
    offsets = words.offsets() if words.spans else (0, len(text))
    found: list[Hit] = []
    line, counted_to = 1, 0
    start = text.find(spelled)
    while start >= 0 and len(found) < MAX_HITS:
        end, offsets_passed = start + len(spelled), bisect_right(offsets, start)
        is_in_a_span = offsets_passed % 2
        if is_in_a_span and _is_a_whole_word(text, start, end):
            line, counted_to = line + text.count(b"\n", counted_to, start), start
            around = Span(offsets[offsets_passed - 1], offsets[offsets_passed])
            found.append(_hit(path, text, line, Span(start, end), around, bool(words.spans)))
        start = text.find(spelled, end)
    return tuple(found)


def _is_a_whole_word(text: bytes, start: int, end: int) -> bool:
    """An escape such as `\\n` is no part of the word after it."""
    if _WORD.match(text[end : end + 4].decode(errors="ignore")):
        return False
    before = text[max(0, start - 4) : start].decode(errors="ignore")
    return not _WORD.match(before[-1:]) or before.endswith(("\\n", "\\r", "\\t"))


def _hit(path: str, text: bytes, line: int, name: Span, around: Span, is_in_a_string: bool) -> Hit:
    line_start = text.rfind(b"\n", 0, name.start) + 1
    line_end = text.find(b"\n", name.end, name.end + _REACH)
    line_end = name.end + _REACH if line_end < 0 else line_end
    shown_from = max(line_start, name.start - _REACH)
    before = text[max(shown_from, around.start) : name.start].decode(errors="replace")
    after = text[name.end : min(line_end, around.end)].decode(errors="replace")
    path_in_front = _PATH_BACKWARDS.match(before.rpartition(":-")[2][::-1])  # as in `${APP:-shop.wsgi}`
    qualifier = tuple(_WORD.findall(path_in_front[0][::-1])) if path_in_front else ()
    is_in_a_tag = ("{" in before or "<%" in before) and bool(_IN_A_TAG.search(before))
    is_in_a_tag |= is_template(path) and bool(_IN_A_DIRECTIVE.search(before))
    is_a_comment = not is_in_a_string and bool(_IN_A_COMMENT.match(before))
    form = Form.PROSE if is_a_comment else _form(before, after, bool(qualifier), is_in_a_tag)
    is_far_in = name.start - line_start > _REACH  # so that a long line is shown, and read, only near the name
    column = name.start - line_start if is_far_in else len(text[line_start : name.start].decode(errors="replace"))
    shown = text[name.start - _REACH // 4 if is_far_in else line_start : line_end].decode(errors="replace")
    if ".env" in path and _HOLDS_SECRETS.search(path):  # answers are pasted into chats and pull requests
        shown = shown.partition("=")[0] + "=…"
    is_called = after.startswith("(")
    return Hit(path, line, column, form, qualifier, is_called, is_in_a_tag, excerpt(shown), name.start, is_a_comment)


def _form(before: str, after: str, is_qualified: bool, is_in_a_tag: bool) -> Form:
    last_piece = before.rpartition(" ")[2]
    if _IN_A_URL.search(last_piece) or _GOES_ON_AS_A_URL.match(after):
        return Form.PART
    if is_qualified or (is_in_a_tag and before.endswith((".", "->"))):
        return Form.MEMBER
    if is_in_a_tag:
        return Form.CODE
    opens_a_value = before.strip() in ("", "-") or before.rstrip()[-1] in ":=>,[(\"'`"
    if opens_a_value and _CLOSES_A_VALUE.match(after):
        return Form.ALONE
    return Form.PROSE if not before[-1:].strip() and _GOES_ON_AS_PROSE.match(after) else Form.CODE
