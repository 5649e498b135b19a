"""From expressions to the definitions they name and the values they hold."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from graphd.facts import expressions as e
from graphd.facts.definitions import ASSIGNED, PROPERTY, TYPE_ALIAS, TYPE_VARIABLE
from graphd.facts.language import Module
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import calls, extensions, generics, lineage, members, overloads, scopes
from graphd.graph.resolve.values import (
    UNKNOWN,
    Above,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Function,
    Instance,
    ModuleValue,
    Place,
    Record,
    Scope,
    Signature,
    Tuple,
    Type,
    Unknown,
    Value,
    Variable,
    classes_of,
    is_known,
    substitute,
    union,
    variables_in,
    within_limits,
)
from graphd.graph.symbols import SourceFile, Symbol

_Place = TypeVar("_Place", bound=Place)


def evaluate(graph: Graph, file: SourceFile, expression: e.Expr) -> Type:
    if expression is None:
        return UNKNOWN
    rule = _RULES.get(type(expression))
    return values_at(graph, locate(graph, file, expression)) if rule is None else rule(graph, file, expression)


def locate(graph: Graph, file: SourceFile, expression: e.Expr) -> "scopes.Places":
    """Where an expression's last name leads."""
    if type(expression) is e.Name:
        return scopes.look_up(graph, file, expression)
    if type(expression) is e.Member:
        found: list[Place] = []
        rules, receivers = file.language.rules, evaluate(graph, file, expression.base) or UNKNOWN
        if rules.intersections and not expression.space & e.VALUES:
            # Types are found in the namespace of that name. Searching the class too could ask for its own bases.
            receivers = tuple([each for each in receivers if isinstance(each, (Scope, ModuleValue))]) or receivers
        for value in receivers:
            receiver = members.as_instance(graph, value, file.language) if type(value) is Tuple else value
            if rules.retroactive:
                found += extensions.on_any_type(graph, file.language, receiver, expression.name, expression.space)
            else:
                found += members.member(graph, receiver, expression.name, expression.space)
        if rules.default_member and expression.space == e.VALUES and all(isinstance(it, Absent) for it in found):
            defaults = [place for each in receivers for place in members.member(graph, each, rules.default_member)]
            if is_known(held := values_at(graph, [each for each in defaults if isinstance(each, Found)])):
                return held
        if len(found) > 1 and rules.intersections:
            return [place for place in found if not isinstance(place, Absent)] or found
        return found
    if type(expression) is e.Defined:
        symbol = file.symbols[expression.index]
        return scopes.resolved(graph, symbol) if symbol.kind == "alias" else (Found((symbol,)),)
    if type(expression) is e.Either:
        return [place for option in expression.options for place in locate(graph, file, option)]
    if type(expression) is e.First:
        places: scopes.Places = ()
        for option in expression.options:
            if is_known(places := locate(graph, file, option)):
                break
        return places
    return evaluate(graph, file, expression)


def values_at(graph: Graph, places: Iterable[Place]) -> Type:
    values: list[Value] = []
    for place in places:
        if type(place) is Found:
            values += _held(graph, place)
        elif type(place) is Absent:
            owner = place.receiver
            sealed = isinstance(owner, Foreign) and not owner.opaque
            values += (Foreign("", is_instance=True),) if sealed else UNKNOWN
        else:
            values.append(place)
    return tuple(values) if len(values) < 2 else union(values)


@inferred(())
def declared(graph: Graph, symbol: Symbol) -> Type:
    """What a definition holds or returns, with type parameters left open."""
    expression = graph.detail(symbol).value
    if not symbol.file.is_library and (twin := _described_elsewhere(graph, symbol)) is not None:
        return declared(graph, twin)
    return within_limits(evaluate(graph, symbol.file, expression))


def _described_elsewhere(graph: Graph, symbol: Symbol) -> Symbol | None:
    if symbol.kind not in ("function", "method", "variable", "field"):
        return None
    for path in symbol.file.language.companions(graph, symbol.path):
        twins = graph.definitions(path)[:1]
        for name in symbol.dotted_name.split("."):
            twins = [each for twin in twins for each in twin.members.get(name, ())]
        if len(twins) == 1 and twins[0].kind == symbol.kind and graph.detail(twins[0]).value is not None:
            return twins[0]
    return None


def as_likely(guess: Type) -> Type:
    known = [each for value in guess for each in (value.likely if isinstance(value, Unknown) else (value,))]
    return (Unknown(tuple(known)),) if known else UNKNOWN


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
        bindings = generics.receiver_bindings(graph, receiver, symbol.parent)
        if symbol.flags & TYPE_ALIAS:
            bindings.update({each: (Variable(each),) for each in variables if each.parent is symbol})
        held = generics.apply(graph, held, bindings)
    getter = symbol.file.language.rules.descriptor_member
    if getter and symbol.kind == "field" and not symbol.flags & ASSIGNED:
        held = union([each for value in held for each in _through_descriptor(graph, symbol.file, value, receiver)])
    return held


def _through_descriptor(graph: Graph, file: SourceFile, value: Value, receiver: Value) -> Type:
    getter = file.language.rules.descriptor_member
    if not (
        isinstance(value, Instance) and (found := members.in_class(graph, value.symbol, getter, e.ANY_SPACE, False))
    ):
        return (value,)
    arguments = calls.Arguments(graph, file, e.Call(None, (None, None)))
    arguments.types.update({0: () if isinstance(receiver, ClassObject) else (receiver,)})
    return calls.result(graph, Function(found, value), arguments)


def _each(graph: Graph, file: SourceFile, expressions: Iterable[e.Expr]) -> tuple[Type, ...]:
    return tuple([evaluate(graph, file, each) for each in expressions])


def locate_callee(graph: Graph, arguments: "calls.Arguments") -> "scopes.Places":
    file = arguments.file
    places = locate(graph, file, arguments.call.callee)
    if file.language.rules.retroactive:
        return extensions.for_call(graph, places, arguments)
    return overloads.narrowed(graph, places, arguments) if file.language.rules.overloading else places


def _call(graph: Graph, file: SourceFile, call: e.Call) -> Type:
    arguments = calls.Arguments(graph, file, call)
    callees = _without_holders(file, values_at(graph, locate_callee(graph, arguments)))
    return union([each for callee in callees for each in calls.result(graph, callee, arguments)])


def _without_holders(file: SourceFile, places: Sequence[_Place]) -> Sequence[_Place]:
    """A function or a class, without what only holds its further properties."""
    if len(places) < 2 or not file.language.rules.intersections:
        return places
    return [place for place in places if not isinstance(place, (Scope, Record))] or places


def _instance_of(graph: Graph, file: SourceFile, expression: e.InstanceOf) -> Type:
    arguments = _each(graph, file, expression.arguments)
    values: list[Value] = []
    for place in _without_holders(file, locate(graph, file, expression.type)):
        if isinstance(place, Found) and len(place.symbols) > 1 and any(each.is_class for each in place.symbols):
            place = Found(tuple([each for each in place.symbols if each.is_class]))
        held = values_at(graph, (place,))
        instances = tuple([_instance(file, value, arguments) for value in held])
        alias = place.symbols[0] if isinstance(place, Found) else None
        if (
            alias is not None
            and (alias.flags & TYPE_ALIAS or alias.kind == "variable")
            and not alias.flags & TYPE_VARIABLE
        ):
            given = generics.given_arguments(graph, Instance(alias, arguments), complete=True)
            instances = substitute(instances, given) if given else instances
        values += instances
    return union(values)


def _instance(file: SourceFile, value: Value, arguments: tuple[Type, ...]) -> Value:
    if isinstance(value, ClassObject):
        instance = value.instance
        bare = isinstance(instance, Instance) and not instance.arguments
        return Instance(instance.symbol, arguments) if bare and isinstance(instance, Instance) else instance
    if isinstance(value, Foreign):
        opaque = file.language.rules.dynamic or any(map(calls.may_be_ours, arguments))
        return Foreign(value.name, is_instance=True, opaque=opaque)
    return value if isinstance(value, Unknown) else UNKNOWN[0]


def _this(graph: Graph, file: SourceFile, expression: e.This) -> Type:
    scope = file.symbols[expression.index]
    return (Variable(scope),) if scope.is_class else declared(graph, scope)


def _index(graph: Graph, file: SourceFile, expression: e.Index) -> Type:
    values: list[Value] = []
    position, getter = expression.position, file.language.rules.index_member
    for value in evaluate(graph, file, expression.base):
        if isinstance(value, Tuple) and position is not None and -len(value.items) <= position < len(value.items):
            values += value.items[position]
        elif isinstance(value, ClassObject):
            values.append(ClassObject(_instance(file, value, _each(graph, file, expression.arguments))))
        elif isinstance(value, Function) or (isinstance(value, Foreign) and not value.is_instance):
            values.append(value)
        elif isinstance(value, Foreign) and not value.opaque:
            values.append(Foreign("", is_instance=True))
        else:
            arguments = calls.Arguments(graph, file, e.Call(None, (None,)))
            for method in values_at(
                graph, members.member(graph, members.as_instance(graph, value, file.language), getter)
            ):
                values += calls.result(graph, method, arguments)
    return union(values)


def _expected(graph: Graph, file: SourceFile, expression: e.Expected) -> Type:
    arguments = calls.Arguments(graph, file, expression.call)
    callees = values_at(graph, locate_callee(graph, arguments))
    return union([each for callee in callees for each in calls.expected(graph, callee, arguments, expression.position)])


def _parameter_of(graph: Graph, file: SourceFile, expression: e.ParameterOf) -> Type:
    signatures = [calls.signature_of(graph, value) for value in evaluate(graph, file, expression.function)]
    types = [
        each.parameters[expression.position]
        for each in signatures
        if each and expression.position < len(each.parameters)
    ]
    return union([value for type_ in types for value in type_]) if types else UNKNOWN


def _unwrap(graph: Graph, file: SourceFile, expression: e.Unwrap) -> Type:
    values: list[Value] = []
    for value in evaluate(graph, file, expression.base):
        places = members.member(graph, value, expression.name)
        if any(isinstance(place, Found) for place in places):
            values += values_at(graph, places)
        else:
            values += UNKNOWN if isinstance(value, Foreign) and value.opaque else (value,)
    return union(values)


def _narrow(graph: Graph, file: SourceFile, expression: e.Narrow) -> Type:
    tested = evaluate(graph, file, expression.type)
    classes = [each.symbol for each in tested if isinstance(each, Instance)]

    def passes(value: Value) -> bool:
        instances = members.instances_of(graph, members.as_instance(graph, value, file.language))
        if isinstance(value, ClassObject):
            return any(isinstance(each, ClassObject) for each in tested)
        return any(
            not lineage.of(graph, each.symbol).ancestors.keys().isdisjoint(classes)
            if isinstance(each, Instance)
            else isinstance(each, Foreign) and each in tested
            for each in instances
        )

    kept = tuple([value for value in evaluate(graph, file, expression.base) if passes(value) != expression.negated])
    if expression.negated:
        return kept
    covered = {
        each for value in kept if isinstance(value, Instance) for each in lineage.of(graph, value.symbol).ancestors
    }
    if kept and not covered:
        return kept
    return union([*kept, *(each for each in tested if not (isinstance(each, Instance) and each.symbol in covered))])


def _tagged(graph: Graph, file: SourceFile, expression: e.Tagged) -> Type:
    values, tested = evaluate(graph, file, expression.base), set(expression.tags)
    marked, ruled_out = 0, []
    for value in values:
        lists = values_at(graph, members.member(graph, value, expression.name))
        if tags := [tag for each in lists if isinstance(each, Record) for tag in each.names]:
            marked += 1
            if tested.issuperset(tags) if expression.negated else tested.isdisjoint(tags):
                ruled_out.append(value)
    # A test that nothing passes compares with something other than these tags.
    return values if len(ruled_out) == marked else tuple([each for each in values if each not in ruled_out])


_RULES: dict[type, Callable[[Graph, SourceFile, Any], Type]] = {
    e.Import: lambda graph, file, it: scopes.imported(graph, file, it.specifier),
    e.Call: _call,
    e.InstanceOf: _instance_of,
    e.ClassOf: lambda graph, file, it: classes_of(evaluate(graph, file, it.instance)),
    e.This: _this,
    e.Super: lambda graph, file, it: (Above(file.symbols[it.index]),),
    e.TupleOf: lambda graph, file, it: (Tuple(_each(graph, file, it.items)),),
    e.Index: _index,
    e.RecordOf: lambda graph, file, it: (Record(it.names, _each(graph, file, it.values)),),
    e.Lambda: lambda graph, file, it: (Signature(_each(graph, file, it.parameters), evaluate(graph, file, it.result)),),
    e.Expected: _expected,
    e.ParameterOf: _parameter_of,
    e.Unwrap: _unwrap,
    e.MembersOf: lambda graph, file, it: (Scope(file.symbols[it.index]),),
    e.Narrow: _narrow,
    e.Tagged: _tagged,
    e.Likely: lambda graph, file, it: as_likely(evaluate(graph, file, it.value)),
}
