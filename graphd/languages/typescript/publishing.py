"""What code outside the repository, or a tool, may use."""

import posixpath
import re
from typing import Final

from graphd.facts.definitions import LOCAL, PRIVATE
from graphd.facts.language import Declared, Files
from graphd.languages.paths import is_within
from graphd.languages.typescript import layout, manifests
from graphd.languages.typescript.conventions import DECLARATION_SUFFIXES, SUFFIXES

_LOADED_BY_A_TOOL: Final = re.compile(
    r"(?:^|/)(?:pages|routes|api|migrations|seeds|__mocks__|\.storybook|\.vitepress)/"
    r"|(?:^|/)app/(?:.*/)?(?:page|layout|route|loading|error|not-found|template|default|root|sitemap|robots)\.\w+$"
    r"|(?:^|/)(?:middleware|instrumentation|gulpfile|Gruntfile|gatsby-\w+|\.\w+rc|\+[\w.]+)\.\w+$"
    r"|(?:^|[/.-])(?:umd|iife|entry[.-](?:client|server))\.\w+$"
    r"|\.(?:config|conf|setup|stories|story)\.\w+$"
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
    return is_exported and bool(_LOADED_BY_A_TOOL.search(symbol.path) or _has_unread_components(files, symbol.path))


def _has_unread_components(files: Files, path: str) -> bool:
    """Whether the file's package may import it from .vue files and the like, which are not indexed."""
    packages = manifests.packages_above(files, posixpath.dirname(path))
    return any(
        name in package["dependencies"] for _, package in packages for name in ("vue", "nuxt", "svelte", "astro")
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
    return [*below, *(path for path in files.listing(directory) if path.endswith(SUFFIXES))]
