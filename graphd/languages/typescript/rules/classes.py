"""Whether a class keeps to its superclass and its interfaces."""

from collections.abc import Iterator

from graphd.facts.arguments import is_required
from graphd.facts.definitions import ABSTRACT, CONSTRUCTOR, IN_CLASS, IN_HEIRS, INTRODUCED, OVERRIDES, PROPERTY, STATIC
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw, flaw_at
from graphd.graph.symbols import Symbol
from graphd.languages.typescript.outlines import whole
from graphd.languages.typescript.rules.chains import Chain, chain_of
from graphd.strategies.rules.wording import named


class KeepsToBases(ClassRule):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        if symbol.kind != "class":
            return
        chain = chain_of(graph, symbol)
        for wanted in _unimplemented(graph, symbol, chain):
            detail = f"{named(symbol)} does not implement {named(wanted)}."
            is_abstract = bool(wanted.flags & ABSTRACT) and len(symbol.definitions()) == 1
            is_sure = is_abstract or not chain.may_inherit(wanted.name)
            yield flaw_at(graph, symbol, Fault("unimplemented", wanted, detail, is_sure))
        above = Chain(chain.classes[1:], chain.beyond)
        for member in (member for members in symbol.members.values() for member in members if member.is_symbol):
            if member.flags & OVERRIDES and not above.named(member.name):
                fault = Fault(
                    "deleted", member, f"{named(member)} overrides nothing.", not chain.may_inherit(member.name)
                )
                yield flaw_at(graph, member, fault)
            elif (clash := _clash(graph, symbol, member)) is not None:
                yield flaw_at(graph, member, clash)


def _unimplemented(graph: Graph, symbol: Symbol, chain: Chain) -> Iterator[Symbol]:
    for interface in graph.detail(symbol).bases[0 if symbol.flags & INTRODUCED else 1 :]:
        for name, wanted in whole(graph, evaluate(graph, symbol.file, interface)).required.items():
            if not any(not own.flags & (STATIC | IN_CLASS | IN_HEIRS) for own in chain.named(name)):
                yield wanted
    for base in () if symbol.flags & ABSTRACT else chain.classes[1:]:
        yield from (wanted for wanted in base.members_flagged(ABSTRACT) if chain.named(wanted.name)[0] is wanted)


def _clash(graph: Graph, owner: Symbol, member: Symbol) -> Fault | None:
    """What keeps a member from taking the place of the one that it inherits."""
    if member.flags & (CONSTRUCTOR | STATIC) or member.name.startswith("#"):
        return None
    ancestors = [base for base in list(lineage.of(graph, owner).ancestors)[1:] if not base.file.is_library]
    inherited = next((base.members[member.name] for base in ancestors if member.name in base.members), ())
    if len(inherited) != 1 or inherited[0].flags & STATIC or len(member.definitions()) != 1:
        return None
    [base] = inherited
    if base.flags & IN_CLASS:
        return Fault("hidden", base, f"{named(base)} is private, so {named(member)} cannot take its place.")
    is_narrower = member.flags & IN_CLASS or (member.flags & IN_HEIRS and not base.flags & IN_HEIRS)
    if is_narrower and base.parent is not None and base.parent.kind == "class":
        return Fault("hidden", base, f"{named(member)} is less visible than {named(base)}, whose place it takes.")
    if member.kind == base.kind == "method" and not (member.flags | base.flags) & PROPERTY:
        passed = graph.detail(base).parameters
        needs_more = sum(map(is_required, graph.detail(member).parameters)) > len(passed)
        if needs_more and not any(parameter.passing == "rest" for parameter in passed):
            return Fault("signature", base, f"{named(member)} needs more arguments than {named(base)} takes.")
    return None
