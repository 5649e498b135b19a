"""export_graph."""

from collections.abc import Iterator

from graphd.graph import Graph
from graphd.graph.conventions import conventions
from graphd.graph.symbols import SourceFile, Symbol
from graphd.protocol.methods.listings import EdgeRecord, ExportedGraph
from graphd.protocol.records import SymbolRecord
from graphd.queries.edges import overridden, tied, used
from graphd.queries.records import record_of


def export_graph(graph: Graph) -> ExportedGraph:
    symbols: list[SymbolRecord] = []
    edges: list[EdgeRecord] = []
    files = [file for path in graph.all_paths() if (file := graph.body(path)) is not None]
    resources = dict.fromkeys(file for one in conventions() for file in one.askers(graph) if file.is_resource)
    files += resources
    for file in files:  # it gains the files that are no code, as edges lead to them
        graph.checkpoint()
        symbols += [record_of(graph, symbol) for symbol in _one_for_each_id(file)]
        found = set()
        for source, target, kind, line in _edges_from(graph, file):
            found.add((source.id, target.id, kind, line))
            if target.file.is_resource and target.file not in resources:
                resources[target.file] = None
                files.append(target.file)
        edges += [
            {"source": source, "target": target, "kind": kind, "line": line}
            for source, target, kind, line in sorted(found)
        ]
    # Ids sort nearly as their paths do, and a stable sort of nearly sorted rows is one pass.
    symbols.sort(key=lambda record: record["id"])
    edges.sort(key=lambda edge: edge["source"])
    return {"symbols": symbols, "edges": edges}


def _one_for_each_id(file: SourceFile) -> list[Symbol]:
    """Where a field and a method share an id, the method."""
    fields_first = sorted(file.named_symbols(), key=lambda symbol: symbol.kind != "field")
    return sorted({symbol.id: symbol for symbol in fields_first}.values(), key=lambda symbol: symbol.id)


def _edges_from(graph: Graph, file: SourceFile) -> Iterator[tuple[Symbol, Symbol, str, int]]:
    """The source, target, kind and line of every edge that starts in a file."""
    for name in graph.used_names(file):
        graph.checkpoint()
        for link, target in used(graph, file, name):
            for source, line in link.lines(graph):
                yield source.owner, target, link.edge, line
    for link, target in tied(graph, file):
        graph.checkpoint()
        for source, line in link.lines(graph):
            yield source.owner, target, link.edge, line
    for method in file.symbols:
        for base in overridden(graph, method):
            yield method.owner, base, "overrides", graph.position(method).name_line
