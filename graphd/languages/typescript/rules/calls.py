"""Whether a call fits a function, a class, or something that is declared with a function's type."""

from graphd.facts.definitions import ABSTRACT, INFERRED, PROPERTY, TYPE_ALIAS
from graphd.facts.expressions import Expr, InstanceOf, Lambda, Lookup
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import locate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import Fault, Occurrence
from graphd.graph.resolve.values import Found, Places
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.typescript.conventions import CALL
from graphd.languages.typescript.outlines import is_mark
from graphd.strategies.rules.arguments import ArgumentsFit, Overload, misfit
from graphd.strategies.rules.wording import named

_MAX_ALIASES = 4


class CallsFit(ArgumentsFit):
    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None:
            return None
        if isinstance(use.expression, Lookup):
            return misfit(_declared_by(graph, use.file, use.expression.base), use.shape)
        symbols = _symbols_at(use.places)
        if use.role == "construct" and all(symbol.kind == "class" and symbol.flags & ABSTRACT for symbol in symbols):
            return Fault("signature", symbols[0], f"{named(symbols[0])} is abstract.")
        held = values_at(graph, use.places)
        if held and all(is_mark(value, "String", "Number", "Boolean", "Array") for value in held):
            # Only a declared type is certain: what is inferred may be one of several.
            is_sure = all(_is_typed(graph, symbol) for symbol in symbols)
            return Fault("signature", symbols[0], f"{named(symbols[0])} cannot be called.", is_sure)
        if all(symbol.kind == "method" and symbol.flags & PROPERTY for symbol in symbols):
            return None
        if all(symbol.kind in ("field", "variable") for symbol in symbols):
            declared = [_ways_to_call(graph, symbol) for symbol in symbols]
            if all(declared):
                return misfit([overload for overloads in declared for overload in overloads], use.shape)
        types = graph.detail(symbols[0]).decorators if len(symbols) == 1 else ()  # as in `const f: Handler = () => {}`
        if types and (overloads := _declared_by(graph, symbols[0].file, types[0])):
            return misfit(overloads, use.shape)
        return super().check(graph, use)


def _symbols_at(places: Places) -> list[Symbol]:
    return [symbol for place in places if isinstance(place, Found) for symbol in place.symbols]


def _is_typed(graph: Graph, symbol: Symbol) -> bool:
    return not symbol.flags & INFERRED and isinstance(graph.detail(symbol).value, InstanceOf)


def _ways_to_call(graph: Graph, symbol: Symbol, aliases_left: int = _MAX_ALIASES) -> list[Overload]:
    """Those of a field, a variable or an alias whose type is a function's. Empty if they are not known."""
    if symbol.file.is_library:
        return []
    detail = graph.detail(symbol)
    if isinstance(detail.value, Lambda):
        return [Overload(symbol, detail.parameters)] if detail.parameters or not detail.value.parameters else []
    return _declared_by(graph, symbol.file, detail.value, aliases_left)


def _declared_by(graph: Graph, file: SourceFile, type_: Expr, aliases_left: int = _MAX_ALIASES) -> list[Overload]:
    """The ways to call a value whose type is an alias of a function's, or an interface with call signatures."""
    symbols = _symbols_at(locate(graph, file, type_.type)) if isinstance(type_, InstanceOf) and aliases_left else []
    if len(symbols) != 1 or (not symbols[0].is_class and not symbols[0].flags & TYPE_ALIAS):
        return []
    if symbols[0].flags & TYPE_ALIAS:
        return _ways_to_call(graph, symbols[0], aliases_left - 1)
    if graph.detail(symbols[0]).bases:  # Each of them may add a signature.
        return []
    declared = [_ways_to_call(graph, signature, 0) for signature in symbols[0].members.get(CALL, ())]
    return [Overload(symbols[0], overloads[0].parameters) for overloads in declared] if all(declared) else []
