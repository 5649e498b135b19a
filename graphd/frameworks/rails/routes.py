"""The routes that `routes.draw` makes: their paths, their names and their actions."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Lookup, Name
from graphd.facts.wires import Route, Router
from graphd.frameworks.rails.inflection import camelised, plural, singular
from graphd.frameworks.routing.styles import SEGMENT, Parameter, PathStyle, Piece, with_parameters
from graphd.languages.ruby.vocabulary import CONSTANT, OPENINGS

if TYPE_CHECKING:
    from tree_sitter import Node

    from graphd.facts.wires import Place
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

ACTION: Final = "action"
"""The way of a `Lookup` for a controller's action."""
VERBS: Final = ("get", "post", "put", "patch", "delete", "head", "options")
ACTIONS: Final = {
    "index": ("GET",),
    "create": ("POST",),
    "new": ("GET",),
    "edit": ("GET",),
    "show": ("GET",),
    "update": ("PATCH", "PUT"),
    "destroy": ("DELETE",),
}
_MAX_CALLS: Final = 20_000
"""Concerns that take in one another can double at every level."""

_read_part: Final = with_parameters(
    r"([:*])(\w+)", lambda match: Parameter(match[2], SEGMENT if match[1] == ":" else ".+")
)


def _read_path(path: str) -> Piece:
    """What stands in brackets may be left out, and a format such as `.json` may follow."""
    parts = re.split(r"([()])", path)
    pieces = [Piece({"(": "(?:", ")": ")?"}[part], part) if part in ("(", ")") else _read_part(part) for part in parts]
    depths = list(accumulate((part == "(") - (part == ")") for part in parts))
    if depths[-1] or min(depths) < 0:
        pieces = [_read_part(path)]
    ending = r"(?:\.\w+)?" if path.strip("/") else ""
    return Piece("".join(piece.regex for piece in pieces) + ending, "".join(piece.shown for piece in pieces))


STYLE: Final = PathStyle(name="rails", read=_read_path, first_wins=True, last_slash="ignored")


@dataclass(frozen=True)
class _Resource:
    collection: str
    member: str
    nested: str
    """These three are paths."""
    one: str
    many: str
    """And these are the names of routes, with those of the scopes around."""


@dataclass(frozen=True)
class _Scope:
    """What the blocks around a route put ahead of its path, its controller and its name."""

    path: str = ""
    module: str = ""
    name: str = ""
    controller: str = ""
    resource: _Resource | None = None
    on: str = ""
    """`member` or `collection`."""
    shallow_in: "_Scope | None" = None
    """The scope outside all resources, where the members of shallow ones go."""
    is_shallow: bool = False


def _joined(separator: str, *parts: str) -> str:
    return separator.join(filter(None, (part.strip("/") for part in parts))).replace("/(/", "(/")


def _option(call: "Term", name: str, default: str = "") -> str:
    value = call.keywords.get(name)
    return default if value is None else value.literal or ""


class _Drawing:
    def __init__(self, reading: "Reading", router: "Place") -> None:
        self._reading, self._router = reading, router
        self._concerns: dict[str, Node] = {}
        self._calls_left = _MAX_CALLS

    def read(self, node: "Node | None", scope: _Scope) -> None:
        for part in () if node is None else node.named_children:
            call = self._reading.term(part)
            if call.is_call and call.receiver is None and self._calls_left:
                self._calls_left -= 1
                self._call(call, part.child_by_field_name("block"), scope)
            elif part.type not in ("class", "module", "method") and self._calls_left:
                self.read(part, scope)

    def _call(self, call: "Term", block: "Node | None", scope: _Scope) -> None:
        names = [name for argument in call.arguments for name in argument.literals()]
        first = names[0] if names else ""
        if call.name in (*VERBS, "match", "root"):
            self._route(call, first, scope)
        elif call.name in ("resources", "resource"):
            for name in names:
                self._resource(call, name, block, scope)
        elif call.name in ("namespace", "scope"):
            self.read(block, _inner(call, first, scope))
        elif call.name in ("member", "collection"):
            self.read(block, replace(scope, on=call.name))
        elif call.name == "concern" and block is not None:
            self._concerns[first] = block
        elif call.name == "concerns":
            self._take_in(names, scope)
        else:
            is_shallow = scope.is_shallow or call.name == "shallow"
            self.read(
                block,
                replace(scope, controller=first)
                if call.name == "controller"
                else replace(scope, is_shallow=is_shallow),
            )

    def _take_in(self, concerns: list[str], scope: _Scope) -> None:
        for name in concerns:
            if (block := self._concerns.pop(name, None)) is not None:  # so that it cannot take itself in
                self.read(block, scope)
                self._concerns[name] = block

    def _route(self, call: "Term", path: str, scope: _Scope) -> None:
        target = _option(call, "to")
        if call.name == "root":
            path, target = "", target or path
        elif not call.arguments and call.keywords:  # `get "/a" => "users#show"`
            path = next(iter(call.keywords))
            target = _option(call, path)
        elif not path:
            return
        is_plain = re.fullmatch(r"[\w/-]+", path) is not None
        word = path.strip("/").replace("-", "_") if is_plain else ""
        if not target and call.arguments and "to" not in call.keywords:  # `get "photos/search"` names its action
            target = "#".join(word.rsplit("/", 1))
        controller, _, action = target.rpartition("#")
        controller = controller or _option(call, "controller", scope.controller)
        name = _option(call, "as", "root" if call.name == "root" else word.replace("/", "_"))
        on, resource = _option(call, "on", scope.on), scope.resource
        if resource is not None and on:
            start, outer = (resource.member, resource.one) if on == "member" else (resource.collection, resource.many)
            path, name = _joined("/", start, path), name and _joined("_", name, outer)
        else:
            path, name = _joined("/", scope.path, path), name and _joined("_", scope.name, name)
        given = (
            call.keywords["via"].literals() if "via" in call.keywords else ["get" if call.name == "root" else call.name]
        )
        verbs = tuple([verb.upper() for verb in given if verb in VERBS])
        self._add(call, path, verbs, name, scope.module, controller, _option(call, "action", action))

    def _resource(self, call: "Term", word: str, block: "Node | None", scope: _Scope) -> None:
        is_one, called = call.name == "resource", _option(call, "as", word)
        controller = _option(call, "controller", plural(word) if is_one else word)
        is_shallow = scope.is_shallow or "shallow" in call.keywords
        home = scope.shallow_in if is_shallow and scope.shallow_in and not is_one else scope
        segment, key, one = (
            _option(call, "path", word),
            _option(call, "param", "id"),
            called if is_one else singular(called),
        )
        collection, start = _joined("/", scope.path, segment), _joined("/", home.path, segment)
        resource = _Resource(
            collection=collection,
            member=collection if is_one else f"{start}/:{key}",
            nested=collection if is_one else f"{start}/:{one}_{key}",
            one=_joined("_", home.name, one),
            many=_joined("_", scope.name, called, "index" if one == called and not is_one else ""),
        )
        module = _joined("/", scope.module, _option(call, "module"))
        inner = _Scope(
            resource.nested, module, resource.one, controller, resource, "", scope.shallow_in or scope, is_shallow
        )
        self.read(block, inner)
        self._take_in(call.keywords["concerns"].literals() if "concerns" in call.keywords else [], inner)
        places = {
            "index": (collection, resource.many),
            "create": (collection, resource.many),
            "new": (f"{collection}/new", _joined("_", "new", scope.name, one)),
            "edit": (f"{resource.member}/edit", f"edit_{resource.one}"),
        }
        only = call.keywords["only"].literals() if "only" in call.keywords else ACTIONS
        left_out = [*(call.keywords["except"].literals() if "except" in call.keywords else ()), "index" * is_one]
        for action, verbs in ACTIONS.items():
            if action in only and action not in left_out:
                path, name = places.get(action, (resource.member, resource.one))
                self._add(call, path, verbs, name, module, controller, action)

    def _add(
        self, call: "Term", path: str, verbs: tuple[str, ...], name: str, module: str, controller: str, action: str
    ) -> None:
        subject = None
        if controller and action:
            first, *rest = camelised(
                _joined("/", "" if controller[0] == "/" else module, f"{controller}_controller")
            ).split("::")
            constant: Name | Lookup = Name(first)
            for part in rest:
                constant = Lookup(CONSTANT, constant, part)
            subject = Lookup(ACTION, constant, action)
            self._reading.probe(call, constant.name, Lookup(OPENINGS, constant, constant.name))
            self._reading.probe(call, action, subject)
        self._reading.add(
            call, Route(self._router, (f"/{path}".replace("/(/", "(/"),), subject, verbs, (name,) if name else ())
        )


def _inner(call: "Term", word: str, scope: _Scope) -> _Scope:
    default = word if call.name == "namespace" else ""
    return replace(
        scope,
        path=_joined("/", scope.path, _option(call, "path", word)),
        module=_joined("/", scope.module, _option(call, "module", default)),
        name=_joined("_", scope.name, _option(call, "as", default)),
        controller=_option(call, "controller", scope.controller),
    )


def read_routes(reading: "Reading") -> None:
    """A file with no `draw` may be one that `draw :name` takes in, which is read as if it stood at the top."""
    draws = [
        call for call in reading.calls("draw", "append", "prepend") if call.receiver and call.receiver.name == "routes"
    ]
    for call in draws:
        reading.add(
            call.receiver or call, Router(call.place, STYLE.name, is_root="Engine" not in (call.receiver or call).code)
        )
        _Drawing(reading, call.place).read(call.node.child_by_field_name("block"), _Scope())
    first = next((reading.term(node) for node in reading.root.named_children if not node.is_extra), None)
    if (
        not draws
        and first is not None
        and first.name in ("namespace", "scope", "resources", "resource")
        and not first.receiver
    ):
        reading.add(first, Router(first.place, STYLE.name))
        _Drawing(reading, first.place).read(reading.root, _Scope())
