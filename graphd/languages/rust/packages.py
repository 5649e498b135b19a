"""Cargo's packages: which files are the roots of crates, and what a crate's name stands for."""

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple

from graphd.facts.language import External, Files
from graphd.languages.paths import in_another_repository, joined, relative, upwards
from graphd.languages.rust.manifests import MANIFEST, TARGET_FOLDERS, crate_name


class Package(NamedTuple):
    directory: str
    notes: dict[str, Any]
    """Empty if the manifest is broken."""

    @property
    def manifest(self) -> str:
        return joined(self.directory, MANIFEST)

    @property
    def library(self) -> str:
        return joined(self.directory, self.notes.get("library", "src/lib.rs"))

    @property
    def library_name(self) -> str:
        return str(self.notes.get("library_name") or crate_name(self.notes.get("package", "")))


class Target(NamedTuple):
    kind: str
    """`lib`, `build`, or a key of TARGET_FOLDERS."""
    name: str = ""


def package_of(files: Files, path: str) -> Package | None:
    return files.remember(_nearest, posixpath.dirname(path))


def _nearest(files: Files, directory: str) -> Package | None:
    return next(_at_or_above(files, directory), None)


def _at_or_above(files: Files, directory: str) -> Iterator[Package]:
    if directory.startswith("/"):  # The library's descriptions are in no package.
        return iter(())
    return filter(None, (_at(files, above) for above in upwards(directory)))


def _at(files: Files, directory: str) -> Package | None:
    manifest = joined(directory, MANIFEST)
    if manifest.startswith(("/", "../")) or not files.exists(manifest):
        return None
    return Package(directory, files.notes(manifest) or {})


def target_at(files: Files, path: str) -> Target | None:
    """The crate of which Cargo takes this file for the root."""
    package = package_of(files, path)
    if package is None:
        return {"lib.rs": Target("lib"), "main.rs": Target("bin")}.get(posixpath.basename(path))
    if path == package.library:
        return Target("lib")
    for listed, (kind, name) in package.notes.get("targets", {}).items():
        if joined(package.directory, listed) == path:
            return Target(kind, name)
    inside = relative(path, package.directory)
    if inside == package.notes.get("build", "build.rs"):
        return Target("build")
    if inside == "src/main.rs":
        return Target("bin", package.notes.get("package", ""))
    for stem in (inside.removesuffix("/main.rs"), inside.removesuffix(".rs")):
        folder, name = posixpath.split(stem)
        for kind, usual in TARGET_FOLDERS.items():
            if folder == usual and not name.endswith(".rs"):
                return Target(kind, name)
    return None


def roots(files: Files, package: Package) -> list[str]:
    listed = [package.notes.get("build", "build.rs"), "src/main.rs", *package.notes.get("targets", ())]
    found = [package.library, *(joined(package.directory, path) for path in listed)]
    for folder in TARGET_FOLDERS.values():
        found += [path for path in files.listing(joined(package.directory, folder)) if path.endswith(".rs")]
    return [path for path in found if not path.startswith("/") and files.exists(path)]


def crate_named(files: Files, directory: str, name: str) -> str | External | None:
    """The root file of the crate that code in `directory` knows by `name`."""
    package = files.remember(_nearest, directory)
    if package is None:
        return None
    found = files.remember(_dependencies, package.directory).get(name)
    if found is None and name == package.library_name:
        found = package.library
    return None if isinstance(found, str) and (found.startswith("/") or not files.exists(found)) else found


def _dependencies(files: Files, directory: str) -> dict[str, str | External]:
    """By the name that the package's code knows it by, each dependency's root file if the repository has it."""
    package = _at(files, directory)
    if package is None or not package.notes.get("dependencies"):
        return {}
    workspace = _workspace(files, package)
    found: dict[str, str | External] = {}
    for key, own in package.notes["dependencies"].items():
        base, dependency = package, own
        if own["inherited"]:
            base, dependency = workspace, (workspace.notes.get("shared") or {}).get(key, own)
        renamed = dependency["package"]
        if not dependency["path"]:
            base, dependency = workspace, workspace.notes.get("patches", {}).get(renamed or key, dependency)
        other = _at(files, joined(base.directory, dependency["path"])) if dependency["path"] else None
        if other is None and files.repositories():
            home = in_another_repository(
                files, directory, files.remember(_homes_by_name).get(crate_name(renamed or key), ())
            )
            other = None if home is None else _at(files, home)
        if other is None:
            found[key] = External(renamed or key)
        else:
            found[key if renamed else other.library_name or key] = other.library
    return found


def _homes_by_name(files: Files) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for manifest in files.manifests(MANIFEST):
        name = crate_name((files.notes(manifest) or {}).get("package") or "")
        found.setdefault(name, []).append(posixpath.dirname(manifest))
    return found


def _workspace(files: Files, package: Package) -> Package:
    if named := package.notes["workspace"]:
        return _at(files, joined(package.directory, named)) or package
    above = _at_or_above(files, package.directory)
    return next((candidate for candidate in above if candidate.notes.get("shared") is not None), package)


def linked_libraries(files: Files, path: str) -> list[str]:
    """The roots of the repository's libraries that a file can use."""
    package = package_of(files, path)
    if package is None:
        return []
    dependencies = files.remember(_dependencies, package.directory).values()
    return [package.library, *(root for root in dependencies if isinstance(root, str))]
