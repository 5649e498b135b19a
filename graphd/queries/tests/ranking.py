"""Orders tests by how surely they reach a change, and by how much their names are like its."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from heapq import heapify, heappop, heapreplace
from typing import Final, NamedTuple

from graphd.graph.symbols import Symbol
from graphd.queries.tests.reach import Path

LIKENESS: Final = 12.0
"""How many times likelier a test is for having all of a symbol's telling words in its name."""
REPEAT_DAMPING: Final = 0.6
"""If one test does not run the change, the next that goes the same way is less likely to."""

_WORD: Final = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_EMPTY_WORDS: Final = frozenset(
    {"test", "spec", "src", "lib", "init", "index", "main", "mod", "py", "the", "get", "is"}
)


class Ranked(NamedTuple):
    test: Symbol
    score: float
    path: Path
    is_like_named: bool


@lru_cache(maxsize=50_000)
def words_of(text: str) -> frozenset[str]:
    """Words cut to their stems, so that `footnotes` meets `Footnote` and `parsing` meets `parse`."""
    stems = (re.sub(r"(?<=...)(?:ing|ers?|ors?|ed|es|e|s)$", "", word.lower())[:7] for word in _WORD.findall(text))
    return frozenset(stems) - _EMPTY_WORDS


@lru_cache(maxsize=50_000)
def _file_words(path: str) -> frozenset[str]:
    *_, folder, name = f"/{path}".split("/")
    return words_of(name.partition(".")[0]) or words_of(folder)


def _test_words(test: Symbol) -> frozenset[str]:
    return words_of(test.name).union(_file_words(test.path), *(words_of(each.name) for each in test.ancestors()))


def _topic(path: Path) -> dict[str, float]:
    """The words of the changed symbol and of the first steps from it, each with how much it says."""
    topic: dict[str, float] = {}
    for distance, step in enumerate(list(path.steps())[:0:-1][:3] or [path]):
        symbol, share = step.symbol, 0.4**distance
        groups = [(words_of(symbol.name), 1.0), *((words_of(each.name), 0.7) for each in symbol.ancestors())]
        for words, weight in (*groups, (_file_words(symbol.path), 0.5)):
            for word in words:
                topic[word] = max(topic.get(word, 0), weight * share)
    return topic


def rank(found: Mapping[Symbol, Sequence[Path]]) -> list[Ranked]:
    words = {test: _test_words(test) for test in found}
    frequency = Counter(word for own in words.values() for word in own)
    scale = math.log(len(found) + 2)
    topics: dict[Path | None, dict[str, float]] = {}
    ranked = []
    for test, paths in found.items():
        best = paths[0]
        if (topic := topics.get(best.via)) is None or best.via is None:
            topic = topics[best.via] = _topic(best)
        shared = sorted(words[test].intersection(topic))
        likeness = sum(topic[word] * math.log((len(found) + 2) / frequency[word]) for word in shared) / scale
        weight = sum(path.weight * 0.5**position for position, path in enumerate(paths[:4]))
        ranked.append(Ranked(test, weight * LIKENESS ** min(likeness, 1.5), best, likeness > 0.4))
    return _varied(ranked)


def _varied(ranked: list[Ranked]) -> list[Ranked]:
    """Likeliest first, given that those before it missed. Tests with a resolved path keep ahead of the rest."""
    queue = [(-each.score, each.test.id, 0, each) for each in ranked]
    heapify(queue)
    taken: Counter[object] = Counter()
    ordered: list[Ranked] = []
    while queue:
        _, name, counted, each = queue[0]
        way = each.path.via
        repeats = taken[way, each.test.path] if len(ordered) < 100 and way is not None else counted
        if repeats > counted:
            heapreplace(queue, (-each.score * REPEAT_DAMPING**repeats, name, repeats, each))
        else:
            ordered.append(heappop(queue)[3])
            taken[way, each.test.path] += 1
    return ordered
