"""Operations that run a method of their operand, if its class is known."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from graphd.facts.expressions import Call, Expr, Lookup, TupleOf
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve import calls, lineage, members
from graphd.graph.resolve.evaluation import Arguments, evaluate
from graphd.graph.resolve.operations import Attempt, Operations, Outcome, Step
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import UNKNOWN, Absent, Found, Instance, Place, Scope, Type, Value, Variable
from graphd.graph.symbols import SourceFile, Symbol


class SpecialMethods(Operations):
    """The method is an ordinary member. A language overrides `receivers` and `seek` where it is not."""

    def outcomes(self, graph: Graph, file: SourceFile, use: Lookup) -> list[Outcome]:
        operands = use.base.items if type(use.base) is TupleOf else (use.base,)
        others = Arguments(graph, file, Call(None, operands[1:]))
        receivers = self.receivers(graph, file, use.name, operands[0]) or UNKNOWN
        found = (self._outcome(graph, use.name, receiver, others) for receiver in receivers)
        return [outcome for outcome in found if outcome.steps]

    def receivers(self, graph: Graph, file: SourceFile, operation: str, operand: Expr) -> Type:
        """The values whose methods may run for the first operand."""
        return semantics_of(file).unions.without_marks(evaluate(graph, file, operand))

    def seek(self, graph: Graph, receiver: Value, method: str, needs: str, others: Arguments) -> Found | Absent | None:
        """None if the receiver is none of the repository's business."""
        if not (isinstance(receiver, Scope) or self.is_ours(graph, receiver)):
            return None
        for place in members.member(graph, receiver, method):
            if isinstance(place, Found) and (symbols := self.fitting(graph, place.symbols)):
                return Found(symbols, place.receiver)
        return Absent(receiver, any(self.may_inherit(graph, own, method) for own in classes_behind(graph, receiver)))

    def lacks(self, graph: Graph, receiver: Value, interface_or_mark: str) -> bool:
        """Whether it is one of the repository's classes, and surely does not have what an attempt `needs`."""
        return False

    def fitting(self, graph: Graph, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """Of the members with the right name, those that the language would call."""
        return symbols

    def may_inherit(self, graph: Graph, owner: Symbol, method: str) -> bool:
        """Whether a library's base may have the method."""
        return lineage.of(graph, owner).has_foreign_base

    def is_surely_refused(self, graph: Graph, operation: str, owner: Symbol, methods: Sequence[str]) -> bool:
        return not any(self.may_inherit(graph, owner, method) for method in methods)

    @staticmethod
    def is_ours(graph: Graph, value: Value) -> bool:
        if type(value) is Instance:
            return not value.symbol.file.is_library
        return type(value) is Variable and any(not owner.file.is_library for owner in classes_behind(graph, value))

    def _outcome(self, graph: Graph, name: str, first: Value, others: Arguments) -> Outcome:
        operation = self.table[name]
        steps: list[Step] = []
        for operand, group in groupby(operation.attempts, attrgetter("operand")):
            if operand > others.count:
                break
            attempts, is_supported = list(group), False
            for receiver in others[operand - 1] if operand else (first,):
                is_supported |= self._attempt(graph, attempts, receiver, others, steps)
            if is_supported:
                return Outcome(steps)
        return Outcome(steps, operation.is_needed)

    def _attempt(
        self, graph: Graph, attempts: list[Attempt], receiver: Value, others: Arguments, steps: list[Step]
    ) -> bool:
        """Adds to `steps`, and returns whether the receiver supports the operation."""
        for attempt in attempts:
            if attempt.needs and self.lacks(graph, receiver, attempt.needs):
                steps.append(Step(attempt.needs, Absent(receiver)))
                continue
            places = [self.seek(graph, receiver, method, attempt.needs, others) for method in attempt.methods]
            sought = [Step(method, place) for method, place in zip(attempt.methods, places, strict=True) if place]
            if not sought:
                return False
            steps += sought
            absent = [step.place for step in sought if isinstance(step.place, Absent)]
            if not absent:
                steps += self._on_result(graph, sought[0].place, attempt.then, others)
                return True
            if any(place.foreign for place in absent):  # that would come before the later attempts
                return False
        return False

    def _on_result(self, graph: Graph, run: Place, methods: Sequence[str], others: Arguments) -> Iterator[Step]:
        is_written = isinstance(run, Found) and bool(run.symbols)
        for value in calls.results(graph, values_at(graph, [run]), others) if methods and is_written else ():
            for method in methods:
                if (place := self.seek(graph, value, method, "", others)) is not None:
                    yield Step(method, place)


def an_heir_has(graph: Graph, owner: Symbol, methods: Sequence[str]) -> bool:
    heirs = hierarchy.descendants(graph, owner)[1:]
    return any(members.in_class(graph, heir, method) for heir in heirs for method in methods)
