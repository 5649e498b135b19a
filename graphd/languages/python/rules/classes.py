"""Whether a class keeps to its bases, its protocols and its slots."""

from collections.abc import Iterator, Sequence

from graphd.facts.arguments import accepts, is_required
from graphd.facts.definitions import ABSTRACT, ASSIGNED, CONSTRUCTOR, PROPERTY, STRUCTURAL, Parameter
from graphd.facts.sites import CallShape
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw, flaw_at
from graphd.graph.resolve.signatures import passes_receiver
from graphd.graph.resolve.values import Unknown
from graphd.graph.symbols import Symbol
from graphd.languages.python.rules.calls import abstract_members, keeps_its_signature
from graphd.strategies.rules.wording import named


class HeirsComplete(ClassRule):
    """A class with no heirs and no abstract method of its own is probably meant to have instances."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        missing = (
            [] if symbol.flags & STRUCTURAL or symbol.members_flagged(ABSTRACT) else abstract_members(graph, symbol)
        )
        for wanted in missing if missing and len(hierarchy.descendants(graph, symbol)) == 1 else ():
            detail = f"{named(symbol)} does not implement {named(wanted)}."
            yield flaw_at(graph, symbol, Fault("unimplemented", wanted, detail, is_sure=False))


class OverridesFit(ClassRule):
    """An override takes the calls that its base takes. It may never get them, so this finds suspects."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        left = set(symbol.members)
        for ancestor in list(lineage.of(graph, symbol).ancestors)[1:]:
            shared = sorted(ancestor.members.keys() & left)
            left.difference_update(shared)
            for name in shared if not ancestor.file.is_library else ():
                own, base = symbol.members[name], ancestor.members[name]
                if len(own) == len(base) == 1 and not _can_stand_in(graph, own[0], base[0]):
                    detail = f"{named(own[0])} no longer takes the arguments of {named(base[0])}, which it overrides."
                    yield flaw_at(graph, own[0], Fault("signature", base[0], detail, is_sure=False))


def _can_stand_in(graph: Graph, method: Symbol, base: Symbol) -> bool:
    if not method.kind == base.kind == "method" or (method.flags | base.flags) & (CONSTRUCTOR | PROPERTY):
        return True
    ours, theirs = _passed(graph, method), _passed(graph, base)
    by_position = [parameter for parameter in theirs if parameter.passing in ("position", "position_only")]
    by_name = [parameter for parameter in theirs if parameter.passing == "keyword"]
    has_rest = any(parameter.passing in ("rest", "keywords") for parameter in theirs)
    fullest = CallShape(len(by_position), tuple([parameter.name for parameter in by_name]), has_rest, has_rest)
    required_names = tuple([parameter.name for parameter in by_name if is_required(parameter)])
    barest = CallShape(sum(map(is_required, by_position)), required_names, has_rest, has_rest)
    takes_any_name = any(parameter.passing == "keywords" for parameter in ours)
    if accepts(ours, barest) and (takes_any_name or accepts(ours, fullest)):
        return True
    return not (keeps_its_signature(graph, method) and keeps_its_signature(graph, base))


def _passed(graph: Graph, method: Symbol) -> Sequence[Parameter]:
    return graph.detail(method).parameters[passes_receiver(method, Unknown()) :]


class ProtocolKept(ClassRule):
    """A class that has all but one of a protocol's methods, with their parameters' names, probably implemented it."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        if not symbol.flags & STRUCTURAL:
            return
        wanted = [own[0] for name, own in symbol.members.items() if own[0].kind == "method"]
        namesakes = (
            method
            for own in wanted
            if not own.name.startswith("__")
            for method in hierarchy.methods_named(graph, symbol.file.language, own.name)
            if _names(graph, method) == _names(graph, own)
        )
        for candidate in dict.fromkeys(method.parent for method in namesakes):
            if candidate is None or candidate.flags & STRUCTURAL or symbol in lineage.of(graph, candidate).ancestors:
                continue
            found = {own: members.in_class(graph, candidate, own.name) for own in wanted}
            lacking = [own for own, theirs in found.items() if not (theirs and _can_stand_in(graph, theirs[0], own))]
            if len(lacking) == 1 and not lineage.may_have_more(graph, candidate):
                detail = f"{named(candidate)} no longer fits {named(symbol)}, for want of `{lacking[0].name}`."
                yield flaw_at(graph, candidate, Fault("unimplemented", lacking[0], detail, is_sure=False))


def _names(graph: Graph, method: Symbol) -> list[str]:
    return [parameter.name for parameter in _passed(graph, method)]


class SlotsDeclared(ClassRule):
    """Where a class and all its bases have `__slots__`, its methods assign no other attribute."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        if "__slots__" not in symbol.members or lineage.may_have_more(graph, symbol):
            return
        ancestors = [owner for owner in lineage.of(graph, symbol).ancestors if not owner.file.is_library]
        if any("__slots__" not in owner.members or "__setattr__" in owner.members for owner in ancestors):
            return
        lists = (slots for owner in ancestors for slots in owner.members["__slots__"])
        allowed = {slot.name for slots in lists for slot in graph.detail(slots).parameters}
        for field in symbol.members_flagged(ASSIGNED) if "__dict__" not in allowed else ():
            is_declared = any(
                not own.flags & ASSIGNED for owner in ancestors for own in owner.members.get(field.name, ())
            )
            if field.name not in allowed and not is_declared:
                # An heir with no slots has room for anything.
                is_sure = len(hierarchy.descendants(graph, symbol)) == 1
                detail = f"`{field.name}` is not among the slots of {named(symbol)}."
                yield flaw_at(graph, field, Fault("deleted", symbol.members["__slots__"][0], detail, is_sure))
