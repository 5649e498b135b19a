"""Wildcards whose modules are not all read: a tree of `export *` can have most of a repository behind it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphd.facts.definitions import LOCAL, NO_WILDCARD
from graphd.facts.expressions import ANY_SPACE
from graphd.facts.heads import ANY_NAME
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred, memoised
from graphd.graph.resolve import modules
from graphd.graph.resolve.values import Foreign, Places, Value
from graphd.graph.symbols import WILDCARDS, Symbol
from graphd.strategies.wildcards import EqualWildcards, only_file_of


class Barrels(EqualWildcards):
    """A name is sought in the files whose `Heads` show it, and in all the others only if those do not have it.

    So an edit to any other file neither holds up the query nor outdates what was resolved.
    """

    def look_up(self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
        ways = _ways(graph, _tree(graph, scope, hidden), name)

        def among_those(space: int) -> Places:
            return self.look_up_among(graph, scope, name, space, hidden, lambda barrel, _: ways.get(barrel, ()))

        if (found := among_those(space)) or among_those(ANY_SPACE):  # such as a function that is sought as a type too
            return found
        return super().look_up(graph, scope, name, space, hidden)

    def are_all_known(self, graph: Graph, top: Symbol) -> bool:
        return WILDCARDS not in top.members or not _tree(graph, top, LOCAL).others


class _Wildcard(NamedTuple):
    barrel: Symbol
    position: int
    source: Value


class _Tree(NamedTuple):
    """The wildcards of a scope, and of the barrels that those take in."""

    by_path: dict[str, list[_Wildcard]]
    by_name: dict[str, list[str]]
    """The names of the files that had to be read, with their paths."""
    others: list[_Wildcard]
    """Those whose source is not simply one file."""


@inferred(_Tree({}, {}, []))
def _tree(graph: Graph, scope: Symbol, hidden: int) -> _Tree:
    tree, barrels, untold = _Tree({}, {}, []), [scope], _untold(graph)
    for barrel in barrels:
        sources = modules.wildcard_sources(graph, barrel, hidden if barrel is scope else LOCAL | NO_WILDCARD)
        for position, source in enumerate(sources):
            wildcard = _Wildcard(barrel, position, source)
            if (path := only_file_of(graph, source)) is None:
                tree.others.extend(() if isinstance(source, Foreign) else (wildcard,))
                continue
            if path in untold and path not in tree.by_path and (file := graph.file(path)) is not None:
                top = file.symbols[0]
                for name in top.members:
                    tree.by_name.setdefault(name, []).append(path)
                barrels += [top] if WILDCARDS in top.members and top is not scope else ()
            tree.by_path.setdefault(path, []).append(wildcard)
    return tree


@memoised
def _untold(graph: Graph) -> frozenset[str]:
    return frozenset(graph.introducing(ANY_NAME))


def _ways(graph: Graph, tree: _Tree, name: str) -> dict[Symbol, Sequence[Value]]:
    """For each barrel, the sources through which the name may come, in their order."""
    ways: dict[Symbol, dict[int, Value]] = {}
    for barrel, position, source in _wildcards_toward(tree, [*graph.introducing(name), *tree.by_name.get(name, ())]):
        ways.setdefault(barrel, {})[position] = source
    return {barrel: [sources[position] for position in sorted(sources)] for barrel, sources in ways.items()}


def _wildcards_toward(tree: _Tree, paths: list[str]) -> Iterator[_Wildcard]:
    yield from tree.others
    waiting = {*paths, *(wildcard.barrel.path for wildcard in tree.others)}
    seen = set(waiting)
    while waiting:
        for wildcard in tree.by_path.get(waiting.pop(), ()):
            yield wildcard
            if (path := wildcard.barrel.path) not in seen:
                seen.add(path)
                waiting.add(path)
