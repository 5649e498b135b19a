"""What the Kotlin compiler rejects."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from graphd.facts.definitions import (
    ABSTRACT,
    OVERRIDES,
    READ_ONLY,
    RECEIVER,
    SEALED,
    TYPE_ALIAS,
    VARIANT,
    WRAPPED,
)
from graphd.facts.expressions import FILE, Call, Import, Lookup, TupleOf
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, modules
from graphd.graph.resolve.evaluation import Arguments, bases_of, locate
from graphd.graph.resolve.rules import Fault, Flaw, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, ClassObject, Foreign, Found, Instance, Unknown
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol
from graphd.languages.java.interop import is_a_property
from graphd.languages.kotlin import choice
from graphd.languages.kotlin.candidates import UNDETERMINED, Level, Step, as_object, is_an_object
from graphd.languages.kotlin.fitting import best, constructors_of, may_hold_a_function
from graphd.languages.kotlin.names import ACCESSOR, ARGUMENT, COMPANION, UNLESS_LOCAL
from graphd.languages.kotlin.standard import may_be_standard
from graphd.strategies import crowds, rules
from graphd.strategies.rules.absence import receiver_classes
from graphd.strategies.rules.arguments import Overload, misfit
from graphd.strategies.rules.wording import listed, named

_OF_EVERY_OBJECT: Final = ("equals", "hashCode", "toString")


def _is_written(use: Occurrence) -> bool:
    """Whether the code spells the name. Syntax that calls a method may have another to call instead."""
    callee = use.expression.callee if isinstance(use.expression, Call) else use.expression
    return not (isinstance(callee, Lookup) and callee.way == UNLESS_LOCAL) and not use.name.endswith("Assign")


def _may_be_standard(graph: Graph, use: Occurrence) -> bool:
    callee = use.expression.callee if isinstance(use.expression, Call) else use.expression
    for sought, steps, is_bare in choice.searches(graph, use.file, callee):
        receivers = [step.receiver for step in steps if isinstance(step, Level | Absent) and step.receiver]
        if may_be_standard(graph, sought.name, receivers, is_bare):
            return True
    return False


class _UnlessALibrarys(rules.UnlessSupplied):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        if isinstance(use.expression, Lookup) and use.expression.way == ACCESSOR:
            # The property's own use is judged too. Only the loss of a getter or a setter is this one's.
            if lost.name != use.name:
                return None
        elif use.role == "import":
            return True
        if _may_be_standard(graph, use) or not _is_written(use):
            return False
        if any(isinstance(place, Absent) and isinstance(place.receiver, Unknown) for place in use.places):
            return False
        return super().is_rejected(graph, use, lost)

    def class_may_have(self, graph: Graph, owner: Symbol, lost: Symbol) -> bool:
        # The stubs are sketches, so an extension that one of their classes has lost may be a member.
        return super().class_may_have(graph, owner, lost) and not (lost.flags & RECEIVER and owner.file.is_library)

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        """The packages that are imported whole, and the bases that are not described."""
        wildcards = (graph.detail(one).value for one in use.file.symbols[FILE].members.get(WILDCARDS, ()))
        classes = receiver_classes(graph, use)
        classes += [outer for outer in (use.holder, *use.holder.ancestors()) if outer.is_class]
        ancestors = {ancestor for owner in classes for ancestor in lineage.of(graph, owner).ancestors}
        bases = {base.name for ancestor in ancestors for base in bases_of(graph, ancestor) if isinstance(base, Foreign)}
        return Counter({*bases, *(one.specifier for one in wildcards if isinstance(one, Import))})


class _ArgumentsFit(UseRule):
    """By number and name. A call is wrong only if no level of candidates takes it."""

    roles = frozenset({"call", "construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None or not isinstance(use.expression, Call) or not _is_written(use):
            return None
        overloads: list[Overload] = []
        is_sure = not _may_be_standard(graph, use)
        searched = [step for _, steps, _ in choice.searches(graph, use.file, use.expression.callee) for step in steps]
        for step in searched or [Level(place.symbols) for place in use.places if isinstance(place, Found)]:
            if not isinstance(step, Level):
                lacks_it = isinstance(step, Absent) and (not step.foreign or self._is_sketched(graph, step))
                is_sure = is_sure and lacks_it
                continue
            arguments = Arguments(graph, use.file, use.expression)
            for symbol in crowds.for_call(graph, step.symbols, step.receiver, arguments) or step.symbols:
                if step.are_extensions and not best(graph, (symbol,), step.receiver, None):
                    continue
                if (ways := self._ways(graph, symbol, step)) is None:
                    return None
                overloads += ways
            inherits = step.receiver is not None and not step.are_extensions
            owners = classes_behind(graph, step.receiver) if inherits and step.receiver else []
            if any(lineage.of(graph, owner).has_foreign_base for owner in owners):
                is_sure = is_sure and not any(symbol.flags & OVERRIDES for symbol in step.symbols)
        ours = [overload for overload in overloads if not overload.symbol.file.is_library]
        fault = misfit(ours, use.shape) if len(ours) == len(overloads) or misfit(overloads, use.shape) else None
        return fault and fault._replace(is_sure=is_sure, only_if_unedited=self._has_unseen_rivals(graph, use, searched))

    def _is_sketched(self, graph: Graph, place: Absent) -> bool:
        """A receiver that was passed over before the diff is passed over now."""
        return place.receiver is UNDETERMINED or not isinstance(place.receiver, Foreign) or place.receiver.is_instance

    def _has_unseen_rivals(self, graph: Graph, use: Occurrence, steps: list[Step]) -> bool:
        has_wildcards = bool(modules.wildcard_sources(graph, use.file.symbols[FILE], 0))
        levels = (step for step in steps if isinstance(step, Level) and step.receiver and not step.are_extensions)
        owners = (owner for level in levels if level.receiver for owner in classes_behind(graph, level.receiver))
        return (
            has_wildcards
            or any(isinstance(step, Absent) and step.foreign for step in steps)
            or any(lineage.may_have_more(graph, owner) for owner in owners)
        )

    def _ways(self, graph: Graph, symbol: Symbol, level: Level) -> list[Overload] | None:
        """None if it may take anything."""
        if is_a_property(symbol):
            held = graph.detail(symbol).value is not None and may_hold_a_function(graph, symbol)
            return None if held or graph.detail(symbol).value is None else []
        if symbol.flags & TYPE_ALIAS or symbol.kind == "interface" or is_an_object(symbol):
            return None
        if not symbol.is_class:
            return [Overload(symbol, graph.detail(symbol).parameters[level.are_extensions :])]
        companion = as_object(graph, ClassObject(Instance(symbol))) if COMPANION in symbol.members else None
        if symbol.file.is_library or (isinstance(companion, Instance) and "invoke" in companion.symbol.members):
            return None
        return [Overload(way, graph.detail(way).parameters) for way in constructors_of(graph, symbol)]


class _OnlyVariablesAssigned(UseRule):
    roles = frozenset({"write"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if isinstance(use.expression, Lookup) and use.expression.way == ARGUMENT:
            return None
        found = [place.symbols[0] for place in use.places if isinstance(place, Found)]
        if len(found) != len(use.places) or not all(is_a_property(own) and own.flags & READ_ONLY for own in found):
            return None
        # Its own class gives it its first value.
        if not found or found[0].path == use.file.path:
            return None
        return Fault("signature", found[0], f"{named(found[0])} can no longer be assigned.")


class _CasesCovered(UseRule):
    """A `when` with no `else` has a case for every entry of an enum, and every subclass of a sealed class."""

    roles = frozenset({"cover"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        cases = use.expression.base if isinstance(use.expression, Lookup) else None
        if not isinstance(cases, TupleOf) or len(use.places) != 1 or not isinstance(subject := use.places[0], Instance):
            return None
        covered: set[Symbol] = set()
        for place in (place for case in cases.items[1:] for place in locate(graph, use.file, case)):
            if not isinstance(place, Found | Instance):
                return None
            covered.add(place.symbols[0] if isinstance(place, Found) else place.symbol)
        missing = [own for own in self._uncovered(graph, subject.symbol, covered, set()) if own is not subject.symbol]
        if not missing:
            return None
        detail = f"The `when` has no case for {listed([own.dotted_name for own in missing])}."
        # Earlier code, or the subject's type arguments, may rule a case out.
        return Fault("unimplemented", missing[0], detail, only_if_unedited=True)

    def _uncovered(self, graph: Graph, symbol: Symbol, covered: set[Symbol], seen: set[Symbol]) -> list[Symbol]:
        if symbol in seen or not covered.isdisjoint(lineage.of(graph, symbol).ancestors):
            return []
        seen.add(symbol)
        if entries := symbol.members_flagged(VARIANT):
            return [entry for entry in entries if entry not in covered]
        if not symbol.flags & SEALED:
            return [symbol]
        heirs = hierarchy.descendants(graph, symbol)[1:]
        direct = (
            heir for heir in heirs if any(getattr(base, "symbol", None) is symbol for base in bases_of(graph, heir))
        )
        return [own for heir in direct for own in self._uncovered(graph, heir, covered, seen)]


class _MembersImplemented(rules.MembersImplemented):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        ancestors = lineage.of(graph, symbol).ancestors
        is_expected = symbol.file.notes[-1].get(symbol.dotted_name.partition(".")[0])
        if not is_expected and not any(ancestor.flags & WRAPPED for ancestor in ancestors):
            yield from (flaw for flaw in super().check(graph, symbol) if flaw.fault.target.name not in _OF_EVERY_OBJECT)

    def may_inherit_unseen(self, graph: Graph, symbol: Symbol, wanted: Symbol) -> bool:
        # What a base has of that name may implement it without saying so, and so may a property or its accessor.
        ancestors = lineage.of(graph, symbol).ancestors
        is_mixed = any(one.file.language is not symbol.file.language and not one.file.is_library for one in ancestors)
        inherited = (own for base in list(ancestors)[1:] for own in base.members.get(wanted.name, ()))
        has_namesake = any(not own.flags & (ABSTRACT | OVERRIDES) for own in inherited)
        is_accessor = is_a_property(wanted) or wanted.name.startswith(("get", "set", "is"))
        return has_namesake or (is_mixed and is_accessor) or super().may_inherit_unseen(graph, symbol, wanted)


class _OverridesExist(rules.OverridesExist):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        """A property has a use of the one that it overrides, by which it is judged."""
        for flaw in super().check(graph, symbol):
            if not any(is_a_property(own) for own in symbol.members.get(flaw.name, ())):
                yield flaw


def _package_of(file: SourceFile) -> str:
    return str(file.notes[0]) if file.notes else ""


RULES: Final = rules.Rules(
    absence=_UnlessALibrarys(heirs_may_supply=True),  # through a smart cast that was not seen
    uses=(_ArgumentsFit(), _OnlyVariablesAssigned(), _CasesCovered()),
    classes=(_MembersImplemented(), _OverridesExist()),
    package_of=_package_of,
)
