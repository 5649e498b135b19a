"""NestJS's routes. A path is the global prefix, the version, the module's path, the controller's and the method's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr
from graphd.facts.wires import ROUTE, Route, Setting, Text
from graphd.frameworks.framework import Framework
from graphd.frameworks.javascript import code
from graphd.frameworks.javascript.code import FAMILY, VERBS
from graphd.frameworks.javascript.express import read_path
from graphd.frameworks.routing.files import FileRoute, FileRoutes, settings
from graphd.frameworks.routing.patterns import matcher
from graphd.frameworks.routing.styles import PathStyle
from graphd.freshness.paths import nearest_to
from graphd.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.graph.wires import known_strings, offerings_in, strings, symbols_at
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_STYLE: Final = PathStyle(name="nest", read=read_path, first_wins=True, adds_slashes=True, last_slash="ignored")

# The settings of an application.
_APPLICATION: Final = "nest application"
_PREFIX: Final = "nest prefix"
_UNPREFIXED: Final = "nest unprefixed"
_VERSION_PREFIX: Final = "nest version prefix"
"""Only versions that are part of the URL have one."""
_DEFAULT_VERSION: Final = "nest default version"
# Those that are about a class or a method.
_CONTROLLER: Final = "nest controller"
_VERSION: Final = "nest version"
_LISTED: Final = "nest listed"
"""The module that holds it has this controller."""
_MODULE_PATH: Final = "nest module path"


def _controllers(reading: "Reading") -> None:
    for call, index in reading.markers("Controller"):
        first = call.argument(0)
        options = code.entries(first) if first and code.is_object(first.assigned) else {"path": first}
        _set(reading, call, _CONTROLLER, options.get("path"), Defined(index))
        if version := options.get("version"):
            _set(reading, call, _VERSION, version, Defined(index))
    for call, index in reading.markers("Version"):
        _set(reading, call, _VERSION, call.argument(0), Defined(index))
    for call, index in reading.markers(*map(str.capitalize, VERBS), "All", "Sse"):
        verbs = {"All": (), "Sse": ("GET",)}.get(call.name, (call.name.upper(),))
        for text in _texts(reading, call.argument(0)):
            reading.add(call, Route(None, text, Defined(index), verbs))


def _modules(reading: "Reading") -> None:
    for _, listed in reading.bindings("controllers"):
        for item in (inner for outer in listed.items() for inner in outer.assigned.items()):
            reading.add(item, Setting(_LISTED, about=item.target))
    for call in reading.calls("register", "forRoutes"):
        if call.receiver and call.receiver.name == "RouterModule" and call.arguments:
            _module_paths(reading, call.arguments[0].assigned, ())
    for _, routes in reading.bindings("routes") if b"Routes" in reading.source else ():
        _module_paths(reading, routes, ())


def _module_paths(reading: "Reading", routes: "Term", outer: Text, depth: int = 8) -> None:
    for item in routes.items() if depth else ():
        route = code.entries(item) if code.is_object(item.assigned) else {"module": item}
        path = (*outer, "/", *reading.text(route.get("path")))
        if module := route.get("module"):
            reading.add(module, Setting(_MODULE_PATH, path, module.target), routes)
        if children := route.get("children"):
            _module_paths(reading, children.assigned, path, depth - 1)


def _application(reading: "Reading") -> None:
    for call in reading.calls("create"):
        # A script may make one for its services alone.
        if call.receiver and call.receiver.name == "NestFactory" and reading.calls("listen", "init"):
            reading.add(call, Setting(_APPLICATION))
    for call in reading.calls("setGlobalPrefix"):
        _set(reading, call, _PREFIX, call.argument(0))
        excluded = code.entries(call.argument(1)).get("exclude")
        for item in excluded.assigned.items() if excluded else ():
            _set(reading, call, _UNPREFIXED, code.entries(item).get("path", item))
    for call in reading.calls("enableVersioning"):
        options = code.entries(call.argument(0))
        if "type" not in options or options["type"].name == "URI":
            prefix = options.get("prefix")
            text = ("v",) if prefix is None else () if prefix.code == "false" else reading.text(prefix)
            reading.add(call, Setting(_VERSION_PREFIX, text))
            _set(reading, call, _DEFAULT_VERSION, options.get("defaultVersion"))


def _set(reading: "Reading", at: "Term", name: str, value: "Term | None", about: Expr = None) -> None:
    for text in _texts(reading, value):
        reading.add(at, Setting(name, text, about))


def _texts(reading: "Reading", value: "Term | None") -> list[Text]:
    items = [None if item.name == "VERSION_NEUTRAL" else item for item in value.items()] if value else [None]
    return [text for item in items for text in reading.texts(item)]


@dataclass
class _Settings:
    of_files: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """By the file that starts an application, and by name."""
    of_symbols: dict[str, dict[Symbol, list[str]]] = field(default_factory=dict)
    modules: dict[Symbol, list[Symbol]] = field(default_factory=dict)
    """Those that list each controller."""
    has_unread_lists: bool = False

    def about(self, name: str, *symbols: Symbol) -> list[str]:
        """Of the first that has any."""
        return next(filter(None, map(self.of_symbols.get(name, {}).get, symbols)), [])


def _settings(graph: Graph) -> _Settings:
    found = _Settings()
    ours = [one for one in settings(graph) if one[2].name.startswith("nest ") and not one[0].is_test_code]
    starts = [file.path for file, _, setting in ours if setting.name == _APPLICATION] or [""]
    found.of_files = {start: {} for start in starts}
    for file, wire, setting in ours:
        values = known_strings(graph, file, setting.value) or strings(graph, file, setting.value)[:1]
        symbols = symbols_at(graph, file, setting.about)
        if setting.name == _LISTED:
            found.has_unread_lists |= not symbols or not all(symbol.is_class for symbol in symbols)
            holder = file.symbols[wire.holder].owner
            for symbol in symbols:
                found.modules.setdefault(symbol, []).append(holder if holder.is_class else holder.parent or holder)
        elif setting.about is None:
            for start in [file.path] if file.path in starts else nearest_to(file.path, starts):
                found.of_files[start].setdefault(setting.name, []).extend(values)
        else:
            for symbol in symbols:
                found.of_symbols.setdefault(setting.name, {}).setdefault(symbol, []).extend(values)
    return found


def _routes(graph: Graph) -> Iterator[FileRoute]:
    found = _settings(graph)
    for controller, own_paths in found.of_symbols.get(_CONTROLLER, {}).items():
        graph.checkpoint()
        modules = found.modules.get(controller, [])
        if found.modules and not (modules or found.has_unread_lists):
            continue
        paths = list(product(found.about(_MODULE_PATH, *modules) or [""], own_paths))
        for start in nearest_to(controller.path, found.of_files):
            yield from _routes_of(graph, found, controller, paths, start)


def _routes_of(
    graph: Graph, found: _Settings, controller: Symbol, paths: Sequence[tuple[str, str]], start: str
) -> Iterator[FileRoute]:
    application, hidden = found.of_files[start], set[str]()
    for ancestor in lineage.of(graph, controller).ancestors:
        file = ancestor.file
        for wire in offerings_in(graph, file, ROUTE) if not file.is_library else ():
            route = wire.says
            if not (isinstance(route, Route) and route.router is None and isinstance(route.subject, Defined)):
                continue
            method = file.symbols[route.subject.index].owner
            if method.parent is not ancestor or method.name in hidden:
                continue
            versions = found.about(_VERSION, method, controller) or application.get(_DEFAULT_VERSION, [""])
            for (module, own), last, version in product(paths, strings(graph, file, route.path), versions):
                path = _joined(module, own, last)
                for whole in _under_prefixes(application, version, path):
                    yield FileRoute([method], whole, _STYLE.name, route.verbs, start, wire)
        hidden.update(ancestor.members)


def _under_prefixes(application: dict[str, list[str]], version: str, path: str) -> list[str]:
    marks = application.get(_VERSION_PREFIX, []) if version else []
    excluded = (read_path(_joined(one)).regex for one in application.get(_UNPREFIXED, ()))
    prefixes = [""] if any(matcher(regex)(path) for regex in excluded) else application.get(_PREFIX, [""])
    return [_joined(prefix, marks[0] + version if marks else "", path) for prefix in dict.fromkeys(prefixes)]


def _joined(*paths: str) -> str:
    return "/" + "/".join(segment for path in paths for segment in path.split("/") if segment)


NEST: Final = Framework(
    name="NestJS",
    styles=(_STYLE,),
    file_routes=(FileRoutes("", _routes),),
    recognisers=(
        Recogniser(
            family=FAMILY,
            signs=(b"@nestjs/common",),
            pattern=rb"@(?:Controller|%b|All|Sse)\(" % "|".join(VERBS).title().encode(),
            kinds=(ROUTE,),
            read=_controllers,
        ),
        Recogniser(
            family=FAMILY,
            signs=(b"@nestjs/",),
            pattern=rb"controllers|RouterModule|Routes\b",
            kinds=(ROUTE,),
            read=_modules,
        ),
        Recogniser(
            family=FAMILY,
            signs=(b"@nestjs/",),
            pattern=rb"NestFactory|setGlobalPrefix|enableVersioning",
            kinds=(ROUTE,),
            read=_application,
        ),
    ),
)
