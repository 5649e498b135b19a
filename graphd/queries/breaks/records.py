"""Breaks and suspects as answers give them."""

from collections.abc import Mapping

from graphd.graph import Graph
from graphd.graph.comparison import identity
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.impact import BrokenUse
from graphd.queries.breaks.found import Break, Breakage, Stray
from graphd.queries.columns import Columns
from graphd.queries.page import Page
from graphd.queries.position import enclosing
from graphd.queries.renames import Identity, Rename


def broken_records(graph: Graph, breakage: Breakage, renames: Mapping[Identity, Rename], page: Page) -> list[BrokenUse]:
    columns, records = Columns(graph), []
    for entry in page.of(breakage.broken):
        records.append(record := _of_break(columns, entry))
        if record["reason"] == "deleted" and (rename := _rename_behind(entry.fault.target, renames)):
            record["detail"] = f"{_named(rename.old)} {_fate(rename)}."
    return records


def suspect_records(
    graph: Graph, breakage: Breakage, renames: Mapping[Identity, Rename], page: Page
) -> list[BrokenUse]:
    columns, records = Columns(graph), []
    ordered: list[Break | Stray] = sorted([*breakage.suspects, *breakage.strays], key=_place)
    for entry in page.of(ordered):
        if isinstance(entry, Break):
            record, target = _of_break(columns, entry), entry.fault.target
        else:
            record, target = _of_stray(graph, entry), entry.target
        if record["reason"] == "deleted" and (rename := _rename_behind(target, renames)):
            verb = "means" if rename.old.id == target.id else "means a part of"
            record["detail"] = f"This probably {verb} {_named(rename.old)}, which {_fate(rename)}."
        records.append(record)
    return records


def _rename_behind(target: Symbol, renames: Mapping[Identity, Rename]) -> Rename | None:
    """The uses of all that is in a moved file have one cause, and are told so."""
    rename = renames.get(identity(target))
    return rename and (rename.cause or rename)


def _named(symbol: Symbol) -> str:
    return f"`{symbol.dotted_name or symbol.path}`"


def _fate(rename: Rename) -> str:
    old, new = rename.old, rename.new
    if old.dotted_name == new.dotted_name:
        return f"has moved to `{new.path}`"
    return f"is now called {_named(new)}" + ("" if old.path == new.path else f", in `{new.path}`")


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
