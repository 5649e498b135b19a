"""Flask's routes, and the code that makes a URL from an endpoint's name. Quart's are the same."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr
from graphd.facts.sites import CallShape
from graphd.facts.wires import ADDS_ROUTES, RELAY, ROUTE, Address, Ask, Mount, Route, Router, Setting, Text
from graphd.frameworks.framework import Framework
from graphd.frameworks.routing.names import ROUTE_NAME
from graphd.frameworks.routing.styles import SEGMENT, Parameter, PathStyle, with_parameters
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    import re

    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_CONVERTERS: Final = {"int": "-?[0-9]+", "float": r"-?[0-9]+\.[0-9]+", "uuid": "[0-9a-fA-F-]{36}", "path": "[^/].*"}
_APPLICATIONS: Final = ("Flask", "Quart")
_LINKING: Final = ("url_for", "url_path_for")


def _parameter(found: "re.Match[str]") -> Parameter:
    if found[1] == "any":
        words = (word.strip(" \"'") for word in (found[2] or "").split(","))
        return Parameter(found[3], "|".join(words))
    return Parameter(found[3], _CONVERTERS.get(found[1], SEGMENT))


_STYLE: Final = PathStyle(
    name="flask",
    read=with_parameters(r"<(?:(\w+)(?:\(([^()]*)\))?:)?(\w+)>", _parameter),
    adds_slashes=True,
    last_slash="appended",
    separator=".",
    takes_a_query=True,
    hooks={"dispatch_request": ()},
)


def _routers(reading: "Reading") -> None:
    for call in reading.calls(*_APPLICATIONS, "Blueprint", "Api"):
        if not call.origin.startswith(("flask", "quart")):
            continue
        if call.origin.endswith("Blueprint"):
            prefix, name = reading.text(call.argument(None, "url_prefix")), reading.text(call.argument(0, "name"))
            reading.add(call, Router(call.place, _STYLE.name, prefix, name))
        elif call.origin.endswith("Api"):
            reading.add(call, Router(call.place, _STYLE.name, reading.text(call.argument(None, "prefix"))))
            if parent := call.argument(0, "app"):
                reading.add(call, Mount(parent.place, call.place))
        else:
            reading.add(call, Router(call.place, _STYLE.name, is_root=True))


def _routes(reading: "Reading") -> None:
    for call, function in reading.markers("route"):
        if rule := call.argument(0, "rule", "path"):
            name = reading.text(call.argument(None, "endpoint", "name")) or (reading.facts[function].name,)
            is_a_class = reading.facts[function].kind == "class"
            _add(reading, call, rule, Defined(function), name, _verbs(call, () if is_a_class else ("GET",)))
    for call in reading.calls("add_url_rule"):
        rule, view = call.argument(0, "rule"), call.argument(2, "view_func")
        if rule and view:
            handler, own_name, is_a_class = _view(reading, view.assigned if view.assigned.is_call else view)
            name = reading.text(call.argument(1, "endpoint")) or own_name
            _add(reading, call, rule, handler, name, _verbs(call, () if is_a_class else ("GET",)))
            if _passes_on(call, rule, view) and (adder := reading.function_around(call)[0]) is not None:
                reading.add(call, Setting(ADDS_ROUTES, about=Defined(adder)))
    for call in reading.calls("add_resource"):
        for rule in call.arguments[1:]:
            name = reading.text(call.argument(None, "endpoint")) or (call.arguments[0].name.lower(),)
            _add(reading, call, rule, call.arguments[0].target, name, ())
    for call in reading.calls("register_blueprint"):
        if call.receiver and (child := call.argument(0, "blueprint")):
            _take_for_an_application(reading, call.receiver)
            prefix, name = call.argument(None, "url_prefix"), reading.text(call.argument(None, "name"))
            for text in reading.texts(prefix):
                reading.add(call, Mount(call.receiver.place, child.place, text, _STYLE.name, name, prefix is not None))


def _passes_on(call: "Term", rule: "Term", view: "Term") -> bool:
    """Whether a function adds the view that it is passed to its first parameter, and leaves the path as it is."""
    router = call.receiver.parameter if call.receiver else None
    if call.function is None or router not in call.function.parameters[:1] or view.parameter is None:
        return False
    loops = (f"for {rule.code} in {parameter.code}:" for parameter in call.function.parameters)
    is_looped_over = rule.given is None and any(loop in call.function.code for loop in loops)
    endpoint = call.argument(1, "endpoint")
    keeps_the_name = endpoint is None or endpoint.code.startswith("*") or endpoint.parameter is not None
    return (rule.parameter is not None or is_looped_over) and keeps_the_name


def _handed_routes(reading: "Reading") -> None:
    """`register(blueprint, ["/a", "/b"], Page.as_view("page"))`. What `register` does is looked up later."""
    for view in dict.fromkeys([*(value for _, value in reading.bindings("view_func")), *reading.calls("as_view")]):
        call = view.outer.outer if view.outer and view.bound_to else view.outer
        if not (call and call.is_call and call.arguments and call.target) or call.name == "add_url_rule":
            continue
        handler, own_name, is_a_class = _view(reading, view.assigned if view.assigned.is_call else view)
        name = reading.text(call.argument(None, "endpoint")) or own_name
        verbs = _verbs(call, () if is_a_class else ("GET",))
        for rule in (item for given in (*call.arguments, *call.keywords.values()) for item in given.items()):
            if (path := rule.literal) and path.startswith("/"):
                route = Route(call.arguments[0].place, (path,), handler, verbs, name, added_by=call.target)
                reading.add(rule, route, call)


def _take_for_an_application(reading: "Reading", term: "Term") -> None:
    """A factory hands the application to its helpers, and may make it from a class of its own."""
    if term.name in ("app", "application") and (term.given is not None or (term.outer and term.outer.name != "route")):
        reading.add(term, Router(term.place, _STYLE.name, is_root=True))


def _add(reading: "Reading", call: "Term", rule: "Term", handler: Expr, name: Text, verbs: tuple[str, ...]) -> None:
    if call.receiver is None:
        return
    if call.name == "add_url_rule" or b"flask" in reading.source:
        _take_for_an_application(reading, call.receiver)
    for text in reading.texts(rule):
        reading.add(rule, Route(call.receiver.place, text, handler, verbs, name), call)


def _view(reading: "Reading", view: "Term") -> tuple[Expr, Text, bool]:
    """The handler, its endpoint's name, and whether it is a class. It may be inside decorators that are called."""
    for _ in range(8):
        if view.name == "as_view" and view.receiver:
            return view.receiver.target, reading.text(view.argument(0, "name")), True
        if not (view.is_call and view.arguments):
            break
        view = view.arguments[0].value
    return view.subject, (view.name,), False


def _verbs(call: "Term", default: tuple[str, ...]) -> tuple[str, ...]:
    listed = call.argument(None, "methods")
    return default if listed is None else tuple(map(str.upper, listed.assigned.literals()))


def _names(reading: "Reading") -> None:
    """Starlette's functions have these names too."""
    for call in reading.calls(*_LINKING):
        if name := call.argument(0, "endpoint", "name"):
            is_spread = "*" in call.code
            keywords = tuple([keyword for keyword, value in call.keywords.items() if value is not name])
            for text in reading.texts(name):
                reading.relay(name, Ask(ROUTE_NAME, text, shape=None if is_spread else CallShape(0, keywords)))


def _address(call: "Term") -> Sequence[Text]:
    name = call.argument(0, "endpoint", "name")
    return [(Address(text),) for text in call.file.texts(name)] if name else []


FLASK: Final = Framework(
    name="Flask",
    styles=(_STYLE,),
    recognisers=(
        Recogniser(
            family="python",
            signs=(b"flask", b"quart"),
            pattern=rb"(?:Flask|Quart|Blueprint|Api)\(",
            kinds=(ROUTE,),
            read=_routers,
        ),
        Recogniser(
            family="python",
            signs=(b".route(", b".add_url_rule(", b".register_blueprint(", b".add_resource("),
            kinds=(ROUTE,),
            read=_routes,
        ),
        Recogniser(
            family="python",
            signs=(b"view_func", b".as_view("),
            pattern=rb"""view_func ?=|\.as_view\(\s*+["']""",
            kinds=(ROUTE,),
            read=_handed_routes,
        ),
        Recogniser(
            family="python",
            signs=(b"url_for(", b"url_path_for("),
            kinds=(ROUTE_NAME, RELAY),
            read=_names,
            texts=dict.fromkeys(_LINKING, _address),
        ),
    ),
)
