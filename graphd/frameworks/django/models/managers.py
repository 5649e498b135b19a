"""Managers and querysets, and the model that each is for.

One is an `Instance` whose first type argument is a row, whether or not its class is generic. The second, if a manager
has one, is the queryset whose methods it offers.
"""

from typing import Final

from graphd.facts.definitions import ADDRESSABLE, ASSIGNED, INTRODUCED
from graphd.facts.keys import USES
from graphd.frameworks.django.models.registry import STUB, classes_in, described, is_model
from graphd.frameworks.django.models.relations import relation_of
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ClassObject, Instance, Type, Unknown, Value, Variable, is_known, union
from graphd.graph.symbols import Symbol

MANAGER: Final = "Manager"
QUERYSET: Final = "QuerySet"


def query_base(graph: Graph, symbol: Symbol) -> Symbol | None:
    """The stub's `Manager` or `QuerySet`, if the class is one."""
    ancestors = lineage.of(graph, symbol).ancestors
    return next((own for own in ancestors if own.path == STUB and own.name in (MANAGER, QUERYSET)), None)


def rows_of(graph: Graph, value: Value) -> Type:
    """Instances of the model that a class, a row, a manager or a queryset stands for."""
    if isinstance(value, Unknown):
        return (Unknown(),)
    value = value.instance if isinstance(value, ClassObject) else value
    rows: list[Value] = []
    for symbol in classes_behind(graph, value):
        if is_model(graph, symbol):
            rows.append(value if isinstance(value, Variable) else Instance(symbol))
        elif (base := query_base(graph, symbol)) is not None:
            rows += _queried(graph, value, symbol, base)
    return union(rows)


def _queried(graph: Graph, query: Value, symbol: Symbol, base: Symbol) -> Type:
    if isinstance(query, Instance) and query.arguments and is_known(query.arguments[0]):
        return query.arguments[0]
    for given in lineage.of(graph, symbol).ancestors[base].values():
        if rows := tuple([row for row in given if isinstance(row, Instance) and is_model(graph, row.symbol)]):
            return rows
    return tuple(map(Instance, _served_by(graph, symbol))) or (Unknown(),)


@inferred(())
def _served_by(graph: Graph, query: Symbol) -> tuple[Symbol, ...]:
    """The models that have a class as a manager, or as the queryset of one."""
    wanted = [] if query.file.is_library else [query]
    models: dict[Symbol, None] = {}
    for sought in wanted:
        for path in sorted({sought.path, *graph.holding(USES, sought.name, "python")}):
            for symbol in classes_in(graph, path):
                if is_model(graph, symbol):
                    own = (manager for field, manager in managers_of(graph, symbol) if field.parent is symbol)
                    if any(_offers(graph, manager, query) for manager in own):
                        models[symbol] = None
                elif symbol not in wanted and query_base(graph, symbol) and _offers(graph, Instance(symbol), sought):
                    wanted.append(symbol)
    return tuple(models)


def _offers(graph: Graph, manager: Instance, query: Symbol) -> bool:
    classes = (manager.symbol, *querysets_of(graph, manager, manager.symbol))
    return any(query in lineage.of(graph, symbol).ancestors for symbol in classes)


def querysets_of(graph: Graph, manager: Value, symbol: Symbol) -> list[Symbol]:
    """The repository's classes of queryset that a manager hands out."""
    values: list[Value] = list(manager.arguments[1]) if isinstance(manager, Instance) and manager.arguments[1:] else []
    for getter in members.in_class(graph, symbol, "get_queryset"):
        values = [*declared(graph, getter), *values]
    classes = (value.symbol for value in values if isinstance(value, Instance) and not value.symbol.file.is_library)
    return [own for own in dict.fromkeys(classes) if (base := query_base(graph, own)) and base.name == QUERYSET][:1]


def installed(graph: Graph, held: Type, rows: Type) -> Instance | None:
    """What a model's field holds, as the manager of those rows. None if it is no manager."""
    queries = [value for value in held if isinstance(value, Instance) and query_base(graph, value.symbol)]
    if not queries:
        return None
    # `from_queryset` is described as giving either class.
    return Instance(queries[0].symbol, (rows, tuple(queries[1:])) if queries[1:] else (rows,))


@inferred(())
def managers_of(graph: Graph, model: Symbol) -> tuple[tuple[Symbol, Instance], ...]:
    """Its fields that hold a manager, each with that. The first is the default one."""
    found = []
    for ancestor in lineage.of(graph, model).ancestors:
        for field in ancestor.members_flagged(ADDRESSABLE):
            if field.flags & (INTRODUCED | ASSIGNED) or relation_of(graph, field) is not None:
                continue
            if (manager := installed(graph, declared(graph, field), (Instance(model),))) is not None:
                found.append((field, manager))
    return tuple(found)


def default_manager(graph: Graph, row: Value) -> Instance:
    """The other side of a relation is read through one of the same class."""
    own = [manager for model in classes_behind(graph, row) for _, manager in managers_of(graph, model)]
    if not own:
        return Instance(described(graph, MANAGER), ((row,),))
    return Instance(own[0].symbol, ((row,), *own[0].arguments[1:]))
