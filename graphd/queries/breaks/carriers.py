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
    """Of the definitions that name a type, and of the aliases and variables that wrap those in turn."""
    names: set[str] = set()
    carriers = {symbol.owner: None}
    waiting = [symbol.owner]
    for carrier in waiting:
        graph.checkpoint()
        names.add(carrier.name)
        layout = carrier.file.language.layout
        if not carrier.parent_index and layout.is_imported_unnamed(graph, carrier):
            names.update(layout.import_names(graph, carrier.path))
        for type_ in (declared(graph, carrier), *all_parameters(graph, carrier).types):
            if carrier.flags & TYPE_ALIAS or any(option is symbol for option in classes_in(type_)):
                names.update(listed_in(graph, type_))
        is_a_type = carrier.is_class or carrier.flags & TYPE_ALIAS
        links = (link for link in users.direct_links(graph, carrier) if link.kind != "imports")
        for holder in (holder.owner for link in links for holder in link.holders()):
            is_wrapper = holder.kind == "variable" or holder.flags & TYPE_ALIAS
            takes_it = is_a_type and (carrier is symbol.owner or carrier.flags & TYPE_ALIAS)
            if holder not in carriers and holder.index and (is_wrapper or takes_it):
                carriers[holder] = None
                waiting.append(holder)
    return names


def classes_in(type_: Type) -> list[Symbol]:
    return [value.symbol for value in type_ if isinstance(value, Instance) and not value.symbol.file.is_library]


def listed_in(graph: Graph, type_: Type) -> Iterator[str]:
    """The fields of a type's options, and the texts that a union of literals keeps as a record's names."""
    for base in (base for option in classes_in(type_) for base in lineage.of(graph, option).ancestors):
        yield from (field.name for field in base.members_flagged(SUPPLIED))
    for value in type_:
        for argument in value.arguments[0] if isinstance(value, Instance) and value.arguments else ():
            yield from argument.names if isinstance(argument, Record) else ()
