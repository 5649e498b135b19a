"""Requests in Python: the test clients of Django, Flask and Starlette, httpx and requests. They all read alike."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import RELAY, REQUEST, Argument, Client, Request, Text, takes_arguments
from graphd.frameworks.framework import Framework
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_VERBS: Final = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
_CALL: Final = rb"\.(?:%b|request|generic|stream|open|websocket_connect)\(" % "|".join(_VERBS).encode()
_CLIENT: Final = re.compile(r"client|^(?:httpx|requests)$", re.IGNORECASE)
_PART_OF_A_URL: Final = re.compile("ur[il]|path|endpoint|route")


def _requests(reading: "Reading") -> None:
    for call in reading.calls(*_VERBS, "request", "generic", "stream", "open", "websocket_connect"):
        if (receiver := call.receiver) is None or not _is_a_client(receiver):
            continue
        if call.name in ("request", "generic", "stream"):
            url, verb = call.argument(1, "url", "path"), _verb(call.argument(0, "method"))
        elif call.name == "open":
            url, verb = call.argument(0, "path"), _verb(call.argument(None, "method")) or "GET"
        else:
            url, verb = call.argument(0, "url", "path"), call.name.upper().removesuffix("_CONNECT")
        for text in _urls(reading, url):
            assert url is not None
            record = reading.relay if _is_passed_a_url(reading, url, text) else reading.add
            record(url, Request(text, verb, receiver.place))
    for call in reading.calls("Client", "AsyncClient", "TestClient"):
        if base := call.argument(None, "base_url"):
            reading.add(call, Client(call.place, reading.text(base)))


def _is_a_client(receiver: "Term") -> bool:
    """By its name, or by that of the class or the method that made it."""
    return any(_CLIENT.search(term.name) for term in (receiver, receiver.assigned))


def _is_passed_a_url(reading: "Reading", url: "Term", text: Text) -> bool:
    """Rather than the value of one of a route's parameters."""
    names = reading.function_around(url)[1]
    passed = [name for position, name in enumerate(names) if Argument(position) in text]
    return takes_arguments(text[:1]) or any(map(_PART_OF_A_URL.search, passed))


def _verb(argument: "Term | None") -> str:
    return (argument.value.literal or "").upper() if argument else ""


def _urls(reading: "Reading", url: "Term | None") -> Sequence[Text]:
    return [text for text in reading.texts(url) if text and text != (None,)]


PYTHON_CLIENTS: Final = Framework(
    name="Python's HTTP clients",
    recognisers=(
        Recogniser(
            family="python",
            signs=(b"client", b"Client", b"httpx", b"requests."),
            pattern=(
                rb"lient\w*(?:\(\))?" + _CALL,
                b"httpx" + _CALL,
                b"requests" + _CALL,
                rb"Client\(",
                rb"test_client\(",
            ),
            kinds=(REQUEST, RELAY),
            read=_requests,
        ),
    ),
)
