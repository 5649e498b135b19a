"""A class and its superclasses. Unlike its lineage, this leaves out the interfaces that it only implements."""

from typing import Final, NamedTuple

from graphd.facts.definitions import INTRODUCED
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.values import Foreign, Instance, Value
from graphd.graph.symbols import Symbol

_OF_AN_ERROR: Final = words(b"name message stack cause captureStackTrace prepareStackTrace stackTraceLimit isError")
_OF_A_COMPONENT: Final = words(
    b"props state context refs setState forceUpdate render contextType propTypes componentDidMount componentDidUpdate"
    b" componentDidCatch componentWillMount componentWillUnmount componentWillUpdate componentWillReceiveProps"
    b" shouldComponentUpdate getSnapshotBeforeUpdate UNSAFE_componentWillMount UNSAFE_componentWillUpdate"
    b" UNSAFE_componentWillReceiveProps"
)
_OF_THE_RUNTIME: Final = {
    **dict.fromkeys(("Error", "TypeError", "RangeError"), _OF_AN_ERROR),
    "EventTarget": words(b"addEventListener removeEventListener dispatchEvent"),
}
_OF_THE_LIBRARY: Final = dict.fromkeys(("Component", "PureComponent"), _OF_A_COMPONENT)


class Chain(NamedTuple):
    classes: list[Symbol]
    beyond: frozenset[str] | None
    """The members that the last class takes from elsewhere. None if they are not known."""

    def named(self, name: str) -> list[Symbol]:
        """The members of that name, nearest first."""
        return [member for owner in self.classes for member in owner.members.get(name, ())]

    def may_inherit(self, name: str) -> bool:
        return self.beyond is None or name in self.beyond


def chain_of(graph: Graph, symbol: Symbol) -> Chain:
    classes = [symbol]
    for last in classes:
        if last.file.is_library:
            return Chain(classes, _OF_THE_LIBRARY.get(last.name))
        if len(last.definitions()) > 1:  # An interface of its name adds to a class.
            break
        bases = graph.detail(last).bases
        if last.flags & INTRODUCED or not bases:
            return Chain(classes, frozenset())
        values = evaluate(graph, last.file, bases[0])
        base: Value | None = values[0] if len(values) == 1 else None
        if isinstance(base, Foreign):
            return Chain(classes, _OF_THE_RUNTIME.get(base.name))
        if isinstance(base, Instance) and base.symbol.kind == "class" and base.symbol not in classes:
            classes.append(base.symbol)
    return Chain(classes, None)
