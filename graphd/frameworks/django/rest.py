"""The routers of Django REST framework, and of its extension for nested ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Final, NamedTuple

from graphd.facts.expressions import Defined
from graphd.facts.wires import ROUTE, Route, Router, Text
from graphd.frameworks.django.paths import PATH, REGEX
from graphd.frameworks.routing.handlers import lineage_names
from graphd.frameworks.routing.styles import Generated, PathStyle, Piece, as_regex
from graphd.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import HOLE, known_strings, offerings_in, strings, symbols_at
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_LOOKUP: Final = "[^/.]+"
_ONE: Final = "{lookup}/"
"""It starts the path of an action that is about one object."""
_MAX_NESTING: Final = 6
_MODEL: Final = re.compile(rb"=\s*\(?\s*(?:[a-z_]\w*\.)*([A-Z]\w*)\s*\.")


class _Action(NamedTuple):
    method: str
    verb: str
    bases: tuple[str, ...]
    """The library's classes that have the method."""


_READING: Final = ("ModelViewSet", "ReadOnlyModelViewSet")
_OF_ALL: Final = (
    _Action("list", "GET", (*_READING, "ListModelMixin", "ListAPIView", "ListCreateAPIView")),
    _Action("create", "POST", ("ModelViewSet", "CreateModelMixin", "CreateAPIView", "ListCreateAPIView")),
)
_OF_ONE: Final = (
    _Action("retrieve", "GET", (*_READING, "RetrieveModelMixin", "RetrieveAPIView")),
    _Action("update", "PUT", ("ModelViewSet", "UpdateModelMixin", "UpdateAPIView")),
    _Action("partial_update", "PATCH", ("ModelViewSet", "UpdateModelMixin", "UpdateAPIView")),
    _Action("destroy", "DELETE", ("ModelViewSet", "DestroyModelMixin", "DestroyAPIView")),
)


class _Options(NamedTuple):
    has_last_slash: bool = True
    has_formats: bool = False
    """A path may end in `.json` instead."""


_ROUTERS: Final = {
    options: replace(REGEX, name=f"rest framework {options}")
    for options in (_Options(slash, formats) for slash in (True, False) for formats in (True, False))
}


def _viewset_routes(graph: Graph, file: SourceFile, route: Route, router: PathStyle | None) -> Iterator[Generated]:
    options = next((one for one, style in _ROUTERS.items() if router and style.name == router.name), None)
    for viewset in symbols_at(graph, file, route.subject):
        # Much else has a method `register`.
        if not viewset.is_class or not (options or any("ViewSet" in name for name in lineage_names(graph, viewset))):
            continue
        basename = strings(graph, file, route.name)[0] or _model_name(graph, viewset)
        key = _attribute(graph, viewset, "lookup_url_kwarg") or _attribute(graph, viewset, "lookup_field") or "pk"
        lookup = f"(?P<{key}>{_attribute(graph, viewset, 'lookup_value_regex') or _LOOKUP})/"
        for prefix in strings(graph, file, route.path):
            for made in _actions(graph, viewset):
                own = made.piece.shown.replace(_ONE, lookup, 1)
                path = "/".join(filter(None, (prefix.removeprefix("^"), own.removesuffix("/"))))
                yield made._replace(piece=_ended(path, options or _Options()), name=f"{basename}-{made.name}")


def _actions(graph: Graph, viewset: Symbol) -> Iterator[Generated]:
    """In the router's order, and with paths and names that still lack its part."""
    bases, extra = lineage_names(graph, viewset), list(_extra_actions(graph, viewset))
    for path, name, actions in (("", "list", _OF_ALL), (_ONE, "detail", _OF_ONE)):
        for action in actions:
            if _member(graph, viewset, action.method) or not bases.isdisjoint(action.bases):
                yield Generated(Piece("", path), (action.verb,), [viewset], name, action.method)
        yield from (one for one in extra if one.piece.shown.startswith(_ONE) == bool(path))


def _extra_actions(graph: Graph, viewset: Symbol) -> Iterator[Generated]:
    """Those with `@action`, and those that take over one of their verbs."""
    ancestors = lineage.of(graph, viewset).ancestors
    declared = [
        (file, file.symbols[wire.says.subject.index].owner, wire.says)
        for file in dict.fromkeys(one.file for one in ancestors if not one.file.is_library)
        for wire in offerings_in(graph, file, ROUTE)
        if isinstance(wire.says, Route) and wire.says.router is None and isinstance(wire.says.subject, Defined)
    ]
    own = {
        method.name: (file, route) for file, method, route in declared if _member(graph, viewset, method.name) is method
    }
    for name, (_, route) in sorted(own.items()):
        file, first = own.get(route.method, own[name])
        handlers = [viewset, *filter(None, [_member(graph, viewset, name)])]
        for path in strings(graph, file, first.path):
            yield Generated(Piece("", path), route.verbs, handlers, strings(graph, file, first.name)[0], name)


def _ended(path: str, options: _Options) -> Piece:
    piece, slash = as_regex(path), "/" * (options.has_last_slash and bool(path))
    ending = rf"(?:{slash}|\.[a-z0-9{HOLE}]+/?)" if options.has_formats else slash
    return Piece(piece.regex + ending, piece.shown + slash)


def _member(graph: Graph, owner: Symbol, name: str) -> Symbol | None:
    members = (member for one in lineage.of(graph, owner).ancestors for member in one.members.get(name, ()))
    return next(members, None)


def _attribute(graph: Graph, viewset: Symbol, name: str) -> str:
    field = _member(graph, viewset, name)
    if field is None or field.file.is_library:
        return ""
    return next(iter(known_strings(graph, field.file, (Defined(field.index),))), "")


def _model_name(graph: Graph, viewset: Symbol) -> str:
    field = _member(graph, viewset, "queryset")
    model = _MODEL.search(graph.code_of(field)) if field and not field.file.is_library else None
    return model[1].decode().lower() if model else HOLE


_VIEWSET: Final = replace(PATH, name="rest framework", family=PATH.name, generate=_viewset_routes)
STYLES: Final = (_VIEWSET, *_ROUTERS.values())


def _routers(reading: "Reading") -> None:
    for named in reading.terms_matching(_ROUTER):
        if (call := reading.call_of(named.node)) and not call.origin.startswith(("fastapi.", "starlette.")):
            nesting = _nesting(call)
            slashes = (one.argument(None, "trailing_slash") for one in nesting)
            options = _Options(next((one.code != "False" for one in slashes if one), True), "Default" in call.name)
            place = _chosen(call).place
            reading.add(call, Router(place, _ROUTERS[options].name, _prefix(reading, nesting)))
            if options.has_formats:
                reading.add(call, Route(place, ("^$",), None, name=("api-root",)))


def _chosen(call: "Term") -> "Term":
    """`DefaultRouter() if DEBUG else SimpleRouter()` is one router."""
    outer = call.outer
    return outer if outer and outer.definition is not None and call in outer.items() and not outer.is_list else call


def _nesting(call: "Term") -> "list[Term]":
    """The calls that make a router and its parents."""
    found = [call]
    while (
        "Nested" in found[-1].name and len(found) < _MAX_NESTING and (parent := found[-1].argument(0, "parent_router"))
    ):
        found.append(parent.assigned)
    return found


def _prefix(reading: "Reading", nesting: "Sequence[Term]") -> Text:
    prefix: Text = ()
    for depth, call in enumerate(reversed(nesting[:-1]), 1):
        lookup = reading.text(call.argument(None, "lookup")) or (f"nested_{depth}",)
        prefix += (*reading.text(call.argument(1, "parent_prefix")), "/(?P<", *lookup, f"_pk>{_LOOKUP})/")
    return prefix


def _registered(reading: "Reading") -> None:
    for call in reading.calls("register"):
        prefix, viewset = call.argument(0, "prefix"), call.argument(1, "viewset")
        if call.receiver and prefix and viewset and viewset.target and not viewset.is_call:
            name = reading.text(call.argument(2, "basename", "base_name"))
            if prefix.literal is not None or prefix.name.isupper() or not prefix.name:
                reading.add(
                    prefix,
                    Route(call.receiver.place, reading.text(prefix), viewset.target, (), name, _VIEWSET.name),
                    call,
                )


def _declared_actions(reading: "Reading") -> None:
    """Each is a route with no router. One that takes over a verb of another has that one as its `method`."""
    for marker, index in reading.markers("action"):
        if marker.origin.startswith("rest_framework."):
            own, methods, detail = (
                reading.facts[index].name,
                marker.argument(0, "methods"),
                marker.argument(1, "detail"),
            )
            path = reading.text(marker.argument(2, "url_path")) or (own,)
            name = reading.text(marker.argument(3, "url_name")) or (own.replace("_", "-"),)
            verbs = _verbs(methods) if methods else ("GET",)
            start = (_ONE,) if detail and detail.code == "True" else ()
            reading.add(marker, Route(None, (*start, *path), Defined(index), verbs, name))
    for marker, index in reading.markers("get", "post", "put", "patch", "delete"):
        if marker.receiver and marker.receiver.name == "mapping" and (action := marker.receiver.receiver):
            reading.add(marker, Route(None, (), Defined(index), (marker.name.upper(),), method=action.name))


def _verbs(methods: "Term") -> tuple[str, ...]:
    """Strings, or members of `HTTPMethod`."""
    return tuple([(item.literal or item.name).upper() for item in methods.assigned.items()])


_ROUTER: Final = re.compile(rb"\b\w*Router(?=\()")
RECOGNISERS: Final = (
    Recogniser(
        family="python",
        signs=(b"Router(",),
        pattern=rb"rest_framework|\.register\(",
        kinds=(ROUTE,),
        read=_routers,
    ),
    Recogniser(
        family="python", signs=(b".register(",), pattern=rb"[rR]outer|ViewSet", kinds=(ROUTE,), read=_registered
    ),
    Recogniser(
        family="python", signs=(b"rest_framework",), pattern=rb"action\(", kinds=(ROUTE,), read=_declared_actions
    ),
)
