"""Whether an `impl` keeps to its trait."""

from collections.abc import Iterator
from typing import Final

from graphd.facts.definitions import ABSTRACT, RECEIVER, WRAPPED
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import bases_of, declared, evaluate
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw, Occurrence, UseRule, flaw_at
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.values import Instance, Record, Type, inner_types
from graphd.graph.symbols import Symbol
from graphd.languages.rust.rules.absence import generators, has_unseen_impls, written_name
from graphd.languages.rust.rules.forms import definitions_at
from graphd.strategies.rules.wording import counted, named

_MEMBER_KINDS: Final = ("method", "variable", "type")
_NEVER_IMPLIED: Final = words(b"Clone Copy Debug Default Display Eq Error Hash Ord PartialEq PartialOrd")
"""The standard library gives these to no type of another crate."""
_REQUIRED: Final = {
    **dict.fromkeys(("Debug", "Display"), ("fmt",)),
    "AsMut": ("as_mut",),
    "AsRef": ("as_ref",),
    "Clone": ("clone",),
    "Default": ("default",),
    "Deref": ("Target", "deref"),
    "DerefMut": ("deref_mut",),
    "DoubleEndedIterator": ("next_back",),
    "Drop": ("drop",),
    "Extend": ("extend",),
    "From": ("from",),
    "FromIterator": ("from_iter",),
    "FromStr": ("Err", "from_str"),
    "Future": ("Output", "poll"),
    "Hash": ("hash",),
    "Index": ("Output", "index"),
    "IndexMut": ("index_mut",),
    "Into": ("into",),
    "IntoIterator": ("Item", "IntoIter", "into_iter"),
    "Iterator": ("Item", "next"),
    "Ord": ("cmp",),
    "PartialEq": ("eq",),
    "PartialOrd": ("partial_cmp",),
    "TryFrom": ("Error", "try_from"),
}
"""The required members of the standard library's traits."""


def _trait_of(graph: Graph, impl: Symbol) -> Symbol | None:
    """The repository's trait that it implements, unless `#[cfg]` chooses among several."""
    if not graph.position(impl).name_line:  # It only hands on what a blanket impl gives.
        return None
    traits = [base.symbol for base in bases_of(graph, impl) if isinstance(base, Instance)]
    return traits[0] if len(traits) == 1 and traits[0].kind == "interface" and not traits[0].file.is_library else None


def _flaw_at_trait(graph: Graph, impl: Symbol, fault: Fault) -> Flaw:
    return flaw_at(graph, impl, fault)._replace(name=written_name(graph.detail(impl).bases[0]))


class ImplsFit(ClassRule):
    """It has every required member, no other than the trait's, and each with the trait's parameters."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        if (trait := _trait_of(graph, symbol)) is None:
            return
        is_sure = not (symbol.flags | trait.flags) & WRAPPED
        for wanted in trait.members_flagged(ABSTRACT):
            if wanted.name not in symbol.members:
                fault = Fault("unimplemented", wanted, f"This `impl` lacks {named(wanted)}.")
                yield _flaw_at_trait(graph, symbol, fault._replace(is_sure=is_sure and not wanted.flags & WRAPPED))
        for member in (own for alike in symbol.members.values() for own in alike if own.kind in _MEMBER_KINDS):
            namesakes = trait.members.get(member.name, ())
            faults = [_misfit(graph, member, wanted) for wanted in namesakes]
            if not namesakes:
                detail = f"{named(trait)} has no member `{member.name}`."
                yield flaw_at(graph, member, Fault("deleted", trait, detail, is_sure))
            elif faults[0] is not None and all(faults):
                yield flaw_at(graph, member, faults[0])


def _misfit(graph: Graph, member: Symbol, wanted: Symbol) -> Fault | None:
    ours, theirs = all_parameters(graph, member), all_parameters(graph, wanted)
    receiver = ours.written[0].name if member.flags & RECEIVER else ""
    wanted_receiver = theirs.written[0].name if wanted.flags & RECEIVER else ""
    types = (*ours.types[bool(receiver) :], declared(graph, member))
    wanted_types = (*theirs.types[bool(receiver) :], declared(graph, wanted))
    is_sure = not (member.flags | wanted.flags) & WRAPPED
    if receiver != wanted_receiver:
        detail = f"takes `{wanted_receiver}`" if wanted_receiver else "takes no `self`"
    elif len(ours.written) != len(theirs.written):
        detail = f"takes {counted(len(theirs.written), 'parameter')}, and this takes {len(ours.written)}"
    elif member.kind != "type" and any(map(_differ, types, wanted_types)):
        detail = "has other types than this"
    else:
        return None
    return Fault("signature", wanted, f"{named(wanted)} {detail}.", is_sure)


def _differ(ours: Type, theirs: Type) -> bool:
    """Whether both are plain types, and not the same."""
    both = (*ours, *theirs)
    if len(ours) != 1 or len(theirs) != 1 or not all(isinstance(value, Instance | Record) for value in both):
        return False
    classes = [value.symbol if isinstance(value, Instance) else None for value in both]
    if any(symbol is not None and symbol.kind == "interface" for symbol in classes):
        return False
    return classes[0] is not classes[1] or any(map(_differ, inner_types(ours[0]), inner_types(theirs[0])))


class TemplateImplsComplete(UseRule):
    """An `impl` in a macro's rules has every required member."""

    roles = frozenset({"fill"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        traits = definitions_at(use.places)
        if len(traits) != 1 or use.shape is None:
            return None
        for wanted in traits[0].members_flagged(ABSTRACT):
            if wanted.name not in use.shape.keywords:
                is_sure = not (traits[0].flags | wanted.flags) & WRAPPED
                return Fault("unimplemented", wanted, f"This `impl` lacks {named(wanted)}.", is_sure)
        return None


class StandardImplsComplete(ClassRule):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        name = written_name(graph.detail(symbol).bases[0]) if graph.detail(symbol).bases else ""
        if name not in _REQUIRED or symbol.flags & WRAPPED or not graph.position(symbol).name_line:
            return
        if any(isinstance(base, Instance) and not base.symbol.file.is_library for base in bases_of(graph, symbol)):
            return
        own = {member.name for alike in symbol.members.values() for member in alike if member.kind in _MEMBER_KINDS}
        for wanted in (wanted for wanted in _REQUIRED[name] if wanted not in own):
            is_sure = own <= {*_REQUIRED[name], "size_hint"}  # Else it may be another crate's trait of this name.
            fault = Fault("unimplemented", symbol.owner, f"This `impl` lacks `{name}.{wanted}`.", is_sure)
            yield _flaw_at_trait(graph, symbol, fault)


class SupertraitsImplemented(ClassRule):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        trait, owner = _trait_of(graph, symbol), lineage.class_of(graph, symbol)
        if trait is None or owner is None or owner.kind != "class" or owner.file.is_library:
            return
        bodies = [body for body in lineage.of(graph, owner).ancestors if lineage.class_of(graph, body) is owner]
        implemented = {base.symbol for body in bodies for base in bases_of(graph, body) if isinstance(base, Instance)}
        written = {written_name(base) for body in bodies for base in graph.detail(body).bases}
        for base in graph.detail(trait).bases:
            found = (value.symbol for value in evaluate(graph, trait.file, base) if isinstance(value, Instance))
            ours = [supertrait for supertrait in found if not supertrait.file.is_library]
            name = written_name(base)
            if name in written or not implemented.isdisjoint(ours) or not (ours or name in _NEVER_IMPLIED):
                continue
            if not any(has_unseen_impls(graph, supertrait) for supertrait in ours):
                detail = f"{named(owner)} does not implement `{name}`, which {named(trait)} requires."
                is_sure = not any(generators(graph, owner.name))
                yield _flaw_at_trait(graph, symbol, Fault("unimplemented", ours[0] if ours else trait, detail, is_sure))
