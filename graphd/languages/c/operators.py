"""What operators lead to, and what a call through a field may run."""

from typing import Final

from graphd.facts.expressions import Call, Lookup, TupleOf
from graphd.facts.keys import USES
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred, memoised
from graphd.graph.resolve import calls, members
from graphd.graph.resolve.evaluation import Arguments, evaluate, evaluate_all, locate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.semantics import Unions
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.values import UNKNOWN, Foreign, Found, Instance, Places, Type, Value, union
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.c import linkage
from graphd.languages.c.overloads import class_of, fit
from graphd.languages.c.views import seen_from
from graphd.languages.c.vocabulary import LOOP, POINTER, STORED
from graphd.strategies.fit import Fit

_MAX_ARROWS: Final = 4


def inside(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    values = evaluate(graph, file, lookup.base)
    return union([inner for value in values for inner in _inside(graph, file, value, lookup.name, _MAX_ARROWS)])


def _inside(graph: Graph, file: SourceFile, value: Value, how: str, steps_left: int) -> Type:
    if isinstance(value, Instance) and value.symbol.name == POINTER:
        return value.arguments[0] if value.arguments else UNKNOWN
    if isinstance(value, Foreign) and not value.opaque and not value.unbound:
        return (Foreign("", is_instance=True),)
    if how in ("first", "second"):  # a structured binding
        is_a_pair = isinstance(value, Instance) and value.symbol.file.is_library
        return members.read_member(graph, value, how) if is_a_pair else UNKNOWN
    places = members.member(graph, value, "begin" if how == LOOP else f"operator{how}")
    if not steps_left or not any(isinstance(place, Found) for place in places):
        return UNKNOWN
    arguments = Arguments(graph, file, Call(None, (None,) * (how == "[]")))
    results = calls.results(graph, values_at(graph, places), arguments)
    if how in ("->", LOOP):
        further = "*" if how == LOOP else how
        return union([inner for own in results for inner in _inside(graph, file, own, further, steps_left - 1)])
    return results


def operator(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """An operand of unknown type leads nowhere: nearly every operator would be a possible use."""
    if type(lookup.base) is not TupleOf or not linkage.namesakes(graph, lookup.name):
        return ()
    operands = lookup.base.items
    any_count = lookup.name[-2:] in ("++", "--", "()")
    for value in evaluate(graph, file, operands[0]):
        for place in members.member(graph, value, lookup.name) if class_of(value) else ():
            own = place.symbols if isinstance(place, Found) else ()
            if fitting := [one for one in own if any_count or len(linkage.signature(graph, one)) == len(operands) - 1]:
                return (Found(tuple(fitting[:1]), value),)
    free = _free_operators(graph, file, lookup.name)
    types = evaluate_all(graph, file, operands) if free else ()
    return [Found((own,)) for own in free if _takes(graph, own, types)][:1]


@memoised
def _free_operators(graph: Graph, file: SourceFile, name: str) -> list[Symbol]:
    return [own for own in seen_from(graph, file.path, name) if own.kind == "function"]


def _takes(graph: Graph, function: Symbol, operands: tuple[Type, ...]) -> bool:
    """One operand at least has to be surely of a class of ours that the function names."""
    types = all_parameters(graph, function).types
    if len(types) != len(operands):
        return False
    fits = [(fit(graph, wanted, actual), actual) for wanted, actual in zip(types, operands, strict=True)]
    ours = [rank for rank, actual in fits for value in actual if _is_ours(value)]
    return bool(ours) and max(ours) >= Fit.SURE


def _is_ours(value: Value) -> bool:
    owner = class_of(value)
    return owner is not None and not owner.file.is_library and getattr(value, "symbol", None) is owner


def held(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    places = locate(graph, file, lookup.base)
    fields = [place.symbols[0] for place in places if isinstance(place, Found)]
    return (*places, *(Found((own,)) for field in fields for own in _stored(graph, field.name).get(field, ())))


@inferred({})
def _stored(graph: Graph, name: str) -> dict[Symbol, dict[Symbol, None]]:
    """For each field of this name, the functions that some code stores in it."""
    found: dict[Symbol, dict[Symbol, None]] = {}
    for file in filter(None, map(graph.body, graph.holding(USES, name, "c"))):
        for target in (use.target for use in graph.uses(file, name)):
            if type(target) is Lookup and target.way == STORED and type(target.base) is TupleOf:
                fields, values = (_symbols(locate(graph, file, part)) for part in target.base.items)
                for field in fields:
                    found.setdefault(field, {}).update({own: None for own in values if own.kind == "function"})
    return found


def _symbols(places: Places) -> list[Symbol]:
    return [place.symbols[0] for place in places if isinstance(place, Found)]


class StoredFunctions(Unions):
    """A call of a field names the field, and runs one of the functions that it may hold."""

    def reached_by_dispatch(self, graph: Graph, places: Places) -> set[Symbol]:
        named = _symbols(places)
        return {own for own in named if own.kind == "function"} if named and named[0].kind == "field" else set()
