"""symbol_at and file_symbols."""

from operator import attrgetter

from graphd.graph import Graph, links
from graphd.graph.symbols import SourceFile, Symbol
from graphd.protocol.methods.places import FileSymbols, SymbolsAt
from graphd.queries.columns import Columns


def file_symbols(graph: Graph, path: str) -> FileSymbols:
    file, columns = graph.body(path), Columns(graph)
    records = []
    for symbol in [] if file is None else file.named_symbols():
        graph.checkpoint()
        records.append(columns.record(symbol))
    return {"symbols": sorted(records, key=lambda record: (record["line"], record["column"]))}


def symbol_at(graph: Graph, path: str, line: int, column: int) -> SymbolsAt:
    file, columns = graph.body(path), Columns(graph)
    if file is None or file.is_manifest:
        return {"symbols": [], "enclosing": None}
    found: list[Symbol] = []
    for name, span in columns.names_at(file, line, column - 1):
        defined = [symbol for symbol in file.named(name) if symbol.index and graph.position(symbol).name_line == line]
        found += [symbol.owner for symbol in defined if columns.of_definition(symbol) == span]
        for link in () if found else links.in_file(graph, path, name):
            spans = (
                columns.of_name(file, name, line, site.column) for site in link.located(graph) if site.line == line
            )
            if link.target and link.target.is_symbol and span in spans:
                found.append(link.target.owner)
    return {
        "symbols": [columns.record(symbol) for symbol in sorted(set(found), key=attrgetter("id", "index"))],
        "enclosing": columns.record(enclosing(graph, file, line)),
    }


def enclosing(graph: Graph, file: SourceFile, line: int) -> Symbol:
    around = [
        symbol
        for symbol in file.symbols
        if symbol.is_symbol
        and symbol.kind != "field"
        and graph.position(symbol).start_line <= line <= graph.position(symbol).end_line
    ]
    if not around:
        return file.symbols[0]
    innermost = max(around, key=lambda symbol: (graph.position(symbol).start_line, symbol.index))
    return innermost.owner
