"""actix-web's routes: attributes, scopes, resources and functions that configure."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined
from graphd.facts.wires import ROUTE, Handed, Mount, Place, Route, Router
from graphd.frameworks.chains import earlier, verb_named, verb_of
from graphd.frameworks.routing.styles import SEGMENT, Parameter, PathStyle, with_parameters
from graphd.frameworks.rust_web.builders import Builders, is_a_method_call, link_of
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

STYLE: Final = PathStyle(
    name="actix",
    read=with_parameters(
        r"\{(\w+)(?::((?:[^{}]|\{[^{}]*\})+))?\}(\*?)",
        lambda match: Parameter(match[1], ".*" if match[3] else match[2] or SEGMENT),
    ),
    first_wins=True,
    adds_slashes=True,
)
_ATTRIBUTES: Final = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "route")
_RETURNS_ONE: Final = re.compile(rb"->\s*+(?:impl )?[\w:]{0,60}(?:Scope|Resource|HttpServiceFactory)\b")


def _read(reading: "Reading") -> None:
    routers = Builders(reading, STYLE.name)
    for marker, function in reading.markers(*_ATTRIBUTES):
        if path := marker.argument(0):
            verbs = tuple(filter(None, [verb_named(marker.name), *map(verb_of, marker.arguments[1:])]))
            reading.add(marker, Router(Defined(function), STYLE.name))
            reading.add(path, Route(Defined(function), reading.text(path), Defined(function), verbs), marker)
    for call in reading.calls("route", "to", "service", "configure"):
        if is_a_method_call(call) and call.arguments and _is_a_router(routers.start_of(call), call):
            _read_link(reading, routers, call)
    signatures = reading.terms_matching(_RETURNS_ONE)
    routers.record_results([term for term in signatures if term.is_function], is_root=False)


def _is_a_router(start: "Term", call: "Term") -> bool:
    """`to` is also how a route gets its handler."""
    return call.name != "to" or _kind_of(start) == "resource"


def _kind_of(start: "Term") -> str:
    return (
        start.receiver.name.lower() if start.name == "new" and start.receiver else start.name if start.is_call else ""
    )


def _read_link(reading: "Reading", routers: Builders, call: "Term") -> None:
    start, first = routers.start_of(call), call.arguments[0]
    prefix = reading.text(start.argument(0)) if _kind_of(start) in ("scope", "resource") else ()
    router = routers.declare(call, prefix, is_root=_kind_of(start) == "app")
    if call.name == "service":
        for service in first.items():
            reading.add(
                routers.start_of(service) if service.is_call else service, Mount(router, routers.place_of(service))
            )
    elif call.name == "configure":
        _configure(reading, routers, router, first.value)
    elif call.name == "to":
        reading.add(first, Route(router, (), first.subject))
    else:
        chain = [call.arguments[-1].value, *earlier(call.arguments[-1].value)]
        named = (verb_of(term.argument(0)) if term.name == "method" else verb_named(term.name) for term in chain)
        verbs = tuple(filter(None, named))
        handler = next((term.argument(0) for term in chain if term.name == "to"), None)
        for path in reading.texts(first if len(call.arguments) == 2 else None) if handler else ():
            assert handler is not None
            reading.add(first, Route(router, path, handler.subject, verbs), link_of(reading, call))


def _configure(reading: "Reading", routers: Builders, router: Place, function: "Term") -> None:
    if not function.parameters:
        reading.add(function, Mount(router, Handed(function.target, 0)))
        return
    given = function.parameters[0]
    reading.add(given, Mount(router, routers.place_of(given)))
    for call in function.results:  # `|config| routes(config, pool)`
        for position, argument in enumerate(call.arguments):
            if argument.parameter is given:
                reading.add(call, Mount(router, Handed(call.target, position)))


RECOGNISER: Final = Recogniser(
    family="rust",
    signs=(b"actix_web", b"web::"),
    pattern=rb"#\[(?:\w+::)?(?:%b)\(|\.(?:route|service|configure|to)\(" % "|".join(_ATTRIBUTES).encode(),
    kinds=(ROUTE,),
    read=_read,
)
