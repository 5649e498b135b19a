"""find_symbols."""

import re
from typing import Final

from graphd.facts.keys import DECLARES
from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.protocol.messages import Answer
from graphd.queries.ids import symbols_named
from graphd.queries.records import record_of
from graphd.queries.tests.suite import is_test_code

_WORD: Final = re.compile(r"[^\W_]+")


def find_symbols(graph: Graph, query: str, limit: int) -> Answer:
    """The query is `[part of a path::][owner.]name`. A name may be given in part, or as words in order."""
    path, _, dotted = query.strip().rpartition("::")
    owner, _, name = dotted.rpartition(".")
    words = [word.casefold() for word in _WORD.findall(name)]
    ranked: list[tuple[tuple[object, ...], Symbol]] = []
    for count, declared in enumerate(graph.all_names(DECLARES)):
        if not count % 2048:
            graph.checkpoint()
        if (closeness := _closeness(declared, name, words)) is not None:
            ranked += [
                ((closeness, is_test_code(each), len(each.name), each.dotted_name.count("."), each.id), each)
                for each in symbols_named(graph, declared)
                if path in each.path and owner.casefold() in each.dotted_name.rpartition(".")[0].casefold()
            ]
    ranked.sort(key=lambda pair: pair[0])
    symbols = [record_of(graph, symbol) for _, symbol in ranked[:limit]]
    return {"symbols": symbols, "total": len(ranked), "truncated": len(ranked) > limit}


def _closeness(candidate: str, name: str, words: list[str]) -> int | None:
    folded, wanted = candidate.casefold(), name.casefold()
    if wanted in folded:
        return 0 if candidate == name else 1 if folded == wanted else 2 if folded.startswith(wanted) else 3
    position = 0
    for word in words:
        if (position := folded.find(word, position)) < 0:
            return None
        position += len(word)
    return 4 if words else None
