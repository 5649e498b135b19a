"""Extensions that implement an interface for any type, a library's too, and once for each type argument."""

from collections.abc import Callable, Iterable

from graphd.facts.definitions import RECEIVER, SELECTIVE
from graphd.facts.expressions import InstanceOf, Member
from graphd.graph import users
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import Arguments, bases_of, declared, evaluate
from graphd.graph.resolve.signatures import explicit_parameters
from graphd.graph.resolve.type_parameters import instances_of
from graphd.graph.resolve.values import (
    Absent,
    ClassObject,
    Foreign,
    Found,
    Instance,
    Place,
    Places,
    Record,
    Type,
    Unknown,
    Value,
    Variable,
    inner_types,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.strategies.extensions import OwnTypeExtensions, extensions_in
from graphd.strategies.fit import Fit


class Traits(OwnTypeExtensions):
    """Any file may extend a type. The language marks the names that a file may extend, as `facts.heads` says."""

    def candidates(self, graph: Graph, symbol: Symbol) -> Iterable[Symbol]:
        return _extensions_by_class(graph, symbol.file.language.family, symbol.name).get(symbol, ())

    def member(self, graph: Graph, file: SourceFile, value: Value, name: str, space: int) -> Places:
        foreign = value.instance if isinstance(value, ClassObject) else value
        if not (isinstance(foreign, Foreign) and foreign.name):
            return ()
        bodies = _extensions_of_foreign(graph, file.language.family, foreign.name)
        symbols = tuple([child for body in bodies for child in body.members.get(name, ()) if space & ~child.flags])
        for base in () if symbols else (base for body in bodies for base in bases_of(graph, body)):
            if isinstance(base, Instance) and not symbols:
                symbols = members.in_class(graph, base.symbol, name, space)
        if not symbols or symbols[0].file.is_library:
            return ()
        return (Found(symbols, value if foreign.is_instance else ClassObject(Foreign(foreign.name, is_instance=True))),)

    def for_receiver(self, graph: Graph, instance: Instance, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        def fit(symbol: Symbol) -> Fit:
            if symbol.parent is None or lineage.class_of(graph, symbol.parent) is not instance.symbol:
                return Fit.MAYBE
            return _match(graph, declared(graph, symbol.parent), (instance,))

        kept, _ = _best(symbols, fit)
        rest = _unconditional(symbols)
        if rest and rest[0].file.is_library:
            # A library has extensions of its own classes too, for which its description has one stand-in.
            return kept + rest if instance.symbol.file.is_library else kept or rest
        # Where no extension applies, the interface that they implement gives the instance no method either.
        return kept or tuple([symbol for symbol in rest if symbol.parent is None or symbol.parent.kind != "interface"])

    def for_call(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        found = self._through_interface(graph, places, arguments) or places
        return [_for_arguments(graph, place, arguments) if isinstance(place, Found) else place for place in found]

    def may_extend_a_library(self, graph: Graph, member: Symbol) -> bool:
        owner = lineage.class_of(graph, member.parent)
        if owner is not None and member.parent is not None and member.parent.name not in (owner.name, ""):
            return True  # It extends the class under another name, by which no look-up finds it.
        if owner is None or owner.kind != "interface":
            bases = (base for body in _bodies_of(member) for base in bases_of(graph, body))
            return _may_be_foreign(owner) and any(
                isinstance(base, Instance) and not base.symbol.file.is_library for base in bases
            )
        heirs = (link for link in users.links_to_class(graph, owner) if link.kind == "inherits")
        return any(_may_be_foreign(lineage.class_of(graph, holder)) for link in heirs for holder in link.holders())

    def _through_interface(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        """`Interface.method(value)` runs the method that the value's class has for that interface."""
        callee, file = arguments.call.callee, arguments.file
        if not (arguments.count and isinstance(callee, Member) and all(map(_may_be_in_an_interface, places))):
            return ()
        qualifiers = evaluate(graph, file, callee.base)
        interfaces = [_identity(value) for value in qualifiers if isinstance(value, (ClassObject, Foreign))]
        found: list[Place] = []
        for value in arguments[0] if interfaces else ():
            added = self.member(graph, file, value, callee.name, callee.space)
            for place in added or members.member(graph, value, callee.name, callee.space):
                methods = (
                    [symbol for symbol in place.symbols if symbol.flags & RECEIVER] if type(place) is Found else []
                )
                if own := tuple([method for method in methods if _is_for(graph, method, interfaces)]):
                    found.append(Found(own, ClassObject(value)))
        return found


def _for_arguments(graph: Graph, found: Found, arguments: Arguments) -> Place:
    if not found.symbols[0].flags & SELECTIVE:
        return found

    def fit(symbol: Symbol) -> Fit:
        bases = () if symbol.parent is None else graph.detail(symbol.parent).bases
        if not any(isinstance(base, InstanceOf) and base.arguments for base in bases):
            return Fit.SURE
        written, types = explicit_parameters(graph, symbol, found.receiver)
        pairs = enumerate(arguments.match(written).parameter_of)
        return _worst(
            _match(graph, types[index], arguments[position]) for position, index in pairs if index is not None
        )

    receiver = found.receiver or Unknown()
    kept, is_sure = _best(found.symbols, fit)
    if not is_sure:
        is_foreign = any(isinstance(instance, Foreign) for instance in instances_of(graph, receiver))
        kept = () if is_foreign else kept + _unconditional(found.symbols)
    return Found(kept, found.receiver) if kept else Absent(receiver, foreign=True)


def _unconditional(symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    return tuple([symbol for symbol in symbols if not symbol.flags & SELECTIVE])


def _best(symbols: tuple[Symbol, ...], fit: Callable[[Symbol], Fit]) -> tuple[tuple[Symbol, ...], bool]:
    """The SELECTIVE ones that fit best, and whether they surely do."""
    fits = {symbol: fit(symbol) for symbol in symbols if symbol.flags & SELECTIVE}
    best = max(Fit.MAYBE, *fits.values())
    return tuple([symbol for symbol in fits if fits[symbol] == best]), best == Fit.SURE


def _worst(fits: Iterable[Fit]) -> Fit:
    return min(fits, default=Fit.SURE)


def _match(graph: Graph, wanted: Type, actual: Type) -> Fit:
    """Part by part, with type parameters for holes. An heir of a class does not match it."""
    return max((_match_value(graph, one, other) for one in wanted for other in actual), default=Fit.MAYBE)


def _match_value(graph: Graph, wanted: Value, actual: Value) -> Fit:
    if isinstance(wanted, (Unknown, Variable)) or isinstance(actual, Unknown):
        return Fit.MAYBE
    if isinstance(actual, Foreign):
        if isinstance(wanted, Foreign) and actual.is_instance and actual.name:
            return Fit.SURE if actual.name == wanted.name else Fit.NO
        return Fit.NO if isinstance(wanted, Instance) and not wanted.symbol.file.is_library else Fit.MAYBE
    if type(wanted) is not type(actual):
        return Fit.NO
    if isinstance(wanted, Record) and len(wanted.values) != len(inner_types(actual)):
        return Fit.NO
    if isinstance(wanted, Instance) and isinstance(actual, Instance):
        if wanted.symbol is not actual.symbol:  # A parameter that nothing settled stands as its bound.
            return Fit.MAYBE if actual.symbol in lineage.of(graph, wanted.symbol).ancestors else Fit.NO
        if len(actual.arguments) < len(wanted.arguments) and not all(map(_takes_anything, wanted.arguments)):
            return Fit.MAYBE
    pairs = zip(inner_types(wanted), inner_types(actual), strict=False)
    return _worst(_match(graph, one, other) for one, other in pairs if not _takes_anything(one))


def _takes_anything(type_: Type) -> bool:
    return all(isinstance(value, Variable) for value in type_)


def _may_be_in_an_interface(place: Place) -> bool:
    if not isinstance(place, (Found, Absent)):
        return isinstance(place, Foreign)
    instance = place.receiver.instance if isinstance(place.receiver, ClassObject) else None
    return isinstance(instance, Instance) and instance.symbol.kind == "interface"


def _may_be_foreign(implementer: Symbol | None) -> bool:
    return implementer is None or implementer.kind == "anonymous" or implementer.file.is_library


def _is_for(graph: Graph, method: Symbol, interfaces: list[object]) -> bool:
    """Whether the method, or another with its id, belongs to one of the interfaces."""
    implemented = (_identity(base) for body in _bodies_of(method) for base in bases_of(graph, body))
    return method.parent in interfaces or any(interface in interfaces for interface in implemented)


def _bodies_of(method: Symbol) -> list[Symbol]:
    return [definition.parent for definition in method.definitions() if definition.parent is not None]


def _identity(value: Value) -> object:
    """What tells one type from another: its definition or, for a library's, its name."""
    if isinstance(value, ClassObject):
        value = value.instance
    if isinstance(value, Instance):
        return value.symbol
    return value.name if isinstance(value, Foreign) else value


def _extensions_named(graph: Graph, family: str, name: str) -> list[Symbol]:
    paths = (path for path in graph.introducing(name) if (file := graph.file(path)) and file.language.family == family)
    return [body for path in paths for body in extensions_in(graph, path).get(name, ())]


@inferred({})
def _extensions_by_class(graph: Graph, family: str, name: str) -> dict[Symbol, list[Symbol]]:
    """Every module may have an `Error`, so the extensions of that name are sorted out once for them all."""
    found: dict[Symbol, list[Symbol]] = {}
    for body in _extensions_named(graph, family, name):
        if (extended := lineage.class_of(graph, body)) is not None:
            found.setdefault(extended, []).append(body)
    return found


@inferred(())
def _extensions_of_foreign(graph: Graph, family: str, name: str) -> tuple[Symbol, ...]:
    """The extensions of a library's type of which only the name is known."""
    bodies = _extensions_named(graph, family, name)
    return tuple([body for body in bodies if any(isinstance(value, Foreign) for value in declared(graph, body))])
