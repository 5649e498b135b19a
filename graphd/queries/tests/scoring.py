"""How likely each test is to run a change: a weighted sum of signs, which stands for the logarithm of the odds."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain
from operator import mul
from typing import Final, NamedTuple

from graphd.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.queries.tests import words
from graphd.queries.tests.reach import Path, Reach, search
from graphd.queries.tests.suite import is_test_code
from graphd.queries.tests.words import TestWords

_MAX_READ: Final = 800
"""Tests whose text is read. The rest are scored by their paths and names."""
_NEAR_USERS: Final = 8
_NEAR_CLASSES: Final = 3
_EXPECTS_FAILURE: Final = re.compile(r"[rR]aises|[tT]hrow|Error|Exception|should_panic|[Ii]nvalid")
_FAINT: Final = 1e-4


class Signs(NamedTuple):
    """All that counts besides shared words."""

    surest_way: float = 0
    all_ways: float = 0
    way_to_class: float = 0
    bias: float = 0
    length: float = 0
    """A longer test runs more."""
    spells_operator: float = 0
    has_phrase: float = 0
    expects_failure: float = 0
    title_share: float = 0
    """How much of its title is in the changed symbol's name."""


# These weights and the biases of the ways are a rounded log-linear fit to recorded test runs: see docs/tests.md.
SIGN_WEIGHTS: Final = Signs(
    surest_way=0.25,
    all_ways=0.1,
    way_to_class=0.4,
    bias=1.0,
    length=0.3,
    spells_operator=3.6,
    has_phrase=2.3,
    expects_failure=2.0,
    title_share=2.0,
)
WORD_WEIGHTS: Final = (
    # title, place, body, setting
    (0.3, 0.2, 2.1, 0.6),  # name
    (0.8, 1.1, 1.1, 0.7),  # scope
    (0.2, 1.9, 0.1, 1.4),  # module
    (1.4, 0.5, 0.7, 0.0),  # body
    (0.8, 1.1, 0.6, 0.0),  # callers
)
"""A row for each part of `ChangeWords`, and a column for each part of `TestWords`."""


@dataclass(slots=True)
class Candidate:
    path: Path
    words: TestWords
    signs: Signs
    text: str = ""
    tables: tuple[str, ...] = ()
    score: float = 0.0


def by_path(path: Path) -> float:
    """The part of the score that needs no words."""
    return (SIGN_WEIGHTS.surest_way + SIGN_WEIGHTS.all_ways + SIGN_WEIGHTS.way_to_class) * _log(path.weight) + path.bias


def by_names(graph: Graph, paths: Sequence[Path]) -> list[Candidate]:
    """Score without reading any text."""
    candidates = [_candidate(path, path.weight, path.weight) for path in paths]
    _score(graph, candidates, None)
    return candidates


def by_everything(graph: Graph, reach: Reach, resolved: Mapping[Symbol, Path]) -> list[Candidate]:
    near = _near_users(reach)
    classes = _classes(graph, reach, near)
    to_class = search(graph, classes, weak=True).sums if classes else reach.sums
    paths = {**resolved, **reach.tests}.items()
    candidates = [_candidate(path, reach.sums.get(test, path.weight), to_class.get(test, 0)) for test, path in paths]
    read = candidates
    if len(candidates) > _MAX_READ:
        _score(graph, candidates, None)
        read = nlargest(_MAX_READ, candidates, key=lambda each: each.score)
    for each in read:
        graph.checkpoint()
        each.words, each.text, each.tables = words.read_test(graph, each.path.symbol)
    for origin, own in _by_origin(read).items():
        _read_signs(graph, origin, near.get(origin, ()), own, len(read))
    _score(graph, read, near)
    return candidates


def _candidate(path: Path, all_ways: float, to_class: float) -> Candidate:
    signs = Signs(_log(path.weight), _log(all_ways), _log(to_class), path.bias)
    return Candidate(path, words.outward_words(path.symbol), signs)


def _log(weight: float) -> float:
    return math.log1p(weight / _FAINT)


def _near_users(reach: Reach) -> dict[Symbol, list[Path]]:
    near: dict[Symbol, list[Path]] = {}
    for symbol, path in reach.passed.items():
        if path.length and not is_test_code(symbol) and len(own := near.setdefault(path.origin, [])) < _NEAR_USERS:
            own.append(path)
    return near


def _classes(graph: Graph, reach: Reach, near: Mapping[Symbol, Sequence[Path]]) -> list[Path]:
    """A method runs only where its class is used too. A function has the classes of its nearest users."""
    found: list[Path] = []
    for origin, start in reach.passed.items():
        if not start.length:
            ways = [start] if _class_around(graph, origin) else near.get(origin, ())[:_NEAR_CLASSES]
            found += [Path(owner, origin) for each in ways if (owner := _class_around(graph, each.symbol))]
    return found


def _class_around(graph: Graph, symbol: Symbol) -> Symbol | None:
    classes = (lineage.class_of(graph, each) for each in symbol.ancestors())
    return next((each.owner for each in classes if each is not None and not each.file.is_library), None)


def _by_origin(candidates: Sequence[Candidate]) -> dict[Symbol, list[Candidate]]:
    groups: dict[Symbol, list[Candidate]] = {}
    for each in candidates:
        groups.setdefault(each.path.origin, []).append(each)
    return groups


def _rarity(holders: int, total: int) -> float:
    """From nearly 0 for what every test has, to nearly 1 for what one of many has."""
    return math.log((total + 2) / (holders + 0.5)) / math.log(2 * total + 4)


def _read_signs(graph: Graph, origin: Symbol, near: Sequence[Path], own: Sequence[Candidate], total: int) -> None:
    def marks(found: Sequence[object]) -> list[float]:
        rarity = _rarity(sum(map(bool, found)), total)
        return [rarity if each else 0.0 for each in found]

    operator = origin.file.language.tests.implicit_call_pattern(origin.name)
    operators = marks([operator and re.search(operator, each.text) for each in own])
    phrases = [
        marks([phrase in each.text or (each.tables and any(phrase in it for it in each.tables)) for each in own])
        for phrase in words.phrases(graph, origin, near)
    ]
    fails = words.is_about_failure(graph, origin, near)
    failures = marks([fails and _EXPECTS_FAILURE.search(each.text) for each in own])
    name_words = set(words.words_of(origin.name))
    for each, spells_operator, failure, *held in zip(own, operators, failures, *phrases, strict=True):
        title = each.words.title
        each.signs = each.signs._replace(
            length=math.log1p(len(each.text) / 100),
            spells_operator=spells_operator,
            has_phrase=max(held, default=0),
            expects_failure=failure,
            title_share=len(name_words.intersection(title)) / (len(title) or 1),
        )


def _score(graph: Graph, candidates: Sequence[Candidate], near: Mapping[Symbol, Sequence[Path]] | None) -> None:
    holders = [Counter(chain.from_iterable(part)) for part in zip(*(each.words for each in candidates), strict=True)]
    for origin, own in _by_origin(candidates).items():
        graph.checkpoint()
        change = words.change_words(graph, origin, None if near is None else near.get(origin, ()))
        worth: list[dict[str, float]] = [{} for _ in holders]
        for row, said in zip(WORD_WEIGHTS, change, strict=True):
            for weight, held, part in zip(row, holders, worth, strict=True):
                for word, share in _shares(said, held, len(candidates)) if said and held else ():
                    part[word] = part.get(word, 0) + weight * share
        for each in own:
            shared = [part[word] for part, has in zip(worth, each.words, strict=True) for word in has if word in part]
            # The sum is exact, so the order in which a set gives its words cannot show.
            each.score = math.fsum([*shared, *map(mul, SIGN_WEIGHTS, each.signs)])


def _shares(said: Mapping[str, float], holders: Mapping[str, int], total: int) -> list[tuple[str, float]]:
    """How much each word says: more if few tests have it, and less if it is one of many."""
    rare = {word: weight * _rarity(holders[word], total) ** 2 for word, weight in said.items() if word in holders}
    size = math.sqrt(0.2 + math.fsum(rare.values()))
    return [(word, each / size) for word, each in rare.items()]
