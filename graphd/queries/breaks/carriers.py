"""The names under which a literal of a structural type, or a match on a union, may be indexed.

Such a site does not spell its type. It stands under a key, a case, or the name of what it is passed to.
"""

from collections.abc import Iterator

from graphd.facts.definitions import SUPPLIED, TYPE_ALIAS
from graphd.graph import Graph, users
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.values import Instance, Record, Type
from graphd.graph.symbols import Symbol


def names_of_carriers(graph: Graph, symbol: Symbol) -> set[str]:
    """Of the definitions that name a type, the variables that wrap those, and the fields that it is joined with."""
    names: set[str] = set()
    types, takers = [symbol.owner], []
    for type_ in types:
        if type_.flags & TYPE_ALIAS:
            names.update(listed_in(graph, declared(graph, type_)))
        for holder in _users_of(graph, type_):
            if holder.flags & TYPE_ALIAS and holder not in types:
                types.append(holder)
            takers.append(holder)
    for taker in dict.fromkeys([symbol.owner, *takers]):
        for taken in all_parameters(graph, taker).types:
            names.update(listed_in(graph, taken) if symbol in classes_in(taken) else ())
        if not taker.parent_index:
            wrappers = _users_of(graph, taker) if taker.kind in ("function", "class") else ()
            for carrier in (taker, *(wrapper for wrapper in wrappers if wrapper.kind == "variable")):
                names.update(_names_of(graph, carrier))
    return names


def _users_of(graph: Graph, symbol: Symbol) -> list[Symbol]:
    graph.checkpoint()
    links = (link for link in users.direct_links(graph, symbol) if link.kind in ("references", "inherits"))
    return list(dict.fromkeys(holder.owner for link in links for holder in link.holders() if holder.owner.index))


def _names_of(graph: Graph, symbol: Symbol) -> list[str]:
    layout = symbol.file.language.layout
    is_unnamed = not symbol.parent_index and layout.is_imported_unnamed(graph, symbol)
    return [symbol.name, *(layout.import_names(graph, symbol.path) if is_unnamed else ())]


def classes_in(type_: Type) -> list[Symbol]:
    return [value.symbol for value in type_ if isinstance(value, Instance) and not value.symbol.file.is_library]


def listed_in(graph: Graph, type_: Type) -> Iterator[str]:
    """The fields of a type's options, and the texts that a union of literals keeps as a record's names."""
    for base in (base for option in classes_in(type_) for base in lineage.of(graph, option).ancestors):
        yield from (field.name for field in base.members_flagged(SUPPLIED))
    for value in type_:
        for argument in value.arguments[0] if isinstance(value, Instance) and value.arguments else ():
            yield from argument.names if isinstance(argument, Record) else ()
