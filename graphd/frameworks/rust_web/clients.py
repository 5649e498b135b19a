"""Requests: the `http` crate's builder, actix's `TestRequest`, reqwest, and test servers that read like it."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import RELAY, REQUEST, Argument, Request
from graphd.frameworks.chains import earlier, later, verb_named, verb_of
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_VERBS: Final = ("get", "post", "put", "patch", "delete", "head")
_CLIENT: Final = re.compile(r"client|server|^(?:srv|reqwest|blocking|Request)$", re.IGNORECASE)


def _read(reading: "Reading") -> None:
    for call in reading.calls("uri", "with_uri"):
        chain = [*later(call), *earlier(call)]
        if call.arguments and any(term.name in ("Request", "TestRequest", "Builder") for term in chain):
            given = next((term.argument(0) for term in chain if term.name == "method"), None)
            named = next(filter(None, (verb_named(term.name) for term in chain)), "GET")
            _add(reading, call.arguments[0], verb_of(given) if given else named, given)
    for call in reading.calls(*_VERBS, "request"):
        is_sent = any(term.name == "send" for term in later(call))
        names = [term.name for term in (call.receiver, *earlier(call)) if term]
        if len(call.arguments) == 1 + (call.name == "request") and (is_sent or any(map(_CLIENT.search, names[:3]))):
            given = call.arguments[0] if call.name == "request" else None
            _add(reading, call.arguments[-1], verb_named(call.name) or verb_of(given), given)


def _add(reading: "Reading", url: "Term", verb: str, given: "Term | None") -> None:
    passed = reading.text(given)[:1]
    verb_from = passed[0] if passed and isinstance(passed[0], Argument) else None
    for text in reading.texts(url):
        if text and text != (None,):
            reading.relay(url, Request(text, verb, verb_from=verb_from))


RECOGNISER: Final = Recogniser(
    family="rust",
    signs=(b"reqwest", b"Request::", b"TestServer", b"}/", b'("/'),
    pattern=rb'Request::\w+\(|reqwest|TestServer|\.(?:%b)\(\s*+&?(?:format!\(\s*+)?"(?:\{\w*\})?/'
    % "|".join(_VERBS).encode(),
    kinds=(REQUEST, RELAY),
    read=_read,
)
