"""Which file an import finds."""

import posixpath
import sys
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple, cast

from graphd.facts.language import External, Files, Module
from graphd.languages.declared import top_level
from graphd.languages.paths import joined, upwards
from graphd.languages.python import manifests

LIBRARY: Final = {
    "abc": "typing",
    "asyncio": "asyncio",
    "builtins": "builtins",
    "collections": "collections",
    "collections.abc": "typing",
    "concurrent.futures": "helpers",
    "contextlib": "contextlib",
    "copy": "helpers",
    "dataclasses": "helpers",
    "enum": "enum",
    "aenum": "enum",
    "strenum": "enum",
    "backports.strenum": "enum",
    "functools": "helpers",
    "itertools": "helpers",
    "contextvars": "helpers",
    "queue": "helpers",
    "random": "helpers",
    "weakref": "helpers",
    "pathlib": "text",
    "re": "text",
    "typing": "typing",
    "typing_extensions": "typing",
}
"""The standard modules and their backports that are described, and the stub that does it."""

_NOT_SHIPPED: Final = frozenset({"tests", "docs", "doc", "examples", "scripts", "benchmarks", "tools"})


HERE: Final = "<here>"
"""In a search path, the directory of the file that adds it."""


class SearchPaths(NamedTuple):
    """What a source file notes for the layout."""

    first: Sequence[str] = ()
    """What it puts at the start of `sys.path`."""
    last: Sequence[str] = ()
    packaged: Sequence[str] = ()
    """The source roots that it gives to `setup()`."""


def find(files: Files, importer: str, specifier: str) -> Module | External | None:
    directory = importer.rpartition("/")[0]
    usual = _as_usual(files, directory, specifier)
    if specifier.startswith(".") or specifier.partition(".")[0] in sys.stdlib_module_names:
        return usual
    own = search_paths_of(files, importer)
    if own.first and (module := _along(files, importer, own.first, specifier)):
        return module
    if isinstance(usual, Module):
        return usual
    module = _along(files, importer, own.last, specifier)
    if module is not None and module.file != importer:
        return module
    return files.remember(_as_a_last_resort, directory, specifier) if usual else None


def _as_a_last_resort(files: Files, directory: str, specifier: str) -> Module | External | None:
    for above in upwards(directory):
        conftest = posixpath.join(above, "conftest.py")
        added = search_paths_of(files, conftest)
        if module := _along(files, conftest, [*added.first, *added.last], specifier):
            return module
    # Nothing says that such a file is on the path, but the environment may put it there, so it is possibly meant.
    tail = f"/{specifier.replace('.', '/')}.py"
    roots = (path.removesuffix(tail) for path in files.manifests(posixpath.basename(tail)) if path.endswith(tail))
    return None if any(not _package(files, root).file for root in roots) else External(specifier.partition(".")[0])


def search_paths_of(files: Files, path: str) -> SearchPaths:
    return SearchPaths(*(files.notes(path) or {}).get("search_paths", ()))


def _along(files: Files, adder: str, paths: Sequence[str], specifier: str) -> Module | None:
    """The module in one of the directories that the file `adder` puts on `sys.path`."""
    here = posixpath.dirname(adder) or "."
    for path in paths:
        # A plain relative path depends on where the program is started: beside the file, or in the root.
        for root in [path.replace(HERE, here)] if HERE in path else [posixpath.join(here, path), path]:
            if module := _below(files, Module(None, (joined(root),)), specifier.split(".")):
                return module
    return None


def _as_usual(files: Files, directory: str, specifier: str) -> Module | External | None:
    names = [name for name in specifier.split(".") if name]
    module: Module | External | None
    if dots := len(specifier) - len(specifier.lstrip(".")):
        above = list(upwards(directory))
        module = _package(files, above[dots - 1]) if dots <= len(above) else None
    else:
        module = files.remember(_top_level, directory, names.pop(0)) if names else None
    return files.remember(_below, module, tuple(names)) if names and isinstance(module, Module) else module


def _below(files: Files, package: Module, names: Sequence[str]) -> Module | None:
    module: Module | None = package
    for name in names:
        module = module and submodule(files, module, name)
    return module


def submodule(files: Files, module: Module, name: str) -> Module | None:
    return _first_or_namespace(_in_directories(files, directories_of(module), name))


def providers(files: Files, module: Module, name: str) -> Sequence[str]:
    """The module's file, or its stub for a name that only the stub has."""
    if module.file is None:
        return ()
    if module.file.endswith(".py") and files.exists(stub := module.file + "i"):
        ours, theirs = (files.remember(top_level_names, path) for path in (module.file, stub))
        if name in theirs and name not in ours:
            return (stub,)
    return (module.file,)


def module_parts(path: str) -> list[str]:
    return path.rpartition(".")[0].removesuffix("__init__").rstrip("/").split("/")


def is_in_a_library(files: Files, path: str, even_if_private: bool) -> bool:
    """Whether the file is a public module of a project that is built for others to install."""
    for project, notes in files.remember(manifests.all_notes):
        if notes.get("is_built") and (not project or path.startswith(project + "/")):
            parts = module_parts(path.removeprefix(project + "/"))
            is_public = even_if_private or not any(part.startswith("_") for part in parts)
            if is_public and parts[0] not in _NOT_SHIPPED and "tests" not in parts:
                return True
    return False


def source_root(files: Files, path: str) -> str:
    """The directory from which the file's module name starts."""
    return files.remember(_roots, posixpath.dirname(path))[0]


def _top_level(files: Files, directory: str, name: str) -> Module | External | None:
    found = _in_directories(files, files.remember(_roots, directory), name)
    if any(module.file for module in found):
        return _first_or_namespace(found)
    if name in sys.stdlib_module_names:
        return External(name)
    # Another project of the same repository, as if it were installed.
    others = files.remember(_in_any_project, name)
    if len([other for other in others if other.file]) > 1:
        return None
    if module := _first_or_namespace([*found, *others]):
        return module
    # A script inside a package finds what lies beside it.
    beside = None if _package(files, directory).file else files.remember(_in_directory, directory, name)
    return beside or External(name)


def _roots(files: Files, directory: str) -> tuple[str, ...]:
    """Where a file in `directory` looks for top-level modules, nearest first."""
    above = list(upwards(directory))
    package_levels = [level for level, folder in enumerate(above[:-1]) if _package(files, folder).file]
    declared = files.remember(_declared_roots)
    roots: list[str] = []
    for level, folder in enumerate(above):
        is_outside_packages = level > max(package_levels, default=-1)
        if is_outside_packages or (folder in declared and level not in package_levels):
            roots += [folder, *declared.get(folder, ()), posixpath.join(folder, "src")]
    return tuple(dict.fromkeys(roots))


def _declared_roots(files: Files) -> dict[str, list[str]]:
    """Each project's directory, and the source roots that it declares."""
    declared: dict[str, list[str]] = {}
    for project, notes in files.remember(manifests.all_notes):
        roots = (*notes.get("roots", ()), *search_paths_of(files, posixpath.join(project, "setup.py")).packaged)
        declared.setdefault(project, []).extend(joined(project, root) for root in roots)
    return declared


def _in_any_project(files: Files, name: str) -> list[Module]:
    projects = files.remember(_declared_roots).items()
    roots = dict.fromkeys(root for project, own in projects for root in (project, posixpath.join(project, "src"), *own))
    found = _in_directories(files, roots, name)
    for project, notes in files.remember(manifests.all_notes):
        if directory := notes.get("packages", {}).get(name):
            found.append(_package(files, joined(project, directory)))
    return list(dict.fromkeys(found))


def _in_directories(files: Files, directories: Iterable[str], name: str) -> list[Module]:
    return [module for directory in directories if (module := files.remember(_in_directory, directory, name))]


def _in_directory(files: Files, directory: str, name: str) -> Module | None:
    path = posixpath.join(directory, name)
    package = _package(files, path) if files.is_directory(path) else None
    if package is not None and package.file:
        return package
    file = _source_or_stub(files, path)
    return package if file is None else Module(file)


def _package(files: Files, directory: str) -> Module:
    return Module(_source_or_stub(files, posixpath.join(directory, "__init__")), (directory,))


def _source_or_stub(files: Files, stem: str) -> str | None:
    return next(filter(files.exists, (stem + ".py", stem + ".pyi")), None)


def _first_or_namespace(found: list[Module]) -> Module | None:
    """A module or a regular package hides all else. Directories with no marker make one package together."""
    for module in found:
        if module.file:
            return module
    directories = dict.fromkeys(directory for module in found for directory in directories_of(module))
    return Module(None, tuple(directories)) if found else None


def directories_of(module: Module) -> tuple[str, ...]:
    return cast(tuple[str, ...], module.key or ())


def top_level_names(files: Files, path: str) -> frozenset[str]:
    return frozenset(definition.name for definition in top_level(files, path))
