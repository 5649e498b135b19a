"""The text of the queries about what a change affects."""

from graphd.protocol.methods.impact import Affected, AffectedTests, Changes, FileChangeRecord, Impact, TestRecord
from graphd.render.sheet import (
    BOLD,
    CYAN,
    DIM,
    GREEN,
    MAX_SPAN_CHARACTERS,
    RED,
    YELLOW,
    Sheet,
    Span,
    path_row,
    plain_row,
    symbol_row,
)
from graphd.render.tree import draw_dependents
from graphd.render.views.shared import draw_nothing_found, draw_unresolved, kind_row
from graphd.render.words import affected_summary, breakage, change_of, counted

RISK_STYLES = {"NONE": GREEN, "LOW": GREEN, "HIGH": RED, "CRITICAL": RED}
MINOR_ROWS = 5


def draw_impact(sheet: Sheet, answer: Impact) -> None:
    if answer["symbol_count"]:
        _draw_summary(sheet, answer)
    else:
        _draw_risk(sheet, answer)
    draw_unresolved(sheet, answer["unresolved"])
    sheet.section("symbols", answer["symbols"], kind_row, total=answer["symbol_count"])
    _draw_affected(sheet, answer)


def draw_changes(sheet: Sheet, answer: Changes) -> None:
    if not answer["changed_files"]:
        draw_nothing_found(sheet, answer, "No changes.")
        return
    _draw_summary(sheet, answer)
    sheet.section(
        "broken callers",
        answer["broken"],
        lambda use: symbol_row(use, breakage(use)),
        total=answer["broken_count"],
        most=None,
        style=RED,
    )
    sheet.section(
        "suspects",
        answer["suspects"],
        lambda use: symbol_row(use, use["detail"]),
        total=answer["suspect_count"],
        style=YELLOW,
    )
    sheet.section(
        "changed symbols",
        answer["changed_symbols"],
        lambda symbol: symbol_row(symbol, change_of(symbol)),
        total=answer["changed_symbol_count"],
        most=None,
    )
    unindexed = set(answer["unindexed_files"])
    sheet.section("changed files", answer["file_changes"], lambda change: _file_row(change, unindexed))
    _draw_affected(sheet, answer)
    sheet.section("tests to run", answer.get("tests", []), _test_row, total=answer.get("test_count"))
    sheet.section("reached by no test", answer.get("untested", []), path_row)
    sheet.section("dead code", answer.get("dead_code", []), kind_row)


def draw_tests(sheet: Sheet, answer: AffectedTests) -> None:
    for miss in answer["unresolved"][: sheet.side_rows]:
        candidates = miss["candidates"] or ["none"]
        sheet.section(f"{miss['id']} did not resolve; candidates", candidates, path_row, style=YELLOW)
    if not answer["total"]:
        draw_nothing_found(sheet, answer, "No test is known to reach this.")
    sheet.section("tests, likeliest first", answer["tests"], _test_row, total=answer["total"], most=None)
    unindexed = answer.get("unindexed_files", [])
    sheet.section("changed files not in the graph, so no test was chosen for them", unindexed, path_row)
    commands = answer["commands"]
    if all(len(command) <= MAX_SPAN_CHARACTERS for command in commands):
        sheet.section("commands that run them", commands, plain_row)
    else:  # the sheet would cut it, and half a command is worse than none
        sheet.heading("`graphd tests --command` prints the commands that run them, as does any other format.", DIM)


def _draw_risk(sheet: Sheet, answer: Affected) -> None:
    sheet.line("risk: ", (answer["risk"], RISK_STYLES.get(answer["risk"], YELLOW)), f" - {answer['risk_reason']}")


def _draw_summary(sheet: Sheet, answer: Affected) -> None:
    _draw_risk(sheet, answer)
    sheet.line("affected: ", (affected_summary(answer), BOLD))


def _draw_affected(sheet: Sheet, answer: Affected) -> None:
    draw_dependents(sheet, answer)
    sheet.section(
        "possible callers, on receivers of unknown type",
        [symbol_row(site, f".{calls['name']}") for calls in answer["possible"] for site in calls["sites"]],
        lambda row: row,
        total=sum(calls["total"] for calls in answer["possible"]),
        most=MINOR_ROWS,
    )
    _draw_mentions(sheet, answer)
    sheet.section("imported by", answer["importers"], path_row, total=answer["importer_count"], most=MINOR_ROWS)
    sheet.section("test files", answer["test_files"], path_row)
    problems = [f"{problem['file_path']}: {problem['error']}" for problem in answer["problems"]]
    sheet.section("could not be read, so uses may be missing", problems, plain_row, style=YELLOW)
    sheet.section("syntax errors, so uses may be missing", answer["syntax_errors"], path_row, style=YELLOW)


def _draw_mentions(sheet: Sheet, answer: Affected) -> None:
    sites = [site for group in answer["mentions"] for site in group["sites"]]
    if not sites:
        return
    counts = [f"{group['name']} in {counted(group['file_count'], 'file')}" for group in answer["mentions"]]
    sheet.heading(f"mentions, likeliest first ({', '.join(counts[:MINOR_ROWS])}{', …' * (len(counts) > MINOR_ROWS)}):")
    most = None if sheet.rows is None else min(sheet.rows, MINOR_ROWS)
    sheet.listing(
        sites,
        lambda site: [(f"{site['file_path']}:{site['line']}", CYAN), (f"  {site['text']}", DIM)],
        len(sites),
        most,
    )


def _file_row(change: FileChangeRecord, unindexed: set[str]) -> list[Span]:
    note = change["change_kind"]
    if previous_path := change.get("previous_path"):
        note += f" from {previous_path}"
    if change["path"] in unindexed:
        note += ", not in the graph"
    return [(change["path"], CYAN), (f"  {note}", DIM)]


def _test_row(test: TestRecord) -> list[Span]:
    return symbol_row(test, test["reason"])
