"""Everything that a name may mean, in the order in which Kotlin tries it."""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from graphd.facts.definitions import (
    CONSTRUCTOR,
    IN_CLASS,
    IN_HEIRS,
    IN_PACKAGE,
    OVERRIDES,
    PER_CLASS,
    PROPERTY,
    RECEIVER,
    TYPE_ALIAS,
)
from graphd.facts.expressions import ANY_SPACE, CALLABLES, PRELUDE, TYPES, VALUES, Expr, Lookup, Name, TupleOf
from graphd.facts.language import library_module
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage, members, modules
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.reading import resolve_alias
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import (
    PAST_LIMIT,
    UNKNOWN,
    Above,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Instance,
    ModuleValue,
    Place,
    Places,
    Type,
    Unknown,
    Value,
    Variable,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.java.interop import is_a_property
from graphd.languages.java.layout import is_kotlin, notes
from graphd.languages.kotlin.names import COMPANION, SELECT, SINGLETON, WITHIN, getter_names

UNDETERMINED: Final = Foreign("?", is_instance=True, opaque=True)
"""The receiver of a lambda that is passed to something that is not described. Most such lambdas have none."""

# Nearly every file spells these, so a search for who else declares them would make every edit matter.
_EVERYWHERE: Final = words(b"Any Unit Nothing String Int Long Boolean Double Float Char Byte Short Array List Set Map")


class Sought(NamedTuple):
    file: SourceFile
    name: Name
    lambdas: tuple[Expr, ...] = ()
    """The receivers that no definition around gives, innermost first."""


class Level(NamedTuple):
    """Definitions of equal priority. A later level counts only if none of these applies."""

    symbols: tuple[Symbol, ...]
    receiver: Value | None = None
    are_extensions: bool = False
    """They take `receiver` as their first parameter, and it is not yet known whether it fits."""
    holder: Value | None = None
    """For extensions that are members, the instance whose members they are."""
    is_imported: bool = False
    is_getter: bool = False


Step = Level | Place
"""A place among the levels is a meaning that has no definition, or a receiver of which too little is known."""


def sought_by(file: SourceFile, expression: Expr) -> tuple[Sought, tuple[Expr, ...]] | None:
    """The name that an expression ends in, and its receiver if one is written."""
    if type(expression) is Name:
        return Sought(file, expression), ()
    if type(expression) is not Lookup or expression.way not in (SELECT, WITHIN) or type(expression.base) is not TupleOf:
        return None
    name, *rest = expression.base.items
    written = int(expression.way == SELECT)
    return (Sought(file, name, tuple(rest[written:])), tuple(rest[:written])) if type(name) is Name else None


@inferred(UNKNOWN, PAST_LIMIT)
def values_of(graph: Graph, file: SourceFile, expression: Expr) -> Type:
    """A chain's receivers are asked for again by each lambda in it, and each time its arguments choose."""
    return evaluate(graph, file, expression)


def as_object(graph: Graph, value: Value) -> Value:
    """The name of an object, or of a class with a companion, stands for that one instance."""
    if type(value) is ClassObject and type(value.instance) is Instance:
        symbol = value.instance.symbol
        if is_an_object(symbol):
            return value.instance
        return companion_of(graph, symbol) or value
    return value


def is_an_object(symbol: Symbol) -> bool:
    return SINGLETON in symbol.members and not symbol.members[SINGLETON][0].is_symbol


def companion_of(graph: Graph, symbol: Symbol) -> Instance | None:
    places = (place for alias in symbol.members.get(COMPANION, ()) for place in resolve_alias(graph, alias))
    return next((Instance(place.symbols[0]) for place in places if type(place) is Found), None)


def on_receiver(graph: Graph, sought: Sought, receiver: Value) -> Iterator[Step]:
    """For `receiver.name`."""
    name = sought.name
    if type(receiver) is ModuleValue:
        yield from _levels(modules.in_module(graph, receiver, name.name, ANY_SPACE), name.space)
        return
    if type(receiver) is ClassObject and (instance := as_object(graph, receiver)) is not receiver:
        if instance != receiver.instance:
            yield from _members(graph, sought, receiver, only_static=True)
        receiver = instance
    if type(receiver) is Foreign and not receiver.is_instance:  # A library's class may stand for its companion.
        extensions = _extensions(graph, sought, Foreign(receiver.name, is_instance=True))
        yield from (step for step in extensions if isinstance(step, Level) and not step.symbols[0].file.is_library)
    yield from _members(graph, sought, receiver)
    yield from _extensions(graph, sought, receiver)


def bare(graph: Graph, sought: Sought) -> Iterator[Step]:
    file, name = sought.file, sought.name
    if name.scope == PRELUDE:
        yield from _levels(modules.in_prelude(graph, file, name.name), name.space)
        return
    for around in _surroundings(graph, sought):
        if type(around) is Symbol:
            yield from _levels((Found(around.members.get(name.name, ())),), name.space)
        elif isinstance(around, ClassObject):
            yield from _members(graph, sought, around, only_static=True)
        elif name.space != TYPES and not isinstance(around, Symbol):
            yield from _members(graph, sought, around)
            yield from _extensions(graph, sought, around)
    for rank, places in enumerate(_top_levels(graph, file, name.name)):
        yield from _levels(places, name.space)
        yield from (place for place in places if not (rank or isinstance(place, Found)))
    if any(UNDETERMINED in values_of(graph, file, receiver) for receiver in sought.lambdas):
        extensions = _extensions(graph, sought, UNKNOWN[0])
        yield from (step for step in extensions if isinstance(step, Level) and not step.symbols[0].file.is_library)


def _surroundings(graph: Graph, sought: Sought) -> Iterator[Symbol | Value]:
    """From the inside out: functions, for what is local to them; receivers; and classes, for their static side."""
    innermost = sought.file.symbols[sought.name.scope]
    scopes = [scope for scope in (innermost, *innermost.ancestors()) if scope.index]
    if sought.lambdas and not innermost.is_class and innermost.index:
        yield innermost
    for receiver in sought.lambdas:
        yield from (as_object(graph, value) for value in values_of(graph, sought.file, receiver))
    has_instance = True
    for scope in scopes:
        if not scope.is_class:
            yield scope
            if scope.flags & RECEIVER and sought.name.space != TYPES:
                yield from (value for type_ in all_parameters(graph, scope).types[:1] for value in type_)
            continue
        if has_instance or is_an_object(scope):
            yield Variable(scope)
        yield ClassObject(Instance(scope))
        for ancestor in lineage.of(graph, scope).ancestors:
            if COMPANION in ancestor.members and (companion := companion_of(graph, ancestor)) is not None:
                yield ClassObject(companion) if sought.name.space == TYPES else companion
        has_instance = has_instance and not scope.flags & PER_CLASS


def _members(graph: Graph, sought: Sought, receiver: Value, only_static: bool = False) -> Iterator[Step]:
    name, space = sought.name.name, sought.name.space
    if type(receiver) in (Unknown, Foreign):
        yield from members.member(graph, receiver, name, space)
        return
    spaces = (TYPES,) if space == TYPES else (space | TYPES, VALUES) if space == CALLABLES else (space | TYPES,)
    absent: list[Place] = []
    hidden: list[Level] = []
    for one_space in spaces:
        for place in members.member(graph, receiver, name, one_space):
            if type(place) is not Found:
                absent += [] if only_static and type(place) is Absent else [place]
            elif symbols := tuple([own for own in place.symbols if _is_a_member(sought, own, only_static)]):
                level = Level(symbols, place.receiver)
                if symbols[0].kind == "field" and _yields_to_a_getter(graph, sought, symbols[0]):
                    hidden.append(level)
                else:
                    yield level
            elif not only_static:
                absent.append(Absent(receiver))
    if space == VALUES and not only_static:
        for getter in getter_names(name):
            for place in members.member(graph, receiver, getter, CALLABLES):
                if type(place) is Found and (found := [own for own in place.symbols if _is_a_getter(graph, own)]):
                    yield Level((found[0],), receiver, is_getter=True)
    yield from hidden
    yield from dict.fromkeys(absent)


def _is_a_member(sought: Sought, symbol: Symbol, only_static: bool) -> bool:
    if symbol.flags & (RECEIVER | CONSTRUCTOR) or (symbol.flags & IN_CLASS and symbol.file is not sought.file):
        return False
    if only_static and not symbol.is_class and not (symbol.flags & PER_CLASS and symbol.parent is not None):
        return False
    # A companion's members are sought on its instance.
    return not (only_static and not symbol.is_class and symbol.parent is not None and is_an_object(symbol.parent))


def _yields_to_a_getter(graph: Graph, sought: Sought, field: Symbol) -> bool:
    if field.file.language is sought.file.language or not field.flags & (IN_HEIRS | IN_PACKAGE):
        return False
    return notes(graph, field.path).package != notes(graph, sought.file.path).package


def _is_a_getter(graph: Graph, method: Symbol) -> bool:
    is_javas = not is_kotlin(method.path) or bool(method.flags & OVERRIDES)
    return (
        is_javas
        and method.kind == "method"
        and not method.flags & (IN_CLASS | PROPERTY)
        and not graph.detail(method).parameters
    )


def _extensions(graph: Graph, sought: Sought, receiver: Value) -> Iterator[Step]:
    name, space = sought.name.name, sought.name.space
    if receiver is UNDETERMINED or type(receiver) in (ClassObject, Above):
        return
    for around in _surroundings(graph, sought) if sought.name.scope or sought.lambdas else ():
        if isinstance(around, Symbol):
            found, holder = around.members.get(name, ()), None
        elif isinstance(around, Instance | Variable):
            owners, holder = classes_behind(graph, around), around
            found = tuple([own for owner in owners for own in _member_extensions(graph, owner, name)])
        else:
            continue
        if extensions := tuple([own for own in found if own.flags & RECEIVER and _is_in(space, own)]):
            yield Level(extensions, receiver, are_extensions=True, holder=holder)
    for rank, places in enumerate(_top_levels(graph, sought.file, name)):
        symbols = (own for place in places if type(place) is Found for own in place.symbols)
        if extensions := tuple([own for own in symbols if own.flags & RECEIVER and _is_in(space, own)]):
            yield Level(extensions, receiver, are_extensions=True, is_imported=not rank)
        if not rank and any(type(place) is Foreign for place in places):
            yield Absent(Foreign(name, opaque=True), foreign=True)  # a library's extension, or a lost one


@inferred(())
def _member_extensions(graph: Graph, owner: Symbol, name: str) -> tuple[Symbol, ...]:
    ancestors = lineage.of(graph, owner).ancestors
    return tuple([own for ancestor in ancestors for own in ancestor.members.get(name, ()) if own.flags & RECEIVER])


def _is_in(space: int, symbol: Symbol) -> bool:
    """A class or an object is also called and read, and a property may hold what is called."""
    if symbol.kind in ("alias", "type_parameter"):
        return False
    if symbol.is_class or symbol.flags & TYPE_ALIAS:
        return True
    return space == CALLABLES or (space == VALUES and is_a_property(symbol))


def _levels(places: Sequence[Place], space: int) -> Iterator[Level]:
    found = [place for place in places if type(place) is Found]
    symbols = [own for place in found for own in place.symbols if _is_in(space, own) and not own.flags & RECEIVER]
    if symbols:
        yield Level(tuple(symbols), found[0].receiver)


def _top_levels(graph: Graph, file: SourceFile, name: str) -> Iterator[Places]:
    """What is imported by name, what the package has, what is imported by default, and what wildcards bring."""
    top = file.symbols[0]
    own = top.members.get(name, ())
    yield [place for alias in own if alias.kind == "alias" for place in resolve_alias(graph, alias)]
    yield _in_package(graph, file, name)
    if not file.is_library:
        yield _through_wildcards(graph, file, name)
        yield modules.in_prelude(graph, file, name)
    if name[:1].isupper():
        yield _found_in(graph, ModuleValue(file.language, library_module("java", "java.lang")), name)


@inferred((), PAST_LIMIT)
def _in_package(graph: Graph, file: SourceFile, name: str) -> Places:
    own = tuple([symbol for symbol in file.symbols[0].members.get(name, ()) if symbol.kind != "alias"])
    places = [Found(own)] if own else []
    if (
        file.is_library
        or name in _EVERYWHERE
        or any(symbol.kind != "function" and not symbol.flags & RECEIVER for symbol in own)
    ):
        return places
    for package in modules.imported(graph, file, notes(graph, file.path).package):
        places += [place for place in _found_in(graph, package, name) if place.symbols[0].file is not file]
    return places


@inferred((), PAST_LIMIT)
def _through_wildcards(graph: Graph, file: SourceFile, name: str) -> Places:
    sources = () if name in _EVERYWHERE else modules.wildcard_sources(graph, file.symbols[0], 0)
    return list(dict.fromkeys(place for source in sources for place in _found_in(graph, source, name)))


def _found_in(graph: Graph, source: Value, name: str) -> list[Found]:
    return [place for place in members.member(graph, source, name) if type(place) is Found]
