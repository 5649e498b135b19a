"""Tests, as `go test` knows them."""

import re
import shlex
from collections.abc import Iterator, Sequence
from posixpath import dirname
from typing import Final, NamedTuple

from graphd.facts.language import Declared, Files, NoCommand, TestCase
from graphd.languages import host
from graphd.languages.go import constraints, modules, packages
from graphd.languages.go.manifests import WORKSPACE
from graphd.languages.paths import joined, nearest, relative
from graphd.languages.shell import grouped_commands, shell_line

_IGNORED_BY_GO: Final = re.compile(r"(?:^|/)(?:testdata/|vendor/|[_.][^/]*$)")
_PROCESSORS: Final = {"x86_64": "amd64", "aarch64": "arm64"}
_SET_BY_A_FLAG: Final = ("race", "msan", "asan")
_EXPERIMENT: Final = "goexperiment."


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
    build = constraints.nearest_build(packages.constraint_of(files, test.path))
    return shlex.join(_arguments(_place(files, test, build.tags if build else ()), [_pattern(files, test)]))


def commands(files: Files, tests: Sequence[TestCase]) -> list[str | NoCommand]:
    def line(run: _Run, own: list[TestCase]) -> str:
        arguments = _arguments(run, [_pattern(files, test.symbol) for test in own])
        return shell_line(["go", "test", *arguments], environment=_environment(files, run))

    return grouped_commands(tests, lambda test: _run(files, test.symbol), line)


def _run(files: Files, test: Declared) -> _Run | str:
    constraint = packages.constraint_of(files, test.path)
    tags = constraints.switches_on(constraint, host.SYSTEM, _PROCESSORS.get(host.PROCESSOR, host.PROCESSOR))
    if tags is None:
        return f"the build constraint {constraint} leaves it out on this machine"
    return _place(files, test, tags)


def _place(files: Files, test: Declared, tags: tuple[str, ...]) -> _Run:
    directory = dirname(test.path)
    module = modules.root_of(files, directory) or ""
    inside = relative(directory, module)
    return _Run(module, f"./{inside}" if inside else ".", tags)


def _environment(files: Files, run: _Run) -> Iterator[tuple[str, str]]:
    if "!cgo" in run.tags:
        yield "CGO_ENABLED", "0"
    if experiments := [tag.removeprefix(_EXPERIMENT) for tag in run.tags if tag.startswith(_EXPERIMENT)]:
        yield "GOEXPERIMENT", ",".join(experiments)
    # Go refuses a module that lies below a workspace and is not of it.
    if (path := nearest(files, run.module, WORKSPACE)) and (workspace := files.notes(path)):
        used = {joined(dirname(path), directory) for directory in workspace["uses"]}
        if run.module not in used:
            yield "GOWORK", "off"


def _pattern(files: Files, test: Declared) -> str:
    """A suite's method is a subtest of the test that runs the suite. Names hold nothing that needs escaping."""
    suite = test.dotted_name.rpartition(".")[0]
    if not suite:
        return f"^{test.name}$"
    paths = [test.path, *filter(is_test_file, files.listing(dirname(test.path)))]
    runner = next(filter(None, (packages.notes(files, path)["suites"].get(suite) for path in paths)), None)
    return f"^{runner}$/^{test.name}$" if runner else "."


def _arguments(run: _Run, patterns: list[str]) -> list[str]:
    words = ["-C", f"./{run.module}"] if run.module else []
    words += [f"-{tag}" for tag in run.tags if tag in _SET_BY_A_FLAG]
    if tags := [tag for tag in run.tags if tag not in _SET_BY_A_FLAG and not tag.startswith(("!", _EXPERIMENT))]:
        words += ["-tags", ",".join(tags)]
    return [*words, run.package, "-run", "|".join(dict.fromkeys(patterns))]
