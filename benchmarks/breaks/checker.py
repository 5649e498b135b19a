"""What the benchmark needs to know of a language: how to edit it, and how to run and read its checker."""

import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from benchmarks.breaks.edits import Recipe
from benchmarks.daemons import BenchmarkError


class Line(Struct, frozen=True, order=True):
    path: str
    number: int


class Error(Struct, frozen=True, order=True):
    line: Line
    message: str
    """It starts with the checker's code for it, if there is one."""
    also_at: tuple[Line, ...] = ()
    """Such as the use of a macro, for an error in its text."""


class Report(Struct):
    errors: list[Error]
    seconds: float | None
    unchecked: list[str] = []
    """Files that the checker did not get to."""


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    recipes: Sequence[Recipe]
    version_command: tuple[str, ...]
    check: Callable[[Path, Path], Report]
    """Given the project, and a folder for the checker's caches."""
    name_errors: str
    """A pattern for the messages that say that a name is missing or hidden."""
    shape_errors: str
    """And for those that say that a call, literal, match or type does not fit. All others need type checking."""
    functions: tuple[str, ...]
    """Types of node, like `imports`."""
    imports: tuple[str, ...] = ()
    timed_command: tuple[str, ...] = ()
    """What a user would run, if `check` runs something else. It is timed on a sample of the edits."""
    lacking_type: str | None = None
    """Finds a type's name in a message, where the checker blames the type's uses for a member that it lacks."""
    type_names: str | None = None
    """A query for the `@name` of each such type, and of those that the checker blames only if they are used."""


class Run(NamedTuple):
    stdout: str
    stderr: str
    failed: bool
    seconds: float

    def report(self, errors: list[Error], unchecked: Sequence[str] = ()) -> Report:
        if self.failed and not errors:
            raise BenchmarkError(f"the checker failed without naming a line:\n{self.stdout[-1000:]}{self.stderr}")
        return Report(sorted(set(errors)), round(self.seconds, 3), sorted(unchecked))


def run(root: Path, *command: str | Path) -> Run:
    if not shutil.which(command[0]):
        raise BenchmarkError(f"{command[0]} is not on PATH; docs/accuracy.md says how to install it")
    started = time.perf_counter()
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace")
    return Run(done.stdout, done.stderr, done.returncode != 0, time.perf_counter() - started)
