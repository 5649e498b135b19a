"""What PHP refuses to compile or to run. What only a static checker rejects is a suspect."""

import re
from collections.abc import Iterator
from typing import Final, get_args

from graphd.facts.arguments import is_required
from graphd.facts.definitions import (
    ABSTRACT,
    CONSTRUCTOR,
    IN_CLASS,
    IN_HEIRS,
    NOT_A_TYPE,
    OPTIONAL,
    PER_CLASS,
    READ_ONLY,
    STATIC,
    WRAPPED,
)
from graphd.facts.expressions import ClassOf, Member
from graphd.facts.sites import Role
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw, Occurrence, UseRule, flaw_at
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, ClassObject, Found
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.php.layout import Notes
from graphd.languages.php.vocabulary import TRAIT
from graphd.strategies import rules
from graphd.strategies.rules.inheritance import flaw_at_class
from graphd.strategies.rules.wording import named

_GUARD: Final = re.compile(rb"_exists\s*\(|\bis_callable\s*\(|\bdefined\s*\(|\bbind(?:To)?\s*\(|->call\s*\(")
"""Code that asks what there is before it uses it, or that runs a closure as another class's."""
_FALLBACKS: Final = {"method": ("__call", "__callStatic"), "field": ("__get", "__set")}


def _namespace_of(file: SourceFile) -> str:
    return Notes(*file.notes).namespace if file.notes else ""


def _is_guarded(graph: Graph, use: Occurrence) -> bool:
    return _has_a_guard(graph, use.holder.owner)


@memoised
def _has_a_guard(graph: Graph, symbol: Symbol) -> bool:
    return _GUARD.search(graph.code_of(symbol)) is not None


def _has_fallback(graph: Graph, owner: Symbol, member: Symbol) -> bool:
    names = () if member.kind == "field" and member.flags & PER_CLASS else _FALLBACKS.get(member.kind, ())
    return any(members.in_class(graph, owner, name) for name in names)


def _classes_around(symbol: Symbol) -> list[Symbol]:
    return [outer for outer in (symbol, *symbol.ancestors()) if outer.is_class]


class _UnlessSupplied(rules.UnlessSupplied):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        only_names_it = use.role == "construct" and use.shape is None
        makes_a_property = use.role == "write" and not lost.flags & PER_CLASS
        if lost.flags & OPTIONAL or only_names_it or makes_a_property or _is_guarded(graph, use):
            return False
        # Without its import, the name may mean one of PHP's own, or an alias that a framework makes.
        if lost.kind == "alias" and (lost.flags & NOT_A_TYPE or not _namespace_of(use.file)):
            return False
        # PHP ignores the case of these names.
        if lost.kind != "field" and lost.kind != "variable":
            owners = [
                one
                for place in use.places
                if isinstance(place, Absent)
                for one in classes_behind(graph, place.receiver)
            ]
            scopes = [base for owner in owners for base in lineage.of(graph, owner).ancestors]
            scopes += [] if lost.parent_index else graph.definitions(lost.path)[:1]
            if any(name != use.name and name.lower() == use.name.lower() for one in scopes for name in one.members):
                return None
        return super().is_rejected(graph, use, lost)

    def class_may_have(self, graph: Graph, owner: Symbol, lost: Symbol) -> bool:
        return _has_fallback(graph, owner, lost) or super().class_may_have(graph, owner, lost)


class _ArgumentsFit(rules.ArgumentsFit):
    """PHP drops the arguments that are left over, and a subclass's method may ask for fewer."""

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        fault = super().check(graph, use)
        if fault is None:
            return None
        has_too_many = ", and the call passes " in fault.detail
        return fault._replace(is_sure=False) if has_too_many or _is_guarded(graph, use) else fault


class _Usable(UseRule):
    """The member is visible, a method that is called on its class is static, and a class can have instances."""

    roles = frozenset(get_args(Role)) - {"fill", "cover", "convert", "probe", "implement"}

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if len(use.places) != 1 or not isinstance(place := use.places[0], Found) or place.symbols[0].file.is_library:
            return None
        symbol = place.symbols[0]
        if symbol.is_class:
            if use.role != "construct" or use.shape is None:
                return None
            if (symbol.flags & ABSTRACT or symbol.kind == "interface") and symbol not in _classes_around(use.holder):
                return Fault("signature", symbol, f"{named(symbol)} can have no instances of its own.")
            symbol = next(iter(members.constructors(graph, symbol)), symbol)
        if (owner := symbol.parent) is None or not owner.is_class or symbol.flags & WRAPPED:
            return None
        related = [one for outer in _classes_around(use.holder) for one in _family(graph, outer)]
        receivers = [] if place.receiver is None else classes_behind(graph, place.receiver)
        is_sure = not (_is_guarded(graph, use) or any(_has_fallback(graph, one, symbol) for one in receivers))
        if not _can_see(graph, use.holder, symbol, owner, related):
            return Fault("hidden", symbol, f"{named(symbol)} is not visible from here.", is_sure)
        is_on_class = isinstance(place.receiver, ClassObject) and isinstance(use.expression, Member)
        if is_on_class and use.role == "call" and symbol.kind == "method" and not symbol.flags & PER_CLASS:
            has_an_instance = owner.id in {one.id for one in related} and not use.holder.flags & PER_CLASS
            if not has_an_instance:
                is_named = isinstance(use.expression, Member) and not isinstance(use.expression.base, ClassOf)
                return Fault("signature", symbol, f"{named(symbol)} is not static.", is_sure and is_named)
        return None


def _family(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """The class and its ancestors. A trait's code runs as that of each class that uses it."""
    classes = hierarchy.descendants(graph, symbol) if TRAIT in symbol.members else (symbol,)
    return [base for one in classes for base in lineage.of(graph, one).ancestors]


def _can_see(graph: Graph, user: Symbol, member: Symbol, owner: Symbol, related: list[Symbol]) -> bool:
    """Classes are compared by id, as they may be of two versions."""
    if not member.flags & (IN_CLASS | IN_HEIRS):
        return True
    around, ids = _classes_around(user), {one.id for one in related}
    if member.flags & IN_HEIRS:  # what counts is the class that first declared it
        return any(base.id in ids and base.kind != "interface" for base in _family(graph, owner))
    if TRAIT in owner.members or any(TRAIT in outer.members for outer in around):
        return owner.id in ids
    return any(outer.id == owner.id for outer in around)


class _MembersImplemented(rules.MembersImplemented):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        """A trait's method may stand in under another name."""
        for flaw in super().check(graph, symbol):
            bases = lineage.of(graph, symbol).ancestors
            if not any(own.kind == "alias" for base in bases for own in base.members.get(flaw.fault.target.name, ())):
                yield flaw


class _BasesKeptTo(ClassRule):
    """No base is final, and each method takes all that the one which it overrides does."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        for base in list(lineage.of(graph, symbol).ancestors)[1:]:
            if base.flags & STATIC and not base.file.is_library:
                yield flaw_at_class(graph, symbol, Fault("signature", base, f"{named(base)} is final."))
        for method in (own for namesakes in symbol.members.values() for own in namesakes if own.kind == "method"):
            for base in hierarchy.overridden(graph, method):
                if not base.file.is_library and (misfit := _misfit(graph, method, base)):
                    yield flaw_at(graph, method, Fault("signature", base, f"{named(method)} {misfit} {named(base)}."))


def _misfit(graph: Graph, method: Symbol, base: Symbol) -> str:
    is_replaced = base.flags & (CONSTRUCTOR | IN_CLASS) or (base.parent is not None and TRAIT in base.parent.members)
    if is_replaced and not base.flags & ABSTRACT:
        return ""
    if base.flags & READ_ONLY:
        return "overrides the final"
    if (method.flags ^ base.flags) & PER_CLASS:
        return "and its base differ in being static:"
    if _reach(method) < _reach(base):
        return "is less visible than"
    # The parameter that stands for `func_get_args` has no name.
    ours, theirs = ([one for one in graph.detail(each).parameters if one.name] for each in (method, base))
    if sum(map(is_required, ours)) > sum(map(is_required, theirs)):
        return "needs more arguments than"
    takes_any = any(parameter.passing == "rest" for parameter in ours)
    return "takes fewer arguments than" if len(ours) < len(theirs) and not takes_any else ""


def _reach(member: Symbol) -> int:
    return 0 if member.flags & IN_CLASS else 1 if member.flags & IN_HEIRS else 2


RULES: Final = rules.Rules(
    absence=_UnlessSupplied(heirs_may_supply=True),
    uses=(_Usable(), _ArgumentsFit(), rules.VariantsCovered()),
    classes=(_MembersImplemented(), rules.OverridesExist(), _BasesKeptTo()),
    package_of=_namespace_of,
)
