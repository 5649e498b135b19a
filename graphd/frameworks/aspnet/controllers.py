"""Controllers. An action is routed by its attributes and its class's or, with none, by the application's patterns."""

import posixpath
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Final, NamedTuple

from graphd.facts.definitions import (
    ABSTRACT,
    CONSTRUCTOR,
    GENERIC,
    IN_HEIRS,
    OVERRIDES,
    PER_CLASS,
    PRIVATE,
    PROPERTY,
    Definition,
)
from graphd.facts.expressions import Defined, Expr
from graphd.facts.wires import ROUTE, Ask, Offer, Offering, Route, Setting
from graphd.frameworks.aspnet.templates import FAMILY, STYLE
from graphd.frameworks.chains import verb_of
from graphd.frameworks.keys import Keys
from graphd.frameworks.routing.files import FileRoute, FileRoutes, settings
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.conformance import can_override
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import definitions_at, offerings_in, strings
from graphd.languages.csharp import projects
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

CONVENTION: Final = "aspnet.pattern"
_CONTROLLER, _TEMPLATE, _VERB = "aspnet.controller", "aspnet.template", "aspnet.verb"
_NAMING: Final = {"Area": "aspnet.area", "ActionName": "aspnet.name"}
_MAKER: Final = "controller_constructor"
_VERB_ATTRIBUTES: Final = tuple(f"Http{verb}" for verb in ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options"))
_NO_ACTION: Final = PRIVATE | IN_HEIRS | PER_CLASS | CONSTRUCTOR | PROPERTY | GENERIC
_OF_THE_FRAMEWORK: Final = re.compile(r"OnAction\w+|Dispose|ToString|Equals|GetHashCode|\W.*|.*[ \[].*")
_TOKEN: Final = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)
_ROUTE_VALUE: Final = re.compile(r"/?\{(controller|action|area)(?::\w+)?(?:=(\w+))?\}", re.IGNORECASE)


def _is_an_action(method: Definition | Symbol) -> bool:
    return method.kind == "method" and not method.flags & _NO_ACTION and not _OF_THE_FRAMEWORK.fullmatch(method.name)


def _read(reading: "Reading") -> None:
    facts, owners = reading.facts, set()
    for marker, index in reading.markers("Route", "AcceptVerbs", *_VERB_ATTRIBUTES, *_NAMING, "ApiController"):
        owners.add(index if facts[index].kind == "class" else facts[index].parent)
        given, about = marker.argument(0, "template"), Defined(index)
        if marker.name == "AcceptVerbs":
            verbs, given = tuple(filter(None, map(verb_of, marker.arguments))), marker.argument(None, "Route")
        else:
            verbs = (marker.name.removeprefix("Http").upper(),) if marker.name in _VERB_ATTRIBUTES else ()
        if given is None:
            for verb in verbs:
                reading.add(marker, Setting(_VERB, (verb,), about))
        elif marker.name in _NAMING or facts[index].kind == "class":
            reading.add(marker, Setting(_NAMING.get(marker.name, _TEMPLATE), reading.text(given), about))
        else:
            reading.add(marker, Route(None, reading.text(given), about, verbs))
    owners.update(index for index, own in enumerate(facts.definitions) if own.name.endswith("Controller"))
    left_out = {index for _, index in reading.markers("NonAction", "NonController")}
    for owner in sorted(owners - left_out):
        if facts[owner].kind == "class" and (name := reading.name_of(owner)):
            _read_controller(reading, owner, left_out)
            if not facts[owner].flags & (ABSTRACT | PRIVATE | PER_CLASS):
                reading.add(name, Setting(_CONTROLLER, about=Defined(owner)))
                reading.add(name, Offer(_MAKER, Defined(owner), about=Defined(owner)))


def _read_controller(reading: "Reading", owner: int, left_out: set[int]) -> None:
    """Each request makes an instance, so an action depends on the constructors."""
    for index in reading.children.get(owner, ()):
        member, name = reading.facts[index], reading.name_of(index)
        if name is not None and member.flags & CONSTRUCTOR:
            reading.add(name, Offer(_MAKER, Defined(index), about=Defined(owner)))
        elif name is not None and _is_an_action(member) and index not in left_out:
            reading.add(name, Offer(ROUTE, Defined(index)))
            reading.add(name, Ask(_MAKER, about=Defined(owner), is_optional=True))


RECOGNISER: Final = Recogniser(
    family=FAMILY,
    signs=(b"Controller", b"[Http", b"Route("),
    pattern=(rb"class \w*Controller\w*[^{;]{0,400}:", rb"[\[ ](?:Http[A-Z][a-z]+[(\],]|Route\(|ApiController\b)"),
    kinds=(ROUTE, _MAKER),
    read=_read,
)


class _Template(NamedTuple):
    path: str | None
    """None if the action has none of its own."""
    verbs: tuple[str, ...]
    wire: Offering | None


def _routes(graph: Graph) -> Iterator[FileRoute]:
    found = [(file, setting) for file, _, setting in settings(graph) if setting.name in (_CONTROLLER, CONVENTION)]
    patterns = [
        (file, text) for file, one in found if one.name == CONVENTION for text in strings(graph, file, one.value)
    ]
    for file, setting in found:
        for controller in definitions_at(graph, file, setting.about) if setting.name == _CONTROLLER else ():
            served = [text for app, text in patterns if projects.distance(graph, app.path, file.path) is not None]
            yield from _routes_of(graph, controller, served)


def _said_of(graph: Graph, symbol: Symbol) -> list[Offering]:
    return _by_definition(graph, symbol.file).get(Defined(symbol.index), [])


@memoised
def _by_definition(graph: Graph, file: SourceFile) -> dict[Expr, list[Offering]]:
    found: dict[Expr, list[Offering]] = {}
    for wire in offerings_in(graph, file, ROUTE):
        found.setdefault(wire.says.about if isinstance(wire.says, Setting) else wire.subject, []).append(wire)
    return found


def _nearest(graph: Graph, symbols: Iterable[Symbol], name: str) -> list[str]:
    """The values of a setting, from the first of the definitions that has it."""
    for symbol in symbols:
        said = [wire.says for wire in _said_of(graph, symbol) if isinstance(wire.says, Setting)]
        if found := [text for one in said if one.name == name for text in strings(graph, symbol.file, one.value)]:
            return found
    return []


def _routes_of(graph: Graph, controller: Symbol, patterns: list[str]) -> Iterator[FileRoute]:
    classes = [
        one for one in lineage.of(graph, controller).ancestors if one.kind == "class" and not one.file.is_library
    ]
    prefixes, area = _nearest(graph, classes, _TEMPLATE), next(iter(_nearest(graph, classes, _NAMING["Area"])), "")
    root = next((own.path for own in projects.around(graph, controller.path)), "")
    for methods in _actions(graph, classes):
        name = next(iter(_nearest(graph, methods, _NAMING["ActionName"])), methods[0].name.removesuffix("Async"))
        values = {"controller": controller.name.removesuffix("Controller"), "action": name, "area": area}
        for path, verbs, wire in _templates(graph, methods):
            if path is None and not prefixes:
                paths = [filled for pattern in patterns for filled in _by_convention(pattern, values)]
            elif path is not None and path.startswith(("/", "~/")):
                paths = [path.lstrip("~/")]
            else:
                paths = [posixpath.join(prefix.lstrip("~/"), path or "").rstrip("/") for prefix in prefixes or [""]]
            for whole in paths:
                yield FileRoute([methods[0].owner], _with_tokens(whole, values), STYLE.name, verbs, root, wire)


def _with_tokens(path: str, values: dict[str, str]) -> str:
    return _TOKEN.sub(lambda match: values[match[1].lower()], path)


def _actions(graph: Graph, classes: list[Symbol]) -> list[list[Symbol]]:
    """Each with the methods that it overrides, whose attributes it inherits."""
    found: list[list[Symbol]] = []
    for owner in classes:
        offered = {wire.subject for wire in offerings_in(graph, owner.file, ROUTE) if isinstance(wire.says, Offer)}
        for method in (own for named in owner.members.values() for own in named if Defined(own.index) in offered):
            overriding = (one for one in found if one[-1].name == method.name and one[-1].flags & OVERRIDES)
            heirs = (one for one in overriding if one[-1].parent is not owner and can_override(graph, one[-1], method))
            if (chain := next(heirs, None)) is None:
                found.append([method])
            else:
                chain.append(method)
    return found


def _templates(graph: Graph, methods: list[Symbol]) -> list[_Template]:
    """A verb without a template limits those of `[Route]`. With none of those, it is a route of its own."""
    verbs = tuple(_nearest(graph, methods, _VERB))
    for method in methods:
        routes = [(wire.says, wire) for wire in _said_of(graph, method) if isinstance(wire.says, Route)]
        found = [
            _Template(path, route.verbs or verbs, wire)
            for route, wire in routes
            for path in strings(graph, method.file, route.path)
        ]
        if found:
            has_its_own = verbs and all(route.verbs for route, _ in routes)
            return [*found, _Template(None, verbs, None)] if has_its_own else found
    return [_Template(None, verbs, next(iter(_said_of(graph, methods[0])), None))]


def _by_convention(pattern: str, values: dict[str, str]) -> list[str]:
    """The whole path and, while the last value is the pattern's default, each that leaves it out."""
    matches = list(_ROUTE_VALUE.finditer(pattern))
    if {match[1].lower() for match in matches} != {name for name, value in values.items() if value}:
        return []

    def filled(text: str) -> str:
        return _ROUTE_VALUE.sub(lambda match: "/" * match[0].startswith("/") + values[match[1].lower()], text)

    paths, end = [filled(pattern)], matches[-1].end()
    if not re.fullmatch(r"(?:/\{[^{}]*[?=][^{}]*\})*", pattern[end:]):
        return paths
    for match in reversed(matches):
        if match.end() != end or (match[2] or "").lower() != values[match[1].lower()].lower():
            break
        end = match.start()
        paths.append(filled(pattern[:end]))
    return paths


class _Constructors(Keys):
    def asked_keys(self, graph: Graph, file: SourceFile, ask: Ask) -> Iterable[Hashable]:
        owners = definitions_at(graph, file, ask.about)
        return [("", one) for owner in owners for one in lineage.of(graph, owner).ancestors]


ROUTES: Final = FileRoutes("", _routes)
CONSTRUCTORS: Final = _Constructors(kind=_MAKER, noun="controller", finds_all=True)
