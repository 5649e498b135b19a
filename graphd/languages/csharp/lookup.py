"""Where a name, or a member of a value, leads.

A name that is no type or member is taken for a library's. It may also start a namespace, so its `Foreign` value keeps
the dotted name so far, and each further part is sought as a type of that namespace.
"""

from collections.abc import Sequence

from graphd.facts.definitions import IN_CLASS, PARTIAL, PER_CLASS, PROPERTY
from graphd.facts.expressions import ANY_SPACE, CALLABLES, FILE, PRELUDE, TYPES, VALUES, Name
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import bases_of
from graphd.graph.resolve.reading import resolve_alias, values_at
from graphd.graph.resolve.semantics import NameLookup
from graphd.graph.resolve.signatures import signature_of
from graphd.graph.resolve.type_parameters import classes_behind, instances_of
from graphd.graph.resolve.values import (
    PAST_LIMIT,
    UNKNOWN,
    Above,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Instance,
    Place,
    Places,
    Record,
    Scope,
    Unknown,
    Value,
    Variable,
    is_known,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.csharp import conversions, scopes
from graphd.languages.csharp.names import NAMESPACE, ROOT
from graphd.languages.csharp.namespaces import namespace_of, qualified
from graphd.strategies import PartialClasses, crowds


class NamespacesOutwards(NameLookup):
    """Among the members of each class around the name, and then in each namespace around it and its usings."""

    def look_up(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        if name.space == ANY_SPACE and name.scope != PRELUDE:  # In a pattern, a type goes before a constant.
            as_a_type = find_name(graph, file, Name(name.name, name.scope, TYPES), 0)
            is_found = isinstance(as_a_type[0], Found) if as_a_type else False
            return as_a_type if is_found else find_name(graph, file, Name(name.name, name.scope, VALUES | TYPES), 0)
        return find_name(graph, file, name, 0)

    def inheritable(self, members: tuple[Symbol, ...], heir: Symbol) -> tuple[Symbol, ...]:
        return tuple([member for member in members if _is_inherited(member, heir)])


def _is_inherited(member: Symbol, heir: Symbol) -> bool:
    """A class does not have its interfaces' members, and a base's private one must not hide a name from further out."""
    owner = member.parent
    if owner is None or owner is heir or heir.file.is_library or lineage.is_described_in_part(owner):
        return True
    if owner.kind == "interface" and heir.kind != "interface":
        return False
    return not member.flags & IN_CLASS or member.file is heir.file or owner.dotted_name == heir.dotted_name


@inferred(UNKNOWN, PAST_LIMIT)
def find_name(graph: Graph, file: SourceFile, name: Name, arity: int) -> Places:
    if name.name == ROOT:
        return (Foreign(ROOT),)
    if name.scope == PRELUDE:  # The extractor means the generic one of two.
        return (Found(scopes.prelude(graph, file).members[name.name][-1:]),)
    start = file.symbols[name.scope]
    classes = [scope for scope in (start, *start.ancestors()) if scope.is_class]
    for scope in classes:
        receiver = ClassObject(Instance(scope)) if scope.flags & PER_CLASS else Variable(scope)
        if is_known(places := _own_member(graph, receiver, name.name, name.space, arity)):
            return tuple(places)
    if not file.is_library and (places := _in_namespaces(graph, file, start, name, arity)):
        return tuple(places)
    return _in_prelude(graph, file, name.name, name.space, arity) or _unbound(graph, file, classes, name, arity)


def _in_namespaces(graph: Graph, file: SourceFile, start: Symbol, name: Name, arity: int) -> Places:
    namespace = namespace_of(graph, start)
    is_in_a_using = start.kind in ("alias", "wildcard") and not start.name.startswith(NAMESPACE)
    for level in scopes.levels(graph, file, namespace):
        may_be_a_type = name.space & TYPES
        if may_be_a_type and (found := scopes.types_in(graph, file, [level.namespace], name.name, arity)):
            return _each(found)
        if is_in_a_using and level.namespace == namespace:
            continue
        for alias in level.usings if may_be_a_type and not arity else ():
            if alias.name == name.name:
                return resolve_alias(graph, alias)
        if may_be_a_type and (found := scopes.types_in(graph, file, level.taken_in, name.name, arity)):
            return _each(found)
        sources = [ClassObject(Instance(owner)) for owner in scopes.static_sources(graph, file, level)]
        offered = (place for source in sources for place in _own_member(graph, source, name.name, name.space, arity))
        if places := [place for place in offered if isinstance(place, Found)]:
            is_overloaded = len(places) > 1 and all(place.symbols[0].kind == "method" for place in places)
            return [Found(tuple([own for place in places for own in place.symbols]))] if is_overloaded else places
    return ()


def _each(parts: Sequence[Symbol]) -> Places:
    return [Found((part,)) for part in parts]


def _in_prelude(graph: Graph, file: SourceFile, name: str, space: int, arity: int) -> Places:
    named = scopes.prelude(graph, file).members.get(name, ()) if space & TYPES else ()
    return tuple(_each([own for own in named if scopes.has_arity(graph, own, arity)]))


def _unbound(graph: Graph, file: SourceFile, classes: list[Symbol], name: Name, arity: int) -> Places:
    if name.space & TYPES and _may_be_out_of_sight(graph, file, name.name, arity):
        return (Absent(Scope(file.symbols[FILE])),)
    if not name.space & TYPES and classes:
        inheriting = [scope for scope in classes if lineage.of(graph, scope).has_foreign_base]
        return (Absent(Variable((inheriting or classes)[0]), foreign=bool(inheriting)),)
    may_be_ours = name.space != TYPES and any(_may_have_unseen_values(graph, scope) for scope in classes)
    return (Foreign(name.name, opaque=bool(arity) or may_be_ours, unbound=True),)


def _may_be_out_of_sight(graph: Graph, file: SourceFile, name: str, arity: int) -> bool:
    """A build can add usings and references in ways that are not read. A type of the name then stays possible."""
    named = () if file.is_library else scopes.types_named(graph, name)
    return any(scopes.has_arity(graph, own, arity) for own, _ in named)


def _may_have_unseen_values(graph: Graph, symbol: Symbol) -> bool:
    """Whether a generated part, or a library's generic base, may give the class members that hold our types."""
    ancestors = lineage.of(graph, symbol).ancestors
    bases = (base for ancestor in ancestors for base in bases_of(graph, ancestor))
    return bool(symbol.flags & PARTIAL) or any(isinstance(base, Foreign) and base.opaque for base in bases)


class ExtensionMethods(PartialClasses):
    """A call of a member may also run a static method that takes the receiver, if its namespace is in sight."""

    def parts(self, graph: Graph, symbol: Symbol) -> Sequence[Symbol]:
        return scopes.parts_of(graph, symbol)

    def member(self, graph: Graph, file: SourceFile, value: Value, name: str, space: int) -> Places:
        return find_member(graph, file, value, name, space, 0)

    def may_extend_a_library(self, graph: Graph, member: Symbol) -> bool:
        return conversions.is_an_extension(member)


@inferred(UNKNOWN, PAST_LIMIT)
def find_member(graph: Graph, file: SourceFile, value: Value, name: str, space: int, arity: int) -> Places:
    if isinstance(value, Unknown):
        return tuple(members.member(graph, value, name, space))
    if isinstance(value, Foreign) and not value.is_instance:
        if found := _in_namespace(graph, file, value.name, name, space, arity):
            return tuple(found)
        own: Places = [Foreign(qualified(value.name, name), opaque=bool(arity), unbound=not arity)]
        if value.opaque and space != TYPES:
            return UNKNOWN
        value = Foreign("", is_instance=True)  # It may be a library's static value too.
    else:
        own = _own_member(graph, value, name, space, arity)
    is_found = any(isinstance(place, Found) for place in own)
    if space == TYPES or (is_found and space != CALLABLES) or isinstance(value, Above):
        return tuple(own)
    is_static = isinstance(value, ClassObject)
    receiver = value.instance if isinstance(value, ClassObject) else value
    extensions = []
    written = () if file.is_library else scopes.extension_methods_named(graph, name)
    if (few := crowds.for_call(graph, written, receiver, None)) is None:
        return tuple(own) if is_found else UNKNOWN
    for group in scopes.extension_methods(graph, file, name, few):
        candidates = [method for method in group if conversions.can_extend(graph, method, receiver)]
        if is_static:  # Only an `extension` block adds static members, and its receiver has no name here.
            candidates = [
                one for one in candidates if not graph.detail(one).parameters[0].name and one.flags & PER_CLASS
            ]
        if space != CALLABLES:
            candidates = [one for one in candidates if one.flags & PROPERTY or not _is_likelier_a_property(value, one)]
        if candidates:
            extensions.append(Found(tuple(candidates), receiver))
    if extensions and not any(isinstance(place, Unknown) for place in own):
        return (*(own if is_found else ()), *extensions)
    if space == CALLABLES and isinstance(absent := own[0], Absent) and isinstance(absent.receiver, Foreign):
        # No rule judges what a library's instance lacks, but here the name may have been an extension of ours.
        return (Absent(ClassObject(absent.receiver), foreign=True),)
    return tuple(own)


def _is_likelier_a_property(receiver: Value, method: Symbol) -> bool:
    """Whether a value that is read from the receiver is likelier a library's property than this method."""
    return method.file.is_library or isinstance(receiver, Foreign)


def _in_namespace(graph: Graph, file: SourceFile, path: str, name: str, space: int, arity: int) -> Places:
    if not space & TYPES or file.is_library:
        return ()
    written = path.removeprefix(ROOT).removeprefix(".")
    for outer in [""] if path.startswith(ROOT) else [level.namespace for level in scopes.all_levels(graph, file)]:
        if found := scopes.types_in(graph, file, [qualified(outer, written)], name, arity):
            return _each(found)
    return _in_prelude(graph, file, name, space, arity) if written.partition(".")[0] == "System" else ()


def _own_member(graph: Graph, value: Value, name: str, space: int, arity: int) -> Places:
    if isinstance(value, Record) and name not in value.names and name[:4] == "Item" and name[4:].isdecimal():
        return next(iter(value.values[int(name[4:]) - 1 :]), UNKNOWN) or UNKNOWN
    owners = classes_behind(graph, value)
    nested = owners[0].members.get(name, ()) if owners and space == TYPES else ()  # Its bases may name it.
    places = [Found(nested)] if any(own.is_class for own in nested) else members.member(graph, value, name, space)
    kept: list[Place] = []
    for place in places:
        if isinstance(place, Found):
            kept += _as_read(graph, place, space, arity)
        elif not isinstance(place, Absent) or not owners:
            kept.append(place)
    if kept:
        return kept
    if name == "Value" and space != CALLABLES and any(conversions.is_a_value_type(graph, own) for own in owners):
        return (value,)  # `T?` is read as `T`.
    return (_absent(graph, value, owners),)


def _as_read(graph: Graph, found: Found, space: int, arity: int) -> Places:
    first = found.symbols[0]
    if first.is_class:
        fitting = [own for own in found.symbols if own.is_class and scopes.has_arity(graph, own, arity)]
        return _each(scopes.constructors_first(graph, list(scopes.parts_of(graph, fitting[0])))) if fitting else ()
    if arity:
        return ()
    if first.kind == "method" and not first.flags & PROPERTY:
        return (found,)
    receiver = found.receiver
    if first.flags & PROPERTY and isinstance(receiver, ClassObject):  # A static one gives its value too.
        receiver = receiver.instance
    found = Found(found.symbols[:1], receiver)
    if space == CALLABLES:  # `items.Count()` passes over the property `Count`.
        held = values_at(graph, (found,))
        if all(isinstance(value, Instance) and signature_of(graph, value) is None for value in held):
            return ()
    return (found,)


def _absent(graph: Graph, value: Value, owners: list[Symbol]) -> Place:
    if not owners or any(isinstance(instance, Unknown) for instance in instances_of(graph, value)):
        return UNKNOWN[0]
    owner, found = owners[0], lineage.of(graph, owners[0])
    instance = value.instance if isinstance(value, ClassObject) else value
    is_plain = isinstance(instance, Instance) and not instance.arguments
    if is_plain and owner.file.is_library and owner.name != "Object":
        return Absent(Foreign(owner.name, is_instance=True), foreign=True)
    has_foreign_bound = any(isinstance(instance, Foreign) for instance in instances_of(graph, value))
    return Absent(value, not found.has_unknown_base and (has_foreign_bound or lineage.may_have_more(graph, owner)))
