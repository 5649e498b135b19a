"""Pairs deleted files with added ones. Git cannot do this for a file that was moved but not yet staged."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping

from graphd.freshness.paths import name_of

MIN_SIMILARITY = 0.5
MAX_PAIRS = 2500
"""Past this many pairs, only files of the same name are compared."""

Lines = Counter[bytes]


def pair_identical(deleted: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """New path to old path, given each file's blob id. Among copies, the one that kept most of its path wins."""
    pairs: dict[str, str] = {}
    for shared_names in (3, 2, 1, 0):
        taken = set(pairs.values())
        waiting: dict[Hashable, list[str]] = defaultdict(list)
        for old in sorted(deleted.keys() - taken, reverse=True):
            waiting[deleted[old], _last_names(old, shared_names)].append(old)
        for new in sorted(added.keys() - pairs.keys()):
            if candidates := waiting.get((added[new], _last_names(new, shared_names))):
                pairs[new] = candidates.pop()
    return pairs


def pair_similar(
    deleted: list[str], added: list[str], read: Callable[[set[str]], Mapping[str, bytes]]
) -> dict[str, str]:
    """New path to old path, for files that share at least half of their text. `read` gives the paths' bytes."""
    candidates = _candidates(deleted, added)
    if not candidates:
        return {}
    lines = {path: _lines(data) for path, data in read({path for pair in candidates for path in pair}).items()}
    similarity = {
        (new, old): _similarity(lines[new], lines[old]) for new, old in candidates if new in lines and old in lines
    }
    pairs: dict[str, str] = {}
    taken = set()
    for new, old in sorted(similarity, key=lambda pair: (-similarity[pair], pair)):
        if similarity[new, old] >= MIN_SIMILARITY and new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)
    return pairs


def _candidates(deleted: list[str], added: list[str]) -> list[tuple[str, str]]:
    """The pairs of a new and an old path that are worth comparing."""
    if len(deleted) * len(added) <= MAX_PAIRS:
        return [(new, old) for new in added for old in deleted]
    deleted_by_name = defaultdict(list)
    for old in deleted:
        deleted_by_name[name_of(old)].append(old)
    candidates = []
    for new in added:
        namesakes = deleted_by_name[name_of(new)]
        if len(namesakes) == 1:
            candidates.append((new, namesakes[0]))
    return candidates[:MAX_PAIRS]


def _last_names(path: str, count: int) -> tuple[str, ...]:
    return tuple(path.split("/")[-count:]) if count else ()


def _lines(data: bytes) -> Lines:
    """Each distinct line, with the bytes that it accounts for."""
    return Counter({line: count * len(line) for line, count in Counter(data.splitlines()).items()})


def _similarity(one: Lines, other: Lines) -> float:
    shared = sum(min(one[line], other[line]) for line in one.keys() & other.keys())
    return shared / max(one.total(), other.total(), 1)
