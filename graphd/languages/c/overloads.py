"""Which overload a call takes, and which methods override one another."""

from collections.abc import Sequence

from graphd.facts.expressions import Name
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.semantics import Overloads
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.values import Foreign, Found, Function, Instance, Places, Type, Value, Variable
from graphd.graph.symbols import Symbol
from graphd.languages.c import linkage, scopes
from graphd.languages.c.vocabulary import MACRO, POINTER, VIRTUAL
from graphd.strategies import crowds
from graphd.strategies.fit import Fit, by_inheritance


def class_of(value: Value) -> Symbol | None:
    """Of an instance, or of what a pointer points to."""
    while isinstance(value, Instance) and value.symbol.name == POINTER and value.arguments and value.arguments[0]:
        value = value.arguments[0][0]
    return value.symbol if isinstance(value, (Instance, Variable)) and value.symbol.is_class else None


def fit(graph: Graph, wanted: Type, actual: Type) -> Fit:
    """Nearly anything can be converted to a class, so a mismatch only ranks an overload last."""
    if len(wanted) != 1 or len(actual) != 1:
        return Fit.MAYBE
    one, other = wanted[0], actual[0]
    if isinstance(one, Foreign) and isinstance(other, Foreign):
        return Fit.EXACT if one.name == other.name else Fit.MAYBE
    given = other.symbol if isinstance(other, (Instance, Variable)) and other.symbol.is_class else None
    if not isinstance(one, Instance) or given is None:
        return Fit.MAYBE
    if one.symbol is given:
        if given.name == POINTER and isinstance(other, Instance) and one.arguments and other.arguments:
            return fit(graph, one.arguments[0], other.arguments[0])
        return Fit.EXACT
    if _is_a_number(one.symbol) and _is_a_number(given):
        return Fit.SURE
    if one.symbol.name == "string" and given.name == POINTER:
        return Fit.MAYBE
    return by_inheritance(graph, one.symbol, given)


def _is_a_number(symbol: Symbol) -> bool:
    return symbol.kind == "type" or (symbol.name.startswith("$") and symbol.name != POINTER)


class BestFit(Overloads):
    """Of those that take the number of arguments, the ones that fit no argument worse than another does."""

    def choose(self, graph: Graph, function: Function, arguments: Arguments) -> Symbol:
        return self.contenders(graph, function, arguments)[0]

    def contenders(self, graph: Graph, function: Function, arguments: Arguments) -> Sequence[Symbol]:
        return self._best(graph, function.overloads, arguments) or function.overloads[:1]

    def _best(self, graph: Graph, overloads: Sequence[Symbol], arguments: Arguments) -> tuple[Symbol, ...]:
        taking: dict[tuple[str, ...], tuple[Symbol, list[int | None]]] = {}
        for symbol in overloads:
            match = arguments.match(graph.detail(symbol).parameters)
            if not match.misfits:  # those that differ only in `const` count as one
                taking.setdefault(linkage.signature(graph, symbol), (symbol, match.parameter_of))
        if len(taking) < 2:
            return tuple([symbol for symbol, _ in taking.values()])
        ranks = {}
        for symbol, positions in taking.values():
            types = all_parameters(graph, symbol).types
            fits = [fit(graph, types[index or 0], arguments[position]) for position, index in enumerate(positions)]
            ranks[symbol] = Fit.NO not in fits, sum(fits)
        best = max(ranks.values())
        return tuple([symbol for symbol, rank in ranks.items() if rank == best])

    def for_call(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        callee, places = arguments.call.callee, crowds.in_places(graph, places, arguments)
        is_ours = type(callee) is Name and scopes.declared_in_view(graph, arguments.file, callee.name)
        if is_ours and type(callee) is Name and not any(self._takes(graph, place, arguments) for place in places):
            values = (value for position in range(arguments.count) for value in arguments[position])
            classes = [symbol for value in values if (symbol := class_of(value)) is not None]
            associated = scopes.associated(graph, arguments.file, callee.name, classes)
            places = crowds.in_places(graph, associated, arguments) or places
        return [self._narrowed(graph, place, arguments) if isinstance(place, Found) else place for place in places]

    def _takes(self, graph: Graph, place: object, arguments: Arguments) -> bool:
        if not isinstance(place, Found):
            return False
        first = place.symbols[0]
        return first.kind != "function" or bool(first.flags & MACRO or self._best(graph, place.symbols, arguments))

    def _narrowed(self, graph: Graph, place: Found, arguments: Arguments) -> Found:
        if len(place.symbols) == 1 or place.symbols[0].kind not in ("function", "method"):
            return place
        return Found(self._best(graph, place.symbols, arguments) or place.symbols[:1], place.receiver)

    def take_the_same(self, graph: Graph, method: Symbol, base: Symbol) -> bool:
        owner, base_owner = lineage.class_of(graph, method.parent), lineage.class_of(graph, base.parent)
        if owner is base_owner or base_owner is None or not is_virtual(graph, base_owner, base.name):
            return False
        # A use leads to the first of several overloads, so any of them counts.
        counts = {len(linkage.signature(graph, own)) for own in base.definitions()}
        return len(linkage.signature(graph, method)) in counts


def is_virtual(graph: Graph, owner: Symbol, name: str) -> bool:
    found = lineage.of(graph, owner)
    return found.has_foreign_base or any(
        own.flags & VIRTUAL for base in found.ancestors for own in base.members.get(name, ())
    )
