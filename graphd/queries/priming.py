"""Work that is worth doing before anyone asks: the commonest names are slow to resolve, and most walks meet them."""

from collections import Counter
from typing import Final, cast

from graphd.facts.keys import DECLARES, PASSES_ON, USES, Key
from graphd.facts.language import Language, library_module
from graphd.graph import Graph, links
from graphd.graph.conventions import conventions, links_in
from graphd.graph.resolve.semantics import Semantics, operations_of

MAX_FILES_READ: Final = 14_000
"""Counted once for each name. This is about two seconds of work, whatever the size of the repository."""
_MIN_FILES: Final = 8


def load_language(graph: Graph, language: Language) -> None:
    """Its strategies, its prelude and the frameworks are loaded when first needed, which would hold up that query."""
    conventions()
    graph.checkpoint()
    if prelude := cast(Semantics, language.semantics).vocabulary.prelude:
        graph.checkpoint()
        graph.file(library_module(language.name, prelude).file or "")


def _languages_present(graph: Graph) -> list[Language]:
    one_for_each_suffix = {path.rpartition(".")[2]: path for path in graph.all_paths()}
    return list(dict.fromkeys(file.language for file in map(graph.file, one_for_each_suffix.values()) if file))


def common_keys(graph: Graph) -> list[Key]:
    """The keys of the repository's own names that most files hold, commonest first."""
    counts: Counter[Key] = Counter()
    for position, name in enumerate(graph.all_names(DECLARES)):
        if not position % 1024:
            graph.checkpoint()
        for namespace in (USES, PASSES_ON):
            if (count := graph.count_holding(namespace, name)) >= _MIN_FILES:
                counts[Key(namespace, name)] = count
    chosen = []
    files_left = MAX_FILES_READ
    for key, count in counts.most_common():
        if count <= files_left:
            chosen.append(key)
            files_left -= count
    return [*chosen, *_special_methods(graph)]


def _special_methods(graph: Graph) -> list[Key]:
    """Those that syntax runs unnamed. Few files spell one, but its users are among all that have its operations."""
    chosen = []
    counted: set[str] = set()
    files_left = MAX_FILES_READ
    for language in _languages_present(graph):
        for method, operations in operations_of(language).concerning.items():
            count = sum(graph.count_holding(USES, name) for name in operations if name not in counted)
            if _MIN_FILES <= count <= files_left and graph.holding(DECLARES, method, language.family):
                chosen.append(Key(USES, method))
                counted.update(operations)
                files_left -= count
    return chosen


def resolve_key(graph: Graph, key: Key) -> None:
    for language in graph.languages:
        if graph.holding(DECLARES, key.name, language.family):
            links.named(graph, language, key.name, key.namespace)


def resolve_wires(graph: Graph) -> None:
    """The first query that meets a route or a template would do this for all of their kind."""
    for convention in (one for one in conventions() if one.edge in ("requests", "renders")):
        for file in convention.askers(graph):
            links_in(graph, convention, file)
