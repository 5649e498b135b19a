"""Which files hold a package's names. Kotlin's may be in any file, and Java's classes are among them."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple

from graphd.facts.definitions import LOCAL, PROPERTY, SUPPLIED
from graphd.facts.language import Declared, Files, Module, library_module
from graphd.languages.java import layout as java
from graphd.languages.kotlin.names import COMPONENT, getter_names, setter_names

PRELUDE: Final = "kotlin"
_DESCRIBED: Final = ("kotlin.", "kotlinx.coroutines.")


class Package(NamedTuple):
    """A package as the files of one directory see it."""

    directory: str
    name: str


def module(files: Files, importer: str, specifier: str) -> Module:
    return Module(None, Package(posixpath.dirname(importer), specifier))


def providers(files: Files, module: Module, name: str) -> Sequence[str]:
    if not isinstance(module.key, Package):
        return () if module.file is None else (module.file,)
    directory, package = module.key
    if package in java.LIBRARY:
        return (f"/java/{package}",)
    found = files.remember(_declaring, package, name)
    if len(found) > 1:
        return files.remember(_chosen, directory, package, name)
    if not found and f"{package}.".startswith(_DESCRIBED):
        return (library_module("kotlin", PRELUDE).file or "",)
    return found


def _by_package(files: Files, name: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in files.introducing(name):
        if path.endswith((".kt", ".java")):
            found.setdefault(java.notes(files, path).package, []).append(path)
    return found


def _declaring(files: Files, package: str, name: str) -> list[str]:
    return [path for path in files.remember(_by_package, name).get(package, ()) if _top_level(files, path, name)]


def _top_level(files: Files, path: str, name: str) -> list[Declared]:
    named = (own for own in files.definitions(path) if own.name == name and own.dotted_name == name)
    return [own for own in named if own.kind != "alias" and not own.flags & LOCAL]


def _chosen(files: Files, directory: str, package: str, name: str) -> list[str]:
    """Functions overload one another across files. Of the copies of anything else, code gets one."""
    paths = files.remember(_declaring, package, name)
    if not java.is_in_test_directory(f"{directory}/"):
        paths = [path for path in paths if not java.is_in_test_directory(path)] or paths
    copies = [path for path in paths if all(own.kind != "function" for own in _top_level(files, path, name))]
    is_common = [path for path in paths if _expectations(files, path).get(name)]
    for_platforms = [path for path in paths if _expectations(files, path).get(name) is False]
    # A platform's own code gets its `actual`, and all other code the `expect`.
    own = [path for path in for_platforms if _platform(path) == _platform(f"{directory}/")]
    passed_over = {*is_common, *for_platforms}.difference(own or is_common or for_platforms)
    copies = [path for path in copies if path not in passed_over]
    passed_over.update(set(copies).difference(java.nearest_copies(files, directory, copies) if copies else ()))
    return [path for path in paths if path not in passed_over]


def _platform(path: str) -> str:
    """Such as `jvm`, for `src/jvmMain/` and `src/jvmTest/`."""
    source_sets = (folder for folder in reversed(path.split("/")[:-1]) if folder.endswith(("Main", "Test")))
    return next(source_sets, "")[:-4]


def _expectations(files: Files, path: str) -> Mapping[str, bool]:
    """The file's top-level names that are `expect` (True) or `actual` (False)."""
    noted: Sequence[Any] = files.notes(path) or []
    return noted[-1] if len(noted) > len(java.Notes._fields) else {}


def variants(files: Files, symbol: Declared, user: str) -> Sequence[Declared]:
    """A use of an `expect` runs every `actual`, and a use of an `actual` rests on its `expect`."""
    expectations = _expectations(files, symbol.path)
    top = symbol.dotted_name.partition(".")[0] if expectations else ""
    if top not in expectations:
        return ()
    paths = files.remember(_declaring, java.notes(files, symbol.path).package, top)
    twins = [path for path in paths if _expectations(files, path).get(top) is (not expectations[top])]
    named = (own for path in twins for own in files.definitions(path) if own.name == symbol.name)
    return [symbol, *(own for own in named if own.dotted_name == symbol.dotted_name)]


def other_names(files: Files, symbol: Declared) -> Sequence[str]:
    """Java reaches a property through its accessors, and destructuring reaches it by its position."""
    if symbol.kind not in ("field", "variable") and not symbol.flags & PROPERTY:
        return ()
    names = [] if symbol.flags & LOCAL else [getter_names(symbol.name)[0], setter_names(symbol.name)[0]]
    if symbol.flags & SUPPLIED:
        given = [own for own in files.definitions(symbol.path) if own.parent is symbol.parent and own.flags & SUPPLIED]
        names += [f"{COMPONENT}{number}" for number, own in enumerate(given, 1) if own is symbol]
    return [name for name in names if name != symbol.name]
