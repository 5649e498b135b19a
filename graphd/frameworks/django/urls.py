"""URL patterns, and the code that makes a URL from a pattern's name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr, Import, Member, Name
from graphd.facts.wires import ROUTE, Address, Ask, Mount, Place, Route, Router, Text
from graphd.frameworks.routing.names import ROUTE_NAME
from graphd.frameworks.routing.styles import SEGMENT, Parameter, PathStyle, as_regex, with_parameters
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_CONVERTERS: Final = {"int": "[0-9]+", "slug": "[-a-zA-Z0-9_]+", "uuid": "[0-9a-f-]{36}", "path": ".+"}
_PATH: Final = PathStyle(
    name="django",
    read=with_parameters(
        r"<(?:([^>:]+):)?([^>]+)>", lambda found: Parameter(found[2], _CONVERTERS.get(found[1], SEGMENT))
    ),
    first_wins=True,
    last_slash="appended",
)
_REGEX: Final = replace(_PATH, name="django regex", read=as_regex, family=_PATH.name)
STYLES: Final = (_PATH, _REGEX)
_PATTERNS: Final = "urlpatterns"
_REVERSING: Final = ("reverse", "reverse_lazy")


def _patterns(reading: "Reading") -> None:
    for call in reading.calls("path", "re_path", "url"):
        path, view = call.argument(0, "route", "regex"), call.argument(1, "view")
        if not (path and view and call.origin.startswith("django.")):
            continue
        style, router = (_PATH if call.origin.endswith(".path") else _REGEX).name, _list_around(call)
        for text in reading.texts(path):
            if view.name == "include" or view.is_list:
                children, namespace = _included(reading, view)
                for child in children:
                    reading.add(path, Mount(router, child, text, style, namespace))
            else:
                name = reading.text(call.argument(3, "name"))
                reading.add(path, Route(router, text, _view(view), (), name, style), call)


def _lists(reading: "Reading") -> None:
    """`urlpatterns` is a module's list. Another list, or the `urls` of a router, may be added to it as it is."""
    namespace = next((reading.text(value) for _, value in reading.bindings("app_name")), ())
    for name, value in reading.bindings(_PATTERNS):
        if name.function is None:
            reading.add(name, Router(Name(_PATTERNS), _PATH.name, namespace=namespace))
            for item in value.items():
                if item.name and item.name != _PATTERNS and not item.origin.startswith("django."):
                    reading.add(item, Mount(Name(_PATTERNS), _patterns_of(item)))


def _list_around(call: "Term") -> Place:
    """The included list that a pattern is in, else the variable or the function that has it."""
    inner = call
    for outer in call.ancestors():
        if outer.name in ("include", "path", "re_path", "url") and outer.is_call and inner is not call:
            return inner.place
        if outer.is_function:
            return outer.place
        inner = outer if outer.is_list and inner is call else inner
    outermost = [call, *call.ancestors()][-1]
    named = outermost.code.split(None, 1)[0].partition(".")[0].rstrip("+=:")  # `urlpatterns += ...` defines nothing
    return Name(named) if named.isidentifier() else Defined(call.holder)


def _included(reading: "Reading", call: "Term") -> tuple[Sequence[Place], Text]:
    """The lists that `include` stands for, and their namespace."""
    given, namespace = call if call.is_list else call.argument(0, "arg"), call.argument(1, "namespace")
    if given is not None and given.is_list and len(given.arguments) > 1 and not given.arguments[1].is_call:
        given, namespace = given.arguments[0], namespace or given.arguments[1]
    if given is None:
        return [], ()
    if module := given.literal:
        return [Member(Import(module), _PATTERNS)], reading.text(namespace)
    of_a_module = [Member(given.target, _PATTERNS)] if given.target and not given.is_call else []
    return [_patterns_of(given), *of_a_module], reading.text(namespace)


def _patterns_of(term: "Term") -> Place:
    return term.receiver.place if term.name == "urls" and term.receiver and term.receiver.given else term.place


def _view(term: "Term") -> Expr:
    return next(filter(None, _views_in(term.value)), None)


def _views_in(term: "Term") -> Iterator[Expr]:
    """A view may be inside any number of decorators that are called by hand."""
    if term.name == "as_view" and term.receiver:
        yield term.receiver.target
    elif term.is_call:
        for argument in term.arguments:
            yield from _views_in(argument.value)
    else:
        yield term.subject


def _roots(reading: "Reading") -> None:
    for name, value in reading.bindings("ROOT_URLCONF"):
        if module := value.literal:
            reading.add(name, Router(Member(Import(module), _PATTERNS), _PATH.name, is_root=True))


def _names(reading: "Reading") -> None:
    for call in reading.calls(*_REVERSING, "redirect", "resolve_url"):
        name = call.argument(0, "viewname", "to")
        if name and call.origin.startswith(("django.", "rest_framework.")) and not name.value.is_call:
            for text in reading.texts(name):
                reading.add(name, Ask(ROUTE_NAME, text))


def _address(call: "Term") -> Sequence[Text]:
    name = call.argument(0, "viewname")
    literal = name.value.literal if name and call.origin else None
    return [(Address((literal,)),)] if literal else []


RECOGNISERS: Final = (
    Recogniser(
        family="python",
        signs=(b"django.urls", b"django.conf.urls"),
        pattern=rb"[\s\[(](?:(?:re_|urls\.)?path|url)\(",
        kinds=(ROUTE,),
        read=_patterns,
    ),
    Recogniser(family="python", signs=(_PATTERNS.encode(),), kinds=(ROUTE,), read=_lists),
    Recogniser(family="python", signs=(b"ROOT_URLCONF",), kinds=(ROUTE,), read=_roots),
    Recogniser(
        family="python",
        signs=(b"django.urls", b"django.shortcuts", b"rest_framework.reverse"),
        pattern=rb"re(?:verse|direct|solve_url)",
        kinds=(ROUTE_NAME,),
        read=_names,
        texts=dict.fromkeys(_REVERSING, _address),
    ),
)
