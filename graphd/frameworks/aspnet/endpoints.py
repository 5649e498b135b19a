"""Minimal APIs: `MapGet` and its kin, groups, and the methods that are handed a builder to map routes on."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import ROUTE, Local, Mount, Place, Route, Setting
from graphd.frameworks.aspnet.controllers import CONVENTION
from graphd.frameworks.aspnet.templates import FAMILY, STYLE
from graphd.frameworks.chains import earlier, verb_named, verb_of
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_ROUTES: Final = ("MapGet", "MapPost", "MapPut", "MapPatch", "MapDelete", "MapMethods")
_RETURNS_ITS_RECEIVER: Final = re.compile(r"(?:With|Require|Allow|Disable|Add|Has|Produces|Exclude|Cache|Map)[A-Z]\w*")
_MAPPER: Final = re.compile(rb"\b(?:Map\w*|(?:Add|Use|Register)\w*(?:Endpoints?|Routes?|Api))(?=\()")
"""What projects call the methods that add routes to the builder that they are given."""


def _builder(reading: "Reading", term: "Term") -> Place:
    for link in (term.value, *earlier(term.value)):
        if link.is_call and link.name == "MapGroup":
            return Local(reading.number(link.node))
        if not (link.is_call and _RETURNS_ITS_RECEIVER.fullmatch(link.name)):
            return link.place
    return None


def _read(reading: "Reading") -> None:
    for call in reading.calls(*_ROUTES):
        _read_route(reading, call)
    for call in reading.calls("MapGroup"):
        for prefix in reading.texts(call.argument(0, "prefix")) if call.receiver else ():
            assert call.receiver
            reading.add(call, Mount(_builder(reading, call.receiver), _builder(reading, call), prefix, STYLE.name))
    for name in reading.terms_matching(_MAPPER):
        mapper = reading.call_of(name.node)
        if mapper is not None and mapper.name not in (*_ROUTES, "MapGroup") and mapper.target is not None:
            # It is an extension method of the builder, or else takes that as its first argument.
            is_static = mapper.receiver is None or (mapper.receiver.name[:1].isupper() and not mapper.receiver.is_call)
            if given := (mapper.argument(0) if is_static else mapper.receiver):
                reading.add(mapper, Mount(_builder(reading, given), mapper.target, style=STYLE.name))
    for call in reading.calls("MapControllerRoute", "MapRoute"):
        if (pattern := call.argument(1, "pattern", "template")) and not call.argument(2, "defaults"):
            reading.add(call, Setting(CONVENTION, reading.text(pattern)))
    for call in reading.calls("MapDefaultControllerRoute"):
        reading.add(call, Setting(CONVENTION, ("{controller=Home}/{action=Index}/{id?}",)))


def _read_route(reading: "Reading", call: "Term") -> None:
    listed = call.argument(1, "httpMethods") if call.name == "MapMethods" else None
    path, handler = call.argument(0, "pattern"), call.argument(2 if listed else 1, "handler", "requestDelegate")
    if call.receiver is None or path is None or handler is None or path.is_function:
        return
    verbs = tuple(filter(None, map(verb_of, listed.items()) if listed else [verb_named(call.name[3:])]))
    for text in reading.texts(path):
        reading.add(path, Route(_builder(reading, call.receiver), text, handler.subject, verbs, style=STYLE.name), call)


RECOGNISER: Final = Recogniser(
    family=FAMILY,
    signs=(b".Map",),
    pattern=rb"\.Map(?:Get|Post|Put|Patch|Delete|Methods|Group|\w*Route)\(|IEndpointRouteBuilder|RouteGroupBuilder",
    kinds=(ROUTE,),
    read=_read,
)
