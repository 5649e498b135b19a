"""Edges that a framework makes from a string, a path or a type.

A convention resolves wires forwards, from the code that asks. To find what leads to one symbol, all of its wires are
resolved once. That is done only for a symbol that may be its target, which is told from what a query has read anyway.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

from graphd.facts.definitions import OFFERS
from graphd.facts.sites import CallShape, Edge, PackedSites, pack_site
from graphd.facts.wires import Wire
from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import definitions_at, offerings_in, wired_files, wires_in


class Target(NamedTuple):
    symbol: Symbol
    label: str
    """What the wire has found, as a user would write it, such as `GET /items/{id}`."""
    digest: int = 0
    """Of the code that offers it, so that an edit of that code reaches those who ask."""
    assumes: str = ""
    """What a part of the wire that is not known must be, such as a base URL."""
    shape: CallShape | None = None
    """That of its `Offer`."""
    is_shared: bool = False
    """Wires that find different things have it in common, as with middleware."""


class Tie(NamedTuple):
    """A wire that asks, and what it finds."""

    wire: Wire
    targets: Sequence[Target]


class Convention(ABC):
    kind: str
    """Of the wires that ask."""
    edge: Edge
    offered_by: tuple[str, ...] = ()
    """The kinds of the wires whose subjects are its targets, or that say where its targets are."""
    homes: re.Pattern[str] | None = None
    """Found in the paths of the files whose symbols may be its targets with no wire to say so."""
    leads_to_files: bool = False
    """Its targets are whole files, so the other symbols of a home are none."""
    methods: frozenset[str] = frozenset()
    """The names of the methods that may be its targets although only their class is offered."""
    passes_arguments: bool = False

    @abstractmethod
    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]: ...

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """Of a wire that has stopped finding anything: a sentence that says so, and whether it is sure to fail.

        The wire may have been edited to ask for something else. An empty sentence says that nothing is wrong.
        """
        return f"`{lost.label}` no longer exists.", False

    def misfit(self, graph: Graph, wire: Wire, target: Target) -> tuple[str, bool] | None:
        """Like `lacks`, for a wire whose arguments its target does not take. It is asked if `passes_arguments`."""
        return None

    def runs_target(self, file: SourceFile) -> bool:
        """If not, code that asks depends on its target being there, but not on what it does: a walk ends with it."""
        return True

    def is_a_home(self, graph: Graph, path: str) -> bool:
        """A closer look at a path that `homes` matches. The file may have gone."""
        return True

    def is_at_home(self, symbol: Symbol) -> bool:
        """For a symbol of a file that `homes` matches."""
        return not (self.leads_to_files and symbol.index)

    def may_lead_to(self, graph: Graph, symbol: Symbol) -> bool:
        """A closer look at a symbol that is offered, at home, or one of `methods`, before every wire is resolved."""
        return True

    def askers(self, graph: Graph) -> Iterable[SourceFile]:
        return wired_files(graph, self.kind)

    def wires(self, graph: Graph, file: SourceFile) -> Sequence[Wire]:
        return wires_in(graph, file, self.kind)

    def links_to(self, graph: Graph, symbol: Symbol) -> Sequence[Link]:
        return _links_by_target(graph, self).get(symbol, ())

    def exposure(self, graph: Graph, symbol: Symbol) -> str:
        """How outsiders reach a symbol that is offered or at home, if they do."""
        return ""

    def named(self, graph: Graph, text: str) -> Sequence[Target]:
        """The targets that a user means by a label."""
        return ()

    def matching(self, graph: Graph, text: str) -> Sequence[Target]:
        """Those that a search for a part of a label finds."""
        return ()


@cache
def conventions() -> Sequence[Convention]:
    # Frameworks build on the graph, so they are found by name, as a language's semantics are.
    found: Sequence[Convention] = import_module("graphd.frameworks").CONVENTIONS
    return found


def links_into(graph: Graph, symbol: Symbol, uses: Iterable[Link]) -> list[Link]:
    """`uses` are the symbol's ordinary ones. Code that offers it in another file is among them."""
    return [
        link
        for convention in conventions_at(graph, symbol, [link.file for link in uses])
        if convention.may_lead_to(graph, symbol)
        for link in convention.links_to(graph, symbol)
    ]


def conventions_at(
    graph: Graph, symbol: Symbol, users: Iterable[SourceFile], by_name: bool = True
) -> Sequence[Convention]:
    """Those that the symbol may be a target of, given some files that may offer it."""
    found = at_home(symbol.path)
    if found:
        found = tuple([one for one in found if one.is_at_home(symbol)])
    if by_name and symbol.kind == "method" and symbol.name in _methods():
        found = (*found, *_methods()[symbol.name])
    if offering := [file for file in (symbol.file, *users) if offers(file)]:
        kinds = {kind for file in dict.fromkeys(offering) for kind in offered_in(graph, file).get(symbol, ())}
        found = (*found, *(one for one in conventions() if not kinds.isdisjoint(one.offered_by)))
    return tuple(dict.fromkeys(found)) if len(found) > 1 else found


def offers(file: SourceFile) -> bool:
    return not file.is_manifest and bool(file.symbols[0].flags & OFFERS)


@memoised
def offered_in(graph: Graph, file: SourceFile) -> Mapping[Symbol, set[str]]:
    """The subjects of the file's wires, each with their kinds."""
    found: dict[Symbol, set[str]] = {}
    for wire in offerings_in(graph, file):
        for symbol in definitions_at(graph, file, wire.subject):
            found.setdefault(symbol if symbol.kind == "field" else symbol.owner, set()).add(wire.kind)
            found.setdefault(symbol.owner, set()).add(wire.kind)
    return found


@lru_cache(maxsize=1 << 16)
def at_home(path: str) -> tuple[Convention, ...]:
    return tuple(one for one in conventions() if one.homes is not None and one.homes.search(path))


@cache
def _methods() -> Mapping[str, Sequence[Convention]]:
    names = {name for convention in conventions() for name in convention.methods}
    return {name: [one for one in conventions() if name in one.methods] for name in names}


def links_out_of(graph: Graph, file: SourceFile) -> list[Link]:
    asking = (convention for convention in conventions() if convention.wires(graph, file))
    return [link for convention in asking for link in links_in(graph, convention, file)]


def ties_in(graph: Graph, convention: Convention, file: SourceFile) -> Sequence[Tie]:
    return _ties_of(graph, convention, file, tuple(convention.wires(graph, file)))


@memoised
def _ties_of(graph: Graph, convention: Convention, file: SourceFile, wires: Sequence[Wire]) -> Sequence[Tie]:
    """Which wires a file has may rest on many others, which seldom change them. So these are kept by the wires."""
    graph.facts(file)  # so that they go with the next edit
    found = []
    for wire in wires:
        graph.checkpoint()
        found.append(Tie(wire, convention.resolve(graph, file, wire)))
    return found


@memoised
def links_in(graph: Graph, convention: Convention, file: SourceFile) -> Sequence[Link]:
    """One for each target."""
    sites: dict[Symbol, list[bytes]] = {}
    for wire, targets in ties_in(graph, convention, file):
        if targets:
            offset = wire.line - graph.line(file.symbols[wire.holder].owner, 0)
            row = pack_site(wire.holder, offset, wire.column, "read", None).rows
            for symbol in dict.fromkeys([target.symbol for target in targets]):
                sites.setdefault(symbol, []).append(row)
    is_last = not convention.runs_target(file)
    return [
        Link(file, "", 0, convention.edge, PackedSites(b"".join(rows)), "", symbol, is_last=is_last)
        for symbol, rows in sites.items()
    ]


@memoised
def _links_by_target(graph: Graph, convention: Convention) -> Mapping[Symbol | None, Sequence[Link]]:
    found: dict[Symbol | None, list[Link]] = {}
    for file in convention.askers(graph):
        for link in links_in(graph, convention, file):
            found.setdefault(link.target, []).append(link)
    return found
