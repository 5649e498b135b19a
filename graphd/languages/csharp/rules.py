"""What the C# compiler rejects."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import get_args

from graphd.facts.definitions import (
    ABSTRACT,
    ENTRY,
    IN_CLASS,
    IN_HEIRS,
    IN_MODULE,
    INTRODUCED,
    PARTIAL,
    PER_CLASS,
    PROPERTY,
    READ_ONLY,
    RECEIVER,
    STATIC,
    SUPPLIED,
    UNREACHABLE,
    WRAPPED,
)
from graphd.facts.expressions import Call, InstanceOf, Member, Name, RecordOf
from graphd.facts.sites import Role
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.conformance import can_override
from graphd.graph.resolve.evaluation import Arguments, bases_of
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw, Occurrence, UseRule, flaw_at
from graphd.graph.resolve.signatures import passes_receiver
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, ClassObject, Foreign, Found, Function, Instance
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.csharp import conversions, projects, scopes
from graphd.languages.csharp.names import AS_A_BASE
from graphd.languages.csharp.namespaces import Notes, namespace_of
from graphd.languages.csharp.overloads import apply_to
from graphd.strategies import crowds, rules
from graphd.strategies.rules.absence import receiver_classes
from graphd.strategies.rules.arguments import misfit, overloads_of
from graphd.strategies.rules.wording import listed, named


def _may_be_generated(graph: Graph, symbol: Symbol) -> bool:
    """Whether a source generator or a designer may write a further part of the class or of a base."""
    parts = [part for part in lineage.of(graph, symbol).ancestors if part.flags & PARTIAL]
    if any(len(scopes.parts_of(graph, part)) == 1 or part.path.endswith((".xaml.cs", ".razor.cs")) for part in parts):
        return True
    return any(_has_attributes(graph, own) for part in parts for own in (part, *part.members_flagged(ENTRY)))


def _has_attributes(graph: Graph, symbol: Symbol) -> bool:
    return bool(symbol.flags & ENTRY) and graph.code_of(symbol).lstrip().startswith(b"[")


def _stands_in_for_the_platform(symbol: Symbol) -> bool:
    """Code for older frameworks supplies what newer ones have, under the same name. It may be of either version."""
    is_extension = conversions.is_an_extension(symbol)
    if not symbol.path.endswith(".cs") or not (symbol.is_class or is_extension):
        return False
    is_known_there = is_extension and symbol.name in symbol.file.language.library_words
    return is_known_there or _last_namespace(symbol.file).partition(".")[0] == "System"


def _last_namespace(file: SourceFile) -> str:
    return Notes(*(file.notes or ())).namespace


class UnlessNewlySupplied(rules.UnlessSupplied):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        receivers = (place.receiver for place in use.places if isinstance(place, Absent))
        is_a_librarys = any(isinstance(own, ClassObject) and isinstance(own.instance, Foreign) for own in receivers)
        if is_a_librarys and not conversions.is_an_extension(lost):  # It is the receiver's class that has gone.
            return None
        if any(_may_be_generated(graph, owner) for owner in _searched(graph, use)) and not lost.is_class:
            return False
        return lost.kind != "alias" and super().is_rejected(graph, use, lost)

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        """The library's bases, and the namespaces that are taken in and that a library or a package may fill."""
        ancestors = {ancestor for owner in _searched(graph, use) for ancestor in lineage.of(graph, owner).ancestors}
        bases = [base for ancestor in ancestors for base in bases_of(graph, ancestor)]
        names = {base.name for base in bases if isinstance(base, Foreign)}
        names |= {own.name for own in ancestors if lineage.is_described_in_part(own)}
        own_root = namespace_of(graph, use.holder).partition(".")[0]
        taken_in = {name for level in scopes.all_levels(graph, use.file) for name in level.taken_in}
        if _is_bare(use):
            roots = {own_root, *(name.partition(".")[0] for name in taken_in)}
            packages = (name for project in projects.around(graph, use.file.path) for name in project.packages)
            names |= {f"package {name}" for name in packages if name.partition(".")[0] in roots}
        return Counter(names | {name for name in taken_in if name.partition(".")[0] != own_root})


def _is_bare(use: Occurrence) -> bool:
    return isinstance(use.expression.callee if isinstance(use.expression, Call) else use.expression, Name)


def _searched(graph: Graph, use: Occurrence) -> list[Symbol]:
    """The classes among whose members the name is sought."""
    if _is_bare(use):
        return [outer for outer in (use.holder, *use.holder.ancestors()) if outer.is_class]
    return receiver_classes(graph, use)


def _is_unchecked(graph: Graph, file: SourceFile, line: int, column: int, fault: Fault) -> bool:
    """What has gone may be the platform's, and which arm of an `#if` is compiled is not known."""
    if fault.reason == "deleted" and _stands_in_for_the_platform(fault.target):
        return True
    opening, closing = _conditions(graph, file)
    return bisect_right(opening, line) > bisect_right(closing, line)


@memoised
def _conditions(graph: Graph, file: SourceFile) -> tuple[list[int], list[int]]:
    """The lines of each `#if`, and of each `#endif`."""
    lines = enumerate(graph.lines(file), 1)
    directives = [(line, text.replace(b" ", b"").strip()) for line, text in lines if b"#" in text]
    opening, closing = ([line for line, text in directives if text.startswith(word)] for word in (b"#if", b"#endif"))
    return opening, closing


def _callees(graph: Graph, use: Occurrence) -> list[Function]:
    """A class stands for its constructors. It is itself the default one, or the primary one."""
    found = [place for place in use.places if isinstance(place, Found)]
    if not found[0].symbols[0].is_class:
        is_called = all(own.kind != "field" and not own.flags & PROPERTY for place in found for own in place.symbols)
        return [Function(place.symbols, place.receiver) for place in found] if is_called else []
    parts = [place.symbols[0] for place in found]
    if parts[0].kind != "class":
        return []
    written = [own for part in parts for own in members.constructors(graph, part)]
    has_default = not written or conversions.is_a_value_type(graph, parts[0])
    primary = [part for part in parts if graph.detail(part).parameters] or (parts[:1] if has_default else [])
    return [Function((*written, *primary), Instance(parts[0]))]


def _taking(graph: Graph, use: Occurrence, call: Call) -> list[Symbol]:
    arguments = Arguments(graph, use.file, call)
    functions = _callees(graph, use)
    return [own for function in functions for own in function.overloads if apply_to(graph, function, own, arguments)]


class CallsFit(UseRule):
    """Some overload takes the arguments and can be seen, and a new instance is given its required members."""

    roles = frozenset({"call", "construct"})

    @crowds.trying_the_likely_first
    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        call, functions = use.expression, _callees(graph, use)
        if not (isinstance(call, Call) and functions and use.shape):
            return None
        made = (
            classes_behind(graph, functions[0].receiver)[0]
            if use.role == "construct" and functions[0].receiver
            else None
        )
        if made is not None and made.flags & (ABSTRACT | PER_CLASS) and call.expected != AS_A_BASE:
            return Fault("signature", made, f"{named(made)} can have no instance of its own.")
        if taking := _taking(graph, use, call):
            if not any(own.is_class or _can_see(graph, use.holder, own) for own in taking):
                return Fault("hidden", taking[0].owner, f"{named(taking[0])} is not visible from here.")
            return None if made is None else _unset(graph, made, call, taking)
        if made is not None and not call.arguments and conversions.is_a_value_type(graph, made):
            return None
        ours = [
            Function(tuple([own for own in one.overloads if not own.file.is_library]), one.receiver)
            for one in functions
        ]
        overloads = [overload for function in ours for overload in overloads_of(graph, function)]
        symbol = overloads[0].symbol.owner
        fault = misfit(overloads, use.shape)
        if fault is None:  # What is worked out, and not declared, may be only a bound of the argument's type.
            is_declared = all(isinstance(argument, InstanceOf) for argument in call.arguments)
            fault = Fault("signature", symbol, f"{named(symbol)} does not take arguments of these types.", is_declared)
        is_open = any(_may_be_generated(graph, owner) for owner in ([made] if made else _searched(graph, use)))
        return fault._replace(is_sure=False) if is_open else fault

    def is_borne_out(self, before: Graph, earlier: Occurrence) -> bool:
        """The call may now go to a library's method: one that ours overrode, or an extension of the same name."""
        call = earlier.expression
        taking = _taking(before, earlier, call) if isinstance(call, Call) else []
        if earlier.role == "construct":
            return True
        is_open = any(lineage.may_have_more(before, owner) for owner in _searched(before, earlier))
        is_common = earlier.name in earlier.file.language.library_words
        if not taking:  # It may have been the library's all along.
            return not (
                is_open or any(passes_receiver(one.overloads[0], one.receiver) for one in _callees(before, earlier))
            )
        if conversions.is_an_extension(taking[0]):
            return not is_common
        return not is_open or (bool(taking[0].flags & INTRODUCED) and not is_common)


def _unset(graph: Graph, made: Symbol, call: Call, constructors: list[Symbol]) -> Fault | None:
    if not isinstance(call.expected, RecordOf) or any(own.flags & WRAPPED for own in constructors):
        return None
    missing = []
    for base in lineage.of(graph, made).ancestors:
        given = {*call.expected.names, *(parameter.name for parameter in graph.detail(base).parameters)}
        missing += [own for own in base.members_flagged(SUPPLIED) if own.name not in given]
    names = listed([own.name for own in missing]) if missing else ""
    return Fault("unimplemented", missing[0], f"{named(made)} requires {names}, which is not set.") if missing else None


def _can_see(graph: Graph, user: Symbol, symbol: Symbol) -> bool:
    """They are compared by name, as they may be of two versions or of two parts."""
    if not symbol.flags & (IN_CLASS | IN_HEIRS) or symbol.parent is None:
        return True
    classes = [outer for outer in (user, *user.ancestors()) if outer.is_class]
    if symbol.flags & IN_HEIRS:
        classes = [base for outer in classes for base in lineage.of(graph, outer).ancestors]
    return any(outer.dotted_name == symbol.parent.dotted_name for outer in classes)


class NamesUsable(UseRule):
    """What a name leads to can be seen, can be set if it is, and is static if it is read from its class."""

    roles = frozenset(get_args(Role)) - {"fill", "cover", "convert", "probe"}

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        found = [place for place in use.places if isinstance(place, Found)]
        meant = [symbol for place in found for symbol in place.symbols]
        first, receiver = meant[0], found[0].receiver
        # A class whose parts do not all say how far it is seen is seen as far as any says.
        if not any(_can_see(graph, use.holder, own) for own in meant):
            return Fault("hidden", first.owner, f"{named(first)} is not visible from here.")
        if all(own.flags & IN_MODULE and projects.distance(graph, use.file.path, own.path) for own in meant):
            return Fault("hidden", first.owner, f"{named(first)} is internal to another project.", is_sure=False)
        around = [outer.dotted_name for outer in (use.holder, *use.holder.ancestors())]
        if use.role == "write" and first.flags & READ_ONLY and first.parent and first.parent.dotted_name not in around:
            return Fault("signature", first.owner, f"{named(first)} cannot be set from here.")
        is_on_its_class = isinstance(receiver, ClassObject) and isinstance(use.expression, Call)
        is_qualified = isinstance(use.expression, Call) and isinstance(use.expression.callee, Member)
        is_static = any(own.flags & (PER_CLASS | RECEIVER) or own.is_class for own in meant)
        if is_on_its_class and is_qualified and not is_static:
            return Fault("signature", first.owner, f"{named(first)} needs an instance.")
        return None


class MembersImplemented(rules.MembersImplemented):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        """An interface's member is owed by the part that lists the interface, abstract or not, and not by its heirs."""
        parts = scopes.parts_of(graph, symbol)
        is_listing = len(parts) == 1 or len(graph.detail(symbol).bases) > 1
        if is_listing and not any(part.flags & ABSTRACT for part in parts):
            yield from (flaw for flaw in super().check(graph, symbol) if not _is_an_interfaces(flaw.fault.target))
        ancestors = lineage.of(graph, symbol).ancestors
        for wanted in _asked_of(graph, symbol):
            namesakes = (own for other in ancestors for own in other.members.get(wanted.name, ()))
            given = (own for own in namesakes if not (own.flags & ABSTRACT and _is_an_interfaces(own)))
            if not any(can_override(graph, own, wanted) for own in given):
                detail = f"{named(symbol)} does not implement {named(wanted)}."
                is_sure = not self.may_inherit_unseen(graph, symbol, wanted)
                target = symbol.owner if wanted.file.is_library else wanted
                yield flaw_at(graph, symbol, Fault("unimplemented", target, detail, is_sure))

    def may_inherit_unseen(self, graph: Graph, symbol: Symbol, wanted: Symbol) -> bool:
        """Only a base class can supply a member, and only one that an interface asks for."""
        found = lineage.of(graph, symbol)
        is_open = _is_an_interfaces(wanted) and _has_unseen_base_class(graph, symbol)
        return is_open or found.has_unknown_base or _may_be_generated(graph, symbol)


def _is_an_interfaces(member: Symbol) -> bool:
    return member.parent is not None and member.parent.kind == "interface"


def _asked_of(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """The members of the interfaces that a class lists, as far as they are described. A record is given `Equals`."""
    bases = [base.symbol for base in bases_of(graph, symbol) if isinstance(base, Instance) and symbol.kind == "class"]
    interfaces = (own for base in bases if base.kind == "interface" for own in lineage.of(graph, base).ancestors)
    known = (own for own in dict.fromkeys(interfaces) if own.name != "IEquatable")
    described = (own for own in known if not lineage.is_described_in_part(own))
    return [member for own in described for member in own.members_flagged(ABSTRACT) if not member.is_class]


def _has_unseen_base_class(graph: Graph, symbol: Symbol) -> bool:
    classes = [own for own in lineage.of(graph, symbol).ancestors if own.kind == "class"]
    firsts = (base for own in classes for base in bases_of(graph, own)[:1] if isinstance(base, Foreign))
    is_foreign = any(not (base.name[:1] == "I" and base.name[1:2].isupper()) for base in firsts)
    return is_foreign or any(map(lineage.is_described_in_part, classes))


class OverridesExist(rules.OverridesExist):
    def may_override_unseen(self, graph: Graph, symbol: Symbol, method: Symbol) -> bool:
        is_explicit = method.flags & UNREACHABLE == UNREACHABLE
        is_open = lineage.may_have_more(graph, symbol) if is_explicit else _has_unseen_base_class(graph, symbol)
        return is_open or lineage.of(graph, symbol).has_unknown_base or _may_be_generated(graph, symbol)

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        """A property with code may override one that has none, which is a field."""
        bases = [base for base in lineage.of(graph, symbol).ancestors if base is not symbol]
        for flaw in super().check(graph, symbol):
            namesakes = (own for base in bases for own in base.members.get(flaw.holder.name, ()))
            is_generated = flaw.holder.name in ("PrintMembers", "EqualityContract")
            if not (is_generated or (flaw.holder.flags & PROPERTY and any(own.kind == "field" for own in namesakes))):
                yield flaw


class BasesOpen(ClassRule):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        for base in bases_of(graph, symbol):
            if isinstance(base, Instance) and not base.symbol.file.is_library and base.symbol.flags & STATIC:
                yield flaw_at(graph, symbol, Fault("signature", base.symbol.owner, f"{named(base.symbol)} is sealed."))


RULES = rules.Rules(
    absence=UnlessNewlySupplied(),
    uses=(CallsFit(), NamesUsable()),
    classes=(MembersImplemented(), OverridesExist(), BasesOpen()),
    is_unchecked=_is_unchecked,
    callbacks_fit_exactly=True,
    package_of=_last_namespace,
)
