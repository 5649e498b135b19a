"""MSBuild's project files, and which code is compiled with which. Conditions are not evaluated, so all items count."""

import json
import posixpath
import re
from collections.abc import Sequence
from typing import Any, Final, NamedTuple
from xml.etree import ElementTree

from graphd.facts.language import Files
from graphd.languages.paths import is_within, joined, upwards

SUFFIX: Final = ".csproj"
SHARED: Final = ("Directory.Build.props", "Directory.Build.targets")
VERSIONS: Final = "Directory.Packages.props"
SDK_SETTINGS: Final = "global.json"

_OWN_DIRECTORY: Final = re.compile(r"^\$\(MSBuild(?:ThisFile|Project)Directory\)/?")
_IMPLICIT_USINGS: Final = ("System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http")
_HOSTING_USINGS: Final = (
    *(f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Hosting", "Logging")),
    *(f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing")),
    "System.Net.Http.Json",
)


class Project(NamedTuple):
    """A project file, with what it takes from the shared files above it."""

    path: str
    sdk: str
    properties: dict[str, str]
    references: list[str]
    """Paths from the root, or from anywhere where a property stands at their start."""
    linked: list[str]
    """The files and the directories from elsewhere that it compiles."""
    usings: list[str]
    static_usings: list[str]
    packages: list[str]

    @property
    def is_application(self) -> bool:
        has_a_program = self.properties.get("OutputType", "").lower() in ("exe", "winexe")
        return has_a_program or self.sdk.endswith((".Web", ".Worker", ".BlazorWebAssembly"))


def dialect(file_name: str) -> str | None:
    return "json" if file_name == SDK_SETTINGS else "xml" if file_name.endswith((SUFFIX, *SHARED)) else None


def parse(text: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(text.lstrip("\ufeff"))
    except ElementTree.ParseError as error:
        raise ValueError(f"not well-formed XML: {error}") from error


def read(text: str, dialect: str) -> dict[str, Any]:
    if dialect == "json":  # It may have comments, and other tools give files this name.
        return {"has_testing_platform": json.dumps("Microsoft.Testing.Platform") in text}
    root = parse(text)

    def included(tag: str, path: str = "", attribute: str = "Include") -> list[str]:
        lists = (item.get(attribute, "") for item in root.iterfind(f".//{{*}}{tag}{path}"))
        return [one.strip().replace("\\", "/") for listed in lists for one in listed.split(";") if one.strip()]

    properties = root.iterfind(".//{*}PropertyGroup/*")
    shared_projects = [path for path in included("Import", attribute="Project") if path.endswith(".projitems")]
    return {
        "sdk": root.get("Sdk", "").partition("/")[0],
        "properties": {element.tag.rpartition("}")[2]: (element.text or "").strip() for element in properties},
        "references": included("ProjectReference"),
        "linked": [
            *(path.partition("*")[0] for path in included("Compile") if path.startswith(("..", "$"))),
            *map(posixpath.dirname, shared_projects),
        ],
        "usings": [name for name in included("Using") if name not in included("Using", "[@Alias]")],
        "static_usings": included("Using", "[@Static]"),
        "packages": included("PackageReference"),
    }


def around(files: Files, path: str) -> Sequence[Project]:
    """The projects in the nearest directory above a file that has any. As a rule there is one."""
    return files.remember(_nearest, posixpath.dirname(path))


def _nearest(files: Files, directory: str) -> Sequence[Project]:
    found = (files.remember(_projects_in, above) for above in upwards(directory))
    return next(filter(None, found), ())


def _projects_in(files: Files, directory: str) -> Sequence[Project]:
    return [_project(files, path) for path in files.listing(directory) if path.endswith(SUFFIX)]


def _project(files: Files, path: str) -> Project:
    directory = posixpath.dirname(path)
    shared = [posixpath.join(above, name) for above in reversed(list(upwards(directory))) for name in SHARED]
    said = [(source, notes) for source in (*shared, path) if (notes := files.notes(source))]
    properties = {name: value for _, notes in said for name, value in notes["properties"].items()}

    def listed(key: str) -> list[str]:
        return [item for _, notes in said for item in notes[key]]

    def paths(key: str) -> list[str]:
        return [_located(directory, source, item) for source, notes in said for item in notes[key]]

    sdk, usings = said[-1][1]["sdk"] if said else "", listed("usings")
    if properties.get("ImplicitUsings", "").lower() in ("enable", "true"):
        usings += (*_IMPLICIT_USINGS, "System.Threading", "System.Threading.Tasks")
        usings += _HOSTING_USINGS if sdk != "Microsoft.NET.Sdk" else ()
    references, linked = paths("references"), paths("linked")
    return Project(path, sdk, properties, references, linked, usings, listed("static_usings"), listed("packages"))


def _located(directory: str, source: str, written: str) -> str:
    start = posixpath.dirname(source) if written.startswith("$(MSBuildThisFile") else directory
    path = _OWN_DIRECTORY.sub("", written)
    return "$" + path.rpartition(")")[2].lstrip("/") if "$(" in path else joined(start, path)


def compiles(files: Files, project: Project, path: str) -> bool:
    if any(own.path == project.path for own in around(files, path)):
        return True
    return any(link[1:] in path if link.startswith("$") else is_within(path, link) for link in project.linked)


def are_compiled_together(files: Files, one: str, other: str) -> bool:
    """Whether two files may be in one assembly. Those that lie in no project are taken to be."""
    ours, theirs = around(files, one), around(files, other)
    if ours == theirs:
        return True
    return any(compiles(files, own, other) for own in ours) or any(compiles(files, own, one) for own in theirs)


def distance(files: Files, user: str, path: str) -> int | None:
    """0 if code can use the types of a file as its own, 1 if as another assembly's, and None if it cannot."""
    if are_compiled_together(files, user, path):
        return 0
    if not (around(files, user) and around(files, path)):
        return 1
    referenced = files.remember(_referenced, posixpath.dirname(around(files, user)[0].path))
    return 1 if any(compiles(files, project, path) for project in referenced) else None


def _referenced(files: Files, directory: str) -> list[Project]:
    """At any remove."""
    found = list(files.remember(_projects_in, directory))
    for project in found:
        for reference in project.references:
            is_anywhere = reference.startswith("$")
            for path in files.manifests(posixpath.basename(reference.lstrip("$"))) if is_anywhere else [reference]:
                beside = files.remember(_projects_in, posixpath.dirname(path))
                found += [other for other in beside if other.path == path and other not in found]
    return found
