"""Extensions that apply to some instances only, or to a type from outside the repository."""

from collections.abc import Callable, Iterable, Sequence

from graphd.facts.definitions import RECEIVER, SELECTIVE
from graphd.facts.expressions import InstanceOf, Member
from graphd.facts.keys import EXTENDS
from graphd.facts.language import Language
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import calls, evaluation, lineage, members
from graphd.graph.resolve.fit import Fit
from graphd.graph.resolve.values import (
    Absent,
    ClassObject,
    Foreign,
    Found,
    Instance,
    Place,
    Record,
    Type,
    Unknown,
    Value,
    Variable,
    inner_types,
)
from graphd.graph.symbols import Symbol


def for_receiver(graph: Graph, instance: Instance, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    """Of the like-named members of several extensions, those that an instance's type arguments leave."""

    def fit(symbol: Symbol) -> Fit:
        if symbol.parent is None or lineage.class_of(graph, symbol.parent) is not instance.symbol:
            return Fit.MAYBE
        return _match(graph, evaluation.declared(graph, symbol.parent), (instance,))

    kept, _ = _best(symbols, fit)
    rest = _unconditional(symbols)
    if rest and rest[0].file.is_library:
        # A library has extensions of its own classes too, for which its description has one stand-in.
        return kept + rest if instance.symbol.file.is_library else kept or rest
    # An interface of the repository came with the extensions, and goes with them.
    return kept or tuple([each for each in rest if each.parent is None or each.parent.kind != "interface"])


def for_call(graph: Graph, places: Sequence[Place], arguments: "calls.Arguments") -> Sequence[Place]:
    """The places that a call's name leads to, once its arguments have chosen among extensions."""
    found = _through_interface(graph, places, arguments) or places
    return [_for_arguments(graph, place, arguments) if isinstance(place, Found) else place for place in found]


def _for_arguments(graph: Graph, found: Found, arguments: "calls.Arguments") -> Place:
    if not found.symbols[0].flags & SELECTIVE:
        return found

    def fit(symbol: Symbol) -> Fit:
        bases = () if symbol.parent is None else graph.detail(symbol.parent).bases
        if not any(isinstance(base, InstanceOf) and base.arguments for base in bases):
            return Fit.SURE
        types = calls.explicit_parameters(graph, symbol, found.receiver)[1][: arguments.count]
        return _worst(_match(graph, type_, arguments[position]) for position, type_ in enumerate(types))

    receiver = found.receiver or Unknown()
    kept, is_sure = _best(found.symbols, fit)
    if not is_sure:
        is_foreign = any(isinstance(each, Foreign) for each in members.instances_of(graph, receiver))
        kept = () if is_foreign else kept + _unconditional(found.symbols)
    return Found(kept, found.receiver) if kept else Absent(receiver, foreign=True)


def _unconditional(symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    return tuple([each for each in symbols if not each.flags & SELECTIVE])


def _best(symbols: tuple[Symbol, ...], fit: Callable[[Symbol], Fit]) -> tuple[tuple[Symbol, ...], bool]:
    fits = {each: fit(each) for each in symbols if each.flags & SELECTIVE}
    best = max(Fit.MAYBE, *fits.values())
    return tuple([each for each in fits if fits[each] == best]), best == Fit.SURE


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
    return all(isinstance(each, Variable) for each in type_)


def _through_interface(graph: Graph, places: Sequence[Place], arguments: "calls.Arguments") -> Sequence[Place]:
    """`Interface.method(value)` runs the method that the value's class has for that interface."""
    callee = arguments.call.callee
    if not (arguments.count and isinstance(callee, Member) and all(map(_may_be_in_an_interface, places))):
        return ()
    bases = evaluation.evaluate(graph, arguments.file, callee.base)
    named = [_identity(each) for each in bases if isinstance(each, (ClassObject, Foreign))]
    found: list[Place] = []
    for value in arguments[0] if named else ():
        for place in on_any_type(graph, arguments.file.language, value, callee.name, callee.space):
            symbols = place.symbols if isinstance(place, Found) else ()
            if own := tuple([each for each in symbols if each.flags & RECEIVER and _is_for(graph, each, named)]):
                found.append(Found(own, ClassObject(value)))
    return found


def _may_be_in_an_interface(place: Place) -> bool:
    if not isinstance(place, (Found, Absent)):
        return isinstance(place, Foreign)
    instance = place.receiver.instance if isinstance(place.receiver, ClassObject) else None
    return isinstance(instance, Instance) and instance.symbol.kind == "interface"


def _is_for(graph: Graph, method: Symbol, interfaces: list[object]) -> bool:
    """Whether the method, or another with its id, belongs to one of the interfaces."""
    bodies = [each.parent for each in method.definitions() if each.parent is not None]
    implemented = (_identity(base) for body in bodies for base in _bases(graph, body))
    return method.parent in interfaces or any(each in interfaces for each in implemented)


def _bases(graph: Graph, body: Symbol) -> list[Value]:
    return [value for base in graph.detail(body).bases for value in evaluation.evaluate(graph, body.file, base)]


def _identity(value: Value) -> object:
    if isinstance(value, ClassObject):
        value = value.instance
    return value.symbol if isinstance(value, Instance) else value.name if isinstance(value, Foreign) else value


def on_any_type(graph: Graph, language: Language, value: Value, name: str, space: int) -> Sequence[Place]:
    """A value's member, also where the repository adds it to a type of which only the name is known."""
    foreign = value.instance if isinstance(value, ClassObject) else value
    if isinstance(foreign, Foreign) and foreign.name and (bodies := _of_foreign(graph, language, foreign.name)):
        symbols = tuple([each for body in bodies for each in body.members.get(name, ()) if space & ~each.flags])
        for base in () if symbols else (base for body in bodies for base in _bases(graph, body)):
            if isinstance(base, Instance) and not symbols:
                symbols = members.in_class(graph, base.symbol, name, space, False)
        if symbols and not symbols[0].file.is_library:
            receiver = value if foreign.is_instance else ClassObject(Foreign(foreign.name, is_instance=True))
            return (Found(symbols, receiver),)
    return members.member(graph, value, name, space)


@inferred(())
def _of_foreign(graph: Graph, language: Language, name: str) -> tuple[Symbol, ...]:
    paths = graph.holding(EXTENDS, name, language.family)
    bodies = [each for path in paths for each in lineage.extensions_in(graph, path).get(name, ())]
    return tuple([each for each in bodies if any(isinstance(it, Foreign) for it in evaluation.declared(graph, each))])
