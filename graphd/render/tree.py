"""The dependents of an impact or changes answer, each under the symbol that it depends on."""

from graphd.render.sheet import DIM, Sheet, symbol_row
from graphd.render.words import Answer, short_name


def draw_dependents(sheet: Sheet, answer: Answer) -> None:
    tiers: dict[str, list[Answer]] = answer.get("by_depth") or {}
    if not any(tiers.values()):
        return
    deeper_rows = sheet.rows if sheet.rows and answer["total_affected"] <= sheet.rows else sheet.side_rows
    children: dict[str, list[Answer]] = {}
    roots: dict[str, str] = {}  # id -> the depth of what hangs under it
    placed: set[str] = set()
    left_out = []
    for depth, count in answer["by_depth_counts"].items():
        # A cut tier keeps first the entries that continue a branch.
        entries = sorted(tiers.get(depth, []), key=lambda entry: entry["via"] not in placed)
        entries = entries[: sheet.rows if depth == "1" else deeper_rows]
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
    for root, depth in roots.items():
        if root in children:
            sheet.line(short_name(root), ("" if depth == "1" else f"  at depth {int(depth) - 1}", DIM))
            draw(root, "")
    if left_out:
        sheet.line((f"… not shown: {', '.join(left_out)} (raise the limit to see them)", DIM))
