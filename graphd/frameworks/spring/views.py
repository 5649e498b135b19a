"""The views that handlers name, and what Thymeleaf's templates take in and link to."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from graphd.facts.expressions import FILE, Defined
from graphd.facts.wires import LINK, REQUEST, Ask, Offer, Request, Text, Wire
from graphd.frameworks.spring.classes import FAMILY, SIGNS, function_at, marked, type_name
from graphd.frameworks.spring.mappings import handlers_in
from graphd.frameworks.templates import Templates
from graphd.graph import Graph
from graphd.graph.conventions import Target
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import known_strings, offerings_in
from graphd.languages.wiring.page import Page
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_VIEW: Final = "view"
"""The kind of an `Ask` for a template by its name without the suffix."""
_PART: Final = "fragment"
"""The kind of a part of a template. Its `Ask` spells `template::name`."""
_SUFFIXES: Final = (".html", ".jsp", ".ftlh", ".ftl", ".mustache", "")
_FRAGMENT: Final = re.compile(
    rb"""(?:th[:-](?:replace|insert|include)|layout:decorat\w+)\s*=\s*["']\s*(?:~\{\s*)?([\w/.-]{1,200})\s*(?=::|[}("'])"""
    rb"|~\{\s*([\w/.-]{1,200})\s*(?=::|[}(])"
)
_FRAGMENT_NAME: Final = re.compile(rb"\s*::\s*([\w-]{1,100})")
_DEFINED: Final = re.compile(rb"""th[:-]fragment\s*=\s*["']\s*([\w-]{1,100})""")
_LINK: Final = re.compile(rb"""(th[:-]action\s*=\s*["']\s*)?@\{\s*(['|]?/(?:[^{}"\n]|\{[^{}"\n]{0,200}\}){0,300})\}""")
_METHOD: Final = re.compile(rb"""method\s*=\s*["'](\w+)""", re.IGNORECASE)
_COMPUTED: Final = re.compile(r"_{0,2}[$*#]\{[^{}]*\}_{0,2}")
_JOINT: Final = re.compile(r"(?:(?<!\s)\s++)?\+\s*|['|]")
_MAX_TAG: Final = 600


class Views(Templates):
    kind = _VIEW

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        found: list[Target] = []
        for name in known_strings(graph, file, wire.says.name):
            asks = (replace(wire.says, name=(name.removeprefix("/") + suffix,)) for suffix in _SUFFIXES)
            found += next(
                filter(None, (Templates.resolve(self, graph, file, replace(wire, says=one)) for one in asks)), ()
            )
        return found


class Fragments(Views):
    kind = _PART
    offered_by = (_PART,)

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        label = str(wire.says.name[0])
        template, _, name = label.partition("::")
        files = (one.symbol for one in super().resolve(graph, file, replace(wire, says=Ask(_VIEW, (template,)))))
        return [Target(one, label) for one in files if (name,) in _fragments_of(graph, one.file)]

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """The name may also select an element."""
        return f"There is no fragment `{lost.label}` now.", False


@memoised
def _fragments_of(graph: Graph, file: SourceFile) -> set[Text]:
    return {wire.says.name for wire in offerings_in(graph, file, _PART) if isinstance(wire.says, Offer)}


def _read_code(reading: "Reading") -> None:
    facts, give_bodies = reading.facts, marked(reading, "RestController", "RestControllerAdvice", "ResponseBody")
    for index in [*handlers_in(reading), *marked(reading, "ExceptionHandler")]:
        gives_a_name = type_name(facts[index].detail.value) == "String" and not {index, facts[index].parent} & {
            *give_bodies
        }
        handler = function_at(reading, index) if gives_a_name else None
        for result in handler.results if handler else ():
            _add_view(reading, result)
    for call in reading.calls("ModelAndView", "setViewName"):
        if name := call.argument(0):
            _add_view(reading, name)


def _add_view(reading: "Reading", name: "Term") -> None:
    for text in reading.texts(name):
        way, colon, url = text[0].partition(":") if text and isinstance(text[0], str) else ("", "", "")
        if colon and way in ("redirect", "forward"):
            is_link = way == "redirect"
            reading.add(name, Request((url, *text[1:]), "GET" if is_link else "", is_link=is_link))
        elif text and text != (None,):
            reading.add(name, Ask(_VIEW, (way.strip(),) if colon else text))  # `page :: fragment` is a part of `page`


def _read_template(page: Page) -> None:
    source = page.source
    for found in _FRAGMENT.finditer(source):
        group = found.lastindex or 0
        page.add(*found.span(group), Ask(_VIEW, (found[group].decode(),)))
        if part := _FRAGMENT_NAME.match(source, found.end(group)):
            page.add(found.start(group), part.end(), Ask(_PART, (f"{found[group].decode()}::{part[1].decode()}",)))
    for found in _DEFINED.finditer(source):
        page.add(*found.span(1), Offer(_PART, Defined(FILE), (found[1].decode(),)))
    for found in _LINK.finditer(source):
        verb = _method_of_form(source, found.start()) if found[1] else "GET"
        page.add(*found.span(2), Request(_url(found[2].decode(errors="replace")), verb, is_link=True))


def _method_of_form(source: bytes, at: int) -> str:
    before, after = source[max(at - _MAX_TAG, 0) : at], source[at : at + _MAX_TAG]
    method = _METHOD.search(before.rpartition(b"<")[2] + after.partition(b">")[0])
    return method[1].decode().upper() if method else "GET"


def _url(written: str) -> Text:
    """Of `/a/{id}(id=${x})`, `'/a/' + ${x}` and `|/a/${x}|`."""
    return (_JOINT.sub("", _COMPUTED.sub("{}", written)).partition("(")[0].strip(),)


_KINDS: Final = (_VIEW, LINK, REQUEST)
RECOGNISERS: Final = (
    Recogniser(
        family=FAMILY, signs=SIGNS, pattern=rb"Controller|ModelAndView|Mapping\b", kinds=_KINDS, read=_read_code
    ),
    Recogniser(
        family="plain",
        signs=(b" th:", b"\tth:", b"data-th-", b"layout:decorat"),
        kinds=(_VIEW, _PART, LINK),
        read=_read_template,
    ),
)
