"""The exports and the components that an application's code may use without an import, and under which names."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Final, NamedTuple

from graphd.facts.definitions import LOCAL
from graphd.facts.language import Files
from graphd.languages.declared import top_level
from graphd.languages.paths import is_within, joined, relative
from graphd.languages.typescript import apps, globs, manifests
from graphd.languages.typescript.apps import App
from graphd.languages.typescript.component_names import capitalised, tag_of_file
from graphd.languages.typescript.conventions import SUFFIXES, without_extension

_CASE_BOUNDARY: Final = re.compile(r"[-_/.]|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_MODE: Final = re.compile(r"(?:\.(?:client|server))?(?:\.global|\.island)*$")
_GROUP: Final = re.compile(r"(?:^|/)\([^/]*\)(?=/|$)")
_IS_NO_MODULE: Final = re.compile(r"\.(?:test|spec|stories)\.\w+$")
_LAZY: Final = "Lazy"


class Export(NamedTuple):
    path: str
    name: str


class Exports(NamedTuple):
    by_name: dict[str, Export]
    passing_on: list[str]
    """The files that have an `export *`, and so may give any other name."""


class _Folder(NamedTuple):
    path: str
    prefix: str = ""
    names_subfolders: bool = True


def is_on_the_server(app: App, path: str) -> bool:
    return app.is_nuxt and is_within(path, joined(app.root, "server"))


def exports(files: Files, app: App, for_the_server: bool) -> Exports:
    found = Exports({}, [])
    for layer in reversed(apps.layers(files, app)):
        for path in (path for place in _import_places(files, layer, for_the_server) for path in _scanned(files, place)):
            for definition in top_level(files, path):
                if definition.kind == "wildcard":
                    found.passing_on.append(path)
                elif not definition.flags & LOCAL and definition.name:
                    name = name_of_default(path) if definition.name == "default" else definition.name
                    found.by_name[name] = Export(path, definition.name)
    return found


def _import_places(files: Files, app: App, for_the_server: bool) -> list[str]:
    """Folders, files and globs."""
    settings = app.settings(files)
    if not app.is_nuxt:
        return [app.path_of(written, app.root) for written in settings.get("imports", ())]
    shared = [joined(app.root, "shared", folder) for folder in ("utils", "types")]
    if for_the_server:
        listed = [app.path_of(written, app.root) for written in settings.get("server_imports", ())]
        return [*shared, joined(app.root, "server/utils/**"), *listed]
    packages = manifests.packages_above(files, app.root)
    stores = ["stores"] if any("@pinia/nuxt" in package["dependencies"] for _, package in packages) else []
    own = ("composables", "utils", *stores, *settings.get("imports", ()))
    return [*shared, *(app.path_of(written, app.source) for written in own)]


def _scanned(files: Files, place: str) -> list[str]:
    fixed = re.split(r"[*{]", place)[0]
    if fixed == place:
        paths = [place] if place.endswith(SUFFIXES) else files.listing(place)
    else:
        paths = []
        with suppress(ValueError):  # a glob past the limit
            below = files.paths_below(posixpath.dirname(fixed))
            paths = [path for path in below if globs.matches(path, place) or globs.matches(path, f"{place}/*")]
    return [path for path in paths if path.endswith(SUFFIXES) and not _IS_NO_MODULE.search(path)]


def name_of_default(path: str) -> str:
    folder, stem = posixpath.split(without_extension(path))
    name = posixpath.basename(folder) if stem == "index" else stem
    if not re.search(r"[-_.]", name):
        return name
    joined_up = "".join(map(capitalised, _CASE_BOUNDARY.split(name)))
    return joined_up[:1].lower() + joined_up[1:]


def components(files: Files, app: App) -> dict[str, list[str]]:
    """By tag. There are two where one is for the browser and one for the server."""
    found: dict[str, list[str]] = {}
    for layer in reversed(apps.layers(files, app)):
        own: dict[str, list[str]] = {}
        paths = {path for folder in _component_folders(files, layer) for path in files.paths_below(folder.path)}
        for path in sorted(paths):
            for tag in _tags(files, layer, path):
                own.setdefault(tag, []).append(path)
        found |= own
    return found


def unasked_names(files: Files, path: str) -> Iterator[str]:
    """Those under which the file's default export may be used without an import. The file need not exist."""
    if path.endswith(".vue"):  # Code that is not followed may register it under its file's name.
        yield tag_of_file(path)
    if (app := files.remember(apps.around, posixpath.dirname(path))) is not None:
        for layer in apps.layers(files, app):
            yield from _tags(files, layer, path)
        if path.endswith(SUFFIXES):
            yield name_of_default(path)


def _component_folders(files: Files, app: App) -> list[_Folder]:
    """The deepest first, as a file is named from the first that holds it."""
    if (listed := app.settings(files).get("components")) is not None:
        start = app.source if app.is_nuxt else app.root
        folders = [_Folder(app.path_of(written, start), *rest) for written, *rest in listed]
    elif app.is_nuxt:
        folders = [_Folder(joined(app.source, "components", inner)) for inner in ("islands", "global", "")]
    else:
        folders = []
    return sorted(folders, key=lambda folder: -folder.path.count("/"))


def _tags(files: Files, app: App, path: str) -> list[str]:
    suffixes = (".vue", *SUFFIXES) if app.is_nuxt else (".vue",)
    if not path.endswith(suffixes) or path.endswith(".d.ts") or _IS_NO_MODULE.search(path):
        return []
    folder = next((folder for folder in _component_folders(files, app) if is_within(path, folder.path)), None)
    if folder is None:
        return []
    inner, file_name = posixpath.split(relative(path, folder.path))
    stem = _MODE.sub("", file_name.rpartition(".")[0], count=1)
    if stem.lower() == "index":
        stem = "" if folder.names_subfolders else posixpath.basename(posixpath.dirname(path))
    prefix = [*_parts(folder.prefix), *(_parts(_GROUP.sub("", inner)) if folder.names_subfolders else ())]
    own = _parts(stem)
    if app.is_nuxt:  # What the file's own name repeats of its folders is said once.
        repeats = (at for at in range(len(prefix)) if _lower(own[: len(prefix) - at]) == _lower(prefix[at:]))
        prefix = prefix[: next(repeats, len(prefix))]
    tag = "".join(map(capitalised, [*prefix, *own]))
    return [tag, _LAZY + tag] if app.is_nuxt else [tag]


def _parts(name: str) -> list[str]:
    return [part for part in _CASE_BOUNDARY.split(name) if part]


def _lower(parts: list[str]) -> list[str]:
    return [part.lower() for part in parts]
