"""The text of the methods about the daemon."""

from graphd.protocol.methods.control import Builds, FileProblem, ReceiptRecord, Reindexed, Status
from graphd.render.sheet import BOLD, CYAN, DIM, GREEN, RED, YELLOW, Sheet, Span, plain_row
from graphd.render.words import counted

_UP_TO_DATE = "up to date"


def draw_status(sheet: Sheet, answer: Status) -> None:
    state = _state(answer)
    counts = f"{counted(answer['files'], 'file')}, {answer['pending']:,} pending, {len(answer['failed']):,} failed"
    sheet.line(f"graphd {answer['version']}: ", (state, GREEN if state == _UP_TO_DATE else YELLOW), f" ({counts})")
    for name in ("root", "pid", "socket", "watcher", "generation", "cache_problem"):
        if (value := answer.get(name)) is not None:
            sheet.line((f"{name.replace('_', ' ') + ':':<11} ", DIM), str(value))
    sheet.section("failed files", answer["failed"], _problem_row, style=RED)
    sheet.section("broken manifests", answer["problems"], _problem_row, style=RED)


def draw_receipt(sheet: Sheet, answer: ReceiptRecord) -> None:
    sheet.line(*_receipt_row(answer))


def draw_reindexed(sheet: Sheet, answer: Reindexed) -> None:
    receipts = answer["receipts"]
    sheet.line(f"Queued {counted(len(receipts), 'file')}.")
    sheet.listing(receipts, _receipt_row, len(receipts), sheet.side_rows)


def draw_builds(sheet: Sheet, answer: Builds) -> None:
    builds = answer["builds"]
    if not builds:
        sheet.line("No builds are declared. Add a [[build]] table to graphd.toml.")
    shown = builds[: sheet.rows]
    for build in shown:
        is_due = build["state"] in ("stale", "missing")
        advice = f"  rebuild with: {build['command']}" if is_due else ""
        sheet.line((build["name"], BOLD), ": ", (build["state"], YELLOW if is_due else GREEN), advice)
        reasons = [f"newer source: {path}" for path in build["newer_sources"]]
        reasons += [f"orphan: {path}" for path in build["orphans"]]
        sheet.listing(reasons, plain_row, len(reasons), sheet.side_rows)
    if len(builds) > len(shown):
        sheet.line((f"… {len(builds) - len(shown):,} more builds not shown", DIM))


def _state(status: Status) -> str:
    if status["paused"]:
        return "paused"
    if status["pending"] or not status["indexed"]:
        return "indexing"
    return "indexed, with failures" if status["failed"] else _UP_TO_DATE


def _problem_row(problem: FileProblem) -> list[Span]:
    return [(problem["path"], CYAN), "  ", problem["error"]]


def _receipt_row(receipt: ReceiptRecord) -> list[Span]:
    error = f": {receipt['error']}" if receipt.get("error") else ""
    return [(receipt["path"], CYAN), f"  {receipt['state']}{error}", (f"  receipt {receipt['id']}", DIM)]
