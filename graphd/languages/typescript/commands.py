"""The commands that run tests: which runner a file is for, and how its package starts that runner."""

import posixpath
import re
import textwrap
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any, Final, NamedTuple

from graphd.facts.language import Files, NoCommand, TestCase
from graphd.languages.paths import is_within, joined, relative, upwards
from graphd.languages.shell import grouped_commands, shell_line
from graphd.languages.typescript import globs, manifests, suite
from graphd.languages.typescript.runners import RUNNERS
from graphd.languages.typescript.scripts import Invocation

_CYPRESS_FILE: Final = re.compile(r"\.cy\.\w+$|(?:^|/)cypress/")
_TRANSFORMER: Final = re.compile(r"babel|ts-jest|swc|esbuild|sucrase|^next$|jest-(?:expo|preset)|^react-native$")
_OTHER_RUNNER: Final = re.compile(
    r"(?<![\w:./-])(?:tape?|uvu|qunit|ember|lab|borp|poku|wtr|web-test-runner|wdio|nightwatch|testcafe|cucumber-js"
    r"|hardhat|aegir|vue-cli-service|stencil|vscode-test)(?![\w:./-])"
)
"""Where a script starts one of these, a known runner among the dependencies or in a package above proves nothing."""
_SPECIAL_SCRIPT: Final = re.compile(r"e2e|integration|acceptance|smoke|browser|storybook|types|perf")
_MAX_QUOTED_CHARACTERS: Final = 120
_ESM: Final = "--experimental-vm-modules"
_SAME_API: Final = {
    "jest": ("craco", "react-app-rewired", "react-scripts", "jest"),
    "vitest": ("vitest", "ng"),
    "node": ("node", "tsx", "deno"),
}
"""For a runner that a file imports, the programs that can run the file."""


class _Fit(IntEnum):
    """How surely a script is the one for a file, where a package has several."""

    LISTS_OTHERS = 0
    OPEN = 1
    NAMED_ALIKE = 2
    LISTS_IT = 3


class _Run(NamedTuple):
    """What the tests of one command share."""

    home: str
    invocation: Invocation


def commands(files: Files, tests: Sequence[TestCase]) -> list[str | NoCommand]:
    def line(run: _Run, own: list[TestCase]) -> str:
        invocation, runner = run.invocation, RUNNERS[run.invocation.runner]
        paths = dict.fromkeys(relative(test.symbol.path, run.home) for test in own)
        words = [
            *(_launcher(files, run.home, runner.package) if runner.package or invocation.wrapper else ()),
            *invocation.wrapper,
            *runner.start.split(),
            *invocation.options,
            *runner.filters([suite.titles(test.symbol) for test in own]),
            *(word for path in paths for word in runner.operand(path)),
        ]
        return shell_line(words, run.home, invocation.environment)

    return grouped_commands(tests, lambda test: files.remember(_run, test.symbol.path), line)


def _run(files: Files, path: str) -> _Run | str:
    imported = (files.notes(path) or {}).get("runner")
    if imported is None and _CYPRESS_FILE.search(path):
        return "it is a test of Cypress, whose command graphd does not know"
    is_for_playwright = _is_for_playwright(files, path)
    if imported is None and is_for_playwright:
        imported = "playwright"
    wanted = tuple(RUNNERS) if imported is None else _SAME_API.get(imported, (imported,))
    packages = list(manifests.packages_above(files, posixpath.dirname(path)))
    found = sorted(_candidates(files, path, wanted), key=lambda run: _is_for_other_tests(run, path))
    if imported is None:
        if nearest := next(((home, package) for home, package in packages if package.get("test_script")), None):
            home, package = nearest
            is_its_own = any(run.home == home and run.invocation.script == "test" for run in found)
            if _OTHER_RUNNER.search(package["test_script"]) and not is_its_own:
                return _unknown(home, package)
        # Playwright's settings have not claimed it, so another runner comes first.
        others = [run for run in found if run.invocation.runner != "playwright"]
        found = others if others or is_for_playwright is False else found
    if found:
        return _completed(files, found[0], path)
    if imported is not None:
        return _completed(files, _Run(packages[0][0] if packages else "", Invocation(imported)), path)
    for home, package in packages:
        if package.get("test_script"):
            return _unknown(home, package)
    return "the runner is unknown: the file imports none, and no package.json above it names one"


def _unknown(home: str, package: dict[str, Any]) -> str:
    script = textwrap.shorten(package["test_script"], _MAX_QUOTED_CHARACTERS)
    return f"the runner is unknown: the script `test` of {joined(home, manifests.PACKAGE)} is `{script}`"


def _is_for_other_tests(run: _Run, path: str) -> bool:
    """As `test:e2e` is, for a file that nothing ties to it."""
    is_special = _SPECIAL_SCRIPT.search(run.invocation.script) is not None and run.invocation.runner != "playwright"
    return is_special and _fit(run.invocation, relative(path, run.home)) <= _Fit.OPEN


def _candidates(files: Files, path: str, wanted: Sequence[str]) -> Iterator[_Run]:
    """Scripts and settings, nearest first, and then mere dependencies."""
    packages = dict(manifests.packages_above(files, posixpath.dirname(path)))
    for directory in upwards(posixpath.dirname(path)):
        scripted = map(Invocation.from_notes, packages.get(directory, {}).get("invocations", ()))
        fits = {each: _fit(each, relative(path, directory)) for each in scripted if each.runner in wanted}
        yield from (_Run(directory, each) for each in sorted(fits, key=lambda each: -fits[each]))
        for name in wanted:
            for config in RUNNERS[name].configs:
                if files.exists(joined(directory, config)):
                    yield _configured(name, joined(directory, config), packages)
        if "jest" in wanted and packages.get(directory, {}).get("configures_jest"):
            yield _Run(directory, Invocation("jest"))
        if "deno" in wanted and packages.get(directory, {}).get("is_deno"):
            yield _Run(directory, Invocation("deno"))
    for home, package in packages.items():
        names = (name for name in wanted if RUNNERS[name].package in package["dependencies"])
        # Many packages have tsx for other work, so it counts only for a file that imports Node's runner.
        yield from (_Run(home, Invocation(name)) for name in names if name != "tsx" or wanted == _SAME_API["node"])


def _configured(runner: str, config: str, packages: dict[str, Any]) -> _Run:
    """Settings with no package.json beside them, as Nx has, are named from the package above."""
    directory = posixpath.dirname(config)
    home = next((home for home in packages if is_within(directory, home)), directory)
    if home == directory:
        return _Run(home, Invocation(runner))
    option = RUNNERS[runner].config_option
    value = relative(directory if option == "--root" else config, home)
    return _Run(home, Invocation(runner, options=(f"{option}={value}",)))


def _fit(invocation: Invocation, path: str) -> _Fit:
    if any(_covers(pattern, path) for pattern in invocation.paths):
        return _Fit.LISTS_IT
    configs = [option.rpartition("=")[2] for option in invocation.options if re.search(r"\.\w+$", option)]
    kinds = set(re.findall(r"[a-z0-9]+", " ".join([invocation.script, *map(posixpath.basename, configs)]).lower()))
    kinds -= {"test", "tests", "spec", "config", "js", "ts", "json", "mjs", "cjs", "mts", invocation.runner}
    if not kinds.isdisjoint(re.findall(r"[a-z0-9]+", path.lower())):
        return _Fit.NAMED_ALIKE
    return _Fit.LISTS_OTHERS if any(re.search(r"[/*]", pattern) for pattern in invocation.paths) else _Fit.OPEN


def _covers(pattern: str, path: str) -> bool:
    try:
        return bool(pattern) and (is_within(path, pattern.rstrip("/")) or globs.matches(path, pattern))
    except ValueError:  # the word was no glob
        return False


def _is_for_playwright(files: Files, path: str) -> bool | None:
    """Its tests often import `test` from fixtures of their own. None if no settings of it say where they are."""
    for directory in upwards(posixpath.dirname(path)):
        for config in RUNNERS["playwright"].configs:
            if test_directory := (files.notes(joined(directory, config)) or {}).get("test_directory"):
                own = joined(directory, test_directory)
                return None if own == directory else is_within(path, own)
    return None


def _completed(files: Files, run: _Run, path: str) -> _Run:
    """Add what the runner needs although no script says it, and drop what only told scripts apart."""
    invocation = run.invocation._replace(script="", paths=())
    packages = [package for _, package in manifests.packages_above(files, posixpath.dirname(path))]
    dependencies = {name for package in packages for name in package["dependencies"]}
    if invocation.runner == "jest" and not any(map(_TRANSFORMER.search, dependencies)):
        variables = dict(invocation.environment)
        is_module = path.endswith(".mjs") or (packages and packages[0].get("is_module") and not path.endswith(".cjs"))
        if is_module and _ESM not in (given := variables.get("NODE_OPTIONS", "")):
            variables["NODE_OPTIONS"] = f"{given} {_ESM}".strip()
        invocation = invocation._replace(environment=tuple(variables.items()))
    elif invocation.runner == "karma":
        configs = [each for each in run.invocation.paths if re.search(r"\.[cm]?[jt]s$", each)]
        invocation = invocation._replace(options=(*configs[:1], *invocation.options, "--single-run"))
    elif invocation.runner == "ng":
        options = [*_angular_project(files, run.home, path), *invocation.options]
        if "karma-chrome-launcher" in dependencies and not any(each.startswith("--browsers") for each in options):
            options.append("--browsers=ChromeHeadless")
        invocation = invocation._replace(options=tuple(options))
    return _Run(run.home, invocation)


def _angular_project(files: Files, home: str, path: str) -> list[str]:
    roots: dict[str, str] = (files.notes(joined(home, manifests.ANGULAR)) or {}).get("projects", {})
    around = [name for name, root in roots.items() if is_within(path, joined(home, root))]
    return [f"--project={max(around, key=lambda name: len(roots[name]))}"] if around and len(roots) > 1 else []


def _launcher(files: Files, home: str, needed: str) -> list[str]:
    """npx finds the programs that npm, pnpm, bun and old Yarn install. Newer Yarn may leave no node_modules."""
    packages = [package for _, package in manifests.packages_above(files, home)]
    if not any(re.match(r"yarn@(?!1\.)", package.get("manager", "")) for package in packages):
        return ["npx"]
    return ["yarn", "run", *([] if needed in packages[0]["dependencies"] else ["--top-level"])]
