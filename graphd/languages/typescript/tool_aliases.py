"""Which aliases of bundlers, test runners and Deno apply in a directory."""

import posixpath
from typing import Any, Final, NamedTuple

from graphd.facts.language import Files
from graphd.languages.paths import joined, upwards
from graphd.languages.typescript import manifests
from graphd.languages.typescript.alias_settings import UNREAD, Alias
from graphd.languages.typescript.conventions import HERE, PACKAGE_ROOT, TOOL_CONFIGS

_CONFIG_NAMES: Final = (*sorted(TOOL_CONFIGS), *manifests.TOOL_SETTINGS, manifests.PACKAGE)


class AliasTable(NamedTuple):
    """One file's aliases."""

    directory: str
    home: str
    """The directory in which the tool runs."""
    aliases: list[Alias]
    roots: list[str]
    is_for_tests: bool

    def targets(self, specifier: str) -> list[str] | None:
        """Those of the first alias that fits. None if none does."""
        for alias in self.aliases:
            if alias != UNREAD and manifests.matching({alias.pattern: [alias.pattern]}, specifier):
                return manifests.matching({alias.pattern: alias.targets}, specifier)
        return None

    def path_of(self, target: str) -> str:
        """From the repository's root. A tool takes `/src` as well as `./src` from its own."""
        if target.startswith(HERE):
            return joined(self.directory, "." + target.removeprefix(HERE))
        return joined(self.home, "./" + target.removeprefix(PACKAGE_ROOT))


def governing(files: Files, directory: str) -> list[list[AliasTable]]:
    """For each place above the directory that has any, nearest first."""
    configs = files.remember(_configs_by_home)
    return [tables for above in upwards(directory) if above in configs and (tables := files.remember(_at, above))]


def every_table(files: Files) -> list[AliasTable]:
    return [table for home in files.remember(_configs_by_home) for table in files.remember(_at, home)]


def _configs_by_home(files: Files) -> dict[str, list[str]]:
    """A configuration serves the package that holds it, also from a folder such as `build`."""
    packages = {posixpath.dirname(path) for path in files.manifests(manifests.PACKAGE)}
    found: dict[str, list[str]] = {}
    for path in (path for name in _CONFIG_NAMES for path in files.manifests(name)):
        directory = posixpath.dirname(path)
        found.setdefault(next((above for above in upwards(directory) if above in packages), directory), []).append(path)
    for path in (path for name in manifests.DENO_CONFIGS for path in files.manifests(name)):
        for scope in _import_maps(files, path):
            found.setdefault(scope, []).append(path)
    return found


def _at(files: Files, home: str) -> list[AliasTable]:
    tables = []
    for path in files.remember(_configs_by_home)[home]:
        if posixpath.basename(path) in manifests.DENO_CONFIGS:
            tables += _import_maps(files, path)[home]
        else:
            notes = files.notes(path)
            is_broken = notes is None and posixpath.basename(path) in manifests.TOOL_SETTINGS
            settings: dict[str, Any] = {"aliases": [UNREAD]} if is_broken else notes or {}
            tables.append(_table(path, home, settings.get("aliases", ()), settings.get("roots", [])))
    return [table for table in tables if table.aliases or table.roots]


def _import_maps(files: Files, config: str) -> dict[str, list[AliasTable]]:
    """Those of a deno.json, by the directory in which each applies."""
    home, path = posixpath.dirname(config), config
    notes = files.notes(config)
    if notes and notes["import_map"] and not (notes["aliases"] or notes["scopes"]):
        path = joined(home, notes["import_map"])
        if not files.exists(path):
            files.report(config, f"its import map {path} is missing, ignored, or not named like import_map.json")
        notes = files.notes(path)
    if not notes or "scopes" not in notes:
        return {home: [_table(path, home, [UNREAD], [])]}
    maps = {home: [_table(path, home, notes["aliases"], [])]}
    for scope, aliases in notes["scopes"].items():
        maps.setdefault(joined(posixpath.dirname(path), scope), []).append(_table(path, home, aliases, []))
    return maps


def _table(path: str, home: str, aliases: Any, roots: list[str]) -> AliasTable:
    read = [Alias(pattern, list(targets)) for pattern, targets in aliases]
    is_for_tests = posixpath.basename(path).startswith(("jest.", "vitest.", manifests.PACKAGE))
    return AliasTable(posixpath.dirname(path), home, read, roots, is_for_tests)
