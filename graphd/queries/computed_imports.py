"""Imports of a computed name or of a glob. Each is a possible use of all that the files it may load offer."""

from collections.abc import Iterable

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import Lookup
from graphd.facts.keys import COMPUTED_IMPORT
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
    if not symbol.index:
        return list(_loading(graph, symbol.file))
    imports = (link for link in users.direct_links(graph, symbol) if link.kind == "imports")
    passing_on = (link.file for link in imports if _passes_on_imports(link.file))
    modules = _with_barrels(graph, dict.fromkeys([symbol.file, *passing_on]))
    offering = (module for module in modules if _loading(graph, module) and symbol.owner in _offered(graph, module))
    return list({(link.file, link.position): link for module in offering for link in _loading(graph, module)}.values())


def _passes_on_imports(file: SourceFile) -> bool:
    re_exports = file.language.publishing.re_exports
    return re_exports is not None and re_exports.search(file.path) is not None


@memoised
def _loading(graph: Graph, file: SourceFile) -> tuple[Link, ...]:
    may_load = file.language.layout.may_load
    return tuple(
        link
        for link in links.named(graph, file.language, COMPUTED_IMPORT).possible
        if isinstance(pattern := link.expression(graph), Lookup) and link.file is not file
        if may_load(graph, link.file.path, pattern.name, file.path)
    )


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


def _with_barrels(graph: Graph, files: Iterable[SourceFile]) -> list[SourceFile]:
    """The files, and those that pass on all the names of one."""
    found = list(files)
    for file in found:
        found += [barrel for barrel in _barrels(graph, file) if barrel not in found]
    return found


@memoised
def _barrels(graph: Graph, file: SourceFile) -> tuple[SourceFile, ...]:
    top = file.symbols[0]
    importers = dict.fromkeys(link.file for link in users.direct_links(graph, top))
    return tuple(importer for importer in importers if top in _wildcard_sources(graph, importer.symbols[0]))
