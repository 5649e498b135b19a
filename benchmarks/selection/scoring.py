"""Compares the tests listed for a function with those that were seen to run it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

LISTED = 10

Record = Mapping[str, Sequence[str]]


def selective(record: Record) -> Record:
    """The functions that at most a tenth of the tests run. Nearly any list would do for the others."""
    suite = {test for tests in record.values() for test in tests}
    return {function: tests for function, tests in record.items() if 10 * len(tests) <= len(suite)}


def first_hits(record: Record, ranking: Callable[[str], Sequence[str]]) -> dict[str, int | None]:
    """For each function, the rank (from 1) of the first listed test that runs it; None if none of the first ten do."""
    return {function: first_hit(ranking(function), tests) for function, tests in record.items()}


def first_hit(listed: Sequence[str], running: Collection[str]) -> int | None:
    return next((rank for rank, test in enumerate(listed[:LISTED], 1) if test in running), None)


@dataclass(frozen=True)
class Quality:
    """The shares of the functions that are run by one of the tests listed, and by the first."""

    listed: float
    first: float


def quality(ranks: Collection[int | None]) -> Quality:
    hits = [rank for rank in ranks if rank]
    return Quality(len(hits) / len(ranks), hits.count(1) / len(ranks))
