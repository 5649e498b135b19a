"""detect_changes and affected_tests."""

from collections.abc import Sequence
from dataclasses import replace

from graphd.facts.diff import ChangedFile
from graphd.facts.resources import is_template
from graphd.freshness.scope import Lag
from graphd.graph import Graph
from graphd.graph.set_up import is_set_up
from graphd.protocol.methods.impact import (
    AffectedTests,
    ChangeExtras,
    Changes,
    ChangeSummary,
    FileChangeRecord,
)
from graphd.queries.breaks.breakage import breakage_of
from graphd.queries.breaks.found import Breakage
from graphd.queries.breaks.records import broken_records, suspect_records
from graphd.queries.changed_symbols import ChangedSymbols
from graphd.queries.dead_code import dead_among
from graphd.queries.diff_symbols import DiffSymbols, read_diff
from graphd.queries.impact import describe
from graphd.queries.packages.asked import resolve_with_packages
from graphd.queries.packages.users import first_steps, importing_paths, steps_for_tests
from graphd.queries.page import Page
from graphd.queries.renames import Identity, Rename, renames_in
from graphd.queries.tests.evidence import IN_A_TAG, Lead
from graphd.queries.tests.reach import Path
from graphd.queries.tests.selection import chosen_tests, reaches_a_test, select, starts_of
from graphd.queries.tests.suite import is_test, is_test_code
from graphd.queries.walk import walk


def detect(
    graph: Graph,
    diff: Sequence[ChangedFile],
    page: Page,
    with_dead_code: bool = False,
    lags: Sequence[Lag] = (),
    with_tests: bool = False,
    with_dependents: bool = True,
    test_limit: int | None = None,
) -> Changes | ChangeSummary:
    changed = read_diff(graph, diff)
    renames = renames_in(graph, changed)
    summary = _summary(graph, changed, renames, page)
    if not with_dependents:
        return summary
    breakage = breakage_of(graph, changed)
    breakage.importers |= importing_paths(changed.bumps.packages)
    tiers = walk(graph, changed.present, page.depth, first_steps(graph, changed.bumps.packages) | breakage.first_steps)
    extras: ChangeExtras = {}
    if with_dead_code:
        dead = dead_among(graph, changed.present, page.limit, lags)
        extras |= {"dead_code": dead["dead_code"], "pending_unknown": dead["pending_unknown"]}
    if with_tests:
        chosen = chosen_tests(
            graph, _starts(graph, changed, breakage), page.limit if test_limit is None else test_limit
        )
        extras = {**extras, **chosen, "untested": _untested(graph, changed)}
    answer: Changes = {
        **summary,
        "broken": broken_records(graph, breakage, renames, page),
        "broken_count": len(breakage.broken),
        "suspects": suspect_records(graph, breakage, renames, page),
        "suspect_count": breakage.suspect_count,
        **describe(graph, changed.present, tiers, page, breakage, with_tests),
        **extras,
    }
    answer["truncated"] |= summary["truncated"] or page.cuts(max(len(breakage.broken), breakage.suspect_count))
    changed_tests = [file.path for file in diff if _holds_tests(graph, file.path)]
    answer["test_files"] = list(dict.fromkeys([*sorted(changed_tests), *answer["test_files"]]))
    # Some users of such a file may be known, but never all.
    is_all_unindexed = not (changed.changes or changed.bumps.changes) and answer["risk"] == "LOW"
    if changed.unindexed and (answer["risk"] == "NONE" or is_all_unindexed):
        answer.update({"risk": "UNKNOWN", "risk_reason": "files changed that the graph does not hold"})
    elif not diff:
        answer["risk_reason"] = "nothing changed"
    return answer


def affected_tests(
    graph: Graph, ids: Sequence[str] | None, diff: Sequence[ChangedFile] | None, limit: int
) -> AffectedTests:
    if ids is not None:
        symbols, packages, unresolved = resolve_with_packages(graph, ids)
        starts = starts_of(graph, symbols, steps_for_tests(graph, packages))
        return {**select(graph, starts, limit), "unresolved": unresolved}
    changed = read_diff(graph, diff or ())
    chosen = select(graph, _starts(graph, changed, breakage_of(graph, changed)), limit)
    return {**chosen, "unresolved": [], "unindexed_files": sorted(changed.unindexed)}


def _starts(graph: Graph, changed: DiffSymbols, breakage: Breakage) -> list[Path]:
    origins = [*changed.present, *(symbol for symbol in changed.gone if is_set_up(graph, symbol))]
    starts = starts_of(graph, origins, steps_for_tests(graph, changed.bumps.packages) | breakage.first_steps)
    # What a template reads may have gone, so that no search from the present code finds the template.
    return starts + [
        Path(stray.target, template).extended(Lead(template, IN_A_TAG.weight, IN_A_TAG, stray.hit.line))
        for stray in breakage.strays
        if stray.hit.is_in_a_tag and is_template(stray.hit.path)
        for template in graph.definitions(stray.hit.path)[:1]
    ]


def _untested(graph: Graph, changed: DiffSymbols) -> list[str]:
    code = [symbol for symbol in changed.present if symbol.kind not in ("file", "field") and not is_test_code(symbol)]
    return sorted(symbol.id for symbol in code if not reaches_a_test(graph, symbol))


def _summary(graph: Graph, changed: DiffSymbols, renames: dict[Identity, Rename], page: Page) -> ChangeSummary:
    symbols = ChangedSymbols(graph, changed.changes, renames)
    bumps = changed.bumps.changes
    count = len(changed.changes) + len(bumps)
    # The packages come first, and the symbols have the rest of the page.
    records = [bump.record(graph) for bump in page.of(bumps)]
    records += symbols.records(replace(page, offset=max(page.offset - len(bumps), 0), limit=page.limit - len(records)))
    return {
        "changed_files": sorted({path for file in changed.files for path in (file.path, file.previous_path) if path}),
        "file_changes": [_file_change(file) for file in sorted(changed.files, key=lambda file: file.path)],
        "unindexed_files": sorted(changed.unindexed),
        "changed_symbols": records,
        "changed_symbol_count": count,
        "implied_symbol_count": symbols.implied_count(),
        "truncated": page.cuts(count),
    }


def _holds_tests(graph: Graph, path: str) -> bool:
    file = graph.body(path)
    return file is not None and file.may_hold_tests and (file.is_test_code or any(map(is_test, file.symbols)))


def _file_change(file: ChangedFile) -> FileChangeRecord:
    record = FileChangeRecord(path=file.path, change_kind=file.kind)
    if file.previous_path:
        record["previous_path"] = file.previous_path
    return record
