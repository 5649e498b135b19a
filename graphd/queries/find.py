"""find_symbols."""

import re
from enum import IntEnum
from typing import Final, NamedTuple

from graphd.facts.keys import DECLARES, FILE_NAME
from graphd.graph import Graph
from graphd.graph.conventions import conventions
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.listings import FoundSymbols
from graphd.queries.ids import named_by_their_files, symbols_named
from graphd.queries.records import record_of
from graphd.queries.tests.suite import is_test_code

_MAX_CUTS: Final = 8
"""How many of a query's dots are tried as the end of its owner."""
_WORD: Final = re.compile(r"[^\W_]+")


class _Closeness(IntEnum):
    """How a name matches the query. The best sorts first."""

    SAME = 0
    SAME_BUT_FOR_CASE = 1
    STARTS_WITH_IT = 2
    HOLDS_IT = 3
    HOLDS_ITS_WORDS = 4


def find_symbols(graph: Graph, query: str, limit: int) -> FoundSymbols:
    """The query is `[part of a path::][owner.]name`. A name may be given in part, or as words in order.

    It may also be a route, such as `GET /items/{id}`, or a part of one.
    """
    plain, *of_titles = _readings(query.strip())
    closest: dict[Symbol, _Closeness] = {}
    for count, declared in enumerate(graph.all_names(DECLARES)):
        if not count % 2048:
            graph.checkpoint()
        for reading in (plain, *of_titles) if "." in declared or "::" in declared else (plain,):
            if (closeness := _closeness(declared, reading.name, reading.words)) is not None:
                for symbol in symbols_named(graph, declared):
                    if _is_within(symbol, reading):
                        closest[symbol] = min(closeness, closest.get(symbol, closeness))
    for stem in dict.fromkeys(file_name.rpartition(".")[0] for file_name in graph.all_names(FILE_NAME)):
        if stem[:1].isupper() and (closeness := _closeness(stem, plain.name, plain.words)) is not None:
            closest |= {symbol: closeness for symbol in named_by_their_files(graph, stem) if _is_within(symbol, plain)}
    ranked = sorted(closest, key=lambda symbol: (closest[symbol], *_prominence(symbol)))
    labelled = (target.symbol for one in conventions() for target in one.matching(graph, query.strip()))
    ranked = list(dict.fromkeys([*labelled, *ranked]))
    symbols = [record_of(graph, symbol) for symbol in ranked[:limit]]
    return {"symbols": symbols, "total": len(ranked), "truncated": len(ranked) > limit}


class _Reading(NamedTuple):
    """One way to split a query."""

    path: str
    owner: str
    name: str
    words: list[str]


def _readings(query: str) -> list[_Reading]:
    """The usual reading, and then those in which `.` or `::` is part of a name, as it may be in a test's title."""
    splits: dict[tuple[str, str, str], None] = {}
    with_path = [query.rpartition("::"), query.partition("::")] if "::" in query else []
    for path, _, dotted in (*with_path, ("", "", query)):
        steps = dotted.split(".")
        for cut in (*reversed(range(len(steps))[-_MAX_CUTS:]), 0):
            splits[path, ".".join(steps[:cut]), ".".join(steps[cut:])] = None
    return [_Reading(path, owner, name, _WORD.findall(name.casefold())) for path, owner, name in splits]


def _is_within(symbol: Symbol, reading: _Reading) -> bool:
    owner = symbol.dotted_name.removesuffix(symbol.name).removesuffix(".")
    return reading.path in symbol.path and reading.owner.casefold() in owner.casefold()


def _prominence(symbol: Symbol) -> tuple[bool, bool, int, int, str]:
    return symbol.kind == "field", is_test_code(symbol), len(symbol.name), symbol.dotted_name.count("."), symbol.id


def _closeness(candidate: str, name: str, words: list[str]) -> _Closeness | None:
    folded, wanted = candidate.casefold(), name.casefold()
    if wanted in folded:
        if folded == wanted:
            return _Closeness.SAME if candidate == name else _Closeness.SAME_BUT_FOR_CASE
        return _Closeness.STARTS_WITH_IT if folded.startswith(wanted) else _Closeness.HOLDS_IT
    position = 0
    for word in words:
        if (position := folded.find(word, position)) < 0:
            return None
        position += len(word)
    return _Closeness.HOLDS_ITS_WORDS if words else None
