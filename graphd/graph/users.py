"""Who uses a symbol."""

from collections.abc import Iterable, Iterator

from graphd.facts.definitions import LOCAL, PRIVATE, UNREACHABLE
from graphd.facts.keys import QUOTES, USES, Namespace
from graphd.facts.language import Language
from graphd.facts.sites import UNNAMED
from graphd.graph import links
from graphd.graph.graph import Graph
from graphd.graph.links import Link, Near
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.values import ClassObject, Found, Instance
from graphd.graph.symbols import Symbol

_TITLED = UNREACHABLE | PRIVATE
"""Such a function has a title in place of a name, as a test's block does."""


def direct_links(graph: Graph, symbol: Symbol, among: Namespace = USES, near: Near = ()) -> list[Link]:
    """The uses that resolve to a symbol or a field, under its own name and every other that it is given."""
    if symbol.file.is_library:
        return []
    language = symbol.file.language
    names = [symbol.name, *language.layout.other_names(graph, symbol)] if symbol.index else []
    if not symbol.index or language.layout.is_imported_unnamed(graph, symbol):
        names += [name for name in language.layout.import_names(graph, symbol.path) if name != symbol.name]
    found: list[Link] = []
    for name in names:
        if name == symbol.name and _stays_in_its_file(symbol):
            named = links.gathered(graph, [symbol.path], name)
        else:
            named = links.in_reach(graph, symbol, name, among, near)
        for link in named.by_target.get(symbol, ()):
            found.append(link)
            if link.alias == UNNAMED:
                further = link.file.language.layout.import_names(graph, link.file.path)
                names += [other for other in further if other not in names]
            elif link.alias and link.alias not in names:
                names.append(link.alias)
    return found


def _stays_in_its_file(symbol: Symbol) -> bool:
    """A function's locals often have names as common as `test`, which no other file can mean them by."""
    if symbol.kind == "function" and symbol.flags & _TITLED == _TITLED:
        return True
    if not symbol.flags & LOCAL or symbol.parent is None or symbol.parent.kind not in ("function", "method"):
        return False
    return symbol.name not in symbol.file.alias_names


def links_in_other_builds(graph: Graph, symbol: Symbol) -> list[Link]:
    """The uses that lead to another definition of the symbol in the usual build, and to this one in some other."""
    language = symbol.file.language
    if symbol.file.is_library or not (symbol.index and language.layout.variants(graph, symbol, symbol.path)):
        return []
    named = links.in_reach(graph, symbol, symbol.name)
    return [
        link
        for target in named.ending_like(symbol)
        if target is not symbol and target.is_symbol and _are_spelled_alike(target, symbol)
        for link in named.by_target[target]
        if symbol in language.layout.variants(graph, target, link.file.path)
    ]


def _are_spelled_alike(one: Symbol, other: Symbol) -> bool:
    """A definition that stands apart from its declaration may leave out the outer parts of its name."""
    return one.dotted_name.endswith(other.dotted_name) or other.dotted_name.endswith(one.dotted_name)


def links_to_class(graph: Graph, symbol: Symbol, among: Namespace = USES) -> Iterator[Link]:
    """The uses of a class, and of the variables and type aliases that stand for it."""
    stand_ins = [symbol.owner]
    for stand_in in stand_ins:
        for link in direct_links(graph, stand_in, among):
            yield link
            for holder in link.holders() if link.kind == "references" else ():
                is_candidate = holder.kind in ("variable", "type") and holder.owner not in stand_ins
                if is_candidate and stands_for(graph, holder, symbol):
                    stand_ins.append(holder.owner)


def is_used_outside(symbol: Symbol, found: Iterable[Link]) -> bool:
    """Whether any of the links has a site that is not inside the symbol itself."""
    holders = (holder for link in found for holder in link.holders())
    return any(all(outer.owner is not symbol for outer in (holder, *holder.ancestors())) for holder in holders)


def is_quoted(graph: Graph, language: Language, names: Iterable[str]) -> bool:
    """Whether any of the names stands in a string."""
    return any(graph.body(path) for name in names for path in graph.holding(QUOTES, name, language.family)[:1])


def stands_for(graph: Graph, holder: Symbol, symbol: Symbol) -> bool:
    if holder.is_class:
        return False
    instances = [value.instance for value in values_at(graph, (Found((holder,)),)) if isinstance(value, ClassObject)]
    return any(isinstance(instance, Instance) and instance.symbol is symbol for instance in instances)
