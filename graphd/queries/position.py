"""symbol_at and file_symbols."""

from graphd.facts.definitions import END_LINE, NAME_LINE, START_LINE
from graphd.graph import Graph, links
from graphd.graph.symbols import SourceFile, Symbol
from graphd.protocol.messages import Answer
from graphd.queries.columns import Columns


def file_symbols(graph: Graph, path: str) -> Answer:
    file, columns = graph.body(path), Columns()
    records = []
    for symbol in [] if file is None else file.named_symbols():
        graph.checkpoint()
        records.append(columns.record(symbol))
    return {"symbols": sorted(records, key=lambda record: (record["line"], record["column"]))}


def symbol_at(graph: Graph, path: str, line: int, column: int) -> Answer:
    file, columns = graph.body(path), Columns()
    if file is None or file.is_manifest:
        return {"symbols": [], "enclosing": None}
    found: list[Symbol] = []
    for name, span in columns.names_at(file, line, column - 1):
        defined = [each for each in file.named(name) if each.index and each.outline(NAME_LINE) == line]
        found += [each.owner for each in defined if columns.of_definition(each) == span]
        for link in () if found else links.in_file(graph, path, name):
            is_on_line = any(site_line == line for _, site_line, _ in link.each_line(graph))
            if link.target and link.target.is_symbol and is_on_line and span in columns.of_use(link, line):
                graph.body(link.target.path)
                found.append(link.target.owner)
    return {
        "symbols": [columns.record(each) for each in sorted(set(found), key=lambda symbol: symbol.id)],
        "enclosing": columns.record(_enclosing(file, line)),
    }


def _enclosing(file: SourceFile, line: int) -> Symbol:
    around = [
        each for each in file.symbols if each.is_symbol and each.outline(START_LINE) <= line <= each.outline(END_LINE)
    ]
    return max(around, key=lambda each: (each.outline(START_LINE), each.index), default=file.symbols[0]).owner
