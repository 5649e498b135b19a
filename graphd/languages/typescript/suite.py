"""Tests, as Vitest, Jest, Mocha and their like know them."""

import re
from typing import Final

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.language import Declared
from graphd.languages.declared import outwards

_TEST_FILE: Final = re.compile(
    r"(?:^|/)(?:__tests__|tests?|specs?|e2e)/|(?:^|[/._-])(?:test|spec|cy)s?\.\w+$|(?:^|/)test-"
)
_TEST_CODE: Final = re.compile(r"(?:^|/)(?:__mocks__|__fixtures__|fixtures|cypress)/")


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def is_test_code(path: str) -> bool:
    return is_test_file(path) or _TEST_CODE.search(path) is not None


def titles(test: Declared) -> list[str]:
    """Those of the blocks around a test, and its own."""
    return [block.name for block in outwards(test) if block.flags & UNREACHABLE == UNREACHABLE][::-1]
