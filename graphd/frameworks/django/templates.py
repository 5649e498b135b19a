"""Templates, and the code that renders them."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import RELAY, Ask
from graphd.frameworks.routing.names import ROUTE_NAME
from graphd.frameworks.templates import TEMPLATE
from graphd.languages.wiring.page import Page
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

_RENDERING: Final = {"render": 1, "TemplateResponse": 1, "render_to_string": 0, "get_template": 0}
"""With the position of the template's name."""
_TAG: Final = re.compile(rb"""\{%-? *(extends|include|url) +["']([^"'\n]{1,300})["']""")


def _rendering(reading: "Reading") -> None:
    for call in reading.calls(*_RENDERING):
        function = call.origin.rpartition(".")[2]
        if call.origin.startswith("django.") and function in _RENDERING:
            name = call.argument(_RENDERING[function], "template_name", "template")
            for text in reading.texts(name) if name else ():
                assert name is not None
                reading.relay(name, Ask(TEMPLATE, text))


def _tags(page: Page) -> None:
    for tag in _TAG.finditer(page.source):
        page.add(*tag.span(2), Ask(ROUTE_NAME if tag[1] == b"url" else TEMPLATE, (tag[2].decode(errors="replace"),)))


RECOGNISERS: Final = (
    Recogniser(
        family="python", signs=(b"django.shortcuts", b"django.template"), kinds=(TEMPLATE, RELAY), read=_rendering
    ),
    Recogniser(family="plain", signs=(b"{%",), kinds=(TEMPLATE, ROUTE_NAME), read=_tags),
)
