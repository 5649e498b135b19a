"""Symbols as answers give them."""

from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.protocol.records import SymbolRecord


def record_of(graph: Graph, symbol: Symbol) -> SymbolRecord:
    position = graph.position(symbol)
    return {
        "id": symbol.id,
        "name": symbol.name if symbol.kind != "file" else symbol.path.rpartition("/")[2],
        "kind": symbol.kind,
        "file_path": symbol.path,
        "start_line": position.start_line,
        "end_line": position.end_line,
    }
