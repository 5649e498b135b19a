"""Where the names lead that `vocabulary` has a way for."""

from typing import Final

from graphd.facts.definitions import ASSIGNED
from graphd.facts.expressions import Call, Expr, Lookup, Member
from graphd.frameworks.django import settings
from graphd.frameworks.django.models import managers, registry, relations, vocabulary
from graphd.frameworks.django.models.members import other_sides, served_rows
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.semantics import Lookups
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import (
    UNKNOWN,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Instance,
    Place,
    Places,
    Type,
    Unknown,
    Value,
    classes_of,
    is_known,
    union,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.python.vocabulary import MODEL


def rows_behind(graph: Graph, file: SourceFile, base: Expr) -> Type:
    """A model's class tells by its mark alone, which also holds where Django is part of the repository."""
    values = evaluate(graph, file, base)
    if isinstance(base, Lookup) and base.way in (vocabulary.ROW, vocabulary.QUERIED):
        return values
    return union([row for value in values for row in _marked(graph, value) or managers.rows_of(graph, value)])


def _marked(graph: Graph, value: Value) -> Type:
    classes = classes_behind(graph, value) if isinstance(value, ClassObject) else ()
    return tuple([Instance(own) for own in classes if members.in_class(graph, own, MODEL)])


def _queried(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    rows: list[Value] = []
    method, *keywords = lookup.name.split()
    for value in evaluate(graph, file, lookup.base):
        classes = classes_behind(graph, value)
        if any(_keeps_keywords(graph, own, method, keywords) for own in classes):
            return ()
        if isinstance(value, Unknown) or any(managers.query_base(graph, own) for own in classes):
            rows += managers.rows_of(graph, value)
    if not is_known(rows) and isinstance(lookup.base, Member) and lookup.base.name == "objects":
        return [row for value in evaluate(graph, file, lookup.base.base) for row in _marked(graph, value)] or rows
    return rows


def _keeps_keywords(graph: Graph, query: Symbol, method: str, keywords: list[str]) -> bool:
    """The keywords that an override of `create` takes by name need not be fields."""
    parameters = (own for found in members.in_class(graph, query, method) for own in graph.detail(found).parameters)
    return any(own.name in keywords for own in parameters)


def _field(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    places: list[Place] = []
    for row in rows_behind(graph, file, lookup.base):
        if isinstance(row, Unknown):
            places += UNKNOWN if _is_in_some_model(graph, lookup.name) else ()
        elif lookup.way == vocabulary.ATTRIBUTE:
            places += _attribute(graph, row, lookup.name)
        else:
            places += _column(graph, row, lookup.name)
    return places


def _attribute(graph: Graph, row: Value, name: str) -> Places:
    """One that its class has, which an attribute that only a method assigns is not."""
    places = members.member(graph, row, name) or UNKNOWN
    if isinstance(places[0], Found) and places[0].symbols[0].flags & ASSIGNED:
        return (Absent(row, foreign=True),)
    return (Foreign(name),) if name in ("id", "pk") and isinstance(places[0], Absent) else _as_named(places)


def _as_named(places: Places) -> Places:
    """Django calls a method that a string names, so that is no read of it without a call."""
    return [
        Found(place.symbols) if isinstance(place, Found) and place.symbols[0].kind == "method" else place
        for place in places
    ]


def _column(graph: Graph, row: Value, name: str) -> Places:
    """A method or a property is of no use to the database."""
    places: list[Place] = []
    for model in classes_behind(graph, row):
        own = members.in_class(graph, model, name)
        if own and own[0].kind in ("field", "alias") and not own[0].flags & ASSIGNED:
            places += members.member(graph, row, name)
        elif name in ("id", "pk"):
            places.append(Foreign(name))
        else:
            incoming = [found for found in relations.pointing_to(graph, model) if found.query_name == name]
            places += other_sides(graph, incoming, name) or (Absent(row, foreign=True),)
    return places


@inferred(False)
def _is_in_some_model(graph: Graph, name: str) -> bool:
    files = (file for path in graph.declaring(name) if (file := graph.file(path)) and file.language.name == "python")
    owners = (symbol.parent for file in files for symbol in file.named(name) if symbol.kind == "field")
    return any(owner is not None and owner.is_class and registry.is_model(graph, owner) for owner in owners)


def _listed(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    places: list[Place] = []
    for server in evaluate(graph, file, lookup.base):
        if rows := served_rows(graph, server):
            places += _as_named([own for own in members.member(graph, server, lookup.name) if isinstance(own, Found)])
        for row in rows:
            places += _attribute(graph, row, lookup.name)
            if isinstance(places[-1], Absent):  # a filter set lists names as a query has them
                places[-1:] = _column(graph, row, lookup.name)
    return [place for place in places if not isinstance(place, Absent)] or places


def _row(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return [row for row in rows_behind(graph, file, lookup.base) if not isinstance(row, Unknown)]


def _relation(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    classes = (value for value in evaluate(graph, file, lookup.base) if isinstance(value, ClassObject))
    rows = [row for value in classes for row in managers.rows_of(graph, value)]
    if vocabulary.Relation.unpack(lookup.name).kind == vocabulary.MANY_TO_MANY:
        return [managers.default_manager(graph, row) for row in rows]
    return rows


def _labelled(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    if registry.is_django_ours(graph, file):
        return UNKNOWN
    return [Found((model,)) for model in registry.labelled(graph, file, lookup.name)] or (Foreign("", unbound=True),)


def _historical(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return UNKNOWN if registry.is_django_ours(graph, file) else (Instance(registry.described(graph, "_Historical")),)


def _user_model(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    users = classes_of(tuple(map(Instance, registry.user_models(graph, file))))
    return evaluate(graph, file, Call(lookup.base)) if registry.is_django_ours(graph, file) else users or UNKNOWN


def _setting(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return settings.places(graph, file, lookup.name)


LOOKUPS: Final[Lookups] = {
    vocabulary.FIELD: _field,
    vocabulary.ATTRIBUTE: _field,
    vocabulary.LISTED: _listed,
    vocabulary.ANNOTATION: lambda graph, file, lookup: (),
    vocabulary.ROW: _row,
    vocabulary.QUERIED: _queried,
    vocabulary.RELATION: _relation,
    vocabulary.LABELLED: _labelled,
    vocabulary.USER_MODEL: _user_model,
    vocabulary.HISTORICAL: _historical,
    vocabulary.SETTING: _setting,
}
