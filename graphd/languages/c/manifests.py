"""`CMakeLists.txt` and `compile_commands.json`, as plain data."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Any, Final, TypedDict

CMAKE: Final = "CMakeLists.txt"
DATABASE: Final = "compile_commands.json"
NAMES: Final = (CMAKE, DATABASE)

_TOKEN: Final = re.compile(r'#\[\[.*?(?:\]\]|\Z)|#[^\n]*|"((?:[^"\\]|\\.)*+)"?|([()]|[^\s()"#]+)', re.DOTALL)
_VARIABLE: Final = re.compile(r"\$\{(\w+)\}")
_OWN_DIRECTORY: Final = re.compile(r"(?:\$<BUILD_INTERFACE:)?(?:\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}/?)?([^>]*)>?")
_INCLUDE_OPTION: Final = re.compile(r"(?:-I|-iquote|-isystem|-idirafter)(.*)")
_MAX_VALUES: Final = 5000
_MAX_EXPANDED: Final = 1_000_000


class Lists(TypedDict):
    """One `CMakeLists.txt`. Paths are from its directory."""

    include_directories: list[str]
    sources: dict[str, list[str]]
    """By target."""
    tests: dict[str, list[str]]
    """By target, the names of the tests that run it."""
    has_tests: bool
    discovers_tests: bool
    """Each test of a framework is one for CTest too."""
    installs_headers: bool


class Database(TypedDict):
    """Paths are as the build saw them, so as a rule absolute."""

    searches: list[list[str]]
    """Each distinct list of include directories."""
    files: dict[str, int]
    """Which of those a file is compiled with."""


def read(text: str, file_name: str) -> Lists | Database:
    if file_name == CMAKE:
        return _read_lists(text)
    try:
        return _read_database(json.loads(text))
    except (TypeError, KeyError, AttributeError) as error:
        raise ValueError("expected a list of entries with `directory`, `file`, and `command` or `arguments`") from error


def commands_in(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each with its arguments, in which the variables that the file itself sets are replaced."""
    variables: dict[str, list[str]] = {}
    name, depth, expanded = "", 0, 0
    arguments: list[str] = []
    for quoted, word in _TOKEN.findall(text):
        if word in ("(", ")"):
            depth = max(depth + (1 if word == "(" else -1), 0)
            if not depth:
                if name == "set" and arguments:
                    variables[arguments[0]] = arguments[1:_MAX_VALUES]
                elif name == "list" and arguments[:1] == ["APPEND"] and len(arguments) > 2:
                    variables[arguments[1]] = (variables.get(arguments[1], []) + arguments[2:])[:_MAX_VALUES]
                yield name, arguments
                arguments = []
        elif not depth:
            name = word.lower() or name
        elif value := word or quoted:
            whole = _VARIABLE.fullmatch(value)
            values = variables.get(whole[1], [value]) if whole else [value]
            if (expanded := expanded + len(values)) > _MAX_EXPANDED:
                raise ValueError(f"it has more than {_MAX_EXPANDED:,} arguments with its variables expanded")
            arguments += values


def _read_lists(text: str) -> Lists:
    lists = Lists(
        include_directories=[], sources={}, tests={}, has_tests=False, discovers_tests=False, installs_headers=False
    )
    for name, arguments in commands_in(text):
        paths = [_OWN_DIRECTORY.sub(r"\1", argument, 1) or "." for argument in arguments]
        if name.endswith("include_directories"):
            listed = paths[name.startswith("target") :]
            lists["include_directories"] += [path for path in listed if not path.isupper()]
        elif name in ("add_executable", "target_sources") and arguments:
            lists["sources"].setdefault(arguments[0], []).extend(paths[1:])
        elif name == "add_test" and (named := [word for word in arguments if word not in ("NAME", "COMMAND")])[1:]:
            lists["tests"].setdefault(named[1].removeprefix("$<TARGET_FILE:").removesuffix(">"), []).append(named[0])
        lists["discovers_tests"] |= name.endswith("_discover_tests") or name == "gtest_add_tests"
        lists["has_tests"] |= name in ("add_test", "enable_testing") or lists["discovers_tests"]
        lists["installs_headers"] |= name == "install" and any("include" in word.lower() for word in arguments)
    return lists


def _read_database(entries: Any) -> Database:
    searches: dict[tuple[str, ...], int] = {}
    files = {}
    for entry in list.__iter__(entries):
        directory, arguments = entry["directory"], entry.get("arguments") or shlex.split(entry["command"])
        options = zip(map(_INCLUDE_OPTION.fullmatch, arguments), [*arguments[1:], ""], strict=True)
        listed = (option[1] or following for option, following in options if option)
        search = tuple([posixpath.normpath(posixpath.join(directory, path)) for path in listed])
        files[posixpath.normpath(posixpath.join(directory, entry["file"]))] = searches.setdefault(search, len(searches))
    return Database(searches=[list(search) for search in searches], files=files)
