"""Ruby on Rails."""

import re
from collections.abc import Iterator
from typing import Final

from graphd.facts.plugin import Plugin
from graphd.facts.wires import REQUEST, ROUTE
from graphd.frameworks.framework import Framework
from graphd.frameworks.rails import requests, routes
from graphd.frameworks.rails.inflection import camelised, plural, singular
from graphd.frameworks.routing.names import ROUTE_NAME
from graphd.languages.wiring.recognisers import Recogniser

_ASSOCIATED: Final = re.compile(rb"(?:belongs_to|has_one|has_many|has_and_belongs_to_many|source:)[ (]+[:\"'](\w+)")
_RESOURCES: Final = re.compile(rb"resources?[ (][:\"'%].*")
_CONTROLLER: Final = re.compile(rb"controller[: =>(]+[:\"'][\w/]+")
_ACTION: Final = re.compile(rb"#\w+[\"']")
_MAX_NAME_BYTES: Final = 80
_WORD: Final = re.compile(rb"\w+")
_REQUESTING: Final = (*routes.VERBS, "visit")


def _implied_names(source: bytes) -> Iterator[str]:
    """The classes and methods that Rails derives from other words."""
    if b"perform_" in source:
        yield "perform"
    if b"belongs_to" in source or b"has_" in source or b"source:" in source:
        for name in map(bytes.decode, _ASSOCIATED.findall(source)):
            yield from (camelised(name), camelised(singular(name)))
    resources = _RESOURCES.findall(source)
    yield from routes.ACTIONS if resources else ()
    named = [word for text in (*resources, *_CONTROLLER.findall(source)) for word in _WORD.findall(text)]
    for action in _ACTION.finditer(source):
        named += _WORD.findall(source, max(0, action.start() - _MAX_NAME_BYTES), action.start())[-1:]
    for word in map(bytes.decode, set(named)):
        yield from (f"{camelised(name)}Controller" for name in (word, plural(word)))


RAILS: Final = Framework(
    name="Rails",
    plugins=(
        Plugin(
            language="ruby",
            reading=f"{__name__}.reading",
            semantics=f"{__name__}.semantics",
            implied_names=_implied_names,
        ),
    ),
    styles=(routes.STYLE,),
    recognisers=(
        Recogniser(
            family="ruby",
            signs=(b"routes.", b"resource"),
            pattern=(rb"routes\.(?:draw|append|prepend)\b", rb"resources? :"),
            kinds=(ROUTE,),
            read=routes.read_routes,
        ),
        Recogniser(
            family="ruby",
            signs=tuple([f"{verb}{after}".encode() for verb in _REQUESTING for after in " ("]),
            pattern=tuple([rb"%b[ (](?:[\"']/|\w*(?:path|url)\b)" % verb.encode() for verb in _REQUESTING]),
            kinds=(REQUEST,),
            read=requests.read_requests,
        ),
        Recogniser(family="ruby", signs=(b"_path", b"_url"), kinds=(ROUTE_NAME,), read=requests.read_helpers),
    ),
)
