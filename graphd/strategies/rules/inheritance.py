"""Whether a class keeps to its bases."""

from collections.abc import Iterator

from graphd.facts.definitions import ABSTRACT, OVERRIDES
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.conformance import can_override
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw, flaw_at
from graphd.graph.symbols import Symbol
from graphd.strategies.rules.wording import named


class MembersImplemented(ClassRule):
    """A class that can have instances supplies every ABSTRACT member of its bases."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        if symbol.kind == "interface" or symbol.flags & ABSTRACT:
            return
        is_sure = not lineage.may_have_more(graph, symbol)
        for wanted in unimplemented(graph, symbol):
            detail = f"{named(symbol)} does not implement {named(wanted)}."
            yield flaw_at(graph, symbol, Fault("unimplemented", wanted, detail, is_sure))


def unimplemented(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """The repository's ABSTRACT members that a class has, and that none of its concrete members stands in for."""
    ancestors = lineage.of(graph, symbol).ancestors
    wanted = [member for base in ancestors if not base.file.is_library for member in base.members_flagged(ABSTRACT)]

    def is_supplied(member: Symbol) -> bool:
        namesakes = (other for base in ancestors for other in base.members.get(member.name, ()))
        return any(not other.flags & ABSTRACT and can_override(graph, other, member) for other in namesakes)

    return [member for member in wanted if not member.is_class and not is_supplied(member)]


class OverridesExist(ClassRule):
    """A method that says that it OVERRIDES another does so."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        for method in symbol.members_flagged(OVERRIDES):
            if method.kind != "method" or hierarchy.overridden(graph, method):
                continue
            bases = list(lineage.of(graph, symbol).ancestors)[1:]
            namesakes = [other for base in bases for other in base.members.get(method.name, ())]
            is_sure = not lineage.may_have_more(graph, symbol)
            if namesakes:
                detail = f"{named(method)} no longer matches {named(namesakes[0])}, which it is to override."
                yield flaw_at(graph, method, Fault("signature", namesakes[0], detail, is_sure))
            else:
                detail = f"{named(method)} overrides nothing."
                yield flaw_at(graph, method, Fault("deleted", method, detail, is_sure))
