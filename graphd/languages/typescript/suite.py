"""Tests, as Vitest, Jest, Mocha and their like know them."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import Final

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.language import Declared, Files, TestCase
from graphd.languages.declared import outwards
from graphd.languages.typescript import manifests

_TEST_FILE: Final = re.compile(
    r"(?:^|/)(?:__tests__|tests?|specs?|e2e)/|(?:^|[/._-])(?:test|spec|cy)s?\.\w+$|(?:^|/)test-"
)
_TEST_CODE: Final = re.compile(r"(?:^|/)(?:__mocks__|__fixtures__|fixtures|cypress)/")
_PLACEHOLDER: Final = re.compile(r"%[sdifjoOpc#$%]|\$\{.*?\}+|\$[\w#][\w.]*", re.DOTALL)
_SPECIAL: Final = re.compile(r"[\\^$.*+?()[\]{}|/]")

# The command, and its option that takes a pattern of titles.
_RUNNERS: Final = {
    "vitest": ("npx vitest run", "--testNamePattern"),
    "jest": ("npx jest --runTestsByPath", "--testNamePattern"),
    "react-scripts": ("npx react-scripts test --watchAll=false --runTestsByPath", "--testNamePattern"),
    "mocha": ("npx mocha", "--grep"),
    "playwright": ("npx playwright test", "--grep"),
    "bun": ("bun test", "--test-name-pattern"),
    "node": ("node --test", "--test-name-pattern"),
}


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def is_test_code(path: str) -> bool:
    return is_test_file(path) or _TEST_CODE.search(path) is not None


def titles(test: Declared) -> list[str]:
    """Those of the blocks around a test, and its own."""
    return [block.name for block in outwards(test) if block.flags & UNREACHABLE == UNREACHABLE][::-1]


def commands(files: Files, tests: Sequence[TestCase]) -> list[str]:
    groups: dict[tuple[str, str], list[Declared]] = {}
    for test in tests:
        groups.setdefault(_runner_of(files, test.symbol.path), []).append(test.symbol)
    return [_command(home, runner, symbols) for (home, runner), symbols in groups.items()]


def _runner_of(files: Files, path: str) -> tuple[str, str]:
    """The directory to run in, and the runner: the one that the file imports, else the nearest package's."""
    imported = (files.notes(path) or {}).get("runner")
    packages = list(manifests.packages_above(files, posixpath.dirname(path)))
    for home, package in packages:
        if package["runner"] and imported in (None, package["runner"]):
            return home, package["runner"]
    return packages[0][0] if packages else "", imported or "jest"


def _command(home: str, runner: str, tests: Sequence[Declared]) -> str:
    start, option = _RUNNERS[runner]
    paths = dict.fromkeys(posixpath.relpath(test.path, home or ".") for test in tests)
    # Before version 22, Node matches a test's own title alone.
    pattern = "|".join(
        dict.fromkeys(_pattern(titles(test)[-1:] if runner == "node" else titles(test)) for test in tests)
    )
    arguments = [f"{option}={pattern}", *(f"./{path}" if path[0] == "-" else path for path in paths)]
    line = f"{start} {shlex.join(arguments)}"
    return f"(cd {shlex.quote('./' + home)} && {line})" if home else line


def _pattern(path: Sequence[str]) -> str:
    """Runners join titles with a space or with ` > `, and a helper that declares tests may add some in front."""
    patterns = (".*".join(map(_escaped, _PLACEHOLDER.split(title))) for title in path)
    return "(?:^| )" + " (?:> )?".join(patterns) + "$"


def _escaped(text: str) -> str:
    return re.sub(r"\s+", lambda match: " " if match[0] == " " else r"\s+", _SPECIAL.sub(r"\\\g<0>", text))
