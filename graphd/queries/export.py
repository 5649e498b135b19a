"""export_graph."""

from collections.abc import Iterator

from graphd.facts.definitions import NAME_LINE
from graphd.graph import Graph, hierarchy, links
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.page import Answer


def export_graph(graph: Graph) -> Answer:
    symbols: list[Answer] = []
    edges: list[Answer] = []
    files = [file for path in graph.all_paths() if (file := graph.body(path)) is not None]
    for file in files:
        graph.checkpoint()
        symbols += [symbol.record() for symbol in sorted(file.named_symbols(), key=lambda symbol: symbol.id)]
        found = sorted({(source.id, target.id, kind, line) for source, target, kind, line in edges_from(graph, file)})
        edges += [
            {"source": source, "target": target, "kind": kind, "line": line} for source, target, kind, line in found
        ]
    # Ids sort nearly as their paths do, and a stable sort of nearly sorted rows is one pass.
    symbols.sort(key=lambda record: record["id"])
    edges.sort(key=lambda edge: edge["source"])
    return {"symbols": symbols, "edges": edges}


def edges_from(graph: Graph, file: SourceFile) -> Iterator[tuple[Symbol, Symbol, str, int]]:
    """The source, target, kind and line of every edge that starts in a file."""
    for name in file.used_names():
        graph.checkpoint()
        for link in links.in_file(graph, file.path, name):
            if link.target is not None and link.target.is_symbol and not link.is_alternative:
                for source, line, _ in link.each_line(graph):
                    yield source.owner, link.target.owner, link.kind, line
    for symbol in file.symbols:
        if symbol.kind == "method":
            for base in hierarchy.overridden(graph, symbol):
                if not base.file.is_library:
                    yield symbol.owner, base.owner, "overrides", symbol.outline(NAME_LINE)
