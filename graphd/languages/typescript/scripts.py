"""How the scripts of a package start test runners."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, takewhile
from typing import Final, NamedTuple

from graphd.languages.typescript.runners import NODE_OPTIONS, RUNNERS

MAX_SCRIPT_CHARACTERS: Final = 2000

_NAMES_A_RUNNER: Final = re.compile("|".join(re.escape(name) for name in RUNNERS))
_ASSIGNMENT: Final = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_PROGRAM_FILE: Final = re.compile(r"node_modules/(?:.{0,300}/)?_?([\w-]+)(?:\.[cm]?js)?$")
_INHERITED: Final = re.compile(r"\$\{?NODE_OPTIONS(?::-)?\}?")
_NOT_A_PLAIN_RUN: Final = re.compile(r"watch|debug|inspect|cov|\bui\b|update|bench|snap", re.IGNORECASE)
_ENVIRONMENT_LOADERS: Final = ("dotenv", "env-cmd", "dotenvx")


class Invocation(NamedTuple):
    runner: str
    script: str = ""
    environment: tuple[tuple[str, str], ...] = ()
    wrapper: tuple[str, ...] = ()
    """A program with its arguments that loads an environment, and then starts the runner."""
    options: tuple[str, ...] = ()
    """Those that decide how tests are found and loaded."""
    paths: tuple[str, ...] = ()
    """The files, directories and globs that it runs."""

    @classmethod
    def from_notes(cls, row: Sequence[Sequence[str]]) -> "Invocation":
        runner, script, environment, *lists = row
        return cls(str(runner), str(script), tuple((each[0], each[1]) for each in environment), *map(tuple, lists))


def invocations(scripts: Mapping[str, object]) -> list[Invocation]:
    """The script `test` comes first, and those that watch, debug or measure come last."""
    found = [
        invocation
        for name, script in scripts.items()
        if isinstance(script, str) and len(script) <= MAX_SCRIPT_CHARACTERS and _NAMES_A_RUNNER.search(script)
        for words in takewhile(_stays_in_the_package, _simple_commands(script))
        if (invocation := _invocation(name, words))
    ]
    called = str(scripts.get("test", "")).split()
    return sorted(
        found,
        key=lambda each: (each.script != "test", bool(_NOT_A_PLAIN_RUN.search(each.script)), each.script not in called),
    )


def _simple_commands(script: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(
        re.sub(r"\$\(\w+ bin ([\w-]+)\)", r"node_modules/\1", script), posix=True, punctuation_chars="&|;<>"
    )
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:  # a quote that is not closed
        return
    for is_operator, group in groupby(words, lambda word: bool(word) and not word.strip("&|;<>")):
        if not is_operator:
            yield list(group)


def _stays_in_the_package(words: list[str]) -> bool:
    return words[0].lstrip("(") != "cd"


def _invocation(script: str, words: list[str]) -> Invocation | None:
    for place, word in enumerate(words):
        name = found[1] if (found := _PROGRAM_FILE.search(word)) else word.removeprefix("_")
        runner, before, after = RUNNERS.get(name), words[:place], words[place + 1 :]
        if runner is None or not _has_keyword(after, runner.keyword) or _is_an_argument(before):
            continue
        options, paths = _arguments([each for each in after if each != runner.keyword], runner.options)
        return Invocation(name, script, _environment(before), _wrapper(before), options, paths)
    return None


def _has_keyword(after: list[str], keyword: str) -> bool:
    """A subcommand comes first: `bun run test` starts a script, and no runner."""
    if not keyword or keyword.startswith("-"):
        return not keyword or keyword in after
    return next((word for word in after if not word.startswith("-")), None) == keyword


def _is_an_argument(before: list[str]) -> bool:
    """As in `--import tsx`, `eslint jest` and `npm run jest`."""
    last = before[-1] if before else ""
    return (
        last in ("--import", "--loader", "-r", "--require")
        or before[:2] == ["npm", "run"]
        or last in ("eslint", "rimraf")
    )


def _environment(before: list[str]) -> tuple[tuple[str, str], ...]:
    """The variables set ahead of the runner, with the options of a `node` that starts it."""
    assignments = filter(None, map(_ASSIGNMENT.fullmatch, before))
    variables = {found[1]: _INHERITED.sub("", found[2]).strip() for found in assignments}
    if "node" in before:
        options, _ = _arguments(before[before.index("node") + 1 :], NODE_OPTIONS)
        allowed = [option for option in options if not option.startswith("--env-file")]
        variables["NODE_OPTIONS"] = " ".join([variables.get("NODE_OPTIONS", ""), *allowed]).strip()
    # What the shell would expand is not known here.
    return tuple((name, value) for name, value in variables.items() if value and not re.search(r"[$`]", value))


def _wrapper(before: list[str]) -> tuple[str, ...]:
    start = next((place for place, word in enumerate(before) if word in _ENVIRONMENT_LOADERS), len(before))
    return tuple(before[start:]) if "node" not in before else ()


def _arguments(words: list[str], kept: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The options to keep, and the operands. `kept` is a `Runner.options`."""
    options, paths = [], []
    waiting = words[::-1]
    while waiting:
        word = waiting.pop()
        name, equals, value = word.partition("=")
        if not word.startswith("-"):
            paths.append(word.removeprefix("./"))
        elif re.fullmatch(kept, f"{name}=") and not re.fullmatch(kept, name):
            value = value if equals or not waiting else waiting.pop()
            if "$" not in value:
                options += [f"{name}={value}"] if name.startswith("--") else [name, value]
        elif re.fullmatch(kept, name):
            options.append(word)
    return tuple(options), tuple(paths)
