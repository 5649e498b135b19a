"""The text of the queries that go through the whole graph."""

from graphd.protocol.methods.listings import DeadCode, EdgeRecord, ExportedGraph, FoundSymbols
from graphd.protocol.records import SymbolRecord
from graphd.render.sheet import CYAN, DIM, Sheet, Span, path_row
from graphd.render.views.shared import draw_nothing_found, kind_row


def draw_found_symbols(sheet: Sheet, answer: FoundSymbols) -> None:
    if not answer["total"]:
        sheet.line("No symbol matches.")
    sheet.section("symbols", answer["symbols"], _id_row, total=answer["total"], most=None)


def draw_dead_code(sheet: Sheet, answer: DeadCode) -> None:
    if not answer["total"]:
        draw_nothing_found(sheet, answer, "No dead code found.")
    sheet.section("dead code", answer["dead_code"], kind_row, total=answer["total"], most=None)
    sheet.section("undecided, because a lagging file may use them", answer["pending_unknown"], path_row)


def draw_export(sheet: Sheet, answer: ExportedGraph) -> None:
    sheet.line("This is a sample; the formats json, toon and gcx hold the whole graph.")
    sheet.section("symbols", answer["symbols"], kind_row, most=None)
    sheet.section("edges", answer["edges"], _edge_row, most=None)


def _id_row(symbol: SymbolRecord) -> list[Span]:
    return [(symbol["id"], CYAN), (f"  {symbol['kind']}, line {symbol['start_line']}", DIM)]


def _edge_row(edge: EdgeRecord) -> list[Span]:
    return [edge["source"], (f" {edge['kind']} ", DIM), edge["target"], (f"  line {edge['line']}", DIM)]
