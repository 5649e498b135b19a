"""How a framework, or the project itself, gets to code that nothing names."""

from typing import Final

from graphd.facts.definitions import ABSTRACT, CONSTRUCTOR, PER_CLASS
from graphd.facts.keys import USES
from graphd.graph import users
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol

_LISTS_METHODS: Final = ("GetMethods", "GetMethod", "GetRuntimeMethods", "DeclaredMethods", "GetMembers")


def found_by_its_base(graph: Graph, symbol: Symbol) -> str:
    """Frameworks search assemblies for heirs of their types."""
    owner = symbol.parent if symbol.flags & CONSTRUCTOR else symbol
    if owner is None or owner.kind != "class" or owner.flags & (ABSTRACT | PER_CLASS):
        return ""
    found = lineage.of(graph, owner)
    bases = [base for base in found.ancestors if base.name != owner.name and not base.file.is_library]
    if not (found.has_foreign_base or bases):
        return ""
    if any(link.passes_arguments for link in users.links_to_class(graph, owner)):
        return ""
    is_sought = found.has_foreign_base or any(_files_handing_over(graph, base) for base in bases)
    return "a framework may find the class by its base, and construct it" if is_sought else ""


def constructed_unseen(graph: Graph, symbol: Symbol) -> str:
    owner = symbol.parent if symbol.flags & CONSTRUCTOR else None
    found = [] if owner is None or owner.flags & ABSTRACT else list(users.links_to_class(graph, owner))
    is_only_named = bool(found) and not any(link.passes_arguments for link in found)
    return "no code constructs its class, so a serialiser or a container may" if is_only_named else ""


def listed_by_reflection(graph: Graph, symbol: Symbol) -> str:
    owner = symbol.parent
    if owner is None or symbol.kind != "method" or symbol.flags & CONSTRUCTOR or users.direct_links(graph, symbol):
        return ""
    paths = {owner.path, *_files_handing_over(graph, owner)}
    listing = (path for name in _LISTS_METHODS for path in graph.holding(USES, name))
    is_listed = any(path in paths and graph.body(path) for path in listing)
    return "code that has its class goes over methods by reflection" if is_listed else ""


@memoised
def _files_handing_over(graph: Graph, symbol: Symbol) -> set[str]:
    """Those that have the class as a type argument or in a `typeof`."""
    sites = ((link, site) for link in users.direct_links(graph, symbol.owner) for site in link.sites.unpack())
    return {link.file.path for link, site in sites if site.role == "construct" and site.shape is None}
