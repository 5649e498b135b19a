"""Tests, as xUnit, NUnit and MSTest name them and as `dotnet test` runs them."""

import posixpath
import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from graphd.facts.language import Declared, Files, NoCommand, TestCase
from graphd.languages.csharp import namespaces, projects
from graphd.languages.paths import nearest
from graphd.languages.shell import as_operand, grouped_commands, shell_line

_TEST_CODE: Final = re.compile(r"(?:^|/)(?:tests?|Test|[^/]*(?:Tests|\.Test|\.Specs))/|Tests\.cs$")


class _Run(NamedTuple):
    """What the tests of one command share."""

    start: tuple[str, ...]
    takes_methods: bool
    """It takes a list of methods, and no filter expression."""


def is_test_code(path: str) -> bool:
    return _TEST_CODE.search(path) is not None


def test_name(files: Files, test: Declared) -> str:
    classes, _, method = test.dotted_name.rpartition(".")
    return namespaces.qualified(namespaces.namespace_of(files, test), f"{classes.replace('.', '+')}.{method}")


def commands(files: Files, tests: Sequence[TestCase]) -> list[str | NoCommand]:
    """One command for each project."""

    def line(run: _Run, own: list[TestCase]) -> str:
        if run.takes_methods:
            return shell_line([*run.start, "--filter-method", *dict.fromkeys(test.run for test in own)])
        return shell_line([*run.start, "--filter", "|".join(dict.fromkeys(_filter(files, test) for test in own))])

    return grouped_commands(tests, lambda test: _run(files, test.symbol.path), line)


def _run(files: Files, path: str) -> _Run | str:
    found = projects.around(files, path)
    if not found:
        return "the runner is unknown: no .csproj file lies above it"
    project = found[0]
    settings = nearest(files, posixpath.dirname(path), projects.SDK_SETTINGS)
    if settings is None or not (files.notes(settings) or {}).get("has_testing_platform"):
        return _Run(("dotnet", "test", as_operand(project.path)), takes_methods=False)
    if posixpath.dirname(settings):
        return f"{settings} chooses the runner only for commands that start in its directory"
    is_xunit = any(package.lower().startswith("xunit.v3") for package in project.packages)
    return _Run(("dotnet", "test", "--project", as_operand(project.path)), takes_methods=is_xunit)


def _filter(files: Files, test: TestCase) -> str:
    if not namespaces.notes(files, test.symbol.path).numbers_tests:
        return f"FullyQualifiedName={test.run}"
    test_class, _, method = test.run.rpartition(".")
    return f"(FullyQualifiedName~{test_class}&FullyQualifiedName~.{method})"
