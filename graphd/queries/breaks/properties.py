"""The properties of a record, such as an object literal that a variable holds or a function returns.

They have no definitions, so one that is lost is put down to the definition that the record comes from.
"""

from graphd.facts.expressions import Call, Defined, Expected, Expr, Index, Member, ParameterOf, RecordOf, Unwrap
from graphd.facts.rewriting import parts_of
from graphd.graph import Graph
from graphd.graph.resolve.evaluation import evaluate, locate
from graphd.graph.resolve.rules import Occurrence
from graphd.graph.resolve.values import Found, Record
from graphd.graph.symbols import SourceFile, Symbol


def properties_of(graph: Graph, symbol: Symbol) -> frozenset[str]:
    """The names in the records that a definition spells out in its value."""
    names: set[str] = set()
    holders = [symbol]
    for holder in holders:
        for part in parts_of(graph.detail(holder).value):
            if isinstance(part, RecordOf):
                names.update(part.names)
            elif isinstance(part, Defined):  # a field with no name keeps a large piece of a value
                piece = symbol.file.symbols[part.index]
                holders += [piece] if piece.kind == "field" and not piece.name and piece not in holders else []
    return frozenset(names)


def lost_properties(graph: Graph, before: SourceFile, after: SourceFile) -> set[str]:
    """The names that a definition in the older file had among its properties, and has no longer."""

    def properties(file: SourceFile) -> set[tuple[str, str]]:
        holders = (symbol for symbol in file.symbols if symbol.name and symbol.kind != "alias")
        return {(holder.dotted_name, name) for holder in holders for name in properties_of(graph, holder)}

    older = properties(before)
    return {name for _, name in older - properties(after)} if older else set()


def source_of_property(graph: Graph, use: Occurrence) -> Symbol | None:
    """The definition that gives the record in which the use finds its property."""
    if not isinstance(use.expression, Member):
        return None
    name, source = use.expression.name, use.expression.base
    if not any(isinstance(value, Record) and name in value.names for value in evaluate(graph, use.file, source)):
        return None
    while source is not None:
        for place in locate(graph, use.file, source):
            if isinstance(place, Found) and name in properties_of(graph, place.symbols[0]):
                return place.symbols[0] if place.symbols[0].name else None
        source = _inner(source)
    return None


def _inner(expression: Expr) -> Expr:
    if isinstance(expression, Call):
        return expression.callee
    if isinstance(expression, ParameterOf):  # a callback's parameter comes from what the callback is passed to
        return expression.function
    if isinstance(expression, Expected):
        return expression.call
    return expression.base if isinstance(expression, Member | Index | Unwrap) else None
