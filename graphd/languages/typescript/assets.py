"""Where an import of a file that is no code may lead."""

import posixpath

from graphd.facts.language import Files
from graphd.languages.paths import joined
from graphd.languages.typescript import layout, manifests, projects, tool_aliases, workspaces
from graphd.languages.typescript.conventions import SUFFIXES

_USUAL_ALIASES = {"@/": ("src", ""), "~/": ("src", "app", ""), "$lib/": ("src/lib",)}
"""Frameworks set these in generated files, which are not checked in."""


def places(files: Files, importer: str, specifier: str) -> list[str]:
    """In the order in which they are tried. None if the import finds code."""
    if specifier.endswith(SUFFIXES):
        return []
    paths = _paths(files, posixpath.dirname(importer), specifier)
    if any(files.remember(layout.source_at, path) not in (None, path) for path in paths):
        return []
    return [path + ending for path in dict.fromkeys(paths) for ending in ("", ".json")]


def _paths(files: Files, directory: str, specifier: str) -> list[str]:
    if specifier.startswith(("./", "../")):
        return [joined(directory, specifier)]
    found = []
    for project in files.remember(projects.governing, directory):
        found += manifests.matching(project.paths, specifier)
        found += [] if project.base_url is None else [joined(project.base_url, specifier)]
    for table in (table for tables in files.remember(tool_aliases.governing, directory) for table in tables):
        targets = table.targets(specifier) or [joined(root, specifier) for root in table.roots]
        found += map(table.path_of, targets)
    home, package = next(manifests.packages_above(files, directory), ("", {"imports": {}}))
    found += [joined(home, target) for target in manifests.matching(package["imports"], specifier)]
    for prefix, folders in _USUAL_ALIASES.items() if not found else ():
        found += [joined(home, each, specifier[len(prefix) :]) for each in folders if specifier.startswith(prefix)]
    name, subpath = projects.package_name(specifier)
    for other in workspaces.homes_of(files, directory, name) or ():
        exports = files.remember(manifests.package_at, other).get("exports")
        found += [joined(other, target) for target in (manifests.matching(exports, subpath) if exports else [subpath])]
    return [joined("", path) for path in found]
