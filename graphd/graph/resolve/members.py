"""The members of a value."""

from itertools import islice
from typing import Final

from graphd.facts.definitions import ASSIGNED, CONSTRUCTOR, INFERRED, LOCAL, PROPERTY, SELECTIVE, STATIC
from graphd.facts.expressions import ANY_SPACE
from graphd.graph.graph import Graph
from graphd.graph.limits import MAX_DELEGATIONS
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage, modules
from graphd.graph.resolve.reading import follow, values_at
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import instances_of
from graphd.graph.resolve.values import (
    PAST_LIMIT,
    Above,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Instance,
    ModuleValue,
    Place,
    Places,
    Record,
    Scope,
    Tuple,
    Type,
    Unknown,
    Value,
    Variable,
    as_likely,
    is_known,
    union,
)
from graphd.graph.symbols import SourceFile, Symbol

_OBJECTS: Final = frozenset({Instance, Variable, ClassObject, Above})


def member(graph: Graph, value: Value, name: str, space: int = ANY_SPACE) -> Places:
    if type(value) in _OBJECTS:
        return _of_object(graph, value, name, space, MAX_DELEGATIONS)
    if type(value) is Unknown:
        if not value.likely:
            return (value,)
        guesses = [place for guess in value.likely for place in member(graph, guess, name, space)]
        return as_likely(values_at(graph, guesses))
    if type(value) is ModuleValue:
        return modules.in_module(graph, value, name, space)
    if isinstance(value, Foreign):
        return (Absent(value, foreign=True),) if value.is_instance or value.opaque else (Foreign(name),)
    if isinstance(value, Scope):
        return modules.in_scope(graph, value.symbol, name, space, LOCAL) or (Absent(value),)
    if isinstance(value, Record):
        return value.values[value.names.index(name)] if name in value.names else (Absent(value),)
    return (Absent(value, foreign=True),)


def read_member(graph: Graph, value: Value, name: str) -> Type:
    return values_at(graph, member(graph, value, name))


def converted(graph: Graph, value: Value) -> Type:
    """What the language turns the value into where it does not fit as it is. Empty if nothing."""
    name = semantics_of(value.symbol.file).vocabulary.conversion_member if isinstance(value, Instance) else ""
    places = member(graph, value, name) if name else ()
    return values_at(graph, [place for place in places if isinstance(place, Found)])


def as_instance(graph: Graph, value: Value, file: SourceFile) -> Value:
    """A tuple as an instance of the class that gives it members in the file's language. Any other value as it is."""
    if not isinstance(value, Tuple):
        return value
    for found in values_at(graph, modules.in_prelude(graph, file, semantics_of(file).vocabulary.tuple_class)):
        if isinstance(found, ClassObject) and isinstance(found.instance, Instance):
            return Instance(found.instance.symbol, (union([option for item in value.items for option in item]),))
    return value


def in_class(
    graph: Graph, symbol: Symbol, name: str, space: int = ANY_SPACE, above: bool = False
) -> tuple[Symbol, ...]:
    """The definitions that an instance of the class has under a name, nearest first. `above` passes over its own."""
    own, semantics = symbol.members.get(name, ()), semantics_of(symbol.file)
    hides_inherited = semantics.overloads.hides_inherited
    if len(own) == 1 and own[0].kind == "method" and space & ~own[0].flags and not above and hides_inherited(own[0]):
        return own
    found = lineage.of(graph, symbol)
    # A library's class has a constructor, whether or not its other members are known.
    end = found.foreign_from if name in semantics.vocabulary.constructors else None
    chosen: tuple[Symbol, ...] = ()
    for ancestor in islice(found.ancestors, above, end):
        if name not in ancestor.members:
            continue
        in_space = [
            child for child in ancestor.members[name] if space & ~child.flags and child.kind != "type_parameter"
        ]
        if not (own := semantics.names.inheritable(tuple(in_space), symbol)):
            continue
        if not chosen:
            chosen = own
        elif chosen[0].kind == "method":
            chosen += tuple([child for child in own if child.kind == "method"])
        elif _prevails(own[0], chosen[0]):
            chosen = own
        may_be_overloaded = chosen[0].kind == "method" and not hides_inherited(chosen[0])
        if not (chosen[0].flags & INFERRED or own[0].flags & SELECTIVE or may_be_overloaded):
            break
    return chosen


def constructors(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """The methods that run when the class is called."""
    if names := semantics_of(symbol.file).vocabulary.constructors:
        return tuple([own for name in names for own in in_class(graph, symbol, name) if own.flags & CONSTRUCTOR])
    return _own_constructors(graph, symbol)


@memoised
def _own_constructors(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """An enum may have thousands of values, each of which calls one."""
    return tuple([child for named in symbol.members.values() for child in named if child.flags & CONSTRUCTOR])


def _prevails(inherited: Symbol, undeclared: Symbol) -> bool:
    """Whether a base's member says more than a field whose type was only inferred."""
    if inherited.flags & INFERRED:
        return False
    return inherited.kind == "field" or bool(undeclared.flags & ASSIGNED and inherited.flags & PROPERTY)


def _of_object(graph: Graph, receiver: Value, name: str, space: int, delegations: int) -> Places:
    places: list[Place] = []
    absent: list[Place] = []
    for instance in instances_of(graph, receiver):
        if not isinstance(instance, Instance):
            other = member(graph, instance, name, space)
            (places if is_known(other) else absent).extend(other)
        elif symbols := _in_instance(graph, instance, name, space, type(receiver) is Above):
            places += follow(graph, _on_its_side(symbols, receiver), space, receiver=receiver)
        elif is_known(delegated := _delegated(graph, receiver, instance.symbol, name, space, delegations)):
            places += delegated
        else:
            absent += delegated or [Absent(receiver, _may_be_foreign(graph, instance.symbol))]
    return places or absent


def _in_instance(graph: Graph, instance: Instance, name: str, space: int, above: bool) -> tuple[Symbol, ...]:
    symbols = in_class(graph, instance.symbol, name, space, above)
    if symbols and symbols[0].flags & SELECTIVE:
        return semantics_of(symbols[0].file).extensions.for_receiver(graph, instance, symbols)
    return symbols


def _on_its_side(symbols: tuple[Symbol, ...], receiver: Value) -> tuple[Symbol, ...]:
    """Where a class and its instances each have a member of one name, the receiver's. Overloads may be of either."""
    if len(symbols) == 1 or not semantics_of(symbols[0].file).overloads.hides_inherited(symbols[0]):
        return symbols
    wanted = STATIC if isinstance(receiver, ClassObject) else 0
    return tuple([symbol for symbol in symbols if symbol.flags & STATIC == wanted]) or symbols


def _may_be_foreign(graph: Graph, symbol: Symbol) -> bool:
    found = lineage.of(graph, symbol)
    if found.has_unknown_base:
        return False
    # The library's classes are described in part. An interface that only marks its heirs adds no members.
    return found.has_foreign_base or any(base.file.is_library and base.members for base in found.ancestors)


def _delegated(graph: Graph, receiver: Value, symbol: Symbol, name: str, space: int, steps_left: int) -> Places:
    places: list[Place] = []
    accesses = semantics_of(symbol.file).member_access
    if not steps_left:
        return PAST_LIMIT if any(access.stand_ins(graph, receiver, symbol) for access in accesses) else ()
    for access in accesses:
        places += access.supplied(graph, receiver, symbol, name)
        for value in access.stand_ins(graph, receiver, symbol):
            target = value.instance if isinstance(value, ClassObject) else value
            if isinstance(target, (Instance, Variable)):
                places += _of_object(graph, target, name, space, steps_left - 1)
            else:
                places += member(graph, target, name, space)
    return places
