"""references and dependencies: every site of the edges into, or out of, some symbols."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from graphd.graph import Graph, hierarchy
from graphd.graph.dependents import links_into
from graphd.graph.links import Link
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.places import References, SiteRecord, Sites
from graphd.protocol.records import Unresolved
from graphd.queries.columns import Columns
from graphd.queries.counts import count_unresolved
from graphd.queries.edges import overridden, tied, used
from graphd.queries.ids import resolve_ids
from graphd.queries.packages.asked import resolve_with_packages
from graphd.queries.page import Page


class _Site(NamedTuple):
    source: Symbol
    """The definition that holds it, which may be a redefinition or no symbol."""
    target: Symbol
    edge: str
    line: int
    column: int
    name: str


def references(graph: Graph, ids: Sequence[str], page: Page) -> References:
    symbols, packages, unresolved = resolve_with_packages(graph, ids)
    found = [site for symbol in symbols for site in _into(graph, symbol)]
    for package, usage in packages:
        found += [_Site(site.holder, package, site.edge, site.line, site.column, site.name) for site in usage.sites]
    answer = _answer(graph, [*symbols, *(package.symbol for package in packages)], unresolved, found, page)
    possible, mentioning = count_unresolved(graph, symbols)
    return {**answer, "possible_count": possible, "mention_count": mentioning}


def dependencies(graph: Graph, ids: Sequence[str], page: Page) -> Sites:
    symbols, unresolved = resolve_ids(graph, ids)
    return _answer(graph, symbols, unresolved, _out_of(graph, symbols), page)


def _into(graph: Graph, symbol: Symbol) -> Iterator[_Site]:
    graph.checkpoint()
    for link, edge in links_into(graph, symbol):
        yield from _sites(graph, link, symbol, edge)
    for method in hierarchy.overriders(graph, symbol):
        yield _override(graph, method, symbol)


def _out_of(graph: Graph, symbols: Sequence[Symbol]) -> Iterator[_Site]:
    wanted = set(symbols)
    for file in dict.fromkeys(symbol.file for symbol in symbols):
        for name in graph.used_names(file):
            graph.checkpoint()
            # Resolving the rest of the file would take time, and make the answer wait for more.
            holders = (file.symbols[holder] for use in graph.uses(file, name) for holder, _ in use.sites.places())
            if any(holder.owner in wanted for holder in holders):
                found = (site for link, end in used(graph, file, name) for site in _sites(graph, link, end, link.edge))
                yield from (site for site in found if site.source.owner in wanted)
        found = (site for link, end in tied(graph, file) for site in _sites(graph, link, end, link.edge))
        yield from (site for site in found if site.source.owner in wanted)
        for method in file.symbols:
            for base in overridden(graph, method) if method.owner in wanted else ():
                yield _override(graph, method, base)


def _sites(graph: Graph, link: Link, target: Symbol, edge: str) -> Iterator[_Site]:
    for site in link.located(graph):
        yield _Site(site.holder, target, edge, site.line, site.column, link.name)


def _override(graph: Graph, method: Symbol, base: Symbol) -> _Site:
    """It stands where the method's name does."""
    position = graph.position(method)
    return _Site(method, base, "overrides", position.name_line, position.name_column, method.name)


def _answer(
    graph: Graph, asked: list[Symbol], unresolved: list[Unresolved], found: Iterable[_Site], page: Page
) -> Sites:
    # Overloads of one method can be reached by the same use.
    distinct = dict.fromkeys(found)
    ordered = sorted(distinct, key=lambda site: (site.source.path, site.line, site.target.id, site.edge, site.column))
    columns = Columns(graph)
    sites: list[SiteRecord] = []
    ends = dict.fromkeys(asked[: page.limit])
    for site in page.of(ordered):
        graph.checkpoint()
        source = site.source.owner
        ends |= {source: None, site.target: None}
        place = columns.of_name(source.file, site.name, site.line, site.column).place(source.path, site.line)
        text = columns.text(source.file, site.line)
        sites.append({"source": source.id, "target": site.target.id, "edge": site.edge, "text": text, **place})
    records = []
    for symbol in ends:
        graph.checkpoint()
        records.append(columns.record(symbol))
    return {
        "sites": sorted(sites, key=lambda site: (site["file_path"], site["line"], site["column"])),
        "total": len(ordered),
        "symbols": records,
        "unresolved": unresolved,
        "truncated": page.cuts(len(ordered)),
    }
