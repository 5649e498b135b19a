"""Links and redirects. Those of a router that runs in the browser alone are left out, as no server sees them."""

from typing import TYPE_CHECKING, Final

from graphd.facts.wires import LINK, Request
from graphd.frameworks.framework import Framework
from graphd.frameworks.javascript.code import FAMILY
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading


def _links(reading: "Reading") -> None:
    urls = [value for _, value in reading.bindings("href")]
    for call in reading.calls("redirect", "permanentRedirect", "navigateTo", "goto", "push", "replace"):
        receiver = call.receiver
        if call.name in ("push", "replace"):
            is_a_link = receiver is not None and receiver.assigned.origin.startswith("next/")
        else:
            is_a_link = receiver is None or call.name == "redirect"
        urls += call.arguments[:2] if is_a_link else []  # a status may come first
    for url in urls:
        for text in reading.texts(url):
            if text and isinstance(text[0], str) and text[0].startswith("/"):
                reading.add(url, Request(text, "GET", is_link=True))


LINKS: Final = Framework(
    name="JavaScript's links",
    recognisers=(
        Recogniser(
            family=FAMILY,
            signs=(b"href", b"edirect(", b"navigateTo(", b"goto(", b"next/"),
            pattern=(rb"""href ?[=:] ?\{?["'`]/""", rb"edirect\(", rb"navigateTo\(", rb"goto\(", rb"next/(?:nav|rout)"),
            kinds=(LINK,),
            read=_links,
        ),
    ),
)
