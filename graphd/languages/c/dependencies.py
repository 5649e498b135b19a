"""The packages that CMake, vcpkg and Conan are asked for."""

import json
import re
from typing import Final

from graphd.facts.language import Dependencies, Files
from graphd.facts.requirements import ImportPath, Requirement, Requirements
from graphd.languages.c import manifests
from graphd.languages.paths import beside

_VCPKG: Final = "vcpkg.json"
_CONAN: Final = "conanfile.txt"
_HEADERS: Final = {
    "googletest": ("gtest", "gmock"),
    "gtest": ("gtest", "gmock"),
    "catch2": ("catch2", "catch"),
    "nlohmann_json": ("nlohmann",),
    "json": ("nlohmann", "json"),
    "abseil": ("absl",),
    "eigen3": ("eigen",),
    "protobuf": ("google",),
    "grpc": ("grpc", "grpcpp"),
    "threads": ("pthread",),
}
"""Where a package's headers are not named after it."""


def _normalised(name: str) -> str:
    return name.lower().replace("-", "_")


def _read(text: str, file_name: str) -> Requirements:
    listed: list[Requirement] = []
    rest: list[object] = []
    if file_name == _VCPKG:
        return _read_vcpkg(text)
    if file_name == _CONAN:
        section = ""
        for line in filter(None, (line.partition("#")[0].strip() for line in text.splitlines())):
            section = line.strip("[]") if line.startswith("[") else section
            if section.endswith("requires") and "/" in line:
                listed.append(Requirement(line.partition("/")[0], line.partition("/")[2], section))
            else:
                rest.append(line)
        return Requirements(listed, rest)
    for command, arguments in manifests.commands_in(text):
        if command in ("find_package", "fetchcontent_declare") and arguments and "$" not in arguments[0]:
            listed.append(Requirement(arguments[0], " ".join(arguments[1:]), command))
        else:
            rest.append([command, *arguments])
    return Requirements(listed, rest)


def _read_vcpkg(text: str) -> Requirements:
    try:
        rest = dict(json.loads(text))
        wanted = [{"name": own} if isinstance(own, str) else own for own in rest.pop("dependencies", ())]
        return Requirements([Requirement(str(own["name"]), json.dumps(own, sort_keys=True)) for own in wanted], rest)
    except (TypeError, KeyError) as error:
        raise ValueError("expected an object whose `dependencies` are names, or objects with a `name`") from error


def _import_paths(name: str) -> list[ImportPath]:
    name = _normalised(name)
    return [
        (own,) for own in _HEADERS.get(name) or dict.fromkeys((name, name.removeprefix("lib"), name.partition("_")[0]))
    ]


def _imported(files: Files, importer: str, specifier: str) -> list[ImportPath]:
    return [(_normalised(re.split(r"[/.]", specifier[1:])[0]),)]


DEPENDENCIES: Final = Dependencies(
    file_names=(manifests.CMAKE, _VCPKG, _CONAN),
    home=beside(manifests.CMAKE, _VCPKG, _CONAN),
    read=_read,
    import_paths=_import_paths,
    imported=_imported,
    normalised=_normalised,
    written=lambda path: rf'(?i)^\s*#\s*include\s*[<"]{re.escape(path[0])}[/.]|\b{re.escape(path[0])}::',
)
