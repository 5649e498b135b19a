"""explain_change_impact, and the part of an answer that it shares with detect_changes."""

from collections.abc import Iterable, Sequence
from heapq import nsmallest

from graphd.graph import Graph
from graphd.graph.dependents import importers
from graphd.graph.symbols import Symbol
from graphd.queries import risk
from graphd.queries.ids import resolve_ids
from graphd.queries.page import Answer, Page
from graphd.queries.possible import Site, possible_sites
from graphd.queries.tests.files import ranked_test_files
from graphd.queries.tests.suite import is_test_code
from graphd.queries.walk import Tier, walk


def explain(graph: Graph, ids: Sequence[str], page: Page) -> Answer:
    symbols, unresolved = resolve_ids(graph, ids)
    answer: Answer = {
        "symbols": [symbol.record() for symbol in symbols[: page.limit]],
        "symbol_count": len(symbols),
        "unresolved": unresolved,
        **describe(graph, symbols, walk(graph, symbols, page.depth), page),
    }
    answer["truncated"] |= len(symbols) > page.limit
    if not symbols:
        answer.update(risk="UNKNOWN", risk_reason="no id resolved")
    return answer


def describe(
    graph: Graph,
    origins: Sequence[Symbol],
    tiers: list[Tier],
    page: Page,
    more_importers: Iterable[str] = (),
    more_possible: Iterable[tuple[str, Site]] = (),
    broken: int = 0,
) -> Answer:
    importing = sorted({*more_importers, *(path for symbol in origins for path in importers(graph, symbol))})
    sites = [*more_possible, *((symbol.name, site) for symbol in origins for site in possible_sites(graph, symbol))]
    possible = _possible(sites, page.limit)
    possible_count = sum(each["total"] for each in possible)
    affected = sum(map(len, tiers))
    outside_tests = [sum(not is_test_code(symbol) for symbol in tier) for tier in tiers]
    level, reason = risk.assess(
        sum(outside_tests[:1]),
        sum(outside_tests),
        affected - sum(outside_tests),
        possible_count,
        len(importing),
        broken,
    )
    by_depth = {} if page.summary_only else {str(depth): _entries(tier, page) for depth, tier in enumerate(tiers, 1)}
    listed = [len(importing), *(() if page.summary_only else map(len, tiers))]
    return {
        **({} if page.summary_only else {"by_depth": by_depth}),
        "by_depth_counts": {str(depth): len(tier) for depth, tier in enumerate(tiers, 1)},
        "total_affected": affected,
        "importers": list(page.of(importing)),
        "importer_count": len(importing),
        "possible": possible,
        "test_files": ranked_test_files(graph, origins, tiers),
        "risk": level,
        "risk_reason": reason,
        "syntax_errors": sorted(graph.unparsed_files_read()),
        "truncated": any(map(page.cuts, listed)) or possible_count > page.limit,
    }


def _entries(tier: Tier, page: Page) -> list[Answer]:
    """Code before tests, and then by place."""

    def place(symbol: Symbol) -> tuple[bool, str, int, int]:
        return is_test_code(symbol), symbol.path, tier[symbol].dependent.line, symbol.index

    entries = []
    for symbol in page.of(nsmallest(page.offset + page.limit, tier, key=place)):
        via, (_, edge, line) = tier[symbol]
        entries.append({**symbol.record(), "via": via.id, "edge": edge, "line": line})
    return entries


def _possible(sites: Iterable[tuple[str, Site]], limit: int) -> list[Answer]:
    """One entry for each name. The likeliest sites are listed, whichever name they have."""
    entries: dict[str, Answer] = {}
    seen: set[tuple[str, str, int, Symbol]] = set()
    for name, site in sorted(sites, key=lambda pair: (*pair[1][:3], pair[0], pair[1].source.index)):
        if (key := (name, site.path, site.line, site.source)) in seen:
            continue
        entry = entries.setdefault(name, {"name": name, "total": 0, "sites": []})
        entry["total"] += 1
        if len(seen) < limit:
            entry["sites"].append({"id": site.source.id, "file_path": site.path, "line": site.line})
        seen.add(key)
    return list(entries.values())
