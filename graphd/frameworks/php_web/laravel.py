"""Laravel's routes. Each file of them is a router, and its groups are worked out where they stand."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Final

from graphd.facts.definitions import ONLY_A_VALUE
from graphd.facts.expressions import CALLABLES, FILE, Defined, Expr, Import, Member, either
from graphd.facts.wires import ROUTE, Mount, Route, Text
from graphd.frameworks.php_web.paths import below, constrained, read_path
from graphd.frameworks.routing.styles import Generated, PathStyle
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import strings, symbols_at
from graphd.languages.php.vocabulary import IN_PROJECT, INCLUDED, declared_as
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_ROUTER: Final = "#routes"
"""The member under which a file offers its router to the one that loads it."""
_CONTROLLERS: Final = "App\\Http\\Controllers"
_VERBS: Final = ("get", "post", "put", "patch", "delete", "options")
_ACTIONS: Final = {
    "index": (("GET",), ""),
    "create": (("GET",), "/create"),
    "store": (("POST",), ""),
    "show": (("GET",), "/{}"),
    "edit": (("GET",), "/{}/edit"),
    "update": (("PUT", "PATCH"), "/{}"),
    "destroy": (("DELETE",), "/{}"),
}
_RESOURCES: Final = {
    "resource": tuple(_ACTIONS),
    "apiResource": ("index", "store", "show", "update", "destroy"),
    "singleton": ("show", "edit", "update"),
    "apiSingleton": ("show", "update"),
}
_CONSTRAINTS: Final = {"whereNumber": "[0-9]+", "whereAlpha": "[a-zA-Z]+", "whereAlphaNumeric": "[a-zA-Z0-9]+"}
_SIGNS: Final = (b"Route::", b"$router->", b"withRouting(")
_ROUTES_FILE: Final = re.compile(r"""(base_path\(|__DIR__\s*\.)\s*['"]/?([\w./-]+\.php)['"]""")
_INCLUDE: Final = re.compile(rb"\b(?:require|include)(?:_once)?\b[^;\n]{1,200}\.php['\"]\)*")


@dataclass(frozen=True)
class _Group:
    """What the groups around a route, and the calls that are chained to it, say of it."""

    prefix: Text = ()
    name: Text = ()
    controller: Expr = None
    namespace: str = ""
    patterns: dict[str, str] = field(default_factory=dict)


def implied_names(source: bytes) -> tuple[str, ...]:
    return ("__invoke", *_ACTIONS) if any(sign in source for sign in _SIGNS) else ()


def _chain(call: "Term") -> "list[Term]":
    """All the calls of the chain that it is in. Empty unless that starts at the router."""
    while call.outer is not None and call.outer.receiver is call:
        call = call.outer
    calls = []
    while call.is_call and call.receiver is not None:
        calls.append(call)
        call = call.receiver
    is_the_router = call.code == "$router" or (call.name == "Route" and not call.origin.startswith("Symfony"))
    return calls[::-1] if is_the_router else []


def _group_at(reading: "Reading", term: "Term", own: "Iterable[Term]" = ()) -> _Group:
    functions = [one for one in term.ancestors() if one.is_function]
    chains = [_chain(one.outer) for one in functions[::-1] if one.outer and one.outer.name == "group"]
    group = _Group()
    for call in (*(call for chain in chains for call in chain), *own):
        first = call.argument(0)
        for option, value in first.keywords.items() if first and call.name == "group" else [(call.name, first)]:
            group = _with_option(reading, group, option, value, call) if value else group
    return group


def _with_option(reading: "Reading", group: _Group, option: str, value: "Term", call: "Term") -> _Group:
    if option == "prefix":
        return replace(group, prefix=(*group.prefix, "/", *reading.text(value)))
    if option in ("name", "as"):
        return replace(group, name=(*group.name, *reading.text(value)))
    if option == "controller":
        return replace(group, controller=value.target)
    if option == "namespace" and value.literal:
        return replace(group, namespace=f"{group.namespace}\\{value.literal}".strip("\\"))
    if option == "where":
        pairs = value.keywords or {value.literal or "": call.argument(1) or value}
        return replace(group, patterns=group.patterns | {name: one.literal or "" for name, one in pairs.items()})
    if option in _CONSTRAINTS:
        return replace(group, patterns=group.patterns | dict.fromkeys(value.literals(), _CONSTRAINTS[option]))
    return group


def _controller(reading: "Reading", group: _Group, term: "Term", written: str | None) -> Expr:
    """One that a string names is in the groups' namespace, which the application mostly puts below its own."""
    if written is None:
        return term.target
    inside = written[1:] if written.startswith("\\") else f"{group.namespace}\\{written}".lstrip("\\")
    found = either(declared_as(inside), declared_as(f"{_CONTROLLERS}\\{inside}"))
    reading.use(term, declared_as(inside).name, found)
    return found


def _action(reading: "Reading", at: "Term", controller: Expr, method: str) -> Expr:
    from graphd.languages.php.names import PROBE  # it loads a parser

    if controller is None:
        return None
    reading.use(at, method, Member(controller, method, CALLABLES), PROBE)
    return Member(controller, method, CALLABLES)


def _handler(reading: "Reading", group: _Group, action: "Term") -> Expr:
    action = action.keywords.get("uses", action).value
    if action.is_function:
        return action.subject
    if action.is_list:
        named, method = action.argument(0), action.argument(1)
        if method is None:
            return _action(reading, named, named.target, "__invoke") if named else None
        return Member(named.target, method.literal, CALLABLES) if named and named.target and method.literal else None
    if action.literal is not None and "@" not in action.literal and group.controller is not None:
        return _action(reading, action, group.controller, action.literal)
    written, _, name = (action.literal or "").partition("@")
    return _action(reading, action, _controller(reading, group, action, written or None), name or "__invoke")


def _add(reading: "Reading", call: "Term", group: _Group, path: Text, handler: Expr, verbs: tuple[str, ...]) -> None:
    router = Defined(_router(reading))
    whole = constrained((*group.prefix, "/", *path), group.patterns)
    reading.add(call.arguments[0], Route(router, whole, handler, verbs, group.name, STYLE.name), _chain(call)[-1])


def _router(reading: "Reading") -> int:
    last = len(reading.facts.definitions) - 1
    return last if reading.facts[last].name == _ROUTER else reading.facts.define(_ROUTER, "field", FILE, ONLY_A_VALUE)


def _routes(reading: "Reading") -> None:
    for call in reading.calls(*_VERBS, "any", "match", "view", "redirect", "permanentRedirect"):
        listed = call.argument(0, "methods") if call.name == "match" else None
        path, action = call.argument(bool(listed), "uri"), call.argument(1 + bool(listed), "action")
        if not (path and action and call.arguments and (chain := _chain(call))):
            continue
        group = _group_at(reading, call, chain)
        if named := action.keywords.get("as"):
            group = replace(group, name=(*group.name, *reading.text(named)))
        verbs = listed.literals() if listed else [call.name] * (call.name in _VERBS) + ["get"] * (call.name == "view")
        handler = _handler(reading, group, action) if call.name in (*_VERBS, "any", "match") else None
        for text in reading.texts(path):
            _add(reading, call, group, text, handler, tuple(map(str.upper, verbs)))
    for call in reading.calls(*_RESOURCES, "resources", "apiResources"):
        first, second = call.argument(0), call.argument(1)
        if first and (chain := _chain(call)):
            for name, controller in (first.keywords or {first.literal or "": second or first}).items():
                _resource(reading, call, chain, name, controller)
    _loaded_files(reading)


def _resource(reading: "Reading", call: "Term", chain: "list[Term]", name: str, controller: "Term") -> None:
    kind, given = call.name.removesuffix("s"), call.argument(2)
    options = {one.name: one.arguments for one in chain}
    options |= {key: [value] for key, value in given.keywords.items()} if given else {}
    only, left_out = ([one for term in options.get(key, ()) for one in term.literals()] for key in ("only", "except"))
    group = _group_at(reading, call, chain[: chain.index(call)])
    target = _controller(reading, group, controller, controller.literal)
    folder, _, name = name.rpartition("/")
    *parents, own = name.split(".")
    for action in _RESOURCES[kind]:
        if action in left_out or (only and action not in only):
            continue
        verbs, ending = _ACTIONS[action]
        is_shallow = "shallow" in options and "{}" in ending
        above = "" if is_shallow else "".join(f"/{parent}/{{{_singular(parent)}}}" for parent in parents)
        ending = ending.replace("/{}", "" if kind.endswith("ingleton") else f"/{{{_singular(own)}}}")
        names = next(iter(options.get("names", ())), None)
        chosen = names.keywords[action].literal if names and action in names.keywords else None
        base = (names and names.literal) or (own if is_shallow else name)
        named = replace(group, name=(*group.name, chosen or f"{base}.{action}"))
        path = f"{folder}{above}/{own}{ending}"
        _add(reading, call, named, (path,), _action(reading, controller, target, action), verbs)


def _singular(name: str) -> str:
    """Near enough, since a parameter's name is only shown."""
    return re.sub(r"\W", "_", re.sub(r"ies$", "y", name).removesuffix("s"))


def _loaded_files(reading: "Reading") -> None:
    def mount(at: "Term", code: str, group: _Group) -> None:
        for start, path in _ROUTES_FILE.findall(code):
            child = Member(Import((IN_PROJECT if start.startswith("base") else INCLUDED) + path), _ROUTER)
            reading.add(at, Mount(Defined(_router(reading)), child, (*group.prefix, "/"), STYLE.name, group.name))

    for call in reading.calls("group"):
        if call.arguments and not call.arguments[-1].is_function and (chain := _chain(call)):
            mount(call, call.arguments[-1].code, _group_at(reading, call, chain))
    for call in reading.calls("withRouting"):
        prefix = reading.text(call.keywords.get("apiPrefix")) or ("api",)
        for kind, files in call.keywords.items():
            if kind in ("web", "api"):
                mount(files, files.code, _Group(prefix if kind == "api" else ()))
    for match in _INCLUDE.finditer(reading.source):
        node = reading.root.named_descendant_for_byte_range(match.start(), match.start() + 1)
        if node is not None and node.type.endswith("_expression"):
            mount(reading.term(node), reading.term(node).code, _group_at(reading, reading.term(node)))


def _generate(graph: Graph, file: SourceFile, route: Route, mounted_in: PathStyle | None) -> Iterator[Generated]:
    """Where nothing is seen to load routes/api.php, it has the prefix that every new application gives it."""
    prefix = "api" if mounted_in is None and f"/{file.path}".endswith("/routes/api.php") else ""
    handlers, name = symbols_at(graph, file, route.subject), strings(graph, file, route.name)[0]
    for path in strings(graph, file, route.path):
        yield Generated(below(prefix, re.sub("//+", "/", path).rstrip("/")), route.verbs, handlers, name, "")


STYLE: Final = PathStyle(
    name="laravel",
    read=lambda path: read_path(re.sub("//+", "/", path)),
    first_wins=True,
    adds_slashes=True,
    last_slash="ignored",
    separator="",
    generate=_generate,
)
RECOGNISER: Final = Recogniser(family="php", signs=_SIGNS, kinds=(ROUTE,), read=_routes)
