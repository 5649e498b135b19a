"""The members of a value."""

from itertools import islice
from typing import Final

from graphd.facts.definitions import ASSIGNED, CONSTRUCTOR, INFERRED, LOCAL, PROPERTY, SELECTIVE, STATIC
from graphd.facts.expressions import ANY_SPACE
from graphd.facts.language import Language
from graphd.graph.graph import Graph
from graphd.graph.limits import MAX_DELEGATIONS
from graphd.graph.memo import inferred
from graphd.graph.resolve import evaluation, extensions, generics, lineage, scopes
from graphd.graph.resolve.values import (
    UNKNOWN,
    Above,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Instance,
    ModuleValue,
    Place,
    Record,
    Scope,
    Tuple,
    Type,
    Unknown,
    Value,
    Variable,
    is_known,
    union,
)
from graphd.graph.symbols import Symbol

_OBJECTS: Final = frozenset({Instance, Variable, ClassObject, Above})


def member(graph: Graph, value: Value, name: str, space: int = ANY_SPACE) -> "scopes.Places":
    if type(value) in _OBJECTS:
        return _of_object(graph, value, name, space, MAX_DELEGATIONS)
    if type(value) is Unknown:
        if not value.likely:
            return UNKNOWN
        guesses = [place for each in value.likely for place in member(graph, each, name, space)]
        return evaluation.as_likely(evaluation.values_at(graph, guesses))
    if type(value) is ModuleValue:
        return scopes.in_module(graph, value, name, space)
    if isinstance(value, Foreign):
        return (Absent(value, foreign=True),) if value.is_instance or value.opaque else (Foreign(name),)
    if isinstance(value, Scope):
        return scopes.in_scope(graph, value.symbol, name, space, LOCAL) or (Absent(value),)
    if isinstance(value, Record):
        return value.values[value.names.index(name)] if name in value.names else (Absent(value),)
    return (Absent(value, foreign=True),)


def as_instance(graph: Graph, value: Value, language: Language) -> Value:
    """A tuple as an instance of the class that gives it members."""
    if not isinstance(value, Tuple):
        return value
    for found in evaluation.values_at(graph, scopes.in_prelude(graph, language, language.rules.tuple_class)):
        if isinstance(found, ClassObject) and isinstance(found.instance, Instance):
            return Instance(found.instance.symbol, (union([each for item in value.items for each in item]),))
    return value


def top(graph: Graph, language: Language) -> Value:
    """An instance of the class that every object is one of."""
    return _top(graph, language)[0]


@inferred(UNKNOWN)
def _top(graph: Graph, language: Language) -> Type:
    places = scopes.in_prelude(graph, language, language.rules.top_class)
    return tuple([Instance(place.symbols[0]) for place in places if isinstance(place, Found)]) or UNKNOWN


def may_have_more(graph: Graph, symbol: Symbol) -> bool:
    """Whether the class can have members or bases that are not described."""
    found, whole = lineage.of(graph, symbol), symbol.file.language.rules.top_class
    described = (each for each in found.ancestors if each.file.is_library and each.name != whole)
    return found.foreign_from is not None or any(each.members for each in described)


def instances_of(graph: Graph, receiver: Value) -> list[Value]:
    """What a receiver's members are read from: instances, and whatever else its bound allows."""
    if type(receiver) is Instance:
        return [receiver]
    if type(receiver) is ClassObject:
        return instances_of(graph, receiver.instance)
    if isinstance(receiver, (Variable, Above)):
        return list(generics.bound(graph, receiver.symbol))
    return [receiver]


def _of_object(graph: Graph, receiver: Value, name: str, space: int, delegations: int) -> "scopes.Places":
    places: list[Place] = []
    absent: list[Place] = []
    for instance in instances_of(graph, receiver):
        if not isinstance(instance, Instance):
            other = member(graph, instance, name, space)
            (places if is_known(other) else absent).extend(other)
        elif symbols := _in_instance(graph, instance, name, space, type(receiver) is Above):
            places += scopes.follow(graph, _on_its_side(symbols, receiver), space, receiver=receiver)
        elif is_known(delegated := _delegated(graph, receiver, instance.symbol, name, space, delegations)):
            places += delegated
        else:
            absent += delegated or [Absent(receiver, _may_be_foreign(graph, instance.symbol))]
    return places or absent


def _on_its_side(symbols: tuple[Symbol, ...], receiver: Value) -> tuple[Symbol, ...]:
    """Where a class and its instances each have a member of one name, the receiver's."""
    if len(symbols) == 1 or symbols[0].file.language.rules.overloading:
        return symbols
    wanted = STATIC if isinstance(receiver, ClassObject) else 0
    return tuple([each for each in symbols if each.flags & STATIC == wanted]) or symbols


def _in_instance(graph: Graph, instance: Instance, name: str, space: int, above: bool) -> tuple[Symbol, ...]:
    symbols = in_class(graph, instance.symbol, name, space, above)
    return extensions.for_receiver(graph, instance, symbols) if symbols and symbols[0].flags & SELECTIVE else symbols


def _may_be_foreign(graph: Graph, symbol: Symbol) -> bool:
    found = lineage.of(graph, symbol)
    if found.has_unknown_base:
        return False
    # The library's classes are described in part. An interface that only marks its heirs adds no members.
    return found.foreign_from is not None or any(each.file.is_library and each.members for each in found.ancestors)


def _delegated(graph: Graph, receiver: Value, symbol: Symbol, name: str, space: int, left: int) -> "scopes.Places":
    through = symbol.file.language.rules.delegate_member
    if not (through and left and (symbols := in_class(graph, symbol, through, ANY_SPACE, False))):
        return ()
    places: list[Place] = []
    for value in evaluation.values_at(graph, scopes.follow(graph, symbols, ANY_SPACE, receiver=receiver)):
        target = value.instance if isinstance(value, ClassObject) else value
        if isinstance(target, (Instance, Variable)):
            places += _of_object(graph, target, name, space, left - 1)
        else:
            places += member(graph, target, name, space)
    return places


def in_class(graph: Graph, symbol: Symbol, name: str, space: int, above: bool) -> tuple[Symbol, ...]:
    """The definitions that an instance of the class has under a name. Overloads come nearest first."""
    own, rules = symbol.members.get(name, ()), symbol.file.language.rules
    if len(own) == 1 and own[0].kind == "method" and space & ~own[0].flags and not (above or rules.overloading):
        return own
    found = lineage.of(graph, symbol)
    # A library's class has a constructor, whether or not its other members are known.
    end = found.foreign_from if name in rules.constructors else None
    chosen: tuple[Symbol, ...] = ()
    for ancestor in islice(found.ancestors, above, end):
        if name not in ancestor.members:
            continue
        own = tuple([each for each in ancestor.members[name] if space & ~each.flags and each.kind != "type_parameter"])
        if rules.implicit_receiver and ancestor.file is not symbol.file:
            own = tuple([each for each in own if not each.flags & LOCAL])
        if not own:
            continue
        if not chosen:
            chosen = own
        elif chosen[0].kind == "method":
            chosen += tuple([each for each in own if each.kind == "method"])
        elif _prevails(own[0], chosen[0]):
            chosen = own
        if not (
            chosen[0].flags & INFERRED or own[0].flags & SELECTIVE or (rules.overloading and chosen[0].kind == "method")
        ):
            break
    return chosen


def _prevails(inherited: Symbol, undeclared: Symbol) -> bool:
    if inherited.flags & INFERRED:
        return False
    return inherited.kind == "field" or bool(undeclared.flags & ASSIGNED and inherited.flags & PROPERTY)


def constructors(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """The methods that run when the class is called."""
    if names := symbol.file.language.rules.constructors:
        found = [each for name in names for each in in_class(graph, symbol, name, ANY_SPACE, False)]
    else:
        found = [each for named in symbol.members.values() for each in named]
    return tuple([each for each in found if each.flags & CONSTRUCTOR])
