"""The routes of Express, and of Koa, Fastify and Hono, which are written in much the same way."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr, either
from graphd.facts.wires import ROUTE, Mount, Place, Route, Router, Text
from graphd.frameworks.framework import Framework
from graphd.frameworks.javascript import code
from graphd.frameworks.javascript.code import FAMILY, VERBS
from graphd.frameworks.routing.styles import REST, SEGMENT, Parameter, PathStyle, Piece, as_regex, with_parameters
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_PARAMETER: Final = r":(\w+)(?:\(((?:[^()]|\([^()]*\))*)\)|\{((?:[^{}]|\{[\d,]+\})*)\})?([?*+]?)|\*(\w*)|\(\.\*\)"
_OPTIONAL_PART: Final = re.compile(r"\{([/.*:][^{}]*)\}(?![^()]{0,300}+\))")


def _parameter(match: re.Match[str]) -> Parameter:
    if not match[1]:
        return Parameter(match[5] or "rest", REST)
    regex = REST if match[4] in ("*", "+") else (match[2] or match[3] or SEGMENT).removeprefix("^").removesuffix("$")
    return Parameter(match[1], regex, is_optional=match[4] in ("?", "*"))


def read_path(path: str) -> Piece:
    """As path-to-regexp does in any of its versions. The later ones put an optional part in braces."""
    path = re.sub(r"(:\w+)\{(?=[/.]:|/\*)", r"\1\n{", path)  # so that the braces are not read as its pattern
    pieces = [with_parameters(_PARAMETER, _parameter)(part.rstrip("\n")) for part in _parts(path)]
    regex = "".join(f"(?:{one.regex})?" if position % 2 else one.regex for position, one in enumerate(pieces))
    return Piece(regex, "".join(one.shown for one in pieces))


def _parts(path: str) -> list[str]:
    """Every second one is optional."""
    return [path] if re.search(r":\w+\{", path) else _OPTIONAL_PART.split(path)


_EXPRESS: Final = PathStyle(name="express", read=read_path, first_wins=True, adds_slashes=True, last_slash="ignored")
_FASTIFY: Final = replace(_EXPRESS, name="fastify", first_wins=False)
_REGEX: Final = replace(_EXPRESS, name="express regex", read=as_regex, adds_slashes=False, family="express")

_PACKAGES: Final = (b"express", b"koa", b"fastify", b"hono")
_APPLICATIONS: Final = {
    **dict.fromkeys(("express", "koa"), _EXPRESS),
    **dict.fromkeys(("fastify", "fastify.fastify", "fastify.Fastify"), _FASTIFY),
}
_ROUTERS: Final = (
    *("express.Router", "express-promise-router", "@koa/router", "@koa/router.Router", "koa-router"),
    *("hono.Hono", "hono/tiny.Hono", "hono/quick.Hono"),
)
_ADDING: Final = (*VERBS, "del", "all")
_CHAINED: Final = frozenset({*_ADDING, "use", "route", "on", "register", "prefix", "basePath", "withTypeProvider"})
_MAKER: Final = re.compile(rb"\b\w*(?:[Ee]xpress|Router|router|[Kk]oa|[Ff]astify|Hono)\b['\"]?")
_ROUTER_NAME: Final = re.compile(r"app|router|fastify|server|instance|application")
_WRAPPER: Final = re.compile(r"async|catch|wrap|safe|^try|^with|^handle$|^fp$|^fastifyPlugin$", re.IGNORECASE)
_MAX_WRAPPERS: Final = 4


def _routers(reading: "Reading") -> None:
    names = {match.decode().strip("'\"") for match in _MAKER.findall(reading.source)}
    loads = [load.outer for load in reading.calls("require") if load.outer and load.outer.receiver is load]
    made = []
    for call in (*reading.calls(*sorted(names)), *loads) if names else ():
        origin = code.origin(call) if call.is_call else ""
        if origin in _APPLICATIONS or origin in _ROUTERS:
            style, prefix = _APPLICATIONS.get(origin, _EXPRESS), code.entries(call.argument(0)).get("prefix")
            reading.add(call, Router(_router(call), style.name, reading.text(prefix), is_root=origin in _APPLICATIONS))
            made.append(call)
    _handed_on(reading, made)
    for call in reading.calls("prefix", "basePath"):
        if call.receiver and len(call.arguments) == 1:
            reading.add(call, Router(_router(call), _EXPRESS.name, reading.text(call.arguments[0])))


def _router(term: "Term") -> Place:
    """The calls of a chain all give the router that it starts with."""
    start = code.end_of_steps(term.value if term.value.is_call else term, _earlier_call)
    return code.place(code.end_of_steps(start, _later_call))


def _earlier_call(term: "Term") -> "Term | None":
    receiver = term.receiver if term.is_call and term.name in _CHAINED else None
    return receiver.value if receiver and receiver.value.is_call else receiver


def _later_call(term: "Term") -> "Term | None":
    member = term.outer if term.is_call else None
    return member.outer if member and member.receiver is term and member.name in _CHAINED else None


def _earlier_verb(term: "Term") -> "Term | None":
    return term.receiver.value if term.is_call and term.name in _ADDING and term.receiver else None


def _handed_on(reading: "Reading", routers: "Collection[Term]") -> None:
    """A function that is passed one of them adds to it."""
    places, names = set(map(_router, routers)), {re.escape(_variable_of(router).encode()) for router in routers}
    passed = re.compile(rb"(?<![\w$.])(?:%b)(?=\s*[,)])" % b"|".join(names))
    for use in reading.terms_matching(passed) if routers else ():
        call = use.outer
        if call is None or not call.is_call or use not in call.arguments or call.name in _CHAINED:
            continue
        own = next((place for place in (_router(use), _router(use.assigned)) if place in places), None)
        if own is not None and (callee := code.target(call)) is not None:
            reading.add(call, Mount(own, callee))


def _variable_of(router: "Term") -> str:
    if not router.is_call:
        return router.code
    holder = next((term for term in router.ancestors() if not term.name), None)
    is_bound = holder is not None and holder.node.type in ("variable_declarator", "assignment_expression")
    return router.file.term(holder.node.named_children[0]).code if holder and is_bound else "\0"


def _routes(reading: "Reading") -> None:
    passed: dict[Place, Term] = {}
    for call in reading.calls(*_ADDING, "route", "on", "use", "register"):
        if call.receiver is None:
            continue
        for arguments in code.unrolled(call.arguments) if call.arguments else ():
            if call.name in ("use", "register") or (call.name == "route" and len(arguments) == 2):
                _mount(reading, call, arguments)
            elif call.name == "route":
                _described(reading, call, code.entries(arguments[0]))
            elif call.name == "on" and len(arguments) > 2:
                _add(reading, call, arguments[1], arguments[2:], arguments[0].literals())
            elif call.name != "on" and (path := _path_of(call, arguments)):
                _add(reading, call, path, [one for one in arguments if one is not path], [call.name])
        if _is_a_routers_parameter(call.receiver):
            passed.setdefault(_router(call), call.receiver)
    _handed_on(reading, passed.values())


def _path_of(call: "Term", arguments: "list[Term]") -> "Term | None":
    """Its own, or the one that its chain has from `route(path)`. Koa's routes may have a name ahead of it."""
    start = code.end_of_steps(call, _earlier_verb)
    if start.is_call and start.name == "route" and len(start.arguments) == 1:
        return start.arguments[0]
    has_a_name = len(arguments) > 2 and arguments[1].literal is not None
    return arguments[has_a_name] if len(arguments) > 1 else None


def _described(reading: "Reading", call: "Term", route: "dict[str, Term]") -> None:
    if (path := route.get("url") or route.get("path")) and "handler" in route and "method" in route:
        _add(reading, call, path, [route["handler"]], route["method"].literals())


def _add(reading: "Reading", call: "Term", paths: "Term", chain: "list[Term]", verbs: list[str]) -> None:
    """`chain` has the middleware and then the handler."""
    chain = [item for one in chain for item in _listed(one)]
    *middleware, handler = [code.entries(one).get("handler", one) if code.is_object(one) else one for one in chain]
    if not (handler.is_function or handler.name or handler.is_call):
        return
    ahead = [target for one in middleware if one.name and (target := code.target(_unwrapped(one))) is not None]
    subject, shared = _subject(handler), either(*ahead) if ahead else None
    methods = tuple("DELETE" if verb == "del" else verb.upper() for verb in verbs if verb.lower() != "all")
    assert call.receiver is not None
    # Who passes the router may not be known, as when a folder's files are loaded in a loop.
    is_sure = _is_a_routers_parameter(call.receiver)
    style = (_FASTIFY if b"astify" in reading.source else _EXPRESS).name if is_sure else ""
    for path in paths.items():
        if pattern := path.node.child_by_field_name("pattern"):
            regex = reading.term(pattern).code.replace("\\/", "/")
            reading.add(path, Route(_router(call), (regex,), subject, methods, style=_REGEX.name), call)
        for text in filter(_is_a_path, reading.texts(path)):
            own = () if text == ("/",) else text
            reading.add(path, Route(_router(call), own, subject, methods, style=style, middleware=shared), call)


def _listed(term: "Term") -> "list[Term]":
    return (term.assigned.node.type == "array" and term.assigned.items()) or [term]


def _is_a_routers_parameter(receiver: "Term") -> bool:
    return code.parameter_position(receiver) is not None and _ROUTER_NAME.fullmatch(receiver.name) is not None


def _is_a_path(text: Text) -> bool:
    return text != (None,) and (not text or not isinstance(text[0], str) or text[0].startswith(("/", "*")))


def _unwrapped(term: "Term") -> "Term":
    """What is bound, or wrapped so that its errors are caught."""
    for _ in range(_MAX_WRAPPERS):
        term = term.value
        if not term.is_call or not term.arguments:
            break
        if term.name == "bind" and term.receiver:
            term = term.receiver
        elif term.arguments[-1].is_function or _WRAPPER.search(term.name):
            term = term.arguments[-1 if term.arguments[-1].is_function else 0]
        else:
            break
    return term


def _subject(handler: "Term") -> Expr:
    inner = _unwrapped(handler)
    found = inner.subject if inner.is_function else code.target(inner)
    return Defined(handler.holder) if found is None else found


def _mount(reading: "Reading", call: "Term", arguments: "list[Term]") -> None:
    first, *others = arguments
    if call.name == "register":
        prefixes, children = [code.entries(others[0]).get("prefix") if others else None], [first]
    elif others and not first.is_function and _may_be_a_prefix(reading, first):
        prefixes, children = [*first.items()], [item for other in others for item in other.items()]
    else:
        prefixes, children = [None], [item for argument in arguments for item in argument.items()]
    for child in map(_unwrapped, children):
        if child.is_call and child.name in ("routes", "middleware") and child.receiver:  # as Koa's routers are passed
            child = child.receiver
        is_a_plugin = child.is_function and call.name == "register"
        if (child.name or child.is_call or is_a_plugin) and (inner := _router(child)) is not None:
            for text in (text for prefix in prefixes for text in reading.texts(prefix)):
                reading.add(call.argument(0) or call, Mount(_router(call), inner, text), call)


def _may_be_a_prefix(reading: "Reading", argument: "Term") -> bool:
    """A name from another file may as well be a middleware's, so it has to sound like one."""
    if any(isinstance(piece, str) for item in argument.items() for piece in reading.text(item.assigned)):
        return True
    is_in_capitals = argument.name.isupper() or (argument.receiver and argument.receiver.name.isupper())
    return not argument.is_call and bool(is_in_capitals or re.search(r"(?i)path|prefix|base|url|root", argument.code))


EXPRESS: Final = Framework(
    name="Express, Koa, Fastify and Hono",
    styles=(_EXPRESS, _FASTIFY, _REGEX),
    recognisers=(
        Recogniser(
            family=FAMILY,
            signs=_PACKAGES,
            pattern=tuple(rb"""%b(?:[/-][\w-]+)?['"]""" % name for name in _PACKAGES),
            kinds=(ROUTE,),
            read=_routers,
        ),
        # A file may get its router from its own project, and never name the framework.
        Recogniser(
            family=FAMILY,
            signs=code.method_signs(*_ADDING, "route", "use", "register", "on"),
            pattern=rb"""\.(?=[adghopru])(?:(?:%b|del|all)(?:<[^()]{1,200}>)?\(\s*+(?:['"`][/*]|/\^|\[\s*['"]/"""
            rb"""|(?:[\w.]++|`[^`\n]{1,200}`),)|route\(|use\(\s*+(?:['"`]/|[\w.]++[,)]|require)"""
            rb"""|(?=use\(|register\(|on\(|get\()(?:(?<=app\.)|(?<=outer\.)|(?<=server\.)|(?<=astify\.)))"""
            % "|".join(VERBS).encode(),
            kinds=(ROUTE,),
            read=_routes,
        ),
    ),
)
