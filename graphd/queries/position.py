"""symbol_at and file_symbols."""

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
        defined = [each for each in file.named(name) if each.index and graph.position(each).name_line == line]
        found += [each.owner for each in defined if columns.of_definition(each) == span]
        for link in () if found else links.in_file(graph, path, name):
            spans = (
                columns.of_name(file, name, line, site.column) for site in link.located(graph) if site.line == line
            )
            if link.target and link.target.is_symbol and span in spans:
                found.append(link.target.owner)
    return {
        "symbols": [columns.record(each) for each in sorted(set(found), key=lambda symbol: symbol.id)],
        "enclosing": columns.record(_enclosing(graph, file, line)),
    }


def _enclosing(graph: Graph, file: SourceFile, line: int) -> Symbol:
    around = [
        each
        for each in file.symbols
        if each.is_symbol
        and each.kind != "field"
        and graph.position(each).start_line <= line <= graph.position(each).end_line
    ]
    return max(around, key=lambda each: (graph.position(each).start_line, each.index), default=file.symbols[0]).owner
