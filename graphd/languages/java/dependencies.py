"""The artifacts that Maven's and Gradle's build files ask for. Each is named `group:artifact`."""

import re
from typing import Final
from xml.etree import ElementTree

from graphd.facts.language import Dependencies, Files
from graphd.facts.requirements import ImportPath, Requirement, Requirements
from graphd.languages.java import layout
from graphd.languages.java.builds import GRADLE_BUILDS, POM
from graphd.languages.java.names import MARKS
from graphd.languages.paths import beside

_PROPERTY: Final = re.compile(r"\$\{([^${}]++)\}")
_GRADLE_DEPENDENCY: Final = re.compile(
    r"""^[ \t]*(?P<section>\w+)[ \t(]+(?:(?:platform|enforcedPlatform)\()?"""
    r"""(?:["'](?P<name>[\w.-]+:[\w.-]+)(?::(?P<version>[^"'\n]*))?["']"""
    r"""|group ?[:=] ?["'](?P<group>[\w.-]+)["'], *name ?[:=] ?["'](?P<artifact>[\w.-]+)["']"""
    r"""(?:, *version ?[:=] ?["'](?P<named_version>[^"'\n]*)["'])?)\)*""",
    re.MULTILINE,
)
_PACKAGES: Final = {
    "com.fasterxml.jackson.core": "com.fasterxml.jackson",
    "com.google.code.gson": "com.google.gson",
    "com.google.guava": "com.google.common",
    "com.h2database": "org.h2",
    "com.squareup.okhttp3": "okhttp3",
    "com.squareup.okio": "okio",
    "com.squareup.retrofit2": "retrofit2",
    "commons-codec": "org.apache.commons.codec",
    "commons-io": "org.apache.commons.io",
    "io.insert-koin": "org.koin",
    "joda-time": "org.joda.time",
    "junit": "org.junit junit",
    "org.apache.httpcomponents": "org.apache.http",
    "org.projectlombok": "lombok",
    "org.springframework.boot": "org.springframework",
}
"""For the well-known groups whose classes lie in other packages."""


def _read(text: str, file_name: str) -> Requirements:
    return _read_pom(text) if file_name == POM else _read_gradle(text)


def _requirement(name: str, wanted: str, section: str, has_version: bool) -> Requirement:
    return Requirement(name, wanted, section, other_name=name.partition(":")[2], is_own_copy=has_version)


def _read_gradle(text: str) -> Requirements:
    listed = []
    for match in _GRADLE_DEPENDENCY.finditer(text):
        name = match["name"] or f"{match['group']}:{match['artifact']}"
        version = match["version"] or match["named_version"] or ""
        listed.append(_requirement(name, version, match["section"], bool(version)))
    return Requirements(listed, _GRADLE_DEPENDENCY.sub("", text).split())


def _read_pom(text: str) -> Requirements:
    try:
        project = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"not well-formed XML: {error}") from error
    properties = {_tag(element): element for element in project.iterfind("{*}properties/*")}
    values = {name: (element.text or "").strip() for name, element in properties.items()}

    def said_by(element: ElementTree.Element | None) -> str:
        written = "" if element is None else (element.text or "").strip()
        return _PROPERTY.sub(lambda match: values.get(match[1], match[0]), written)

    listed: list[Requirement] = []
    explained: set[ElementTree.Element] = set()
    for section, path in (("dependencies", "{*}dependencies"), ("managed", "{*}dependencyManagement/{*}dependencies")):
        for dependency in project.iterfind(path + "/{*}dependency"):
            group, artifact = dependency.find("{*}groupId"), dependency.find("{*}artifactId")
            settings = [said_by(element) for element in dependency.iter() if element not in (group, artifact)]
            name, has_version = f"{said_by(group)}:{said_by(artifact)}", dependency.find("{*}version") is not None
            listed.append(_requirement(name, " ".join(filter(None, settings)), section, has_version))
            explained.update(dependency.iter())
            if project.findtext("{*}packaging") != "pom":  # A parent's properties may serve its children too.
                used = _PROPERTY.findall("".join(dependency.itertext()))
                explained.update(properties[key] for key in used if key in properties)
    rest = [(element.tag, element.attrib, said_by(element)) for element in project.iter() if element not in explained]
    return Requirements(listed, rest)


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _import_paths(name: str) -> list[ImportPath]:
    group, _, artifact = name.partition(":")
    if group == "org.apache.commons":  # Its artifacts have nothing to do with one another.
        return [(*group.split("."), artifact.removeprefix("commons-").partition("-")[0])]
    if group == "org.jetbrains.kotlinx":
        return [("kotlinx", artifact.removeprefix("kotlinx-").partition("-")[0])]
    return [tuple(package.split(".")) for package in _PACKAGES.get(group, group.replace("-", "")).split()]


def _imported(files: Files, importer: str, specifier: str) -> list[ImportPath]:
    package = specifier.lstrip(MARKS)
    return [] if package == layout.notes(files, importer).package else [tuple(package.split("."))]


DEPENDENCIES: Final = Dependencies(
    file_names=(POM, *GRADLE_BUILDS),
    home=beside(POM, *GRADLE_BUILDS),
    read=_read,
    import_paths=_import_paths,
    imported=_imported,
    has_top_level_code=False,
)
