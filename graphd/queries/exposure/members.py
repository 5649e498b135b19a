"""Methods that a library calls, and fields that it reads, once it has their class or an instance."""

from collections.abc import Iterator

from graphd.facts.definitions import CONSTRUCTOR, ENLISTS, ENTRY, IN_CLASS, OVERRIDES, PER_CLASS, PRIVATE, VARIANT
from graphd.graph import Graph, hierarchy
from graphd.graph.resolve import lineage
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol
from graphd.queries.exposure.enums import is_used_as_a_whole
from graphd.queries.exposure.found import Exposure
from graphd.queries.exposure.markers import head_of, markers_of
from graphd.queries.mentions.hits import is_mentioned_outside_docs


def callers(graph: Graph, method: Symbol, with_heirs: bool) -> Iterator[Exposure]:
    owner = lineage.class_of(graph, method.parent)
    if owner is None or owner.file.is_library or method.flags & (CONSTRUCTOR | IN_CLASS):
        return
    semantics, hooks = semantics_of(method.file), method.file.language.publishing.hooks
    if method.flags & OVERRIDES:
        if all(base.file.is_library for base in hierarchy.overridden(graph, method)):
            yield Exposure(method, "overrides a library's method")
        return
    if method.flags & (PRIVATE | ENTRY):
        return
    heirs = hierarchy.descendants(graph, owner) if with_heirs else (owner,)
    if hooks and hooks.fullmatch(method.name) and any(is_mentioned_outside_docs(graph, heir.name) for heir in heirs):
        yield Exposure(method, "a framework's hook, in a class that a setting names", is_sure=False)
    with_a_library_base = [heir for heir in heirs if lineage.of(graph, heir).has_foreign_base]
    if semantics.dispatch.may_be_called_by_a_library(graph, method, with_a_library_base):
        yield Exposure(method, "a library's base class may call it", is_sure=False)
    if with_heirs and semantics.types.may_be_handed_to_a_library(graph, owner):
        yield Exposure(method, "its class is passed as a value, so a library may call it", is_sure=False)


def readers(graph: Graph, field: Symbol) -> Iterator[Exposure]:
    owner = lineage.class_of(graph, field.parent)
    if owner is None:
        return
    publishing = field.file.language.publishing
    if publishing.field_tag is not None and (tag := publishing.field_tag.search(head_of(graph, field))):
        yield Exposure(field, f"a library reads it by its {tag[1]} tag")
    if field.flags & ENTRY:
        marked = ", ".join(markers_of(graph, field)[:3])
        yield Exposure(field, f"a library may read it{f', as it has {marked}' if marked else ''}", is_sure=False)
    if semantics_of(field.file).types.may_be_read_by_a_library(graph, field):
        yield Exposure(field, "a library may read it from its class", is_sure=False)
    is_state = field.flags & VARIANT or not field.flags & PER_CLASS
    if is_state and (marked := ", ".join(markers_of(graph, owner)[:3])):
        yield Exposure(field, f"a library may read it, as its class has {marked}", is_sure=False)
    if any(ancestor.flags & ENLISTS for ancestor in lineage.of(graph, owner).ancestors):
        yield Exposure(field, "a metaclass or a base may read it from its class", is_sure=False)
    if publishing.may_be_serialised(field):
        yield Exposure(field, "a serialiser may read it", is_sure=False)
    if field.flags & VARIANT and publishing.enums_are_enumerable and is_used_as_a_whole(graph, owner):
        yield Exposure(field, "its enum may be iterated, or converted from a value", is_sure=False)
    elif not field.flags & PRIVATE and semantics_of(field.file).types.may_be_handed_to_a_library(graph, owner):
        yield Exposure(field, "its class is passed as a value, so a library may read it", is_sure=False)


def configured_class(graph: Graph, symbol: Symbol) -> Symbol | None:
    """For a field that a library may read: the class whose users it affects. For `Meta.ordering`, the model."""
    if symbol.kind != "field" or not any(readers(graph, symbol)):
        return None
    owner = lineage.class_of(graph, symbol.parent)
    while owner is not None and owner.parent is not None and owner.parent.is_class and not owner.flags & PER_CLASS:
        owner = owner.parent
    return None if owner is None else owner.owner
