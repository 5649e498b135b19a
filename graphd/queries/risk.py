"""The rule that turns counts into a risk."""

from typing import Final, NamedTuple

from graphd.protocol.methods.impact import Risk

_LEVELS: Final[tuple[tuple[Risk, int, int], ...]] = (("CRITICAL", 50, 500), ("HIGH", 15, 100), ("MEDIUM", 4, 20))
"""Each level with the direct dependents, or the affected symbols, that reach it. Tests are not counted."""


class Counts(NamedTuple):
    direct: int
    affected: int
    """Like `direct`, outside tests."""
    tests: int
    possible: int
    importers: int
    broken: int = 0
    suspects: int = 0


def assess(counts: Counts) -> tuple[Risk, str]:
    """The risk, and a sentence that says why."""
    reached = (name for name, direct, affected in _LEVELS if counts.direct >= direct or counts.affected >= affected)
    level: Risk = next(reached, "LOW")
    reach = f"{_count(counts.direct, 'direct dependent')} and {counts.affected} affected in all, outside tests"
    if counts.broken:
        return level if level == "CRITICAL" else "HIGH", f"{_count(counts.broken, 'broken use')}; {reach}"
    if counts.suspects:
        return "MEDIUM" if level == "LOW" else level, f"{_count(counts.suspects, 'suspect')}; {reach}"
    if counts.affected:
        return level, reach
    minor = {"dependent in tests": counts.tests, "possible call": counts.possible, "importing file": counts.importers}
    for noun, count in minor.items():
        if count:
            return "LOW", f"only {_count(count, noun)}"
    return "NONE", "nothing depends on it"


def _count(count: int, noun: str) -> str:
    head, preposition, tail = noun.partition(" in ")
    return f"{count} {head}{'' if count == 1 else 's'}{preposition}{tail}"
