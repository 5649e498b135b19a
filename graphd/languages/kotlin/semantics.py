"""How Kotlin resolves names, members and calls."""

from graphd import strategies
from graphd.facts.definitions import OVERRIDES, PER_CLASS, SUPPLIED, VARIANT
from graphd.facts.expressions import PRELUDE, TYPES, InstanceOf, Name
from graphd.graph.graph import Graph
from graphd.graph.resolve import members
from graphd.graph.resolve.evaluation import Arguments, evaluate
from graphd.graph.resolve.semantics import MemberAccess, Unresolved
from graphd.graph.resolve.values import UNKNOWN, ClassObject, Foreign, Found, Instance, Places, Signature, Type, Value
from graphd.graph.symbols import Symbol
from graphd.languages.java.interop import is_a_property
from graphd.languages.kotlin import layout
from graphd.languages.kotlin.candidates import companion_of
from graphd.languages.kotlin.choice import AmongAllCandidates, NearestThatApplies
from graphd.languages.kotlin.lookups import LOOKUPS
from graphd.languages.kotlin.names import COMPONENT, DATA, INVOKE, properties_behind
from graphd.languages.kotlin.rules import RULES


class _GeneratedMembers(MemberAccess):
    """What the compiler adds to a class, for Kotlin's code and for Java's."""

    def supplied(self, graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
        if isinstance(receiver, ClassObject):
            return self._static(graph, symbol, name)
        if DATA in symbol.members:
            if name == "copy":
                return (Signature((), (receiver,)),)
            if name.startswith(COMPONENT) and (number := name.removeprefix(COMPONENT)).isdecimal():
                return [Found((own,), receiver) for own in symbol.members_flagged(SUPPLIED)[int(number) - 1 :][:1]]
        held = (own for stem in properties_behind(name) for own in members.in_class(graph, symbol, stem))
        return [Found((own,), receiver) for own in held if is_a_property(own) and own.path.endswith(".kt")][:1]

    def _static(self, graph: Graph, symbol: Symbol, name: str) -> Places:
        if name in ("values", "entries", "valueOf") and symbol.members_flagged(VARIANT):
            [listed] = evaluate(graph, symbol.file, InstanceOf(Name("List", PRELUDE, TYPES)))
            entry: Type = (Instance(symbol),)
            entries: Type = (Instance(listed.symbol, (entry,)),) if isinstance(listed, Instance) else UNKNOWN
            return entries if name == "entries" else (Signature((), entry if name == "valueOf" else entries),)
        return self.supplied(graph, Instance(symbol), symbol, name) if symbol.flags & PER_CLASS else ()

    def stand_ins(self, graph: Graph, receiver: Value, symbol: Symbol) -> Type:
        companion = companion_of(graph, symbol) if isinstance(receiver, ClassObject) else None
        return () if companion is None else (companion,)


class _Types(strategies.ErasedTypes):
    def foreign_result(self, callee: Foreign, arguments: Arguments) -> Type:
        if not callee.is_instance and callee.name[:1].isupper():  # It is a constructor, by custom.
            made = super().foreign_result(callee, arguments)
            return (Foreign(callee.name, is_instance=True, opaque=made == UNKNOWN),)
        # A bare name may be an extension, which can hand back the receiver that it is not passed.
        return UNKNOWN if callee.unbound else super().foreign_result(callee, arguments)

    def absent_member(self, owner: Symbol | None, may_be_foreign: bool) -> Unresolved:
        # A subclass may have it, through a smart cast or by overriding a library's.
        return Unresolved(owner if may_be_foreign and owner and not owner.file.is_library else None, not may_be_foreign)

    def may_be_a_member(self, symbol: Symbol) -> bool:
        return not symbol.is_class or symbol.parent_index != 0

    def can_stand_in(self, graph: Graph, member: Symbol, wanted: Symbol, structurally: bool) -> bool:
        return bool(member.flags & OVERRIDES) and is_a_property(member) == is_a_property(wanted)


SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude=layout.PRELUDE, has_structural_types=False, top_class="Any", call_member=INVOKE
    ),
    names=NearestThatApplies(),
    wildcards=strategies.EqualWildcards(),
    member_order=strategies.Linearised(),
    overloads=AmongAllCandidates(),
    dispatch=strategies.VirtualMethods(),
    types=_Types(),
    unions=strategies.Copies(),
    member_access=(_GeneratedMembers(),),
    lookups=LOOKUPS,
    rules=RULES,
)
