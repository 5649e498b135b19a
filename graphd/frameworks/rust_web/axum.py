"""axum's routes."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined
from graphd.facts.wires import ROUTE, Mount, Route
from graphd.frameworks.chains import earlier, verb_named, verb_of
from graphd.frameworks.routing.styles import REST, SEGMENT, Parameter, PathStyle, with_parameters
from graphd.frameworks.rust_web.builders import Builders, is_a_method_call, link_of
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

STYLE: Final = PathStyle(
    name="axum",
    read=with_parameters(
        r"(?:\{(\*?)|(?<=/)([:*]))(\w+)\}?",
        lambda match: Parameter(match[3], REST if "*" in (match[1], match[2]) else SEGMENT),
    ),
)
_RETURNS_ONE: Final = re.compile(rb"->\s*+[\w:<]{0,60}Router\b")


def _read(reading: "Reading") -> None:
    routers = Builders(reading, STYLE.name)
    for call in reading.calls("route", "api_route", "nest", "nest_service", "merge"):
        if not is_a_method_call(call) or len(call.arguments) != 1 + (call.name != "merge"):
            continue
        first, last = call.arguments[0], call.arguments[-1]
        if call.name == "merge" and not (routers.is_declared(call) or routers.start_of(call).is_call):
            continue
        router = routers.declare(call, is_root=True)
        if not call.name.endswith("route"):
            for prefix in reading.texts(None if call.name == "merge" else first):
                reading.add(first, Mount(router, routers.place_of(last), prefix), link_of(reading, call))
            continue
        for path in reading.texts(first):
            for verbs, handler in _methods(last):
                subject = Defined(call.holder) if handler.is_function else routers.start_of(handler).target
                # Below a prefix, `/` adds nothing to it.
                reading.add(
                    first, Route(router, () if path == ("/",) else path, subject, verbs), link_of(reading, call)
                )
    signatures = reading.terms_matching(_RETURNS_ONE)
    routers.record_results([term for term in signatures if term.is_function], is_root=True)


def _methods(chain: "Term") -> "Iterator[tuple[tuple[str, ...], Term]]":
    """Of `get(show).post(add)`."""
    for call in (chain.value, *earlier(chain.value)):
        verb = verb_named(call.name.removesuffix("_with"))
        if call.arguments and (verb or call.name == "any"):
            yield (verb,) if verb else (), call.arguments[0].value
        elif call.name == "on" and len(call.arguments) == 2:
            yield tuple(filter(None, [verb_of(call.arguments[0])])), call.arguments[1].value


RECOGNISER: Final = Recogniser(
    family="rust",
    signs=(b"axum", b"Router::new"),
    pattern=rb"\.(?:route|api_route|nest|merge)\(|" + _RETURNS_ONE.pattern,
    kinds=(ROUTE,),
    read=_read,
)
