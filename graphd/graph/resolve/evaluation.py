"""The entry to evaluating any expression. `expressions` registers a function for each kind of them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, TypeVar

from graphd.facts.arguments import Match, match_arguments
from graphd.facts.definitions import Parameter
from graphd.facts.expressions import Call, Expr
from graphd.facts.sites import CallShape
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.values import PAST_LIMIT, UNKNOWN, Places, Type, Value, within_limits
from graphd.graph.symbols import SourceFile, Symbol

Evaluator = Callable[[Graph, SourceFile, Any], Type]
Locator = Callable[[Graph, SourceFile, Any], Places]
_Evaluator = TypeVar("_Evaluator", bound=Evaluator)

EVALUATORS: Final[dict[type, Evaluator]] = {}
LOCATORS: Final[dict[type, Locator]] = {}
"""For the kinds of expression that can end in a name."""


def evaluates(kind: type) -> Callable[[_Evaluator], _Evaluator]:
    def register(evaluator: _Evaluator) -> _Evaluator:
        EVALUATORS[kind] = evaluator
        return evaluator

    return register


def evaluate(graph: Graph, file: SourceFile, expression: Expr) -> Type:
    """The values that an expression may hold."""
    return UNKNOWN if expression is None else EVALUATORS[type(expression)](graph, file, expression)


def evaluate_all(graph: Graph, file: SourceFile, expressions: Iterable[Expr]) -> tuple[Type, ...]:
    return tuple([evaluate(graph, file, expression) for expression in expressions])


def locate(graph: Graph, file: SourceFile, expression: Expr) -> Places:
    """Where an expression's last name leads. For one that ends in no name, its values."""
    return LOCATORS.get(type(expression), evaluate)(graph, file, expression)


@inferred((), PAST_LIMIT)
def declared(graph: Graph, symbol: Symbol) -> Type:
    """What a definition holds or returns, with type parameters left open."""
    expression = graph.detail(symbol).value
    if not symbol.file.is_library and (twin := _twin_in_a_companion(graph, symbol)) is not None:
        return declared(graph, twin)
    return within_limits(evaluate(graph, symbol.file, expression))


def bases_of(graph: Graph, body: Symbol) -> list[Value]:
    """Instances of what a class or an extension says it inherits from."""
    return [value for base in graph.detail(body).bases for value in evaluate(graph, body.file, base)]


def _twin_in_a_companion(graph: Graph, symbol: Symbol) -> Symbol | None:
    """The same definition in a file of declarations, whose type prevails."""
    if symbol.kind not in ("function", "method", "variable", "field"):
        return None
    for path in symbol.file.language.layout.companions(graph, symbol.path):
        twins = graph.definitions(path)[:1]
        for name in symbol.dotted_name.split("."):
            twins = [child for twin in twins for child in twin.members.get(name, ())]
        if len(twins) == 1 and twins[0].kind == symbol.kind and graph.detail(twins[0]).value is not None:
            return twins[0]
    return None


class Arguments:
    """A call's arguments. `arguments[position]` is the type of one, which is evaluated when it is first needed."""

    def __init__(self, graph: Graph, file: SourceFile, call: Call) -> None:
        self.graph, self.file, self.call = graph, file, call
        self.count = len(call.arguments)
        self.types: dict[int, Type] = {}

    def __getitem__(self, position: int) -> Type:
        if position not in self.types:
            self.types[position] = evaluate(self.graph, self.file, self.call.arguments[position])
        return self.types[position]

    def match(self, parameters: Sequence[Parameter]) -> Match:
        call = self.call
        return match_arguments(parameters, CallShape(self.count - len(call.keywords), call.keywords, call.has_more))
