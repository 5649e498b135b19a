"""A scratch git copy of a code base, and edits that suit each language."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

import tree_sitter_c
import tree_sitter_cpp
import tree_sitter_php
import tree_sitter_ruby
from tree_sitter import Language, Node, Parser

from benchmarks.accuracy.languages import SYNTAX_OF_SUFFIX
from benchmarks.daemons import BenchmarkError

Symbol = Mapping[str, Any]
"""A symbol record, as the daemon gives it."""

_GRAMMARS: dict[str, Callable[[], object]] = {
    **{suffix: syntax.grammar for suffix, syntax in SYNTAX_OF_SUFFIX.items()},
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"), tree_sitter_cpp.language),
    ".c": tree_sitter_c.language,
    ".php": tree_sitter_php.language_php,
    ".rb": tree_sitter_ruby.language,
}
_COMMENTED_BY_HASH = (".py", ".pyi", ".rb")
_BLOCKS = ("block", "statement_block", "constructor_body", "compound_statement", "body_statement")
_serials = count()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For a whole run. The user's git settings and hooks reach neither the copies in it nor the figures."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `timeout` leaves nothing behind
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    with (
        patch.dict(os.environ, environment, clear=True, GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1"),
        tempfile.TemporaryDirectory(prefix="bench-") as folder,
    ):
        yield Path(folder).resolve()


@cache
def parser_for(suffix: str) -> Parser:
    return Parser(Language(_GRAMMARS[suffix]()))


def _is_source(file: Path) -> bool:
    """Links are left out, so that nothing is written through one."""
    return file.suffix in _GRAMMARS and not file.name.endswith((".min.js", ".blade.php")) and not file.is_symlink()


@dataclass
class Scratch:
    root: Path

    @classmethod
    def copy(cls, source: Path, root: Path, copies: int = 1) -> Self:
        """Several copies go in `copy0`, `copy1`, ..., and no two of them have a source file alike."""
        folders = [root] if copies == 1 else [root / f"copy{number}" for number in range(copies)]
        for folder in folders:
            shutil.copytree(source, folder, symlinks=True, ignore=shutil.ignore_patterns(".git", "__pycache__"))
        scratch = cls(root)
        scratch.git("init", "-b", "main")
        for key, value in ("user.name", "Bench"), ("user.email", "bench@example.com"), ("gc.auto", "0"):
            scratch.git("config", key, value)
        if not scratch.sources:
            raise BenchmarkError(f"{source} holds no source file")
        if copies > 1:
            for path in scratch.sources:
                copy_name, _, _ = path.partition("/")
                scratch.add_comment(path, copy_name)
        scratch.commit()
        return scratch

    @cached_property
    def sources(self) -> list[str]:
        listed = os.fsdecode(self.git("ls-files", "-co", "--exclude-standard", "-z")).split("\0")
        return sorted(path for path in listed if path and _is_source(self.root / path))

    def git(self, *arguments: str) -> bytes:
        settings = ("-c", "core.fsync=none", "-c", "core.looseCompression=1")
        done = subprocess.run(["git", *settings, *arguments], cwd=self.root, capture_output=True)
        if done.returncode:
            raise BenchmarkError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Scratch")

    def undo_edits(self) -> None:
        self.git("reset", "--hard", "--quiet")

    def add_worktree(self, name: str) -> Self:
        root = self.root.with_name(name)
        self.git("worktree", "add", "--detach", str(root))
        return type(self)(root)

    def add_comment(self, path: str, text: str) -> None:
        mark = "#" if path.endswith(_COMMENTED_BY_HASH) else "//"
        with open(self.root / path, "a") as file:
            file.write(f"\n{mark} {text}\n")

    def body_of(self, symbol: Symbol) -> "Body | None":
        """None unless the symbol is a function whose first statement starts a line."""
        file = self.root / symbol["file_path"]
        if symbol["kind"] not in ("function", "method") or file.suffix not in _GRAMMARS:
            return None
        original = file.read_bytes()
        if not (statement := _first_statement(parser_for(file.suffix).parse(original).root_node, symbol)):
            return None
        line_start = statement.start_byte - statement.start_point.column
        indent = original[line_start : statement.start_byte]
        return None if indent.strip() else Body(symbol, file, original, line_start, indent)


@dataclass(frozen=True)
class Body:
    """The place in a function where a statement can be added. A call is spelled alike in all the languages."""

    symbol: Symbol
    file: Path
    original: bytes
    offset: int
    indent: bytes

    def edit(self, callee: str | None = None) -> None:
        """Write the original with one more line: a call of `callee`, or of a name that no file has had."""
        callee = callee or f"probe_{next(_serials)}"
        line = self.indent + f"{callee}();\n".encode()
        self.file.write_bytes(self.original[: self.offset] + line + self.original[self.offset :])


def _first_statement(root: Node, symbol: Symbol) -> Node | None:
    """Of the body of the outermost node that lies within the symbol's lines and ends on the last."""
    first, last = symbol["start_line"] - 1, symbol["end_line"] - 1
    nodes = [root]
    for node in nodes:
        body = node.named_child(0) if node.type == "function_body" else node.child_by_field_name("body")
        if body and body.type in _BLOCKS and node.start_point.row >= first and node.end_point.row == last:
            return body.named_child(0) if body.named_child_count else None
        nodes += (child for child in node.named_children if child.start_point.row <= last <= child.end_point.row)
    return None
