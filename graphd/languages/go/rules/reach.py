"""Which files have to be read again for their demands. That takes a parse, so they are kept few."""

from collections.abc import Hashable, Iterable

from graphd.facts.definitions import SUPPLIED, TYPE_ALIAS, UNREACHABLE
from graphd.facts.keys import REQUIRES
from graphd.graph import hierarchy, users
from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import bases_of, declared
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.type_parameters import type_parameters
from graphd.graph.resolve.values import Instance, Type, every_part, inner_types
from graphd.graph.symbols import Symbol
from graphd.languages.go.rules.identity import header_of, is_pointer, pointers_in, type_name
from graphd.languages.go.rules.interfaces import as_interface, methods_of
from graphd.languages.go.vocabulary import SIGNATURE, STANDARD_METHODS, UNDERLYING


def paths_in_doubt(before: Graph, earlier: Symbol | None, graph: Graph, symbol: Symbol) -> set[str]:
    if symbol.is_class or symbol.flags & TYPE_ALIAS:
        return _of_type(before, earlier, graph, symbol)
    if earlier is None or _declaration(before, earlier) == _declaration(graph, symbol):
        return set()
    links = [*users.direct_links(graph, symbol), *users.links_in_other_builds(graph, symbol)]
    if _held(before, earlier) != _held(graph, symbol) or _expects_more(before, earlier, graph, symbol):
        return _paths(links) | _paths_giving(graph, symbol)
    # The rule about calls by name has judged the rest.
    return _paths(link for link in links if any(not site.shape or site.shape.spreads for site in link.sites.unpack()))


def _of_type(before: Graph, earlier: Symbol | None, graph: Graph, symbol: Symbol) -> set[str]:
    if earlier is None or _converts_otherwise(before, earlier, graph, symbol):
        return _paths_handling(graph, symbol)
    if len(type_parameters(before, earlier)) != len(type_parameters(graph, symbol)):
        return _paths(users.direct_links(graph, symbol))
    if len(earlier.members_flagged(SUPPLIED)) == len(symbol.members_flagged(SUPPLIED)):
        return set()
    # Only in the literal of a named container is a struct's literal not recorded under the struct's name.
    holders = {holder for link in users.direct_links(graph, symbol) for holder in link.holders()}
    containers = [holder for holder in holders if holder.kind == "type"]
    return _paths(link for named in containers for link in users.direct_links(graph, named) if link.kind == "calls")


def _converts_otherwise(before: Graph, earlier: Symbol, graph: Graph, symbol: Symbol) -> bool:
    if _held(before, earlier) != _held(graph, symbol) or earlier.kind != symbol.kind:
        return True
    had = {name: _declaration(before, method) for name, method in methods_of(before, earlier).items()}
    has = {name: _declaration(graph, method) for name, method in methods_of(graph, symbol).items()}
    if symbol.kind == "interface":
        return had != has
    if _embedded_pointers(before, earlier) - _embedded_pointers(graph, symbol):
        return True
    changed = [name for name in had if has.get(name) != had[name]]
    if UNDERLYING in symbol.members and had.keys() - has.keys():  # to the other rules, a library may have the method
        return True
    return any(name in STANDARD_METHODS or graph.holding(REQUIRES, name) for name in changed)


def _embedded_pointers(graph: Graph, struct: Symbol) -> set[str]:
    bases = {base.name for base in lineage.of(graph, struct).ancestors}
    embedded = (field for field in struct.members_flagged(SUPPLIED) if field.name in bases)
    return {field.name for field in embedded if is_pointer(graph, struct.file, graph.detail(field).value)}


def _expects_more(before: Graph, earlier: Symbol, graph: Graph, symbol: Symbol) -> bool:
    """Whether a parameter has become another interface or function type, while the calls still fit by number."""
    had, has = all_parameters(before, earlier).types, all_parameters(graph, symbol).types
    retyped = [now for was, now in zip(had, has, strict=False) if _spelling(was) != _spelling(now)]
    parts = (part for type_ in retyped for part in type_)
    return len(had) == len(has) and any(as_interface(graph, part) or header_of(graph, part) for part in parts)


def _paths_giving(graph: Graph, symbol: Symbol) -> set[str]:
    """The files that give a field its value without naming it."""
    if symbol.kind != "field" or symbol.parent is None:
        return set()
    links = users.direct_links(graph, symbol.parent)
    return _paths(link for link in links if any(site.role == "fill" for site in link.sites.unpack()))


def _paths_handling(graph: Graph, symbol: Symbol) -> set[str]:
    """A file that handles a value of a type names the type, or something whose declaration has it."""
    types = set(hierarchy.descendants(graph, symbol))
    carriers = sorted(types, key=lambda heir: heir.id)
    if symbol.flags & UNREACHABLE and symbol.parent is not None and symbol.parent.index:  # an interface with no name
        carriers += symbol.parent.members_flagged(SUPPLIED) or [symbol.parent]
    seen, paths = set(carriers), set()
    for carrier in carriers:
        graph.checkpoint()
        links = users.direct_links(graph, carrier)
        paths |= {carrier.path} | _paths(links) | _paths_giving(graph, carrier)
        for holder in dict.fromkeys(holder for link in links for holder in link.holders()):
            for candidate in holder.members_flagged(SUPPLIED) or [holder]:
                parts = (part for type_ in _types_in(graph, candidate) for part in every_part(type_))
                if candidate not in seen and any(isinstance(part, Instance) and part.symbol in types for part in parts):
                    seen.add(candidate)
                    carriers.append(candidate)
                    types.update([candidate] if candidate.is_class else ())
    return paths


def _types_in(graph: Graph, symbol: Symbol) -> list[Type]:
    """Those that a definition takes, holds or returns, or that a named type is made of."""
    if symbol.kind == "type" and not symbol.flags & TYPE_ALIAS:
        made_of = [member for name in (SIGNATURE, UNDERLYING) for member in symbol.members.get(name, ())]
        return [tuple(bases_of(graph, symbol)), *(declared(graph, member) for member in made_of)]
    bounds = [declared(graph, parameter) for parameter in type_parameters(graph, symbol)]
    return [*bounds, *all_parameters(graph, symbol).types, declared(graph, symbol)]


def _held(graph: Graph, symbol: Symbol) -> Hashable:
    """What a definition holds or returns, or what a named type is made of."""
    if symbol.is_class:
        return tuple(map(_spelling, _types_in(graph, symbol))) if symbol.kind == "type" else ()
    return _spelling(declared(graph, symbol)), is_pointer(graph, symbol.file, graph.detail(symbol).value)


def _declaration(graph: Graph, symbol: Symbol) -> Hashable:
    """All that a demand can depend on. The names of parameters are not among it."""
    passing = [parameter.passing for parameter in graph.detail(symbol).parameters]
    return tuple(map(_spelling, _types_in(graph, symbol))), *passing, *pointers_in(graph, symbol)


def _spelling(type_: Type) -> tuple[tuple[str, int], ...]:
    return tuple([(type_name(part), len(inner_types(part))) for part in every_part(type_)])


def _paths(links: Iterable[Link]) -> set[str]:
    return {link.file.path for link in links}
