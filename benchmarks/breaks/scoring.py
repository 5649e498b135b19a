"""Compares graphd's `broken` list for each edit with what the checker said."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.breaks.checker import Line
from benchmarks.breaks.judging import Expectation, Fault, Place, expectation_of
from benchmarks.breaks.languages import LANGUAGES
from benchmarks.breaks.verdicts import Verdict, Verdicts, sources_in
from benchmarks.daemons import awaited_answer, indexed, settle
from benchmarks.scratch import Scratch
from graphd.protocol.methods.impact import BrokenUse

FLOORS = {"caught": 0.95, "files": 0.92, "precision": 0.99, "quiet": 1.0}


class Share(NamedTuple):
    met: int
    total: int

    def reaches(self, floor: float) -> bool:
        return not self.total or self.met / self.total >= floor

    def __str__(self) -> str:
        return f"{self.met / self.total:.1%} of {self.total}" if self.total else ""


@dataclass
class Comparison:
    right: list[BrokenUse]
    wrong: list[BrokenUse]
    broken_files: set[str]
    missed: list[Fault]
    """The first fault of each file in which graphd found none."""


class Outcome(NamedTuple):
    verdict: Verdict
    comparison: Comparison
    seconds: float
    """From the write to the complete answer."""


def compare(expected: Expectation, broken: Sequence[BrokenUse]) -> Comparison:
    asked_for = [place for fault in expected.faults for place in fault.places]
    right = [entry for entry in broken if _is_in(entry, asked_for)]
    wrong = [entry for entry in broken if not _is_in(entry, asked_for + expected.unjudged)]
    files = {fault.error.line.path for fault in expected.faults}
    found = {fault.error.line.path for fault in expected.faults if any(_is_in(entry, fault.places) for entry in right)}
    missed = [
        next(fault for fault in expected.faults if fault.error.line.path == path) for path in sorted(files - found)
    ]
    return Comparison(right, wrong, files, missed)


def _is_in(entry: BrokenUse, places: Iterable[Place]) -> bool:
    line = Line(entry["file_path"], entry["line"])
    return any(place.holds(line) for place in places)


def shares(comparisons: Sequence[Comparison]) -> dict[str, Share]:
    breaking = [comparison for comparison in comparisons if comparison.broken_files]
    harmless = [comparison for comparison in comparisons if not comparison.broken_files]
    files = sum(len(comparison.broken_files) for comparison in breaking)
    right = sum(len(comparison.right) for comparison in comparisons)
    return {
        "caught": Share(sum(bool(comparison.right) for comparison in breaking), len(breaking)),
        "files": Share(files - sum(len(comparison.missed) for comparison in breaking), files),
        "precision": Share(right, right + sum(len(comparison.wrong) for comparison in comparisons)),
        "quiet": Share(sum(not comparison.wrong for comparison in harmless), len(harmless)),
    }


def outcomes(scratch: Scratch, saved: Verdicts) -> Iterator[Outcome]:
    language = LANGUAGES[saved.language]
    sources = sources_in(scratch, language)
    saved.require_made_on(sources)
    with indexed(scratch.root) as client:
        for verdict in saved.verdicts:
            if (expected := expectation_of(language, sources, verdict)) is None:
                continue
            started = time.perf_counter()
            with verdict.edit.made_in(scratch.root):
                answer = awaited_answer(client, "detect_changes", limit=10_000)
                seconds = time.perf_counter() - started
            settle(client)
            yield Outcome(verdict, compare(expected, answer["broken"]), seconds)
