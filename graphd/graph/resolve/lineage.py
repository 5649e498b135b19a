"""A class's ancestors, in the order in which its members are sought."""

from collections.abc import Mapping
from typing import Final

import msgspec

from graphd.facts.definitions import GENERIC
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import declared, evaluate
from graphd.graph.resolve.semantics import Chain, semantics_of
from graphd.graph.resolve.type_parameters import given_arguments, instances_of, type_parameters
from graphd.graph.resolve.values import (
    Above,
    Bindings,
    ClassObject,
    Foreign,
    Instance,
    Type,
    Value,
    Variable,
    substitute,
    variables_in,
    within_limits,
)
from graphd.graph.symbols import Symbol

_NO_BINDINGS: Final[Bindings] = {}
_NO_DEPTHS: Final[Mapping[Symbol, int]] = {}


class Lineage(msgspec.Struct, frozen=True, gc=False):
    ancestors: dict[Symbol, Bindings]
    """The class, its extensions and its bases, each with what its type parameters are in terms of the class's."""
    foreign_from: int | None
    """How many of them come before the first base that is not described. None if all are."""
    has_unknown_base: bool
    """A base is not even known to be a library's."""
    base_count: int
    depths: Mapping[Symbol, int]
    """How many steps away each inherited ancestor is, if the language's member order depends on it."""
    is_past_limit: bool = False
    """Its chain of bases is too long to follow."""

    @property
    def has_foreign_base(self) -> bool:
        return self.foreign_from is not None


_TOO_LONG: Final = Lineage({}, None, False, 0, _NO_DEPTHS)


def of(graph: Graph, symbol: Symbol) -> Lineage:
    found = _lineage(graph, symbol)
    if found is _TOO_LONG:
        return Lineage({symbol: _NO_BINDINGS}, 1, True, 0, _NO_DEPTHS, is_past_limit=True)
    return found or Lineage({symbol: _NO_BINDINGS}, None, False, 0, _NO_DEPTHS)


def class_of(graph: Graph, scope: Symbol | None) -> Symbol | None:
    """The class that a class body or an extension belongs to."""
    if scope is None or scope.kind != "extension":
        return scope if scope is not None and scope.is_class else None
    return next((value.symbol for value in declared(graph, scope) if isinstance(value, Instance)), None)


def may_have_more(graph: Graph, symbol: Symbol) -> bool:
    """Whether the class can have members or bases that are not described."""
    found = of(graph, symbol)
    return found.has_foreign_base or any(map(is_described_in_part, found.ancestors))


def is_described_in_part(symbol: Symbol) -> bool:
    if not (symbol.file.is_library and symbol.members):
        return False
    vocabulary = semantics_of(symbol.file).vocabulary
    return symbol.name != vocabulary.top_class and symbol.name not in vocabulary.described_in_full


def receiver_bindings(graph: Graph, receiver: Value | None, body: Symbol | None) -> dict[Symbol, Type]:
    """What the type parameters of the class or extension `body` are, for its members read from `receiver`."""
    if receiver is None or body is None:
        return {}
    for instance in instances_of(graph, receiver):
        if not isinstance(instance, Instance):
            continue
        inherited = of(graph, instance.symbol).ancestors.get(body)
        if inherited is None:
            continue
        bindings = given = given_arguments(graph, instance)
        if body is not instance.symbol:
            left_out = set(type_parameters(graph, instance.symbol)).difference(given)
            bindings = {
                parameter: substitute(type_, given)
                for parameter, type_ in inherited.items()
                if left_out.isdisjoint(variables_in(type_))
            }
        itself = receiver.instance if isinstance(receiver, ClassObject) else receiver
        bindings[body] = (Variable(itself.symbol) if isinstance(itself, Above) else itself,)
        return bindings
    return {}


@inferred(None, _TOO_LONG)
def _lineage(graph: Graph, symbol: Symbol) -> Lineage | None:
    semantics = semantics_of(symbol.file)
    bodies = {symbol: _NO_BINDINGS, **semantics.extensions.bodies(graph, symbol)}
    listed = [(body, evaluate(graph, body.file, base)) for body in bodies for base in graph.detail(body).bases]
    bindings = dict(bodies)
    chains: list[Chain] = []
    last_described: list[Symbol] = []
    """For each base that is or has a foreign one, the ancestor just before that."""
    has_unknown_base = False
    for body, values in listed:
        if len(values) > 1:
            values = semantics.unions.without_marks(values)
        if bodies[body]:
            values = substitute(values, bodies[body])
        bases = [value for value in values if type(value) is Instance and value.symbol is not symbol]
        if not bases:
            has_unknown_base |= not any(isinstance(value, Foreign) for value in values)
            last_described.append(chains[-1].ancestors[-1] if chains else next(reversed(bodies)))
        for base in bases:
            inherited = of(graph, base.symbol)
            ancestors = [ancestor for ancestor in inherited.ancestors if ancestor not in bodies]
            if not ancestors:
                continue
            chains.append(Chain(ancestors, inherited.depths))
            _inherit_bindings(graph, base, inherited, bindings)
            has_unknown_base |= inherited.has_unknown_base
            if inherited.foreign_from is not None:
                last_described.append(ancestors[min(inherited.foreign_from, len(ancestors)) - 1])
    merged, depths = semantics.member_order.merge(chains)
    order = [*bodies, *merged]
    foreign_from = order.index(last_described[0]) + 1 if last_described else None
    ancestors_in_order = {ancestor: bindings[ancestor] for ancestor in order}
    return Lineage(ancestors_in_order, foreign_from, has_unknown_base, len(chains), depths or _NO_DEPTHS)


def _inherit_bindings(graph: Graph, base: Instance, inherited: Lineage, bindings: dict[Symbol, Bindings]) -> None:
    if not base.symbol.flags & GENERIC:  # most bases are so, and their ancestors' bindings hold as they are
        bindings.update({ancestor: own for ancestor, own in inherited.ancestors.items() if ancestor not in bindings})
        return
    given = given_arguments(graph, base, complete=True)
    bindings.setdefault(base.symbol, given or _NO_BINDINGS)
    for ancestor, theirs in inherited.ancestors.items():
        if ancestor not in bindings:
            bindings[ancestor] = theirs and {
                parameter: within_limits(substitute(type_, given)) for parameter, type_ in theirs.items()
            }
