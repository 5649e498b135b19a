"""Which functions and methods are tests, fixtures or entry points."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, FIXTURE, TEST, UNREACHABLE
from graphd.languages.go.state import Context
from graphd.languages.go.vocabulary import STANDARD_METHODS
from graphd.languages.kit import Roles, child, field_parts

_TEST_PREFIX: Final = re.compile(r"Test|Fuzz|Benchmark|Example")
_TESTING_PARAMETER: Final = re.compile(rb"\(\s*+\w*+\s*+\*\s*+(?:\w+\.)?(?P<type>[TFBM])\s*+,?\s*+\)")
_OUTPUT_COMMENT: Final = re.compile(rb"//\s*(?:unordered )?output:", re.IGNORECASE)
_METHODS: Final = Roles(
    names={
        r"(?:Set[uU]p|TearDown)(?:Suite|Test|SubTest)|(?:Before|After)Test": FIXTURE | ENTRY,
        r"(?:Marshal|Unmarshal).*": ENTRY,
    }
)


def function_role(context: Context, function: Node, name: str) -> int:
    if name == "init":
        return ENTRY | UNREACHABLE
    if name in context.state.linked_names or (name == "main" and context.state.notes["package"] == "main"):
        return ENTRY
    prefix = _test_prefix(name)
    if prefix == "Example" and not field_parts(function, "parameters"):
        # `go test` compiles every example, but only runs those that say what they print.
        return TEST if _OUTPUT_COMMENT.search(context.bytes_of(function)) else ENTRY
    if prefix in ("Test", "Fuzz", "Benchmark"):
        parameter = _TESTING_PARAMETER.fullmatch(context.bytes_of(child(function, "parameters")))
        if parameter and name == "TestMain" and parameter["type"] == b"M":
            return FIXTURE | ENTRY
        if parameter:
            return ENTRY if prefix == "Benchmark" else TEST
    return 0


def method_role(method: Node, name: str) -> int:
    if _test_prefix(name) == "Test" and child(method, "result") is None:
        return TEST
    return ENTRY if name in STANDARD_METHODS else _METHODS.of(name)


def _test_prefix(name: str) -> str | None:
    """The prefix must be a word of its own: `Testify` has none."""
    match = _TEST_PREFIX.match(name)
    return match[0] if match and not name[match.end() : match.end() + 1].islower() else None
