"""Tests, as pytest and unittest know them."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import Final

from graphd.facts.language import Declared, Files, TestCase

_TEST_FILE: Final = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests?)\.py$")
_TEST_CODE: Final = re.compile(r"(?:^|/)(?:tests/|conftest\.py$)|^test(?:ing)?/")


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def is_test_code(path: str) -> bool:
    return is_test_file(path) or _TEST_CODE.search(path) is not None


def test_name(files: Files, test: Declared) -> str:
    return "::".join([test.path, *test.dotted_name.split(".")])


def commands(files: Files, tests: Sequence[TestCase]) -> list[str]:
    return [
        shlex.join(
            ["python", "-m", "pytest", *(f"./{test.run}" if test.run[0] in "-@" else test.run for test in tests)]
        )
    ]


def conftests(files: Files, path: str) -> list[str]:
    found = []
    while path:
        path = posixpath.dirname(path)
        if files.exists(conftest := posixpath.join(path, "conftest.py")):
            found.append(conftest)
    return found
