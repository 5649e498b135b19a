"""Tests, as PHPUnit and Pest know and run them."""

import posixpath
import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from graphd.facts.language import Declared, Files, NoCommand, TestCase
from graphd.languages.paths import joined, relative, upwards
from graphd.languages.php import composer, layout
from graphd.languages.shell import as_operand, grouped_commands, shell_line

_TEST_FOLDER: Final = re.compile(r"(?:^|/)(?:tests?|Tests)/")
_SUFFIX: Final = "Test.php"
_PROGRAMS: Final = {"pestphp/pest": "pest", "phpunit/phpunit": "phpunit", "symfony/phpunit-bridge": "simple-phpunit"}
"""By the package that brings each. The first that a project requires runs its tests."""


class _Run(NamedTuple):
    """What the tests of one command share."""

    directory: str
    program: str
    file: str
    """Empty if the runner finds the tests in their folder."""


def is_test_code(path: str) -> bool:
    return _TEST_FOLDER.search(path) is not None


def runs_tests_from(path: str) -> bool:
    return is_test_code(path) or path.endswith(_SUFFIX)


def test_name(files: Files, test: Declared) -> str:
    if test.kind != "method" or test.parent is None:
        return f"{test.path}::{test.dotted_name}"
    namespace = layout.notes(files, test.path).declared.get(test.parent.name, [""])[0]
    return f"{namespace}\\{test.parent.name}::{test.name}".lstrip("\\")


def commands(files: Files, tests: Sequence[TestCase]) -> list[str | NoCommand]:
    return grouped_commands(tests, lambda test: _run(files, test.symbol), _line)


def _run(files: Files, test: Declared) -> _Run | str:
    is_a_closure = test.kind != "method"
    file = test.path if is_a_closure or not test.path.endswith(_SUFFIX) else ""
    paths = (joined(directory, composer.MANIFEST) for directory in upwards(posixpath.dirname(test.path)))
    packages = [composer.at(files, path) for path in paths if files.exists(path)]
    for package in packages:
        for name, program in _PROGRAMS.items():
            if name in package.required and (program == "pest" or not is_a_closure):
                return _Run(package.directory, f"./{joined(package.binaries, program)}", file)
    if is_a_closure:
        return "the runner is unknown: no composer.json above it requires Pest"
    return _Run(packages[0].directory if packages else "", "phpunit", file)


def _line(run: _Run, tests: list[TestCase]) -> str:
    """Pest makes up the names of its tests, so their whole file is run. Before version 10, PHPUnit takes one path."""
    where = relative(posixpath.commonpath([test.symbol.path for test in tests]), run.directory)
    words = [run.program]
    if all(test.symbol.kind == "method" for test in tests):
        names = "|".join(dict.fromkeys(test.run.replace("\\", "\\\\") for test in tests))
        words += ["--filter", rf"/^(?:{names})\b/"]
    return shell_line([*words, as_operand(where or ".")], run.directory)
