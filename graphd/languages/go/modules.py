"""Which directory an import path means."""

import posixpath
from typing import Final, NamedTuple

from graphd.facts.language import External, Files
from graphd.languages.go.manifests import MODULE, WORKSPACE, Manifest
from graphd.languages.paths import in_another_repository, joined, nearest, relative, upwards

_STANDARD_MODULE: Final = "std"
"""The standard library's own module, whose import paths have no prefix."""


class _Build(NamedTuple):
    """What the code of one module can import."""

    modules: dict[str, str | None]
    """The directory of each module path, or None if it lies outside the repository."""
    vendors: tuple[str, ...]


def root_of(files: Files, directory: str) -> str | None:
    """The directory of the module that holds `directory`."""
    return files.remember(_directory_with, directory, MODULE)


def manifest(files: Files, root: str | None, file_name: str = MODULE) -> Manifest | None:
    found: Manifest | None = None if root is None else files.notes(posixpath.join(root, file_name))
    return found


def locate(files: Files, directory: str, import_path: str) -> str | External | None:
    """The directory that code in `directory` imports. None: it may be in the repository, but is not found."""
    if import_path.startswith("."):
        return _inside(directory, import_path)
    root = root_of(files, directory)
    own = manifest(files, root)
    if root is None or own is None or not own["module"]:
        return files.remember(_without_a_module, directory, import_path)
    return files.remember(_in_module, root, import_path)


def _in_module(files: Files, root: str, import_path: str) -> str | External | None:
    build = files.remember(_build, root)
    module = _longest_prefix(build.modules, import_path)
    if module is not None and (home := build.modules[module]) is not None:
        directory = _inside(home, relative(import_path, module)) or ""
        if files.is_directory(directory) and root_of(files, directory) in (home, root_of(files, home)):
            return directory
    for vendor in build.vendors:
        if files.is_directory(directory := posixpath.join(vendor, import_path)):
            return directory
    if module is not None and (build.modules[module] is None or not module):
        return External(import_path)
    # Nothing requires it, so only a workspace file that is not committed can bring it in.
    if module is not None or "." in import_path.partition("/")[0]:
        everywhere = files.remember(_all_modules)
        other = _longest_prefix(everywhere, import_path)
        if other is not None:
            home = everywhere[other]
            found = None if home is None else _inside(home, relative(import_path, other))
            return found if found is not None and files.is_directory(found) else None
    return External(import_path) if module is None else None


def _build(files: Files, root: str) -> _Build:
    """From weakest to strongest: requirements, the modules' replacements, the workspace's, and its own modules."""
    members, vendors = [root], [root]
    top = _directory_with(files, root, WORKSPACE)
    workspace = manifest(files, top, WORKSPACE)
    overriding: dict[str, str | None] = {}
    if top is not None and workspace is not None:
        used = [member for path in workspace["uses"] if (member := _inside(top, path)) is not None]
        if root in used:
            members, vendors, overriding = [*used, root], [top], _replacements(top, workspace)
    manifests = [(member, found) for member in members if (found := manifest(files, member))]
    modules: dict[str, str | None] = {path: None for _, found in manifests for path in found["requires"]}
    for path, home in files.remember(_all_modules).items() if files.repositories() else ():
        if path in modules and home is not None:
            modules[path] = in_another_repository(files, root, [home])
    for member, found in manifests:
        modules |= _replacements(member, found)
    modules |= overriding
    for member, found in manifests:
        if found["module"]:
            modules["" if found["module"] == _STANDARD_MODULE else found["module"]] = member
    folders = (posixpath.join(directory, "vendor") for directory in vendors)
    return _Build(modules, tuple(filter(files.is_directory, folders)))


def _replacements(directory: str, found: Manifest) -> dict[str, str | None]:
    return {module: _inside(directory, path) for module, path in found["replaces"].items()}


def _all_modules(files: Files) -> dict[str, str | None]:
    """The directory of each module in the repository, or None where two share a path."""
    modules: dict[str, str | None] = {}
    for root in map(posixpath.dirname, files.manifests(MODULE)):
        if (found := manifest(files, root)) and found["module"]:
            modules[found["module"]] = None if found["module"] in modules else root
    return modules


def _without_a_module(files: Files, directory: str, import_path: str) -> str | External | None:
    """Search as under GOPATH. A path that is not found may still be here, if go.mod is broken or above the root."""
    for above in upwards(directory):
        for folder in ("vendor", "src"):
            if files.is_directory(found := posixpath.join(above, folder, import_path)):
                return found
    parts = import_path.split("/")
    tails = ["/".join(parts[start:]) for start in range(1, len(parts))]
    base = root_of(files, directory) or ""
    may_be_here = "." in parts[0] or any(files.is_directory(posixpath.join(base, tail)) for tail in tails)
    return None if may_be_here else External(import_path)


def _longest_prefix(modules: dict[str, str | None], import_path: str) -> str | None:
    return next((prefix for prefix in upwards(import_path) if prefix in modules), None)


def _directory_with(files: Files, directory: str, file_name: str) -> str | None:
    path = nearest(files, directory, file_name)
    return None if path is None else posixpath.dirname(path)


def _inside(directory: str, written: str) -> str | None:
    """A path that is written in a directory, as seen from the root. None if it leads out of the repository."""
    path = joined(directory, written)
    return None if f"{path}/".startswith("../") or path.startswith("/") else path
