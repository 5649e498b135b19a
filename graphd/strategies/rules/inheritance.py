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
        subject = "This class" if symbol.kind == "anonymous" else named(symbol)
        for wanted in unimplemented(graph, symbol):
            detail = f"{subject} does not implement {named(wanted)}."
            fault = Fault("unimplemented", wanted, detail, not self.may_inherit_unseen(graph, symbol, wanted))
            yield flaw_at_class(graph, symbol, fault)

    def may_inherit_unseen(self, graph: Graph, symbol: Symbol, wanted: Symbol) -> bool:
        """Whether a base that is not described may supply the member."""
        return lineage.may_have_more(graph, symbol)


def unimplemented(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """The repository's ABSTRACT members that a class has, and that none of its concrete members stands in for."""
    ancestors = lineage.of(graph, symbol).ancestors
    missing = []
    for base in (base for base in ancestors if not base.file.is_library):
        for wanted in (member for member in base.members_flagged(ABSTRACT) if not member.is_class):
            # What the base itself inherits, it has made abstract again.
            above = list(lineage.of(graph, base).ancestors)[1:] if base.is_class else []
            namesakes = (own for other in ancestors if other not in above for own in other.members.get(wanted.name, ()))
            if not any(not own.flags & ABSTRACT and can_override(graph, own, wanted) for own in namesakes):
                missing.append(wanted)
    return missing


def flaw_at_class(graph: Graph, symbol: Symbol, fault: Fault) -> Flaw:
    """A class with no name of its own is reported where it names its base."""
    if symbol.kind == "anonymous":
        for base in list(lineage.of(graph, symbol).ancestors)[1:]:
            uses = (use for use in graph.uses(symbol.file, base.name) if use.edge == "inherits")
            for site in (site for use in uses for site in use.sites.unpack() if site.holder == symbol.index):
                return Flaw(fault, symbol, base.name, graph.line(symbol.owner, site.offset), site.column)
    return flaw_at(graph, symbol.owner if symbol.kind == "anonymous" else symbol, fault)


class OverridesExist(ClassRule):
    """A method that says that it OVERRIDES another does so."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        for method in symbol.members_flagged(OVERRIDES):
            if method.kind != "method" or hierarchy.overridden(graph, method):
                continue
            bases = list(lineage.of(graph, symbol).ancestors)[1:]
            namesakes = [other for base in bases for other in base.members.get(method.name, ())]
            is_sure = not self.may_override_unseen(graph, symbol, method)
            if namesakes:
                detail = f"{named(method)} no longer matches {named(namesakes[0])}, which it is to override."
                yield flaw_at(graph, method, Fault("signature", namesakes[0], detail, is_sure))
            else:
                detail = f"{named(method)} overrides nothing."
                yield flaw_at(graph, method, Fault("deleted", method, detail, is_sure))

    def may_override_unseen(self, graph: Graph, symbol: Symbol, method: Symbol) -> bool:
        """Whether a base that is not described may have the method."""
        return lineage.may_have_more(graph, symbol)
