"""Specifiers that only an alias which cannot be read could lead into the repository."""

import posixpath
import re
from typing import Final

from graphd.facts.language import Files
from graphd.languages.typescript import manifests, tool_aliases
from graphd.languages.typescript.alias_settings import UNREAD
from graphd.languages.typescript.component_names import tag_of_file
from graphd.languages.typescript.conventions import COMPONENT_SUFFIXES, SUFFIXES, stem_of

_NO_PACKAGE_NAME: Final = re.compile(r"[~/$]|@(?:/|[^/]*$)")
_MARKS: Final = "@~$#"


def may_be_one(files: Files, directory: str, specifier: str) -> bool:
    """Of a specifier that names no dependency: whether anything suggests that it is no library's."""
    tables = (table for level in files.remember(tool_aliases.governing, directory) for table in level)
    if _NO_PACKAGE_NAME.match(specifier) or any(UNREAD in table.aliases for table in tables):
        return True
    stem = _last_step(specifier)
    is_a_file = specifier.endswith(COMPONENT_SUFFIXES) and bool(files.manifests(posixpath.basename(specifier)))
    is_a_file = is_a_file or any(files.manifests(stem + suffix) for suffix in (*SUFFIXES, ".d.ts"))
    return is_a_file or stem in files.remember(_folders_with_an_index)


def is_a_dependency(files: Files, directory: str, name: str) -> bool:
    """Whether a package.json asks for the package, or an import map takes it from a registry or a URL."""
    wanted = (name, "@types/" + name.removeprefix("@").replace("/", "__"))
    packages = manifests.packages_above(files, directory)
    if any(name in package["dependencies"] for _, package in packages for name in wanted):
        return True
    tables = (table for level in files.remember(tool_aliases.governing, directory) for table in level)
    targets = (target for table in tables for key in (name, f"{name}/") for target in table.targets(key) or ())
    return any(target.startswith(("npm:", "https:", "http:", "node:", "jsr:")) for target in targets)


def may_mean(specifier: str, path: str) -> bool:
    if specifier.partition("/")[0] in (".", ".."):
        return False
    if path.endswith(".vue") and _last_step(specifier) == tag_of_file(path):
        return True
    folder, stem = posixpath.split(stem_of(path))
    return _last_step(specifier) in ((stem, posixpath.basename(folder), "") if stem == "index" else (stem,))


def _last_step(specifier: str) -> str:
    """An alias stands for the start of a path, so this much is as the file or its folder has it."""
    return stem_of(posixpath.basename(specifier.lstrip(_MARKS).rstrip("/")))


def _folders_with_an_index(files: Files) -> frozenset[str]:
    barrels = (path for suffix in SUFFIXES for path in files.manifests(f"index{suffix}"))
    return frozenset(posixpath.basename(posixpath.dirname(path)) for path in barrels)
