"""The dependents of an impact or changes answer, each under the symbol that it depends on."""

from collections import Counter

from graphd.protocol.limits import DEFAULT_LIMIT
from graphd.protocol.methods.impact import Affected, DependentRecord
from graphd.render.sheet import DIM, Sheet, symbol_row
from graphd.render.words import short_name

DIRECT_SAMPLE = 20
DEEPER_SAMPLE = 5


def draw_dependents(sheet: Sheet, answer: Affected) -> None:
    tiers = answer.get("by_depth") or {}
    if not any(tiers.values()):
        return
    children: dict[str, list[DependentRecord]] = {}
    roots: dict[str, str] = {}  # id -> the depth of what hangs under it
    placed: set[str] = set()
    left_out = []
    for depth, count in answer["by_depth_counts"].items():
        entries = tiers.get(depth, [])
        if sheet.rows:
            entries = _worth_showing(entries, count, depth == "1", placed, sheet.rows)
        for entry in entries:
            if entry["via"] not in placed:
                roots.setdefault(entry["via"], depth)
            children.setdefault(entry["via"], []).append(entry)
        placed.update(entry["id"] for entry in entries)
        if count > len(entries):
            left_out.append(f"{count - len(entries):,} more at depth {depth}")

    def draw(parent: str, indent: str) -> None:
        branch = children.pop(parent, [])
        for entry in branch:
            last = entry is branch[-1]
            note = "" if entry["edge"] == "calls" else entry["edge"]
            sheet.line((indent + ("└─ " if last else "├─ "), DIM), *symbol_row(entry, note))
            draw(entry["id"], indent + ("   " if last else "│  "))

    sheet.heading("dependents:")
    namesakes = Counter(map(short_name, roots))
    for root, depth in roots.items():
        if root in children:
            title = root if namesakes[short_name(root)] > 1 else short_name(root)
            sheet.line(title, ("" if depth == "1" else f"  at depth {int(depth) - 1}", DIM))
            draw(root, "")
    if left_out:
        sheet.line((f"… not shown: {', '.join(left_out)} (raise the limit to see them)", DIM))


def _worth_showing(
    entries: list[DependentRecord], count: int, direct: bool, placed: set[str], rows: int
) -> list[DependentRecord]:
    """Entries whose parent is shown come first. A tier that overflows the default page is cut to a short sample."""
    connected = [entry for entry in entries if entry["via"] in placed]
    if count > len(entries) == DEFAULT_LIMIT:
        return entries[: min(rows, DIRECT_SAMPLE)] if direct else (connected or entries)[: min(rows, DEEPER_SAMPLE)]
    return (connected + [entry for entry in entries if entry["via"] not in placed])[:rows]
