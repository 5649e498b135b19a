"""Who uses a symbol."""

from collections.abc import Iterator

from graphd.facts.keys import USES, Namespace
from graphd.facts.sites import UNNAMED
from graphd.graph import links
from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.resolve import evaluation
from graphd.graph.resolve.values import ClassObject, Found, Instance
from graphd.graph.symbols import Symbol


def direct_links(graph: Graph, symbol: Symbol, among: Namespace = USES) -> list[Link]:
    """The uses that resolve to a symbol, under its own name and every other that it is given."""
    if symbol.file.is_library:
        return []
    language = symbol.file.language
    names = [symbol.name] if symbol.index else []
    if not symbol.index or language.is_imported_unnamed(graph, symbol):
        names += [name for name in language.import_names(graph, symbol.path) if name != symbol.name]
    found: list[Link] = []
    for name in names:
        for link in links.named(graph, language, name, among).by_target.get(symbol, ()):
            found.append(link)
            if link.alias == UNNAMED:
                names += [each for each in language.import_names(graph, link.file.path) if each not in names]
            elif link.alias and link.alias not in names:
                names.append(link.alias)
    return found


def links_in_other_builds(graph: Graph, symbol: Symbol) -> list[Link]:
    """The uses that lead to another definition of the symbol in the usual build, and to this one in some other."""
    language = symbol.file.language
    if symbol.file.is_library or not (symbol.index and language.variants(graph, symbol, symbol.path)):
        return []
    return [
        link
        for target, found in links.named(graph, language, symbol.name).by_target.items()
        if target is not symbol and target.dotted_name == symbol.dotted_name
        for link in found
        if symbol in language.variants(graph, target, link.file.path)
    ]


def links_to_class(graph: Graph, symbol: Symbol, among: Namespace = USES) -> Iterator[Link]:
    """The uses of a class, and of the variables and type aliases that stand for it."""
    standing = [symbol.owner]
    for each in standing:
        for link in direct_links(graph, each, among):
            yield link
            if link.kind == "references":
                sources = (source for source in link.holders() if source.kind in ("variable", "type"))
                for source in sources:
                    if source.owner not in standing and _stands_for(graph, source, symbol):
                        standing.append(source.owner)


def _stands_for(graph: Graph, source: Symbol, symbol: Symbol) -> bool:
    if source.is_class:
        return False
    held = evaluation.values_at(graph, (Found((source,)),))
    classes = [value.instance for value in held if isinstance(value, ClassObject)]
    return any(isinstance(each, Instance) and each.symbol is symbol for each in classes)
