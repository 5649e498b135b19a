"""Puts scored tests in order, and leaves out those with too little to speak for them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum
from heapq import heapify, heappop, heapreplace
from typing import Final, NamedTuple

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
# What a test's score loses for each test before it that has the same path, suite or file.
_SAME_WAY: Final = 1.1
_SAME_SUITE: Final = 0.15
_SAME_FILE: Final = 0.05


class Directness(IntEnum):
    IS_CHANGED = 0
    RUNS_IT_BY_NAME = 1
    INDIRECT = 2


class _Queued(NamedTuple):
    """Ordered for a heap, with the best first."""

    cost: float
    """Its penalties less its score."""
    test_id: str
    chosen_before: int
    """How many tests had been chosen when its cost was worked out."""
    candidate: Candidate


def rank(candidates: Sequence[Candidate], resolved: Mapping[Symbol, Path]) -> list[Candidate]:
    """Changed tests, then direct callers, then the rest. Weak evidence alone never passes a short resolved path."""
    related = _related(candidates, resolved)
    groups: dict[Directness, list[Candidate]] = {level: [] for level in Directness}
    for candidate in related:
        groups[directness(candidate.path)].append(candidate)
    ordered = [candidate for group in groups.values() for candidate in _varied(group)]

    # Up to the last test with a short resolved path, those with any resolved path go first.
    end = 0
    for position, candidate in enumerate(ordered, 1):
        if _is_short(resolved.get(candidate.path.symbol)):
            end = position
    ordered[:end] = sorted(ordered[:end], key=lambda candidate: candidate.path.symbol not in resolved)

    least_score = max((candidate.score for candidate in related), default=0) - _NEARLY_BEST

    def is_worth_listing(candidate: Candidate) -> bool:
        if candidate.score >= least_score or candidate.path.weight >= _LIKELY:
            return True
        path = resolved.get(candidate.path.symbol)
        return path is not None and path.length <= NEAR

    return ordered[:_ALWAYS_LISTED] + list(filter(is_worth_listing, ordered[_ALWAYS_LISTED:]))


def directness(path: Path) -> Directness:
    if path.length > 1 or path.is_weak or path.weight < evidence.CALLS.weight:
        return Directness.INDIRECT
    return Directness.RUNS_IT_BY_NAME if path.length else Directness.IS_CHANGED


def _is_short(path: Path | None) -> bool:
    return path is not None and (path.length <= 1 or (path.length <= NEAR and path.weight >= _LIKELY))


def _related(candidates: Sequence[Candidate], resolved: Mapping[Symbol, Path]) -> list[Candidate]:
    """Importing a module is no sign of running one function in it, unless the test has its name or none is better."""
    related, importing = [], []
    for candidate in candidates:
        path = candidate.path
        has_other_ways = path.symbol in resolved or candidate.signs.all_ways > candidate.signs.surest_way
        if has_other_ways or not path.is_only_an_import or _has_the_name(candidate):
            related.append(candidate)
        elif sum(step.way is evidence.IMPORTS for step in path.steps()) <= 1:
            importing.append(candidate)
    return related or importing


def _has_the_name(candidate: Candidate) -> bool:
    name, words = set(words_of(candidate.path.origin.name)), candidate.words
    return bool(name) and (not name.isdisjoint(words.title) or name.issubset(words.body))


def _varied(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Likeliest first, given that those before it missed: each one chosen lowers the others of its kind.

    Penalties only grow, so a cost needs working out again only when its test comes to the top of the heap.
    """
    queue = [_Queued(-candidate.score, candidate.path.symbol.id, 0, candidate) for candidate in candidates]
    heapify(queue)
    crowds = Counter(candidate.path.via for candidate in candidates)
    taken: Counter[object] = Counter()
    chosen: list[Candidate] = []
    while queue and len(chosen) < _VARIED:
        best = queue[0]
        candidate = best.candidate
        penalties = _penalties(candidate, crowds[candidate.path.via])
        if best.chosen_before < len(chosen):
            loss = sum([penalty * taken[kind] for kind, penalty in penalties])
            heapreplace(queue, _Queued(loss - candidate.score, best.test_id, len(chosen), candidate))
        else:
            heappop(queue)
            chosen.append(candidate)
            taken.update(kind for kind, _ in penalties)
    queue.sort(key=lambda queued: (-queued.candidate.score, queued.test_id))
    return chosen + [queued.candidate for queued in queue]


def _penalties(candidate: Candidate, crowd: int) -> list[tuple[object, float]]:
    """What it may have in common with a chosen test, and what each costs it.

    `crowd` is how many tests go the same way. That says little where the whole suite does.
    """
    test = candidate.path.symbol
    suite = test.parent if test.parent_index else test
    return [
        (candidate.path.via or test, _SAME_WAY / (2 + math.log(crowd))),
        (suite, _SAME_SUITE),
        (test.file, _SAME_FILE),
    ]
