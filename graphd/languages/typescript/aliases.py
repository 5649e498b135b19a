"""Specifiers that only a bundler's configuration, which is not read, could lead into the repository."""

import posixpath
import re
from typing import Final

from graphd.facts.language import Files
from graphd.languages.typescript import manifests, projects
from graphd.languages.typescript.conventions import SUFFIXES, without_extension

_NO_PACKAGE_NAME: Final = re.compile(r"[~/$]|@(?:/|[^/]*$)")
_MARKS: Final = "@~$#"


def may_be_one(files: Files, directory: str, specifier: str) -> bool:
    """Whether no package can have the name, or none is asked for and a source file is so named."""
    if _NO_PACKAGE_NAME.match(specifier):
        return True
    name, _ = projects.package_name(specifier)
    wanted = (name, "@types/" + name.removeprefix("@").replace("/", "__"))
    packages = manifests.packages_above(files, directory)
    if any(name in package["dependencies"] for _, package in packages for name in wanted):
        return False
    stem = _last_step(specifier)
    is_a_file = any(files.manifests(stem + suffix) for suffix in (*SUFFIXES, ".d.ts"))
    return is_a_file or stem in files.remember(_folders_with_an_index)


def may_mean(specifier: str, path: str) -> bool:
    if specifier.partition("/")[0] in (".", ".."):
        return False
    folder, stem = posixpath.split(without_extension(path))
    return _last_step(specifier) in ((stem, posixpath.basename(folder), "") if stem == "index" else (stem,))


def _last_step(specifier: str) -> str:
    """An alias stands for the start of a path, so this much is as the file or its folder has it."""
    return without_extension(posixpath.basename(specifier.lstrip(_MARKS).rstrip("/")))


def _folders_with_an_index(files: Files) -> frozenset[str]:
    barrels = (path for suffix in SUFFIXES for path in files.manifests(f"index{suffix}"))
    return frozenset(posixpath.basename(posixpath.dirname(path)) for path in barrels)
