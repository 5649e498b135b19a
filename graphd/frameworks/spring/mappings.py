"""`@RequestMapping` and its kin. A controller also serves the mappings of its interfaces and base classes."""

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Final

from graphd.facts.definitions import ABSTRACT, ENTRY, OVERRIDES
from graphd.facts.expressions import ANY_SPACE, Defined
from graphd.facts.wires import ROUTE, Ask, Offer, Offering, Route, Setting, Text
from graphd.frameworks.chains import verb_of
from graphd.frameworks.keys import Keys
from graphd.frameworks.routing.files import FileRoute, FileRoutes, settings
from graphd.frameworks.routing.styles import REST, SEGMENT, Parameter, PathStyle, with_parameters
from graphd.frameworks.spring.classes import (
    FAMILY,
    SIGNS,
    application_of,
    constructors_of,
    marked,
    members_of,
    values_of,
)
from graphd.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.conformance import can_override
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import HOLE, definitions_at, offerings_in, strings
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

MAPPINGS: Final = (
    *("RequestMapping", "HttpExchange"),
    *(f"{verb}{ending}" for verb in ("Get", "Post", "Put", "Patch", "Delete") for ending in ("Mapping", "Exchange")),
)
_CONTROLLERS: Final = ("Controller", "RestController")
_CONTROLLER, _PREFIX = "spring.controller", "spring.prefix"
_ADVISER: Final = "adviser"
"""The kind of what runs for a handler's requests, and is no handler: a binder, or the controller's constructor."""
_OF_ALL: Final = "*"
_PROPERTY: Final = re.compile(r"\$\{[^{}:]*(?::([^{}]*))?\}")


def _parameter(match: re.Match[str]) -> Parameter:
    if match[0] == "*":
        return Parameter("*", "[^/]*")
    if match[0] == "**" or match[1]:
        return Parameter(match[2] or "**", REST, is_optional=True)
    return Parameter(match[2], SEGMENT if match[3] in (None, ".+") else match[3])


STYLE: Final = PathStyle(
    name="spring",
    read=with_parameters(r"\{(\*?)([\w-]+)(?::((?:[^{}]|\{[^{}]*\})+))?\}|\*\*?", _parameter),
    has_conditions=True,
)


def paths_of(reading: "Reading", marker: "Term | None") -> list[Text]:
    return [text for path in values_of(marker, "path", "url") for text in reading.texts(path)] or [()]


def verbs_of(marker: "Term") -> tuple[str, ...]:
    if marker.name not in ("RequestMapping", "HttpExchange"):
        return (marker.name.removesuffix("Mapping").removesuffix("Exchange").upper(),)
    listed = marker.argument(None, "method")
    return tuple(filter(None, map(verb_of, listed.items()))) if listed else ()


def handlers_in(reading: "Reading") -> list[int]:
    """The methods that have a mapping, and those of a controller that may inherit one."""
    mapped = [index for index in marked(reading, *MAPPINGS) if reading.facts[index].kind == "method"]
    inherited = [
        index
        for owner in marked(reading, *_CONTROLLERS, "RequestMapping")
        for index, method in members_of(reading, owner, "method")
        if method.flags & OVERRIDES
    ]
    return list(dict.fromkeys([*mapped, *inherited]))


def _read(reading: "Reading") -> None:
    facts, mappings, clients = reading.facts, marked(reading, *MAPPINGS), marked(reading, "FeignClient")
    controllers = marked(reading, *_CONTROLLERS)
    for index, marker in mappings.items():
        is_a_method = facts[index].kind == "method"
        owner = facts[index].parent if is_a_method else index
        for path in paths_of(reading, marker) if owner not in clients else ():
            if is_a_method:
                reading.add(marker, Route(Defined(owner), path, Defined(index), verbs_of(marker)))
            else:
                reading.add(marker, Setting(_PREFIX, path, Defined(owner)))
        # Any annotation of a class may be a project's own name for `@Controller`.
        if facts[owner].flags & ENTRY and not facts[owner].flags & ABSTRACT and (name := reading.name_of(owner)):
            controllers.setdefault(owner, name)
    for owner, marker in controllers.items():
        if not facts[owner].flags & ABSTRACT:
            reading.add(marker, Setting(_CONTROLLER, about=Defined(owner)))
            for maker in (owner, *constructors_of(reading, owner)):
                reading.add(marker, Offer(_ADVISER, Defined(maker), about=Defined(owner)))
    for index in handlers_in(reading):
        if (name := reading.name_of(index)) and facts[index].parent not in clients:
            reading.add(name, Ask(_ADVISER, about=Defined(facts[index].parent), is_optional=True))
            if index not in mappings:
                reading.add(name, Offer(ROUTE, Defined(index)))
    _read_advisers(reading, mappings)


def _read_advisers(reading: "Reading", mappings: "dict[int, Term]") -> None:
    of_all = marked(reading, "ControllerAdvice", "RestControllerAdvice")
    for index, marker in marked(reading, "ModelAttribute", "InitBinder", "ExceptionHandler").items():
        if reading.facts[index].kind == "method" and index not in mappings:
            owner = reading.facts[index].parent
            name, about = ((_OF_ALL,), None) if owner in of_all else ((), Defined(owner))
            reading.add(marker, Offer(_ADVISER, Defined(index), name, about))


RECOGNISER: Final = Recogniser(
    family=FAMILY,
    signs=SIGNS,
    pattern=rb"Mapping\b|Controller|Exchange\b|@ModelAttribute|@InitBinder|@ExceptionHandler",
    kinds=(ROUTE, _ADVISER),
    read=_read,
)


def _routes(graph: Graph) -> Iterator[FileRoute]:
    for file, _, setting in settings(graph):
        for controller in definitions_at(graph, file, setting.about) if setting.name == _CONTROLLER else ():
            yield from _routes_of(graph, controller)


def _routes_of(graph: Graph, controller: Symbol) -> Iterator[FileRoute]:
    """Of a class's mappings and of a method's, the nearest count."""
    ancestors = [one for one in lineage.of(graph, controller).ancestors if not one.file.is_library]
    prefixes = next(filter(None, (_prefixes_of(graph, ancestor) for ancestor in ancestors)), [""])
    mapped_by: dict[Symbol, Symbol] = {}
    for ancestor in ancestors:
        for wire, route in _mappings_of(graph, ancestor):
            for method in definitions_at(graph, ancestor.file, route.subject):
                running = _running(graph, controller, method)
                if mapped_by.setdefault(running, method) is not method:
                    continue
                handlers, root = list(dict.fromkeys([running.owner, method.owner])), application_of(controller.path)
                for path in strings(graph, ancestor.file, route.path):
                    for prefix in prefixes:
                        yield FileRoute(handlers, _joined(prefix, path), STYLE.name, route.verbs, root, wire)


def _prefixes_of(graph: Graph, owner: Symbol) -> list[str]:
    found = (wire.says for wire in offerings_in(graph, owner.file, ROUTE) if isinstance(wire.says, Setting))
    own = (one for one in found if one.name == _PREFIX and one.about == Defined(owner.index))
    return [prefix for setting in own for prefix in strings(graph, owner.file, setting.value)]


def _mappings_of(graph: Graph, owner: Symbol) -> Iterator[tuple[Offering, Route]]:
    for wire in offerings_in(graph, owner.file, ROUTE):
        if isinstance(wire.says, Route) and wire.says.router == Defined(owner.index):
            yield wire, wire.says


def _running(graph: Graph, controller: Symbol, method: Symbol) -> Symbol:
    """The controller's override of a method, or else the method."""
    if method.parent is controller:
        return method
    namesakes = members.in_class(graph, controller, method.name, ANY_SPACE & ~method.flags)
    overrides = (one for one in namesakes if one.parent is not method.parent and can_override(graph, one, method))
    return next(overrides, method)


def _joined(*parts: str) -> str:
    """A property in a path is taken at its default."""
    prefix, path = (_PROPERTY.sub(lambda match: HOLE if match[1] is None else match[1], part) for part in parts)
    return f"{prefix.removesuffix('/')}/{path.removeprefix('/')}" if prefix and path else prefix or path


ROUTES: Final = FileRoutes("", _routes)


class _Advisers(Keys):
    def asked_keys(self, graph: Graph, file: SourceFile, ask: Ask) -> Iterable[Hashable]:
        owners = definitions_at(graph, file, ask.about)
        return [(_OF_ALL, None), *(("", one) for owner in owners for one in lineage.of(graph, owner).ancestors)]


ADVISERS: Final = _Advisers(kind=_ADVISER, noun="controller", finds_all=True)
