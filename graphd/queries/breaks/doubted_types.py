"""What a changed definition puts in doubt through types: its class, the heirs, and code that makes or matches them."""

from collections.abc import Iterator

from graphd.facts.definitions import ABSTRACT, ADDRESSABLE, CONSTRUCTOR, SEALED, SUPPLIED, TYPE_ALIAS, VARIANT
from graphd.facts.expressions import Defined, Member, Name
from graphd.facts.keys import PASSES_ON
from graphd.facts.language import Language
from graphd.facts.rewriting import parts_of
from graphd.graph import Graph, hierarchy, users
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Instance
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.breaks.carriers import listed_in, names_of_carriers
from graphd.queries.breaks.declarations import Redeclared
from graphd.queries.breaks.doubts import CALLING, CONVERTING, LISTING, MAKING, Doubts
from graphd.queries.breaks.versions import Versions


class DoubtedTypes:
    """It adds to `doubts`."""

    def __init__(self, versions: Versions, doubts: Doubts) -> None:
        self._versions = versions
        self._doubts = doubts
        self._carried: set[Symbol] = set()
        """The types whose carriers have been added."""
        self._remade: set[Symbol] = set()
        """The classes that `_add_class` has been through. Each of an enum's new values asks for the same."""

    def add_definition(self, change: Redeclared) -> None:
        symbol, is_new = change.either, not change.before
        flags = 0
        for definition in (*change.before, *change.after):
            flags |= definition.flags
        if symbol.parent is not None and (owner := self._present_class(symbol.parent)) is not None:
            if is_new:  # it may hide an inherited member
                self._doubts.add_names(symbol.file, [symbol.name], CALLING)
            self._doubts.reshaped[owner] = None
            self._add_member(owner, symbol.name, flags, is_new)
        if change.before and change.after and flags & (TYPE_ALIAS | SUPPLIED):
            self._add_options(symbol)
        if symbol.parent is not None and symbol.parent.flags & VARIANT:
            self._doubts.add_names(symbol.file, [symbol.parent.name], MAKING)
        if (present := self._present_class(symbol)) is not None:
            if not is_new:
                self._add_class(present)
            self._add_sealed_family(present)
        if semantics_of(symbol.file).rules.extensions:
            self._add_extensions(symbol)

    def _add_extensions(self, symbol: Symbol) -> None:
        """Given a class, an interface or an extension that has changed, or one of their members."""
        graph = self._versions.now
        bodies: list[Symbol] = []
        for body in (symbol, symbol.parent):
            if body is None or not _is_a_class_body(body):
                continue
            bodies += [other for other in graph.definitions(body.path) if other.id == body.id]
            if (owner := self._present_class(body)) is None:
                continue
            if owner.kind == "interface":
                found = users.links_to_class(graph, owner, PASSES_ON)
                bodies += [holder for link in found if link.kind == "inherits" for holder in link.holders()]
            elif body is symbol:
                bodies += lineage.of(graph, owner).ancestors
        extensions = (body for body in bodies if body.kind in ("extension", "anonymous") and graph.detail(body).bases)
        self._doubts.extensions.update(dict.fromkeys(extensions))

    def _add_options(self, symbol: Symbol) -> None:
        """An alias or a field of a language with unions may now have other options, with other members."""
        versions = self._versions
        now = versions.later(symbol)
        earlier = now and versions.earlier(now)
        if now is None or earlier is None or not semantics_of(now.file).vocabulary.empty_literal:
            return
        self._doubts.add_names(now.file, listed_in(versions.now, declared(versions.now, now)), LISTING)
        if now.flags & TYPE_ALIAS:
            self._add_carriers(now)
            self._doubts.add_names(now.file, listed_in(versions.before, declared(versions.before, earlier)))

    def _add_carriers(self, symbol: Symbol) -> None:
        empty_literal = semantics_of(symbol.file).vocabulary.empty_literal
        if empty_literal and symbol not in self._carried:
            self._carried.add(symbol)
            names = {empty_literal, *names_of_carriers(self._versions.now, symbol)}
            self._doubts.add_names(symbol.file, names, LISTING)

    def _add_sealed_family(self, symbol: Symbol) -> None:
        """A match over a sealed class names any of its subclasses."""
        graph = self._versions.now
        for base in lineage.of(graph, symbol).ancestors:
            if base.flags & SEALED:
                self._doubts.add_names(symbol.file, (heir.name for heir in hierarchy.descendants(graph, base)), LISTING)

    def _add_callbacks(self, interface: Symbol) -> None:
        """A lambda stands for the interface where a declaration names it, or a parameter of what is called does."""
        graph = self._versions.now
        holders = (holder for link in users.links_to_class(graph, interface) for holder in link.holders())
        self._doubts.add_names(interface.file, (holder.name for holder in holders if holder.kind == "method"), CALLING)
        self._doubts.add_names(interface.file, [interface.name], CONVERTING)

    def _add_member(self, owner: Symbol, name: str, flags: int, is_new: bool) -> None:
        graph = self._versions.now
        inherited = [other for base in lineage.of(graph, owner).ancestors for other in base.members.get(name, ())]
        is_wanted = bool(flags & ABSTRACT) or any(other.flags & ABSTRACT for other in inherited)
        call_member = semantics_of(owner.file).vocabulary.call_member
        if owner.kind == "interface" and (name == call_member or (flags & ABSTRACT and call_member in owner.members)):
            self._add_callbacks(owner)
        if is_wanted or flags & (CONSTRUCTOR | SUPPLIED | VARIANT):
            self._add_class(owner)
        elif is_new:  # a hub has thousands of heirs, and a new method concerns only those with one of its name
            self._doubts.classes[owner] = None
            self._doubts.classes.update(_heirs_with(graph, owner.file.language, name).get(owner, {}))
        else:
            self._doubts.classes.update(dict.fromkeys(hierarchy.descendants(graph, owner)))

    def _add_class(self, symbol: Symbol) -> None:
        """The class and its heirs may now be made in another way, or lack something."""
        graph = self._versions.now
        for heir in () if symbol in self._remade else hierarchy.descendants(graph, symbol):
            graph.checkpoint()
            if heir in self._remade:
                continue
            self._remade.add(heir)
            self._doubts.classes[heir] = None
            if heir.kind != "class":
                self._add_carriers(heir)
            self._doubts.add_names(heir.file, _names_of_class(graph, heir), MAKING)
            for base in lineage.of(graph, heir).ancestors:
                fields, constructors = base.members_flagged(SUPPLIED | VARIANT), base.members_flagged(CONSTRUCTOR)
                self._doubts.add_names(heir.file, (field.name for field in fields), LISTING)
                self._doubts.add_names(heir.file, (method.name for method in constructors), CALLING)

    def add_rebased(self, file: SourceFile, changed_names: set[str]) -> None:
        """A class loses members with a base: one that it no longer lists, or whose name now means another."""
        versions = self._versions
        for body in file.symbols if changed_names else ():
            if not _is_a_class_body(body):
                continue
            if changed_names.isdisjoint({body.name, *_names_of_bases(versions.now, body)}):
                continue
            now = self._present_class(body)
            earlier = now and versions.earlier(now)
            if now is None or earlier is None:
                continue
            bases = {base.id for base in lineage.of(versions.now, now).ancestors}
            bases_before = lineage.of(versions.before, earlier).ancestors
            if bases != {base.id for base in bases_before}:
                self._add_class(now)
            for base in bases_before:
                if base.id not in bases and base.id != earlier.id:
                    self._doubts.add_names(file, base.members)
                    if base.name in semantics_of(file).operations.concerning:
                        self._doubts.add_names(file, [base.name])
            handed_on = _names_handed_on(versions.now, now)
            self._doubts.add_names(file, _names_handed_on(versions.before, earlier) - handed_on)

    def _present_class(self, scope: Symbol) -> Symbol | None:
        """The class, as it is now, that a class body or an extension from either side belongs to."""
        versions = self._versions
        if not _is_a_class_body(scope):
            return None
        if (now := versions.later(scope)) is not None:
            return lineage.class_of(versions.now, now)
        if scope.kind != "extension":
            return None
        extended = lineage.class_of(versions.before, versions.in_older_graph(scope))
        return extended and versions.later(extended)


@memoised
def _heirs_with(graph: Graph, language: Language, name: str) -> dict[Symbol, dict[Symbol, None]]:
    """For any class, those at or below it that have a method of this name."""
    found: dict[Symbol, dict[Symbol, None]] = {}
    for heir in (method.parent for method in hierarchy.methods_named(graph, language, name)):
        if heir is not None and heir.is_class:
            for ancestor in lineage.of(graph, heir).ancestors:
                found.setdefault(ancestor, {})[heir] = None
    return found


def _is_a_class_body(symbol: Symbol) -> bool:
    return symbol.is_class or symbol.kind == "extension"


def _names_of_class(graph: Graph, symbol: Symbol) -> set[str]:
    """Its own, its aliases, and those of the fields that hold it."""
    found = list(users.links_to_class(graph, symbol))
    holders = {holder for link in found if link.kind == "references" for holder in link.holders() if holder.is_class}
    fields = (field for holder in holders for field in holder.members_flagged(ADDRESSABLE))
    holding = (field.name for field in fields if users.stands_for(graph, field, symbol))
    return {symbol.name, *holding, *(link.name for link in found)}


def _names_handed_on(graph: Graph, symbol: Symbol) -> set[str]:
    """The members of whatever stands in for the class, as the target of a smart pointer does."""
    accesses = semantics_of(symbol.file).member_access
    stand_ins = (value for access in accesses for value in access.stand_ins(graph, Instance(symbol), symbol))
    owners = (owner for value in stand_ins for owner in classes_behind(graph, value))
    return {name for owner in owners for base in lineage.of(graph, owner).ancestors for name in base.members}


def _names_of_bases(graph: Graph, body: Symbol) -> Iterator[str]:
    for part in (part for base in graph.detail(body).bases for part in parts_of(base)):
        if isinstance(part, Name | Member):
            yield part.name
        elif isinstance(part, Defined):
            yield body.file.symbols[part.index].name
