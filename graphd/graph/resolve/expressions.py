"""What each kind of expression leads to and evaluates to. `graphd.facts.expressions` says what each means."""

from collections.abc import Callable

from graphd.facts import expressions as e
from graphd.facts.definitions import TYPE_ALIAS, TYPE_VARIABLE
from graphd.graph.graph import Graph
from graphd.graph.resolve import calls, lineage, modules
from graphd.graph.resolve.evaluation import (
    EVALUATORS,
    LOCATORS,
    Arguments,
    Locator,
    declared,
    evaluate,
    evaluate_all,
    evaluates,
    locate,
)
from graphd.graph.resolve.members import as_instance, member, read_member
from graphd.graph.resolve.reading import resolve_alias, values_at
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.signatures import signature_of
from graphd.graph.resolve.type_parameters import given_arguments, instances_of
from graphd.graph.resolve.values import (
    UNKNOWN,
    Above,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Function,
    Instance,
    Place,
    Places,
    Record,
    Scope,
    Signature,
    Tuple,
    Type,
    Unknown,
    Value,
    Variable,
    as_likely,
    classes_of,
    is_known,
    substitute,
    union,
)
from graphd.graph.symbols import SourceFile


def _locates(kind: type) -> Callable[[Locator], Locator]:
    """For an expression that can end in a name. Its value is what is read where that name leads."""

    def register(locator: Locator) -> Locator:
        LOCATORS[kind] = locator
        EVALUATORS[kind] = lambda graph, file, expression: values_at(graph, locator(graph, file, expression))
        return locator

    return register


# Names.


@_locates(e.Name)
def _name(graph: Graph, file: SourceFile, name: e.Name) -> Places:
    return semantics_of(file).names.look_up(graph, file, name)


@_locates(e.Defined)
def _defined(graph: Graph, file: SourceFile, expression: e.Defined) -> Places:
    symbol = file.symbols[expression.index]
    return resolve_alias(graph, symbol) if symbol.kind == "alias" else (Found((symbol,)),)


@_locates(e.Member)
def _member(graph: Graph, file: SourceFile, expression: e.Member) -> Places:
    semantics, name, space = semantics_of(file), expression.name, expression.space
    receivers = evaluate(graph, file, expression.base) or UNKNOWN
    if len(receivers) > 1:
        receivers = semantics.unions.receivers(receivers, space)
    found: list[Place] = []
    for value in receivers:
        receiver = as_instance(graph, value, file) if type(value) is Tuple else value
        found += semantics.extensions.member(graph, file, receiver, name, space) or member(graph, receiver, name, space)
    if not found or (type(found[0]) is Absent and all(type(place) is Absent for place in found)):
        for access in semantics.member_access:
            if is_known(held := access.unnamed(graph, file, receivers, expression)):
                return held
    return semantics.unions.members(found) if len(found) > 1 else found


@_locates(e.Lookup)
def _lookup(graph: Graph, file: SourceFile, expression: e.Lookup) -> Places:
    if expression.way == e.OPERATION:
        outcomes = semantics_of(file).operations.outcomes(graph, file, expression)
        places = (step.place for outcome in outcomes for step in outcome.steps)
        return [place for place in places if isinstance(place, Found) and place.symbols]
    return semantics_of(file).lookups[expression.way](graph, file, expression)


@_locates(e.Either)
def _either(graph: Graph, file: SourceFile, expression: e.Either) -> Places:
    return [place for option in expression.options for place in locate(graph, file, option)]


@_locates(e.First)
def _first(graph: Graph, file: SourceFile, expression: e.First) -> Places:
    places: Places = ()
    for option in expression.options:
        if is_known(places := locate(graph, file, option)):
            break
    return places


@evaluates(e.Import)
def _import(graph: Graph, file: SourceFile, expression: e.Import) -> Type:
    return modules.imported(graph, file, expression.specifier)


@evaluates(e.MembersOf)
def _members_of(graph: Graph, file: SourceFile, expression: e.MembersOf) -> Type:
    return (Scope(file.symbols[expression.index]),)


@evaluates(e.This)
def _this(graph: Graph, file: SourceFile, expression: e.This) -> Type:
    scope = file.symbols[expression.index]
    return (Variable(scope),) if scope.is_class else declared(graph, scope)


@evaluates(e.Super)
def _super(graph: Graph, file: SourceFile, expression: e.Super) -> Type:
    return (Above(file.symbols[expression.index]),)


# Calls.


@evaluates(e.Call)
def _call(graph: Graph, file: SourceFile, call: e.Call) -> Type:
    arguments = Arguments(graph, file, call)
    callees = values_at(graph, calls.locate_callee(graph, arguments))
    if len(callees) == 1:
        return union(calls.result(graph, callees[0], arguments))
    return calls.results(graph, semantics_of(file).unions.callable(callees), arguments)


@evaluates(e.Expected)
def _expected(graph: Graph, file: SourceFile, expression: e.Expected) -> Type:
    arguments, position = Arguments(graph, file, expression.call), expression.position
    callees = semantics_of(file).unions.callable(values_at(graph, calls.locate_callee(graph, arguments)))
    return union([value for callee in callees for value in calls.expected(graph, callee, arguments, position)])


@evaluates(e.ParameterOf)
def _parameter_of(graph: Graph, file: SourceFile, expression: e.ParameterOf) -> Type:
    signatures = [signature_of(graph, value) for value in evaluate(graph, file, expression.function)]
    position = expression.position
    types = [found.parameters[position] for found in signatures if found and position < len(found.parameters)]
    return union([value for type_ in types for value in type_]) if types else UNKNOWN


@evaluates(e.Lambda)
def _lambda(graph: Graph, file: SourceFile, expression: e.Lambda) -> Type:
    return (Signature(evaluate_all(graph, file, expression.parameters), evaluate(graph, file, expression.result)),)


# Types and containers.


@evaluates(e.InstanceOf)
def _instance_of(graph: Graph, file: SourceFile, expression: e.InstanceOf) -> Type:
    arguments = evaluate_all(graph, file, expression.arguments)
    values: list[Value] = []
    for place in semantics_of(file).unions.callable(locate(graph, file, expression.type)):
        if isinstance(place, Found) and len(place.symbols) > 1 and any(symbol.is_class for symbol in place.symbols):
            place = Found(tuple([symbol for symbol in place.symbols if symbol.is_class]))
        instances = tuple([_instantiated(file, value, arguments) for value in values_at(graph, (place,))])
        if isinstance(place, Found):
            named = place.symbols[0]
            is_alias = (named.flags & TYPE_ALIAS or named.kind == "variable") and not named.flags & TYPE_VARIABLE
            if is_alias and (given := given_arguments(graph, Instance(named, arguments), complete=True)):
                instances = substitute(instances, given)
        values += instances
    return union(values)


def _instantiated(file: SourceFile, value: Value, arguments: tuple[Type, ...]) -> Value:
    if isinstance(value, ClassObject):
        instance = value.instance
        if isinstance(instance, Instance) and not instance.arguments:
            return Instance(instance.symbol, arguments)
        return instance
    if isinstance(value, Foreign):
        return semantics_of(file).types.foreign_instance(value.name, arguments)
    return value if isinstance(value, Unknown) else UNKNOWN[0]


@evaluates(e.ClassOf)
def _class_of(graph: Graph, file: SourceFile, expression: e.ClassOf) -> Type:
    return classes_of(evaluate(graph, file, expression.instance))


@evaluates(e.Pointer)
def _pointer(graph: Graph, file: SourceFile, expression: e.Pointer) -> Type:
    return evaluate(graph, file, expression.value)


@evaluates(e.TupleOf)
def _tuple_of(graph: Graph, file: SourceFile, expression: e.TupleOf) -> Type:
    return (Tuple(evaluate_all(graph, file, expression.items)),)


@evaluates(e.RecordOf)
def _record_of(graph: Graph, file: SourceFile, expression: e.RecordOf) -> Type:
    return (Record(expression.names, evaluate_all(graph, file, expression.values)),)


@evaluates(e.Index)
def _index(graph: Graph, file: SourceFile, expression: e.Index) -> Type:
    values: list[Value] = []
    position = expression.position
    for value in semantics_of(file).unions.without_marks(evaluate(graph, file, expression.base)):
        if isinstance(value, Tuple) and position is not None and -len(value.items) <= position < len(value.items):
            values += value.items[position]
        elif isinstance(value, ClassObject):
            values.append(ClassObject(_instantiated(file, value, evaluate_all(graph, file, expression.arguments))))
        elif isinstance(value, Function) or (isinstance(value, Foreign) and not value.is_instance):
            values.append(value)
        elif isinstance(value, Foreign) and not value.opaque:
            values.append(Foreign("", is_instance=True))
        else:
            with_unknown_key = Arguments(graph, file, e.Call(None, (None,)))
            getters = read_member(graph, as_instance(graph, value, file), semantics_of(file).vocabulary.index_member)
            values += [item for getter in getters for item in calls.result(graph, getter, with_unknown_key)]
    return union(values)


@evaluates(e.Unwrap)
def _unwrap(graph: Graph, file: SourceFile, expression: e.Unwrap) -> Type:
    values: list[Value] = []
    for value in evaluate(graph, file, expression.base):
        places = member(graph, value, expression.name)
        if any(isinstance(place, Found) for place in places):
            values += values_at(graph, places)
        else:
            values += UNKNOWN if isinstance(value, Foreign) and value.opaque else (value,)
    return union(values)


@evaluates(e.Likely)
def _likely(graph: Graph, file: SourceFile, expression: e.Likely) -> Type:
    return as_likely(evaluate(graph, file, expression.value))


# What a test has shown.


@evaluates(e.Narrow)
def _narrow(graph: Graph, file: SourceFile, expression: e.Narrow) -> Type:
    tested = evaluate(graph, file, expression.type)
    values = evaluate(graph, file, expression.base)
    kept = tuple([value for value in values if _passes(graph, file, value, tested) != expression.negated])
    if expression.negated:
        return kept
    instances = [value for value in kept if isinstance(value, Instance)]
    if kept and not instances:
        return kept
    # A value of any other class may be an instance of a tested one too, unless one that was kept already is.
    covered = {ancestor for instance in instances for ancestor in lineage.of(graph, instance.symbol).ancestors}
    return union([*kept, *(type_ for type_ in tested if not (isinstance(type_, Instance) and type_.symbol in covered))])


def _passes(graph: Graph, file: SourceFile, value: Value, tested: Type) -> bool:
    if isinstance(value, ClassObject):
        return any(isinstance(type_, ClassObject) for type_ in tested)
    classes = [type_.symbol for type_ in tested if isinstance(type_, Instance)]
    for instance in instances_of(graph, as_instance(graph, value, file)):
        if isinstance(instance, Instance):
            if not lineage.of(graph, instance.symbol).ancestors.keys().isdisjoint(classes):
                return True
        elif isinstance(instance, Foreign) and instance in tested:
            return True
    return False


@evaluates(e.Tagged)
def _tagged(graph: Graph, file: SourceFile, expression: e.Tagged) -> Type:
    values, tested = evaluate(graph, file, expression.base), set(expression.tags)
    tagged_count, ruled_out = 0, []
    for value in values:
        records = [record for record in read_member(graph, value, expression.name) if isinstance(record, Record)]
        if tags := [tag for record in records for tag in record.names]:
            tagged_count += 1
            if tested.issuperset(tags) if expression.negated else tested.isdisjoint(tags):
                ruled_out.append(value)
    # Where no tag matches, the test compares with something other than these tags. Where all do, the rest remain.
    if len(ruled_out) == (len(values) if expression.negated else tagged_count):
        return values
    return tuple([value for value in values if value not in ruled_out])
