"""A hook's briefing: the few lines of a `detect_changes` answer that an agent can act on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from graphd.render.words import (
    affected_summary,
    by_detail,
    change_of,
    clip,
    dotted_name,
    exposures,
    has_new_header,
    other_mentions,
    other_possible_uses,
    place,
    printable,
    relations_line,
    short_name,
    told_changes,
)

if TYPE_CHECKING:  # the hook has no time to load the declarations
    from graphd.protocol.methods.impact import BrokenUse, ChangedSymbol, Changes
    from graphd.protocol.records import Use

MAX_CHARACTERS = 10_000
"""Claude Code accepts no more."""
ITEM_STEPS = (8, 5, 3, 1)
"""The most entries in a list: the first of these with which the briefing fits."""
MAX_MINOR_ITEMS = 3
MAX_ITEM_CHARACTERS = 155


def render_briefing(answer: Changes) -> str:
    """Empty when there is nothing to say."""
    if not answer["changed_files"]:
        return ""
    drafts = (_draft(answer, _Lists(most)) for most in ITEM_STEPS)
    return next(draft for draft in drafts if len(draft) < MAX_CHARACTERS)


def render_stall(written: Sequence[str]) -> str:
    """For when the daemon gave no answer in time. `written` is oldest first."""
    if not written:
        return ""
    title = "graphd could not check these edits in time, and will brief on them in a later hook"
    unchecked = _Lists(max(ITEM_STEPS)).inline(title, written[::-1])
    return "\n".join([f"relations: pending ({len(written)} files)", *unchecked])


def render_late(briefing: str, unchecked: Sequence[str]) -> str:
    """An earlier hook's briefing. The label was true only then, so it is replaced."""
    label = f"relations: pending ({len(unchecked)} files)" if unchecked else "relations: pending"
    still_owed = _Lists(MAX_MINOR_ITEMS).inline("a later hook will brief on", unchecked[::-1])
    return "\n".join([label, *still_owed, "as of an earlier tool call:", briefing.partition("\n")[2]])


def join_briefings(by_root: Mapping[str, str]) -> str:
    """The root that the agent is in has the empty name. Any other is named, since its paths look the same."""
    parts = []
    for root, briefing in by_root.items():
        named = briefing.replace("\n", f"\nroot: {printable(root)}\n", 1) if root else briefing
        parts.append(clip(named, MAX_CHARACTERS // len(by_root) - 2))
    return "\n\n".join(parts)


class _Lists:
    """Writes lists of at most `most` entries. An empty list takes no line."""

    def __init__(self, most: int) -> None:
        self.most = most

    def inline(self, title: str, items: Sequence[str], total: int | None = None) -> list[str]:
        return [f"{title}: {', '.join(self._shown(items, total))}"] if items else []

    def block(self, title: str, items: Sequence[str], total: int) -> list[str]:
        return [title, *(f"  {item}" for item in self._shown(items, total))] if items else []

    def faults(self, title: str, uses: Sequence[BrokenUse], total: int) -> list[str]:
        shown = uses[: self.most]
        lines = [title] if shown else []
        for detail, alike in by_detail(shown).items():
            lines.append(f"  {_fitted(detail, 2)}")
            lines += [f"    {_fitted(_located(use))}  {_fitted(use['text'])}" for use in alike]
        return lines + ([f"  and {total - len(shown):,} more"] if total > len(shown) else [])

    def _shown(self, items: Sequence[str], total: int | None) -> list[str]:
        shown = [_fitted(item) for item in items[: self.most]]
        left_out = (total or len(items)) - len(shown)
        return [*shown, f"and {left_out:,} more"] if left_out > 0 else shown


def _draft(answer: Changes, lists: _Lists) -> str:
    if not answer["complete"]:
        lines = [relations_line(answer), *lists.inline("changed files", answer["changed_files"])]
        if hint := answer.get("recovery_hint"):
            lines.append(_fitted(hint, 4))
        return "\n".join(lines)

    symbols, total = told_changes(answer)
    changed = lists.inline("changed", [_change(symbol) for symbol in symbols], total)
    if "by_depth" not in answer:
        advice = "dependents: not traced in time; `graphd changes` lists them, with broken uses and tests"
        return "\n".join([relations_line(answer), *changed, advice]) if changed else ""

    unknown = set(answer.get("pending_unknown", ()))
    dead = [symbol["id"] for symbol in answer.get("dead_code", ()) if symbol["id"] not in unknown]
    findings = [
        *lists.faults("broken uses, to fix first", answer["broken"], answer["broken_count"]),
        *lists.faults("suspects, to check", answer["suspects"], answer["suspect_count"]),
        *lists.inline("syntax errors", [path for path in answer["syntax_errors"] if path in answer["changed_files"]]),
        *changed,
        *_dependents(answer, lists),
        *(_unresolved(answer, _Lists(min(lists.most, MAX_MINOR_ITEMS))) if changed or answer["problems"] else ()),
        *lists.inline("tests to run", answer["test_files"]),
        *lists.inline("dead code", dead),
    ]
    return "\n".join([relations_line(answer), *findings]) if findings else ""


def _dependents(answer: Changes, lists: _Lists) -> list[str]:
    named = {use["id"] for use in answer["broken"]}
    possible, possible_count = other_possible_uses(answer, [*answer["broken"], *answer["suspects"]])
    reached = [entry for tier in answer["by_depth"].values() for entry in tier]
    dependents = [entry for entry in reached if entry["id"] not in named]
    return [
        *lists.block(
            f"dependents: {affected_summary(answer)}, risk {answer['risk']}",
            [f"{_located(entry)} -> {short_name(entry['via'])}" for entry in dependents],
            answer["total_affected"] - (len(reached) - len(dependents)),
        ),
        *lists.inline(
            "possible uses, on receivers of unknown type",
            [place(site) for _, site in possible],
            possible_count,
        ),
    ]


def _unresolved(answer: Changes, lists: _Lists) -> list[str]:
    """What may depend on the change without an edge to show for it."""
    mentions = [place(site) for site in other_mentions(answer, answer["suspects"]) if site["kind"] != "docs"]
    exposed = [f"{names} ({how})" for how, names in exposures(answer).items()]
    problems = [f"{problem['file_path']} ({problem['error']})" for problem in answer["problems"]]
    return [
        *lists.inline("mentioned in strings or settings", mentions),
        *lists.inline("exposed", exposed),
        *lists.inline("could not be read, so uses may be missing", problems),
    ]


def _change(symbol: ChangedSymbol) -> str:
    header = f": {symbol['signature']}" if has_new_header(symbol) else ""
    return f"{symbol['id']} ({change_of(symbol)}{header})"


def _located(use: Use) -> str:
    return f"{place(use)} {dotted_name(use['id'])}" if "::" in use["id"] else place(use)


def _fitted(text: str, items: int = 1) -> str:
    return clip(printable(text), items * MAX_ITEM_CHARACTERS)
