"""What a composer.json says."""

import json
import posixpath
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple

from graphd.facts.language import PRESENCE, Files
from graphd.languages.paths import joined, nearest

MANIFEST: Final = "composer.json"
DIALECTS: Final = {MANIFEST: "composer", "artisan": PRESENCE}


class Package(NamedTuple):
    directory: str = ""
    is_library: bool = False
    prefixes: Sequence[Sequence[str]] = ()
    """Pairs of a namespace and the folder that PSR-4 maps it to, those for tests too."""
    published: Sequence[str] = ()
    """The folders and files that its users load."""
    required: Sequence[str] = ()
    binaries: str = "vendor/bin"


def parsed(text: str) -> dict[str, Any]:
    data = json.loads(text)
    if not isinstance(data, dict):
        raise ValueError("it is not a JSON object")
    return data


def table(data: Mapping[str, Any], key: str) -> dict[str, Any]:
    """PHP writes an empty object as `[]`."""
    found = data.get(key) or {}
    if not isinstance(found, dict):
        raise ValueError(f"`{key}` is not an object")
    return found


def read(text: str, dialect: str) -> list[Any]:
    data = parsed(text)
    autoload, config = table(data, "autoload"), table(data, "config")
    prefixes, published = _prefixes(autoload), [*_listed(autoload.get("classmap")), *_listed(autoload.get("files"))]
    published += [folder for _, folder in prefixes]
    return [
        "name" in data and data.get("type") != "project",
        prefixes + _prefixes(table(data, "autoload-dev")),
        published,
        sorted({*table(data, "require"), *table(data, "require-dev")}),
        str(config.get("bin-dir") or f"{config.get('vendor-dir') or 'vendor'}/bin"),
    ]


def _prefixes(autoload: Mapping[str, Any]) -> list[list[str]]:
    found = []
    for standard in ("psr-4", "psr-0"):
        for prefix, folders in table(autoload, standard).items():
            below = prefix.replace("\\", "/") if standard == "psr-0" and "\\" in prefix else ""
            found += [[prefix.strip("\\"), joined(folder, below)] for folder in _listed(folders)]
    return found


def _listed(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def at(files: Files, path: str) -> Package:
    return Package(posixpath.dirname(path), *(files.notes(path) or ()))


def around(files: Files, directory: str) -> Package | None:
    path = nearest(files, directory, MANIFEST)
    return None if path is None else at(files, path)
