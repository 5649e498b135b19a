"""From like-named definitions to the places that they stand for, and from places to the values read there."""

from collections.abc import Iterable

from graphd.facts.definitions import PROPERTY, TYPE_ALIAS, TYPE_VARIABLE
from graphd.facts.expressions import TYPES, Member
from graphd.facts.language import Module
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import declared, locate
from graphd.graph.resolve.lineage import receiver_bindings
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import apply
from graphd.graph.resolve.values import (
    PAST_LIMIT,
    UNKNOWN,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Function,
    Instance,
    ModuleValue,
    Place,
    Places,
    Scope,
    Type,
    Value,
    Variable,
    classes_of,
    union,
    variables_in,
)
from graphd.graph.symbols import Symbol


def follow(
    graph: Graph, symbols: tuple[Symbol, ...], space: int, hidden: int = 0, receiver: Value | None = None
) -> Places:
    """Those in the name space that have none of the flags `hidden`, with each alias replaced by what it stands for."""
    places: list[Place] = []
    direct = []
    for symbol in symbols:
        if symbol.flags & hidden or not space & ~symbol.flags:
            continue
        if symbol.kind != "alias":
            direct.append(symbol)
            continue
        for place in resolve_alias(graph, symbol):
            if type(place) is Found:
                if receiver is None and len(place.symbols) == 1 and space & ~place.symbols[0].flags:
                    places.append(place)
                elif fitting := tuple([target for target in place.symbols if space & ~target.flags]):
                    # An alias among a class's members, of another of them, is bound like that one.
                    is_sibling = receiver is not None and fitting[0].parent is symbol.parent
                    places.append(Found(fitting, receiver if is_sibling else place.receiver))
            elif space & TYPES or semantics_of(symbol.file).types.is_value(place):
                places.append(place)
            elif type(place) is ModuleValue:
                places += _beside_a_module(graph, symbol, space)
    if direct:
        places.insert(0, Found(tuple(direct), receiver))
    return places


@inferred((), PAST_LIMIT)
def resolve_alias(graph: Graph, alias: Symbol) -> Places:
    return tuple(locate(graph, alias.file, graph.detail(alias).value))


@inferred((), PAST_LIMIT)
def _beside_a_module(graph: Graph, alias: Symbol, space: int) -> Places:
    """A module hides its namesake only among types. An import of the name also brings a value from a wildcard."""
    imported = graph.detail(alias).value
    if type(imported) is not Member:
        return ()
    places = locate(graph, alias.file, Member(imported.base, imported.name, space))
    own = resolve_alias(graph, alias)
    return tuple([place for place in places if type(place) is Found and place not in own])


def values_at(graph: Graph, places: Iterable[Place]) -> Type:
    values: list[Value] = []
    for place in places:
        if type(place) is Found:
            values += _held(graph, place)
        elif type(place) is Absent:
            owner = place.receiver
            holds_nothing_of_ours = isinstance(owner, Foreign) and not owner.opaque
            values += (Foreign("", is_instance=True),) if holds_nothing_of_ours else UNKNOWN
        else:
            values.append(place)
    return tuple(values) if len(values) < 2 else union(values)


def _held(graph: Graph, found: Found) -> list[Value]:
    values: list[Value] = []
    overloads = []
    for symbol in found.symbols:
        kind, flags = symbol.kind, symbol.flags
        if kind in ("function", "method") and not flags & PROPERTY:
            overloads.append(symbol)
        elif symbol.is_class:
            values.append(ClassObject(Instance(symbol)))
        elif kind == "type_parameter" or flags & TYPE_VARIABLE:
            values.append(ClassObject(Variable(symbol)))
        elif kind == "namespace":
            values.append(Scope(symbol))
        elif kind == "file":
            values.append(ModuleValue(symbol.file.language, Module(symbol.path)))
        elif flags & PROPERTY and isinstance(found.receiver, ClassObject):
            values += UNKNOWN
        else:
            held = _read(graph, symbol, found.receiver)
            values += classes_of(held) if flags & TYPE_ALIAS or kind == "extension" else held
    if overloads:
        values.append(Function(tuple(overloads), found.receiver))
    return values


def _read(graph: Graph, symbol: Symbol, receiver: Value | None) -> Type:
    held = declared(graph, symbol)
    if receiver is None:
        return held
    if variables := variables_in(held):
        bindings = receiver_bindings(graph, receiver, symbol.parent)
        if symbol.flags & TYPE_ALIAS:  # its own parameters stay open until it is given arguments
            bindings.update({variable: (Variable(variable),) for variable in variables if variable.parent is symbol})
        held = apply(graph, held, bindings)
    if symbol.kind == "field":
        for access in semantics_of(symbol.file).member_access:
            held = access.read_field(graph, symbol, held, receiver)
    return held
