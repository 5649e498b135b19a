"""How closely a literal has to keep to the type that is expected of it."""

from enum import IntEnum

from graphd.facts.expressions import Call, Defined, Expected, Expr, First, Index, Lookup, Member, Narrow, Tagged, Unwrap
from graphd.graph.graph import Graph
from graphd.graph.resolve import calls, members
from graphd.graph.resolve.evaluation import Arguments, evaluate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.signatures import explicit_parameters
from graphd.graph.resolve.type_parameters import bound, classes_behind
from graphd.graph.resolve.values import ClassObject, Function, Type, Variable, is_known, variables_in
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.typescript.conventions import EVENTS, LOOSELY, OR_ATTRIBUTES
from graphd.languages.typescript.outlines import has_mark


class Strictness(IntEnum):
    NONE = 0
    """It is a cast, or the type is only roughly known."""
    GUESSED = 1
    """The compiler may expect another type."""
    AT_LEAST = 2
    """It needs the required properties, and may have others."""
    EXACT = 3


def strictness(graph: Graph, file: SourceFile, expected: Expr) -> Strictness:
    """The least along the way from the outermost literal to this one."""
    found, seen = Strictness.EXACT, set()
    while expected is not None and expected not in seen:
        seen.add(expected)
        if has_mark(evaluate(graph, file, expected), LOOSELY):
            return Strictness.NONE
        if isinstance(expected, Expected):
            return min(found, _of_argument(graph, file, expected))
        if isinstance(expected, Narrow | Tagged | First):  # What is assigned need not pass an earlier test.
            return Strictness.GUESSED
        if isinstance(expected, Lookup) and (expected.way == EVENTS or expected.name == OR_ATTRIBUTES):
            return min(found, Strictness.AT_LEAST)
        if isinstance(expected, Lookup):
            return min(found, _of_component(graph, file, expected.base))
        if isinstance(expected, Call):  # the result of a function that takes its type from where it stands
            found, expected = Strictness.AT_LEAST, expected.callee
        elif isinstance(expected, Defined) and not (holder := file.symbols[expected.index]).name:
            expected = graph.detail(holder).value
        else:
            expected = expected.base if isinstance(expected, Member | Index | Unwrap) else None
    return found


def _of_argument(graph: Graph, file: SourceFile, expected: Expected) -> Strictness:
    arguments, found = Arguments(graph, file, expected.call), Strictness.EXACT
    for callee in values_at(graph, calls.locate_callee(graph, arguments)):
        is_class = isinstance(callee, ClassObject)
        overloads = callee.overloads if isinstance(callee, Function) else ()
        for made in classes_behind(graph, callee) if is_class else ():
            overloads += members.constructors(graph, made)
        taken: dict[Type, Symbol] = {}
        for symbol in overloads:
            written, types = explicit_parameters(graph, symbol, None)
            match = arguments.match(written)
            if (index := match.parameter_of[expected.position]) is not None and not match.misfits:
                taken[types[index]] = symbol
        if len(taken) > 1:
            return Strictness.GUESSED
        for type_, symbol in taken.items() if not expected.call.type_arguments else ():
            found = min(found, _of_parameter(graph, type_, symbol.parent if is_class else symbol))
    return found


def _of_component(graph: Graph, file: SourceFile, component: Expr) -> Strictness:
    functions = [value.overloads[0] for value in evaluate(graph, file, component) if isinstance(value, Function)]
    props = [(type_, symbol) for symbol in functions for type_ in explicit_parameters(graph, symbol, None).types[:1]]
    return min((_of_parameter(graph, type_, symbol) for type_, symbol in props), default=Strictness.EXACT)


def _of_parameter(graph: Graph, type_: Type, generic: Symbol | None) -> Strictness:
    """A type parameter of `generic` becomes whatever the literal is, if that keeps to its bound."""
    open_ones = [variable for variable in variables_in(type_) if variable.parent is generic]
    if any(is_known(bound(graph, variable)) or Variable(variable) in type_ for variable in open_ones):
        return Strictness.AT_LEAST
    return Strictness.EXACT
