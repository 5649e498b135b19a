"""Imports that find nothing, but may reach a symbol through an alias that only a bundler knows. None is an edge."""

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import First, Import, Lookup
from graphd.facts.sites import UNNAMED
from graphd.graph import Graph, links, users
from graphd.graph.links import Link
from graphd.graph.symbols import SourceFile, Symbol


def of_symbol(graph: Graph, symbol: Symbol) -> list[Link]:
    """Those that may bring a top-level symbol, and the uses of the names that they give it."""
    layout = symbol.file.language.layout
    if symbol.parent_index or symbol.file.is_library or layout.may_be_alias_of is None:
        return []
    resolved = users.direct_links(graph, symbol)
    modules = [link.file for link in resolved if link.alias == UNNAMED]
    if layout.is_imported_unnamed(graph, symbol):
        modules.append(symbol.file)
    waiting = [link for module in modules for link in of_module(graph, module)]
    for name in dict.fromkeys([symbol.name, *(link.alias for link in resolved if _exports_its_alias(link))]):
        waiting += _by_name(graph, symbol, name)
    found: dict[tuple[str, str, int], Link] = {}
    for link in waiting:
        if (key := (link.file.path, link.name, link.position)) in found:
            continue
        found[key] = link
        if link.kind == "imports":
            local = link.name if link.alias in ("", UNNAMED) else link.alias
            waiting += [use for use in links.in_file(graph, link.file.path, local) if use.possible]
        if _exports_its_alias(link):
            waiting += _by_name(graph, symbol, link.alias)
    return list(found.values())


def of_module(graph: Graph, file: SourceFile) -> list[Link]:
    """Those that may take a file whole, or its default export."""
    layout = file.language.layout
    if layout.may_be_alias_of is None:
        return []
    names = layout.import_names(graph, file.path)
    lost = (link for name in names for link in links.named(graph, file.language, name).lost)
    return [link for link in lost if (whole := _module_taken(graph, link)) and layout.may_be_alias_of(whole, file.path)]


def _by_name(graph: Graph, symbol: Symbol, name: str) -> list[Link]:
    return [link for link in links.named(graph, symbol.file.language, name).lost if not _module_taken(graph, link)]


def _module_taken(graph: Graph, link: Link) -> str:
    """The specifier, unless the import picks a name."""
    expression = link.expression(graph)
    last = expression.options[-1] if isinstance(expression, First) else expression
    module = last.base if isinstance(last, Lookup) else last
    return module.specifier if isinstance(module, Import) else ""


def _exports_its_alias(link: Link) -> bool:
    named = link.file.symbols[0].members.get(link.alias, ()) if link.alias not in ("", UNNAMED) else ()
    return any(not alias.flags & LOCAL for alias in named)
