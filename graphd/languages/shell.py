"""Lines for a POSIX shell that starts in the root."""

import shlex
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from graphd.facts.language import NoCommand, TestCase

_Run = TypeVar("_Run", bound=Hashable)


def shell_line(words: Iterable[str], directory: str = "", environment: Iterable[tuple[str, str]] = ()) -> str:
    line = " ".join([*(f"{name}={shlex.quote(value)}" for name, value in environment), shlex.join(words)])
    return in_directory(directory, line)


def in_directory(directory: str, line: str) -> str:
    """The subshell leaves the next line in the root."""
    return f"(cd {shlex.quote('./' + directory)} && {line})" if directory else line


def as_operand(path: str) -> str:
    """A path that no program takes for an option, or for a file of arguments."""
    return f"./{path}" if path.startswith(("-", "@")) else path


def grouped_commands(
    tests: Sequence[TestCase], run_of: Callable[[TestCase], _Run | str], line_of: Callable[[_Run, list[TestCase]], str]
) -> list[str | NoCommand]:
    """One line for the tests that run in the same way. `run_of` gives that way, or says why there is none."""
    groups: dict[_Run | str, list[TestCase]] = {}
    for test in tests:
        groups.setdefault(run_of(test), []).append(test)
    return [NoCommand(own, run) if isinstance(run, str) else line_of(run, own) for run, own in groups.items()]
