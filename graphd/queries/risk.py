"""The rule that turns counts into a risk."""

from typing import Final

from graphd.protocol.methods.impact import Risk

_LEVELS: Final[tuple[tuple[Risk, int, int], ...]] = (("CRITICAL", 50, 500), ("HIGH", 15, 100), ("MEDIUM", 4, 20))
"""Each level with the direct dependents, or the affected symbols, that reach it. Tests are not counted."""


def assess(direct: int, affected: int, tests: int, possible: int, importers: int, broken: int = 0) -> tuple[Risk, str]:
    """The risk, and a sentence that says why."""
    level: Risk = next(
        (name for name, most_direct, most in _LEVELS if direct >= most_direct or affected >= most), "LOW"
    )
    reach = f"{_count(direct, 'direct dependent')} and {affected} affected in all, outside tests"
    if broken:
        return level if level == "CRITICAL" else "HIGH", f"{_count(broken, 'broken use')}; {reach}"
    if affected:
        return level, reach
    for count, noun in ((tests, "dependent in tests"), (possible, "possible call"), (importers, "importing file")):
        if count:
            return "LOW", f"only {_count(count, noun)}"
    return "NONE", "nothing depends on it"


def _count(count: int, noun: str) -> str:
    head, preposition, tail = noun.partition(" in ")
    return f"{count} {head}{'' if count == 1 else 's'}{preposition}{tail}"
