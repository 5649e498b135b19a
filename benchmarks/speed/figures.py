"""Timing, the bases that times are compared with, and the table's rows."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.scratch import Scratch, parser_for

REPEATS = 7
HEADER = "| Measure | Figure | Ratio | Target | Met | Notes |\n| --- | --- | --- | --- | --- | --- |"


def timed(action: Callable[..., object], /, *arguments: Any, **keywords: Any) -> float:
    start = time.perf_counter()
    action(*arguments, **keywords)
    return time.perf_counter() - start


def median_time(action: Callable[..., object], /, *arguments: Any, **keywords: Any) -> float:
    return statistics.median(timed(action, *arguments, **keywords) for _ in range(REPEATS))


def spelled(figure: float, unit: str = "s") -> str:
    if unit == "s" and figure < 1:
        figure, unit = figure * 1000, "ms"
    return f"{figure:,.0f} {unit}" if figure >= 100 else f"{figure:.3g} {unit}"


def table_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Base:
    """The time of a plain tool on the same machine, which a figure is given as a multiple of."""

    name: str
    seconds: float


@dataclass(frozen=True)
class Row:
    measure: str
    figure: float | None
    base: Base | None = None
    target: float | None = None
    """The most that is allowed: of the ratio if there is a base, else of the figure."""
    unit: str = "s"
    notes: str = ""

    def __str__(self) -> str:
        if self.figure is None:
            return f"| {self.measure} | not measured | | | | {self.notes} |"
        judged = self.figure / self.base.seconds if self.base else self.figure
        ratio = f"{judged:.3g} x {self.base.name}" if self.base else ""
        target = met = ""
        if self.target is not None:
            target = f"{self.target:g} x" if self.base else spelled(self.target, self.unit)
            met = "yes" if judged <= self.target else "**no**"
        return table_row([self.measure, spelled(self.figure, self.unit), ratio, target, met, self.notes])


def parse_base(scratch: Scratch) -> Base:
    """CPU time, without reading the files, so that a busy machine cannot flatter the ratios."""
    seconds = 0.0
    for path in scratch.sources:
        parser, source = parser_for(Path(path).suffix), (scratch.root / path).read_bytes()
        start = time.process_time()
        parser.parse(source)
        seconds += time.process_time() - start
    return Base("parse", seconds)


def grep_base(scratch: Scratch, names: Sequence[str]) -> Base:
    commands = (["git", "grep", "-nwF", "-e", name] for name in names[:REPEATS])
    times = (timed(subprocess.run, command, cwd=scratch.root, stdout=subprocess.DEVNULL) for command in commands)
    return Base("grep", statistics.median(times))


def status_base(scratch: Scratch) -> Base:
    return Base("status", median_time(scratch.git, "status", "--porcelain"))


def python_base() -> Base:
    return Base("python", median_time(subprocess.run, [sys.executable, "-c", "pass"], check=True))
