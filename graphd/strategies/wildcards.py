"""What several wildcard imports bring."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from graphd.facts.definitions import LOCAL, NO_WILDCARD
from graphd.facts.expressions import CALLABLES
from graphd.facts.language import Declared, Files
from graphd.graph.graph import Graph
from graphd.graph.resolve import members, modules
from graphd.graph.resolve.reading import follow
from graphd.graph.resolve.semantics import Wildcards
from graphd.graph.resolve.values import Absent, Foreign, Found, ModuleValue, Place, Places, Scope, Unknown, is_known
from graphd.graph.symbols import WILDCARDS, Symbol

Encloses = Callable[[Files, Declared, Declared], bool]
"""Whether the second module lies inside the first, so that its wildcards bring the first's NO_WILDCARD names too."""


class LastWildcardWins(Wildcards):
    def look_up(self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
        return next((places for _, places in _offers(graph, scope, name, space, hidden) if places), ())


@dataclass(frozen=True)
class EqualWildcards(Wildcards):
    """No module's wildcard hides another's names. Where two bring the same one, each is for a different build."""

    encloses: Encloses | None = None

    def look_up(self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
        found: list[Place] = []
        for is_from_a_class, places in _offers(graph, scope, name, space, hidden, self.encloses):
            if is_from_a_class:
                return found or places
            found += places
        return tuple(dict.fromkeys(found))


class OverloadingWildcards(LastWildcardWins):
    """The like-named methods that are imported from several classes are overloads of one another."""

    def look_up(self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
        if space != CALLABLES:
            return super().look_up(graph, scope, name, space, hidden)
        sources = modules.wildcard_sources(graph, scope, hidden)
        classes = [source for source in sources if not isinstance(source, (ModuleValue, Unknown))]
        places = [place for source in classes for place in members.member(graph, source, name, CALLABLES)]
        if not any(isinstance(place, Found) for place in places):
            return ()
        return [place for place in places if not isinstance(place, Absent)]  # a library's class may have any


def _offers(
    graph: Graph, scope: Symbol, name: str, space: int, hidden: int, encloses: Encloses | None = None
) -> Iterator[tuple[bool, Places]]:
    """For each source of the scope's wildcards and of theirs, last first: whether it is a class, and what it has."""

    def passed_over(source: Symbol, candidates: tuple[Symbol, ...]) -> int:
        """The flags of the definitions in `source` that a wildcard does not bring."""
        matters = encloses is not None and any(candidate.flags & NO_WILDCARD for candidate in candidates)
        return LOCAL if matters and encloses and encloses(graph, source, scope) else LOCAL | NO_WILDCARD

    seen = {scope}
    waiting = list(modules.wildcard_sources(graph, scope, hidden))
    while waiting:
        source = waiting.pop()
        if not isinstance(source, (ModuleValue, Scope)):
            if not isinstance(source, Foreign) and is_known(found := members.member(graph, source, name, space)):
                yield True, found
            continue
        places: list[Place] = []
        for top in [source.symbol] if isinstance(source, Scope) else modules.providers(graph, source, name):
            listed = top.file.exports if top.index == 0 else None
            if top in seen or (listed is not None and name not in listed):
                continue
            seen.add(top)
            if listed is not None and isinstance(source, ModuleValue):
                own = modules.own_in_module(graph, source, top, name, space) or modules.submodule(graph, source, name)
            else:
                named = top.members.get(name, ())
                own = follow(graph, named, space, passed_over(top, named))
            places += own
            if not own and WILDCARDS in top.members:
                waiting += modules.wildcard_sources(graph, top, passed_over(top, top.members[WILDCARDS]))
        yield False, places
