"""How likely each test is to run a change: a weighted sum of signs, which stands for the logarithm of the odds."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain
from operator import mul
from typing import Final

from graphd.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.queries.tests import words
from graphd.queries.tests.reach import Path, Reach, search
from graphd.queries.tests.suite import is_test_code
from graphd.queries.tests.weights import SIGN_WEIGHTS, WORD_WEIGHTS, Signs
from graphd.queries.tests.words import TestWords, Weighted

_MAX_READ: Final = 800
"""Tests whose text is read. The rest are scored by their paths and names."""
_NEAR_USERS: Final = 8
_NEAR_CLASSES: Final = 3
_EXPECTS_FAILURE: Final = r"[rR]aises|[tT]hrow|Error|Exception|should_panic|[Ii]nvalid"
_FAINT: Final = 1e-4
"""A path with much less weight than this counts as none."""

NearUsers = Mapping[Symbol, Sequence[Path]]
"""For each changed symbol, the surest paths to it from code that is not test code."""
WordShares = Mapping[str, Sequence[Weighted]]
"""For each part of `ChangeWords` by name, and each part of `TestWords` in order: how much each shared word says."""


@dataclass(slots=True)
class Candidate:
    path: Path
    words: TestWords
    signs: Signs
    text: str = ""
    constants: tuple[str, ...] = ()
    """The text of the constants that it names, where its cases may stand."""
    shares: WordShares | None = None
    """What its words were scored by. It is kept for the fit of the weights."""
    score: float = 0.0


def by_path(path: Path) -> float:
    """The part of the score that needs no words."""
    return (SIGN_WEIGHTS.surest_way + SIGN_WEIGHTS.all_ways + SIGN_WEIGHTS.way_to_class) * _log(path.weight) + path.bias


def by_names(graph: Graph, paths: Sequence[Path]) -> list[Candidate]:
    """Score without reading any text."""
    candidates = [_candidate(path, all_ways=path.weight, to_class=path.weight) for path in paths]
    _score(graph, candidates, near=None)
    return candidates


def by_everything(graph: Graph, reach: Reach, resolved: Mapping[Symbol, Path]) -> list[Candidate]:
    """Score the tests that any evidence reaches, and those that resolved edges do."""
    near = _near_users(reach)
    classes = _classes(graph, reach, near)
    to_class = search(graph, classes, weak=True).sums if classes else reach.sums
    candidates = [
        _candidate(path, all_ways=reach.sums.get(test, path.weight), to_class=to_class.get(test, 0))
        for test, path in {**resolved, **reach.tests}.items()
    ]
    to_read = candidates
    if len(candidates) > _MAX_READ:
        _score(graph, candidates, near=None)
        to_read = nlargest(_MAX_READ, candidates, key=lambda candidate: candidate.score)
    for candidate in to_read:
        graph.checkpoint()
        candidate.words, candidate.text, candidate.constants = words.read_test(graph, candidate.path.symbol)
    for origin, group in _by_origin(to_read).items():
        _add_text_signs(graph, origin, near.get(origin, ()), group, total=len(to_read))
    _score(graph, to_read, near)
    return candidates


def _candidate(path: Path, all_ways: float, to_class: float) -> Candidate:
    signs = Signs(surest_way=_log(path.weight), all_ways=_log(all_ways), way_to_class=_log(to_class))
    return Candidate(path, words.outward_words(path.symbol), signs)


def _log(weight: float) -> float:
    return math.log1p(weight / _FAINT)


def _near_users(reach: Reach) -> NearUsers:
    near: dict[Symbol, list[Path]] = {}
    for symbol, path in reach.passed.items():
        if path.length and not is_test_code(symbol):
            users = near.setdefault(path.origin, [])
            if len(users) < _NEAR_USERS:
                users.append(path)
    return near


def _classes(graph: Graph, reach: Reach, near: NearUsers) -> list[Path]:
    """A method runs only where its class is used too. A function has the classes of its nearest users."""
    found: list[Path] = []
    for origin in (symbol for symbol, path in reach.passed.items() if not path.length):
        if own_class := _class_around(graph, origin):
            found.append(Path(own_class, origin))
            continue
        for path in near.get(origin, ())[:_NEAR_CLASSES]:
            if users_class := _class_around(graph, path.symbol):
                found.append(Path(users_class, origin))
    return found


def _class_around(graph: Graph, symbol: Symbol) -> Symbol | None:
    for ancestor in symbol.ancestors():
        found = lineage.class_of(graph, ancestor)
        if found is not None and not found.file.is_library:
            return found.owner
    return None


def _by_origin(candidates: Sequence[Candidate]) -> dict[Symbol, list[Candidate]]:
    groups: dict[Symbol, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(candidate.path.origin, []).append(candidate)
    return groups


def _rarity(holders: int, total: int) -> float:
    """From nearly 0 for what every test has, to nearly 1 for what one of many has."""
    return math.log((total + 2) / (holders + 0.5)) / math.log(2 * total + 4)


def _add_text_signs(graph: Graph, origin: Symbol, near: Sequence[Path], group: Sequence[Candidate], total: int) -> None:
    """Fill in the signs that need a test's text, for the candidates of one changed symbol."""

    def by_rarity(has_trait: Sequence[bool]) -> list[float]:
        rarity = _rarity(sum(has_trait), total)
        return [rarity if has else 0.0 for has in has_trait]

    def matching(pattern: str | None) -> list[float]:
        if not pattern:
            return [0.0] * len(group)
        search_text = re.compile(pattern).search
        return by_rarity([search_text(candidate.text) is not None for candidate in group])

    operators = matching(origin.file.language.tests.implicit_call_pattern(origin.name))
    phrases = [
        by_rarity([_has_phrase(candidate, phrase) for candidate in group])
        for phrase in words.phrases(graph, origin, near)
    ]
    failures = matching(_EXPECTS_FAILURE if words.is_about_failure(graph, origin, near) else None)
    name_words = set(words.words_of(origin.name))
    for candidate, operator, failure, *own_phrases in zip(group, operators, failures, *phrases, strict=True):
        title = candidate.words.title
        candidate.signs = candidate.signs._replace(
            length=math.log1p(len(candidate.text) / 100),
            spells_operator=operator,
            has_phrase=max(own_phrases, default=0),
            expects_failure=failure,
            title_share=len(name_words.intersection(title)) / (len(title) or 1),
        )


def _has_phrase(candidate: Candidate, phrase: str) -> bool:
    if phrase in candidate.text:
        return True
    return bool(candidate.constants) and any(phrase in constant for constant in candidate.constants)


def _score(graph: Graph, candidates: Sequence[Candidate], near: NearUsers | None) -> None:
    """Without `near`, the text of the change is not read either."""
    test_parts = zip(*(candidate.words for candidate in candidates), strict=True)
    holders_by_part = [Counter(chain.from_iterable(part)) for part in test_parts]
    for origin, group in _by_origin(candidates).items():
        graph.checkpoint()
        change = words.change_words(graph, origin, None if near is None else near.get(origin, ()))
        shares = {
            part: [_shares(change_words, holders, len(candidates)) for holders in holders_by_part]
            for part, change_words in change._asdict().items()
        }
        points_by_part = _points(shares)
        for candidate in group:
            word_points = [
                points[word]
                for points, test_words in zip(points_by_part, candidate.words, strict=True)
                for word in test_words
                if word in points
            ]
            candidate.shares = shares
            # The sum is exact, so the order in which a set gives its words cannot show.
            candidate.score = math.fsum([*word_points, *map(mul, SIGN_WEIGHTS, candidate.signs), candidate.path.bias])


def _shares(change_words: Weighted, holders: Mapping[str, int], total: int) -> Weighted:
    """How much each word says: more if few tests have it, and less if it is one of many."""
    shared = {
        word: weight * _rarity(holders[word], total) ** 2 for word, weight in change_words.items() if word in holders
    }
    size = math.sqrt(0.2 + math.fsum(shared.values()))
    return {word: weight / size for word, weight in shared.items()}


def _points(shares: WordShares) -> list[Weighted]:
    """For each part of `TestWords`, what each word there adds to a test's score."""
    points_by_part: list[Weighted] = [{} for _ in TestWords._fields]
    for change_part, row in shares.items():
        for points, weight, word_shares in zip(points_by_part, WORD_WEIGHTS[change_part], row, strict=True):
            for word, share in word_shares.items():
                points[word] = points.get(word, 0) + weight * share
    return points_by_part
