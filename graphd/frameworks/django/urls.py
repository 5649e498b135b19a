"""URL patterns, and the code that makes a URL from a pattern's name."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr, Import, InstanceOf, Member, Name, either, member_of
from graphd.facts.sites import CallShape
from graphd.facts.wires import (
    RELAY,
    ROUTE,
    ROUTED_TEMPLATE,
    Address,
    Ask,
    Local,
    Mount,
    Offer,
    Place,
    Route,
    Router,
    Setting,
    Text,
)
from graphd.frameworks.django.paths import CONVERTER, PATH, REGEX
from graphd.frameworks.dotted_paths import use_module
from graphd.frameworks.routing.names import ROUTE_NAME
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_PATTERNS: Final = "urlpatterns"
_REVERSING: Final = ("reverse", "reverse_lazy")
_OF_A_REDIRECT: Final = ("to", "permanent", "preserve_request")
_HOLDING: Final = ("include", "path", "re_path", "url")
_NAMING: Final = ("LOGIN_URL", "LOGIN_REDIRECT_URL", "LOGOUT_REDIRECT_URL", "pattern_name", "view_name")
_TRANSLATED: Final = "i18n_patterns"
_LANGUAGE: Final = "(?P<language>[a-z]{2,3}(?:-[a-zA-Z]{2,4})?)/"
_WRAPPING: Final = re.compile(rb"(?:include|i18n_patterns)\([\s(*]*urlpatterns\b")
_NAME: Final = re.compile(rb"\w+(?=[\s.+=:])")
_OWN_PATTERNS: Final = "get_urls"


def _patterns(reading: "Reading") -> None:
    for call in reading.calls("path", "re_path", "url"):
        path, view = call.argument(0, "route", "regex"), call.argument(1, "view")
        if not (path and view and call.origin.startswith("django.")):
            continue
        style, router = (PATH if call.origin.endswith(".path") else REGEX).name, _list_around(reading, call)
        name = reading.text(call.argument(3, "name"))
        # A path may be marked for translation.
        for text in reading.texts(path.argument(0) if path.name in ("_", "gettext_lazy") and path.is_call else path):
            if view.name in ("include", "urls") or view.is_list:
                children, namespace = _included(reading, view)
                for child in children:
                    reading.add(path, Mount(router, child, text, style, namespace))
            else:
                template = _template(reading, view)
                for handler, verbs, method in _handlers(reading, view):
                    route = Route(router, text, handler, verbs, name, style, method, template=template)
                    reading.add(path, route, call)
        if (function := call.function) and (base := _admin_base(reading, function)):
            # A model's patterns go under the names of its application and of itself.
            prefix = () if base.endswith("Site") else (None, "/")
            reading.add(call, Router(function.place, PATH.name, prefix, ("admin",)))


def _admin_base(reading: "Reading", function: "Term") -> str:
    """If it is the `get_urls` of a class of the admin site, the origin of that class's base."""
    if (index := function.definition) is None or reading.facts[index].name != _OWN_PATTERNS:
        return ""
    bases = reading.facts[reading.facts[index].parent].detail.bases
    origins = (reading.origin_of(base.type) for base in bases if isinstance(base, InstanceOf))
    return next((origin for origin in origins if origin.endswith(("Admin", "AdminSite"))), "")


def _module_list(reading: "Reading", at: "Term") -> Place:
    """`urlpatterns`, as the list that it is at some code. A later statement may put that list inside a new one."""
    for name, value in _wrappings(reading):
        if at.node.start_byte < name.node.start_byte or (
            at.code == _PATTERNS and at.node.end_byte <= value.node.end_byte
        ):
            return _group(value)
    return Name(_PATTERNS)


@lru_cache(maxsize=1)  # it is asked for each of a file's patterns
def _wrappings(reading: "Reading") -> "list[tuple[Term, Term]]":
    """One under a condition adds a prefix that settings may or may not add, and is left out."""
    if not _WRAPPING.search(reading.source):
        return []
    bindings = [(name, value) for name, value in reading.bindings(_PATTERNS) if not name.node.start_point.column]
    return [(name, value) for name, value in bindings if _WRAPPING.search(value.code.encode())]


def _translated(reading: "Reading") -> None:
    for call in reading.calls(_TRANSLATED):
        default = call.argument(None, "prefix_default_language")
        for prefix in (_LANGUAGE, *([""] if default and default.code == "False" else [])):
            reading.add(call, Mount(_list_around(reading, call), _group(call), (prefix,), REGEX.name))
        for item in call.arguments:
            _add_to(reading, _group(call), item)


def _group(call: "Term") -> Place:
    return Local(call.file.number(call.node))


def _converters(reading: "Reading") -> None:
    for call in reading.calls("register_converter"):
        if (converter := call.argument(0, "converter")) and converter.target:
            name = reading.text(call.argument(1, "type_name"))
            reading.add(call, Setting(CONVERTER, name, Member(converter.target, "regex")))


def _lists(reading: "Reading") -> None:
    """`urlpatterns` is a module's list. Another list, or the `urls` of a router, may be added to it as it is."""
    namespace = next((reading.text(value) for _, value in reading.bindings("app_name")), ())
    for name, value in reading.bindings(_PATTERNS):
        if name.function is None:
            reading.add(name, Router(Name(_PATTERNS), PATH.name, namespace=namespace))
            _add_to(reading, _module_list(reading, value), value)
    for call in reading.calls("extend"):
        if call.receiver and call.receiver.name == _PATTERNS and call.arguments:
            _add_to(reading, _module_list(reading, call), call.arguments[0])


def _add_to(reading: "Reading", router: Place, lists: "Term") -> None:
    for item in lists.items():
        if item.name == "format_suffix_patterns" and item.arguments:
            _add_to(reading, router, item.arguments[0])
        elif item.code == _PATTERNS:
            reading.add(item, Mount(router, _module_list(reading, item)))
        elif item.name and not item.origin.startswith("django."):
            for child in _patterns_of(item):
                reading.add(item, Mount(router, child))


def _list_around(reading: "Reading", call: "Term") -> Place:
    """The included list that a pattern is in, else the variable or the function that has it."""
    inner = call
    for outer in call.ancestors():
        if outer.name == _TRANSLATED and outer.is_call:
            return _group(outer)
        if outer.name in _HOLDING and outer.is_call and inner is not call:
            return inner.place
        if outer.is_function:
            return outer.place
        inner = outer if outer.is_list and inner is call else inner
    outermost = [call, *call.ancestors()][-1]
    first = _NAME.match(reading.source, outermost.node.start_byte)  # `urlpatterns += ...` defines nothing
    named = first[0].decode() if first else ""
    if named == _PATTERNS:
        return _module_list(reading, call)
    return Name(named) if named.isidentifier() else Defined(call.holder)


def _included(reading: "Reading", call: "Term") -> tuple[Sequence[Place], Text]:
    """The lists that `include` stands for, and their namespace."""
    given, namespace = call if not call.is_call else call.argument(0, "arg"), call.argument(1, "namespace")
    if given is not None and given.is_list and len(given.arguments) > 1 and not given.arguments[1].is_call:
        given, namespace = given.arguments[0], namespace or given.arguments[-1]
    if given is None:
        return [], ()
    if module := given.literal:
        use_module(reading, given)
        return [Member(Import(module), _PATTERNS)], reading.text(namespace)
    if given.code == _PATTERNS and given.function is None:
        return [_module_list(reading, given)], reading.text(namespace)
    of_a_module = [Member(given.target, _PATTERNS)] if given.target and not given.is_call else []
    return [*_patterns_of(given), *of_a_module], reading.text(namespace)


def _patterns_of(term: "Term") -> list[Place]:
    """`x.urls` is a module, a property, a router's routes, or what a site's `get_urls` gives."""
    if term.name not in ("urls", _OWN_PATTERNS) or term.receiver is None:
        return [term.place]
    return [term.place, term.receiver.place, member_of(term.receiver.target, _OWN_PATTERNS)]


def _handlers(reading: "Reading", view: "Term") -> Iterator[tuple[Expr, tuple[str, ...], str]]:
    """Each with its verbs and its method. A view set is told which method serves which verb."""
    found = next(_views_in(view.assigned if view.assigned.is_call else view.value), None)
    if found is None or found.name != "as_view" or found.receiver is None:
        yield found.subject if found else None, (), ""
        return
    owner, actions = found.receiver.target, found.argument(0, "actions")
    if not (actions and actions.assigned.keywords):
        yield owner, (), ""
    for verb, action in actions.assigned.keywords.items() if actions else ():
        method = action.literal or ""
        if owner and method.isidentifier() and method in action.code:
            reading.use(action, method, Member(owner, method), offset=action.code.index(method))
        yield either(owner, member_of(owner, method)), (verb.upper(),), method


def _template(reading: "Reading", view: "Term") -> Text:
    """Of `TemplateView.as_view(template_name=...)`."""
    found = next(_views_in(view.assigned if view.assigned.is_call else view.value), None)
    name = found.argument(None, "template_name") if found and found.name == "as_view" else None
    if name is not None:
        reading.add(name, Offer(ROUTED_TEMPLATE, None, reading.text(name)))
    return reading.text(name)


def _views_in(term: "Term") -> "Iterator[Term]":
    """A view may be inside any number of decorators that are called by hand, or be made by a call."""
    if term.is_call and term.name != "as_view":
        for argument in term.arguments:
            yield from _views_in(argument.value)
    if term.name == "as_view" or term.subject is not None:
        yield term


def _roots(reading: "Reading") -> None:
    for name, value in reading.bindings("ROOT_URLCONF"):
        if module := value.literal:
            reading.add(name, Router(Member(Import(module), _PATTERNS), PATH.name, is_root=True))


def _names(reading: "Reading") -> None:
    for call in reading.calls(*_REVERSING, "redirect", "resolve_url"):
        name = call.argument(0, "viewname", "to")
        if name and call.origin.startswith(("django.", "rest_framework.")) and not name.value.is_call:
            for text in reading.texts(name):
                reading.relay(name, Ask(ROUTE_NAME, text, shape=_filling(call, name)))


def _filling(call: "Term", name: "Term") -> CallShape | None:
    """What a call gives the route's parameters, if all of that is written out."""
    if call.name in _REVERSING:
        holders = list(filter(None, (call.argument(2, "args"), call.argument(3, "kwargs"))))
        is_written_out = all(holder.is_list for holder in holders)
        values = [value for holder in holders for value in holder.arguments]
        keywords = [keyword for holder in holders for keyword in holder.keywords]
    else:
        is_written_out, values = True, [value for value in call.arguments if value is not name]
        keywords = [keyword for keyword in call.keywords if keyword not in _OF_A_REDIRECT]
    is_spread = "*" in call.code
    return CallShape(len(values), tuple(keywords)) if is_written_out and not is_spread else None


def _named_in_settings(reading: "Reading") -> None:
    """Most of these may be paths too, and then find nothing."""
    for _, value in reading.bindings(*_NAMING):
        if value.literal:
            reading.add(value, Ask(ROUTE_NAME, (value.literal,)))


def _address(call: "Term") -> Sequence[Text]:
    name = call.argument(0, "viewname")
    return [(Address(text),) for text in call.file.texts(name)] if name and call.origin else []


RECOGNISERS: Final = (
    Recogniser(
        family="python",
        signs=(b"django.urls", b"django.conf.urls"),
        pattern=rb"[\s\[(](?:(?:re_|urls\.)?path|url)\(",
        kinds=(ROUTE, ROUTED_TEMPLATE),
        read=_patterns,
    ),
    Recogniser(family="python", signs=(_PATTERNS.encode(),), kinds=(ROUTE,), read=_lists),
    Recogniser(family="python", signs=(b"i18n_patterns(",), kinds=(ROUTE,), read=_translated),
    Recogniser(family="python", signs=(b"register_converter(",), kinds=(ROUTE,), read=_converters),
    Recogniser(
        family="python",
        signs=(b"LOGIN_", b"LOGOUT_", b"pattern_name", b"view_name"),
        pattern=rb"""(?:%b) *= *["']""" % "|".join(_NAMING).encode(),
        kinds=(ROUTE_NAME,),
        read=_named_in_settings,
    ),
    Recogniser(family="python", signs=(b"ROOT_URLCONF",), kinds=(ROUTE,), read=_roots),
    Recogniser(
        family="python",
        signs=(b"django.urls", b"import urls", b"django.shortcuts", b"rest_framework.reverse"),
        pattern=rb"re(?:verse|direct|solve_url)",
        kinds=(ROUTE_NAME, RELAY),
        read=_names,
        texts=dict.fromkeys(_REVERSING, _address),
    ),
)
