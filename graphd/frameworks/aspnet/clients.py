"""The requests of an `HttpClient`, which tests get from a `WebApplicationFactory`."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import InstanceOf, Member, Name
from graphd.facts.wires import RELAY, REQUEST, Request
from graphd.frameworks.aspnet.templates import FAMILY
from graphd.frameworks.chains import verb_of
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_VERBS: Final = {
    f"{verb}{form}Async": verb.upper()
    for verbs, forms in {
        "Get": ("", "String", "Stream", "ByteArray", "FromJson"),
        "Post Put Patch": ("", "AsJson"),
        "Delete": ("", "FromJson"),
    }.items()
    for verb in verbs.split()
    for form in forms
}
_CLIENT: Final = re.compile(r"client|http", re.IGNORECASE)


def _read(reading: "Reading") -> None:
    for call in reading.calls(*_VERBS):
        if "Json" in call.name or _is_on_a_client(call):  # Caches and repositories have a `GetAsync` too.
            _add(reading, call.argument(0, "requestUri"), _VERBS[call.name])
    for call in reading.calls("HttpRequestMessage"):
        _add(reading, call.argument(1, "requestUri"), verb_of(call.argument(0, "method")))


def _is_on_a_client(call: "Term") -> bool:
    """By the receiver's declared type if that is at hand, and else by its name or that of what gave it."""
    base = call.target.base if isinstance(call.target, Member) else None
    if isinstance(base, InstanceOf) and isinstance(base.type, Name):
        return base.type.name == "HttpClient"
    return call.receiver is not None and bool(_CLIENT.search(f"{call.receiver.name} {call.receiver.value.name}"))


def _add(reading: "Reading", url: "Term | None", verb: str) -> None:
    for text in reading.texts(url) if url else ():
        assert url is not None
        if text and text != (None,):
            first = text[0]
            is_relative = isinstance(first, str) and not first.startswith("/") and "://" not in first
            reading.relay(url, Request((f"/{first}", *text[1:]) if is_relative else text, verb))


RECOGNISER: Final = Recogniser(
    family=FAMILY,
    signs=(b"lient", b"Http"),
    pattern=rb"\.(?:Get|Post|Put|Patch|Delete)(?:String|Stream|ByteArray|FromJson|AsJson)?Async[(<]"
    rb"|new HttpRequestMessage\(",
    kinds=(REQUEST, RELAY),
    read=_read,
)
