"""What several wildcard imports bring."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from graphd.facts.definitions import LOCAL, NO_WILDCARD
from graphd.facts.expressions import CALLABLES
from graphd.facts.language import Declared, Files
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred, memoised
from graphd.graph.resolve import members, modules
from graphd.graph.resolve.reading import follow
from graphd.graph.resolve.semantics import Wildcards
from graphd.graph.resolve.values import (
    Absent,
    Foreign,
    Found,
    ModuleValue,
    Place,
    Places,
    Scope,
    Unknown,
    Value,
    is_known,
)
from graphd.graph.symbols import WILDCARDS, Symbol

_MANY_SOURCES = 16
_MAX_MODULES_BEHIND = 40
"""The names of a source that passes on more are not listed, and it is searched for each."""

Enclosing = Callable[[Files, Declared], Iterable[Declared]]
"""The modules that a scope lies in. Its wildcards bring their NO_WILDCARD names too."""
Sources = Callable[[Symbol, int], Sequence[Value]]
"""Which sources of a scope's wildcards to search, given the flags of the wildcards that are hidden."""


class LastWildcardWins(Wildcards):
    def look_up(self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
        return next((places for _, places in _offers(graph, scope, name, space, hidden) if places), ())


@dataclass(frozen=True)
class EqualWildcards(Wildcards):
    """No module's wildcard hides another's names. Where two bring the same one, each is for a different build."""

    enclosing: Enclosing | None = None

    def look_up(self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
        return self.look_up_among(graph, scope, name, space, hidden, None)

    def look_up_among(
        self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int, among: Sources | None
    ) -> Places:
        found: list[Place] = []
        for is_from_a_class, places in _offers(graph, scope, name, space, hidden, self.enclosing, among):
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
    graph: Graph,
    scope: Symbol,
    name: str,
    space: int,
    hidden: int,
    enclosing: Enclosing | None = None,
    among: Sources | None = None,
) -> Iterator[tuple[bool, Places]]:
    """For each source of the scope's wildcards and of theirs, last first: whether it is a class, and what it has."""

    def around() -> Collection[Symbol]:
        return _around(graph, scope, enclosing) if enclosing else ()

    def passed_over(source: Symbol, candidates: tuple[Symbol, ...]) -> int:
        """The flags of the definitions in `source` that a wildcard does not bring."""
        matters = any(candidate.flags & NO_WILDCARD for candidate in candidates)
        return LOCAL if matters and source in around() else LOCAL | NO_WILDCARD

    sources_of = among or (lambda taker, flags: _sources_for(graph, taker, flags, name, around))
    seen = {scope}
    waiting = list(sources_of(scope, hidden))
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
                waiting += sources_of(top, passed_over(top, top.members[WILDCARDS]))
        yield False, places


@memoised
def _around(graph: Graph, scope: Symbol, enclosing: Enclosing) -> frozenset[Symbol]:
    return frozenset(cast(Iterable[Symbol], enclosing(graph, scope)))


def _sources_for(
    graph: Graph, scope: Symbol, hidden: int, name: str, around: Callable[[], Collection[Symbol]]
) -> Sequence[Value]:
    """Of a long list of sources, as a barrel has, only those that may have the name."""
    sources = modules.wildcard_sources(graph, scope, hidden)
    if len(sources) < _MANY_SOURCES or not (positions := _positions(graph, scope, hidden)):
        return sources
    keys: list[str | Symbol] = [name, WILDCARDS, *around()]
    return [sources[position] for position in sorted({position for key in keys for position in positions.get(key, ())})]


@inferred({})
def _positions(graph: Graph, scope: Symbol, hidden: int) -> dict[str | Symbol, list[int]]:
    """Each source stands under the names that it brings, or under WILDCARDS if they are not simply those of some files.

    It also stands under each of its modules that has more for the code inside it.
    """
    found: dict[str | Symbol, list[int]] = {}
    for position, source in enumerate(modules.wildcard_sources(graph, scope, hidden)):
        for key in _keys_of(graph, source, scope):
            found.setdefault(key, []).append(position)
    return found


def _keys_of(graph: Graph, source: Value, taker: Symbol) -> Iterable[str | Symbol]:
    keys: set[str | Symbol] = set()
    sources, seen = [source], {taker}
    for own in sources:
        if (top := _only_definition_of(graph, own)) is None or len(seen) > _MAX_MODULES_BEHIND:
            return (WILDCARDS,)
        if top in seen:
            continue
        seen.add(top)
        keys.update(top.members.keys() - {WILDCARDS}, top.file.exports or ())
        if wildcards := top.members.get(WILDCARDS):
            sources += modules.wildcard_sources(graph, top, LOCAL | NO_WILDCARD)
            keys.update([top] if any(wildcard.flags & NO_WILDCARD for wildcard in wildcards) else ())
    return keys


def _only_definition_of(graph: Graph, source: Value) -> Symbol | None:
    """The namespace or the file that holds all of a module's own names."""
    if isinstance(source, Scope):
        return source.symbol
    file = None if (path := only_file_of(graph, source)) is None else graph.file(path)
    return None if file is None else file.symbols[0]


def only_file_of(graph: Graph, source: Value) -> str | None:
    """The path of the file that holds all of a module's own names. The file is not read."""
    if not isinstance(source, ModuleValue):
        return None
    module, layout = source.module, source.language.layout
    if not module.file or module.namespace or module.is_library or layout.companions(graph, module.file):
        return None
    return module.file if layout.is_one_file(graph, module) else None
