"""The `markdown` format: a `detect_changes` answer as a report for a pull request."""

import re
from collections.abc import Sequence
from itertools import accumulate

from graphd.protocol.methods.impact import BrokenUse, ChangedSymbol, Changes
from graphd.protocol.records import SymbolRecord, Use
from graphd.render.mermaid import draw_diagram
from graphd.render.words import (
    MISSING_PATHS,
    affected_summary,
    by_detail,
    change_of,
    clip,
    counted,
    dotted_name,
    exposures,
    has_new_header,
    mention_counts,
    other_mentions,
    place,
    printable,
    relations_line,
    told_changes,
)

# With these, a report fits in a GitHub comment (65,536 characters).
MAX_ROWS = 20
MAX_MINOR_ROWS = 5
MAX_SECTION_CHARACTERS = 5500
MAX_NAME_CHARACTERS = 160


def render_markdown(answer: Changes) -> str:
    blocks = [relations_line(answer)]
    if not answer["complete"]:
        blocks.append("**This report may miss changes.** " + _prose(answer.get("recovery_hint") or "Run it again."))
        blocks += _section("Lagging files", _codes(answer["pending_files"]), answer["pending_file_count"])
    missing = _section(MISSING_PATHS.capitalize(), _codes(answer.get("missing_paths", ())))
    blocks += [*missing, *_report(answer)] if answer["changed_files"] else missing or ["No changes."]
    return "\n\n".join(blocks) + "\n"


def _report(answer: Changes) -> list[str]:
    changed, changed_count = told_changes(answer)
    diagram, left_out = draw_diagram(answer)
    blocks = [
        f"## Change risk: {answer['risk']}",
        _prose(answer["risk_reason"]),
        f"Changed: {counted(changed_count, 'symbol')} in {counted(len(answer['changed_files']), 'file')}. "
        f"Affected: {affected_summary(answer)}.",
        *_faults("Broken uses", answer["broken"], answer["broken_count"]),
        *_faults("Suspects", answer["suspects"], answer["suspect_count"]),
        *_section("Changed symbols", [_change(symbol) for symbol in changed], changed_count),
        *_unresolved(answer),
        *_section(
            "Tests to run",
            [f"{_code(test['run'])}: {_prose(test['reason'])}" for test in answer["tests"]],
            answer["test_count"],
        ),
        *_section("Changed symbols that no test reaches", _codes(answer["untested"])),
        *_section("Changed files that the graph does not hold", _codes(answer["unindexed_files"])),
        *_section("Files with syntax errors", _codes(answer["syntax_errors"])),
    ]
    if diagram:
        omitted = f" Left out: {counted(left_out, 'symbol')}." if left_out else ""
        legend = f"An arrow leads from a symbol to what depends on it. Yellow is changed, red is broken.{omitted}"
        blocks += ["### Dependents", f"```mermaid\n{diagram}\n```", legend]
    return blocks


def _section(title: str, rows: Sequence[str], total: int | None = None) -> list[str]:
    total = total or len(rows)
    shown = list(rows[: _fitting(rows)])
    if total > len(shown):
        shown.append(f"and {total - len(shown):,} more")
    return [f"### {title} ({total:,})", "\n".join(f"- {row}" for row in shown)] if total else []


def _fitting(rows: Sequence[str]) -> int:
    """How many of the rows a section has room for."""
    return sum(length <= MAX_SECTION_CHARACTERS for length in accumulate(map(len, rows[:MAX_ROWS])))


def _faults(title: str, uses: Sequence[BrokenUse], total: int) -> list[str]:
    """Each detail once, above the uses that share it."""
    shown = _fitting([_prose(use["detail"]) + _quoted(use) for use in uses[:MAX_ROWS]])
    rows = []
    for detail, alike in by_detail(uses[:shown]).items():
        rows += [f"- {_prose(detail)}", *(f"  - {_quoted(use)}" for use in alike)]
    if total > shown:
        rows.append(f"- and {total - shown:,} more")
    return [f"### {title} ({total:,})", "\n".join(rows)] if total else []


def _quoted(use: BrokenUse) -> str:
    where = _symbol(use) if "::" in use["id"] else _code(place(use))
    return f"{where}: {_code(use['text'])}"


def _change(symbol: ChangedSymbol) -> str:
    row = f"{_symbol(symbol)}: {change_of(symbol, _code)}"
    if has_new_header(symbol):
        row += f"; was {_code(symbol['previous_signature'])}, now {_code(symbol['signature'])}"
    return row


def _unresolved(answer: Changes) -> list[str]:
    """What may depend on the change without an edge to show for it."""
    exposed = [f"- {names}: {_prose(how)}" for how, names in exposures(answer, _code).items()][:MAX_MINOR_ROWS]
    problems = [f"{_code(problem['file_path'])}: {_prose(problem['error'])}" for problem in answer["problems"]]
    blocks = _section("Files that could not be read", problems[:MAX_MINOR_ROWS], len(problems))
    if exposed:
        blocks += [f"### Exposed to code outside the repository ({answer['exposed_count']:,})", "\n".join(exposed)]
    if sites := other_mentions(answer, answer["suspects"])[:MAX_MINOR_ROWS]:
        rows = "\n".join(f"- {_code(place(site))}: {_code(site['text'])}" for site in sites)
        blocks += ["### Mentions", f"{mention_counts(answer, _code)}. The likeliest:", rows]
    return blocks


def _symbol(record: Use | SymbolRecord) -> str:
    return f"{_code(dotted_name(record['id']))} at {_code(place(record))}"


def _codes(names: Sequence[str]) -> list[str]:
    return [_code(name) for name in names]


def _code(text: str) -> str:
    """A code span, inside which nothing is markup, a link or a mention."""
    text = clip(printable(text), MAX_NAME_CHARACTERS)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or text != text.strip() else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _prose(text: str) -> str:
    """A sentence from the daemon, which may quote names. Those, and any word that is not plain, become code spans."""
    words = re.findall(r"`[^`]+`[.,;:]?(?!\S)|\S+", clip(printable(text), 3 * MAX_NAME_CHARACTERS))
    return " ".join(map(_word, words))


def _word(word: str) -> str:
    if re.fullmatch(r"\(?[^\W_]+([-,'][^\W_]+)*\)?[.,;:]?", word):
        return word
    if quoted := re.fullmatch(r"`([^`]+)`([.,;:]?)", word):
        return _code(quoted[1]) + quoted[2]
    return _code(word[:-1]) + "," if len(word) > 1 and word.endswith(",") else _code(word)
