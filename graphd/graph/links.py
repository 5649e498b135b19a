"""Uses resolved to their targets, one name at a time."""

from collections.abc import Iterator, Sequence
from typing import Final, cast

import msgspec

from graphd.facts.definitions import SITE_WIDTH, STATIC, USES, Use, UseKind
from graphd.facts.expressions import Call, Expr
from graphd.facts.language import Language
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import calls, evaluation, lineage, members
from graphd.graph.resolve.values import (
    Above,
    Absent,
    ClassObject,
    Found,
    Function,
    Instance,
    ModuleValue,
    Place,
    Unknown,
    Value,
)
from graphd.graph.symbols import SourceFile, Symbol


class Link(msgspec.Struct, gc=False):
    """The sites of one use, and one thing that they lead to."""

    file: SourceFile
    use: Use
    target: Symbol | None = None
    receiver: Symbol | None = None
    """The class of the receiver, when a subclass's method may run instead."""
    possible: bool = False
    """The receiver's type is unknown, so anything of this name may be meant."""
    likely: Symbol | None = None
    unbound: bool = False
    """The receiver is passed as the first argument."""
    above: bool = False
    """It starts from the class after `receiver`, in whichever subclass it runs."""

    @property
    def kind(self) -> UseKind:
        return self.use.kind

    @property
    def passes_arguments(self) -> bool:
        """A call, or a reference that stands for a call of a class chosen at run time."""
        return self.use.kind == "calls" or max(self.use.sites[SITE_WIDTH - 1 :: SITE_WIDTH]) >= 0

    @property
    def expression(self) -> Expr:
        return _named_by(self.use)

    def each_site(self) -> Iterator[tuple[Symbol, int, int]]:
        """The definition that holds the site, its line, and how many arguments it passes."""
        symbols, sites = self.file.symbols, self.use.sites
        for start in range(0, len(sites), SITE_WIDTH):
            yield symbols[sites[start]], sites[start + 1], sites[start + 2]


class NameLinks:
    """Every use of one name in one language."""

    __slots__ = ("by_receiver", "by_target", "foreign", "possible")

    def __init__(self) -> None:
        self.by_target: dict[Symbol, list[Link]] = {}
        self.by_receiver: dict[Symbol, list[Link]] = {}
        self.possible: list[Link] = []
        self.foreign: list[Link] = []
        """Members read from a library's object, in a dynamic language."""


_UNUSED: Final = NameLinks()


def named(graph: Graph, language: Language, name: str) -> NameLinks:
    return _named(graph, language, name) if graph.has_key(USES + name) else _UNUSED


@memoised
def _named(graph: Graph, language: Language, name: str) -> NameLinks:
    found = NameLinks()
    for path in graph.holding(USES + name, language):
        graph.checkpoint()
        for link in in_file(graph, path, name):
            if link.target is not None and link.target.is_symbol:
                found.by_target.setdefault(link.target.owner, []).append(link)
            if link.receiver is not None:
                found.by_receiver.setdefault(link.receiver, []).append(link)
            if link.possible:
                found.possible.append(link)
            elif link.target is None:
                found.foreign.append(link)
    return found


@memoised
def in_file(graph: Graph, path: str, name: str) -> tuple[Link, ...]:
    file = graph.body(path)
    return () if file is None else tuple([link for use in file.uses(name) for link in _resolve(graph, file, use)])


def _named_by(use: Use) -> Expr:
    return use.target.callee if isinstance(use.target, Call) else use.target


def _resolve(graph: Graph, file: SourceFile, use: Use) -> list[Link]:
    call = use.target if isinstance(use.target, Call) else None
    places = evaluation.locate(graph, file, _named_by(use))
    links: list[Link] = []
    is_found = any(isinstance(place, Found) for place in places)
    for place in places:
        if isinstance(place, Found):
            symbols = place.symbols
            if call is not None and len(symbols) > 1:
                arguments = calls.Arguments(graph, file, call)
                symbols = (calls.choose(graph, Function(symbols, place.receiver), arguments),)
            links += _to_definitions(graph, file, use, symbols, place.receiver)
        elif isinstance(place, ModuleValue):
            module = graph.file(place.module.file) if use.kind == "imports" and place.module.file else None
            if module is not None and not module.is_library:
                links.append(Link(file, use, module.symbols[0]))
        elif isinstance(place, Unknown) or (isinstance(place, Absent) and not is_found):
            links += _unresolved(graph, file, use, place)
    return links


def _to_definitions(
    graph: Graph, file: SourceFile, use: Use, symbols: tuple[Symbol, ...], receiver: Value | None
) -> Iterator[Link]:
    if file.language.rules.overloading:
        symbols = tuple([each for each in symbols if each.parent is symbols[0].parent])
    for symbol in {each.owner if each.is_symbol else each: each for each in reversed(symbols)}.values():
        if not symbol.file.is_library and (symbol.is_symbol or symbol.kind == "field"):
            target = next(iter(variants(graph, symbol, file.path)), symbol)
            link = Link(file, use, target, _dispatching(graph, symbol, receiver))
            link.unbound = isinstance(receiver, ClassObject)
            link.above = isinstance(receiver, Above)
            yield link


def variants(graph: Graph, symbol: Symbol, user: str) -> Sequence[Symbol]:
    return cast(Sequence[Symbol], symbol.file.language.variants(graph, symbol, user))


def _dispatching(graph: Graph, symbol: Symbol, receiver: Value | None) -> Symbol | None:
    """The class whose subclasses may run their own member in place of `symbol`."""
    if receiver is None or symbol.flags & STATIC or symbol.kind not in ("method", "field"):
        return None
    classes = [each.symbol for each in members.instances_of(graph, receiver) if isinstance(each, Instance)]
    own = next((each for each in classes if symbol.parent in lineage.of(graph, each).ancestors), None)
    if own is None or own.kind == "interface":
        return own
    if not symbol.file.language.rules.virtual_classes:
        # An interface held inside a type still dispatches, but a trait's default method on a known type does not.
        body = symbol.parent
        embedded = symbol.file.language.rules.shallowest_wins and body is not None and body.kind == "interface"
        return body if embedded else None
    return None if isinstance(receiver, ClassObject) and isinstance(receiver.instance, Instance) else own


def _unresolved(graph: Graph, file: SourceFile, use: Use, place: Place) -> Iterator[Link]:
    if use.kind == "imports":
        return
    if isinstance(place, Unknown):
        guesses = (each.overloads[0].owner for each in place.likely if isinstance(each, Function))
        yield Link(file, use, possible=True, likely=next(guesses, None))
    elif isinstance(place, Absent) and not isinstance(place.receiver, ModuleValue):
        instances = members.instances_of(graph, place.receiver)
        own = next((each.symbol for each in instances if isinstance(each, Instance)), None)
        # In a dynamic language a class may use what only its subclasses define.
        receiver = own if own and file.language.rules.dynamic and not own.file.is_library else None
        if file.language.rules.dynamic or not place.foreign:
            above = isinstance(place.receiver, Above)
            yield Link(file, use, receiver=receiver, possible=not place.foreign, above=above)
