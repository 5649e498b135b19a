"""The packages that a package.json asks for."""

import json
import re
from typing import Final

from graphd.facts.language import Dependencies, Files
from graphd.facts.requirements import ImportPath, Requirement, Requirements
from graphd.languages.paths import beside
from graphd.languages.tables import table_at

_PACKAGE: Final = "package.json"
_SECTIONS: Final = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ALIAS: Final = re.compile(r"npm:(@?[^@]+)")


def _read(text: str, file_name: str) -> Requirements:
    document = json.loads(text)
    if not isinstance(document, dict):
        raise ValueError("the top level must be an object")
    listed = [
        _requirement(name, str(wanted), section)
        for section in _SECTIONS
        for name, wanted in table_at(document, section).items()
    ]
    return Requirements(listed, {key: value for key, value in document.items() if key not in _SECTIONS})


def _requirement(name: str, wanted: str, section: str) -> Requirement:
    alias = _ALIAS.match(wanted)
    is_own_copy = section != "peerDependencies" and wanted not in ("", "*")
    return Requirement(name, wanted, section, alias[1] if alias else "", is_own_copy)


def _import_paths(name: str) -> list[ImportPath]:
    if name.startswith("@types/"):  # `@types/a__b` describes `@a/b`
        described = name.removeprefix("@types/")
        name = "@" + described.replace("__", "/") if "__" in described else described
    return [tuple(name.split("/"))]


def _imported(files: Files, importer: str, specifier: str) -> list[ImportPath]:
    return [tuple(specifier.split("/"))]


DEPENDENCIES: Final = Dependencies(
    file_names=(_PACKAGE,), home=beside(_PACKAGE), read=_read, import_paths=_import_paths, imported=_imported
)
