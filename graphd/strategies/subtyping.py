"""How surely a value is of a type, in a language whose classes all descend from one."""

from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage, modules
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.signatures import signature_of
from graphd.graph.resolve.type_parameters import instances_of
from graphd.graph.resolve.values import (
    UNKNOWN,
    Foreign,
    Found,
    Instance,
    Signature,
    Type,
    Unknown,
    Value,
    Variable,
    is_known,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.strategies.fit import Fit, by_inheritance, is_open


def fit(graph: Graph, wanted: Type, actual: Type) -> Fit:
    """An argument is sure to fit only if all its options are."""
    if not actual:
        return Fit.SURE if any(_takes_null(graph, value) for value in wanted) else Fit.NO
    fits = [max((_fit_of(graph, option, value) for option in wanted), default=Fit.NO) for value in actual]
    return min(fits) or min(max(fits), Fit.MAYBE)


def are_alike(graph: Graph, one: Type, other: Type) -> bool:
    return len(one) == len(other) and all(_fit_of(graph, *pair) == Fit.EXACT for pair in zip(one, other, strict=True))


def bounds(graph: Graph, type_: Type, file: SourceFile) -> Type:
    """The type with each type parameter replaced by its bound. What has none is bound by the top class."""
    instances = [instance for value in type_ for instance in instances_of(graph, value)]
    return tuple([_top(graph, file) if isinstance(instance, Unknown) else instance for instance in instances])


@inferred(UNKNOWN[0])
def _top(graph: Graph, file: SourceFile) -> Value:
    """An instance of the class that every object is one of."""
    places = modules.in_prelude(graph, file, semantics_of(file).vocabulary.top_class)
    return next((Instance(place.symbols[0]) for place in places if isinstance(place, Found)), UNKNOWN[0])


def _takes_null(graph: Graph, wanted: Value) -> bool:
    return not isinstance(wanted, Instance) or _is_an_object(graph, wanted.symbol)


def _is_an_object(graph: Graph, symbol: Symbol) -> bool:
    found, top = lineage.of(graph, symbol), _top(graph, symbol.file)
    return found.has_foreign_base or (isinstance(top, Instance) and top.symbol in found.ancestors)


def _fit_of(graph: Graph, wanted: Value, actual: Value) -> Fit:
    if isinstance(actual, Variable):
        fits = (_fit_of(graph, wanted, instance) for instance in instances_of(graph, actual))
        return min(max(fits, default=Fit.MAYBE), Fit.SURE)
    if isinstance(wanted, Foreign):
        return _fit_of_foreign(graph, wanted, actual)
    if not isinstance(wanted, Instance):
        return Fit.MAYBE
    target = wanted.symbol
    is_top = target.file.is_library and wanted == _top(graph, target.file)
    if isinstance(actual, Instance):
        return _fit_of_instance(graph, wanted, actual, is_top)
    if isinstance(actual, (Unknown, Foreign)) and is_top:
        return Fit.SURE
    if isinstance(actual, Foreign) and actual.is_instance:
        # One without a name was handed out by a library, and may also be a reference to one of its methods.
        may_be_handed_out = target.file.is_library or signature_of(graph, wanted) is not None
        return Fit.MAYBE if is_open(target) or (may_be_handed_out and not actual.name) else Fit.NO
    if isinstance(actual, (Unknown, Foreign)):
        return Fit.MAYBE
    signature = signature_of(graph, wanted)
    if signature is None:
        is_callback = target.kind == "interface" and lineage.of(graph, target).has_foreign_base
        return Fit.MAYBE if is_callback or is_top else Fit.NO
    if isinstance(actual, Signature):
        return Fit.SURE if len(actual.parameters) == len(signature.parameters) else Fit.NO
    return Fit.SURE


def _fit_of_foreign(graph: Graph, wanted: Foreign, actual: Value) -> Fit:
    if not isinstance(actual, Instance):
        is_named_alike = isinstance(actual, Foreign) and actual.is_instance and actual.name == wanted.name
        return Fit.EXACT if is_named_alike else Fit.MAYBE
    return Fit.MAYBE if lineage.of(graph, actual.symbol).has_foreign_base else Fit.NO


def _fit_of_instance(graph: Graph, wanted: Instance, actual: Instance, is_top: bool) -> Fit:
    target = wanted.symbol
    if target is actual.symbol:
        if semantics_of(target.file).vocabulary.index_member not in target.members:
            return Fit.EXACT
        # Unlike other generic types, arrays keep their item's type at run time, and overloads differ by it.
        items = zip(wanted.arguments, actual.arguments, strict=False)
        return min((_fit_of_items(graph, *pair, target.file) for pair in items), default=Fit.MAYBE)
    if is_top and lineage.of(graph, actual.symbol).has_foreign_base:
        return Fit.SURE
    return by_inheritance(graph, target, actual.symbol)


def _fit_of_items(graph: Graph, wanted: Type, actual: Type, file: SourceFile) -> Fit:
    if wanted == actual:
        return Fit.EXACT
    if not all(_takes_null(graph, value) for value in actual):
        return Fit.NO
    return fit(graph, bounds(graph, wanted, file), bounds(graph, actual, file) if is_known(actual) else actual)
