"""Whether a published package offers a symbol. The search follows re-exports up from the symbol."""

from collections.abc import Iterator

from graphd.facts.definitions import LOCAL, PRIVATE
from graphd.facts.language import Audience
from graphd.facts.sites import UNNAMED
from graphd.graph import Graph, users
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.reading import resolve_alias
from graphd.graph.resolve.values import Found, ModuleValue, Places, Scope
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol
from graphd.queries.exposure.found import Exposure

_UNSEEN = LOCAL | PRIVATE


def export(graph: Graph, symbol: Symbol, with_doubts: bool) -> Exposure | None:
    if _audience(graph, symbol.file) != Audience.PERHAPS:
        return Exposure(symbol, "part of a published package's API") if _is_exported(graph, symbol) else None
    is_public = with_doubts and _is_exported(graph, symbol)
    return Exposure(symbol, "public in a package that others may use", is_sure=False) if is_public else None


def _is_exported(graph: Graph, symbol: Symbol) -> bool:
    audience, parent = _audience(graph, symbol.file), symbol.parent
    if parent is None or audience == Audience.REPOSITORY:
        return audience == Audience.EVERYONE
    if symbol.flags & PRIVATE or parent.kind in ("function", "method"):
        return False
    if parent.index and parent.kind != "namespace":
        owner = lineage.class_of(graph, parent) or parent
        return not symbol.flags & LOCAL and owner.owner.index > 0 and _is_class_exported(graph, owner.owner)
    if _is_open(graph, symbol.file) and _is_offered_by_its_file(graph, symbol):
        return True
    if not symbol.file.language.publishing.re_exports:
        return False
    return any(_is_a_re_export(link) and _is_open(graph, link.file) for link in _imports_of(graph, symbol))


def may_be_handed_out(graph: Graph, symbol: Symbol) -> bool:
    """A class that is not exported can still get out as a result, or as a base, and take its methods along."""
    is_public_method = symbol.kind == "method" and not symbol.flags & _UNSEEN
    return is_public_method and _audience(graph, symbol.file) != Audience.REPOSITORY


def offered_by(graph: Graph, scope: Symbol) -> Iterator[Symbol]:
    """The definitions and modules that other modules can get from a scope."""
    for named in scope.members.values():
        for member in named:
            if not member.flags & _UNSEEN:
                yield from _meant_by(graph, member)


def _meant_by(graph: Graph, member: Symbol) -> Iterator[Symbol]:
    if member.kind == "wildcard":
        places: Places = declared(graph, member)
    else:
        places = resolve_alias(graph, member) if member.kind == "alias" else (Found((member,)),)
    for place in places:
        if isinstance(place, Found):
            yield from place.symbols
        elif isinstance(place, Scope):
            yield place.symbol
        elif isinstance(place, ModuleValue) and place.module.file is not None:
            yield from graph.definitions(place.module.file)[:1]


@memoised
def _audience(graph: Graph, file: SourceFile) -> Audience:
    return Audience.REPOSITORY if file.is_library else file.language.publishing.audience(graph, file.path)


@memoised
def _is_class_exported(graph: Graph, symbol: Symbol) -> bool:
    return _is_exported(graph, symbol)


def _is_offered_by_its_file(graph: Graph, symbol: Symbol) -> bool:
    if any(outer.flags & _UNSEEN for outer in symbol.ancestors() if outer.index):
        return False
    if not symbol.flags & LOCAL:
        return True
    # A list of exports, such as `export { price }`, makes aliases.
    aliases = (own for own in symbol.file.symbols if own.kind == "alias" and not own.flags & _UNSEEN)
    return any(meant.owner is symbol for alias in aliases for meant in _meant_by(graph, alias))


def _imports_of(graph: Graph, symbol: Symbol) -> list[Link]:
    """At least those that may be re-exports."""
    return users.direct_links(graph, symbol, symbol.file.language.publishing.re_exporters)


def _is_a_re_export(link: Link) -> bool:
    pattern = link.file.language.publishing.re_exports
    if link.kind != "imports" or pattern is None or not pattern.search(link.file.path):
        return False
    named = link.file.symbols[0].members.get(link.alias or link.name, ())
    return link.alias == UNNAMED or any(alias.kind == "alias" and not alias.flags & _UNSEEN for alias in named)


@memoised
def _is_open(graph: Graph, file: SourceFile) -> bool:
    """Whether outsiders can import the file, or one that passes on all of its exports."""
    passing_on = [file]
    for module in passing_on:
        audience = _audience(graph, module)
        if audience in (Audience.EVERYONE, Audience.PERHAPS):
            return True
        if audience == Audience.PACKAGE and module.language.publishing.re_exports:
            top = module.symbols[0]
            found = [link.file for link in _imports_of(graph, top) if _passes_on(graph, link, top)]
            passing_on += [other for other in dict.fromkeys(found) if other not in passing_on]
    return False


def _passes_on(graph: Graph, link: Link, module: Symbol) -> bool:
    """Whether an import hands on a whole module, through a wildcard or under a name."""
    pattern = link.file.language.publishing.re_exports
    if pattern is None or not pattern.search(link.file.path):
        return False
    return any(module in _offered_as(graph, link.file, name) for name in (WILDCARDS, link.alias or link.name))


@memoised
def _offered_as(graph: Graph, file: SourceFile, name: str) -> set[Symbol]:
    """A barrel is asked this for each of its modules."""
    offered = (member for member in file.symbols[0].members.get(name, ()) if not member.flags & _UNSEEN)
    return {meant for member in offered for meant in _meant_by(graph, member)}
