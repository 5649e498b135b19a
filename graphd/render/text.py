"""The `text` format: one view for each method."""

from collections.abc import Callable

from graphd.protocol.limits import DEFAULT_LIMIT, MAX_TEXT_CHARACTERS
from graphd.protocol.messages import Answer
from graphd.render.sheet import BOLD, CYAN, DIM, GREEN, MAX_SPAN_CHARACTERS, RED, YELLOW, Sheet, Span, symbol_row
from graphd.render.tree import draw_dependents
from graphd.render.words import (
    MISSING_PATHS,
    affected_summary,
    breakage,
    change_of,
    counted,
    dotted_name,
    place,
    relations_line,
)

RISK_STYLES = {"NONE": GREEN, "LOW": GREEN, "HIGH": RED, "CRITICAL": RED}
LIMITED_LISTS = {
    "explain_change_impact": ("symbols", "importers"),
    "detect_changes": ("changed_symbols", "broken", "importers"),
    "affected_tests": ("tests",),
    "find_symbols": ("symbols",),
    "dead_code": ("dead_code",),
    "references": ("sites",),
    "dependencies": ("sites",),
}
MINOR_ROWS = 5
ROW_STEPS = (DEFAULT_LIMIT, 40, 30, 20, 10, 5, 2, 1)


def render_text(method: str, answer: Answer, colour: bool) -> str:
    def write(rows: int | None, colour: bool) -> str:
        sheet = Sheet(rows, colour)
        if "complete" in answer:
            _label(sheet, answer)
        sheet.section(MISSING_PATHS, answer.get("missing_paths", []), style=YELLOW)
        VIEWS.get(method, _fields)(sheet, answer)
        return str(sheet)

    if _limit_was_raised(method, answer):
        return write(None, colour)
    return write(next((rows for rows in ROW_STEPS if len(write(rows, False)) < MAX_TEXT_CHARACTERS), 1), colour)


def _limit_was_raised(method: str, answer: Answer) -> bool:
    """Whoever asked for longer lists than the default is shown all that came back."""
    lists = [answer[name] for name in LIMITED_LISTS.get(method, ())]
    lists += answer.get("by_depth", {}).values()
    lists += [name["sites"] for name in answer.get("possible", ())]
    return any(len(each) > DEFAULT_LIMIT for each in lists)


def _label(sheet: Sheet, answer: Answer) -> None:
    if answer["complete"]:
        sheet.line((relations_line(answer), DIM))
        return
    sheet.line((relations_line(answer), RED if answer["graph_freshness"] == "failed" else YELLOW))
    sheet.line("This answer may miss changes in:")
    sheet.listing(answer["pending_files"], lambda path: [(path, CYAN)], answer["pending_file_count"], sheet.side_rows)
    sheet.line(answer.get("recovery_hint") or "Ask again in a moment, or require a fresh answer.")


def _nothing_found(sheet: Sheet, answer: Answer, sentence: str) -> None:
    if "missing_paths" not in answer:
        sheet.line(sentence)


def _impact(sheet: Sheet, answer: Answer) -> None:
    if answer["symbol_count"]:
        _summary(sheet, answer)
    else:
        _risk(sheet, answer)
    _unresolved(sheet, answer)
    sheet.section("symbols", answer["symbols"], _kind_row, total=answer["symbol_count"])
    _reach(sheet, answer)


def _unresolved(sheet: Sheet, answer: Answer) -> None:
    unresolved = answer["unresolved"]
    shown = unresolved[: sheet.side_rows]
    for miss in shown:
        candidates = miss["candidates"]
        advice = "name one of these:" if candidates else "look for it with `graphd find`"
        sheet.heading(f"unresolved: {miss['id']} is not the id or the name of one symbol; {advice}", YELLOW)
        sheet.listing(candidates, lambda candidate: [candidate], len(candidates), sheet.side_rows)
    if len(unresolved) > len(shown):
        sheet.line((f"… {len(unresolved) - len(shown):,} more unresolved ids not shown", DIM))


def _changes(sheet: Sheet, answer: Answer) -> None:
    if not answer["changed_files"]:
        _nothing_found(sheet, answer, "No changes.")
        return
    _summary(sheet, answer)
    sheet.section(
        "broken callers",
        answer["broken"],
        lambda use: symbol_row(use, breakage(use)),
        total=answer["broken_count"],
        most=None,
        style=RED,
    )
    sheet.section(
        "changed symbols",
        answer["changed_symbols"],
        lambda symbol: symbol_row(symbol, change_of(symbol)),
        total=answer["changed_symbol_count"],
        most=None,
    )
    unindexed = set(answer["unindexed_files"])

    def file_row(change: Answer) -> list[Span]:
        note = change["change_kind"] + (f" from {change['previous_path']}" if change.get("previous_path") else "")
        return [(change["path"], CYAN), (f"  {note}{', not in the graph' * (change['path'] in unindexed)}", DIM)]

    sheet.section("changed files", answer["file_changes"], file_row)
    _reach(sheet, answer)
    sheet.section("tests to run", answer.get("tests", []), _test_row, total=answer.get("test_count"))
    sheet.section("reached by no test", answer.get("untested", []))
    sheet.section("dead code", answer.get("dead_code", []), _kind_row)


def _risk(sheet: Sheet, answer: Answer) -> None:
    sheet.line("risk: ", (answer["risk"], RISK_STYLES.get(answer["risk"], YELLOW)), f" - {answer['risk_reason']}")


def _summary(sheet: Sheet, answer: Answer) -> None:
    _risk(sheet, answer)
    sheet.line("affected: ", (affected_summary(answer), BOLD))


def _reach(sheet: Sheet, answer: Answer) -> None:
    draw_dependents(sheet, answer)
    sites = [{**site, "callee": name["name"]} for name in answer["possible"] for site in name["sites"]]
    sheet.section(
        "possible callers, on receivers of unknown type",
        sites,
        lambda site: symbol_row(site, f".{site['callee']}"),
        total=sum(name["total"] for name in answer["possible"]),
        most=MINOR_ROWS,
    )
    sheet.section("imported by", answer["importers"], total=answer["importer_count"], most=MINOR_ROWS)
    sheet.section("test files", answer["test_files"])
    sheet.section("syntax errors, so uses may be missing", answer["syntax_errors"], style=YELLOW)


def _kind_row(symbol: Answer) -> list[Span]:
    return symbol_row(symbol, symbol["kind"])


def _test_row(test: Answer) -> list[Span]:
    return symbol_row(test, test["reason"])


def _tests(sheet: Sheet, answer: Answer) -> None:
    for miss in answer["unresolved"][: sheet.side_rows]:
        sheet.section(f"{miss['id']} did not resolve; candidates", miss["candidates"] or ["none"], style=YELLOW)
    if not answer["total"]:
        _nothing_found(sheet, answer, "No test is known to reach this.")
    sheet.section("tests, likeliest first", answer["tests"], _test_row, total=answer["total"], most=None)
    sheet.section("changed files not in the graph, so no test was chosen for them", answer.get("unindexed_files", []))
    commands = answer["commands"]
    if all(len(command) <= MAX_SPAN_CHARACTERS for command in commands):
        sheet.section("commands that run them", commands, lambda command: [command])
    else:  # half a command is worse than none
        sheet.heading("`graphd tests --command` prints the commands that run them, as does any other format.", DIM)


def _found(sheet: Sheet, answer: Answer) -> None:
    if not answer["total"]:
        sheet.line("No symbol matches.")
    sheet.section(
        "symbols",
        answer["symbols"],
        lambda symbol: [(symbol["id"], CYAN), (f"  {symbol['kind']}, line {symbol['start_line']}", DIM)],
        total=answer["total"],
        most=None,
    )


def _dead_code(sheet: Sheet, answer: Answer) -> None:
    if not answer["total"]:
        _nothing_found(sheet, answer, "No dead code found.")
    sheet.section("dead code", answer["dead_code"], _kind_row, total=answer["total"], most=None)
    sheet.section("undecided, because a lagging file may use them", answer["pending_unknown"])


def _export(sheet: Sheet, answer: Answer) -> None:
    sheet.line("This is a sample; the formats json, toon and gcx hold the whole graph.")
    sheet.section("symbols", answer["symbols"], _kind_row, most=None)
    sheet.section(
        "edges",
        answer["edges"],
        lambda edge: [edge["source"], (f" {edge['kind']} ", DIM), edge["target"], (f"  line {edge['line']}", DIM)],
        most=None,
    )


def _sites(sheet: Sheet, answer: Answer) -> None:
    def row(site: Answer) -> list[Span]:
        where = f"{place(site)}:{site['column']}"
        return [(where, CYAN), " ", dotted_name(site["source"]), (f" {site['edge']} ", DIM), site["target"]]

    if not answer["total"] and not answer["unresolved"]:
        sheet.line("No uses.")
    _unresolved(sheet, answer)
    sheet.section("uses", answer["sites"], row, total=answer["total"], most=None)


def _counts(sheet: Sheet, answer: Answer) -> None:
    sheet.line(
        f"affected: {counted(answer['total_affected'], 'symbol')} ({answer['dependent_count']:,} direct, "
        f"{counted(answer['test_count'], 'test')}), {counted(answer['possible_count'], 'possible call')}"
    )
    _unresolved(sheet, answer)


def _located_symbols(sheet: Sheet, answer: Answer) -> None:
    if not answer["symbols"]:
        sheet.line("The graph has no symbol there.")
    sheet.section("symbols", answer["symbols"], _kind_row, most=None)
    if enclosing := answer.get("enclosing"):
        sheet.line("inside: ", *_kind_row(enclosing))


def _status(sheet: Sheet, answer: Answer) -> None:
    if "pid" not in answer:
        sheet.line(f"No daemon is running for {answer['root']}. Any query starts one, as does `graphd start`.")
        return
    settled = "indexed, with failures" if answer["failed"] else "up to date"
    state = "paused" if answer["paused"] else settled if answer["indexed"] and not answer["pending"] else "indexing"
    counts = f"{counted(answer['files'], 'file')}, {answer['pending']:,} pending, {len(answer['failed']):,} failed"
    sheet.line(f"graphd {answer['version']}: ", (state, GREEN if state == "up to date" else YELLOW), f" ({counts})")
    for name in ("root", "pid", "socket", "watcher", "generation", "cache_problem"):
        if answer.get(name) is not None:
            sheet.line((f"{name.replace('_', ' ') + ':':<11} ", DIM), str(answer[name]))
    for title, name in (("failed files", "failed"), ("broken manifests", "problems")):
        sheet.section(title, answer[name], lambda file: [(file["path"], CYAN), "  ", file["error"]], style=RED)


def _receipt_row(receipt: Answer) -> list[Span]:
    error = f": {receipt['error']}" if receipt.get("error") else ""
    return [(receipt["path"], CYAN), f"  {receipt['state']}{error}", (f"  receipt {receipt['id']}", DIM)]


def _reindexed(sheet: Sheet, answer: Answer) -> None:
    receipts = answer["receipts"]
    sheet.line(f"Queued {counted(len(receipts), 'file')}.")
    sheet.listing(receipts, _receipt_row, len(receipts), sheet.side_rows)


def _builds(sheet: Sheet, answer: Answer) -> None:
    builds = answer["builds"]
    if not builds:
        sheet.line("No builds are declared. Add a [[build]] table to graphd.toml.")
    shown = builds[: sheet.rows]
    for build in shown:
        due = build["state"] in ("stale", "missing")
        advice = f"  rebuild with: {build['command']}" if due else ""
        sheet.line((build["name"], BOLD), ": ", (build["state"], YELLOW if due else GREEN), advice)
        reasons = [f"newer source: {path}" for path in build["newer_sources"]]
        reasons += [f"orphan: {path}" for path in build["orphans"]]
        sheet.listing(reasons, lambda reason: [reason], len(reasons), sheet.side_rows)
    if len(builds) > len(shown):
        sheet.line((f"… {len(builds) - len(shown):,} more builds not shown", DIM))


def _fields(sheet: Sheet, answer: Answer) -> None:
    for name, value in answer.items():
        sheet.line(f"{name}: {value}")


VIEWS: dict[str, Callable[[Sheet, Answer], None]] = {
    "explain_change_impact": _impact,
    "detect_changes": _changes,
    "affected_tests": _tests,
    "find_symbols": _found,
    "dead_code": _dead_code,
    "export_graph": _export,
    "references": _sites,
    "dependencies": _sites,
    "count_impact": _counts,
    "symbol_at": _located_symbols,
    "file_symbols": _located_symbols,
    "status": _status,
    "reindex": _reindexed,
    "receipt_status": lambda sheet, receipt: sheet.line(*_receipt_row(receipt)),
    "check_builds": _builds,
}
