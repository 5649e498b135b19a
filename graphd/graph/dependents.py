"""What depends on a symbol, and by which edge."""

from itertools import repeat
from typing import Final, NamedTuple

import msgspec

from graphd.facts.definitions import CONSTRUCTOR, OPTIONAL, PROTOTYPE, SUPPLIED, VARIANT
from graphd.facts.keys import DECLARES, USES
from graphd.facts.sites import pack_sites
from graphd.graph import conventions, delegations, hierarchy, holders, users
from graphd.graph.graph import Graph
from graphd.graph.limits import MANY_CALLS, MANY_HEIRS
from graphd.graph.links import Dispatch, Link, Near
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resources import file_uses, may_be_data
from graphd.graph.symbols import Symbol

_STRENGTH: Final = {
    edge: rank
    for rank, edge in enumerate(("inherits", "overrides", "calls", "requests", "renders", "dispatch", "references"))
}


class Dependent(msgspec.Struct, frozen=True, gc=False):
    symbol: Symbol
    edge: str
    offset: int
    """`Graph.line` gives its line."""
    via: Symbol
    """What it depends on."""
    is_last: bool = False
    """A walk does not go on from it."""

    @property
    def precedence(self) -> tuple[bool, int, int]:
        return self.is_last, _STRENGTH[self.edge], self.offset


class Dependents(NamedTuple):
    own: tuple[Dependent, ...]
    shared: tuple[Dispatch, ...]
    """Large groups of calls, which a search need follow only from the first of the overrides that it meets."""


def dependents(graph: Graph, symbol: Symbol) -> tuple[Dependent, ...]:
    """Each dependent once, by its strongest edge and that edge's first line. Imports are left out."""
    return unseen_dependents(graph, symbol, set())


def split_dependents(graph: Graph, symbol: Symbol, in_passing: bool = False) -> Dependents:
    """A search that meets a symbol `in_passing` leaves out the kinds of use that take most of the repository to find.

    Those are the paths that name a template as data, and the operators and the constructor that are run on a value
    whose class their file does not name.
    """
    if in_passing and (symbol.file.is_resource or (symbol.kind == "method" and _is_special(symbol))):
        return _in_passing(graph, symbol)
    return _in_full(graph, symbol)


def _is_special(method: Symbol) -> bool:
    semantics = semantics_of(method.file)
    return method.name in semantics.operations.concerning or method.name in semantics.vocabulary.constructors


@memoised
def _in_full(graph: Graph, symbol: Symbol) -> Dependents:
    # Of the ordinary uses only imports lead to a file, and a name such as `models` has thousands.
    return _split(graph, symbol, *_links_into(graph, symbol, with_ordinary=bool(symbol.index)))


@memoised
def _in_passing(graph: Graph, symbol: Symbol) -> Dependents:
    owner = lineage.class_of(graph, symbol.parent)
    if owner is None:
        if symbol.index:
            return _in_full(graph, symbol)
        return _split(graph, symbol, [(link, link.edge) for link in conventions.links_into(graph, symbol, ())], [])
    if not (near := _near(graph, symbol, owner)):
        return _in_full(graph, symbol)
    return _split(graph, symbol, *_links_into(graph, symbol, with_ordinary=True, near=near))


def _near(graph: Graph, method: Symbol, owner: Symbol) -> Near:
    """The files that name a class whose instances may run a special method. None, where it is quicker to search all."""
    heirs = hierarchy.descendants(graph, owner)
    if len(heirs) > MANY_HEIRS or graph.is_held_by(DECLARES, owner.name, MANY_HEIRS):
        return ()
    if method.flags & CONSTRUCTOR:  # a base or a mixin gets to it through `self` or `super`, in its own body
        named, bodies = heirs, [base for heir in heirs for base in lineage.of(graph, heir).ancestors]
    else:
        named, bodies = (*lineage.of(graph, owner).ancestors, *heirs), []
    names = {owner.name, *(one.name for one in named if not one.file.is_library)}
    keys = ((among, name) for name in sorted(names) for among in (DECLARES, USES))
    paths = {path for among, name in keys for path in graph.holding(among, name, owner.file.language.family)}
    return tuple(sorted(paths.union(body.path for body in bodies if not body.file.is_library)))


def _split(graph: Graph, symbol: Symbol, found: list[tuple[Link, str]], dispatches: list[Dispatch]) -> Dependents:
    found += [(link, "dispatch") for calls in dispatches if len(calls.links) < MANY_CALLS for link in calls.links]
    steps = [
        Dependent(source.owner, edge, offset, symbol, link.is_last)
        for link, edge in found
        if edge != "imports"
        for source, offset in link.offsets()
    ]
    for method in hierarchy.overriders(graph, symbol) if symbol.index else ():
        offset = graph.position(method).name_line - graph.position(method.owner).start_line
        steps.append(Dependent(method.owner, "overrides", offset, symbol))
    return Dependents(_best(steps, symbol), tuple([calls for calls in dispatches if len(calls.links) >= MANY_CALLS]))


def through(calls: Dispatch, symbol: Symbol) -> tuple[Dependent, ...]:
    """The dependents that a group of calls gives to one method."""
    sites = (site for link in calls.links for site in link.offsets())
    return _best([Dependent(source.owner, "dispatch", offset, symbol) for source, offset in sites], symbol)


def unseen_dependents(
    graph: Graph, symbol: Symbol, seen: set[Dispatch], in_passing: bool = False
) -> tuple[Dependent, ...]:
    """For a search that needs each symbol once. It keeps `seen` up to date."""
    own, shared = split_dependents(graph, symbol, in_passing)
    if not shared or not (fresh := [calls for calls in shared if calls not in seen]):
        return own
    seen.update(fresh)
    return _best([*own, *(step for calls in fresh for step in through(calls, symbol))], symbol)


def _best(steps: list[Dependent], symbol: Symbol) -> tuple[Dependent, ...]:
    best: dict[Symbol, Dependent] = {}
    for step in steps:
        rival = best.setdefault(step.symbol, step)
        if rival is not step and step.precedence < rival.precedence:
            best[step.symbol] = step
    best.pop(symbol, None)
    return tuple(best.values())


def links_into(graph: Graph, symbol: Symbol) -> list[tuple[Link, str]]:
    """Every use that can reach a symbol, with its edge."""
    found, dispatches = _links_into(graph, symbol, with_ordinary=True)
    return [*found, *((link, "dispatch") for calls in dispatches for link in calls.links)]


def _links_into(
    graph: Graph, symbol: Symbol, with_ordinary: bool, near: Near = ()
) -> tuple[list[tuple[Link, str]], list[Dispatch]]:
    """Without the ordinary uses, those that frameworks make."""
    direct = users.direct_links(graph, symbol, near=near) if with_ordinary else []
    by_convention = conventions.links_into(graph, symbol, direct if symbol.index else ())
    found = [(link, link.edge) for link in (*direct, *by_convention)]
    if not symbol.index and may_be_data(symbol.file):
        found += [(link, link.edge) for use in file_uses() for link in use.links_to(graph, symbol)]
    if symbol.flags & SUPPLIED and symbol.parent is not None and symbol.parent.is_class:
        found += [(link, "references") for link in literals_in_order(graph, symbol.parent)]
    indirect = []
    for link in users.links_in_other_builds(graph, symbol):
        if symbol.flags & PROTOTYPE or link.kind == "imports":  # nothing runs in place of the target
            found.append((link, link.edge))
        else:
            indirect.append(link)
    definitions = symbol.definitions() if symbol.kind in ("method", "field") else ()
    dispatches = [calls for definition in definitions for calls in hierarchy.dispatches(graph, definition, near)]
    if symbol.kind == "method":
        indirect += (*holders.calls_of_instances(graph, symbol), *delegations.uses_through(graph, symbol))
    return [*found, *zip(indirect, repeat("dispatch"))], dispatches


def literals_in_order(graph: Graph, symbol: Symbol) -> list[Link]:
    """The literals that give all the fields of a class, and name none."""
    found = []
    for link in users.links_to_class(graph, symbol):
        fillings = (site for site in link.sites.unpack() if site.role == "fill")
        if sites := [site for site in fillings if site.shape and site.shape.positional]:
            found.append(msgspec.structs.replace(link, sites=pack_sites(sites)))
    return found


def makers(graph: Graph, symbol: Symbol, by_any_use: bool = False) -> list[Dependent]:
    """The code that constructs a class or an heir. For an enum, the code that uses it other than to name a variant."""
    variants = symbol.members_flagged(VARIANT)
    picking = (link for variant in variants for link in users.direct_links(graph, variant))
    picks = {(holder, offset) for link in picking for holder, offset in link.offsets()}
    found = literals_in_order(graph, symbol)
    # A literal that names its fields is not concerned with their order.
    requires_none = all(field.flags & OPTIONAL for field in symbol.members_flagged(SUPPLIED))
    for heir in hierarchy.descendants(graph, symbol):
        for link in users.links_to_class(graph, heir):
            is_making = link.passes_arguments and not (requires_none and _are_literals(link))
            if link.kind != "imports" and (variants or by_any_use or is_making or _lists_the_fields(link)):
                found.append(link)
    sites = ((link, *site) for link in found for site in link.offsets() if site not in picks)
    steps = [Dependent(holder.owner, link.edge, offset, symbol) for link, holder, offset in sites]
    return [maker for maker in steps if maker.symbol is not symbol]


def _are_literals(link: Link) -> bool:
    return link.kind == "calls" and all(site.role == "fill" or site.shape is None for site in link.sites.unpack())


def _lists_the_fields(link: Link) -> bool:
    """As a pattern does that takes an instance apart by position, or has to name every field."""
    shapes = (site.shape for site in link.sites.unpack() if site.role in ("match", "fill"))
    return any(shape is not None and not shape.spreads_keywords for shape in shapes)


def importers(graph: Graph, symbol: Symbol) -> set[str]:
    graph.checkpoint()
    return {link.file.path for link in users.direct_links(graph, symbol) if link.kind == "imports"}
