"""Whether one type or method can stand in for another."""

from graphd.facts.arguments import is_required
from graphd.facts.definitions import GENERIC, OPTIONAL, PRIVATE, STRUCTURAL
from graphd.facts.expressions import ANY_SPACE
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import calls, evaluation, generics, lineage, members, overloads
from graphd.graph.resolve.fit import Fit, by_inheritance
from graphd.graph.resolve.values import (
    ClassObject,
    Foreign,
    Function,
    Instance,
    Record,
    Signature,
    Tuple,
    Type,
    Unknown,
    Value,
    Variable,
    every_part,
    inner_types,
)
from graphd.graph.symbols import Symbol


def may_accept(graph: Graph, wanted: Type, actual: Type) -> bool:
    """False only when the argument surely does not fit."""
    if not wanted or not actual:
        return bool(wanted) or not actual or any(isinstance(each, Unknown) for each in actual)
    return any(_may_accept(graph, one, other) for one in wanted for other in actual)


def _may_accept(graph: Graph, wanted: Value, actual: Value) -> bool:
    if isinstance(wanted, (Unknown, Variable, Record)) or isinstance(actual, Unknown):
        return True
    if isinstance(actual, Variable):
        return any(_may_accept(graph, wanted, each) for each in members.instances_of(graph, actual))
    if isinstance(wanted, Signature):
        return isinstance(actual, Foreign) or calls.signature_of(graph, actual) is not None
    if isinstance(wanted, Foreign):
        if isinstance(actual, Foreign):
            return not (wanted.name and actual.name and actual.is_instance) or wanted.name == actual.name
        return not (isinstance(actual, Instance) and actual.symbol.file.is_library)
    if not isinstance(wanted, Instance):
        return type(wanted) is type(actual) or isinstance(actual, Foreign)
    actual = members.as_instance(graph, actual, wanted.symbol.file.language)
    if isinstance(actual, (Function, Signature)):
        return calls.signature_of(graph, wanted) is not None
    if isinstance(actual, Instance):
        if (inherited := by_inheritance(graph, wanted.symbol, actual.symbol)) == Fit.SURE:
            return not wanted.symbol.file.is_library or _items_may_fit(graph, wanted, actual)
        if inherited == Fit.MAYBE:
            return True
        return bool(wanted.symbol.flags & STRUCTURAL) and implements(graph, actual.symbol, wanted.symbol)
    if isinstance(actual, Foreign):
        may_be_inherited = wanted.symbol.file.is_library and (wanted.symbol.flags & GENERIC or not actual.name)
        return bool(may_be_inherited or wanted.symbol.flags & STRUCTURAL)
    return not isinstance(actual, (ClassObject, Tuple))


def _items_may_fit(graph: Graph, wanted: Instance, actual: Instance) -> bool:
    if not (wanted.arguments and actual.arguments):
        return True
    given = generics.receiver_bindings(graph, actual, wanted.symbol)
    pairs = zip(generics.type_parameters(graph, wanted.symbol), wanted.arguments, strict=False)
    return all(may_accept(graph, type_, given.get(each, ())) for each, type_ in pairs if type_)


@inferred(False)
def implements(graph: Graph, symbol: Symbol, interface: Symbol) -> bool:
    """Whether a class has every member that a structural type asks for."""
    for ancestor in lineage.of(graph, interface).ancestors:
        for name, (wanted, *_) in ancestor.members.items():
            if wanted.kind not in ("method", "field") or wanted.flags & OPTIONAL:
                continue
            own = members.in_class(graph, symbol, name, ANY_SPACE, False)
            if not own and _may_come_from_a_library(graph, symbol, wanted):
                continue
            if not any(can_override(graph, each, wanted, structurally=True) for each in own):
                return False
    return True


def _may_come_from_a_library(graph: Graph, symbol: Symbol, wanted: Symbol) -> bool:
    """Whether a base that is not described may supply a method. It cannot if the signature names a type of ours."""
    if symbol.file.language.rules.dynamic or wanted.kind != "method" or wanted.flags & PRIVATE:
        return False
    if lineage.of(graph, symbol).foreign_from is None:
        return False
    types = (*calls.all_parameters(graph, wanted)[1], evaluation.declared(graph, wanted))
    parts = (part for type_ in types for part in every_part(type_))
    return not any(isinstance(part, Instance) and not part.symbol.file.is_library for part in parts)


def can_override(graph: Graph, method: Symbol, base: Symbol, structurally: bool = False) -> bool:
    """Whether their signatures let one like-named member take the other's place."""
    rules = method.file.language.rules
    if method.kind != "method" or base.kind != "method":
        return rules.dynamic
    if not method.file.language.may_override(method, base):
        return False
    if rules.overloading:
        return overloads.has_parameters_of(graph, method, base)
    if not structurally:
        return True
    (ours, our_types), (theirs, their_types) = (
        calls.explicit_parameters(graph, each, Unknown()) for each in (method, base)
    )
    if rules.dynamic:
        return sum(map(is_required, ours)) <= len(theirs) or any(each.passing == "rest" for each in theirs)
    our_types += (evaluation.declared(graph, method),)
    their_types += (evaluation.declared(graph, base),)
    return len(ours) == len(theirs) and all(map(_may_be_the_same, our_types, their_types))


def _may_be_the_same(one: Type, other: Type) -> bool:
    if len(one) != 1 or len(other) != 1:
        return bool(one) == bool(other)
    if isinstance(one[0], (Unknown, Variable)) or isinstance(other[0], (Unknown, Variable)):
        return True
    return _head(one[0]) == _head(other[0]) and all(map(_may_be_the_same, inner_types(one[0]), inner_types(other[0])))


def _head(value: Value) -> object:
    if isinstance(value, (Instance, Variable)):
        return value.symbol
    return value.name if isinstance(value, Foreign) else type(value)
