"""The edges that start in a file, on which export_graph and dependencies must agree."""

from collections.abc import Iterator

from graphd.graph import Graph, conventions, hierarchy, links
from graphd.graph.links import Link
from graphd.graph.resources import file_uses
from graphd.graph.symbols import SourceFile, Symbol


def used(graph: Graph, file: SourceFile, name: str) -> Iterator[tuple[Link, Symbol]]:
    """Each of the file's uses of a name that makes an edge, with its target."""
    for link in links.in_file(graph, file.path, name):
        if link.target is not None and link.target.is_symbol and not link.is_alternative:
            yield link, link.target.owner


def tied(graph: Graph, file: SourceFile) -> Iterator[tuple[Link, Symbol]]:
    """Like `used`, for the edges that frameworks make, and those to files that are no code."""
    found = conventions.links_out_of(graph, file)
    if not (file.is_resource or file.is_manifest):
        found += [link for use in file_uses() for link in use.links_from(graph, file)]
    return ((link, link.target) for link in found if link.target is not None)


def overridden(graph: Graph, method: Symbol) -> list[Symbol]:
    """The targets of a definition's `overrides` edges. A library's method is no symbol of the graph."""
    bases = hierarchy.overridden(graph, method) if method.kind == "method" else ()
    return [base.owner for base in bases if not base.file.is_library]
