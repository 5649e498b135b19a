"""Puts scored tests in order, and leaves out those with too little to speak for them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import heapify, heappop, heapreplace
from typing import Final

from graphd.graph.symbols import Symbol
from graphd.queries.tests import evidence
from graphd.queries.tests.reach import NEAR, Path
from graphd.queries.tests.scoring import Candidate
from graphd.queries.tests.words import words_of

_ALWAYS_LISTED: Final = 30
_LIKELY: Final = 0.25
"""The weight of a path that its test can be trusted to take."""
_NEARLY_BEST: Final = 1.5
"""How far below the best score a test is listed on its score alone."""
_VARIED: Final = 30
"""Past so many, the order is by score alone."""
_SAME_WAY: Final = 1.1
_SAME_SUITE: Final = 0.15
_SAME_FILE: Final = 0.05


def rank(candidates: Sequence[Candidate], resolved: Mapping[Symbol, Path]) -> list[Candidate]:
    """Changed tests, then direct callers, then the rest. Weak evidence alone never passes a short resolved path."""
    related = _related(candidates, resolved)
    ordered = [each for depth in range(3) for each in _varied([it for it in related if directness(it.path) == depth])]
    sure = [position for position, each in enumerate(ordered) if _is_short(resolved.get(each.path.symbol))]
    end = sure[-1] + 1 if sure else 0
    ordered[:end] = sorted(ordered[:end], key=lambda each: each.path.symbol not in resolved)
    least = max((each.score for each in related), default=0) - _NEARLY_BEST

    def is_worth_listing(each: Candidate) -> bool:
        path = resolved.get(each.path.symbol)
        return each.score >= least or each.path.weight >= _LIKELY or (path is not None and path.length <= NEAR)

    return ordered[:_ALWAYS_LISTED] + list(filter(is_worth_listing, ordered[_ALWAYS_LISTED:]))


def directness(path: Path) -> int:
    """0 for a test that is itself changed, 1 for one that runs the change by name, 2 for the rest."""
    return path.length if path.length < 2 and not path.is_weak and path.weight >= evidence.CALLS.weight else 2


def _is_short(path: Path | None) -> bool:
    return path is not None and (path.length <= 1 or (path.length <= NEAR and path.weight >= _LIKELY))


def _related(candidates: Sequence[Candidate], resolved: Mapping[Symbol, Path]) -> list[Candidate]:
    """Importing a module is no sign of running one function in it, unless the test has its name or none is better."""
    related, importing = [], []
    for each in candidates:
        has_other_ways = each.path.symbol in resolved or each.signs.all_ways > each.signs.surest_way
        if has_other_ways or not each.path.is_only_an_import or _has_the_name(each):
            related.append(each)
        elif sum(step.way is evidence.IMPORTS for step in each.path.steps()) <= 1:
            importing.append(each)
    return related or importing


def _has_the_name(candidate: Candidate) -> bool:
    name, words = set(words_of(candidate.path.origin.name)), candidate.words
    return bool(name) and (not name.isdisjoint(words.title) or name.issubset(words.body))


def _varied(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Likeliest first, given that those before it missed: each one chosen lowers the others of its kind."""
    queue = [(-each.score, each.path.symbol.id, 0, each) for each in candidates]
    heapify(queue)
    crowds = Counter(each.path.via for each in candidates)
    taken: Counter[object] = Counter()
    ordered: list[Candidate] = []
    while queue and len(ordered) < _VARIED:
        _, name, counted, each = queue[0]
        kinds = _kinds(each, crowds[each.path.via])
        if counted < len(ordered):
            loss = sum([weight * taken[kind] for kind, weight in kinds])
            heapreplace(queue, (loss - each.score, name, len(ordered), each))
        else:
            ordered.append(heappop(queue)[3])
            taken.update(kind for kind, _ in kinds)
    return ordered + sorted((each for *_, each in queue), key=lambda each: (-each.score, each.path.symbol.id))


def _kinds(candidate: Candidate, crowd: int) -> list[tuple[object, float]]:
    """Going the same way says little where the whole suite does."""
    test = candidate.path.symbol
    suite = test.parent if test.parent_index else test
    return [
        (candidate.path.via or test, _SAME_WAY / (2 + math.log(crowd))),
        (suite, _SAME_SUITE),
        (test.file, _SAME_FILE),
    ]
