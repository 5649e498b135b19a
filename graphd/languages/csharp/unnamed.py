"""What syntax reaches without naming it: the ways of a `Lookup`, and the operations."""

from collections.abc import Sequence
from functools import partial
from typing import Final

from graphd.facts.expressions import CALLABLES, VALUES, Call, InstanceOf, Lookup, Member, Name, TupleOf
from graphd.graph.graph import Graph
from graphd.graph.resolve import calls, lineage, members
from graphd.graph.resolve.evaluation import Arguments, evaluate, locate
from graphd.graph.resolve.operations import Attempt, Operation, trying
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.semantics import Lookups, semantics_of
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.type_parameters import apply, classes_behind
from graphd.graph.resolve.values import UNKNOWN, Above, Foreign, Found, Instance, Place, Places, Record, Type, Value
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.csharp import conversions, scopes
from graphd.languages.csharp.lookup import find_member, find_name
from graphd.languages.csharp.names import (
    ATTRIBUTE,
    ELEMENT,
    IMPLEMENTED,
    INDEXER,
    MADE,
    MAX_ARITY,
    OPERATED,
    PART,
    generic_way,
)
from graphd.strategies import SpecialMethods

_SIGNS: Final = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "==", "!=", "<", ">", "<=", ">=")


def _generic(graph: Graph, file: SourceFile, lookup: Lookup, arity: int) -> Places:
    written = lookup.base
    if not isinstance(written, Member):
        return find_name(graph, file, written, arity) if isinstance(written, Name) else UNKNOWN
    receivers = semantics_of(file).unions.receivers(evaluate(graph, file, written.base) or UNKNOWN, written.space)
    return [place for one in receivers for place in find_member(graph, file, one, written.name, written.space, arity)]


def _made(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """The class of a value, or that above it."""
    found: list[Place] = []
    for value in evaluate(graph, file, lookup.base)[:1]:
        owners = classes_behind(graph, value)
        if isinstance(value, Above):
            own, ancestors = scopes.parts_of(graph, value.symbol), lineage.of(graph, value.symbol).ancestors
            owners = [base for base in ancestors if base not in own and base.kind == "class"][:1]
        for owner in owners:
            found += [Found((part,)) for part in scopes.constructors_first(graph, list(scopes.parts_of(graph, owner)))]
    return found


def _attribute(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """A class that is written without the suffix, if it can be an attribute."""
    found = [place for place in locate(graph, file, lookup.base) if isinstance(place, Found)]
    return [place for place in found if _may_be_an_attribute(graph, place.symbols[0])]


def _may_be_an_attribute(graph: Graph, symbol: Symbol) -> bool:
    ancestors = lineage.of(graph, symbol).ancestors if symbol.is_class else {}
    bases = (
        base.type for ancestor in ancestors for base in graph.detail(ancestor).bases if isinstance(base, InstanceOf)
    )
    return any(isinstance(base, Name | Member) and base.name.endswith("Attribute") for base in bases)


def _implemented(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    owners = [owner for value in evaluate(graph, file, lookup.base) for owner in classes_behind(graph, value)]
    bases = [base for owner in owners for base in lineage.of(graph, owner).ancestors if base is not owner]
    return [
        Found(base.members[lookup.name]) for base in bases if base.kind == "interface" and lookup.name in base.members
    ]


def _element(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    found: list[Value] = []
    for items in evaluate(graph, file, lookup.base):
        if isinstance(items, Foreign) and not items.opaque:
            found.append(Foreign("", is_instance=True))
            continue
        getters = [place for name in ("GetEnumerator", "GetAsyncEnumerator") for place in _members(graph, items, name)]
        enumerators = calls.results(graph, values_at(graph, getters[:1]), Arguments(graph, file, Call(None)))
        found += (
            values_at(graph, [place for one in enumerators for place in _members(graph, one, "Current")]) or UNKNOWN
        )
    return found


def _members(graph: Graph, value: Value, name: str) -> list[Found]:
    return [place for place in members.member(graph, value, name, VALUES | CALLABLES) if isinstance(place, Found)]


def _part(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    position = int(lookup.name)
    wholes = (_parts(graph, whole) for whole in evaluate(graph, file, lookup.base))
    return [value for parts in wholes for value in (parts[position] if position < len(parts) else UNKNOWN)]


def _parts(graph: Graph, whole: Value) -> Sequence[Type]:
    """Those of a tuple, of a record, or of whatever has one `Deconstruct`."""
    if isinstance(whole, Record):
        return whole.values
    for owner in classes_behind(graph, whole):
        sources = members.in_class(graph, owner, "Deconstruct") or (owner,)
        if len(sources) == 1:
            bindings = lineage.receiver_bindings(graph, whole, owner if sources[0] is owner else sources[0].parent)
            return [apply(graph, type_, bindings) for type_ in all_parameters(graph, sources[0]).types]
    return ()


def _operated(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """The result of a binary operator."""
    operands = lookup.base.items if isinstance(lookup.base, TupleOf) else ()
    arguments = Arguments(graph, file, Call(None, operands))
    values = [value for position in range(arguments.count) for value in arguments[position][:1]]
    for value in values:
        if operators := _members(graph, value, f"operator {lookup.name}"):
            return calls.results(graph, values_at(graph, operators), arguments)
    names = [conversions.library_name(value) for value in values]
    if "String" in names:
        return [values[names.index("String")]]
    if values and all(name in conversions.NUMBERS for name in names):
        return [values[names.index(max(names, key=conversions.NUMBERS.index))]]
    if values and isinstance(values[0], Instance) and lookup.name in ("|", "&", "^"):
        return values[:1]
    is_foreign = all(name or isinstance(value, Foreign) for name, value in zip(names, values, strict=True))
    return (Foreign("", is_instance=True),) if is_foreign else UNKNOWN


LOOKUPS: Final[Lookups] = {
    **{generic_way(arity): partial(_generic, arity=arity) for arity in range(1, MAX_ARITY + 1)},
    MADE: _made,
    ATTRIBUTE: _attribute,
    IMPLEMENTED: _implemented,
    ELEMENT: _element,
    PART: _part,
    OPERATED: _operated,
}


def _operator(sign: str) -> Operation:
    return Operation(tuple([Attempt((f"operator {sign}",), operand) for operand in (0, 1)]), is_needed=False)


OPERATIONS: Final = SpecialMethods(
    {
        **{sign: _operator(sign) for sign in (*_SIGNS, "~", "++", "--")},
        "[]": trying(INDEXER),
        "{}": trying("Add", is_needed=False),
        "$": trying("ToString", is_needed=False),
        "using": trying("Dispose", is_needed=False),
        "await using": trying("DisposeAsync", is_needed=False),
        "foreach": Operation(
            (Attempt(("GetEnumerator",), then=("MoveNext", "Current")), Attempt(("GetAsyncEnumerator",))),
            is_needed=False,
        ),
    }
)
