"""Calls on receivers of unknown type that may mean a symbol."""

from collections.abc import Iterator
from posixpath import commonpath
from typing import NamedTuple

from graphd.facts.arguments import accepts
from graphd.facts.definitions import PROPERTY, RECEIVER
from graphd.facts.keys import USES
from graphd.graph import Graph, hierarchy, links, users
from graphd.graph.links import Link
from graphd.graph.resolve import evaluation, lineage
from graphd.graph.resolve.values import Instance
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
    if symbol.kind != "method" and not language.rules.dynamic:
        # Only a bare name whose scope is not known, as in the body of a macro, can mean what is not a member.
        return [link for link in found if link.is_bare]
    if language.may_augment(graph, symbol) or (language.rules.retroactive and _may_extend_a_library(graph, symbol)):
        return [*found, *links.named(graph, language, symbol.name).foreign]
    lost = lost_imports.of_symbol(graph, symbol)
    return [*found, *(link for link in lost if not (link.possible and link.name == symbol.name))] if lost else found


def _may_extend_a_library(graph: Graph, method: Symbol) -> bool:
    """Whether the method is of an interface of the repository that a type from outside it may implement."""
    owner = lineage.class_of(graph, method.parent)
    if owner is not None and method.parent is not None and method.parent.name not in (owner.name, ""):
        return True  # It extends the class under another name, by which no lookup finds it.
    if owner is None or owner.kind != "interface":
        bodies = [each.parent for each in method.definitions() if each.parent is not None]
        bases = (base for body in bodies for base in graph.detail(body).bases)
        values = (value for base in bases for value in evaluation.evaluate(graph, method.file, base))
        return _is_open(owner) and any(isinstance(it, Instance) and not it.symbol.file.is_library for it in values)
    heirs = (link for link in users.links_to_class(graph, owner) if link.kind == "inherits")
    return any(_is_open(lineage.class_of(graph, source)) for link in heirs for source in link.holders())


def _is_open(implementer: Symbol | None) -> bool:
    return implementer is None or implementer.kind == "anonymous" or implementer.file.is_library


def possible_sites(graph: Graph, symbol: Symbol) -> Iterator[Site]:
    found = [link for link in possible_links(graph, symbol) if link.kind == "calls" or symbol.flags & PROPERTY]
    if not found:
        return
    dispatched = (link for each in symbol.definitions() for link in hierarchy.dispatched(graph, each))
    sure = {(link.file, link.name, link.position) for link in (*users.direct_links(graph, symbol), *dispatched)}
    owner = lineage.class_of(graph, symbol.parent)
    knows_owner = {symbol.path}
    if owner is not None:
        knows_owner.update(path for path in graph.holding(USES, owner.name) if graph.body(path))
    signatures = [(each, graph.detail(each).parameters) for each in symbol.definitions()]
    nearness = {path: len(commonpath([path, symbol.path])) for path in {link.file.path for link in found}}
    for link in found:
        if (link.file, link.name, link.position) in sure:
            continue
        path = link.file.path
        guess = 1 if link.likely is None else 0 if link.likely is symbol else 2
        for site in link.located(graph):
            fits = symbol.kind not in ("function", "method") or any(
                accepts(parameters[bool(each.flags & RECEIVER) :], site.shape) for each, parameters in signatures
            )
            yield Site((not fits, guess, path not in knows_owner, -nearness[path]), path, site.line, site.holder.owner)
