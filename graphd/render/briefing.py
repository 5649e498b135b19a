"""A hook's briefing: the few lines of a `detect_changes` answer that an agent can act on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graphd.render.words import (
    affected_summary,
    breakage,
    change_of,
    clip,
    dotted_name,
    place,
    printable,
    relations_line,
    short_name,
)

if TYPE_CHECKING:  # the hook has no time to load the declarations
    from graphd.protocol.methods.impact import Changes
    from graphd.protocol.records import Use

# With these, the longest briefing stays under the 10,000 characters that Claude Code accepts.
MAX_ITEMS = 8
MAX_ITEM_CHARACTERS = 155


def render_briefing(answer: Changes) -> str:
    """Empty when there is nothing to say."""
    if not answer["changed_files"]:
        return ""
    if not answer["complete"]:
        lines = [relations_line(answer), *_inline("changed files", answer["changed_files"])]
        if hint := answer.get("recovery_hint"):
            lines.append(clip(printable(hint), 4 * MAX_ITEM_CHARACTERS))
        return "\n".join(lines)

    changed = _inline(
        "changed",
        [f"{symbol['id']} ({change_of(symbol)})" for symbol in answer["changed_symbols"]],
        answer["changed_symbol_count"],
    )
    if "by_depth" not in answer:
        advice = "dependents: not traced in time; `graphd changes` lists them, with broken callers and tests"
        return "\n".join([relations_line(answer), *changed, advice]) if changed else ""

    unknown = set(answer.get("pending_unknown", ()))
    broken = answer["broken"]
    named = {use["id"] for use in broken[:MAX_ITEMS]}
    reached = [entry for tier in answer["by_depth"].values() for entry in tier]
    dependents = [entry for entry in reached if entry["id"] not in named]
    findings = [
        *_block(
            "broken callers, to fix first",
            [f"{_located(use)} {breakage(use)}" for use in broken],
            answer["broken_count"],
        ),
        *_inline("syntax errors", [path for path in answer["syntax_errors"] if path in answer["changed_files"]]),
        *changed,
        *_block(
            f"dependents: {affected_summary(answer)}, risk {answer['risk']}",
            [f"{_located(entry)} -> {short_name(entry['via'])}" for entry in dependents],
            answer["total_affected"] - (len(reached) - len(dependents)),
        ),
        *_inline(
            "possible callers, on receivers of unknown type",
            [place(site) for calls in answer["possible"] for site in calls["sites"]],
            sum(calls["total"] for calls in answer["possible"]),
        ),
        *_inline("tests to run", answer["test_files"]),
        *_inline("dead code", [symbol["id"] for symbol in answer.get("dead_code", ()) if symbol["id"] not in unknown]),
    ]
    return "\n".join([relations_line(answer), *findings]) if findings else ""


def render_stall(written: Sequence[str]) -> str:
    """For when the daemon gave no answer in time. `written` is oldest first."""
    if not written:
        return ""
    lines = [f"relations: pending ({len(written)} files)"]
    return "\n".join(lines + _inline("graphd could not check these edits in time", written[::-1]))


def _located(use: Use) -> str:
    return f"{place(use)} {dotted_name(use['id'])}"


def _shown(items: Sequence[str], total: int | None) -> list[str]:
    shown = [clip(printable(item), MAX_ITEM_CHARACTERS) for item in items[:MAX_ITEMS]]
    left_out = (total or len(items)) - len(shown)
    return [*shown, f"and {left_out:,} more"] if left_out > 0 else shown


def _inline(title: str, items: Sequence[str], total: int | None = None) -> list[str]:
    return [f"{title}: {', '.join(_shown(items, total))}"] if items else []


def _block(title: str, items: Sequence[str], total: int) -> list[str]:
    return [title, *(f"  {item}" for item in _shown(items, total))] if items else []
