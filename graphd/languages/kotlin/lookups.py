"""Where each way of a `Lookup` leads. `names` says what each is for."""

from typing import Final

from graphd.facts.definitions import SUPPLIED
from graphd.facts.expressions import ANY_SPACE, CALLABLES, Lookup, TupleOf
from graphd.facts.language import library_module
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members, modules
from graphd.graph.resolve.evaluation import evaluate, locate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.semantics import Lookups
from graphd.graph.resolve.signatures import signature_of
from graphd.graph.resolve.type_parameters import classes_behind, type_parameters
from graphd.graph.resolve.values import (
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
    Signature,
    Type,
    Unknown,
    Value,
    as_likely,
    is_known,
)
from graphd.graph.symbols import SourceFile
from graphd.languages.java.interop import boxed
from graphd.languages.kotlin import choice, names
from graphd.languages.kotlin.candidates import UNDETERMINED, Level, as_object, values_of
from graphd.languages.kotlin.fitting import receiver_in, without_receiver


def _accessor(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Nothing, where the property is Kotlin's own or a field."""
    places: list[Place] = []
    for _, steps, _ in choice.searches(graph, file, lookup.base):
        level = next((step for step in steps if isinstance(step, Level) and not step.are_extensions), None)
        if level is None or not level.is_getter or level.receiver is None:
            continue
        if level.symbols[0].name == lookup.name:
            places.append(Found(level.symbols, level.receiver))
        elif lookup.name in names.setter_names(_property_in(lookup)) and lookup.name[3:] in level.symbols[0].name:
            places += members.member(graph, level.receiver, lookup.name, CALLABLES)
    if places:
        return places
    lost = [place for place in locate(graph, file, lookup.base) if isinstance(place, Absent | Unknown)]
    return lost if lookup.name != _property_in(lookup) else ()


def _property_in(accessor: Lookup) -> str:
    return getattr(accessor.base, "name", "")


def _result(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Under the name `::`, a function that gives it."""
    values: list[Place] = []
    for value in evaluate(graph, file, lookup.base):
        if isinstance(value, ClassObject):
            values.append(value.instance)
        else:
            values += choice.read(graph, file, value) if isinstance(value, Function) else (value,)
    return (Signature((), values_at(graph, values)),) if lookup.name == "::" else values


def _signature(graph: Graph, file: SourceFile, lookup: Lookup) -> Signature | None:
    expected = lookup.base.items[0] if isinstance(lookup.base, TupleOf) else lookup.base
    return next(filter(None, (signature_of(graph, value) for value in values_of(graph, file, expected))), None)


def _receiver(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Under the name `this`, its base is such a receiver, which counts only if the lambda is known to have one."""
    if lookup.name:
        return [value for value in values_of(graph, file, lookup.base) if value is not UNDETERMINED]
    signature = _signature(graph, file, lookup)
    return (UNDETERMINED,) if signature is None else receiver_in(signature) or ()


def _parameter(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Under the name `it`, its base also has the `it` that is seen if the lambda takes nothing."""
    if (signature := _signature(graph, file, lookup)) is None:
        return UNKNOWN
    parameters, position = without_receiver(signature), 0 if lookup.name == "it" else int(lookup.name)
    if position < len(parameters):
        return parameters[position]
    return values_of(graph, file, lookup.base.items[1]) if isinstance(lookup.base, TupleOf) else UNKNOWN


def _argument(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    places: list[Place] = []
    for callee in evaluate(graph, file, lookup.base):
        made = callee.result if isinstance(callee, Signature) else (callee,) if isinstance(callee, ClassObject) else ()
        for instance, owner in ((one, owner) for one in made for owner in classes_behind(graph, one)):
            if fields := [own for own in owner.members.get(lookup.name, ()) if own.flags & SUPPLIED]:
                places.append(Found((fields[0],)))
            elif isinstance(callee, Signature) and names.DATA in owner.members:  # `copy`
                places.append(Absent(instance))
    return places


def _common(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    values = list(dict.fromkeys(boxed(graph, as_object(graph, one)) for one in evaluate(graph, file, lookup.base)))
    known = tuple([value for value in values if not isinstance(value, Unknown)])
    if len(known) < len(values):
        return as_likely(known)
    if len(known) < 2:
        return known
    lineages = [
        [base for owner in classes_behind(graph, one) for base in lineage.of(graph, owner).ancestors] for one in known
    ]
    shared = next((base for base in lineages[0] if all(base in others for others in lineages[1:])), None)
    if shared is None or (shared.file.is_library and not type_parameters(graph, shared) and shared.name == "Object"):
        return known
    given = [lineage.receiver_bindings(graph, value, shared) for value in known]
    return (
        Instance(
            shared, tuple([_first_known([one.get(own, ()) for one in given]) for own in type_parameters(graph, shared)])
        ),
    )


def _first_known(options: list[Type]) -> Type:
    distinct = list(dict.fromkeys(filter(is_known, options)))
    return distinct[0] if len(distinct) == 1 else UNKNOWN


def _cases(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """The type of the subject, which is no edge. The rules read the cases from the expression."""
    subject = lookup.base.items[0] if isinstance(lookup.base, TupleOf) else None
    values: list[Value] = [
        Instance(owner) for one in values_of(graph, file, subject) for owner in classes_behind(graph, one)
    ]
    return values


def _platform(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    package, _, name = lookup.name.rpartition(".")
    return modules.in_module(graph, ModuleValue(file.language, library_module("java", package)), name, ANY_SPACE)


LOOKUPS: Final[Lookups] = {
    names.WITHIN: choice.selected,
    names.SELECT: choice.selected,
    names.UNLESS_LOCAL: choice.unless_local,
    names.ACCESSOR: _accessor,
    names.RESULT: _result,
    names.RECEIVER_OF: _receiver,
    names.PARAMETER: _parameter,
    names.ARGUMENT: _argument,
    names.COMMON: _common,
    names.CASES: _cases,
    names.PLATFORM: _platform,
    names.UNBOUND: lambda graph, file, lookup: (Foreign(lookup.name, unbound=True),),
}
