"""The graph as the page's script takes it: columns of nodes, from the change outward."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from graphd.protocol.methods.impact import Affected, BrokenUse, ChangedSymbol, Changes, Impact
from graphd.protocol.records import SymbolRecord
from graphd.render.words import change_of, dotted_name, printable, told_changes


class Fault(TypedDict):
    is_broken: bool
    detail: str


class Node(TypedDict):
    """Its strings are ready to be shown."""

    name: str
    path: str
    line: int
    """0 if it is not known."""
    note: str
    """The kind of edge, or in the first column what the symbol is or what happened to it."""
    text: str
    parent: NotRequired[int]
    """Its place in the column before. Absent where the limit has cut that node."""
    via: NotRequired[str]
    is_test: NotRequired[bool]
    faults: NotRequired[list[Fault]]
    exposed: NotRequired[str]


class Column(TypedDict):
    title: str
    total: int
    nodes: list[Node]


_Nodes = list[tuple[str, Node]]
"""Each with its id. A field and a method may share one."""


def impact_columns(answer: Impact) -> list[Column]:
    origins = [(symbol["id"], _node(symbol, symbol["kind"])) for symbol in answer["symbols"]]
    origins += [(via, _unlisted(via)) for via in _other_origins(answer, origins, {})]
    return _columns(answer, "Asked about", origins, answer["symbol_count"], {}, {})


def change_columns(answer: Changes) -> list[Column]:
    told, total = told_changes(answer)
    changed = {symbol["id"]: symbol for symbol in answer["changed_symbols"]}
    new_ids = {symbol["previous_id"]: symbol["id"] for symbol in changed.values() if "previous_id" in symbol}
    origins = [(symbol["id"], _changed(symbol)) for symbol in told]
    for via in _other_origins(answer, origins, new_ids):
        origins.append((via, _changed(changed[via]) if via in changed else _unlisted(via)))
    faults: dict[str, list[Fault]] = {}
    _add_faults(faults, answer["broken"], is_broken=True)
    _add_faults(faults, answer["suspects"], is_broken=False)
    return _columns(answer, "Changed", origins, total, new_ids, faults)


def _other_origins(answer: Affected, origins: _Nodes, new_ids: Mapping[str, str]) -> list[str]:
    """What direct dependents use, where that is not itself told: a member of a deleted class, say."""
    known = {symbol_id for symbol_id, _ in origins}
    used = (new_ids.get(entry["via"], entry["via"]) for entry in answer.get("by_depth", {}).get("1", ()))
    return [via for via in dict.fromkeys(used) if via not in known]


def _add_faults(faults: dict[str, list[Fault]], uses: Sequence[BrokenUse], is_broken: bool) -> None:
    for use in uses:
        detail = printable(f"Line {use['line']}: {use['detail']}")
        faults.setdefault(use["id"], []).append({"is_broken": is_broken, "detail": detail})


def _columns(
    answer: Affected,
    title: str,
    origins: _Nodes,
    origin_count: int,
    new_ids: Mapping[str, str],
    faults: Mapping[str, list[Fault]],
) -> list[Column]:
    columns = [Column(title=title, total=max(origin_count, len(origins)), nodes=[node for _, node in origins])]
    tiers = [origins]
    for depth, total in answer["by_depth_counts"].items():
        places = {symbol_id: place for place, (symbol_id, _) in enumerate(tiers[-1])}
        tier: _Nodes = []
        for entry in answer.get("by_depth", {}).get(depth, ()):
            node = _node(entry, entry["edge"], entry["text"])
            node["line"], node["via"] = entry["line"], printable(dotted_name(entry["via"]))
            if (parent := places.get(new_ids.get(entry["via"], entry["via"]))) is not None:
                node["parent"] = parent
            if entry.get("in_tests"):
                node["is_test"] = True
            tier.append((entry["id"], node))
        tiers.append(tier)
        title = "Direct" if depth == "1" else f"Depth {depth}"
        columns.append(Column(title=title, total=total, nodes=[node for _, node in tier]))

    exposed = {entry["id"]: entry["how"] for entry in answer["exposed"]}
    for symbol_id, node in (pair for tier in tiers for pair in tier):
        if symbol_id in faults:
            node["faults"] = faults[symbol_id]
        if symbol_id in exposed:
            node["exposed"] = printable(exposed[symbol_id])
    return columns


def _node(symbol: SymbolRecord, note: str, text: str = "") -> Node:
    name, path = printable(dotted_name(symbol["id"])), printable(symbol["file_path"])
    return Node(name=name, path=path, line=symbol["start_line"], note=printable(note), text=printable(text))


def _changed(symbol: ChangedSymbol) -> Node:
    return _node(symbol, change_of(symbol), symbol["signature"] or symbol["previous_signature"])


def _unlisted(symbol_id: str) -> Node:
    name, path = printable(dotted_name(symbol_id)), printable(symbol_id.partition("::")[0])
    return Node(name=name, path=path, line=0, note="", text="")
