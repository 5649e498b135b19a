"""graphd.toml. It comes with the repository, so nothing in it is trusted."""

import difflib
import os
import re
import stat
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec

from graphd.workspace.globs import Globs, expand

FILE_NAME = "graphd.toml"
MAX_CONFIG_BYTES = 256 * 1024
MAX_PATTERNS = 4000
"""In the whole file, with braces expanded. Every path may be tried against each."""

_MAX_QUOTED_KEY = 100
_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Patterns = Annotated[tuple[str, ...], msgspec.Meta(max_length=1000)]
_SomePatterns = Annotated[tuple[str, ...], msgspec.Meta(min_length=1, max_length=1000)]


class ConfigError(Exception):
    """graphd.toml cannot be used; the message says where it is wrong."""


class Build(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: _Text
    sources: _SomePatterns
    outputs: _SomePatterns
    command: _Text
    mirrors: bool = False

    def __post_init__(self) -> None:
        for key, patterns in (("sources", self.sources), ("outputs", self.outputs)):
            _count_patterns(key, patterns)
            if absolute := [pattern for pattern in patterns if pattern.startswith(("/", "~/"))]:
                raise ValueError(f"`{key}`: the pattern {absolute[0]!r} leaves the root; make it relative to the root")
        if "\0" in self.command or not self.command.strip():
            raise ValueError("`command` is no shell command")


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    include: _Patterns = ()
    exclude: _Patterns = ()
    max_file_bytes: Annotated[int, msgspec.Meta(ge=1, le=1 << 30)] = 8 * 1024 * 1024
    builds: tuple[Build, ...] = msgspec.field(default=(), name="build")

    def __post_init__(self) -> None:
        count = _count_patterns("include", self.include) + _count_patterns("exclude", self.exclude)
        count += sum(_count_patterns("build", build.sources + build.outputs) for build in self.builds)
        if count > MAX_PATTERNS:
            raise ValueError(f"with braces expanded it has {count:,} patterns, more than the limit of {MAX_PATTERNS:,}")
        names: set[str] = set()
        for build in self.builds:
            if build.name in names:
                raise ValueError(f"two builds have the `name` {build.name!r}")
            names.add(build.name)

    @cached_property
    def _included(self) -> Globs:
        return Globs(self.include, floating=True)

    @cached_property
    def _excluded(self) -> Globs:
        return Globs(self.exclude, floating=True)

    def includes(self, path: str) -> bool:
        return self._included.matches(path)

    def excludes(self, path: str) -> bool:
        return self._excluded.matches(path)

    def may_include_under(self, directory: str) -> bool:
        return self._included.may_match_under(directory.strip("/"))

    def excludes_directory(self, directory: str) -> bool:
        return self._excluded.covers(directory.strip("/"))


def load(root: Path) -> Config:
    """The root's settings, or the defaults when it has no graphd.toml."""
    if not os.path.lexists(root / FILE_NAME):
        return Config()
    try:
        return msgspec.convert(tomllib.loads(_read(root).decode("utf-8-sig")), Config)
    except msgspec.ValidationError as error:
        reason = _explain(str(error))
    except UnicodeDecodeError:
        reason = "it is not UTF-8; save it in that encoding"
    except RecursionError:
        reason = "it is nested too deeply"
    except OSError as error:
        reason = f"it cannot be read: {error.strerror}"
    except ValueError as error:
        reason = str(error)
    raise ConfigError(f"{FILE_NAME}: {reason}")


def _read(root: Path) -> bytes:
    file = Path(os.path.realpath(root / FILE_NAME))
    if not file.is_relative_to(root.resolve()):
        raise ValueError("it is a link to a file outside the root; put the file itself there")
    status = file.stat()
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is not a regular file")
    if status.st_size > MAX_CONFIG_BYTES:
        raise ValueError(f"it is larger than {MAX_CONFIG_BYTES // 1024} KiB")
    return file.read_bytes()


def _count_patterns(key: str, patterns: tuple[str, ...]) -> int:
    try:
        return sum(len(expand(pattern)) for pattern in patterns)
    except ValueError as error:
        raise ValueError(f"`{key}`: {error}") from None


def _explain(message: str) -> str:
    """Put msgspec's message in the words of a TOML file."""
    message, _, place = message.partition(" - at `$.")
    place = place.removesuffix("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.DOTALL):
        keys = (Build if place else Config).__struct_encode_fields__
        key = unknown[1][:_MAX_QUOTED_KEY]
        close = difflib.get_close_matches(key, keys, n=1)
        advice = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(keys)}"
        message = f"unknown key `{key}`; {advice}"
    elif place == "build":
        message = "write each build as a [[build]] table, with two brackets"
    message = message.replace("Object missing required field", "missing key").replace("`object`", "`table`")
    return f"`{place}`: {message}" if place else message
