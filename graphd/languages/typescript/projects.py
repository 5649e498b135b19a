"""Which tsconfig.json or jsconfig.json governs a directory, and what it says once `extends` is followed."""

import posixpath
from typing import Any, Final, NamedTuple

from graphd.facts.language import Files
from graphd.languages.paths import is_within, joined, upwards
from graphd.languages.typescript import manifests

_CONFIG_DIRECTORY: Final = "${configDir}"
_OWN_CONFIGS: Final = (*manifests.CONFIGS, "tsconfig.base.json")


class Project(NamedTuple):
    """Its paths are from the root."""

    directory: str
    paths: dict[str, list[str]]
    base_url: str | None
    root_dir: str | None
    out_dir: str | None
    included: list[str]
    references: list[str]
    root_dirs: list[str]
    """Folders whose contents a relative import sees as one tree."""
    lost_bases: list[tuple[str, str]]
    """For each `extends` that should lead to a file of the repository and does not: where it is, and what it says."""

    def covers(self, directory: str) -> bool:
        return any(is_within(directory, folder) for folder in self.included)


def governing(files: Files, directory: str) -> list[Project]:
    """The nearest configuration that includes the directory, then the nearest whatever it includes."""
    nearest: list[Project] = []
    for above in upwards(directory):
        projects = files.remember(in_directory, above)
        if covering := [project for project in projects if project.covers(directory)]:
            return [*covering, *nearest]
        nearest = nearest or projects[:1]
    return nearest


def in_directory(files: Files, directory: str) -> list[Project]:
    """A directory's own configuration, and those that it refers to."""
    paths = [posixpath.join(directory, name) for name in _OWN_CONFIGS]
    paths = [path for path in paths if files.exists(path)][:1]
    for path in paths:
        paths += [other for other in files.remember(_project, path).references if other not in paths]
    return [files.remember(_project, path) for path in paths]


def every_project(files: Files) -> list[Project]:
    directories = sorted({posixpath.dirname(path) for name in _OWN_CONFIGS for path in files.manifests(name)})
    return [project for directory in directories for project in files.remember(in_directory, directory)]


def _project(files: Files, path: str) -> Project:
    directory = posixpath.dirname(path)
    lost_bases: list[tuple[str, str]] = []
    settings = _settings(files, path, set(), lost_bases)

    def absolute(origin: str, value: str) -> str:
        if value.startswith(_CONFIG_DIRECTORY):
            return joined(directory, "." + value.removeprefix(_CONFIG_DIRECTORY))
        return joined(origin, value)

    base_url, root_dir, out_dir = (
        absolute(*settings[key]) if key in settings else None for key in ("baseUrl", "rootDir", "outDir")
    )
    origin, patterns = settings.get("paths", ("", {}))
    origin = origin if base_url is None else base_url
    paths = {pattern: [absolute(origin, target) for target in targets] for pattern, targets in patterns.items()}
    listed = [settings[key] for key in ("include", "files") if key in settings] or [(directory, ["."])]
    included = [_fixed_directory(absolute(origin, glob)) for origin, globs in listed for glob in globs]
    references = [
        _config_at(files, joined(directory, reference)) for reference in (files.notes(path) or {}).get("references", ())
    ]
    origin, folders = settings.get("rootDirs", ("", ()))
    root_dirs = [absolute(origin, folder) for folder in folders]
    found = [reference for reference in references if reference]
    return Project(directory, paths, base_url, root_dir, out_dir, included, found, root_dirs, lost_bases)


def _fixed_directory(glob: str) -> str:
    is_file = "*" in glob or (glob.endswith(("ts", "js", "sx")) and "." in posixpath.basename(glob))
    return posixpath.dirname(glob.partition("*")[0]) if is_file else glob


def _settings(files: Files, path: str, seen: set[str], lost: list[tuple[str, str]]) -> dict[str, tuple[str, Any]]:
    """Each setting, with the directory of the file that it comes from. Adds to `lost` the bases not found."""
    seen.add(path)
    directory, notes = posixpath.dirname(path), files.notes(path) or {}
    settings: dict[str, tuple[str, Any]] = {}
    for specifier in notes.get("extends", ()):
        if (base := _extended(files, directory, specifier)) and base not in seen:
            settings |= _settings(files, base, seen, lost)
        elif base is None and _should_be_ours(files, specifier):
            lost.append((path, specifier))
    return settings | {key: (directory, value) for key, value in notes.items()}


def _extended(files: Files, directory: str, specifier: str) -> str | None:
    if specifier.startswith("."):
        return _config_at(files, joined(directory, specifier))
    name, subpath = package_name(specifier)
    homes = files.remember(manifests.packages_by_name).get(name, ())
    if len(homes) != 1:
        return None
    exported = manifests.matching(files.remember(manifests.package_at, homes[0])["exports"] or {}, subpath)
    return next(filter(None, (_config_at(files, joined(homes[0], target)) for target in (*exported, subpath))), None)


def _should_be_ours(files: Files, specifier: str) -> bool:
    if specifier.startswith("."):
        return not any(generated in specifier for generated in ("node_modules/", ".nuxt/", ".svelte-kit/"))
    return package_name(specifier)[0] in files.remember(manifests.packages_by_name)


def _config_at(files: Files, path: str) -> str | None:
    candidates = (path, f"{path}.json", posixpath.join(path, "tsconfig.json"))
    return next((config for config in candidates if config.endswith(".json") and files.exists(config)), None)


def package_name(specifier: str) -> tuple[str, str]:
    """The package that a bare specifier names, and the path inside it, which starts with a dot."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join([".", *parts[length:]])
