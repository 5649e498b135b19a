"""Compares the tests listed for a function with those that were seen to run it."""

from collections.abc import Callable, Mapping, Sequence

LISTED = 10

Record = Mapping[str, Sequence[str]]


def selective(record: Record) -> Record:
    """The functions that at most a tenth of the tests run. Nearly any list would do for the others."""
    suite = {test for tests in record.values() for test in tests}
    return {function: tests for function, tests in record.items() if 10 * len(tests) <= len(suite)}


def first_hits(record: Record, ranking: Callable[[str], Sequence[str]]) -> dict[str, int | None]:
    """For each function, the rank (from 1) of the first listed test that runs it; None if none of the first ten do."""
    return {
        function: next((rank for rank, test in enumerate(ranking(function)[:LISTED], 1) if test in tests), None)
        for function, tests in record.items()
    }
