"""references and dependencies: every site of the edges into, or out of, some symbols."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from graphd.facts.definitions import NAME_LINE, SITE
from graphd.graph import Graph, hierarchy
from graphd.graph.dependents import links_into
from graphd.graph.links import Link
from graphd.graph.symbols import Symbol
from graphd.protocol.messages import Answer
from graphd.queries.columns import Columns, Span
from graphd.queries.edges import overridden, used
from graphd.queries.ids import resolve_ids
from graphd.queries.page import Page


class _Site(NamedTuple):
    source: Symbol
    """The definition that holds it, which may be a redefinition or no symbol."""
    target: Symbol
    edge: str
    line: int
    link: Link | None = None
    """None for an override, which stands where the method's name does."""
    repeat: int = 0
    """How many sites of the same use come before it on its line."""


def references(graph: Graph, ids: Sequence[str], page: Page) -> Answer:
    symbols, unresolved = resolve_ids(graph, ids)
    return _answer(graph, symbols, unresolved, (site for each in symbols for site in _into(graph, each)), page)


def dependencies(graph: Graph, ids: Sequence[str], page: Page) -> Answer:
    symbols, unresolved = resolve_ids(graph, ids)
    return _answer(graph, symbols, unresolved, _out_of(graph, symbols), page)


def _into(graph: Graph, symbol: Symbol) -> Iterator[_Site]:
    graph.checkpoint()
    for link, edge in links_into(graph, symbol):
        yield from _sites(graph, link, symbol, edge)
    for method in hierarchy.overriders(graph, symbol):
        graph.body(method.path)
        yield _Site(method, symbol, "overrides", method.outline(NAME_LINE))


def _out_of(graph: Graph, symbols: Sequence[Symbol]) -> Iterator[_Site]:
    wanted = set(symbols)
    for file in dict.fromkeys(symbol.file for symbol in symbols):
        graph.body(file.path)
        for name in file.used_names():
            graph.checkpoint()
            # Resolving the rest of the file would take time, and make the answer wait for more.
            holders = (file.symbols[site[0]] for use in file.uses(name) for site in SITE.iter_unpack(use.sites))
            if any(holder.owner in wanted for holder in holders):
                found = (site for link, end in used(graph, file, name) for site in _sites(graph, link, end, link.kind))
                yield from (site for site in found if site.source.owner in wanted)
        for method in file.symbols:
            for base in overridden(graph, method) if method.owner in wanted else ():
                yield _Site(method, base, "overrides", method.outline(NAME_LINE))


def _sites(graph: Graph, link: Link, target: Symbol, edge: str) -> Iterator[_Site]:
    seen: Counter[int] = Counter()
    for source, line, _ in link.each_line(graph):
        yield _Site(source, target, edge, line, link, seen[line])
        seen[line] += 1


def _answer(graph: Graph, asked: list[Symbol], unresolved: list[Answer], found: Iterable[_Site], page: Page) -> Answer:
    # Overloads of one method can be reached by the same use.
    distinct = {(site.link and (site.link.name, site.link.position), *site[:4], site.repeat): site for site in found}
    ordered = sorted(distinct.values(), key=lambda site: (site.source.path, site.line, site.target.id, site.edge))
    columns, sites, ends = Columns(), [], dict.fromkeys(asked[: page.limit])
    for site in page.of(ordered):
        graph.checkpoint()
        source = site.source.owner
        ends |= {source: None, site.target: None}
        place = {"file_path": source.path, **_span(columns, site).fields(site.line)}
        sites.append({"source": source.id, "target": site.target.id, "edge": site.edge, **place})
    records = []
    for symbol in ends:
        graph.checkpoint()
        graph.body(symbol.path)
        records.append(columns.record(symbol))
    return {
        "sites": sorted(sites, key=lambda site: (site["file_path"], site["line"], site["column"])),
        "total": len(ordered),
        "symbols": records,
        "unresolved": unresolved,
        "truncated": page.cuts(len(ordered)),
    }


def _span(columns: Columns, site: _Site) -> Span:
    if site.link is None:
        return columns.of_definition(site.source)
    spans = columns.of_use(site.link, site.line)
    return spans[min(site.repeat, len(spans) - 1)]
