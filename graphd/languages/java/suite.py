"""Tests, as JUnit knows them and as Maven and Gradle run them."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Final, NamedTuple

from graphd.facts.language import Declared, Files, NoCommand, TestCase
from graphd.languages.java import builds, layout
from graphd.languages.paths import joined, nearest, relative, upwards
from graphd.languages.shell import grouped_commands, shell_line

_TEST_FILE: Final = re.compile(r"(?:^|/)(?:Test[^/]*|[^/]*(?:Tests?|TestCase|IT))\.(?:java|kt)$")
_SOURCE_SET: Final = re.compile(r"^(?:(?P<project>.*)/)?src/(?P<name>\w+)/")
_SPECIAL_TO_SUREFIRE: Final = re.compile(r"[,+!%]")
_FAILSAFE_INCLUDES: Final = ("IT*", "*IT", "*ITCase")
_NO_UNIT_TEST_IS_FINE: Final = "-Dsurefire.failIfNoSpecifiedTests=false"


class _Run(NamedTuple):
    """What the tests of one command share."""

    directory: str
    start: tuple[str, ...]
    maven_property: str = ""
    """The one that takes the tests' names. Gradle has none."""


def runs_tests_from(path: str) -> bool:
    return layout.is_in_test_directory(path) or ("src/main/" not in path and _TEST_FILE.search(path) is not None)


def test_name(files: Files, test: Declared) -> str:
    classes, package = test.dotted_name.split("."), layout.notes(files, test.path).package
    method = "" if test.kind == "class" else f"#{classes.pop()}"
    return f"{package}{'.' if package else ''}{'$'.join(classes)}{method}"


def commands(files: Files, tests: Sequence[TestCase]) -> list[str | NoCommand]:
    """One command for each module and source set."""

    def line(run: _Run, own: list[TestCase]) -> str:
        patterns = list(dict.fromkeys(_pattern(files, test) for test in own))
        if run.maven_property:
            # A name in Kotlin's backticks may hold the signs that join or negate Surefire's patterns.
            filters = [f"-D{run.maven_property}={','.join(_SPECIAL_TO_SUREFIRE.sub('?', one) for one in patterns)}"]
        else:
            filters = [word for pattern in patterns for word in ("--tests", pattern.replace("#", "."))]
        return shell_line([*run.start, *filters], run.directory)

    return grouped_commands(tests, lambda test: _run(files, test.symbol.path), line)


def _run(files: Files, path: str) -> _Run | str:
    build = builds.around(files, posixpath.dirname(path))
    if build is not None and build.path.endswith(builds.POM):
        return _maven(files, build, path)
    if build is None:
        return "the runner is unknown: no build file of Maven or Gradle lies above it"
    settings = nearest(files, build.directory, *builds.GRADLE_SETTINGS)
    return _gradle(files, builds.at(files, settings or build.path), build, path)


def _pattern(files: Files, test: TestCase) -> str:
    return test.run + "[*]" if layout.notes(files, test.symbol.path).repeats_tests else test.run


def _maven(files: Files, module: builds.Build, path: str) -> _Run:
    """The command runs from the topmost project that lists the module, directly or through others."""
    chain, profiles = [module], []
    for directory in list(upwards(module.directory))[1:]:
        if files.exists(pom := posixpath.join(directory, builds.POM)):
            above = builds.at(files, pom)
            listed = {**above.testing.get("profile_modules", {}), **dict.fromkeys(above.modules, "")}
            by_directory = {joined(directory, name.removesuffix(builds.POM)): each for name, each in listed.items()}
            if (profile := by_directory.get(chain[-1].directory)) is not None:
                chain.append(above)
                profiles.append(profile)
    top, failsafe_profile = chain[-1], _failsafe_profile(chain, path)
    directory, launcher = _launcher(files, top.directory, "mvnw", "mvn")
    command = [launcher]
    if top.directory != directory:
        command += ["-f", f"./{relative(top.path, directory)}"]
    if wanted := ",".join(filter(None, [*profiles, failsafe_profile])):
        command.append(f"-P{wanted}")
    if top != module:  # The modules that it needs are built too, and have no such tests.
        command += ["-pl", f"./{relative(module.directory, top.directory)}", "-am"]
    if failsafe_profile is None:
        return _Run(directory, (*command, *([_NO_UNIT_TEST_IS_FINE] if top != module else []), "test"), "test")
    if top != module:  # The property's name differs between versions.
        command += ["-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false"]
    return _Run(directory, (*command, "-Dtest=NoUnitTests", _NO_UNIT_TEST_IS_FINE, "verify"), "it.test")


def _failsafe_profile(chain: list[builds.Build], path: str) -> str | None:
    """The profile under which Failsafe runs a file, which is empty for the main build. None if Surefire must."""
    if any(build.testing.get("has_failsafe_goal") for build in chain):
        for build in chain:
            for profile, includes in build.testing.get("failsafe", {}).items():
                patterns = (each.removeprefix("**/").removesuffix(".java") for each in includes or _FAILSAFE_INCLUDES)
                if any(fnmatchcase(f"/{posixpath.splitext(path)[0]}", f"*/{pattern}") for pattern in patterns):
                    return str(profile)
    return None


def _gradle(files: Files, top: builds.Build, module: builds.Build, path: str) -> _Run | str:
    project, source_set = module.directory, "test"
    if found := _SOURCE_SET.match(path):
        # A project needs no build file of its own, when the top one configures it.
        project, source_set = max(project, found["project"] or "", key=len), found["name"]
    task = _gradle_task(files, top, module, source_set)
    if task is None:
        return f"the Gradle task that runs the source set {source_set} is unknown"
    directory, launcher = _launcher(files, top.directory, "gradlew", "gradle")
    project_path = relative(project, top.directory).replace("/", ":")
    # A task without a path also runs in the projects below, where no test would match.
    if not project_path or project_path in top.testing.get("projects", ()):
        project, task = top.directory, f":{project_path}:{task}" if project_path else f":{task}"
    inside = relative(project, directory)
    return _Run(directory, (launcher, *(["-p", f"./{inside}"] if inside else []), task))


def _gradle_task(files: Files, top: builds.Build, module: builds.Build, source_set: str) -> str | None:
    if module.testing.get("is_android"):  # Its `test` takes no filter, and the other source sets need a device.
        return "testDebugUnitTest" if source_set == "test" and not module.testing["has_flavors"] else None
    if source_set == "test":
        return source_set
    if source_set == "commonTest":  # Kotlin runs these once for each platform.
        return "jvmTest"
    shared = nearest(files, top.directory, *builds.GRADLE_BUILDS) or module.path
    tasks: dict[str, str] = builds.at(files, shared).testing.get("tasks", {}) | module.testing.get("tasks", {})
    # A plugin of the project's own may declare it, and the custom is to give both one name.
    return tasks.get(source_set, source_set if source_set.endswith("Test") else None)


def _launcher(files: Files, project: str, wrapper: str, installed: str) -> tuple[str, str]:
    """The directory to run in, and the program. A wrapper may look for its settings from the working directory."""
    path = nearest(files, project, wrapper)
    return ("", installed) if path is None else (posixpath.dirname(path), f"./{wrapper}")
