"""Symfony's routes: attributes, annotations, and the YAML that lists routes or gives them prefixes."""

import re
from collections.abc import Iterator, Mapping
from posixpath import dirname
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from graphd.facts.expressions import CALLABLES, FILE, Defined
from graphd.facts.wires import ROUTE, Route, Text
from graphd.frameworks.php_web.paths import below, constrained, read_path
from graphd.frameworks.routing.files import FileRoute, FileRoutes
from graphd.frameworks.routing.styles import Generated, PathStyle
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import members
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import strings, symbols_at
from graphd.languages.paths import is_within, joined
from graphd.languages.php import layout
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_FILE_NAMES: Final = ("routes.yaml", "routes.yml", "attributes.yaml", "annotations.yaml")
_CONFIG: Final = re.compile(r"(?:(.*)/)?config/(?:routes/)?[^/]+")
_ANNOTATION: Final = re.compile(rb'@Route\(((?:"[^"\n]*"|[^()"]){0,2000}+)\)')
_OPTION: Final = re.compile(r'(?:\b(\w++)\s*+=\s*+)?(?:"([^"]*)"|\{((?:"[^"]*"|[^{}"])*+)\})')
_ENTRY: Final = re.compile(r'"([^"]*)"(?:\s*[=:]\s*(?:"([^"]*)"|[\w.]+))?')


class _Declared(NamedTuple):
    """One attribute or annotation."""

    at: "Term | None" = None
    paths: tuple[Text, ...] = ((),)
    """Several, if it is translated."""
    name: Text = ()
    verbs: tuple[str, ...] = ()
    patterns: Mapping[str, str] = {}
    defaults: frozenset[str] = frozenset()


def _attributes(reading: "Reading") -> Iterator[tuple[int, _Declared]]:
    for marker, index in reading.markers("Route"):
        path, given = marker.argument(0, "path"), marker.keywords
        paths = [
            text for one in (path.keywords.values() if path and path.is_list else [path]) for text in reading.texts(one)
        ]
        verbs = (
            [one.literal or one.name.removeprefix("METHOD_") for one in given["methods"].items()]
            if "methods" in given
            else []
        )
        required = given["requirements"].keywords if "requirements" in given else {}
        patterns = {
            name: one.literal or (r"\d+" if one.name.endswith(("_INT", "DIGITS")) else "")
            for name, one in required.items()
        }
        defaults = frozenset(given["defaults"].keywords if "defaults" in given else ())
        name = reading.text(marker.argument(1, "name"))
        yield index, _Declared(marker, tuple(paths), name, tuple(map(str.upper, verbs)), patterns, defaults)


def _annotations(reading: "Reading") -> Iterator[tuple[int, _Declared]]:
    for match in _ANNOTATION.finditer(reading.source):
        comment = reading.root.named_descendant_for_byte_range(*match.span())
        if comment is not None and comment.type == "comment":
            options = _OPTION.findall(match[1].decode(errors="replace"))
            given = {key or "path": dict(_ENTRY.findall(listed)) or {text: ""} for key, text, listed in options}
            paths = tuple([(translated or text,) for text, translated in given.get("path", {"": ""}).items()])
            verbs, defaults = tuple(map(str.upper, given.get("methods", ()))), frozenset(given.get("defaults", ()))
            at = reading.term(comment)
            yield (
                at.holder,
                _Declared(at, paths, (*given.get("name", ()),), verbs, given.get("requirements", {}), defaults),
            )


def _routes(reading: "Reading") -> None:
    facts, declared = reading.facts, [*_attributes(reading), *_annotations(reading)]
    of_classes = {index: one for index, one in declared[::-1] if facts[index].kind == "class"}
    routed = {facts[index].parent for index, _ in declared}
    for index, own in declared:
        outer = of_classes.get(facts[index].parent, _Declared())
        handlers = [index] if facts[index].kind == "method" else []
        if facts[index].kind == "class" and index not in routed:
            handlers = [one for one in reading.children.get(index, ()) if facts[one].name == "__invoke"]
        for handler in handlers:
            optional = {parameter.name for parameter in facts[handler].detail.parameters if parameter.optional}
            patterns, defaults = {**outer.patterns, **own.patterns}, outer.defaults | own.defaults | optional
            name = (*outer.name, *own.name) if own.name else ()
            for path in ((*prefix, *rest) for prefix in outer.paths for rest in own.paths):
                path, verbs = constrained(path, patterns, defaults), (*outer.verbs, *own.verbs)
                assert own.at is not None
                reading.add(own.at, Route(Defined(FILE), path, Defined(handler), verbs, name, STYLE.name))


class _Entry(NamedTuple):
    """Of a YAML file of routes."""

    path: str
    project: str
    says: Mapping[str, Any]


@memoised
def _entries(graph: Graph) -> list[_Entry]:
    found = []
    for path in (path for name in _FILE_NAMES for path in graph.manifests(name)):
        if config := _CONFIG.fullmatch(path):
            import yaml

            try:
                document = yaml.load(
                    graph.text(path), yaml.BaseLoader
                )  # it builds nothing but strings, lists and dicts
            except (yaml.YAMLError, RecursionError) as error:
                graph.report(path, f"it is no YAML: {str(error).splitlines()[0]}")
                continue
            listed = document.values() if isinstance(document, dict) else ()
            found += [_Entry(path, config[1] or "", says) for says in listed if isinstance(says, dict)]
    return found


def _texts(value: object) -> list[str]:
    """Of a setting that may be one string, or a list or a map of them."""
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return [one for one in values if isinstance(one, str)]


def _importing(graph: Graph, path: str) -> list[Mapping[str, Any]]:
    """The entries that import the routes of a file."""
    found = []
    for entry in _entries(graph):
        resource = entry.says.get("resource")
        for written in _texts(resource.get("path") if isinstance(resource, dict) else resource):
            folder = entry.project if written == "routing.controllers" else joined(dirname(entry.path), written)
            found += [entry.says] * is_within(path, folder)
    return found


def _generate(graph: Graph, file: SourceFile, route: Route, mounted_in: PathStyle | None) -> Iterator[Generated]:
    handlers, name = symbols_at(graph, file, route.subject), strings(graph, file, route.name)[0]
    for says in _importing(graph, file.path) or [{}]:
        whole_name = "".join(_texts(says.get("name_prefix"))) + name
        for prefix in _texts(says.get("prefix")) or [""]:
            for path in strings(graph, file, route.path):
                yield Generated(below(prefix, path), route.verbs, handlers, whole_name, "")


def _listed(graph: Graph) -> Iterator[FileRoute]:
    for entry in _entries(graph):
        controller, _, method = "".join(_texts(entry.says.get("controller"))).lstrip("\\").partition("::")
        namespace, _, name = controller.rpartition("\\")
        module = layout.module(graph, entry.path, namespace)
        paths = layout.providers(graph, module, name) if module and name else ()
        classes = [one for path in paths for top in graph.definitions(path)[:1] for one in top.members.get(name, ())]
        handlers = [
            own
            for one in classes
            if one.is_class
            for own in members.in_class(graph, one, method or "__invoke", CALLABLES)
        ]
        verbs = tuple([verb.upper() for listed in _texts(entry.says.get("methods")) for verb in listed.split("|")])
        required, defaults = (entry.says.get(key) for key in ("requirements", "defaults"))
        patterns = {key: str(value) for key, value in required.items()} if isinstance(required, dict) else {}
        for written in _texts(entry.says.get("path")) if handlers else ():
            [path] = constrained((written,), patterns, frozenset(defaults if isinstance(defaults, dict) else ()))
            yield FileRoute(handlers, str(path), STYLE.name, verbs, entry.path)


STYLE: Final = PathStyle(name="symfony", read=read_path, first_wins=True, last_slash="ignored", generate=_generate)
LISTED_ROUTES: Final = FileRoutes(r"Controller(?:/.*)?\.php\Z", _listed)
RECOGNISER: Final = Recogniser(
    family="php", signs=(b"Route(",), pattern=rb"[\[@\s,\\]Route\(", kinds=(ROUTE,), read=_routes
)
