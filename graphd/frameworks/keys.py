"""Look-ups by a name or a type: an `Ask` finds the `Offer`s of its kind that have the same key."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from graphd.facts.sites import Edge
from graphd.facts.wires import Ask, Offer, Wire
from graphd.freshness.paths import nearest_to
from graphd.graph import Graph
from graphd.graph.conventions import Convention, Target
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import definitions_at, known_strings, offerings_in, symbols_at, wired_files, wires_in


@dataclass(eq=False, kw_only=True)
class Keys(Convention):
    """A key is a name, together with the definition that the wire is `about`. Either may be left out."""

    kind: str
    noun: str
    """What is looked up, as in "There is no filter `x` now"."""
    edge: Edge = "references"
    finds_all: bool = False
    """Every offer is found, as the listeners of an event are. Otherwise those nearest to the file that asks."""
    must_find: bool = False
    """Code that has stopped finding anything is sure to fail. Otherwise it is a suspect."""

    def __post_init__(self) -> None:
        self.offered_by = (self.kind,)

    def offered_keys(self, graph: Graph, file: SourceFile, offer: Offer) -> Iterable[tuple[Hashable, str]]:
        """Each with its label."""
        return _keys(graph, file, offer)

    def asked_keys(self, graph: Graph, file: SourceFile, ask: Ask) -> Iterable[Hashable]:
        """Override it to ask for more, such as the base classes of an event."""
        return [key for key, _ in _keys(graph, file, ask)]

    def wires(self, graph: Graph, file: SourceFile) -> Sequence[Wire]:
        return [wire for wire in wires_in(graph, file, self.kind) if isinstance(wire.says, Ask)]

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        offers, found = offers_of(graph, self), []
        for key in self.asked_keys(graph, file, wire.says) if offers else ():
            targets = offers.get(key, ())
            paths = {target.symbol.path for target in targets}
            wanted = paths if self.finds_all or len(paths) < 2 else nearest_to(file.path, paths)
            found += [target for target in targets if target.symbol.path in wanted]
        return found

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        return f"There is no {self.noun} `{lost.label}` now.", self.must_find


@memoised
def offers_of(graph: Graph, keys: Keys) -> Mapping[Hashable, Sequence[Target]]:
    found: dict[Hashable, list[Target]] = {}
    for file in wired_files(graph, keys.offered_by[0]):
        for wire in offerings_in(graph, file, keys.offered_by[0]):
            if isinstance(wire.says, Offer):
                symbols = symbols_at(graph, file, wire.says.subject)
                for key, label in keys.offered_keys(graph, file, wire.says):
                    found.setdefault(key, []).extend(
                        Target(one, label, wire.digest, shape=wire.says.shape) for one in symbols
                    )
    return found


def _keys(graph: Graph, file: SourceFile, says: Offer | Ask) -> list[tuple[Hashable, str]]:
    """Each key is a name and a symbol or None. What is not known gives no key."""
    names = known_strings(graph, file, says.name)
    if says.about is None:
        return [((name, None), name) for name in names if name]
    symbols = [one.owner if one.is_symbol else one for one in definitions_at(graph, file, says.about)]
    return [((name, symbol), name or symbol.name) for name in names for symbol in symbols]
