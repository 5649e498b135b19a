"""The members that Django gives to models, managers, querysets, forms and views."""

from typing import Final

from graphd.facts.definitions import ASSIGNED
from graphd.facts.expressions import Member
from graphd.facts.language import library_module
from graphd.facts.names import words
from graphd.frameworks.django import settings
from graphd.frameworks.django.models import managers, relations
from graphd.frameworks.django.models.registry import STUB, described, is_model, user_models
from graphd.frameworks.django.models.vocabulary import (
    DJANGO_MODEL,
    ONE_ROW,
    ONE_TO_ONE,
    OTHER_ROWS,
    SAME_ROWS,
    SERVED_MODEL,
)
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import bases_of
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.semantics import MemberAccess
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import (
    UNKNOWN,
    Above,
    ClassObject,
    Foreign,
    Found,
    Instance,
    Places,
    Signature,
    Tuple,
    Type,
    Value,
    Variable,
    as_likely,
    classes_of,
    is_known,
    union,
)
from graphd.graph.symbols import SourceFile, Symbol

_DEFAULT_MANAGERS: Final = ("objects", "_default_manager", "_base_manager")
_KEEPING_THE_QUERY: Final = SAME_ROWS | {"get_queryset", "__or__", "__and__"}
_USUAL_MEMBERS: Final = frozenset({"id", "pk", "save", "delete", "refresh_from_db", "_meta", "DoesNotExist"})
"""Every model has these, so no relation need be sought for them."""


class DjangoMembers(MemberAccess):
    def read_field(self, graph: Graph, field: Symbol, held: Type, receiver: Value) -> Type:
        if type(receiver) is Instance and receiver.symbol.path == STUB and receiver.symbol.name == "_OtherSide":
            return receiver.arguments[0]
        if (
            field.flags & ASSIGNED
            or field.parent is None
            or type(held[0] if held else None) not in (Instance, Variable)
        ):
            return held
        if not any(is_model(graph, model) for model in classes_behind(graph, receiver)):
            return held
        if relations.relation_of(graph, field) is not None:
            return UNKNOWN if isinstance(receiver, ClassObject) else held  # the class has a descriptor
        manager = managers.installed(graph, held, managers.rows_of(graph, receiver))
        return held if manager is None else (manager,)

    def supplied(self, graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
        for ancestor in lineage.of(graph, symbol).ancestors:
            if ancestor.path == STUB:
                return _of_a_described_class(graph, receiver, symbol, name)
            if DJANGO_MODEL in ancestor.members:
                return _of_a_model(graph, receiver, symbol, name) if is_model(graph, symbol) else ()
            if SERVED_MODEL in ancestor.members and (served := _of_a_server(graph, receiver, symbol, name)):
                return served
        return ()

    def unnamed(self, graph: Graph, file: SourceFile, receivers: Type, member: Member) -> Places:
        """These depend on the settings, and so on the project that the file is in."""
        if member.name == "user" and any(_is_a(graph, receiver, "HttpRequest") for receiver in receivers):
            return tuple(map(Instance, user_models(graph, file)))
        if member.name.isupper() and any(map(is_the_settings, receivers)):
            places = settings.places(graph, file, member.name)
            return places if is_known(places) else ()
        return ()


def is_the_settings(value: Value) -> bool:
    return isinstance(value, Instance) and value.symbol.path == STUB and value.symbol.name == "_Settings"


def _is_a(graph: Graph, value: Value, name: str) -> bool:
    ancestors = (own for symbol in classes_behind(graph, value) for own in lineage.of(graph, symbol).ancestors)
    return any(own.path == STUB and own.name == name for own in ancestors)


def _of_a_described_class(graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
    if symbol.path == STUB and symbol.name == "_Historical":
        return (receiver,)
    if (base := managers.query_base(graph, symbol)) is not None:
        return _of_a_query(graph, receiver, symbol, base, name)
    return _of_a_model(graph, receiver, symbol, name) if is_model(graph, symbol) else ()


def _of_a_model(graph: Graph, receiver: Value, model: Symbol, name: str) -> Places:
    if name.startswith(("__", "<")) or name in _USUAL_MEMBERS:
        return ()
    if name in _DEFAULT_MANAGERS:
        if name == "objects" and has_no_objects(graph, model):
            return ()
        rows = managers.rows_of(graph, receiver)
        if name == "_default_manager":
            return [managers.default_manager(graph, row) for row in rows]
        return (Instance(described(graph, managers.MANAGER), (rows,)),)
    if isinstance(receiver, ClassObject):
        return ()
    return other_sides(graph, [own for own in relations.pointing_to(graph, model) if own.accessor == name], name)


def has_no_objects(graph: Graph, model: Symbol) -> bool:
    """Only a model that declares no manager gets `objects`, but a library's model may declare that."""
    bases = (base for ancestor in lineage.of(graph, model).ancestors for base in bases_of(graph, ancestor))
    is_plain = all(base.name == "Model" for base in bases if isinstance(base, Foreign))
    return is_plain and bool(managers.managers_of(graph, model))


def other_sides(graph: Graph, found: list[relations.Incoming], name: str) -> Places:
    places: list[Found | Value] = []
    for incoming in found:
        row = Instance(incoming.source)
        held = row if incoming.kind == ONE_TO_ONE else managers.default_manager(graph, row)
        # A field's users are found by its names, and it cannot know those that the heirs of its model give it.
        is_an_edge = name in incoming.field.members
        places.append(
            Found((incoming.field,), Instance(described(graph, "_OtherSide"), ((held,),))) if is_an_edge else held
        )
    return places


def _of_a_query(graph: Graph, receiver: Value, symbol: Symbol, base: Symbol, name: str) -> Places:
    if isinstance(receiver, ClassObject):
        return (Signature((), (receiver.instance,)),) if name == "as_manager" else ()
    own_querysets = managers.querysets_of(graph, receiver, symbol) if name != "get_queryset" else []
    if base.name == managers.MANAGER:
        for queryset in own_querysets:
            if members.in_class(graph, queryset, name):
                return members.member(graph, Instance(queryset, (managers.rows_of(graph, receiver),)), name)
    if name == "db_manager" or (name in _KEEPING_THE_QUERY and not isinstance(receiver, Instance)):
        # `self` stays `self`, so that a method of a shared manager gives the rows of whichever model it is called on.
        return (Signature((), (Variable(receiver.symbol) if isinstance(receiver, Above) else receiver,)),)
    if name in OTHER_ROWS:
        return (Signature((), (Foreign(managers.QUERYSET, is_instance=True, opaque=True),)),)
    if name not in _KEEPING_THE_QUERY and name.removeprefix("a") not in _GIVING_ROWS and name not in _GIVING_ROWS:
        return ()
    rows = managers.rows_of(graph, receiver)
    if name in _KEEPING_THE_QUERY:
        kept = [symbol] if base.name == managers.QUERYSET else managers.querysets_of(graph, receiver, symbol)
        return (Signature((), (Instance(kept[0] if kept else described(graph, managers.QUERYSET), (rows,)),)),)
    if len(rows) > 1 and not (isinstance(receiver, Instance) and receiver.arguments):
        rows = as_likely(rows)  # it is one of several models that share the manager
    return classes_of(rows) if name == "model" else (Signature((), _result(graph, name, rows)),)


_GIVING_ROWS: Final = ONE_ROW | words(
    b"get_or_create update_or_create bulk_create raw in_bulk iterator create_user create_superuser model"
    b" __iter__ __aiter__ __getitem__"
)


def _result(graph: Graph, method: str, rows: Type) -> Type:
    def generic(stub: str, name: str, *arguments: Type) -> Type:
        return (Instance(graph.definitions(library_module("python", stub).file or "")[0].members[name][0], arguments),)

    if method in ("__iter__", "iterator"):
        return generic("typing", "Iterator", rows)
    if method in ("__aiter__", "aiterator"):
        return generic("typing", "AsyncIterator", rows)
    if method.startswith("a"):
        return generic("typing", "Awaitable", _result(graph, method[1:], rows))
    if method.endswith("_or_create"):
        return (Tuple((rows, generic("builtins", "bool"))),)
    if method in ("bulk_create", "raw"):
        return generic("builtins", "list", rows)
    return generic("builtins", "dict", UNKNOWN, rows) if method == "in_bulk" else rows


def served_rows(graph: Graph, server: Value) -> Type:
    """Of the model that a form, a serializer, a view or an admin is for."""
    held = values_at(graph, members.member(graph, server, SERVED_MODEL))
    return union([row for value in held for row in managers.rows_of(graph, value) if isinstance(row, Instance)])


def _of_a_server(graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
    if name not in ("instance", "object", "get_object", "save", "get_queryset", "filter_queryset"):
        return ()
    rows = served_rows(graph, Instance(symbol)) if lineage.of(graph, symbol).has_foreign_base else ()
    if not rows or name in ("instance", "object"):
        return rows
    if name in ("get_object", "save"):
        return (Signature((), rows),)
    return (Signature((), tuple([managers.default_manager(graph, row) for row in rows])),)
