"""Signs that a symbol is used although no use leads to it."""

from collections.abc import Iterator

from graphd.facts.definitions import (
    CONSTRUCTOR,
    ENLISTS,
    ENTRY,
    FIXTURE,
    IN_CLASS,
    INJECTED,
    LOCAL,
    PER_CLASS,
    PRIVATE,
    TEST,
    VARIANT,
)
from graphd.facts.expressions import Import
from graphd.facts.keys import USES
from graphd.facts.language import Language
from graphd.facts.sites import UNNAMED
from graphd.graph import Graph, hierarchy, users
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import declared, locate
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import Absent, Instance, every_part
from graphd.graph.symbols import Symbol
from graphd.queries import lost_imports
from graphd.queries.dead_code.fields import may_be_used_unnamed
from graphd.queries.exposure import signs_of
from graphd.queries.exposure.exports import offered_by
from graphd.queries.exposure.markers import markers_of
from graphd.queries.mentions.accessors import property_hits
from graphd.queries.mentions.hits import files_mentioning, is_mentioned_outside_docs


def is_a_way_in(graph: Graph, symbol: Symbol) -> bool:
    """The quick signs, which need no search."""
    # A numbered constant holds its place for those after it.
    if not symbol.index or symbol.name == "_" or (symbol.kind == "variable" and symbol.flags & VARIANT):
        return True
    for own in symbol.definitions():
        if own.flags & (TEST | FIXTURE | INJECTED) or (own.flags & ENTRY and not _is_implicit(graph, own)):
            return True
    if symbol.file.language.publishing.is_published(graph, symbol):
        return True
    # Fields have common names, whose uses take far longer to resolve than a mention does to find.
    return symbol.kind == "field" and is_mentioned_outside_docs(graph, symbol.name)


def may_be_reached_unseen(graph: Graph, symbol: Symbol) -> bool:
    """The slow signs."""
    language, types = symbol.file.language, semantics_of(symbol.file).types
    if _is_exported(graph, symbol):
        return True
    if is_called_unnamed(graph, symbol):  # its name says nothing: it lives and dies with its class
        return _may_be_used_without_its_class(graph, symbol)
    return (
        _is_named_in_text(graph, symbol)
        or (not symbol.parent_index and symbol in _handed_on(graph, symbol.path))
        or any(
            types.may_be_used_unseen(graph, own) or _is_reached_as_a_member(graph, own) for own in symbol.definitions()
        )
        or (not symbol.parent_index and _is_imported_in_vain(graph, symbol))
        or any(graph.uses(symbol.file, name) for name in language.publishing.inclusion)
        or _may_be_used_from_another_language(graph, symbol)
        or any(signs_of(graph, symbol))
    )


def _is_named_in_text(graph: Graph, symbol: Symbol) -> bool:
    name, language = symbol.name, symbol.file.language
    if not symbol.parent_index and name == semantics_of(symbol.file).vocabulary.anonymous_export:
        names_of_its_file = language.layout.import_names(graph, symbol.path)
        return any(is_mentioned_outside_docs(graph, word) for word in names_of_its_file)
    if users.is_quoted(graph, language, spellings(name)) or is_mentioned_outside_docs(graph, name):
        return True
    return bool(property_hits(graph, symbol))


def is_called_unnamed(graph: Graph, symbol: Symbol) -> bool:
    """A constructor or a special method. It is never listed, but what only it uses is dead if its class is."""
    return any(
        own.flags & CONSTRUCTOR or (own.flags & ENTRY and _is_implicit(graph, own)) for own in symbol.definitions()
    )


def _is_implicit(graph: Graph, entry: Symbol) -> bool:
    """Of a definition flagged ENTRY: nothing registers it, so only what has its class can run it."""
    is_in_a_class = entry.kind == "method" and entry.parent is not None and entry.parent.is_class
    return is_in_a_class and entry.name != "main" and not markers_of(graph, entry)


def _may_be_used_without_its_class(graph: Graph, method: Symbol) -> bool:
    owner = lineage.class_of(graph, method.parent)
    return owner is None or owner.file.is_library or not owner.is_symbol


def spellings(name: str) -> Iterator[str]:
    """The name, and the starts and ends from which code may put it together."""
    yield name
    for position, character in enumerate(name):
        if character == "_" and name[:position].strip("_") and name[position:].strip("_"):
            yield name[: position + 1]
            yield name[position:]


def _is_reached_as_a_member(graph: Graph, symbol: Symbol) -> bool:
    """Or, for a class, through one of its members."""
    if symbol.kind == "field":
        return may_be_used_unnamed(graph, symbol)
    if symbol.is_class:
        ancestors = lineage.of(graph, symbol).ancestors
        members = (member for ancestor in ancestors for named in ancestor.members.values() for member in named)
        own_or_inherited = (
            member
            for member in members
            if not member.flags & PER_CLASS or (member.parent is symbol and member.kind != "field")
        )
        if any(member.flags & (TEST | ENTRY) and not member.name.startswith("__") for member in own_or_inherited):
            return True
        return any(ancestor.flags & ENLISTS for ancestor in ancestors if ancestor is not symbol)
    owner = lineage.class_of(graph, symbol.parent)
    if symbol.kind != "method" or owner is None:
        return False
    if hierarchy.overridden(graph, symbol) or hierarchy.overriders(graph, symbol.owner):
        return True
    if any(hierarchy.dispatched(graph, symbol)):
        return True
    heirs = hierarchy.descendants(graph, owner)
    return semantics_of(symbol.file).dispatch.may_be_called_by_a_library(graph, symbol, heirs)


def _is_imported_in_vain(graph: Graph, symbol: Symbol) -> bool:
    """An import of its name finds nothing, as when it has lost its `export`. That wants mending, not deleting."""
    if not symbol.flags & LOCAL:
        return False
    files = (graph.body(path) for path in graph.holding(USES, symbol.name, symbol.file.language.family))
    imports = ((file, use) for file in files if file for use in graph.uses(file, symbol.name) if use.edge == "imports")
    return any(isinstance(place, Absent) for file, use in imports for place in locate(graph, file, use.target))


def _may_be_used_from_another_language(graph: Graph, symbol: Symbol) -> bool:
    """Through a bridge, such as Jython or Rhino: another language's file names both the class and the member."""
    owner = symbol if symbol.is_class else lineage.class_of(graph, symbol.parent)
    if owner is None or symbol.flags & IN_CLASS:
        return False
    files = (graph.body(path) for path in graph.holding(USES, symbol.name))
    foreign = {file.path for file in files if file and file.language.family != symbol.file.language.family}
    if not foreign:
        return False
    names = [heir.name for heir in hierarchy.descendants(graph, owner)]
    return any(not foreign.isdisjoint([*graph.holding(USES, name), *files_mentioning(graph, name)]) for name in names)


def _is_exported(graph: Graph, symbol: Symbol) -> bool:
    exported = _exports(graph, symbol.file.language)
    if symbol in exported:
        return True
    owner = lineage.class_of(graph, symbol.parent) or symbol.parent
    return not symbol.flags & PRIVATE and symbol.kind in ("method", "field") and owner in exported


@memoised
def _exports(graph: Graph, language: Language) -> frozenset[Symbol]:
    """What the published modules offer, with the classes that those inherit from, hold or return."""
    waiting = [top for path in language.publishing.public_modules(graph) for top in graph.definitions(path)[:1]]
    seen = set(waiting)
    for scope in waiting:
        graph.checkpoint()
        found = list(offered_by(graph, scope))
        if scope.is_class:
            found += lineage.of(graph, scope).ancestors
        elif scope.kind in ("variable", "field", "function", "method"):
            held = every_part(declared(graph, scope))
            found = [part.symbol for part in held if isinstance(part, Instance) and not part.symbol.file.is_library]
        fresh = [symbol for symbol in dict.fromkeys(found) if symbol not in seen]
        seen.update(fresh)
        waiting += fresh
    return frozenset({*seen, *(symbol.owner for symbol in seen)})


@memoised
def _handed_on(graph: Graph, path: str) -> frozenset[Symbol]:
    """A module's exports, if some file uses the module as a value and so may reach any of them."""
    top = graph.definitions(path)[0]
    is_a_value = any(link.alias == UNNAMED for link in users.direct_links(graph, top))
    # What becomes of a module that is taken whole through an unseen alias cannot be followed.
    is_a_value |= any(isinstance(link.expression(graph), Import) for link in lost_imports.of_module(graph, top.file))
    return frozenset(symbol.owner for symbol in offered_by(graph, top)) if is_a_value else frozenset()
