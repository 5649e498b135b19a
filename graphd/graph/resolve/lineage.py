"""A class's ancestors, in the order in which its members are sought."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Final

import msgspec

from graphd.facts.definitions import GENERIC
from graphd.facts.keys import EXTENDS
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import evaluation, generics
from graphd.graph.resolve.values import Bindings, Foreign, Instance, Type, Variable, substitute, within_limits
from graphd.graph.symbols import Symbol

_NO_BINDINGS: Final[Bindings] = {}
_NO_DEPTHS: Final[Mapping[Symbol, int]] = MappingProxyType({})


class Lineage(msgspec.Struct, frozen=True, gc=False):
    ancestors: dict[Symbol, Bindings]
    """The class, its extensions and its bases, each with what its type parameters are in terms of the class's."""
    foreign_from: int | None = None
    """How many of them come before the first base of which nothing is known."""
    has_unknown_base: bool = False
    is_join: bool = False
    """It has several bases."""
    depths: Mapping[Symbol, int] = _NO_DEPTHS
    """Where the shallowest member wins, how many steps away each inherited ancestor is."""


def of(graph: Graph, symbol: Symbol) -> Lineage:
    return _lineage(graph, symbol) or Lineage({symbol: _NO_BINDINGS})


def class_of(graph: Graph, scope: Symbol | None) -> Symbol | None:
    """The class that a class body or an extension belongs to."""
    if scope is None or scope.kind != "extension":
        return scope if scope is not None and scope.is_class else None
    return next((value.symbol for value in evaluation.declared(graph, scope) if isinstance(value, Instance)), None)


def own_instance(graph: Graph, symbol: Symbol) -> Instance:
    if not symbol.flags & GENERIC:
        return Instance(symbol)
    return Instance(symbol, tuple([(Variable(each),) for each in generics.type_parameters(graph, symbol)]))


@inferred(None)
def _lineage(graph: Graph, symbol: Symbol) -> Lineage | None:
    bodies = _bodies(graph, symbol)
    named = [(body, evaluation.evaluate(graph, body.file, it)) for body in bodies for it in graph.detail(body).bases]
    if len(bodies) == len(named) == 1 and (simple := _with_one_plain_base(graph, symbol, named[0][1])):
        return simple
    bindings = dict(bodies)
    chains: list[list[Symbol]] = []
    depths: dict[Symbol, int] = {}
    shallowest_wins = symbol.file.language.rules.shallowest_wins
    before_foreign: Symbol | None = None
    foreign = unknown = False
    for body, values in named:
        if bodies[body]:
            values = substitute(values, bodies[body])
        bases = [value for value in values if type(value) is Instance and value.symbol is not symbol]
        if not bases:
            unknown |= not any(isinstance(value, Foreign) for value in values)
            if not foreign:
                foreign, before_foreign = True, chains[-1][-1] if chains else None
        for base in bases:
            inherited = of(graph, base.symbol)
            chain = [each for each in inherited.ancestors if each not in bodies]
            if not chain:
                continue
            chains.append(chain)
            for each in chain if shallowest_wins else ():
                depth = inherited.depths.get(each, 0) + 1
                depths[each] = min(depth, depths.get(each, depth))
            _inherit_bindings(graph, base, inherited, bindings)
            unknown |= inherited.has_unknown_base
            if inherited.foreign_from is not None and not foreign:
                foreign, before_foreign = True, chain[min(inherited.foreign_from, len(chain)) - 1]
    order = [*bodies, *(sorted(depths, key=depths.__getitem__) if shallowest_wins else _linearised(chains))]
    foreign_from = None if not foreign else len(bodies) if before_foreign is None else order.index(before_foreign) + 1
    ancestors = {each: bindings[each] for each in order}
    return Lineage(ancestors, foreign_from, unknown, len(chains) > 1, depths or _NO_DEPTHS)


def _with_one_plain_base(graph: Graph, symbol: Symbol, values: Type) -> Lineage | None:
    """Most classes are so, and need nothing merged."""
    base = values[0] if len(values) == 1 else None
    if type(base) is not Instance or base.symbol.flags & GENERIC or symbol.file.language.rules.shallowest_wins:
        return None
    if base.symbol is symbol or symbol in (inherited := of(graph, base.symbol)).ancestors:
        return None
    foreign_from = inherited.foreign_from and inherited.foreign_from + 1
    return Lineage({symbol: _NO_BINDINGS, **inherited.ancestors}, foreign_from, inherited.has_unknown_base)


def _inherit_bindings(graph: Graph, base: Instance, inherited: Lineage, bindings: dict[Symbol, Bindings]) -> None:
    given = generics.given_arguments(graph, base, complete=True)
    bindings.setdefault(base.symbol, given or _NO_BINDINGS)
    for ancestor, theirs in inherited.ancestors.items():
        if ancestor not in bindings:
            bindings[ancestor] = theirs and {
                each: within_limits(substitute(type_, given)) for each, type_ in theirs.items()
            }


def _bodies(graph: Graph, symbol: Symbol) -> dict[Symbol, Bindings]:
    """The class and its extensions. Those that implement an interface yield to those that do not."""
    bodies = {symbol: _NO_BINDINGS}
    if not symbol.file.language.rules.extensions:
        return bodies
    paths = dict.fromkeys([symbol.path, *graph.holding(EXTENDS, symbol.name, symbol.file.language.family)])
    candidates = [each for path in paths for each in extensions_in(graph, path).get(symbol.name, ())]
    for extension in sorted(candidates, key=lambda each: bool(graph.detail(each).bases)):
        extended = class_of(graph, extension)
        if extended is symbol or (
            extended and symbol in symbol.file.language.variants(graph, extended, extension.path)
        ):
            solved: dict[Symbol, Type] = {}
            generics.match(graph, evaluation.declared(graph, extension), (own_instance(graph, symbol),), solved)
            bodies[extension] = solved
    return bodies


@inferred({})
def extensions_in(graph: Graph, path: str) -> dict[str, list[Symbol]]:
    by_name: dict[str, list[Symbol]] = {}
    for symbol in graph.definitions(path):
        if symbol.kind == "extension":
            by_name.setdefault(symbol.name, []).append(symbol)
    return by_name


def _linearised(chains: list[list[Symbol]]) -> list[Symbol]:
    """C3. Where the bases admit no such order, the earliest base goes first."""
    if len(chains) < 2:
        return chains[0] if chains else []
    order: list[Symbol] = []
    while chains := [chain for chain in chains if chain]:
        later = {each for chain in chains for each in chain[1:]}
        head = next((chain[0] for chain in chains if chain[0] not in later), chains[0][0])
        order.append(head)
        chains = [[each for each in chain if each is not head] for chain in chains]
    return order
