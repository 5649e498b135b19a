"""The URLs that a template has the browser request: in `fetch`, a form's `action` and htmx's attributes."""

import re
from typing import Final

from graphd.facts.wires import LINK, Request, Text
from graphd.languages.wiring.page import Page
from graphd.languages.wiring.recognisers import Recogniser

_URL: Final = re.compile(
    rb"""(?:\bfetch\(\s*+|\s(?:action|(?:data-)?hx-(?P<verb>get|post|put|patch|delete))=)"""
    rb"""(?P<quote>["'`])(?P<url>/(?!/)[^"'`\n]{0,400}+)(?P=quote)(?P<goes_on>\s*+\+)?"""
)
_FILLED_IN: Final = re.compile(r"\{\{.*?\}\}|\{%.*%\}|\$\{.*?\}|<%.*?%>")


def _read(page: Page) -> None:
    for found in _URL.finditer(page.source):
        first, *others = _FILLED_IN.split(found["url"].decode(errors="replace"))
        pieces = (first, *(piece for other in others for piece in (None, other)), None if found["goes_on"] else "")
        url: Text = tuple([piece for piece in pieces if piece != ""])
        page.add(*found.span("url"), Request(url, (found["verb"] or b"").decode().upper(), is_link=True))


RECOGNISER: Final = Recogniser(
    family="plain",
    signs=(b"fetch(", b"action=", b"hx-"),
    pattern=rb"""(?:fetch\(\s*+|(?:action|hx-\w{3,6})=)["'`]/""",
    kinds=(LINK,),
    read=_read,
)
