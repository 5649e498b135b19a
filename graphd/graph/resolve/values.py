"""What expressions evaluate to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final, TypeAlias, final

import msgspec

from graphd.facts.language import Language, Module
from graphd.graph.limits import MAX_TYPE_SIZE, MAX_UNION
from graphd.graph.symbols import Symbol


class _Value(msgspec.Struct, frozen=True, cache_hash=True, gc=False):
    pass


class Unknown(_Value, frozen=True):
    likely: "Type" = ()
    """A guess. It ranks possible calls, and makes no edge."""
    is_past_limit: bool = False
    """Inference gave up on it, so it may be anything at all, a module or a function too."""


class Foreign(_Value, frozen=True):
    """Something from a library of which nothing more is known."""

    name: str
    is_instance: bool = False
    opaque: bool = False
    """What it hands out may be the repository's own."""
    unbound: bool = False
    """It comes of a name that nothing defines, which is taken for one of the runtime's."""


class ModuleValue(_Value, frozen=True):
    language: Language
    module: Module


class Scope(_Value, frozen=True):
    """An inline module, or an object whose members are definitions."""

    symbol: Symbol


class Instance(_Value, frozen=True):
    symbol: Symbol
    arguments: "tuple[Type, ...]" = ()


class Variable(_Value, frozen=True):
    """An instance of a type parameter. With a class as its symbol it is `self`: one of that class or an heir."""

    symbol: Symbol


class ClassObject(_Value, frozen=True):
    instance: "Value"


class Above(_Value, frozen=True):
    """`super`: the receiver, with the members of one class passed over."""

    symbol: Symbol


class Function(_Value, frozen=True):
    overloads: tuple[Symbol, ...]
    receiver: "Value | None" = None


class Signature(_Value, frozen=True):
    parameters: "tuple[Type, ...]"
    result: "Type"


class Tuple(_Value, frozen=True):
    items: "tuple[Type, ...]"


class Record(_Value, frozen=True):
    names: tuple[str, ...]
    values: "tuple[Type, ...]"


Value: TypeAlias = (
    Unknown
    | Foreign
    | ModuleValue
    | Scope
    | Instance
    | Variable
    | ClassObject
    | Above
    | Function
    | Signature
    | Tuple
    | Record
)
Type: TypeAlias = tuple[Value, ...]
"""A union. The empty one has no members, like null."""
Bindings: TypeAlias = Mapping[Symbol, Type]

UNKNOWN: Final[Type] = (Unknown(),)
PAST_LIMIT: Final[Type] = (Unknown(is_past_limit=True),)


@final
class Found(_Value, frozen=True):
    """The definitions that a name leads to."""

    symbols: tuple[Symbol, ...]
    receiver: Value | None = None


@final
class Absent(_Value, frozen=True):
    """A member that its receiver is not known to have."""

    receiver: Value
    foreign: bool = False
    """A library's class may well have it."""


Place: TypeAlias = Found | Absent | Value
"""Where a name leads: to definitions, nowhere, or to something that has no definition."""
Places: TypeAlias = Sequence[Place]

_NOT_KNOWN: Final = frozenset({Unknown, Absent})
_PLAIN: Final = frozenset({Unknown, Foreign, ModuleValue, Scope, Variable, Above})


def union(values: Iterable[Value]) -> Type:
    if type(values) is list and len(values) == 1:
        return (values[0],)
    distinct = tuple(dict.fromkeys(values))
    return distinct if len(distinct) <= MAX_UNION else UNKNOWN


def is_known(type_: Iterable[Place]) -> bool:
    return not _NOT_KNOWN.issuperset(map(type, type_))


def inner_types(value: Value) -> tuple[Type, ...]:
    if type(value) is Instance:
        return value.arguments
    if type(value) in _PLAIN:
        return ()
    if isinstance(value, ClassObject):
        return ((value.instance,),)
    if isinstance(value, Signature):
        return (*value.parameters, value.result)
    if isinstance(value, Tuple):
        return value.items
    if isinstance(value, Record):
        return value.values
    if isinstance(value, Function) and value.receiver is not None:
        return ((value.receiver,),)
    return ()


def every_part(type_: Type) -> Iterator[Value]:
    """The type's values and all inside them, in reading order."""
    waiting = list(reversed(type_))
    while waiting:
        value = waiting.pop()
        yield value
        for inner in reversed(inner_types(value)):
            waiting += reversed(inner)


def variables_in(type_: Type) -> list[Symbol]:
    parts = every_part(type_) if any(map(inner_types, type_)) else type_
    found = [part.symbol for part in parts if type(part) is Variable]
    return found if len(found) < 2 else list(dict.fromkeys(found))


def within_limits(type_: Type) -> Type:
    if any(map(inner_types, type_)) and any(count > MAX_TYPE_SIZE for count, _ in enumerate(every_part(type_))):
        return UNKNOWN
    return type_


def substitute(type_: Type, bindings: Bindings) -> Type:
    values: list[Value] = []
    for value in type_:
        if isinstance(value, Variable):
            values += bindings.get(value.symbol, (value,))
        elif isinstance(value, Instance) and value.arguments:
            values.append(Instance(value.symbol, _substitute_all(value.arguments, bindings)))
        elif isinstance(value, ClassObject):
            values += classes_of(substitute((value.instance,), bindings))
        elif isinstance(value, Signature):
            values.append(Signature(_substitute_all(value.parameters, bindings), substitute(value.result, bindings)))
        elif isinstance(value, Tuple):
            values.append(Tuple(_substitute_all(value.items, bindings)))
        elif isinstance(value, Record):
            values.append(Record(value.names, _substitute_all(value.values, bindings)))
        elif isinstance(value, Function) and value.receiver is not None:
            values += [Function(value.overloads, receiver) for receiver in substitute((value.receiver,), bindings)]
        else:
            values.append(value)
    return union(values)


def as_likely(guess: Type) -> Type:
    known = [option for value in guess for option in (value.likely if isinstance(value, Unknown) else (value,))]
    return (Unknown(tuple(known)),) if known else UNKNOWN


def classes_of(instances: Type) -> Type:
    return tuple([value if isinstance(value, Unknown) else ClassObject(value) for value in instances])


def _substitute_all(types: tuple[Type, ...], bindings: Bindings) -> tuple[Type, ...]:
    return tuple([substitute(type_, bindings) for type_ in types])
