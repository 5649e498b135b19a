"""detect_changes and affected_tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from graphd.facts.diff import ChangedFile
from graphd.facts.packed import PackedFacts
from graphd.freshness.scope import Lag
from graphd.graph import Graph
from graphd.graph.comparison import SymbolChange, compare
from graphd.graph.symbols import SourceFile, Symbol
from graphd.protocol.methods.impact import AffectedTests, ChangeExtras, Changes, ChangeSummary, FileChangeRecord
from graphd.queries.breakage import Breakage
from graphd.queries.dead_code import dead_among
from graphd.queries.ids import resolve_ids, symbols_in
from graphd.queries.impact import describe
from graphd.queries.page import Page
from graphd.queries.records import record_of
from graphd.queries.tests.selection import reaches_a_test, select, starts_of
from graphd.queries.tests.suite import is_test, is_test_code
from graphd.queries.walk import walk


@dataclass
class _Changes:
    """A diff in terms of symbols."""

    symbols: list[SymbolChange] = field(default_factory=list)
    present: list[Symbol] = field(default_factory=list)
    """The changed symbols as the graph holds them."""
    gone: list[Symbol] = field(default_factory=list)
    """Definitions from the diff's own sides that the graph does not hold."""
    resigned: list[tuple[Symbol, Symbol]] = field(default_factory=list)
    """The symbols with a new signature, as they were and as the graph holds them."""
    unindexed: set[str] = field(default_factory=set)


def _read_diff(graph: Graph, diff: Sequence[ChangedFile]) -> _Changes:
    changes = _Changes()
    for changed in diff:
        graph.checkpoint()
        before = _side(graph, changed.previous_path or changed.path, changed.before)
        after = graph.body(changed.path) if changed.on_disk else _side(graph, changed.path, changed.after)
        if not changed.indexed or any(side is not None and side.is_manifest for side in (before, after)):
            changes.unindexed.update(filter(None, (changed.path, changed.previous_path)))
            continue
        found = compare(graph, before, after)
        changes.symbols += found
        held = {each.id: each for path in {each.symbol.path for each in found} for each in symbols_in(graph, path)}
        for change in found:
            if (symbol := held.get(change.symbol.id)) is None:
                changes.gone += change.symbol.definitions()
                continue
            changes.present.append(symbol)
            if change.signature_changed and change.before is not None:
                changes.resigned.append((change.before, symbol))
        if before is not None and any(change.symbol.kind == "file" for change in found):
            changes.gone += _dropped_imports(before, graph.body(before.path))
    return changes


def _side(graph: Graph, path: str, facts: PackedFacts | None) -> SourceFile | None:
    return None if facts is None else graph.temporary_file(path, facts)


def _dropped_imports(before: SourceFile, now: SourceFile | None) -> list[Symbol]:
    """Names that the file took in or passed on, and no longer has."""
    names = {} if now is None else now.symbols[0].members
    return [
        each for each in before.symbols if each.kind == "alias" and not each.parent_index and each.name not in names
    ]


def detect(
    graph: Graph,
    diff: Sequence[ChangedFile],
    page: Page,
    with_dead_code: bool = False,
    lags: Sequence[Lag] = (),
    with_tests: bool = False,
    with_dependents: bool = True,
) -> Changes | ChangeSummary:
    changes = _read_diff(graph, diff)
    summary = _summary(graph, diff, changes, page)
    if not with_dependents:
        return summary
    breakage = Breakage(graph, changes.gone, changes.resigned)
    tiers = walk(graph, changes.present, page.depth, breakage.first_steps)
    broken = breakage.broken()
    extras: ChangeExtras = {}
    answer: Changes = {
        **extras,
        **summary,
        "broken": list(page.of(broken)),
        "broken_count": len(broken),
        **describe(graph, changes.present, tiers, page, breakage.importers, breakage.possible, len(broken)),
    }
    answer["truncated"] |= summary["truncated"] or page.cuts(len(broken))
    changed_tests = [each.path for each in diff if _holds_tests(graph, each.path)]
    answer["test_files"] = list(dict.fromkeys([*sorted(changed_tests), *answer["test_files"]]))
    if with_dead_code:
        dead = dead_among(graph, changes.present, page.limit, lags)
        answer.update({"dead_code": dead["dead_code"], "pending_unknown": dead["pending_unknown"]})
    if with_tests:
        chosen = select(graph, starts_of(changes.present, breakage.first_steps), page.limit)
        runnable = [each for each in changes.present if each.kind != "file" and not is_test_code(each)]
        untested = sorted(each.id for each in runnable if not reaches_a_test(graph, each))
        answer.update({"tests": chosen["tests"], "test_count": chosen["total"], "commands": chosen["commands"]})
        answer["untested"] = untested
    if changes.unindexed and answer["risk"] == "NONE":
        answer.update({"risk": "UNKNOWN", "risk_reason": "files changed that the graph does not hold"})
    elif not diff:
        answer["risk_reason"] = "nothing changed"
    return answer


def _summary(graph: Graph, diff: Sequence[ChangedFile], changes: _Changes, page: Page) -> ChangeSummary:
    ordered = sorted(
        changes.symbols, key=lambda each: (each.symbol.path, graph.position(each.symbol).start_line, each.symbol.id)
    )
    return {
        "changed_files": sorted({path for each in diff for path in (each.path, each.previous_path) if path}),
        "file_changes": [_file_change(each) for each in sorted(diff, key=lambda each: each.path)],
        "unindexed_files": sorted(changes.unindexed),
        "changed_symbols": [
            {**record_of(graph, each.symbol), "change": each.change, "signature_changed": each.signature_changed}
            for each in page.of(ordered)
        ],
        "changed_symbol_count": len(ordered),
        "truncated": page.cuts(len(ordered)),
    }


def affected_tests(
    graph: Graph, ids: Sequence[str] | None, diff: Sequence[ChangedFile] | None, limit: int
) -> AffectedTests:
    if ids is not None:
        symbols, unresolved = resolve_ids(graph, ids)
        return {**select(graph, starts_of(symbols), limit), "unresolved": unresolved}
    changes = _read_diff(graph, diff or ())
    breakage = Breakage(graph, changes.gone, ())
    chosen = select(graph, starts_of(changes.present, breakage.first_steps), limit)
    return {**chosen, "unresolved": [], "unindexed_files": sorted(changes.unindexed)}


def _holds_tests(graph: Graph, path: str) -> bool:
    file = graph.body(path)
    return file is not None and file.may_hold_tests and (file.is_test_code or any(map(is_test, file.symbols)))


def _file_change(changed: ChangedFile) -> FileChangeRecord:
    record = FileChangeRecord(path=changed.path, change_kind=changed.kind)
    if changed.previous_path:
        record["previous_path"] = changed.previous_path
    return record
