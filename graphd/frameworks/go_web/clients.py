"""Requests by net/http and httptest, also from the rows of a table-driven test."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import RELAY, REQUEST, Argument, Request
from graphd.frameworks.chains import verb_of
from graphd.frameworks.go_web.libraries import package_of
from graphd.frameworks.go_web.tables import rows_of
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_SHORTCUTS: Final = {"Get": "GET", "Head": "HEAD", "Post": "POST", "PostForm": "POST"}
_CLIENT: Final = re.compile(r"client|^http$", re.IGNORECASE)


def _read(reading: "Reading") -> None:
    for call in reading.calls("NewRequest", "NewRequestWithContext"):
        arguments = call.arguments[call.name != "NewRequest" :]
        # One that is put into a context goes to a handler that the test calls itself.
        is_routed = call.bound_to is None or call.bound_to.name != "Request"
        if package_of(call.origin) in ("http", "httptest") and len(arguments) > 1 and is_routed:
            for verb, url in _rows(reading, arguments[0], arguments[1]):
                _add(reading, url, verb_of(verb), verb)
    for call in reading.calls(*_SHORTCUTS):
        receiver = call.receiver
        if receiver and call.arguments and any(_CLIENT.search(term.name) for term in (receiver, receiver.value)):
            for _, url in _rows(reading, None, call.arguments[0]):
                _add(reading, url, _SHORTCUTS[call.name], None)


def _add(reading: "Reading", url: "Term", verb: str, given: "Term | None") -> None:
    passed = reading.text(given)[:1]
    verb_from = passed[0] if passed and isinstance(passed[0], Argument) else None
    for text in reading.texts(url):
        # A test that calls a handler itself needs some request, and mostly makes one for the root.
        if text not in ((), (None,), ("/",)):
            reading.relay(url, Request(text, verb, verb_from=verb_from))


def _rows(reading: "Reading", verb: "Term | None", url: "Term") -> "Iterator[tuple[Term | None, Term]]":
    """For `row.url` and `server.URL + row.url`, each value that the test gives that field, with the row's verb."""
    yield verb, url
    field = url.value.items()[-1] if url.value.items() else url
    if field.receiver is None or field.is_call or field.receiver.target is not None:
        return
    rows = [row for row in rows_of(reading, field.receiver) if field.name in row]
    yield from ((row.get(verb.name, verb) if verb else None, row[field.name]) for row in rows)
    for key, value in () if rows else reading.bindings(field.name):
        row = key.outer.outer if key.outer else None
        if row is not None and key.holder == url.holder:
            yield row.keywords.get(verb.name, verb) if verb else None, value


RECOGNISER: Final = Recogniser(
    family="go",
    signs=(b'"net/http',),
    pattern=rb"\.NewRequest(?:WithContext)?\(|(?:http|lient(?:\(\))?)\.(?:Get|Head|Post|PostForm)\(",
    kinds=(REQUEST, RELAY),
    read=_read,
)
