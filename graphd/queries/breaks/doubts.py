"""What a diff may have broken: the names whose uses are to be checked, and the classes."""

from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple, get_args

from graphd.facts.definitions import ABSTRACT, ADDRESSABLE, CONSTRUCTOR, LOCAL, SEALED, SUPPLIED, TYPE_ALIAS, VARIANT
from graphd.facts.expressions import FILE, Defined, Member, Name
from graphd.facts.keys import PASSES_ON
from graphd.facts.rewriting import parts_of
from graphd.facts.sites import Role
from graphd.graph import Graph, hierarchy, users
from graphd.graph.resolve import lineage, modules
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ModuleValue, Scope
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol
from graphd.queries.breaks.carriers import listed_in, names_of_carriers
from graphd.queries.breaks.declarations import Redeclared, redeclared
from graphd.queries.breaks.properties import properties_of
from graphd.queries.breaks.versions import Versions

_ANY_ROLE: Final[frozenset[Role]] = frozenset(get_args(Role))
_CALLING: Final[frozenset[Role]] = frozenset({"call", "construct"})
_MAKING: Final[frozenset[Role]] = frozenset({"call", "construct", "fill", "match", "implement"})
_LISTING: Final[frozenset[Role]] = frozenset({"fill", "cover"})


class Doubt(NamedTuple):
    name: str
    family: str
    path: str | None = None
    """The only file that can use the name. None if any can."""


class Doubts:
    def __init__(self, versions: Versions) -> None:
        self.names: dict[Doubt, frozenset[Role]] = {}
        """Each with the roles of the sites that are in doubt."""
        self.classes: dict[Symbol, None] = {}
        """As they are now."""
        self.reshaped: dict[Symbol, None] = {}
        """The classes whose own members have changed, as they are now."""
        self.extensions: dict[Symbol, None] = {}
        """Those with bases, as they are now, in a language that has rules for them."""
        self.redeclared: list[Redeclared] = []
        self._versions = versions
        self._carried: set[Symbol] = set()

    def add_file(self, before: SourceFile | None, after: SourceFile | None) -> None:
        """Given the two sides of one file in the diff."""
        changes = redeclared(self._versions.now, before, after)
        self.redeclared += changes
        for change in changes:
            self._versions.now.checkpoint()
            if change.either.kind == "wildcard":
                self._add_wildcards(change)
            else:
                self._add_definition(change)
        if before is None:
            return
        if after is not None:
            self._add(before, _lost_properties(self._versions.now, before, after))
        package_of = semantics_of(before).rules.package_of
        if after is None or after.path != before.path or package_of(after) != package_of(before):
            self._add(before, before.language.layout.import_names(self._versions.now, before.path))
            self._add(before, before.symbols[FILE].members)
        elif after.exports != before.exports:
            self._add(before, set(before.exports or before.symbols[FILE].members) - set(after.exports or ()))
        if after is not None:
            self._add_rebased(after, {change.either.name for change in changes if change.before})

    def _add(
        self, file: SourceFile, names: Iterable[str], roles: frozenset[Role] = _ANY_ROLE, only_there: bool = False
    ) -> None:
        for name in names:
            doubt = Doubt(name, file.language.family, file.path if only_there else None)
            self.names[doubt] = self.names.get(doubt, frozenset()) | roles

    def _add_definition(self, change: Redeclared) -> None:
        symbol = change.either
        scope = symbol.parent and self._present_class(symbol.parent)
        if change.before:
            self._add_name(change.before[0])
        elif scope is not None:  # a new member may hide an inherited one
            self._add(symbol.file, [symbol.name], _CALLING)
        flags = 0
        for definition in (*change.before, *change.after):
            flags |= definition.flags
        if scope is not None:
            self.reshaped[scope] = None
            self._add_member(scope, symbol.name, flags, is_new=not change.before)
        if change.before and change.after and flags & (TYPE_ALIAS | SUPPLIED):
            self._add_options(symbol)
        if symbol.parent is not None and symbol.parent.flags & VARIANT:
            self._add(symbol.file, [symbol.parent.name], _MAKING)
        if (own := self._present_class(symbol)) is not None:
            if change.before:
                self._add_class(own)
            self._add_sealed_family(own)
        if semantics_of(symbol.file).rules.extensions:
            self._add_extensions(symbol)

    def _add_extensions(self, symbol: Symbol) -> None:
        """Given a class, an interface or an extension that has changed, or one of their members."""
        graph, bodies = self._versions.now, list[Symbol]()
        for body in (body for body in (symbol, symbol.parent) if body and (body.is_class or body.kind == "extension")):
            bodies += [other for other in graph.definitions(body.path) if other.id == body.id]
            if (owner := self._present_class(body)) is None:
                continue
            if owner.kind == "interface":
                found = users.links_to_class(graph, owner, PASSES_ON)
                bodies += [holder for link in found if link.kind == "inherits" for holder in link.holders()]
            elif body is symbol:
                bodies += lineage.of(graph, owner).ancestors
        extensions = (body for body in bodies if body.kind in ("extension", "anonymous") and graph.detail(body).bases)
        self.extensions.update(dict.fromkeys(extensions))

    def _add_options(self, symbol: Symbol) -> None:
        """An alias or a field of a language with unions may now have other options, with other members."""
        versions = self._versions
        now = versions.later(symbol)
        earlier = now and versions.earlier(now)
        if now is None or earlier is None or not semantics_of(now.file).vocabulary.empty_literal:
            return
        self._add(now.file, listed_in(versions.now, declared(versions.now, now)), _LISTING)
        if now.flags & TYPE_ALIAS:
            self._add_carriers(now)
            self._add(now.file, listed_in(versions.before, declared(versions.before, earlier)))

    def _add_carriers(self, symbol: Symbol) -> None:
        empty_literal = semantics_of(symbol.file).vocabulary.empty_literal
        if empty_literal and symbol not in self._carried:
            self._carried.add(symbol)
            self._add(symbol.file, {empty_literal, *names_of_carriers(self._versions.now, symbol)}, _LISTING)

    def _add_name(self, symbol: Symbol) -> None:
        is_local = any(outer.kind in ("function", "method") for outer in symbol.ancestors())
        self._add(symbol.file, [symbol.name], only_there=is_local and symbol.kind == "alias")
        layout = symbol.file.language.layout
        if not (is_local or symbol.parent_index) and layout.is_imported_unnamed(self._versions.before, symbol):
            self._add(symbol.file, layout.import_names(self._versions.now, symbol.path))

    def _add_sealed_family(self, symbol: Symbol) -> None:
        """A match over a sealed class names any of its subclasses."""
        graph = self._versions.now
        for base in (base for base in lineage.of(graph, symbol).ancestors if base.flags & SEALED):
            self._add(symbol.file, (heir.name for heir in hierarchy.descendants(graph, base)), _LISTING)

    def _add_callbacks(self, interface: Symbol) -> None:
        """A lambda stands for the interface where a declaration names it, or a parameter of what is called does."""
        graph = self._versions.now
        holders = (holder for link in users.links_to_class(graph, interface) for holder in link.holders())
        self._add(interface.file, (holder.name for holder in holders if holder.kind == "method"), _CALLING)
        self._add(interface.file, [interface.name], frozenset({"convert"}))

    def _add_member(self, owner: Symbol, name: str, flags: int, is_new: bool) -> None:
        graph = self._versions.now
        inherited = [other for base in lineage.of(graph, owner).ancestors for other in base.members.get(name, ())]
        is_wanted = bool(flags & ABSTRACT) or any(other.flags & ABSTRACT for other in inherited)
        call_member = semantics_of(owner.file).vocabulary.call_member
        if owner.kind == "interface" and (name == call_member or (flags & ABSTRACT and call_member in owner.members)):
            self._add_callbacks(owner)
        if is_wanted or flags & (CONSTRUCTOR | SUPPLIED | VARIANT):
            self._add_class(owner)
        elif is_new:  # a hub has thousands of heirs, and a new method of its own is nothing to them
            self.classes[owner] = None
        else:
            self.classes.update(dict.fromkeys(hierarchy.descendants(graph, owner)))

    def _add_class(self, symbol: Symbol) -> None:
        """The class and its heirs may now be made in another way, or lack something."""
        graph = self._versions.now
        for heir in hierarchy.descendants(graph, symbol):
            graph.checkpoint()
            self.classes[heir] = None
            if heir.kind != "class":
                self._add_carriers(heir)
            self._add(heir.file, _names_of_class(graph, heir), _MAKING)
            for base in lineage.of(graph, heir).ancestors:
                self._add(heir.file, (field.name for field in base.members_flagged(SUPPLIED | VARIANT)), _LISTING)
                self._add(heir.file, (method.name for method in base.members_flagged(CONSTRUCTOR)), _CALLING)

    def _add_rebased(self, file: SourceFile, changed_names: set[str]) -> None:
        """A class loses members with a base: one that it no longer lists, or whose name now means another."""
        versions = self._versions
        for body in file.symbols if changed_names else ():
            if not (body.is_class or body.kind == "extension"):
                continue
            if changed_names.isdisjoint({body.name, *_names_of_bases(versions.now, body)}):
                continue
            now = self._present_class(body)
            earlier = now and versions.earlier(now)
            if now is None or earlier is None:
                continue
            bases = {base.id for base in lineage.of(versions.now, now).ancestors}
            bases_before = {base.id: base for base in lineage.of(versions.before, earlier).ancestors}
            if bases != bases_before.keys():
                self._add_class(now)
            for base in (base for id_, base in bases_before.items() if id_ not in bases and base is not earlier):
                self._add(file, base.members)

    def _add_wildcards(self, change: Redeclared) -> None:
        if not change.before:
            return
        versions, wildcard = self._versions, change.before[0]
        file = versions.now.body(change.either.path)
        if file is not None and all(own.flags & LOCAL for own in change.before):
            self._add(file, versions.now.used_names(file), only_there=True)
        # A temporary side of the diff is not the older graph's own copy of the file.
        for scope in versions.before.definitions(wildcard.path)[wildcard.parent_index :][:1]:
            if not all(own.flags & LOCAL for own in change.before):
                self._add(wildcard.file, _names_taken_in(versions.before, scope))

    def _present_class(self, scope: Symbol) -> Symbol | None:
        """The class, as it is now, that a class body or an extension from either side belongs to."""
        versions = self._versions
        if not (scope.is_class or scope.kind == "extension"):
            return None
        if (now := versions.later(scope)) is not None:
            return lineage.class_of(versions.now, now)
        if scope.kind != "extension":
            return None
        older = versions.before.definitions(scope.path)[scope.index :][:1]
        extended = lineage.class_of(versions.before, older[0]) if older else None
        return extended and versions.later(extended)


def _names_of_class(graph: Graph, symbol: Symbol) -> set[str]:
    """Its own, its aliases, and those of the fields that hold it."""
    found = list(users.links_to_class(graph, symbol))
    holders = {holder for link in found if link.kind == "references" for holder in link.holders() if holder.is_class}
    fields = (field for holder in holders for field in holder.members_flagged(ADDRESSABLE))
    holding = (field.name for field in fields if users.stands_for(graph, field, symbol))
    return {symbol.name, *holding, *(link.name for link in found)}


def _lost_properties(graph: Graph, before: SourceFile, after: SourceFile) -> set[str]:
    def properties(file: SourceFile) -> set[tuple[str, str]]:
        holders = (symbol for symbol in file.symbols if symbol.name and symbol.kind != "alias")
        return {(holder.dotted_name, name) for holder in holders for name in properties_of(graph, holder)}

    older = properties(before)
    return {name for _, name in older - properties(after)} if older else set()


def _names_of_bases(graph: Graph, body: Symbol) -> Iterator[str]:
    for part in (part for base in graph.detail(body).bases for part in parts_of(base)):
        if isinstance(part, Name | Member):
            yield part.name
        elif isinstance(part, Defined):
            yield body.file.symbols[part.index].name


def _names_taken_in(graph: Graph, scope: Symbol) -> set[str]:
    """Those that a scope's wildcards bring, at any remove."""
    scopes = [scope]
    for taker in scopes:
        for source in modules.wildcard_sources(graph, taker, 0) if WILDCARDS in taker.members else ():
            if isinstance(source, ModuleValue):
                found = list(graph.definitions(source.module.file)[:1]) if source.module.file else []
            else:
                found = [source.symbol] if isinstance(source, Scope) else classes_behind(graph, source)
            scopes += [other for other in found if other not in scopes]
    return {name for source in scopes[1:] for name in source.members}
