"""What code outside the repository, or a tool, may use."""

import posixpath
import re
from fnmatch import fnmatchcase
from typing import Final

from graphd.facts.definitions import LOCAL, PRIVATE
from graphd.facts.keys import RE_EXPORTS
from graphd.facts.language import Audience, Declared, Files, Publishing
from graphd.languages.paths import is_within, joined
from graphd.languages.typescript import apps, layout, manifests
from graphd.languages.typescript.conventions import (
    COMPONENT_SUFFIXES,
    DECLARATION_SUFFIXES,
    SUFFIXES,
    TOOL_CONFIGS,
    without_extension,
)

_LOADED_BY_A_TOOL: Final = re.compile(
    r"(?:^|/)(?:pages|routes|api|migrations|seeds|emails|__mocks__|\.storybook|\.vitepress)/"
    r"|(?:^|/)app/(?:.*/)?(?:page|layout|route|loading|error|not-found|template|default|root|sitemap|robots)\.\w+$"
    r"|(?:^|/)(?:middleware|instrumentation|gulpfile|plopfile|Gruntfile|gatsby-\w+|\.\w+rc|\+[\w.@()\[\]-]+)\.\w+$"
    r"|(?:^|[/.-])(?:umd|iife|entry[.-](?:client|server))\.\w+$"
    r"|\.(?:config|conf|setup|stories|story)\.\w+$"
)
_ROUTE_FILE: Final = re.compile(
    r"(?:^|/)(?:pages/|server/(?:api|routes)/|app/routes/|app/(?:.*/)?(?:page|layout|route)\.\w+$|\+[\w.@()\[\]-]+$)"
)
_ROUTE_EXPORT: Final = re.compile(
    r"GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|load|loader|actions?|get(?:ServerSide|Static)\w+|generate[A-Z]\w+|metadata"
)


def is_published(files: Files, symbol: Declared) -> bool:
    if symbol.path.endswith(DECLARATION_SUFFIXES):
        return True
    notes = files.notes(symbol.path) or {}
    if symbol.flags & PRIVATE or symbol.parent is None or symbol.parent.kind != "file":
        return False
    if notes.get("is_script") or symbol.name in notes.get("globals", ()):
        return True
    is_exported = not symbol.flags & LOCAL or symbol.name in notes.get("exported", ())
    if not is_exported:
        return False
    is_loaded = _LOADED_BY_A_TOOL.search(symbol.path) or apps.loads(files, symbol.path)
    return bool(is_loaded) or without_extension(symbol.path) in files.remember(_named_by_tools)


def _named_by_tools(files: Files) -> frozenset[str]:
    """The files, less their extensions, that a tool's configuration may put in the place of any module."""
    configs = (path for name in sorted(TOOL_CONFIGS) for path in files.manifests(name))
    return frozenset(
        without_extension(joined(posixpath.dirname(config), written))
        for config in configs
        for written in (files.notes(config) or {}).get("named_paths", ())
    )


def entry_files(files: Files) -> list[str]:
    homes = [home for named in files.remember(manifests.packages_by_name).values() for home in named]
    found = [path for home in homes for path in _entries_of(files, home)]
    if "" not in homes:  # With no manifest to say otherwise, each barrel near the top is a way in.
        found += [path for path in _files_below(files, "") if _is_a_top_barrel(path)]
    return sorted(set(found))


def _is_a_top_barrel(path: str) -> bool:
    *folders, name = path.removeprefix("src/").split("/")
    return name.startswith("index.") and len(folders) < 2


def _entries_of(files: Files, home: str) -> list[str]:
    package = files.remember(manifests.package_at, home)
    targets = list(package["run"])
    found = []
    if not package["private"]:
        targets += [*package["main"], *(target for listed in (package["exports"] or {}).values() for target in listed)]
        found.append(layout.package_entry(files, home, "."))
    for target in targets:
        for place in layout.places_of(files, home, target):
            if "*" in place:
                prefix = place.partition("*")[0]
                found += [below for below in _files_below(files, posixpath.dirname(prefix)) if below.startswith(prefix)]
            else:
                found.append(layout.source_at(files, place))
    return [path for path in found if path]


def _files_below(files: Files, directory: str) -> list[str]:
    """The sources directly in a directory, and the barrels below it."""
    barrels = [path for suffix in SUFFIXES for path in files.manifests(f"index{suffix}")]
    below = [path for path in barrels if is_within(path, directory)]
    return [*below, *(path for path in files.listing(directory) if path.endswith((*SUFFIXES, *COMPONENT_SUFFIXES)))]


def _audience(files: Files, path: str) -> Audience:
    for home, package in manifests.packages_above(files, posixpath.dirname(path)):
        if not package["private"] and (package["main"] or package["exports"]):
            places = files.remember(_places_offered, home)
            is_offered = any(fnmatchcase(without_extension(path), place) for place in places)
            return Audience.EVERYONE if is_offered else Audience.PACKAGE
    return Audience.REPOSITORY


def _places_offered(files: Files, home: str) -> list[str]:
    """Patterns for the paths, without extensions, that others can import from a package."""
    package = files.remember(manifests.package_at, home)
    targets = [*package["main"], *(target for listed in (package["exports"] or {}).values() for target in listed)]
    places = [place for target in targets for place in layout.places_of(files, home, target)]
    found = [layout.package_entry(files, home, ".")]
    found += [place if "*" in place else layout.source_at(files, place) for place in places]
    return [without_extension(place).replace("[", "[[]") for place in found if place]


def _programs(files: Files, home: str) -> list[str | None]:
    targets = files.remember(manifests.package_at, home)["run"]
    return [layout.source_at(files, place) for target in targets for place in layout.places_of(files, home, target)]


def _entry_point(files: Files, symbol: Declared) -> str:
    if symbol.parent is None:
        homes = [home for home, _ in manifests.packages_above(files, posixpath.dirname(symbol.path))]
        is_run = any(symbol.path in files.remember(_programs, home) for home in homes)
        return "a program that package.json runs" if is_run else ""
    if symbol.parent.kind != "file" or symbol.flags & PRIVATE:
        return ""
    if _ROUTE_EXPORT.fullmatch(symbol.name) and not symbol.flags & LOCAL and _ROUTE_FILE.search(symbol.path):
        return "a route, by its file's path"
    is_default = symbol.name in (files.notes(symbol.path) or {}).get("unnamed", ())
    if is_default and _ROUTE_FILE.search(symbol.path):
        return "a route or a page, by its file's path"
    is_exported = is_default or not symbol.flags & LOCAL
    return "loaded by its framework, for its file's path" if is_exported and apps.loads(files, symbol.path) else ""


PUBLISHING: Final = Publishing(
    is_published,
    lambda files: files.remember(entry_files),
    audience=_audience,
    entry_point=_entry_point,
    re_exports=re.compile(""),
    re_exporters=RE_EXPORTS,
    marker=re.compile(r"(?<![\w\"'`/])@[\w.]+"),
    reflection=("stringify", "keys", "entries", "values", "assign", "structuredClone"),
)
