"""The text of the queries about what a change affects."""

from collections.abc import Sequence

from graphd.protocol.methods.impact import (
    Affected,
    AffectedTests,
    BrokenUse,
    Changes,
    FileChangeRecord,
    Impact,
    MentionSite,
    TestRecord,
)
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
from graphd.render.words import (
    affected_summary,
    by_detail,
    change_of,
    command_gaps,
    dotted_name,
    exposures,
    has_new_header,
    mention_counts,
    other_mentions,
    other_possible_uses,
    place,
    told_changes,
)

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
    sheet.section("tests to run", answer.get("tests", []), _test_row, total=answer.get("test_count"))


def draw_changes(sheet: Sheet, answer: Changes) -> None:
    if not answer["changed_files"]:
        draw_nothing_found(sheet, answer, "No changes.")
        sheet.section(
            "other worktrees with changes; ask with their root", answer.get("changed_worktrees", []), path_row
        )
        return
    _draw_summary(sheet, answer)
    _draw_faults(sheet, "broken uses", answer["broken"][: sheet.rows], answer["broken_count"], RED)
    _draw_faults(sheet, "suspects", answer["suspects"][: sheet.side_rows], answer["suspect_count"], YELLOW)
    _draw_changed_symbols(sheet, answer)
    unindexed = set(answer["unindexed_files"])
    sheet.section("changed files", answer["file_changes"], lambda change: _file_row(change, unindexed))
    _draw_affected(sheet, answer, [*answer["broken"], *answer["suspects"]])
    sheet.section("tests to run", answer.get("tests", []), _test_row, total=answer.get("test_count"))
    sheet.section("reached by no test", answer.get("untested", []), path_row)
    sheet.section("dead code", answer.get("dead_code", []), kind_row)


def draw_tests(sheet: Sheet, answer: AffectedTests) -> None:
    for miss in answer["unresolved"][: sheet.side_rows]:
        if "reason" in miss:
            draw_unresolved(sheet, [miss])
            continue
        candidates = miss["candidates"] or ["none"]
        sheet.section(f"{miss['id']} did not resolve; candidates", candidates, path_row, style=YELLOW)
    if not answer["total"]:
        draw_nothing_found(sheet, answer, "No test is known to reach this.")
    sheet.section("tests, likeliest first", answer["tests"], _test_row, total=answer["total"], most=None)
    unindexed = answer.get("unindexed_files", [])
    sheet.section("changed files not in the graph, so their tests may be missing", unindexed, path_row)
    commands = answer["commands"]
    if all(len(command) <= MAX_SPAN_CHARACTERS for command in commands):
        sheet.section("commands that run them", commands, plain_row)
    else:  # the sheet would cut it, and half a command is worse than none
        sheet.heading("`graphd tests --command` prints the commands that run them, as does any other format.", DIM)
    sheet.section("not run by any command", command_gaps(answer), plain_row, style=YELLOW)


def _draw_risk(sheet: Sheet, answer: Affected) -> None:
    sheet.line("risk: ", (answer["risk"], RISK_STYLES.get(answer["risk"], YELLOW)), f" - {answer['risk_reason']}")


def _draw_summary(sheet: Sheet, answer: Affected) -> None:
    _draw_risk(sheet, answer)
    sheet.line("affected: ", (affected_summary(answer), BOLD))


def _draw_faults(sheet: Sheet, title: str, shown: list[BrokenUse], total: int, style: str) -> None:
    if not total:
        return
    sheet.heading(f"{title} ({total:,}):", style)
    for detail, uses in by_detail(shown).items():
        sheet.line("  ", detail)
        for use in uses:
            sheet.line("    ", *_quoted_row(use, f" {dotted_name(use['id'])}" if "::" in use["id"] else ""))
    sheet.left_out(total - len(shown))


def _draw_changed_symbols(sheet: Sheet, answer: Changes) -> None:
    symbols, total = told_changes(answer)
    if not total:
        return
    sheet.heading(f"changed symbols ({total:,}):")
    shown = symbols[: sheet.rows]
    for symbol in shown:
        if symbol["kind"] == "file" and symbol["change"] != "modified":
            sheet.line("  ", (symbol["id"], CYAN), (f"  {change_of(symbol)}", DIM))
        else:
            sheet.line("  ", *symbol_row(symbol, change_of(symbol)))
        if has_new_header(symbol):
            sheet.line(("    was: ", DIM), symbol["previous_signature"])
            sheet.line(("    now: ", DIM), symbol["signature"])
    sheet.left_out(total - len(shown))


def _draw_affected(sheet: Sheet, answer: Affected, faults: Sequence[BrokenUse] = ()) -> None:
    """`faults` have been told, and are not repeated as possible uses or mentions."""
    draw_dependents(sheet, answer)
    possible, total = other_possible_uses(answer, faults)
    rows = [symbol_row(site, f".{name}") for name, site in possible]
    sheet.section("possible uses, on receivers of unknown type", rows, lambda row: row, total=total, most=MINOR_ROWS)
    _draw_mentions(sheet, answer, faults)
    _draw_exposed(sheet, answer)
    sheet.section("imported by", answer["importers"], path_row, total=answer["importer_count"], most=MINOR_ROWS)
    sheet.section("test files", answer["test_files"], path_row)
    problems = [f"{problem['file_path']}: {problem['error']}" for problem in answer["problems"]]
    sheet.section("could not be read, so uses may be missing", problems, plain_row, style=YELLOW)
    sheet.section("syntax errors, so uses may be missing", answer["syntax_errors"], path_row, style=YELLOW)


def _draw_mentions(sheet: Sheet, answer: Affected, faults: Sequence[BrokenUse]) -> None:
    if sites := other_mentions(answer, faults):
        sheet.heading(f"mentions, likeliest first ({mention_counts(answer)}):")
        sheet.listing(sites, _quoted_row, len(sites), None if sheet.rows is None else min(sheet.rows, MINOR_ROWS))


def _draw_exposed(sheet: Sheet, answer: Affected) -> None:
    if not answer["exposed_count"]:
        return
    sheet.heading(f"exposed to code outside the repository ({answer['exposed_count']:,}):")
    if sheet.rows is None:
        rows = [f"{entry['how']}: {entry['id']}" for entry in answer["exposed"]]
    else:
        rows = [f"{how}: {names}" for how, names in exposures(answer).items()]
    sheet.listing(rows, plain_row, len(rows), sheet.rows and min(sheet.rows, MINOR_ROWS))


def _quoted_row(site: BrokenUse | MentionSite, holder: str = "") -> list[Span]:
    return [(place(site), CYAN), holder, (f"  {site['text']}", DIM)]


def _file_row(change: FileChangeRecord, unindexed: set[str]) -> list[Span]:
    note = change["change_kind"]
    if previous_path := change.get("previous_path"):
        note += f" from {previous_path}"
    if change["path"] in unindexed:
        note += ", not in the graph"
    return [(change["path"], CYAN), (f"  {note}", DIM)]


def _test_row(test: TestRecord) -> list[Span]:
    return symbol_row(test, test["reason"])
