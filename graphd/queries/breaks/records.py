"""Breaks and suspects as answers give them."""

from graphd.graph import Graph
from graphd.protocol.methods.impact import BrokenUse
from graphd.queries.breaks.found import Break, Breakage, Stray
from graphd.queries.columns import Columns
from graphd.queries.page import Page
from graphd.queries.position import enclosing


def broken_records(graph: Graph, breakage: Breakage, page: Page) -> list[BrokenUse]:
    columns = Columns(graph)
    return [_of_break(columns, entry) for entry in page.of(breakage.broken)]


def suspect_records(graph: Graph, breakage: Breakage, page: Page) -> list[BrokenUse]:
    columns = Columns(graph)
    ordered: list[Break | Stray] = sorted([*breakage.suspects, *breakage.strays], key=_place)
    return [
        _of_break(columns, entry) if isinstance(entry, Break) else _of_stray(graph, entry) for entry in page.of(ordered)
    ]


def _place(entry: Break | Stray) -> tuple[str, int]:
    return (entry.holder.path, entry.line) if isinstance(entry, Break) else (entry.hit.path, entry.hit.line)


def _of_break(columns: Columns, entry: Break) -> BrokenUse:
    file, fault = entry.holder.file, entry.fault
    span = columns.of_name(file, entry.name, entry.line, entry.column)
    return {
        "file_path": file.path,
        "line": entry.line,
        "column": span.start + 1,
        "end_column": span.end + 1,
        "id": entry.holder.id,
        "target": fault.target.id,
        "reason": fault.reason,
        "detail": fault.detail,
        "text": columns.text(file, entry.line),
    }


def _of_stray(graph: Graph, stray: Stray) -> BrokenUse:
    hit = stray.hit
    file = graph.file(hit.path)
    return {
        "file_path": hit.path,
        "line": hit.line,
        "column": hit.column + 1,
        "end_column": hit.column + len(stray.name) + 1,
        "id": hit.path if file is None or file.is_manifest else enclosing(graph, file, hit.line).id,
        "target": stray.target.id,
        "reason": stray.reason,
        "detail": stray.detail,
        "text": hit.text,
    }
