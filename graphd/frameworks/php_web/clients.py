"""Requests in tests: Laravel's and Pest's helpers, and Symfony's browser."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import RELAY, REQUEST, Address, Request, Text
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_VERBS: Final = ("get", "post", "put", "patch", "delete", "options", "head")
_HELPERS: Final = {f"{verb}{ending}": verb.upper() for verb in _VERBS for ending in ("", "Json")} | {"visit": "GET"}
_TAKING_A_VERB: Final = ("json", "call", "request", "jsonRequest", "xmlHttpRequest")
_CLIENT: Final = re.compile(r"client|browser", re.IGNORECASE)


def _requests(reading: "Reading") -> None:
    for call in reading.calls(*_HELPERS, *_TAKING_A_VERB):
        url = call.argument(call.name in _TAKING_A_VERB, "uri")
        if url is None or not _is_made_by_a_client(call):
            continue
        verb = _HELPERS.get(call.name) or _verb(call.argument(0, "method"))
        for text in reading.texts(url):
            if text and isinstance(text[0], str) and "://" not in text[0]:  # the first slash may be left out
                text = ("/" + text[0].removeprefix("/"), *text[1:])
            if text != (None,):
                reading.relay(url, Request(text, verb))


def _is_made_by_a_client(call: "Term") -> bool:
    """Calls such as `actingAs` give the test case back. Any other, such as `getContainer`, does not."""
    receiver = call.receiver
    if receiver is None:
        return call.origin.startswith("Pest")
    if any(_CLIENT.search(term.name) for term in (receiver, receiver.assigned)):
        return True
    if receiver.is_call:
        return receiver.name.startswith(("actingAs", "with", "from", "following", "login", "signIn", "test", "be"))
    return receiver.code == "$this"


def _verb(argument: "Term | None") -> str:
    value = argument.value if argument else None
    verb = (value.literal or value.name.removeprefix("METHOD_")).upper() if value else ""
    return verb if verb.lower() in _VERBS else ""


def _address(call: "Term") -> Sequence[Text]:
    return [(Address(name),) for name in call.file.texts(call.argument(0, "name"))]


RECOGNISER: Final = Recogniser(
    family="php",
    signs=(b"Test", b"test(", b"it(", b"Pest"),
    pattern=(
        rb"Test(?:Case|s\\)",
        rb"\n\s?\s?\s?\s?(?:test|it)\(",
    ),
    kinds=(REQUEST, RELAY),
    read=_requests,
    texts={"route": _address, "generate": _address},
)
