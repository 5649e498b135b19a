"""Imports of a computed name or of a glob. Each is a possible use of all that the files it may load offer."""

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import Lookup
from graphd.facts.keys import COMPUTED_IMPORT
from graphd.facts.language import Language
from graphd.graph import Graph, links, users
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.resolve.modules import wildcard_sources
from graphd.graph.resolve.values import ModuleValue
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol
from graphd.queries.exposure.exports import offered_by


def of_symbol(graph: Graph, symbol: Symbol) -> list[Link]:
    """Those that may load a file, or a module from which a top-level symbol can be had."""
    if symbol.parent_index or symbol.file.is_library:
        return []
    if not links.named(graph, symbol.file.language, COMPUTED_IMPORT).possible:
        return []
    language = symbol.file.language
    if not symbol.index:
        return list(_loading(graph, language, symbol.path))
    resolved = users.direct_links(graph, symbol)
    modules = list(dict.fromkeys([symbol.file, *(link.file for link in resolved if _is_passed_on(link))]))
    # Finding a module's importers may read most of the repository, so it is done only where nothing else would show.
    for module in () if any(link.kind != "imports" for link in resolved) else modules:
        modules += [barrel for barrel in _barrels(graph, module) if barrel not in modules]
    loaded = (module for module in modules if _loading(graph, language, module.path))
    offering = (module.path for module in loaded if symbol.owner in _offered(graph, module))
    found = (link for path in offering for link in _loading(graph, language, path))
    return list({(link.file, link.position): link for link in found}.values())


def _is_passed_on(link: Link) -> bool:
    re_exports = link.file.language.publishing.re_exports
    return link.kind == "imports" and re_exports is not None and re_exports.search(link.file.path) is not None


@memoised
def _loading(graph: Graph, language: Language, path: str) -> tuple[Link, ...]:
    return tuple(
        link
        for link, pattern in _patterns(graph, language)
        if link.file.path != path and language.layout.may_load(graph, link.file.path, pattern, path)
    )


@memoised
def _patterns(graph: Graph, language: Language) -> tuple[tuple[Link, str], ...]:
    found = ((link, link.expression(graph)) for link in links.named(graph, language, COMPUTED_IMPORT).possible)
    return tuple((link, pattern.name) for link, pattern in found if isinstance(pattern, Lookup))


@memoised
def _offered(graph: Graph, file: SourceFile) -> frozenset[Symbol]:
    """With what its wildcards bring."""
    waiting = [file.symbols[0]]
    offered: set[Symbol] = set()
    for top in waiting:
        offered.update(symbol.owner for symbol in offered_by(graph, top))
        waiting += [source for source in _wildcard_sources(graph, top) if source not in waiting]
    return frozenset(offered)


def _wildcard_sources(graph: Graph, top: Symbol) -> list[Symbol]:
    sources = wildcard_sources(graph, top, LOCAL) if WILDCARDS in top.members else ()
    paths = (source.module.file for source in sources if isinstance(source, ModuleValue))
    return [source for path in paths if path for source in graph.definitions(path)[:1]]


@memoised
def _barrels(graph: Graph, file: SourceFile) -> tuple[SourceFile, ...]:
    """The files that pass on all the names of this one."""
    top = file.symbols[0]
    importers = dict.fromkeys(link.file for link in users.direct_links(graph, top))
    return tuple(importer for importer in importers if top in _wildcard_sources(graph, importer.symbols[0]))
