"""The `markdown` format: a `detect_changes` answer as a report for a pull request."""

import re
from collections.abc import Sequence

from graphd.protocol.methods.impact import Changes
from graphd.protocol.records import SymbolRecord, Use
from graphd.render.mermaid import draw_diagram
from graphd.render.words import (
    MISSING_PATHS,
    affected_summary,
    breakage,
    change_of,
    clip,
    counted,
    dotted_name,
    place,
    printable,
    relations_line,
)

# With these, a report fits in a GitHub comment (65,536 characters).
MAX_ROWS = 20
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
    changed = answer["changed_symbols"]
    changed_count = answer["changed_symbol_count"]
    diagram, left_out = draw_diagram(answer)
    blocks = [
        f"## Change risk: {answer['risk']}",
        _prose(answer["risk_reason"]),
        f"Changed: {counted(changed_count, 'symbol')} in {counted(len(answer['changed_files']), 'file')}. "
        f"Affected: {affected_summary(answer)}.",
        *_section(
            "Broken callers",
            [f"{_symbol(use)} {breakage(use, _code)}" for use in answer["broken"]],
            answer["broken_count"],
        ),
        *_section("Changed symbols", [f"{_symbol(symbol)}: {change_of(symbol)}" for symbol in changed], changed_count),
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
    shown = list(rows[:MAX_ROWS])
    if total > len(shown):
        shown.append(f"and {total - len(shown):,} more")
    return [f"### {title} ({total:,})", "\n".join(f"- {row}" for row in shown)] if total else []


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
    """A sentence from the daemon, which may quote names. A word that is not plain becomes a code span."""
    words = clip(printable(text), 3 * MAX_NAME_CHARACTERS).split()
    return " ".join(map(_word, words))


def _word(word: str) -> str:
    if re.fullmatch(r"\(?[^\W_]+([-,'][^\W_]+)*\)?[.,;:]?", word):
        return word
    return _code(word[:-1]) + "," if len(word) > 1 and word.endswith(",") else _code(word)
