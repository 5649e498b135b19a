"""Uses resolved to their targets, one name at a time."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import msgspec
from msgspec.structs import replace

from graphd.facts.definitions import SELECTIVE, STATIC, SYMBOL_KINDS
from graphd.facts.expressions import Call, Expr, First, Import, Likely, Member
from graphd.facts.keys import USES, Namespace
from graphd.facts.language import Language
from graphd.facts.sites import CallShape, Edge, PackedSites, Role, Use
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


class LocatedSite(NamedTuple):
    """A `Site` in the graph's present version of its file."""

    holder: Symbol
    line: int
    column: int
    role: Role
    shape: CallShape | None


class Link(msgspec.Struct, gc=False):
    """The sites of one use, and one thing that they lead to."""

    file: SourceFile
    name: str
    position: int
    """Which of the file's uses of the name it is. Their expressions are most of the facts, and are not kept."""
    kind: Edge
    sites: PackedSites
    alias: str
    target: Symbol | None = None
    receiver: Symbol | None = None
    """The class of the receiver, when a subclass's method may run instead."""
    possible: bool = False
    """The receiver's type is unknown, so anything of this name may be meant."""
    likely: Symbol | None = None
    is_bare: bool = False
    """A name whose scope is not known, as in the body of a macro or behind an import that leads nowhere."""
    unbound: bool = False
    """The receiver is passed as the first argument."""
    above: bool = False
    """It starts from the class after `receiver`, in whichever subclass it runs."""
    is_alternative: bool = False
    """The call names the method of another member of its receiver's union, and may run this one."""

    @property
    def edge(self) -> str:
        return "dispatch" if self.is_alternative else self.kind

    @property
    def passes_arguments(self) -> bool:
        """A call, or a reference that stands for a call of a class chosen at run time."""
        return self.kind == "calls" or any(site.shape is not None for site in self.sites.unpack())

    def expression(self, graph: Graph) -> Expr:
        target = graph.uses(self.file, self.name)[self.position].target
        return target.callee if isinstance(target, Call) else target

    def holders(self) -> list[Symbol]:
        """The definition that holds each site."""
        symbols = self.file.symbols
        return [symbols[holder] for holder, _ in self.sites.places()]

    def offsets(self) -> list[tuple[Symbol, int]]:
        """Each site's holder, and its lines from the start of the holder's symbol. Most edits keep these."""
        symbols = self.file.symbols
        return [(symbols[holder], offset) for holder, offset in self.sites.places()]

    def lines(self, graph: Graph) -> list[tuple[Symbol, int]]:
        """Each site's holder and line. Any edit of the file may change these."""
        return [(holder, graph.line(holder.owner, offset)) for holder, offset in self.offsets()]

    def located(self, graph: Graph) -> list[LocatedSite]:
        """All that is known of each site."""
        return [
            LocatedSite(holder, line, site.column, site.role, site.shape)
            for (holder, line), site in zip(self.lines(graph), self.sites.unpack(), strict=True)
        ]


class NameLinks:
    """Every use of one name in one family of languages."""

    __slots__ = ("by_receiver", "by_target", "foreign", "lost", "possible")

    def __init__(self) -> None:
        self.by_target: dict[Symbol, list[Link]] = {}
        self.by_receiver: dict[Symbol, list[Link]] = {}
        self.possible: list[Link] = []
        self.foreign: list[Link] = []
        """Members read from a library's object, where the language lets them be the repository's."""
        self.lost: list[Link] = []
        """Imports that find nothing, where an unseen alias may lead them somewhere."""


_TARGET_KINDS: Final = SYMBOL_KINDS - {"file"} | {"field"}
_UNUSED: Final = NameLinks()


def named(graph: Graph, language: Language, name: str, among: Namespace = USES) -> NameLinks:
    """With `among`, only in the files that hold that kind of key for the name."""
    return _named(graph, language.family, name, among) if graph.has_key(among, name) else _UNUSED


@memoised
def _named(graph: Graph, family: str, name: str, among: Namespace) -> NameLinks:
    found = NameLinks()
    for path in graph.holding(among, name, family):
        graph.checkpoint()
        for link in in_file(graph, path, name):
            if link.target is not None and link.target.kind != "field":
                found.by_target.setdefault(link.target.owner, []).append(link)
            if link.receiver is not None:
                found.by_receiver.setdefault(link.receiver, []).append(link)
            if link.possible:
                found.possible.append(link)
            elif link.target is None:
                (found.lost if link.kind == "imports" else found.foreign).append(link)
    return found


def in_file(graph: Graph, path: str, name: str) -> tuple[Link, ...]:
    return graph.about_uses(path, name, _resolve_all) or ()


def _resolve_all(graph: Graph, file: SourceFile, name: str, uses: list[Use]) -> tuple[Link, ...]:
    found: list[Link] = []
    for position, use in enumerate(uses):
        _resolve(graph, use.target, Link(file, name, position, use.edge, use.sites, use.alias), found)
    return tuple(found)


def _resolve(graph: Graph, expression: Expr, blank: Link, found: list[Link]) -> None:
    """Add a copy of `blank` for each thing that the expression leads to."""
    file = blank.file
    arguments = calls.Arguments(graph, file, expression) if type(expression) is Call else None
    places = (
        evaluation.locate(graph, file, expression) if arguments is None else evaluation.locate_callee(graph, arguments)
    )
    is_union = len(places) > 1 and blank.kind == "calls" and file.language.rules.dispatching_unions
    alternatives = _alternatives(graph, places) if is_union else ()
    for place in places:
        if type(place) is Found:
            symbols = place.symbols
            is_a_choice = len(symbols) > 1 and (arguments is not None or symbols[0].flags & SELECTIVE)
            if is_a_choice and any(it.owner is not symbols[0].owner for it in symbols):
                # Too little is known of the arguments to choose among several classes' overloads.
                own = [each.owner for each in symbols if not each.file.is_library]
                found += [replace(blank, possible=True, likely=each) for each in own[:1]]
            else:
                link = replace(blank, is_alternative=True) if symbols[0] in alternatives else blank
                _to_definitions(graph, link, symbols, place.receiver, found)
        elif type(place) is ModuleValue:
            module = graph.file(place.module.file) if blank.kind == "imports" and place.module.file else None
            if module is not None and not module.is_library:
                found.append(replace(blank, target=module.symbols[0]))
        elif blank.kind == "imports":
            if type(place) is Unknown and file.language.rules.unseen_aliases:
                found.append(replace(blank))
        elif type(place) is Unknown:
            guesses = [each.overloads[0].owner for each in place.likely if isinstance(each, Function)]
            is_bare = _is_bare(expression)
            found.append(replace(blank, possible=True, likely=guesses[0] if guesses else None, is_bare=is_bare))
        elif isinstance(place, Absent) and not any(isinstance(each, Found) for each in places):
            _to_absent(graph, blank, place, found)


def _alternatives(graph: Graph, places: Sequence[Place]) -> set[Symbol]:
    """A union's methods but the one that a call names: a base's before its heirs', and then the first declared."""
    found = [each.symbols[0] for each in places if isinstance(each, Found) and each.receiver is not None]
    owners = {each: each.parent for each in found if each.kind == "method" and each.parent is not None}
    if len(owners) < 2:
        return set()
    bases = [
        method
        for method, owner in owners.items()
        if not any(other is not owner and other in lineage.of(graph, owner).ancestors for other in owners.values())
    ] or found
    named = min((each for each in bases if each.file is bases[0].file), key=lambda each: each.index)
    return owners.keys() - {named}


def _to_definitions(
    graph: Graph, blank: Link, symbols: tuple[Symbol, ...], receiver: Value | None, found: list[Link]
) -> None:
    if len(symbols) > 1:
        if blank.file.language.rules.overloading:
            symbols = tuple([each for each in symbols if each.parent is symbols[0].parent])
        symbols = tuple({each.owner if each.is_symbol else each: each for each in reversed(symbols)}.values())
    for symbol in symbols:
        if not symbol.file.is_library and symbol.kind in _TARGET_KINDS:
            in_this_build: Sequence[Any] = symbol.file.language.variants(graph, symbol, blank.file.path)
            link = replace(blank, target=in_this_build[0] if in_this_build else symbol)
            if receiver is not None:
                link.receiver = _dispatching(graph, symbol, receiver)
                link.unbound = isinstance(receiver, ClassObject)
                link.above = isinstance(receiver, Above)
            found.append(link)
        elif receiver is not None and _is_our_interface(own := _dispatching(graph, symbol, receiver)):
            found.append(replace(blank, receiver=own))


def _is_our_interface(symbol: Symbol | None) -> bool:
    """A call through one reaches its implementations, even of a method that it takes from a library."""
    return symbol is not None and symbol.kind == "interface" and not symbol.file.is_library


def _is_bare(expression: Expr) -> bool:
    base = expression.base if type(expression) is Member else None
    return type(expression) is Likely or Import in map(type, base.options if type(base) is First else (base,))


def _dispatching(graph: Graph, symbol: Symbol, receiver: Value) -> Symbol | None:
    """The class whose subclasses may run their own member in place of `symbol`."""
    if symbol.flags & STATIC or symbol.kind not in ("method", "field"):
        return None
    classes = [each.symbol for each in members.instances_of(graph, receiver) if isinstance(each, Instance)]
    if symbol.parent in classes:
        own: Symbol | None = symbol.parent
    else:
        own = next((each for each in classes if symbol.parent in lineage.of(graph, each).ancestors), None)
    if own is None:
        return None
    if not symbol.file.language.rules.virtual_classes:
        if own.kind == "interface":
            return own
        # An interface held inside a type still dispatches, but a trait's default method on a known type does not.
        body = symbol.parent
        embedded = symbol.file.language.rules.shallowest_wins and body is not None and body.kind == "interface"
        return body if embedded else None
    return None if isinstance(receiver, ClassObject) and isinstance(receiver.instance, Instance) else own


def _to_absent(graph: Graph, blank: Link, place: Absent, found: list[Link]) -> None:
    is_dynamic = blank.file.language.rules.dynamic
    if isinstance(place.receiver, ModuleValue):
        return
    instances = members.instances_of(graph, place.receiver)
    own = next((each.symbol for each in instances if isinstance(each, Instance)), None)
    if place.foreign and not is_dynamic:
        if _is_our_interface(own):
            found.append(replace(blank, receiver=own))
        elif blank.file.language.rules.retroactive:
            found.append(replace(blank))
        return
    # In a dynamic language a class may use what only its subclasses define.
    receiver = own if own and is_dynamic and not own.file.is_library else None
    found.append(replace(blank, receiver=receiver, possible=not place.foreign, above=isinstance(place.receiver, Above)))
