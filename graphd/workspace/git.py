"""Runs git so that it only reads, and starts no program that a repository's settings name."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

TIMEOUT_SECONDS = 60.0

_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.untrackedCache": "false",
    "core.trustctime": "true",
    "core.checkStat": "default",
    "core.safecrlf": "false",
    "core.quotePath": "false",
    "index.sparse": "false",  # collapsing the index writes tree objects
    "submodule.recurse": "false",
}
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # for a git too old to know the line above
}
# The other GIT_ variables describe the repository of whoever started graphd, such as a commit hook.
_INHERITED = ("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM")
_OPTIONS = [word for key, value in _SETTINGS.items() for word in ("-c", f"{key}={value}")]
# Set through the environment, to see whether this git takes settings from there.
_PROBE = "graphd.probe"
_NEVER_FILTERING = frozenset({"check-ignore", "config", "diff-tree", "merge-base", "rev-parse"})

_running: set[subprocess.Popen[bytes]] = set()
_ending = threading.Event()


class GitError(Exception):
    """Git is missing, too slow, or refused."""


@dataclass(frozen=True, slots=True)
class Repository:
    top: Path
    git_dir: Path
    common_dir: Path
    prefix: str
    """The root below `top`: empty, or ending in a slash."""

    def rule_files(self, kind: Literal["ignore", "attributes"], settings: dict[str, str]) -> Iterator[Path]:
        """The files outside the root whose rules of that kind hold inside it. They need not exist."""
        if kind == "ignore":
            yield self.common_dir / "info/exclude"
            configured = settings.get("core.excludesfile")
        else:
            yield self.common_dir / "info/attributes"
            configured = settings.get("core.attributesfile")
        yield self.top / os.path.expanduser(configured or personal_file(kind))
        yield from (self.top / above / f".git{kind}" for above in Path(self.prefix).parents)


class Git:
    """Git in one directory. `settings` is a recent `read_settings()`, which saves asking before each command."""

    def __init__(self, root: Path, settings: dict[str, str] | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
        self.root = root
        self._settings = settings
        self._timeout = timeout

    def run(self, *args: str, input: bytes | None = None, ok: Container[int] = (0,), exact_case: bool = False) -> bytes:
        """The command's output. An exit status that is not in `ok` raises GitError."""
        overrides = {_PROBE: ""} if args[0] in _NEVER_FILTERING else self._filters_off()
        if exact_case:
            overrides["core.ignoreCase"] = "false"
        try:
            process = subprocess.Popen(
                ["git", "-C", os.path.abspath(self.root), *_OPTIONS, *args],
                cwd="/",  # a relative entry in PATH must not find a `git` in the repository
                env=_environment(overrides),
                stdin=subprocess.DEVNULL if input is None else subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise GitError("git was not found; install it, or put it on the PATH that graphd starts with") from None
        except (OSError, ValueError) as error:
            raise GitError(f"git could not be started: {error}") from None
        with process, _supervised(process):
            try:
                output, errors = process.communicate(input, self._timeout)
            except subprocess.TimeoutExpired:
                advice = f"see whether `git status` works in {self.root}"
                raise GitError(f"`git {args[0]}` gave no answer in {self._timeout:g} s; {advice}") from None
        if process.returncode not in ok:
            reason = " ".join(errors.decode(errors="replace").split())[:500] or f"exit status {process.returncode}"
            raise GitError(f"`git {args[0]}` failed in {self.root}: {reason}")
        return output

    def read_settings(self) -> dict[str, str]:
        """Every setting in force here, from all files and their includes."""
        return parse_settings(split(self.run("config", "--list", "-z")))

    def _filters_off(self) -> dict[str, str]:
        """Git has no switch for all filters, so each one that is defined is emptied by name."""
        settings = self.read_settings() if self._settings is None else self._settings
        filters = {key.rpartition(".")[0] for key in settings if key.startswith("filter.")}
        if filters and _PROBE not in settings:
            raise GitError("this git is too old to be kept from running filters; install git 2.31 or later")
        return {f"{name}.{key}": "" for name in filters for key in ("clean", "smudge", "process", "required")}


def end_all() -> None:
    """Kill every git that runs or is started from now on. A hung one would outlive the thread that times it."""
    _ending.set()
    for process in _running.copy():
        _kill(process)


@contextlib.contextmanager
def _supervised(process: subprocess.Popen[bytes]) -> Iterator[None]:
    _running.add(process)
    try:
        if _ending.is_set():
            _kill(process)
        yield
    except BaseException:  # a timeout, or Ctrl-C, which does not reach its session
        _kill(process)
        raise
    finally:
        _running.remove(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def split(output: bytes) -> list[str]:
    """The fields of `-z` output, spelled as the os module spells file names."""
    return os.fsdecode(output).split("\0")[:-1]


def parse_settings(entries: Iterable[str]) -> dict[str, str]:
    """From the fields of `git config --list -z`. As in git, the last value of a key holds."""
    settings = {}
    for entry in entries:
        key, _, value = entry.partition("\n")
        settings[key] = value
    return settings


def personal_file(name: str) -> Path:
    """Where git looks for a user's own `config`, `ignore` or `attributes`."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", name)


def find_repository(root: Path) -> Repository | None:
    """The working tree that holds `root`. One that git cannot open is an error, not None."""
    root = root.resolve()
    if not any(os.path.lexists(folder / ".git") for folder in (root, *root.parents)):
        return None
    git = Git(root)
    try:
        top, git_dir, common_dir = (
            (root / os.fsdecode(git.run("rev-parse", option).removesuffix(b"\n"))).resolve()
            for option in ("--show-toplevel", "--git-dir", "--git-common-dir")
        )
    except GitError as error:
        if "not a git repository (or any" in str(error):
            return None
        raise
    if not root.is_relative_to(top):
        raise GitError(f"the repository at {root} has its working tree elsewhere, in {top}; use that as the root")
    prefix = "".join(f"{part}/" for part in root.relative_to(top).parts)
    return Repository(top, git_dir, common_dir, prefix)


def _environment(overrides: dict[str, str]) -> dict[str, str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if (not name.startswith("GIT_") or name.startswith(_INHERITED)) and name != "GIT_CONFIG_PARAMETERS"
    }
    # Unlike -c, these variables can name a filter that has "=" in its name.
    inherited = environment.get("GIT_CONFIG_COUNT", "")
    count = int(inherited) if inherited.isdecimal() else 0
    for number, (key, value) in enumerate(overrides.items(), count):
        environment[f"GIT_CONFIG_KEY_{number}"] = key
        environment[f"GIT_CONFIG_VALUE_{number}"] = value
    return environment | _ENVIRONMENT | {"GIT_CONFIG_COUNT": str(count + len(overrides))}
