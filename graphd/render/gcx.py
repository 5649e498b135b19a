"""The `gcx` format (GCX1): one row of the answer's single values, then a section for each of its lists."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from graphd.render.words import as_unicode, label_of, relations_line

LABEL_META = ("barrier_wait_ms", "complete", "freshness_scope", "graph_freshness", "pending_file_count")  # sorted
ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n"})
# What a list of plain strings holds; its one column is named after that.
COLUMNS = {"pending_unknown": "id", "untested": "id", "commands": "command"}

Row = Mapping[str, object]


def render_gcx(method: str, answer: Mapping[str, object]) -> str:
    label = label_of(answer)
    meta = {name: answer[name] for name in LABEL_META if label and name in answer}
    singles = {name: value for name, value in answer.items() if name not in meta and not isinstance(value, list | dict)}
    lines = list(_section(method, [singles] if singles else [], meta))
    if label:
        lines.insert(1, f"# {relations_line(label)}")
    for name, value in answer.items():
        if isinstance(value, list | dict) and (rows := _rows(name, value)):
            lines += _section(f"{method}.{name}", rows, {})
    return "\n".join(lines) + "\n"


def _rows(name: str, value: Any) -> list[Row]:
    if name == "by_depth":
        return [{"depth": depth, **entry} for depth, entries in value.items() for entry in entries]
    if name == "by_depth_counts":
        return [{"depth": depth, "count": count} for depth, count in value.items()]
    if name in ("possible", "mentions"):
        heads = [{field: cell for field, cell in group.items() if field != "sites"} for group in value]
        return [head | site for head, group in zip(heads, value, strict=True) for site in group["sites"] or [{}]]
    if isinstance(value, dict):
        return [value] if value else []
    return [item if isinstance(item, dict) else {COLUMNS.get(name, "path"): item} for item in value]


def _section(tool: str, rows: list[Row], meta: Row) -> Iterator[str]:
    fields = list(dict.fromkeys(field for row in rows for field in row)) or ["value"]
    pairs = "".join(f" {key}={_cell(value)}" for key, value in meta.items())
    yield f"GCX1 tool={tool} fields={','.join(fields)}{pairs}"
    for row in rows:
        line = "\t".join(_cell(row.get(field)) for field in fields)
        yield f"\\{line}" if line.startswith(("#", "GCX1")) else line


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return as_unicode(text).translate(ESCAPES)
