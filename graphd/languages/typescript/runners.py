"""The test runners, and what each takes on its command line."""

import re
from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

from graphd.languages.typescript import globs

Titles = Sequence[str]
"""Those of the blocks around a test, and its own."""

NODE_OPTIONS: Final = (
    r"-r=|-C=|--(?:require|import|(?:experimental-)?loader|conditions|env-file(?:-if-exists)?)="
    r"|--experimental-(?!loader|test-coverage)[\w-]+|--(?:expose-gc|enable-source-maps|no-warnings)"
)

_PLACEHOLDER: Final = re.compile(r"%[sdifjoOpc#$%]|\$\{.{0,500}?\}+|\$[\w#][\w.]*", re.DOTALL)
_SPECIAL: Final = re.compile(r"[\\^$.*+?()[\]{}|/]")
_JEST_OPTIONS: Final = (
    r"-c=|--(?:config|rootDir|env|testEnvironment|preset|testTimeout|testRegex|testMatch|setupFilesAfterEnv)="
    r"|-i|--(?:runInBand|forceExit)"
)
_JEST_CONFIGS: Final = tuple(f"jest.config.{suffix}" for suffix in ("js", "ts", "mjs", "cjs", "mts", "cts", "json"))


def _configs(stem: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{suffix}" for suffix in ("ts", "js", "mts", "mjs", "cts", "cjs"))


def _escaped(text: str) -> str:
    return re.sub(r"\s+", lambda match: " " if match[0] == " " else r"\s+", _SPECIAL.sub(r"\\\g<0>", text))


def _title_pattern(title: str) -> str:
    return ".*".join(map(_escaped, _PLACEHOLDER.split(title)))


def _by_pattern(option: str, part: slice = slice(None), ending: str = "$") -> Callable[[Sequence[Titles]], list[str]]:
    """Runners join titles with a space or with ` > `, and a helper that declares tests may add some in front."""

    def filters(tests: Sequence[Titles]) -> list[str]:
        patterns = ("(?:^| )" + " (?:> )?".join(map(_title_pattern, titles[part])) + ending for titles in tests)
        return [f"{option}={'|'.join(dict.fromkeys(patterns))}"]

    return filters


def _deno_filters(tests: Sequence[Titles]) -> list[str]:
    """The blocks inside the outermost are steps, which Deno cannot choose among."""
    return [f"--filter=/^(?:{'|'.join(dict.fromkeys(_title_pattern(titles[0]) for titles in tests))})$/"]


def _ava_filters(tests: Sequence[Titles]) -> list[str]:
    """A star is the only wildcard, and a leading `!` negates."""
    patterns = ("*".join(_PLACEHOLDER.split(titles[-1].replace("\\", "*"))) for titles in tests)
    return [f"--match={re.sub(r'^!', '*', pattern)}" for pattern in dict.fromkeys(patterns)]


def _no_filters(tests: Sequence[Titles]) -> list[str]:
    return []


def _as_path(path: str) -> list[str]:
    return [f"./{path}" if path.startswith("-") else path]


def _as_glob(path: str) -> list[str]:
    return _as_path(globs.escaped(path))


class Runner(NamedTuple):
    start: str
    """The program, and its arguments that never change."""
    filters: Callable[[Sequence[Titles]], list[str]]
    options: str
    """A regular expression for those options of a script that are kept. One that takes a value ends with `=`."""
    package: str = ""
    """The one that brings the program. If there is none, the program is on the `PATH`."""
    keyword: str = ""
    """The argument without which the program does something else."""
    operand: Callable[[str], list[str]] = _as_path
    """The arguments that choose a file."""
    configs: tuple[str, ...] = ()
    """The names of its files of settings, which make their directory a project."""
    config_option: str = "--config"


def _around_jest(program: str, package: str) -> Runner:
    start = f"{program} test --watchAll=false --runTestsByPath"
    return Runner(start, _by_pattern("--testNamePattern"), _JEST_OPTIONS, package, "test")


def _of_node(program: str, package: str) -> Runner:
    # Before version 22, Node matches a test's own title alone.
    filters = _by_pattern("--test-name-pattern", slice(-1, None))
    return Runner(f"{program} --test", filters, NODE_OPTIONS + "|--tsconfig=", package, "--test")


RUNNERS: Final = {
    "vitest": Runner(
        "vitest run",
        _by_pattern("--testNamePattern"),
        r"-c=|-r=|--(?:config|root|dir|environment|mode|pool|workspace|testTimeout)="
        r"|--(?:globals|dom|no-file-parallelism)",
        "vitest",
        configs=_configs("vitest.config"),
        config_option="--root",
    ),
    "ng": Runner(
        "ng test --watch=false",
        _no_filters,
        r"-c=|--(?:configuration|karma-config|ts-config|browsers)=",
        "@angular/cli",
        "test",
        lambda path: [f"--include={path}"],
    ),
    "craco": _around_jest("craco", "@craco/craco"),
    "react-app-rewired": _around_jest("react-app-rewired", "react-app-rewired"),
    "react-scripts": _around_jest("react-scripts", "react-scripts"),
    "jest": Runner(
        "jest --runTestsByPath", _by_pattern("--testNamePattern"), _JEST_OPTIONS, "jest", configs=_JEST_CONFIGS
    ),
    "mocha": Runner(
        "mocha",
        _by_pattern("--grep"),
        rf"{NODE_OPTIONS}|-[unt]=|--(?:config|ui|file|timeout|node-option)=|--(?:exit|delay|no-config|no-package)",
        "mocha",
    ),
    "ava": Runner("ava", _ava_filters, r"--(?:config|node-arguments|timeout)=|-s|--serial", "ava", operand=_as_glob),
    "karma": Runner("karma start", _no_filters, r"--browsers=", "karma", "start", lambda path: []),
    "jasmine": Runner(
        "jasmine", _by_pattern("--filter"), r"--(?:config|require|helper|loader)=", "jasmine", operand=_as_glob
    ),
    "playwright": Runner(
        "playwright test",
        _by_pattern("--grep", ending=r"(?: @\S+)*$"),  # a test's tags follow its title
        r"-c=|--(?:config|tsconfig)=",
        "@playwright/test",
        "test",
        lambda path: [rf"(?:^|\/){_escaped(path)}$"],
        _configs("playwright.config"),
    ),
    "bun": Runner(
        "bun test",
        _by_pattern("--test-name-pattern"),
        r"--(?:preload|timeout|env-file|conditions)=",
        keyword="test",
        operand=lambda path: [f"./{path}"],
    ),
    "deno": Runner(
        "deno test",
        _deno_filters,
        r"-c=|--(?:config|import-map)=|-[AERWNSP]+|--(?:allow-[\w-]+|unstable[\w-]*|no-check|env-file|permission-set)",
        keyword="test",
    ),
    "tsx": _of_node("tsx", "tsx"),
    "node": _of_node("node", ""),
}
"""By the name of the program. If a package depends on several and starts none, the earlier one is taken."""
