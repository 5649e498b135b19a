"""The routes, groups and mounts of Go's routers. A call on what turns out to be no router is dropped later."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import FILE, Call, Defined, Expr, InstanceOf, Member, either
from graphd.facts.wires import ROUTE, Handed, Mount, Place, Route, Router, Text
from graphd.frameworks.chains import earlier, later, verb_named, verb_of
from graphd.frameworks.go_web.libraries import LIBRARIES, SERVE, package_of
from graphd.frameworks.go_web.routers import GROUPING, Routers
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_VERBS: Final = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options", "Trace")
_SHOUTED: Final = tuple(map(str.upper, _VERBS))
_HANDLING: Final = ("Handle", "HandleFunc", "Handler", "HandlerFunc", "Method", "MethodFunc", "Add", "Match")
_MATCHERS: Final = ("Path", "PathPrefix", "Methods", "Name", "Host", "Schemes", "Queries", "Headers", "NewRoute")
"""gorilla's, which narrow one route."""
_BELOW: Final = "{...}"
_MAX_WRAPPED: Final = 16


class _Reader:
    def __init__(self, reading: "Reading") -> None:
        self._reading, self._routers = reading, Routers(reading)

    def read(self) -> None:
        reading = self._reading
        self._routers.record()
        for call in reading.calls(*GROUPING):
            self._group(call)
        for call in reading.calls("Mount"):
            if call.receiver and len(call.arguments) == 2:
                self._hand_over(call, reading.text(call.arguments[0]), call.arguments[1], is_stripped=True)
        for call in reading.calls(*_VERBS, *_SHOUTED, "Any", *_HANDLING):
            if call.receiver and call.arguments:
                self._route(call)

    def _parent(self, call: "Term") -> Place:
        receiver = next((term for term in earlier(call) if not (term.is_call and term.name in _MATCHERS)), call)
        if package_of(call.origin) != "http":
            return self._routers.place_of(receiver)
        self._reading.add(call, Router(Defined(FILE), LIBRARIES["http"].style.name, is_root=True))
        return Defined(FILE)

    def _group(self, call: "Term") -> None:
        if call.receiver is None:
            return
        reading, place = self._reading, self._routers.place_of(call)
        # chi's take a function, which is passed the group.
        function = call.arguments[-1].value if len(call.arguments) == 1 + (call.name == "Route") else None
        is_chis = function is not None and (call.name == "Route" or function.is_function or self._is_chis(call))
        prefix = None if is_chis and call.name == "Group" else call.argument(0)
        for text in reading.texts(prefix or _matcher(call, "PathPrefix", "Path")):
            reading.add(prefix or call, Mount(self._parent(call), place, text))
        if is_chis and function is not None:
            inner = (
                self._routers.place_of(function.parameters[0]) if function.parameters else Handed(function.target, 0)
            )
            reading.add(call.arguments[0], Mount(place, inner), call.arguments[0] if prefix else call.receiver)

    def _is_chis(self, call: "Term") -> bool:
        return b"go-chi/chi" in self._reading.source and call.arguments[0].literal is None

    def _route(self, call: "Term") -> None:
        arguments, verbs = call.arguments, _verbs(call)
        if call.name in _HANDLING and len(arguments) > 2:
            verbs, arguments = tuple(filter(None, map(verb_of, arguments[0].items()))), arguments[1:]
        elif call.name in ("Add", "Match", "Method", "MethodFunc"):
            return
        elif call.name in ("Handler", "HandlerFunc") and (path := _matcher(call, "Path", "PathPrefix")):
            arguments = [path, *arguments]
        if len(arguments) < 2:
            return
        path, *handlers = arguments
        is_a_pattern = (
            call.name in ("Handle", "HandleFunc") and len(call.arguments) == 2 and self._is_the_standard(call)
        )
        for text in self._reading.texts(path.assigned):
            if is_a_pattern:
                verbs, text = _pattern(text)
            elif path is _matcher(call, "PathPrefix"):
                text = (*text, _BELOW)
            takes_all = bool(text) and isinstance(text[-1], str) and text[-1].endswith((_BELOW, "*"))
            if not (takes_all and self._hand_over(call, text, handlers[-1], is_stripped=False)):
                self._add(call, path, text, verbs, handlers)

    def _is_the_standard(self, call: "Term") -> bool:
        """Where the router comes from elsewhere, by the file's imports."""
        style = self._routers.style_of(call.receiver) if call.receiver else ""
        is_plain = package_of(call.origin) == "http" or not re.search(rb"go-chi/chi|gorilla/mux", self._reading.source)
        return style == LIBRARIES["http"].style.name if style else is_plain and not _verbs(call)

    def _hand_over(self, call: "Term", path: Text, handler: "Term", is_stripped: bool) -> bool:
        """The handler of all below a path may be a router. Returns whether it is sure to be one."""
        inner = list(_inside(handler))
        stripping = next((term for term in inner if term.name == "StripPrefix"), None)
        prefix = path if is_stripped else self._reading.text(stripping.argument(0) if stripping else None)
        known = [term for term in inner if self._routers.is_one(term)]
        for term in known[:1] or [term for term in inner if term.name and package_of(term.origin) != "http"]:
            self._reading.add(call.arguments[0], Mount(self._parent(call), self._routers.place_of(term), prefix), call)
        return bool(known)

    def _add(self, call: "Term", path: "Term", text: Text, verbs: tuple[str, ...], handlers: Sequence["Term"]) -> None:
        named = [one for handler in handlers for term in _inside(handler) for one in self._serving(term)]
        is_inline = any(term.is_function for handler in handlers for term in _inside(handler))
        subject = Defined(call.holder) if is_inline else None
        wrapped = either(*named) if named else None
        self._reading.add(path, Route(self._parent(call), text, subject, verbs, wrapped=wrapped), _own_part(call))

    def _serving(self, term: "Term") -> list[Expr]:
        """The function that it names or calls, and the method by which its value serves."""
        target = term.target
        if term.parameter is not None and term.function is not None and term.function.definition is not None:
            declared = self._reading.facts[term.function.definition].detail.parameters
            return [Member(one.type, SERVE) for one in declared if one.name == term.name and one.type is not None]
        if target is None or package_of(term.origin) in LIBRARIES:
            return []
        values = [InstanceOf(target) if term.code.endswith("}") else Call(target)] if term.is_call else [target]
        return [target, *(Member(value, SERVE) for value in values)]


def _own_part(call: "Term") -> "Term":
    """With the matchers that follow it."""
    return [call, *(term for term in later(call) if term.name in _MATCHERS)][-1]


def _inside(handler: "Term") -> "Iterator[Term]":
    """It and what it wraps, as in `logged(http.HandlerFunc(show))` and `chain(auth)(show)`."""
    found = [handler.value]
    for term in found:
        yield term
        inner = term.arguments[term.name == "StripPrefix" :] if not term.code.endswith("}") else []
        inner += [term.receiver] if term.receiver and term.name in ("", SERVE) else []
        if len(found) < _MAX_WRAPPED:
            found += [one.value for one in inner if one.name or one.is_call or one.is_function]


def _matcher(call: "Term", *names: str) -> "Term | None":
    for term in earlier(call):
        if not (term.is_call and term.name in _MATCHERS):
            break
        if term.name in names:
            return term.argument(0)
    return None


def _verbs(call: "Term") -> tuple[str, ...]:
    if verb := verb_named(call.name):
        return (verb,)
    listing = (term for term in (*later(call), *earlier(call)) if term.name == "Methods")
    return tuple([verb for term in listing for argument in term.arguments if (verb := verb_of(argument))])


def _pattern(text: Text) -> tuple[tuple[str, ...], Text]:
    """The verb and the path of net/http's `GET example.com/items/`. With a last slash it takes all below it."""
    pieces, verb = list(text), ""
    if pieces and isinstance(first := pieces[0], Member) and (verb := verb_named(first.name)):
        del pieces[0]
    if pieces and isinstance(start := pieces[0], str):
        written, space, rest = start.partition(" ")
        verb, rest = (verb or verb_named(written), rest.lstrip()) if space else (verb, start)
        pieces[0] = rest[max(rest.find("/"), 0) :]
    if pieces and isinstance(end := pieces[-1], str):
        pieces[-1] = end + _BELOW if end.endswith("/") else end.removesuffix("{$}")
    return (verb,) if verb else (), tuple(pieces)


RECOGNISER: Final = Recogniser(
    family="go",
    signs=(b'"net/http"', b"gin-gonic/gin", b"go-chi/chi", b"labstack/echo", b"gorilla/mux", b"httprouter", b'("/'),
    pattern=rb'\.(?:%b|Route|Mount)\("/[^"\n]*",|\.(?:%b|Handle|HandleFunc|Group)\(|ServeMux\b|go-chi/chi'
    rb"|\b(?:gin\.(?:New|Default|Engine|RouterGroup|IRoute)|echo\.(?:New\(|Echo|Group)|mux\.(?:New)?Router|httprouter\.)"
    % ("|".join(_VERBS).encode(), "|".join(_SHOUTED).encode()),
    kinds=(ROUTE,),
    read=lambda reading: _Reader(reading).read(),
)
