"""How a language describes the calls that its syntax makes without naming a method, as `a + b` does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from graphd.facts.expressions import Lookup
from graphd.facts.keys import implied_name
from graphd.graph.graph import Graph
from graphd.graph.resolve.values import Absent, Found
from graphd.graph.symbols import SourceFile, Symbol


class Attempt(NamedTuple):
    """One way in which a value can support an operation."""

    methods: tuple[str, ...]
    """It needs all of these, and all are run."""
    operand: int = 0
    """Which operand is the receiver."""
    then: tuple[str, ...] = ()
    """The methods that are run on the first one's result, as on an iterator."""
    needs: str = ""
    """An interface or a mark, without which the methods do not count."""


class Operation(NamedTuple):
    attempts: tuple[Attempt, ...]
    """The first that succeeds is the one that is run."""
    is_needed: bool = True
    """If not, the language has a default for a value that supports none."""


def trying(*methods: str, needs: str = "", is_needed: bool = True) -> Operation:
    """An operation that runs the first of the methods that its operand has."""
    return Operation(tuple([Attempt((method,), needs=needs) for method in methods]), is_needed)


class Step(NamedTuple):
    """A method that an operation seeks on one receiver. Where it is absent, an heir may still have it."""

    method: str
    """Or the interface or the mark that the receiver lacks."""
    place: Found | Absent
    """It is found with no symbols if the compiler generates it."""


class Outcome(NamedTuple):
    """What an operation does with one of the values that its first operand may have."""

    steps: Sequence[Step] = ()
    is_refused: bool = False
    """It needs a method, and none was found."""


class Operations:
    """A language's operations, by the names that its extractor gives them. Here, none runs anything."""

    def __init__(self, table: Mapping[str, Operation]) -> None:
        self.table = table
        self.concerning: dict[str, list[str]] = {}
        """For the name of a method, an interface or a mark: the names under which its operations are indexed."""
        for name, operation in table.items():
            words = (word for one in operation.attempts for word in (*one.methods, *one.then, one.needs) if word)
            for word in dict.fromkeys(words):
                self.concerning.setdefault(word, []).append(implied_name(name))

    def outcomes(self, graph: Graph, file: SourceFile, use: Lookup) -> list[Outcome]:
        return []

    def is_surely_refused(self, graph: Graph, operation: str, owner: Symbol, methods: Sequence[str]) -> bool:
        """Given a class in which the methods were not found, whether nothing unseen can supply one."""
        return True

    def misfit(self, graph: Graph, method: Symbol) -> str:
        """A sentence, if the method cannot take what the language passes to it."""
        return ""
