"""Which files a computed import, a glob or a folder's context may load."""

import posixpath
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import escape

from graphd.facts.language import Files
from graphd.languages.paths import joined
from graphd.languages.typescript import apps, globs, manifests, projects, tool_aliases, workspaces
from graphd.languages.typescript.conventions import GLOBS, HERE, HOLE, PACKAGE_ROOT, without_extension


def may_load(files: Files, importer: str, pattern: str, path: str) -> bool:
    directory = posixpath.dirname(importer)
    if not pattern.startswith(GLOBS):
        places = files.remember(_places, directory, pattern)
        templates = [escape(posixpath.join(*place)).replace(escape(HOLE), "*") for place in places]
        return any(fnmatchcase(spelling, template) for template in templates for spelling in _spellings(path))
    listed = pattern.removeprefix(GLOBS).split("\n")
    verdicts = {not glob.startswith("!") for glob in listed if _fits(files, directory, glob.removeprefix("!"), path)}
    return verdicts == {True}


def _spellings(path: str) -> list[str]:
    """The paths by which an import finds a file."""
    stem = without_extension(path)
    compiled = stem + posixpath.splitext(path)[1].replace("tsx", "js").replace("ts", "js")
    return [path, stem, compiled, stem.removesuffix("/index")]


def _fits(files: Files, directory: str, glob: str, path: str) -> bool:
    places = [("", glob)] if glob.startswith("**") else files.remember(_places, directory, glob)
    with suppress(ValueError):  # a glob past the limit may match anything
        return any(globs.matches(path, joined(globs.escaped(folder), rest)) for folder, rest in places)
    return True


def _places(files: Files, directory: str, pattern: str) -> list[tuple[str, str]]:
    """Where a pattern leads, as a folder of the repository and a pattern below it."""
    home = next((home for home, _ in manifests.packages_above(files, directory)), "")
    if pattern.startswith((".", HERE)):
        return [_below(directory, pattern.replace(HERE, "."))]
    if pattern.startswith(("/", PACKAGE_ROOT)):
        return [_below(home, "./" + pattern.removeprefix(PACKAGE_ROOT))]
    if pattern.startswith(HOLE):
        return [("", pattern)]
    paths = apps.aliased(files, directory, pattern)
    for project in files.remember(projects.governing, directory):
        paths += manifests.matching(project.paths, pattern)
        paths += [] if project.base_url is None else [joined(project.base_url, pattern)]
    for table in (table for level in files.remember(tool_aliases.governing, directory) for table in level):
        paths += map(table.path_of, table.targets(pattern) or [f"{root}/{pattern}" for root in table.roots])
    name, subpath = projects.package_name(pattern)
    is_internal = name.startswith("#")
    for folder in [home] if is_internal else workspaces.homes_of(files, directory, name) or ():
        package = files.remember(manifests.package_at, folder)
        mapping, key = (package.get("imports"), pattern) if is_internal else (package.get("exports"), subpath)
        paths += [joined(folder, target) for target in manifests.matching(mapping or {}, key) or [subpath]]
    if not paths and pattern.startswith(("@/", "~/")):  # an alias that could not be read
        return [(home, f"{start}{pattern[2:]}") for start in ("", "src/", "app/")]
    return [("", path) for path in paths]


def _below(directory: str, pattern: str) -> tuple[str, str]:
    steps = posixpath.normpath(pattern).split("/")
    ups = steps.count("..")
    return joined(directory, *steps[:ups]), "/".join(steps[ups:])
