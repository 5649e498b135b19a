"""The page's lists. They are whole in the markup, so that they can be read where scripts are blocked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from graphd.protocol.methods.impact import Affected, BrokenUse, ChangedSymbol, Changes, FileChangeRecord, Impact
from graphd.render.page.markup import Html, joined, prose, source_line, tag
from graphd.render.words import (
    affected_summary,
    by_detail,
    change_of,
    dotted_name,
    first_of,
    has_new_header,
    mention_counts,
    other_mentions,
    other_possible_uses,
    place,
    short_name,
    told_changes,
)


class Section(NamedTuple):
    key: str
    title: str
    total: int
    body: Html
    """Empty if the section has nothing to say."""
    hint: str = ""
    tone: str = "plain"
    is_minor: bool = False
    """Whether the table of contents does without it."""


def broken(answer: Changes) -> Section:
    total = answer["broken_count"]
    hint = "A compiler or a run would now reject these."
    return Section("broken", "Broken uses", total, _faults(answer["broken"], total), hint, "bad")


def suspects(answer: Changes) -> Section:
    total = answer["suspect_count"]
    hint = "These probably meant something that has changed. Check them."
    return Section("suspects", "Suspects", total, _faults(answer["suspects"], total), hint, "warn")


def _faults(uses: Sequence[BrokenUse], total: int) -> Html:
    groups = [
        tag("li.group", tag("h3", prose(detail)), _rows(map(_fault, alike)))
        for detail, alike in by_detail(uses).items()
    ]
    return _listing(groups, total - len(uses))


def _fault(use: BrokenUse) -> Html:
    name = dotted_name(use["target"]).rpartition(".")[2]
    return _row(_place(use["file_path"], use["line"]), source_line(use["text"], name))


def dependents(answer: Affected) -> Section:
    """The script draws the graph in it."""
    total = answer["total_affected"]
    if not total:
        body = tag("p.empty", "No dependent is known.")
    elif "by_depth" not in answer:
        body = tag("p.empty", f"{affected_summary(answer)}. Leave out --summary-only to draw them.")
    else:
        hint = "Choose a symbol for its source line and its path back. Arrow keys move, Enter chooses."
        hide_tests = tag("label", tag("input", type="checkbox", id="hide-tests"), " Hide tests")
        body = joined(
            tag("div.tools", tag("p.hint", hint), hide_tests),
            tag("div", tag("p.empty", f"{affected_summary(answer)}. The graph needs JavaScript."), id="graph"),
            tag("aside", id="trail", hidden="", aria_label="Path back", aria_live="polite"),
        )
    return Section("dependents", "Dependents", total, body)


def tests(answer: Changes | Impact) -> Section:
    listed, total = answer.get("tests", []), answer.get("test_count", 0)
    commands = [
        tag("div.command", tag("pre", command, tabindex=0), tag("button", "Copy", data_command=number, hidden=""))
        for number, command in enumerate(answer.get("commands", ()))
    ]
    without: dict[str, list[str]] = {}
    for test in answer.get("without_command", ()):
        without.setdefault(test["reason"], []).append(test["id"])
    gaps = [tag("p.notice", f"No command for {first_of(ids, 'test')}: {why}") for why, ids in without.items()]
    rows = [_row(_place(test["file_path"], test["start_line"]), _named(test["id"], test["reason"])) for test in listed]
    hint = "Likeliest first. Run the commands in the project's root."
    if total > len(listed):
        hint = f"The likeliest {len(listed):,}. Run the commands in the project's root. "
        hint += f"`graphd tests --command --limit {total}`, for the same ids or diff, gives them all."
    body = joined(*commands, *gaps, _listing(rows)) if total else tag("p.empty", "No test is known to reach this.")
    return Section("tests", "Tests to run", total, body, hint if total else "")


def untested(answer: Changes) -> Section:
    ids = answer.get("untested", [])
    rows = [_row(_place(symbol_id.partition("::")[0]), _named(symbol_id)) for symbol_id in ids]
    return Section("untested", "Reached by no test", len(ids), _listing(rows), tone="warn")


def changed_symbols(answer: Changes) -> Section:
    symbols, total = told_changes(answer)
    return Section("changed", "Changed symbols", total, _listing(map(_change, symbols), total - len(symbols)))


def _change(symbol: ChangedSymbol) -> Html:
    parts = [_named(symbol["id"], change_of(symbol))]
    if has_new_header(symbol):
        parts += [tag("del", symbol["previous_signature"]), tag("ins", symbol["signature"])]
    return _row(_place(symbol["file_path"], symbol["start_line"]), *parts)


def changed_files(answer: Changes) -> Section:
    files = answer["file_changes"]
    return Section("files", "Changed files", len(files), _listing(map(_file, files)), is_minor=True)


def _file(change: FileChangeRecord) -> Html:
    origin = f" from {change['previous_path']}" if "previous_path" in change else ""
    return _row(_place(change["path"]), tag("span.note", change["change_kind"] + origin))


def asked_about(answer: Impact) -> Section:
    symbols, total = answer["symbols"], answer["symbol_count"]
    rows = [_row(_place(one["file_path"], one["start_line"]), _named(one["id"], one["kind"])) for one in symbols]
    return Section("symbols", "Asked about", total, _listing(rows, total - len(rows)))


def possible_uses(answer: Affected, faults: Sequence[BrokenUse] = ()) -> Section:
    sites, total = other_possible_uses(answer, faults)
    rows = [_row(_place(site["file_path"], site["line"]), _named(site["id"], f"uses .{name}")) for name, site in sites]
    hint = "The name is used on a receiver of unknown type. These are not followed."
    return Section("possible", "Possible uses", total, _listing(rows, total - len(rows)), hint)


def mentions(answer: Affected, faults: Sequence[BrokenUse] = ()) -> Section:
    names = {place(site): group["name"] for group in answer["mentions"] for site in group["sites"]}
    rows = [
        _row(_place(site["file_path"], site["line"]), source_line(site["text"], names[place(site)]))
        for site in other_mentions(answer, faults)
    ]
    hint = f"In strings, templates, settings and docs, likeliest first: {mention_counts(answer, '`{}`'.format)}"
    return Section("mentions", "Mentions", len(rows), _listing(rows), hint)


def exposed(answer: Affected) -> Section:
    total = answer["exposed_count"]
    rows = [_row(_place(one["id"].partition("::")[0]), _named(one["id"], one["how"])) for one in answer["exposed"]]
    hint = "Code outside the repository can reach these."
    return Section("exposed", "Exposed", total, _listing(rows, total - len(rows)), hint)


def importers(answer: Affected) -> Section:
    total, rows = answer["importer_count"], [_row(_place(path)) for path in answer["importers"]]
    return Section("importers", "Imported by", total, _listing(rows, total - len(rows)), is_minor=True)


def _place(path: str, line: int = 0) -> Html:
    return tag("span.place", f"{path}:{line}" if line else path)


def _named(symbol_id: str, note: str = "") -> Html:
    return joined(tag("code", short_name(symbol_id)), " ", tag("span.note", note))


def _row(where: Html, *what: Html) -> Html:
    return tag("li.row", where, " ", tag("div", *what) if what else "")


def _rows(rows: Iterable[Html]) -> Html:
    return tag("ul.folding", *rows)


def _listing(rows: Iterable[Html], left_out: int = 0) -> Html:
    listed = list(rows)
    cut = tag("p.cut", f"{left_out:,} more cut by --limit.") if left_out > 0 else ""
    return joined(tag("div.card", _rows(listed)) if listed else "", cut)
