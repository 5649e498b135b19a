"""Blade's and Twig's templates, and the names of routes in them and in code."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import Ask, Text
from graphd.frameworks.routing.names import ROUTE_NAME
from graphd.frameworks.templates import TEMPLATE
from graphd.languages.wiring.page import Page
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

_MAKING_A_URL: Final = ("route", "to_route", "signedRoute", "temporarySignedRoute", "generateUrl", "redirectToRoute")
_RENDERING: Final = ("render", "renderView", "htmlTemplate", "textTemplate", "Template")
_DIRECTIVE: Final = re.compile(rb"""@(extends|include|includeIf|component|each)\s?\(\s*['"]([\w./-]+)['"]\s*[,)]""")
_COMPONENT: Final = re.compile(rb"<x-(?!slot\b|dynamic-component)([\w.-]++)(?!:)")
_LINK: Final = re.compile(rb"""(?<![\w>.$])(?:route|path|url)\(\s*['"]([\w.-]+)['"]\s*[,)]""")


def _blade(name: str) -> str:
    return f"{name.replace('.', '/')}.blade.php"


def _in_code(reading: "Reading") -> None:
    for call in reading.calls(*_MAKING_A_URL):
        # A request's `route` gives a parameter.
        if (name := call.argument(0, "name", "route")) and (
            call.name != "route" or not call.receiver or call.receiver.name in ("redirect", "Redirect", "URL", "url")
        ):
            for text in reading.texts(name):
                reading.add(name, Ask(ROUTE_NAME, text))
    for call in reading.calls("view", "markdown", "make", "Content", *_RENDERING):
        receiver = call.receiver.name if call.receiver else ""
        name = call.argument(receiver == "Route", "view", "markdown", "template")
        if (
            name is None
            or (call.name == "make" and receiver != "View")
            or (call.name == "markdown" and receiver == "Str")
        ):
            continue
        for text in reading.texts(name):
            written: Text = (
                text if call.name in _RENDERING else tuple([_blade(one) for one in text if isinstance(one, str)])
            )
            if len(text) == len(written) == 1 and str(written[0]).endswith((".twig", ".blade.php")):
                reading.add(name, Ask(TEMPLATE, written))


def _in_template(page: Page) -> None:
    for match in _DIRECTIVE.finditer(page.source):
        page.add(*match.span(2), Ask(TEMPLATE, (_blade(match[2].decode()),), is_optional=match[1] == b"includeIf"))
    for match in _COMPONENT.finditer(page.source):  # it may be a class's or a library's instead
        for ending in ("", ".index"):
            page.add(
                *match.span(1), Ask(TEMPLATE, (_blade(f"components.{match[1].decode()}{ending}"),), is_optional=True)
            )
    for match in _LINK.finditer(page.source):
        page.add(*match.span(1), Ask(ROUTE_NAME, (match[1].decode(),)))


RECOGNISERS: Final = (
    Recogniser(
        family="php",
        signs=(b"route(", b"Route(", b"generateUrl(", b"view(", b"markdown(", b"View::make(", b"Content(", b".twig"),
        pattern=rb"""(?:oute|Url|view|markdown|make)\(\s*['"]|\.twig['"]|(?:view|markdown): """,
        kinds=(ROUTE_NAME, TEMPLATE),
        read=_in_code,
    ),
    Recogniser(
        family="plain",
        signs=(
            b"@extends",
            b"@include",
            b"@component",
            b"@each",
            b"<x-",
            b"route('",
            b'route("',
            b"path('",
            b"{ url('",
        ),
        pattern=(_DIRECTIVE.pattern, b"<x-", rb"""\{[{!][^{}\n]{0,80}\b(?:route|path|url)\(['"]"""),
        kinds=(ROUTE_NAME, TEMPLATE),
        read=_in_template,
    ),
)
