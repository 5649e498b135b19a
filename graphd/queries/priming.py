"""Work that is worth doing before anyone asks: the commonest names are slow to resolve, and most walks meet them."""

from collections import Counter
from typing import Final

from graphd.facts.keys import DECLARES, PASSES_ON, USES, Key
from graphd.graph import Graph, links
from graphd.graph.resolve.semantics import semantics_of

MAX_FILES_READ: Final = 14_000
"""Counted once for each name. This is about two seconds of work, whatever the size of the repository."""
_MIN_FILES: Final = 8


def load_languages(graph: Graph) -> None:
    """A language's strategies and rules are imported when first needed, which would use up a hook's time."""
    one_for_each_suffix = {path.rpartition(".")[2]: path for path in graph.all_paths()}
    for file in filter(None, map(graph.file, one_for_each_suffix.values())):
        graph.checkpoint()
        semantics_of(file)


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
    return chosen


def resolve_key(graph: Graph, key: Key) -> None:
    for language in graph.languages:
        if graph.holding(DECLARES, key.name, language.family):
            links.named(graph, language, key.name, key.namespace)
