"""How code can depend on a field, or on an enum's member, without naming it."""

from graphd.facts.definitions import PER_CLASS, STRUCTURAL, SUPPLIED, VARIANT
from graphd.facts.keys import USES
from graphd.graph import Graph, hierarchy, users
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.queries.exposure.members import readers


def may_be_used_unnamed(graph: Graph, field: Symbol) -> bool:
    owner = lineage.class_of(graph, field.parent)
    # The properties of an interface describe data, which often comes from elsewhere.
    if owner is None or owner.kind == "interface" or owner.flags & STRUCTURAL or any(readers(graph, field)):
        return True
    if any(hierarchy.dispatched(graph, field)) or _shares_its_name_with_a_relative(graph, field, owner):
        return True
    if field.flags & SUPPLIED and _is_filled_by_position(graph, owner):
        return True
    return bool(field.flags & VARIANT or not field.flags & PER_CLASS) and _is_reflected_on(graph, owner)


def _shares_its_name_with_a_relative(graph: Graph, field: Symbol, owner: Symbol) -> bool:
    relatives = {base for heir in hierarchy.descendants(graph, owner) for base in lineage.of(graph, heir).ancestors}
    return any(field.name in relative.members for relative in relatives if relative is not field.parent)


@memoised
def _is_filled_by_position(graph: Graph, symbol: Symbol) -> bool:
    links = (link for heir in hierarchy.descendants(graph, symbol) for link in users.links_to_class(graph, heir))
    shapes = (site.shape for link in links for site in link.sites.unpack() if site.shape is not None)
    return any(shape.positional or shape.spreads or shape.spreads_keywords for shape in shapes)


@memoised
def _is_reflected_on(graph: Graph, symbol: Symbol) -> bool:
    """Whether a file that has the class, or names it, also uses one of the language's ways to go over all members."""
    family = {base for heir in hierarchy.descendants(graph, symbol) for base in lineage.of(graph, heir).ancestors}
    ours = [relative for relative in family if not relative.file.is_library]
    paths = {relative.path for relative in ours}
    paths.update(link.file.path for relative in ours for link in users.links_to_class(graph, relative))
    reflecting = (path for name in symbol.file.language.publishing.reflection for path in graph.holding(USES, name))
    return any(path in paths and graph.body(path) for path in reflecting)
