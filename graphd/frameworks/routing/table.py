"""Every route of the repository, with all its prefixes applied."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain
from typing import Final, NamedTuple

from graphd.facts.definitions import TEST
from graphd.facts.expressions import Defined
from graphd.facts.wires import ADDS_ROUTES, ROUTE, Mount, Offering, Route, Router, Setting, Text
from graphd.frameworks.routing.files import FileRoutes
from graphd.frameworks.routing.patterns import literal_start, matcher
from graphd.frameworks.routing.places import Value, traced, values_at
from graphd.frameworks.routing.styles import PathStyle, Piece
from graphd.frameworks.templates import templates_named
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import definitions_at, known_strings, offerings_in, strings, symbols_at, wired_files

MAX_PREFIXES: Final = 32
"""Of one router. Routers that are each mounted twice in the next would otherwise double at every level."""
_MAX_NESTING: Final = 24
_PARAMETER: Final = re.compile(r"\{[^{}]*\}")


@dataclass(frozen=True, eq=False)
class Routing:
    """What the frameworks say about routes."""

    styles: Mapping[str, PathStyle]
    file_routes: Sequence[FileRoutes]


class Prefix(NamedTuple):
    """The way from the top of an application to a router or a route."""

    piece: Piece
    style: PathStyle | None
    root: str
    """The file of the topmost router."""
    is_rooted: bool
    """That router is known to be served."""
    order: tuple[int, ...] = ()
    namespaces: tuple[str, ...] = ("",)
    digest: int = 0

    def extended(self, path: str, style: PathStyle | None) -> "Prefix":
        if not path or style is None:
            return self
        has_slash = self.piece.shown.endswith("/")
        if has_slash and style.adds_slashes and self.piece.regex.endswith("/") and path.strip("/"):
            # The slash goes with the path, whose first parameter may be left out with it.
            shorter = self._replace(piece=Piece(self.piece.regex[:-1], self.piece.shown[:-1]))
            return shorter.followed_by(style.read(f"/{path.removeprefix('/')}"))
        if has_slash:
            path = path.removeprefix("/")
        elif style.adds_slashes and not path.startswith("/"):
            path = f"/{path}"
        return self.followed_by(style.read(path))

    def followed_by(self, piece: Piece) -> "Prefix":
        return self._replace(piece=Piece(self.piece.regex + piece.regex, self.piece.shown + piece.shown))

    def within(self, names: Sequence[str], style: PathStyle | None) -> "Prefix":
        names = [name for name in dict.fromkeys(names) if name]
        if not names or style is None:
            return self
        inner = (f"{outer}{name}{style.separator}" for outer in self.namespaces for name in names)
        return self._replace(namespaces=tuple(inner)[:MAX_PREFIXES])

    def passing(self, wire: Offering) -> "Prefix":
        return self._replace(order=(*self.order, wire.rank))


@dataclass(frozen=True, eq=False)
class Endpoint:
    """One route under one prefix."""

    way: Prefix
    style: PathStyle
    verbs: tuple[str, ...]
    handlers: Sequence[Symbol]
    """There are none if it is a library's."""
    names: Sequence[str] = ()
    method: str = ""
    middleware: Sequence[Symbol] = ()

    @property
    def path(self) -> str:
        return self.way.piece.shown

    @property
    def label(self) -> str:
        return f"{'|'.join(self.verbs)} {self.path}".lstrip()

    @cached_property
    def outline(self) -> str:
        """The path without the names of its parameters."""
        return _PARAMETER.sub("{}", self.path)

    def fits(self, path: str) -> bool:
        return bool(matcher("(?i)" * self.style.ignores_case + self.way.piece.regex)(path))

    def takes(self, verb: str) -> bool:
        return not (verb and self.verbs) or verb in self.verbs or (verb == "HEAD" and "GET" in self.verbs)


@dataclass
class Table:
    endpoints: list[Endpoint] = field(default_factory=list)
    by_start: dict[str, list[int]] = field(default_factory=dict)
    """Positions in `endpoints`, by the text with which a request must start, in lower case."""
    by_segment: dict[str, list[Endpoint]] = field(default_factory=dict)
    """By each segment of the outline."""
    by_name: dict[str, list[Endpoint]] = field(default_factory=dict)
    by_handler: dict[Symbol, list[Endpoint]] = field(default_factory=dict)
    rooted_styles: set[str] = field(default_factory=set)
    of_tests: "dict[Symbol, Table]" = field(default_factory=dict)
    """The routes that a test makes for itself. No other code gets to them."""

    def add(self, endpoint: Endpoint) -> None:
        if test := next((test for handler in endpoint.handlers[:1] for test in _tests_around(handler)), None):
            self.of_tests.setdefault(test, Table()).list_route(endpoint)
        else:
            self.list_route(endpoint)
        for handler in (*endpoint.handlers, *endpoint.middleware):
            self.by_handler.setdefault(handler, []).append(endpoint)

    def seen_from(self, asker: Symbol) -> "list[Table]":
        """The tables to try, in turn."""
        own = (self.of_tests[test] for test in _tests_around(asker) if test in self.of_tests)
        return [*own, self] if self.of_tests else [self]

    def list_route(self, endpoint: Endpoint) -> None:
        self.by_start.setdefault(literal_start(endpoint.way.piece.regex).lower(), []).append(len(self.endpoints))
        self.endpoints.append(endpoint)
        for segment in set(endpoint.outline.split("/")):
            self.by_segment.setdefault(segment, []).append(endpoint)
        for name in endpoint.names:
            self.by_name.setdefault(name, []).append(endpoint)
        if endpoint.way.is_rooted:
            self.rooted_styles.add(endpoint.style.family or endpoint.style.name)

    def fitting(self, path: str) -> list[Endpoint]:
        starts = (self.by_start.get(start, ()) for start in accumulate(path.lower(), initial=""))
        return [self.endpoints[at] for at in sorted(chain.from_iterable(starts)) if self.endpoints[at].fits(path)]

    def having(self, segments: Iterable[str]) -> Sequence[Endpoint]:
        """At least the routes whose outlines have all of these."""
        return min((self.by_segment.get(segment, []) for segment in segments), key=len, default=self.endpoints)

    def is_adrift(self, endpoint: Endpoint) -> bool:
        """Its framework's application is known, but not how this route gets into it. So it may have more prefixes."""
        return not endpoint.way.is_rooted and (endpoint.style.family or endpoint.style.name) in self.rooted_styles


def _tests_around(symbol: Symbol) -> list[Symbol]:
    around = (symbol, *symbol.ancestors()) if symbol.file.is_test_code else ()
    return [one.owner for one in around if one.flags & TEST and not one.is_class]


@memoised
def table_of(graph: Graph, routing: Routing) -> Table:
    table = Table()
    for endpoint in _Tree(graph, routing).endpoints():
        table.add(endpoint)
    for found in (found for routes in routing.file_routes for found in routes.find(graph)):
        style = routing.styles[found.style]
        way = Prefix(_TOP, style, found.root, is_rooted=True).extended(found.path, style)
        way = way.passing(found.wire)._replace(digest=found.wire.digest) if found.wire else way
        table.add(Endpoint(way, style, found.verbs, found.handlers))
    return table


class _Resolved(NamedTuple):
    """A wire, with what it names."""

    wire: Offering
    owner: Value
    """The router that it declares, or adds to."""
    paths: Sequence[str]
    names: Sequence[str]
    """Of a route. Otherwise its namespace."""
    children: Sequence[Value] = ()
    handlers: Sequence[Symbol] = ()
    file: SourceFile | None = None
    middleware: Sequence[Symbol] = ()


@memoised
def _resolved_in(graph: Graph, file: SourceFile) -> list[_Resolved]:
    def paths(text: Text) -> list[str]:
        """A prefix that the settings may or may not add is taken as it is without."""
        return known_strings(graph, file, text) or strings(graph, file, text)[:1]

    found = []
    for wire in offerings_in(graph, file, ROUTE):
        says = wire.says
        if isinstance(says, Route) and _is_added(graph, file, says):
            handlers, names = symbols_at(graph, file, says.subject), strings(graph, file, says.name)
            wrapped = definitions_at(graph, file, says.wrapped)
            handlers += [
                one.owner for one in wrapped if one.kind in ("function", "method") and one.owner not in handlers
            ]
            templates = known_strings(graph, file, says.template) if says.template else ()
            handlers += [one for name in templates for one in templates_named(graph, file.path, name)]
            owners = values_at(graph, file, says.router)
            ahead = symbols_at(graph, file, says.middleware)
            found += [_Resolved(wire, owner, paths(says.path), names, (), handlers, file, ahead) for owner in owners]
        elif isinstance(says, Router | Mount):
            owners = values_at(graph, file, says.place if isinstance(says, Router) else says.parent)
            children = values_at(graph, file, says.child) if isinstance(says, Mount) else ()
            names = known_strings(graph, file, says.namespace)
            found += [_Resolved(wire, owner, paths(says.prefix), names, children) for owner in owners]
    return found


def _is_added(graph: Graph, file: SourceFile, route: Route) -> bool:
    return route.added_by is None or any(
        isinstance(wire.says, Setting) and (wire.says.name, wire.says.about) == (ADDS_ROUTES, Defined(function.index))
        for function in definitions_at(graph, file, route.added_by)
        for wire in offerings_in(graph, function.file, ROUTE)
    )


_TOP: Final = Piece("/", "/")


class _Tree:
    """The routers, and which is mounted in which."""

    def __init__(self, graph: Graph, routing: Routing) -> None:
        self._graph = graph
        self._styles = {
            name: replace(style, read=style.read_in(graph)) if style.read_in else style
            for name, style in routing.styles.items()
        }
        wires = [one for file in wired_files(graph, ROUTE) for one in _resolved_in(graph, file)]
        self._routers: dict[Value, list[_Resolved]] = {}
        for one in wires:
            if isinstance(one.wire.says, Router):
                self._routers.setdefault(one.owner, []).append(one)
        # Code may add to a router under a name that only hands it on.
        wires = [one._replace(owner=traced(graph, one.owner, self._routers.__contains__) or one.owner) for one in wires]
        self._routes = [one for one in wires if isinstance(one.wire.says, Route)]
        self._mounts: dict[Value, list[_Resolved]] = {}
        owners = {one.owner for one in wires}
        for one in wires:
            for child in one.children:
                if (known := traced(graph, child, owners.__contains__)) is not None and known != one.owner:
                    self._mounts.setdefault(known, []).append(one)
        self._prefixes: dict[Value, list[Prefix]] = {}

    def endpoints(self) -> Iterator[Endpoint]:
        for one in self._routes:
            self._graph.checkpoint()
            route = one.wire.says
            assert isinstance(route, Route)
            for prefix in self._prefixes_of(one.owner):
                style = self._styles.get(route.style, prefix.style)
                if style and style.generate and one.file:
                    for position, made in enumerate(style.generate(self._graph, one.file, route, prefix.style)):
                        way = prefix.passing(one.wire).followed_by(made.piece)
                        way = way._replace(order=(*way.order, position), digest=one.wire.digest)
                        names = [namespace + made.name for namespace in prefix.namespaces]
                        yield Endpoint(way, style, made.verbs, made.handlers, names, made.method)
                    continue
                names = [namespace + name for namespace in prefix.namespaces for name in one.names if name]
                for path in one.paths if style else ():
                    way = prefix.passing(one.wire).extended(path, style)._replace(digest=one.wire.digest)
                    yield Endpoint(way, style, route.verbs, one.handlers, names, route.method, one.middleware)  # type: ignore[arg-type]

    def _prefixes_of(self, router: Value, depth: int = 0) -> list[Prefix]:
        if router in self._prefixes or depth > _MAX_NESTING:
            return self._prefixes.get(router, [])
        self._prefixes[router] = []  # for routers that are mounted in one another
        declarations = self._routers.get(router, [])
        declared = [one.wire.says for one in declarations if isinstance(one.wire.says, Router)]
        style = self._styles[declared[0].style] if declared else None
        own_paths = list(dict.fromkeys(path for one in declarations for path in one.paths if path)) or [""]
        own_names = [name for one in declarations for name in one.names]
        found = []
        for one in self._mounts.get(router, ()):
            mount = one.wire.says
            assert isinstance(mount, Mount)
            for outer in self._prefixes_of(one.owner, depth + 1):
                if (its_style := self._styles.get(mount.style, outer.style)) is None:
                    continue  # it only looked like a mount
                inner = style or self._styles.get(its_style.family, its_style)
                outer = outer.passing(one.wire).within([*one.names, *own_names], inner)._replace(style=inner)
                mounted = [outer.extended(path, its_style) for path in one.paths]
                for path in [""] if mount.replaces_prefix else own_paths:
                    found += [prefix.extended(path, inner) for prefix in mounted]
        if not found:
            top = Prefix(_TOP, style, router.path, any(one.is_root for one in declared))
            found = [(top if top.is_rooted else top.within(own_names, style)).extended(one, style) for one in own_paths]
        self._prefixes[router] = found[:MAX_PREFIXES]
        return self._prefixes[router]
