"""Which file holds a package's type. A file's package is the one it declares, wherever it lies."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from graphd.facts.definitions import PRIVATE
from graphd.facts.language import Declared, Files
from graphd.facts.names import words
from graphd.languages.java import builds
from graphd.languages.java.names import AUXILIARY, MARKS, OWN

LIBRARY: Final = frozenset(
    {"java.lang", "java.io", "java.util", "java.util.function", "java.util.stream", "java.util.concurrent"}
    | {"java.lang.ref", "java.util.concurrent.atomic"}
    | {"org.mockito", "org.springframework.data.repository", "org.springframework.data.jpa.repository"}
    | {"org.springframework.data.domain", "org.springframework.data.mongodb.repository"}
)
# Nearly every file spells these, so a search for who else declares them would make every edit matter.
_EVERYWHERE: Final = words(
    b"Object String StringBuilder Class System Math Thread Runnable Iterable Comparable Boolean Byte Character Short"
    b" Integer Long Float Double Number CharSequence Void Override Deprecated SuppressWarnings Throwable Exception"
    b" RuntimeException IOException IllegalArgumentException IllegalStateException UnsupportedOperationException"
    b" NullPointerException"
)
_TEST_DIRECTORY: Final = re.compile(r"(?:^|/)src/(?:test\w*|\w+Test|it)/|^(?:(?!src/main/)[^/]+/)*?(?:java)?tests?/")


class Notes(NamedTuple):
    package: str
    exported: Sequence[str] | None
    """The packages that a module declaration offers to all."""
    repeats_tests: bool
    """JUnit 4 runs its tests once for each set of parameters, and numbers their names."""


class _Closeness(NamedTuple):
    """How near a copy of a class is to the code that uses it. An earlier field outweighs the later ones."""

    is_on_class_path: bool
    """Main code is not compiled with tests."""
    is_in_same_module: bool
    is_in_required_module: bool
    shared_folders: int
    is_main_source: bool


def notes(files: Files, path: str) -> Notes:
    return notes_from(files.notes(path))


def notes_from(noted: Sequence[Any] | None) -> Notes:
    """Kotlin's files note the same, and then more."""
    return Notes(*(noted or ("", None, False))[: len(Notes._fields)])


def is_in_test_directory(path: str) -> bool:
    return _TEST_DIRECTORY.search(path) is not None


def providers(files: Files, directory: str, specifier: str, name: str) -> Sequence[str]:
    """The files that give code in `directory` the type `name` of a package."""
    package = specifier.lstrip(MARKS)
    if not specifier.startswith(AUXILIARY):
        found = files.remember(_by_file_name, name).get(package, ())
        if not found and _may_be_ours(name) and not specifier.startswith((OWN, "java.", "javax.")):
            found = [path for path in files.remember(_by_declaration, name).get(package, ()) if is_kotlin(path)]
    elif _may_be_ours(name):
        found = files.remember(_by_declaration, name).get(package, ())
    else:
        return ()
    if len(found) > 1:
        return nearest_copies(files, directory, found)
    return found or ((f"/java/{package}",) if package in LIBRARY else ())


def _may_be_ours(name: str) -> bool:
    return name[:1].isupper() and name not in _EVERYWHERE


def is_kotlin(path: str) -> bool:
    return path.endswith(".kt")


def file_class(files: Files, package: str, name: str) -> str | None:
    """The Kotlin file whose top level Java sees as the class of this name, as it sees `texts.kt` as `TextsKt`."""
    if not name.endswith("Kt"):
        return None
    stems = dict.fromkeys((name[:-2], name[0].lower() + name[1:-2]))
    paths = (path for stem in stems for path in files.manifests(f"{stem}.kt"))
    return next((path for path in paths if notes(files, path).package == package), None)


def has_file_for(files: Files, package: str, name: str) -> bool:
    """Whether a file has the type's name, and declares its package or lies in that package's folder."""
    ending = f"/{package.replace('.', '/')}/{name}.java"
    by_package = files.remember(_by_file_name, name)
    return package in by_package or any(f"/{path}".endswith(ending) for paths in by_package.values() for path in paths)


def _by_file_name(files: Files, name: str) -> dict[str, Sequence[str]]:
    return _by_package(files, files.manifests(f"{name}.java"))


def _by_declaration(files: Files, name: str) -> dict[str, Sequence[str]]:
    paths = [
        path
        for path in files.introducing(name)
        if path.endswith((".java", ".kt")) and any(_is_the_type(symbol, name) for symbol in files.definitions(path))
    ]
    return _by_package(files, paths)


def _is_the_type(symbol: Declared, name: str) -> bool:
    return symbol.name == name and symbol.kind in ("class", "interface", "type") and symbol.dotted_name == name


def _by_package(files: Files, paths: Sequence[str]) -> dict[str, Sequence[str]]:
    found: dict[str, Sequence[str]] = {}
    for path in paths:
        package = notes(files, path).package
        found[package] = (*found.get(package, ()), path)
    return found


def nearest_copies(files: Files, directory: str, paths: Sequence[str]) -> list[str]:
    """Of several copies of a class, those that the code is likeliest to be compiled with."""
    in_tests = is_in_test_directory(directory + "/")
    own = builds.around(files, directory)

    def closeness(path: str) -> _Closeness:
        theirs = builds.around(files, posixpath.dirname(path))
        shared = posixpath.commonpath([directory, posixpath.dirname(path)])
        return _Closeness(
            is_on_class_path=in_tests or not is_in_test_directory(path),
            is_in_same_module=theirs == own,
            is_in_required_module=own is not None and theirs is not None and theirs.name in own.requires,
            shared_folders=len(shared.split("/")) if shared else 0,
            is_main_source="src/main/java/" in path or "src/main/kotlin/" in path,
        )

    ranks = {path: closeness(path) for path in paths}
    best = max(ranks.values())
    return [path for path in paths if ranks[path] == best]


def is_published(files: Files, symbol: Declared) -> bool:
    if symbol.flags & PRIVATE or is_in_test_directory(symbol.path):
        return False
    directory, package = posixpath.dirname(symbol.path), notes(files, symbol.path).package
    source_root = directory.removesuffix(package.replace(".", "/"))
    exported = notes(files, posixpath.join(source_root, "module-info.java")).exported
    if exported is not None:
        return package in exported
    build = builds.around(files, directory)
    return build is not None and not build.is_application
