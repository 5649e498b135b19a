"""Tests, as JUnit knows them and as Maven and Gradle run them."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import Final

from graphd.facts.language import Declared, Files, TestCase
from graphd.languages.java import builds, layout
from graphd.languages.paths import joined, nearest, relative

_TEST_FILE: Final = re.compile(r"(?:^|/)(?:Test[^/]*|[^/]*(?:Tests?|TestCase|IT))\.java$")
_SOURCE_SET: Final = re.compile(r"^(?:(?P<project>.*)/)?src/(?P<name>\w+)/")


def runs_tests_from(path: str) -> bool:
    return layout.is_in_test_directory(path) or ("src/main/" not in path and _TEST_FILE.search(path) is not None)


def test_name(files: Files, test: Declared) -> str:
    *classes, method = test.dotted_name.split(".")
    package = layout.notes(files, test.path).package
    return f"{package}{'.' if package else ''}{'$'.join(classes)}#{method}"


def commands(files: Files, tests: Sequence[TestCase]) -> list[str]:
    """One command for each module and source set."""
    groups: dict[tuple[str, ...], list[TestCase]] = {}
    for test in tests:
        build = builds.around(files, posixpath.dirname(test.symbol.path))
        if build is None:
            start: list[str] = []
        elif build.path.endswith(builds.POM):
            start = _maven(files, build)
        else:
            start = _gradle(files, build, test.symbol.path)
        groups.setdefault(tuple(start), []).append(test)
    return [shlex.join(_with_filters(files, start, members)) for start, members in groups.items()]


def _with_filters(files: Files, start: tuple[str, ...], tests: list[TestCase]) -> list[str]:
    """Add the tests to the start of a command, which is empty where there is no build file."""
    if not start:
        selectors = [f"--select-method={test.run}" for test in tests]
        return ["java", "org.junit.platform.console.ConsoleLauncher", *selectors]
    patterns = list(dict.fromkeys(_pattern(files, test) for test in tests))
    if start[0].endswith(("mvn", "mvnw")):
        return [*start, "-Dtest=" + ",".join(patterns)]
    return [*start, *(word for pattern in patterns for word in ("--tests", pattern.replace("#", ".")))]


def _pattern(files: Files, test: TestCase) -> str:
    return test.run + "[*]" if layout.notes(files, test.symbol.path).repeats_tests else test.run


def _maven(files: Files, module: builds.Build) -> list[str]:
    """The command runs from the topmost project that lists the module, directly or through others."""
    top = module
    while top.directory and (above := nearest(files, posixpath.dirname(top.directory), builds.POM)):
        parent = builds.at(files, above)
        if top.directory not in (joined(parent.directory, listed) for listed in parent.modules):
            break
        top = parent
    command = [_launcher(files, top.directory, "mvnw", "mvn"), *(["-f", f"./{top.path}"] if top.directory else [])]
    if top != module:  # The modules that it needs are built too, and have no such tests.
        within = relative(module.directory, top.directory)
        command += ["-pl", f"./{within}", "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]
    return [*command, "test"]


def _gradle(files: Files, module: builds.Build, path: str) -> list[str]:
    top = posixpath.dirname(nearest(files, module.directory, *builds.GRADLE_SETTINGS) or module.path)
    project, task = module.directory, "test"
    if source_set := _SOURCE_SET.match(path):
        # A project needs no build file of its own, when the top one configures it.
        project = max(project, source_set["project"] or "", key=len)
        if source_set["name"].endswith("Test"):
            task = source_set["name"]
    command = [_launcher(files, top, "gradlew", "gradle"), *(["-p", f"./{project}"] if project else [])]
    return [*command, f":{task}" if project == top else task]


def _launcher(files: Files, directory: str, wrapper: str, installed: str) -> str:
    path = posixpath.join(directory, wrapper)
    return f"./{path}" if files.exists(path) else installed
