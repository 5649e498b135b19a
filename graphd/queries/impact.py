"""explain_change_impact, and the part of an answer that it shares with detect_changes."""

from collections.abc import Iterable, Sequence
from heapq import nsmallest
from operator import attrgetter

from graphd.graph import Graph
from graphd.graph.dependents import importers
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.impact import (
    Affected,
    ChosenTests,
    DependentRecord,
    Impact,
    InTests,
    PossibleCalls,
    Problem,
)
from graphd.queries import risk
from graphd.queries.breaks.found import Breakage
from graphd.queries.columns import Columns
from graphd.queries.exposure import exposed_among, is_used_outside_tests
from graphd.queries.exposure.members import configured_class
from graphd.queries.mentions.listing import mentions_of
from graphd.queries.packages.asked import resolve_with_packages
from graphd.queries.packages.users import first_steps, importing_paths, steps_for_tests
from graphd.queries.page import Page
from graphd.queries.possible import Site, possible_sites
from graphd.queries.records import record_of
from graphd.queries.tests.evidence import is_shared_set_up
from graphd.queries.tests.files import ranked_test_files
from graphd.queries.tests.selection import chosen_tests, starts_of
from graphd.queries.tests.suite import is_test
from graphd.queries.walk import Tier, walk


def explain(
    graph: Graph, ids: Sequence[str], page: Page, with_tests: bool = False, test_limit: int | None = None
) -> Impact:
    """The answer may be handed out again, so leave it as it is."""
    listed_tests = (page.limit if test_limit is None else test_limit) if with_tests else None
    key = (_explain, tuple(ids), page, listed_tests)
    answer: Impact = graph.memo.answer(key, _explain, (graph, ids, page, listed_tests))
    return answer


def _explain(graph: Graph, ids: Sequence[str], page: Page, test_limit: int | None) -> Impact:
    symbols, packages, unresolved = resolve_with_packages(graph, ids)
    named = [*symbols, *(package.symbol for package in packages)]
    tiers = walk(graph, symbols, page.depth, first_steps(graph, packages))
    tests: ChosenTests = {}
    if test_limit is not None:
        tests = chosen_tests(graph, starts_of(graph, symbols, steps_for_tests(graph, packages)), test_limit)
    answer: Impact = {
        **tests,
        "symbols": [record_of(graph, symbol) for symbol in named[: page.limit]],
        "symbol_count": len(named),
        "unresolved": unresolved,
        **describe(graph, symbols, tiers, page, Breakage(importers=importing_paths(packages)), test_limit is not None),
    }
    answer["truncated"] |= len(named) > page.limit
    if not named:
        answer.update({"risk": "UNKNOWN", "risk_reason": "no id resolved"})
    elif answer["risk"] == "NONE" and any("reason" in miss for miss in unresolved):
        answer.update({"risk": "UNKNOWN", "risk_reason": "the users of a package are not known"})
    return answer


def describe(
    graph: Graph, origins: Sequence[Symbol], tiers: list[Tier], page: Page, breakage: Breakage, with_tests: bool
) -> Affected:
    importing = sorted({*breakage.importers, *(path for symbol in origins for path in importers(graph, symbol))})
    sites = [*breakage.possible, *((symbol.name, site) for symbol, site in possible_sites(graph, origins))]
    possible = _possible(sites, page.limit)
    possible_count = sum(calls["total"] for calls in possible)
    affected = sum(map(len, tiers))
    code = [[symbol for symbol in tier if not _is_in_tests(symbol)] for tier in tiers]
    outside_tests = [len(symbols) for symbols in code]
    mentions = mentions_of(graph, [*origins, *breakage.deleted], page.limit)
    test_files = _test_files(graph, origins, tiers, page)
    by_place = (symbol for symbols in code for symbol in sorted(symbols, key=attrgetter("path", "index")))
    exposed = [*breakage.withdrawn, *exposed_among(graph, origins, by_place)]
    unparsed, problems = _unreadable(graph)
    problems += mentions.problems
    level, reason = risk.assess(
        risk.Counts(
            direct=sum(outside_tests[:1]),
            affected=sum(outside_tests),
            tests=affected - sum(outside_tests),
            is_tested=bool(test_files),
            stopped_at=page.depth if len(tiers) >= page.depth and any(tiers[-1:]) else 0,
            possible=possible_count,
            mentioning=len(mentions.files_outside_docs),
            problems=len(problems),
            importers=len(importing),
            exposed=len(exposed),
            withdrawn=sum(exposure.is_sure for exposure in breakage.withdrawn),
            broken=len(breakage.broken),
            suspects=breakage.suspect_count,
            is_set_up=not affected and any(is_shared_set_up(graph, one) for one in (*origins, *breakage.deleted)),
        )
    )
    shown = [] if page.summary_only else tiers
    columns = Columns(graph)
    by_depth = {
        str(depth + 1): _entries(graph, tier, code[depth], page, columns, with_tests)
        for depth, tier in enumerate(shown)
    }
    listed = [len(importing), len(exposed), *map(len, shown)]
    answer: Affected = {
        "by_depth": by_depth,
        "by_depth_counts": {str(depth): len(tier) for depth, tier in enumerate(tiers, 1)},
        "total_affected": affected,
        "importers": list(page.of(importing)),
        "importer_count": len(importing),
        "possible": possible,
        "mentions": mentions.groups,
        "exposed": [{"id": exposure.symbol.id, "how": exposure.how} for exposure in page.of(exposed)],
        "exposed_count": len(exposed),
        "problems": problems,
        "test_files": test_files,
        "risk": level,
        "risk_reason": reason,
        "syntax_errors": unparsed,
        "truncated": any(map(page.cuts, listed)) or possible_count > page.limit or mentions.is_cut,
    }
    if page.summary_only:
        del answer["by_depth"]
    return answer


def _is_in_tests(symbol: Symbol) -> bool:
    return symbol.file.is_test_code or is_test(symbol)


def _test_files(graph: Graph, origins: Sequence[Symbol], tiers: list[Tier], page: Page) -> list[str]:
    """Where only a library reads a field, the tests of its class come after its own."""
    found = ranked_test_files(graph, origins, tiers)
    unread = (symbol for symbol in origins if symbol.kind == "field" and not is_used_outside_tests(graph, symbol))
    configured = dict.fromkeys(configured_class(graph, symbol) for symbol in unread)
    if classes := [symbol for symbol in configured if symbol is not None and symbol not in origins]:
        found += ranked_test_files(graph, classes, walk(graph, classes, page.depth))
    return list(dict.fromkeys(found))


def _unreadable(graph: Graph) -> tuple[list[str], list[Problem]]:
    """Of the files that the query has read so far: the code with syntax errors, and the manifests that are amiss."""
    unparsed, problems = [], []
    for path in sorted(graph.unparsed_files_read()):
        file = graph.file(path)
        if file is not None and file.is_manifest:
            problems.append(Problem(file_path=path, error=graph.facts(file).problem))
        else:
            unparsed.append(path)
    return unparsed, problems + [Problem(file_path=path, error=problem) for path, problem in graph.reports()]


def _entries(
    graph: Graph, tier: Tier, code: list[Symbol], page: Page, columns: Columns, with_tests: bool
) -> list[DependentRecord]:
    """Code before tests, and then by place."""
    end = page.offset + page.limit
    ordered = _first_by_place(graph, tier, code, end)
    if len(ordered) < end:
        ordered += _first_by_place(graph, tier, list(tier.keys() - code), end - len(ordered))
    return [
        {
            **record_of(graph, symbol),
            "via": tier[symbol].via.id,
            "edge": tier[symbol].edge,
            "line": line,
            "text": columns.text(symbol.file, line),
            **(InTests(in_tests=_is_in_tests(symbol)) if with_tests else InTests()),
        }
        for line, symbol in page.of(ordered)
    ]


def _first_by_place(graph: Graph, tier: Tier, symbols: list[Symbol], count: int) -> list[tuple[int, Symbol]]:
    """A hub has thousands, so only those in the first few files are given their lines."""
    if not (symbols and count):
        return []
    last_path = nsmallest(count, [symbol.path for symbol in symbols])[-1]
    lines = {symbol: graph.line(symbol, tier[symbol].offset) for symbol in symbols if symbol.path <= last_path}
    ordered = sorted(lines, key=lambda symbol: (symbol.path, lines[symbol], symbol.index))
    return [(lines[symbol], symbol) for symbol in ordered[:count]]


def _likeliest_first(named_site: tuple[str, Site]) -> tuple[object, ...]:
    name, site = named_site
    return site.doubt, site.path, site.line, name, site.source.index


def _possible(sites: Iterable[tuple[str, Site]], limit: int) -> list[PossibleCalls]:
    """One entry for each name. The likeliest sites are listed, whichever name they have."""
    entries: dict[str, PossibleCalls] = {}
    seen: set[tuple[str, str, int, Symbol]] = set()
    for name, site in sorted(sites, key=_likeliest_first):
        if (key := (name, site.path, site.line, site.source)) in seen:
            continue
        entry = entries.setdefault(name, {"name": name, "total": 0, "sites": []})
        entry["total"] += 1
        if len(seen) < limit:
            entry["sites"].append({"id": site.source.id, "file_path": site.path, "line": site.line})
        seen.add(key)
    return list(entries.values())
