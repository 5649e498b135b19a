"""The rule that gives an answer its risk. It follows what is known to be wrong, and what would go unnoticed."""

from typing import Final, NamedTuple

from graphd.protocol.methods.impact import Risk

_MANY_BROKEN: Final = 10
_WIDE_DIRECT: Final = 15
_WIDE_IN_ALL: Final = 100
_SEVERAL: Final = 4


class Counts(NamedTuple):
    direct: int
    affected: int
    """Like `direct`, outside tests."""
    tests: int
    """Dependents in tests."""
    is_tested: bool
    possible: int
    importers: int
    mentioning: int
    """Files other than docs."""
    problems: int
    exposed: int = 0
    broken: int = 0
    suspects: int = 0
    withdrawn: int = 0
    """Symbols that were surely exposed, and are now deleted or shut in."""
    is_set_up: bool = False
    """A test runner loads it for tests that do not name it."""
    stopped_at: int = 0
    """The depth at which the walk was cut short, if it was."""


def assess(counts: Counts) -> tuple[Risk, str]:
    """The risk, and a line that says why. The first case that holds decides."""
    reach = f"{_count(counts.direct, 'direct dependent')} and {counts.affected} affected in all, outside tests"
    is_wide = counts.direct >= _WIDE_DIRECT or counts.affected >= _WIDE_IN_ALL
    broken, exposed = _count(counts.broken, "broken use"), _count(counts.exposed, "symbol")
    so_far = f" within {_count(counts.stopped_at, 'step')}" if counts.stopped_at else ""
    untested = f"no test is known to reach it{so_far}; {reach}"
    exposed_untested = f"outsiders can reach {exposed}, and no test is known to{so_far}"
    cases: list[tuple[object, Risk, str]] = [
        (counts.broken >= _MANY_BROKEN, "CRITICAL", broken),
        (counts.broken, "HIGH", broken),
        (counts.withdrawn, "HIGH", f"it withdraws {_count(counts.withdrawn, 'symbol')} that outsiders can reach"),
        (is_wide and not counts.is_tested, "HIGH", untested),
        (counts.suspects, "MEDIUM", f"{_count(counts.suspects, 'suspect')}, which may be broken"),
        (is_wide, "MEDIUM", f"tests reach it, but so does much else: {reach}"),
        (counts.exposed and not counts.is_tested, "MEDIUM", exposed_untested),
        (counts.affected >= _SEVERAL and not counts.is_tested, "MEDIUM", untested),
        (counts.affected, "LOW", reach),
        (counts.exposed, "LOW", f"outsiders can reach {exposed}"),
        (counts.tests, "LOW", f"only {_count(counts.tests, 'dependent')} in tests"),
        (counts.is_set_up, "LOW", "a test runner loads it"),
        (counts.possible, "LOW", f"only {_count(counts.possible, 'possible use')}"),
        (counts.mentioning, "LOW", f"only mentions, in {_count(counts.mentioning, 'file')} other than docs"),
        (counts.importers, "LOW", f"only {_count(counts.importers, 'importing file')}"),
        (counts.problems, "LOW", f"nothing was found, but {_count(counts.problems, 'file')} could not be read"),
    ]
    return next(((level, why) for holds, level, why in cases if holds), ("NONE", "nothing depends on it"))


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
