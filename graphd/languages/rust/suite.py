"""Tests, as Cargo knows them."""

import re
import shlex
from collections.abc import Sequence
from typing import Final

from graphd.facts.language import Declared, Files, TestCase
from graphd.facts.names import words
from graphd.languages.rust import packages, tree
from graphd.languages.rust.manifests import MANIFEST

_TEST_CODE: Final = re.compile(r"(?:^|/)(?:tests/|benches/|(?:\w+_)?tests?\.rs$)")
_KEYWORDS: Final = words(
    b"abstract as async await become box break const continue do dyn else enum extern false final fn for if impl in"
    b" let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe"
    b" unsized use virtual where while yield"
)


def is_test_code(path: str) -> bool:
    return _TEST_CODE.search(path) is not None


def test_name(files: Files, test: Declared) -> str:
    names = [*(module.name for module in reversed(tree.steps_to_root(files, test))), test.name]
    return "::".join(f"r#{name}" if name in _KEYWORDS else name for name in names)


def commands(files: Files, tests: Sequence[TestCase]) -> list[str]:
    """One for each crate, as names are only unique inside one."""
    by_crate: dict[tuple[str, ...], dict[str, bool]] = {}  # for each test's name, whether it has cases
    for test in tests:
        has_cases = test.symbol.name in tree.notes(files, test.symbol.path, "tests_with_cases")
        by_crate.setdefault(_selection(files, test.symbol.path), {})[test.run] = has_cases
    # A test with cases becomes a module of tests, which only a prefix selects.
    return [
        shlex.join(["cargo", "test", *selection, "--", *([] if any(names.values()) else ["--exact"]), *names])
        for selection, names in by_crate.items()
    ]


def _selection(files: Files, path: str) -> tuple[str, ...]:
    root = tree.crate_root(files, path)
    package, target = packages.package_of(files, root), packages.target_at(files, root)
    options = []
    if package is not None and package.directory:
        options.append(f"--manifest-path={package.directory}/{MANIFEST}")
    if target is not None and target.kind == "lib":
        options.append("--lib")
    elif target is not None and target.name:
        options.append(f"--{target.kind}={target.name}")
    return tuple(options)
