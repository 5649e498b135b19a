"""What Maven's and Gradle's build files say of a module."""

import posixpath
import re
from typing import Any, Final, NamedTuple
from xml.etree import ElementTree

from graphd.facts.language import Files
from graphd.languages.java import testing
from graphd.languages.paths import nearest

POM: Final = "pom.xml"
GRADLE_BUILDS: Final = ("build.gradle", "build.gradle.kts")
GRADLE_SETTINGS: Final = ("settings.gradle", "settings.gradle.kts")
DIALECTS: Final = {
    POM: "maven",
    **dict.fromkeys(GRADLE_BUILDS + GRADLE_SETTINGS, "gradle"),
    **dict.fromkeys(("mvnw", "gradlew"), "wrapper"),
}

_APPLICATION_PLUGINS: Final = frozenset({"spring-boot-maven-plugin", "quarkus-maven-plugin"})
_GRADLE_APPLICATION: Final = re.compile(
    r"""["'](?:application|war|org\.springframework\.boot|com\.android\.application)["']|^[ \t]*application\b""",
    re.MULTILINE,
)
_GRADLE_PROJECT: Final = re.compile(r"""project\([^"'()]{0,20}["']([\w:.-]+)["']""")

Notes = tuple[str, list[str], list[str], bool, dict[str, Any]]
"""The fields of `Build` after its path, as plain data."""


class Build(NamedTuple):
    path: str
    name: str
    requires: list[str]
    modules: list[str]
    is_application: bool
    testing: dict[str, Any]
    """What the module `testing` keeps of it."""

    @property
    def directory(self) -> str:
        return posixpath.dirname(self.path)


def read(text: str, dialect: str) -> Notes | None:
    if dialect == "maven":
        return _read_pom(text)
    if dialect == "wrapper":
        return None
    requires = [path.rpartition(":")[2] for path in _GRADLE_PROJECT.findall(text)]
    return "", requires, [], _GRADLE_APPLICATION.search(text) is not None, testing.of_gradle(text)


def _read_pom(text: str) -> Notes:
    try:
        project = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"not well-formed XML: {error}") from error

    def texts(*path: str) -> list[str]:
        return [(found.text or "").strip() for found in project.iterfind("/".join("{*}" + tag for tag in path))]

    plugins = texts("build", "plugins", "plugin", "artifactId")
    is_application = texts("packaging") in (["war"], ["ear"]) or not _APPLICATION_PLUGINS.isdisjoint(plugins)
    is_application |= project.find(".//{*}manifest/{*}mainClass") is not None
    requires = texts("dependencies", "dependency", "artifactId")
    return "".join(texts("artifactId")), requires, texts("modules", "module"), is_application, testing.of_pom(project)


def at(files: Files, path: str) -> Build:
    name, *rest = files.notes(path) or ("", [], [], False, {})
    return Build(path, name or posixpath.basename(posixpath.dirname(path)), *rest)


def around(files: Files, directory: str) -> Build | None:
    """The module that a directory belongs to."""
    path = files.remember(nearest, directory, POM, *GRADLE_BUILDS)
    return None if path is None else at(files, path)
