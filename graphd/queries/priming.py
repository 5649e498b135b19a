"""Work that is worth doing before anyone asks: the commonest names are slow to resolve, and most walks meet them."""

from typing import Final

from graphd.facts.definitions import DECLARES, PASSES_ON, USES
from graphd.graph import Graph, links

MAX_FILES_READ: Final = 14_000
"""Counted once for each name. This is about two seconds of work, whatever the size of the repository."""
_MIN_FILES: Final = 8


def common_keys(graph: Graph) -> list[str]:
    """The keys of the repository's own names that most files hold, commonest first."""
    counts = {}
    for position, key in enumerate(list(graph.all_keys())):
        if not position % 2048:
            graph.checkpoint()
        if (
            key[0] in (USES, PASSES_ON)
            and (count := graph.count(key)) >= _MIN_FILES
            and graph.count(DECLARES + key[1:])
        ):
            counts[key] = count
    chosen, left = [], MAX_FILES_READ
    for key in sorted(counts, key=lambda key: -counts[key]):
        if counts[key] <= left:
            chosen.append(key)
            left -= counts[key]
    return chosen


def resolve_key(graph: Graph, key: str) -> None:
    for language in graph.languages:
        if graph.holding(DECLARES + key[1:], language):
            links.named(graph, language, key[1:], key[0])
