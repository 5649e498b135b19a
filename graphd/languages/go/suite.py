"""Tests, as `go test` knows them."""

import re
import shlex
from collections.abc import Sequence
from posixpath import dirname
from typing import Final, NamedTuple

from graphd.facts.language import Declared, Files, TestCase
from graphd.languages.go import constraints, modules, packages
from graphd.languages.paths import relative

_IGNORED_BY_GO: Final = re.compile(r"(?:^|/)(?:testdata/|vendor/|[_.][^/]*$)")


class _Run(NamedTuple):
    """What the tests of one command share."""

    module: str
    package: str
    tags: tuple[str, ...]


def is_test_file(path: str) -> bool:
    return path.endswith("_test.go") and _IGNORED_BY_GO.search(path) is None


def is_test_code(path: str) -> bool:
    return path.endswith("_test.go") or "/testdata/" in f"/{path}"


def test_name(files: Files, test: Declared) -> str:
    return _arguments(_run(files, test), [_pattern(files, test)])


def commands(files: Files, tests: Sequence[TestCase]) -> list[str]:
    patterns: dict[_Run, list[str]] = {}
    for test in tests:
        patterns.setdefault(_run(files, test.symbol), []).append(_pattern(files, test.symbol))
    return [f"go test {_arguments(run, shared)}" for run, shared in patterns.items()]


def _run(files: Files, test: Declared) -> _Run:
    directory = dirname(test.path)
    module = modules.root_of(files, directory) or ""
    inside = relative(directory, module)
    build = constraints.nearest_build(packages.constraint_of(files, test.path))
    return _Run(module, f"./{inside}" if inside else ".", build.tags if build else ())


def _pattern(files: Files, test: Declared) -> str:
    """A suite's method is a subtest of the test that runs the suite. Names hold nothing that needs escaping."""
    suite = test.dotted_name.rpartition(".")[0]
    if not suite:
        return f"^{test.name}$"
    paths = [test.path, *filter(is_test_file, files.listing(dirname(test.path)))]
    runner = next(filter(None, (packages.notes(files, path)["suites"].get(suite) for path in paths)), None)
    return f"^{runner}$/^{test.name}$" if runner else "."


def _arguments(run: _Run, patterns: list[str]) -> str:
    words = ["-C", f"./{run.module}"] if run.module else []
    if run.tags:
        words += ["-tags", ",".join(run.tags)]
    return shlex.join([*words, run.package, "-run", "|".join(dict.fromkeys(patterns))])
