"""Tests, as Cargo knows them."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from graphd.facts.language import Declared, Files, NoCommand, TestCase
from graphd.facts.names import words
from graphd.languages.declared import outwards
from graphd.languages.rust import features, packages, tree
from graphd.languages.rust.manifests import MANIFEST
from graphd.languages.shell import grouped_commands

_TEST_CODE: Final = re.compile(r"(?:^|/)(?:tests/|benches/|(?:\w+_)?tests?\.rs$)")
_KEYWORDS: Final = words(
    b"abstract as async await become box break const continue do dyn else enum extern false final fn for if impl in"
    b" let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe"
    b" unsized use virtual where while yield"
)


class _Run(NamedTuple):
    """What the tests of one command share."""

    options: tuple[str, ...]
    has_cases: bool
    is_ignored: bool


def is_test_code(path: str) -> bool:
    return _TEST_CODE.search(path) is not None


def test_name(files: Files, test: Declared) -> str:
    names = [*(module.name for module in reversed(tree.steps_to_root(files, test))), test.name]
    return "::".join(f"r#{name}" if name in _KEYWORDS else name for name in names)


def commands(files: Files, tests: Sequence[TestCase]) -> list[str | NoCommand]:
    """At least one for each crate, as names are only unique inside one."""
    return grouped_commands(tests, lambda test: _run(files, test.symbol), _line)


def _line(run: _Run, tests: list[TestCase]) -> str:
    # A test with cases becomes a module of tests, which only a prefix selects.
    names = dict.fromkeys(f"{test.run}::" if run.has_cases else test.run for test in tests)
    switches = [*([] if run.has_cases else ["--exact"]), *(["--include-ignored"] if run.is_ignored else [])]
    return shlex.join(["cargo", "test", *run.options, "--", *switches, *names])


def _run(files: Files, test: Declared) -> _Run | str:
    root = tree.crate_root(files, test.path)
    package, target = packages.package_of(files, root), packages.target_at(files, root)
    if package is None:
        return f"no {MANIFEST} lies above it"
    if target is None or target.kind == "build":
        return f"it is in no target that Cargo tests, as far as {package.manifest} and the `mod` lines show"
    settings = package.notes.get("target_settings", {}).get(f"{target.kind} {target.name}", {})
    if not settings.get("has_harness", True):
        return f"its target has `harness = false` in {package.manifest}"
    conditions = list(dict.fromkeys(_conditions(files, test)))
    chosen = features.options_for(conditions, settings.get("required", ()), package.notes.get("features", {}))
    if chosen is None:
        return f"no choice of features is known to give cfg({', '.join(conditions)}) on this machine"
    manifest = [f"--manifest-path={package.manifest}"] if package.directory else []
    crate = "--lib" if target.kind == "lib" else f"--{target.kind}={target.name}"
    has_cases, is_ignored = (_is_noted(files, test, key) for key in ("tests_with_cases", "ignored_tests"))
    return _Run((*manifest, crate, *chosen), has_cases, is_ignored)


def _is_noted(files: Files, test: Declared, key: str) -> bool:
    definitions = files.definitions(test.path)
    return any(definitions[index] == test for index in tree.notes(files, test.path, key))


def _conditions(files: Files, test: Declared) -> Iterator[str]:
    """The `cfg` predicates on a test, and on each module from there to the crate's root."""
    yield from _conditions_in_file(files, test)
    for file, module in tree.parents(files, test.path):
        yield from module.conditions
        yield from _conditions_in_file(files, files.definitions(file)[module.scope])


def _conditions_in_file(files: Files, definition: Declared) -> list[str]:
    definitions, around = files.definitions(definition.path), list(outwards(definition))
    noted = tree.notes(files, definition.path, "conditions")
    return [predicate for index, predicate in noted if definitions[index] in around]
