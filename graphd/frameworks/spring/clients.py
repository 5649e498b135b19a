"""Requests: MockMvc, RestTemplate, WebClient and its likes, RestAssured, Feign, HTTP interfaces, java.net.http."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Member, Name
from graphd.facts.wires import RELAY, REQUEST, Client, Place, Request, Text
from graphd.frameworks.chains import earlier, later, verb_named, verb_of
from graphd.frameworks.spring.classes import FAMILY, marked, type_name
from graphd.frameworks.spring.mappings import MAPPINGS, paths_of, verbs_of
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_VERBS: Final = ("get", "post", "put", "patch", "delete", "head", "options")
_OF_TEMPLATES: Final = (
    *(f"{verb}For{result}" for verb in ("get", "post", "patch") for result in ("Object", "Entity")),
    *("postForLocation", "headForHeaders", "optionsForAllow"),
)
_STARTS: Final = re.compile(
    r"\w*RequestBuilders|RequestEntity|RestAssured\w*|given|when|with|\w*RestTemplate|RestOperations|MockMvc"
)
"""What a call such as `get("/items")` is made on, if it is a request."""
_IMPORTS_VERBS: Final = re.compile(rb"(?:RequestBuilders|RequestEntity|RestAssured\w*)\.(?:\*|\w+[;\n])")
_BASES: Final = ("baseUrl", "rootUri", "baseUri", "basePath")
_URI_BUILDERS: Final = ("fromUriString", "fromHttpUrl", "fromPath", "path")


def _read(reading: "Reading") -> None:
    imports_verbs = _IMPORTS_VERBS.search(reading.source) is not None
    for call in reading.calls(*_VERBS, "multipart", "request", "method"):
        if _is_on_a_client(reading, call) if call.receiver else imports_verbs:
            verb = verb_of(call.argument(0))
            _add(
                reading,
                call,
                call.argument(1 if verb else 0),
                verb or ("POST" if call.name == "multipart" else verb_named(call.name)),
            )
    for call in reading.calls(*_OF_TEMPLATES):
        _add(reading, call, call.argument(0), call.name.partition("For")[0].upper())
    for call in reading.calls("exchange", "execute"):
        if verb_of(call.argument(1)) or (len(call.arguments) > 2 and _is_on_a_client(reading, call)):
            _add(reading, call, call.argument(0), verb_of(call.argument(1)))
    for call in reading.calls("uri", "newBuilder"):
        _read_builder(reading, call)
    for call in reading.calls(*_BASES, "create"):
        _read_client(reading, call)
    _read_interfaces(reading)


def _is_on_a_client(reading: "Reading", call: "Term") -> bool:
    """By the name of a class or a method in its chain, or by the declared type of the variable that it starts at."""
    names = [term.name for term in earlier(call)]
    if isinstance(call.target, Member):
        base = call.target.base
        fields = reading.children.get(base.scope, ()) if isinstance(base, Name) else ()
        declared = (reading.facts[index] for index in fields)
        names += [type_name(base), *(type_name(one.detail.value) for one in declared if one.name in names[:1])]
    elif call.target is not None:  # The receiver is sought in a way of the language's own.
        fields_named = (one for one in reading.facts.definitions if one.kind == "field" and one.name in names[:1])
        names += [type_name(one.detail.value) for one in fields_named]
    return any(_STARTS.fullmatch(name) or name == "restTemplate" for name in names)


def _read_builder(reading: "Reading", call: "Term") -> None:
    """`client.get().uri(url)`, and `HttpRequest.newBuilder(url).POST(body)`."""
    chain = [*earlier(call), *later(call)]
    verbs = (verb_of(term.argument(0)) if term.name == "method" else verb_named(term.name) for term in chain)
    if any(term.name == "HttpRequest" for term in chain):
        _add(reading, call, call.argument(0), next(filter(None, verbs), "GET"))
    elif call.name == "uri" and chain and chain[0].is_call and (verb_named(chain[0].name) or chain[0].name == "method"):
        _add(reading, call, call.argument(0), next(verbs))


def _add(reading: "Reading", call: "Term", url: "Term | None", verb: str) -> None:
    chain = [call, *earlier(call)]
    bases = [term for term in reversed(chain) if _gives_a_base(term)]
    base = tuple([piece for term in bases for piece in reading.text(term.argument(0))])
    for text in _urls(reading, url) if url else ():
        assert url is not None
        is_a_key = len(text) == 1 and isinstance(text[0], str) and "/" not in text[0] and call.receiver is None
        if text and text != (None,) and not is_a_key:  # a map's initialiser also has a bare `put`
            reading.relay(url, Request((*base, *text), verb, None if bases else chain[-1].target))


def _urls(reading: "Reading", url: "Term") -> list[Text]:
    """It may be built, in place or in a callback."""
    value = next(iter(url.value.results), url).value
    chain = [term for term in (value, *earlier(value)) if term.is_call]
    if steps := [term for term in reversed(chain) if term.name in _URI_BUILDERS and term.arguments]:
        return [tuple([piece for step in steps for piece in reading.text(step.argument(0))])]
    is_parsed = value.name == "create" and value.receiver is not None and value.receiver.name == "URI"
    return reading.texts(value.argument(0) if is_parsed else url)


def _gives_a_base(call: "Term") -> bool:
    is_made = call.name == "create" and call.receiver is not None and call.receiver.name in ("WebClient", "RestClient")
    return bool(call.arguments) and (is_made or call.name in _BASES)


def _read_client(reading: "Reading", call: "Term") -> None:
    """One that a field keeps. The base of one that a local keeps is found along its chain."""
    variable = [call, *later(call)][-1].bound_to
    if variable is not None and _gives_a_base(call):
        index = reading.definition_at(variable.node)
        place: Place = variable.target if index is None else Defined(index)
        if place is not None:
            reading.add(call, Client(place, reading.text(call.argument(0))))


def _read_interfaces(reading: "Reading") -> None:
    mappings, clients = marked(reading, *MAPPINGS), marked(reading, "FeignClient")
    for index, marker in mappings.items():
        owner = reading.facts[index].parent
        is_a_client = owner in clients or (
            marker.name.endswith("Exchange") and reading.facts[owner].kind == "interface"
        )
        if reading.facts[index].kind == "method" and is_a_client:
            given = [clients[owner].argument(None, name) for name in ("url", "path")] if owner in clients else []
            parts = [*map(reading.text, given), paths_of(reading, mappings.get(owner))[0]]
            for path in paths_of(reading, marker):
                reading.add(marker, Request(_declared_url([*parts, path]), next(iter(verbs_of(marker)), "GET")))


def _declared_url(parts: list[Text]) -> Text:
    """A part needs no slash of its own, and may be a property."""
    url: Text = ()
    for first, *rest in filter(None, parts):
        if isinstance(first, str):
            first = None if first.startswith("${") else first if "://" in first else f"/{first.removeprefix('/')}"
        url += (first, *rest)
    return url or ("/",)


RECOGNISER: Final = Recogniser(
    family=FAMILY,
    signs=(b"org.springframework", b"restassured", b"java.net.http"),
    pattern=rb"RequestBuilders|RestTemplate|RestOperations|RequestEntity|RestAssured|\.uri\(|(?:Web|Rest|Feign)Client"
    rb"|Exchange\b|HttpRequest\.newBuilder|For(?:Object|Entity)\(",
    kinds=(REQUEST, RELAY),
    read=_read,
)
