"""A pytest plugin that records which tests execute each function.

It runs in the project's own Python, so it imports nothing but pytest.
"""

from __future__ import annotations

import ast
import functools
import inspect
import json
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--record-to", type=Path, help="the JSON file to write")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Recorder(Path.cwd(), config.getoption("--record-to")))


class Recorder:
    def __init__(self, root: Path, destination: Path) -> None:
        self._root = root
        self._destination = destination
        # By identity: code objects of different files can be equal, and are slow to hash.
        self._running: dict[int, CodeType] = {}
        self._tests_of: defaultdict[tuple[str, int, str], set[str]] = defaultdict(set)
        self._test_files: set[str] = set()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        function = inspect.unwrap(item.function) if isinstance(item, pytest.Function) else None
        self._running = {}
        threading.setprofile(self._profile)
        sys.setprofile(self._profile)
        yield
        sys.setprofile(None)
        threading.setprofile(None)
        code = getattr(function, "__code__", None)
        is_generated = "<locals>" in getattr(function, "__qualname__", "")  # no source names it, so no tool can list it
        if code and not is_generated and (test := self._symbol(*_place(code))):
            self._test_files.add(test.partition("::")[0])
            for executed in list(self._running.values()):
                self._tests_of[_place(executed)].add(test)

    def pytest_sessionfinish(self) -> None:
        record: defaultdict[str, set[str]] = defaultdict(set)
        for place, tests in self._tests_of.items():
            if (symbol := self._symbol(*place)) and not self._is_test_code(symbol.partition("::")[0]):
                record[symbol] |= tests
        ordered = {symbol: sorted(tests) for symbol, tests in sorted(record.items())}
        self._destination.write_text(json.dumps(ordered, indent=1))

    def _profile(self, frame: FrameType, event: str, argument: object) -> None:
        if event == "call":
            self._running[id(frame.f_code)] = frame.f_code

    def _symbol(self, filename: str, line: int, name: str) -> str | None:
        file = Path(filename)
        if file.suffix != ".py" or not file.is_relative_to(self._root) or "site-packages" in file.parts:
            return None
        dotted = _functions(file).get((line, name))
        return dotted and f"{file.relative_to(self._root).as_posix()}::{dotted}"

    def _is_test_code(self, path: str) -> bool:
        return path in self._test_files or not {"test", "tests", "conftest.py"}.isdisjoint(path.split("/"))


def _place(code: CodeType) -> tuple[str, int, str]:
    return code.co_filename, code.co_firstlineno, code.co_name


@functools.cache
def _functions(file: Path) -> dict[tuple[int, str], str]:
    """The dotted name of each function, by the first line and the name that its code object carries."""
    found = {}
    waiting: list[tuple[ast.AST, str]] = [(ast.parse(file.read_bytes()), "")] if file.exists() else []
    while waiting:
        node, prefix = waiting.pop()
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            found[first_line, node.name] = prefix + node.name
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            prefix += f"{node.name}."
        waiting += [(child, prefix) for child in ast.iter_child_nodes(node)]
    return found
