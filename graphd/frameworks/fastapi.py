"""FastAPI's and Starlette's routes."""

from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr
from graphd.facts.plugin import Plugin
from graphd.facts.wires import ROUTE, Mount, Place, Route, Router, Text
from graphd.frameworks.framework import Framework
from graphd.frameworks.routing.styles import REST, SEGMENT, Parameter, PathStyle, with_parameters
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_CONVERTERS: Final = {"path": REST, "int": "[0-9]+", "float": r"[0-9]+(?:\.[0-9]+)?", "uuid": "[0-9a-fA-F-]{32,36}"}
_STYLE: Final = PathStyle(
    name="starlette",
    read=with_parameters(
        r"\{(\w+)(?::(\w+))?\}", lambda match: Parameter(match[1], _CONVERTERS.get(match[2], SEGMENT))
    ),
    first_wins=True,
    last_slash="ignored",
)
_VERBS: Final = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
_DECORATORS: Final = (*_VERBS, "api_route", "websocket")
_MODULES: Final = ("fastapi.", "starlette.")


def _routers(reading: "Reading") -> None:
    for call in reading.calls("FastAPI", "Starlette", "APIRouter", "Router"):
        if call.origin.startswith(_MODULES):
            is_root = not call.origin.endswith("Router")
            prefix = reading.text(call.argument(None, "prefix"))
            reading.add(call, Router(call.place, _STYLE.name, prefix, is_root=is_root))
            _listed(reading, call.place, call.argument(None, "routes"))


def _listed(reading: "Reading", router: Place, routes: "Term | None") -> None:
    """Starlette's own way: a list of `Route` and `Mount`."""
    for item in routes.assigned.items() if routes else ():
        path, kind = item.argument(0, "path"), item.origin.rpartition(".")[2]
        if path and kind.endswith("Route") and (handler := item.argument(1, "endpoint")):
            _add(reading, router, item, path, handler.subject, handler.name, _verbs(item, ()))
        elif path and kind == "Mount":
            child = item.argument(1, "app") or item
            reading.add(path, Mount(router, child.place, reading.text(path), namespace=_name(reading, item)))
            _listed(reading, item.place, item.argument(None, "routes"))


def _routes(reading: "Reading") -> None:
    for call, function in reading.markers(*_DECORATORS):
        if call.receiver and (path := call.argument(0, "path")) and "mock" not in call.origin.split("."):
            verbs = (call.name.upper(),) if call.name != "api_route" else _verbs(call, ("GET",))
            endpoint = call.argument(None, "endpoint")  # Flask has these decorators too
            name = (endpoint and endpoint.literal) or reading.facts[function].name
            _add(reading, call.receiver.place, call, path, Defined(function), name, verbs)
    for call in reading.calls("add_api_route", "add_route"):
        path, handler = call.argument(0, "path"), call.argument(1, "endpoint", "route")
        if call.receiver and path and handler:
            _add(reading, call.receiver.place, call, path, handler.subject, handler.name, _verbs(call, ("GET",)))
    for call in reading.calls("include_router", "mount"):
        is_mount = call.name == "mount"
        child = call.argument(1, "app") if is_mount else call.argument(0, "router")
        prefix = call.argument(0, "path") if is_mount else call.argument(None, "prefix")
        for text in reading.texts(prefix) if call.receiver and child else ():
            assert call.receiver and child
            reading.add(call, Mount(call.receiver.place, child.place, text, namespace=_name(reading, call)))


def _add(
    reading: "Reading", router: Place, call: "Term", path: "Term", handler: Expr, name: str, verbs: tuple[str, ...]
) -> None:
    for text in reading.texts(path):
        reading.add(path, Route(router, text, handler, verbs, _name(reading, call) or (name,)), call)


def _name(reading: "Reading", call: "Term") -> Text:
    return reading.text(call.argument(None, "name"))


def _verbs(call: "Term", default: tuple[str, ...]) -> tuple[str, ...]:
    listed = call.argument(None, "methods")
    return default if listed is None else tuple(map(str.upper, listed.assigned.literals()))


FASTAPI: Final = Framework(
    name="FastAPI",
    plugins=(Plugin(language="python", reading="graphd.frameworks.fastapi_dependencies"),),
    styles=(_STYLE,),
    recognisers=(
        Recogniser(family="python", signs=(b"fastapi", b"starlette"), kinds=(ROUTE,), read=_routers),
        # A file may import a router from its own project, and never name the framework.
        Recogniser(
            family="python",
            signs=(*(f".{name}(".encode() for name in _DECORATORS), b"_route(", b".include_router(", b".mount("),
            pattern=(
                rb"@(?!(?:unittest\.)?mock\.)[\w.]+\.(?:%b)\(" % "|".join(_DECORATORS).encode(),
                rb"\.include_router\(",
                rb"\.add_(?:api_)?route\(",
                rb"\.mount\(",
            ),
            kinds=(ROUTE,),
            read=_routes,
        ),
    ),
)
