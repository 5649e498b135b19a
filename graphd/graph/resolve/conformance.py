"""Whether one method can take another's place, and whether a class implements a structural type."""

from collections.abc import Iterator

from graphd.facts.definitions import OPTIONAL
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol


def can_override(graph: Graph, member: Symbol, base: Symbol, structurally: bool = False) -> bool:
    """The two have one name. `structurally`, the member's class does not inherit from the base's."""
    semantics = semantics_of(member.file)
    if member.kind == base.kind == "method" and not (
        semantics.dispatch.can_see(member, base) and semantics.overloads.take_the_same(graph, member, base)
    ):
        return False
    return semantics.types.can_stand_in(graph, member, base, structurally)


@inferred(False)
def implements(graph: Graph, symbol: Symbol, interface: Symbol) -> bool:
    """Whether a class has every member that a structural type asks for."""
    if interface.kind == "anonymous" and all(own.flags & OPTIONAL for own, *_ in interface.members.values()):
        return False  # everything fits a type that asks for nothing
    for ancestor in lineage.of(graph, interface).ancestors:
        for wanted in required_members(ancestor):
            own = members.in_class(graph, symbol, wanted.name)
            if not own and semantics_of(symbol.file).types.may_inherit_unseen(graph, symbol, wanted):
                continue
            if not any(can_override(graph, member, wanted, structurally=True) for member in own):
                return False
    return True


def required_members(interface: Symbol) -> Iterator[Symbol]:
    """Its own, without those of its bases."""
    for wanted, *_ in interface.members.values():
        if wanted.kind in ("method", "field") and not wanted.flags & OPTIONAL:
            yield wanted
