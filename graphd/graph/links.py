"""Uses resolved to their targets, one name at a time."""

from collections.abc import Iterable, Sequence
from typing import Any, Final, NamedTuple, TypeAlias, cast

import msgspec
from msgspec.structs import replace

from graphd.facts.definitions import SELECTIVE, STATIC, STRUCTURAL, SYMBOL_KINDS
from graphd.facts.expressions import Call, Expr, First, Import, Likely, Lookup, Member
from graphd.facts.keys import IMPLIED, USES, Namespace
from graphd.facts.language import Language
from graphd.facts.sites import CallShape, Edge, PackedSites, Role, Use
from graphd.freshness.paths import parent_of
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import calls, lineage
from graphd.graph.resolve.evaluation import Arguments, locate
from graphd.graph.resolve.semantics import Semantics, operations_of, semantics_of
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import (
    Above,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Function,
    ModuleValue,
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
    runs: str = ""
    """The method that syntax runs here without naming it. `name` is then another, as a rule an operation's."""
    is_last: bool = False
    """It needs its target to be there, but does not run it. So what depends on it does not depend on the target."""

    @property
    def edge(self) -> str:
        if self.is_alternative:
            return "dispatch"
        # To call a field is to read it, and to call what it holds.
        calls_a_field = self.kind == "calls" and self.target is not None and self.target.kind == "field"
        return "references" if calls_a_field else self.kind

    @property
    def passes_arguments(self) -> bool:
        """A call, or a reference that stands for a call of a class chosen at run time."""
        return self.kind == "calls" or any(site.role == "construct" for site in self.sites.unpack())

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


class Dispatch(msgspec.Struct, eq=False, gc=False):
    """The uses of one member on one class of receiver. Every override of the member has them all."""

    target: Symbol | None
    above: bool
    links: list[Link]


class Receivers(NamedTuple):
    """Thousands of classes may each have a method of one name, and none need go over the receivers of them all."""

    positions: dict[Symbol, int]
    structural: list[Symbol]
    targets: set[Symbol | None]
    """The symbols that the uses on any of them name."""


class NameLinks:
    """Every use of one name in one family of languages."""

    __slots__ = (
        "_by_ending",
        "_dispatches",
        "_receivers",
        "by_receiver",
        "by_target",
        "foreign",
        "lost",
        "possible",
        "possible_imports",
    )

    def __init__(self) -> None:
        self.by_target: dict[Symbol, list[Link]] = {}
        """A symbol's uses are under the first of its definitions."""
        self.by_receiver: dict[Symbol, list[Link]] = {}
        self.possible: list[Link] = []
        self.possible_imports: list[Link] = []
        """Those among `possible`."""
        self.foreign: list[Link] = []
        """Members read from a library's object."""
        self.lost: list[Link] = []
        """Imports that find nothing, where an unseen alias may lead them somewhere."""
        self._dispatches: dict[Symbol, list[Dispatch]] | None = None
        self._by_ending: dict[tuple[str, ...], list[Symbol]] | None = None
        self._receivers: Receivers | None = None

    @property
    def receivers(self) -> Receivers:
        if self._receivers is None:
            self._receivers = Receivers(
                {receiver: position for position, receiver in enumerate(self.by_receiver)},
                [receiver for receiver in self.by_receiver if receiver.flags & STRUCTURAL],
                {link.target and link.target.owner for found in self.by_receiver.values() for link in found},
            )
        return self._receivers

    def ending_like(self, symbol: Symbol) -> Iterable[Symbol]:
        """The targets that lie in a scope of the same name as the symbol's, or in none. Thousands may lie in others."""
        if not (scope := _innermost_scope(symbol)):
            return self.by_target
        if self._by_ending is None:
            self._by_ending = {}
            for target in self.by_target:
                self._by_ending.setdefault(_innermost_scope(target), []).append(target)
        return (*self._by_ending.get(scope, ()), *self._by_ending.get((), ()))

    @property
    def dispatches(self) -> dict[Symbol, list[Dispatch]]:
        """`by_receiver`, with the uses that dispatch alike together."""
        if self._dispatches is None:
            self._dispatches = {}
            for receiver, found in self.by_receiver.items():
                alike: dict[tuple[Symbol | None, bool], list[Link]] = {}
                for link in found:
                    alike.setdefault((link.target, link.above), []).append(link)
                self._dispatches[receiver] = [Dispatch(*key, links) for key, links in alike.items()]
        return self._dispatches


def _innermost_scope(symbol: Symbol) -> tuple[str, ...]:
    return tuple(symbol.dotted_name.split(".")[-2:-1])


Near: TypeAlias = tuple[str, ...]
"""Some paths. With any, a constructor's uses and those that spell no name are sought only in these files."""

_TARGET_KINDS: Final = SYMBOL_KINDS - {"file"} | {"field"}
_UNUSED: Final = NameLinks()


def named(graph: Graph, language: Language, name: str, among: Namespace = USES, near: Near = ()) -> NameLinks:
    """With `among`, only in the files that hold that kind of key for the name."""
    if near and name in cast(Semantics, language.semantics).vocabulary.constructors:
        return gathered(graph, near, name)
    operations = operations_of(language).concerning.get(name) if among == USES else None
    if operations:
        return _named_or_implied(graph, language.family, name, tuple(operations), near)
    return _named(graph, language.family, name, among) if graph.has_key(among, name) else _UNUSED


def in_reach(graph: Graph, symbol: Symbol, name: str, among: Namespace = USES, near: Near = ()) -> NameLinks:
    """Like `named`, but it may leave out the files that cannot mean the symbol by this name."""
    language = symbol.file.language
    if language.layout.stays_in_its_directory(name):
        return _named_in(graph, language.family, name, among, parent_of(symbol.path))
    return named(graph, language, name, among, near)


@memoised
def _named_in(graph: Graph, family: str, name: str, among: Namespace, directory: str) -> NameLinks:
    files = map(graph.file, graph.holding_in(directory, among, name))
    return gathered(graph, [file.path for file in files if file and file.language.family == family], name)


@memoised
def _named_or_implied(graph: Graph, family: str, name: str, operations: tuple[str, ...], near: Near) -> NameLinks:
    spelled, found = _named(graph, family, name, USES), NameLinks()
    found.possible, found.foreign, found.lost = spelled.possible, spelled.foreign, spelled.lost
    found.possible_imports = spelled.possible_imports
    parts = [gathered(graph, near, one) if near else _named(graph, family, one, USES) for one in operations]
    for part in (spelled, *parts):
        for merged, table in ((found.by_target, part.by_target), (found.by_receiver, part.by_receiver)):
            for symbol, listed in table.items():
                if own := [link for link in listed if link.runs in ("", name)]:
                    merged.setdefault(symbol, []).extend(own)
    return found


@memoised
def _named(graph: Graph, family: str, name: str, among: Namespace) -> NameLinks:
    return gathered(graph, graph.holding(among, name, family), name)


def gathered(graph: Graph, paths: Sequence[str], name: str) -> NameLinks:
    found = NameLinks()
    for path in paths:
        graph.checkpoint()
        for link in in_file(graph, path, name):
            if (target := link.target) is not None:
                found.by_target.setdefault(target.owner if target.is_symbol else target, []).append(link)
            if link.receiver is not None:
                found.by_receiver.setdefault(link.receiver, []).append(link)
            if link.possible:
                found.possible.append(link)
                found.possible_imports += (link,) if link.kind == "imports" else ()
            elif link.target is None and not link.runs:
                (found.lost if link.kind == "imports" else found.foreign).append(link)
    return found


def in_file(graph: Graph, path: str, name: str) -> tuple[Link, ...]:
    return graph.about_uses(path, name, _resolve_all) or ()


def _resolve_all(graph: Graph, file: SourceFile, name: str, uses: list[Use]) -> tuple[Link, ...]:
    found: list[Link] = []
    resolve = _resolve_operation if name.startswith(IMPLIED) else _resolve
    for position, use in enumerate(uses):
        resolve(graph, use.target, Link(file, name, position, use.edge, use.sites, use.alias), found)
    return tuple(found)


def _resolve(graph: Graph, expression: Expr, template: Link, found: list[Link]) -> None:
    """Add a copy of `template`, filled in, for each thing that the expression leads to."""
    file = template.file
    is_a_call = type(expression) is Call
    if type(expression) is Call:
        places = calls.locate_callee(graph, Arguments(graph, file, expression))
    else:
        places = locate(graph, file, expression)
    is_union = len(places) > 1 and template.kind == "calls"
    alternatives = semantics_of(file).unions.reached_by_dispatch(graph, places) if is_union else ()
    for place in places:
        if type(place) is Found:
            first = place.symbols[0]
            is_a_choice = len(place.symbols) > 1 and (is_a_call or first.flags & SELECTIVE)
            if is_a_choice and any(symbol.owner is not first.owner for symbol in place.symbols):
                # Too little is known of the arguments to choose among several classes' overloads.
                ours = [symbol.owner for symbol in place.symbols if not symbol.file.is_library]
                found += [replace(template, possible=True, likely=symbol) for symbol in ours[:1]]
            else:
                link = replace(template, is_alternative=True) if first in alternatives else template
                _to_definitions(graph, link, place, found)
        elif type(place) is ModuleValue:
            module = graph.file(place.module.file) if template.kind == "imports" and place.module.file else None
            if module is not None and not module.is_library:
                found.append(replace(template, target=module.symbols[0]))
        elif type(place) is Unknown and place.is_past_limit:
            found.append(replace(template, possible=True, is_bare=True))
        elif template.kind == "imports":
            if type(place) is Unknown and file.language.layout.may_be_alias_of:
                found.append(replace(template))
        elif type(place) is Unknown:
            likely = next((guess.overloads[0].owner for guess in place.likely if isinstance(guess, Function)), None)
            found.append(replace(template, possible=True, likely=likely, is_bare=_is_bare(expression)))
        elif type(place) is Foreign and type(expression) is Member and template.name.isupper():
            found.append(replace(template))  # a library's object may be passing on a constant of ours
        elif isinstance(place, Absent) and not any(isinstance(other, Found) for other in places):
            _to_absent(graph, template, place, found)


def _resolve_operation(graph: Graph, expression: Expr, template: Link, found: list[Link]) -> None:
    """An operand of unknown type gives no link: nearly every operator would be a possible call."""
    semantics = semantics_of(template.file)
    outcomes = semantics.operations.outcomes(graph, template.file, expression) if type(expression) is Lookup else ()
    for method, place in dict.fromkeys(step for outcome in outcomes for step in outcome.steps):
        if isinstance(place, Found) and any(not symbol.file.is_library for symbol in place.symbols):
            _to_definitions(graph, replace(template, runs=method), place, found)
        elif place.receiver is not None:
            for owner in classes_behind(graph, place.receiver):
                may_be_an_heirs = not owner.file.is_library and semantics.dispatch.is_overridable(owner)
                found.append(replace(template, runs=method, receiver=owner if may_be_an_heirs else None))


def _to_definitions(graph: Graph, template: Link, place: Found, found: list[Link]) -> None:
    symbols, receiver = place.symbols, place.receiver
    if len(symbols) > 1:
        if not semantics_of(template.file).overloads.hides_inherited(symbols[0]):  # those of the nearest class alone
            symbols = tuple([symbol for symbol in symbols if symbol.parent is symbols[0].parent])
        first_with_each_id = {symbol.owner if symbol.is_symbol else symbol: symbol for symbol in reversed(symbols)}
        symbols = tuple(first_with_each_id.values())
    for symbol in symbols:
        if not symbol.file.is_library and symbol.kind in _TARGET_KINDS:
            in_this_build: Sequence[Any] = symbol.file.language.layout.variants(graph, symbol, template.file.path)
            link = replace(template, target=in_this_build[0] if in_this_build else symbol)
            if receiver is not None:
                link.receiver = _dispatching_class(graph, symbol, receiver)
                link.unbound = isinstance(receiver, ClassObject)
                link.above = isinstance(receiver, Above)
            found.append(link)
        elif receiver is not None and is_our_interface(owner := _dispatching_class(graph, symbol, receiver)):
            found.append(replace(template, receiver=owner))


def is_our_interface(symbol: Symbol | None) -> bool:
    """A call through one reaches its implementations, even of a method that it takes from a library."""
    return symbol is not None and symbol.kind == "interface" and not symbol.file.is_library


def _is_bare(expression: Expr) -> bool:
    if type(expression) is First:
        return any(map(_is_bare, expression.options))
    base = expression.base if type(expression) is Member else None
    return type(expression) is Likely or Import in map(type, base.options if type(base) is First else (base,))


def _dispatching_class(graph: Graph, symbol: Symbol, receiver: Value) -> Symbol | None:
    """The class whose heirs may run their own member in place of `symbol`."""
    if symbol.flags & STATIC or symbol.kind not in ("method", "field"):
        return None
    classes = classes_behind(graph, receiver)
    if symbol.parent in classes:
        owner: Symbol | None = symbol.parent
    else:
        owner = next((heir for heir in classes if symbol.parent in lineage.of(graph, heir).ancestors), None)
    return None if owner is None else semantics_of(symbol.file).dispatch.dispatching_class(symbol, owner, receiver)


def _to_absent(graph: Graph, template: Link, place: Absent, found: list[Link]) -> None:
    if isinstance(place.receiver, ModuleValue):
        return
    owner = next(iter(classes_behind(graph, place.receiver)), None)
    unresolved = semantics_of(template.file).types.absent_member(owner, place.foreign)
    above = isinstance(place.receiver, Above)
    found.append(replace(template, receiver=unresolved.receiver, possible=unresolved.is_possible, above=above))
