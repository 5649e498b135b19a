"""Which file holds a namespace's class, function or constant. Any may, and PSR-4 chooses among copies."""

import posixpath
from collections.abc import Sequence
from typing import Final, NamedTuple

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.language import External, Files, Module, library_module
from graphd.languages.declared import top_level
from graphd.languages.paths import is_within, joined
from graphd.languages.php import composer
from graphd.languages.php.vocabulary import IN_PROJECT, INCLUDED, TENTATIVE

_STUBS: Final = {
    "": "builtins",
    "Doctrine\\Common\\Collections": "collections",
    "Illuminate\\Database\\Eloquent": "collections",
    "Illuminate\\Support": "collections",
}


class Notes(NamedTuple):
    declared: dict[str, list[str]]
    """The namespaces in which the file declares each name."""
    is_script: bool
    """It runs code when it is loaded."""
    namespace: str
    """Its last one."""


class _Namespace(NamedTuple):
    """As the files of one directory see it."""

    directory: str
    specifier: str


def notes(files: Files, path: str) -> Notes:
    return Notes(*(files.notes(path) or ({}, False, "")))


def stem(path: str) -> str:
    return posixpath.basename(path).removesuffix(".php")


def module(files: Files, importer: str, specifier: str) -> Module | None:
    directory = posixpath.dirname(importer)
    if specifier.startswith(IN_PROJECT):
        directory = (composer.around(files, directory) or composer.Package()).directory
    elif not specifier.startswith(INCLUDED):
        return Module(None, _Namespace(directory, specifier))
    path = joined(directory, specifier.removeprefix(IN_PROJECT))
    return Module(path) if files.exists(path) else None


def providers(files: Files, module: Module, name: str) -> Sequence[str]:
    if not isinstance(module.key, _Namespace):
        return () if module.file is None else (module.file,)
    namespace = module.key.specifier.removeprefix(TENTATIVE)
    found = files.remember(_by_namespace, name).get(namespace, ())
    if len(found) > 1:
        return _loaded(files, module.key.directory, namespace, name, found)
    return found or ([library_module("php", _STUBS[namespace]).file or ""] if namespace in _STUBS else ())


def submodule(files: Files, module: Module, name: str) -> External | None:
    """What no file declares is a library's, if Composer says that the repository's code is in other namespaces."""
    specifier = module.key.specifier if isinstance(module.key, _Namespace) else ""
    if not specifier or specifier.startswith(TENTATIVE):
        return None
    ours = files.remember(_top_namespaces)
    return External(name) if ours and "" not in ours and specifier.partition("\\")[0] not in ours else None


def _top_namespaces(files: Files) -> frozenset[str]:
    packages = (composer.at(files, path) for path in files.manifests(composer.MANIFEST))
    return frozenset(prefix.partition("\\")[0] for package in packages for prefix, _ in package.prefixes)


def _by_namespace(files: Files, name: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in files.introducing(name):
        for namespace in _declared_in(files, path, name) if path.endswith(".php") else ():
            found.setdefault(namespace, []).append(path)
    return found


def _declared_in(files: Files, path: str, name: str) -> Sequence[str]:
    """A deleted definition that is put back for a diff is not in the notes."""
    noted = notes(files, path)
    if name in noted.declared:
        return noted.declared[name]
    is_there = any(
        one.name == name and one.kind != "alias" and ~one.flags & UNREACHABLE for one in top_level(files, path)
    )
    return [noted.namespace] if is_there else ()


def _loaded(files: Files, directory: str, namespace: str, name: str, paths: Sequence[str]) -> list[str]:
    """Of several declarations, the one that the nearest autoloader finds. Failing that, the nearest ones."""
    package = composer.around(files, directory) or composer.Package()
    qualified = f"{namespace}\\{name}".lstrip("\\").replace("\\", "/")
    for prefix, folder in sorted(package.prefixes, key=lambda pair: -len(pair[0])):
        start = prefix.replace("\\", "/")
        path = joined(package.directory, folder, qualified.removeprefix(start).lstrip("/") + ".php")
        if is_within(qualified, start) and path in paths:
            return [path]
    shared = {path: len(posixpath.commonpath([directory, posixpath.dirname(path)])) for path in paths}
    most = max(shared.values())
    return [path for path in paths if shared[path] == most]
