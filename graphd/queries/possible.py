"""Calls on receivers of unknown type that may mean a symbol."""

from collections.abc import Iterator
from posixpath import commonpath
from typing import NamedTuple

from graphd.facts.arguments import accepts
from graphd.facts.definitions import PROPERTY, RECEIVER
from graphd.facts.keys import USES
from graphd.graph import Graph, hierarchy, links, users
from graphd.graph.links import Link
from graphd.graph.resolve import lineage
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol
from graphd.queries import lost_imports


class Site(NamedTuple):
    unlikeliness: tuple[int, ...]
    path: str
    line: int
    source: Symbol


def possible_links(graph: Graph, symbol: Symbol) -> list[Link]:
    """The unresolved uses, calls or not, that could reach the symbol."""
    language, parent = symbol.file.language, symbol.parent
    if parent is None or parent.kind in ("function", "method"):
        return []
    found = links.named(graph, language, symbol.name).possible
    semantics = semantics_of(symbol.file)
    if not semantics.types.may_be_a_member(symbol):
        # Only a bare name whose scope is not known, as in the body of a macro, can mean what is not a member.
        return [link for link in found if link.is_bare]
    if semantics.extensions.may_extend_a_library(graph, symbol):
        return [*found, *links.named(graph, language, symbol.name).foreign]
    lost = lost_imports.of_symbol(graph, symbol)
    return [*found, *(link for link in lost if not (link.possible and link.name == symbol.name))] if lost else found


def possible_sites(graph: Graph, symbol: Symbol) -> Iterator[Site]:
    found = [link for link in possible_links(graph, symbol) if link.kind == "calls" or symbol.flags & PROPERTY]
    if not found:
        return
    dispatched = (link for method in symbol.definitions() for link in hierarchy.dispatched(graph, method))
    sure = {(link.file, link.name, link.position) for link in (*users.direct_links(graph, symbol), *dispatched)}
    owner = lineage.class_of(graph, symbol.parent)
    knows_owner = {symbol.path}
    if owner is not None:
        knows_owner.update(path for path in graph.holding(USES, owner.name) if graph.body(path))
    signatures = [graph.detail(own).parameters[bool(own.flags & RECEIVER) :] for own in symbol.definitions()]
    nearness = {path: len(commonpath([path, symbol.path])) for path in {link.file.path for link in found}}
    for link in found:
        if (link.file, link.name, link.position) in sure:
            continue
        path = link.file.path
        guess = 1 if link.likely is None else 0 if link.likely is symbol else 2
        for site in link.located(graph):
            fits = symbol.kind not in ("function", "method") or any(
                accepts(parameters, site.shape) for parameters in signatures
            )
            yield Site((not fits, guess, path not in knows_owner, -nearness[path]), path, site.line, site.holder.owner)
