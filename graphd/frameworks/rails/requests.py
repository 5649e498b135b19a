"""The requests of tests, as in `get story_path(story)`, and all other uses of the helpers that name a route."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import Address, Ask, Request, Text
from graphd.frameworks.rails.routes import VERBS
from graphd.frameworks.routing.names import ROUTE_NAME

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_HELPER: Final = re.compile(rb"(?<![\w:@])[a-z]\w*_(?:path|url)\b(?![?!:]|\s*=[^=>])")


def _route_of(term: "Term") -> str:
    start, _, ending = term.name.rpartition("_")
    is_a_helper = ending in ("path", "url") and (
        term.receiver is None or term.receiver.name in ("url_helpers", "helpers", "main_app")
    )
    return start if is_a_helper and term.target is not None else ""


def _urls(reading: "Reading", url: "Term") -> Sequence[Text]:
    if name := _route_of(url.value):
        return [(Address((name,)),)]
    return [text for text in reading.texts(url) if text and isinstance(text[0], str) and text[0].startswith("/")]


def read_requests(reading: "Reading") -> None:
    for call in reading.calls(*VERBS, "visit"):
        # With a block it is a route of Sinatra's, and at the top of a file one of Rails'.
        if call.receiver is None and call.arguments and call.holder and not call.node.child_by_field_name("block"):
            for text in _urls(reading, call.arguments[0]):
                reading.add(call.arguments[0], Request(text, "GET" if call.name == "visit" else call.name.upper()))


def read_helpers(reading: "Reading") -> None:
    for term in reading.terms_matching(_HELPER):
        around = term.outer
        term = around if around is not None and around.name == term.name else term
        is_requested = term.outer is not None and term.outer.name in (*VERBS, "visit") and not term.outer.receiver
        if not is_requested and (name := _route_of(term)):
            reading.add(term, Ask(ROUTE_NAME, (name,)))
