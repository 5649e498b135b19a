"""Which files of a package a file can see, and which of them declares a name."""

from collections.abc import Sequence
from posixpath import dirname
from typing import NamedTuple, TypedDict, cast

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.language import Declared, External, Files, Module
from graphd.languages.declared import outwards, top_level
from graphd.languages.go import constraints, modules
from graphd.languages.go.vocabulary import NAMED, OWN_PACKAGE, is_exported


class Notes(TypedDict):
    package: str
    constraint: str
    imports: list[str]
    """The paths that are imported under their package's own name."""
    suites: dict[str, str]
    """For each type that is run as a suite, the test that runs it."""


class View(NamedTuple):
    """A package as one file sees it."""

    directories: tuple[str, ...]
    """Where it may be. Only a package's own files say what it is called, and they are read no sooner than needed."""
    name: str | None
    constraint: str
    tests_in: str | None
    """The directory whose test files are visible."""
    is_own: bool = False
    may_be_external: bool = False


def notes(files: Files, path: str) -> Notes:
    return cast(Notes, files.notes(path))


def constraint_of(files: Files, path: str) -> str:
    return constraints.both(notes(files, path)["constraint"], constraints.in_file_name(path))


def find(files: Files, importer: str, specifier: str) -> Module | External | None:
    own = files.remember(_own_view, importer)
    if specifier == OWN_PACKAGE:
        return Module(None, own)
    if specifier.startswith(NAMED):
        return _named(files, importer, own, specifier.removeprefix(NAMED))
    found = modules.locate(files, dirname(importer), specifier)
    return Module(None, View((found,), None, own.constraint, own.tests_in)) if isinstance(found, str) else found


def _own_view(files: Files, path: str) -> View:
    home = dirname(path)
    tests_in = home if path.endswith("_test.go") else None
    return View((home,), notes(files, path)["package"], constraint_of(files, path), tests_in, is_own=True)


def _named(files: Files, importer: str, own: View, name: str) -> Module | External | None:
    """The import that a file calls `name`. Most likely its path ends in that name, but any of them may be the one."""
    paths, home = notes(files, importer)["imports"], dirname(importer)
    likely = [modules.locate(files, home, path) for path in paths if path.rpartition("/")[2] == name]
    if len(likely) == 1 and not isinstance(likely[0], str):
        return likely[0]
    if not likely and files.remember(providers, Module(None, own), name):  # The file's own package declares the name.
        return None
    located = [*likely, *(modules.locate(files, home, path) for path in paths)]
    directories = tuple(dict.fromkeys(place for place in located if isinstance(place, str)))
    if not likely and None in located and not directories:
        return None
    may_be_external = any(isinstance(place, External) for place in likely or located) and None not in located
    return Module(None, View(directories, name, own.constraint, own.tests_in, may_be_external=may_be_external))


def is_external(files: Files, view: View) -> bool:
    """Whether a library is the package of this name, since none of those imported from the repository is."""
    return view.may_be_external and all(_package_in(files, home) != view.name for home in view.directories)


def _package_in(files: Files, directory: str) -> str | None:
    sources = (path for path in sorted(files.listing(directory)) if path.endswith(".go"))
    found = (files.notes(path) for path in sources if not path.endswith("_test.go"))
    return next((own["package"] for own in found if own and own["package"] != "main"), None)


def providers(files: Files, module: Module, name: str) -> Sequence[str]:
    view = cast(View, module.key)
    if not view.is_own and not is_exported(name):
        return ()
    for home in view.directories:
        paths = [path for path in files.declaring(name, home) if _is_visible(files, view, path)]
        if paths := [path for path in paths if name in files.remember(_top_level_names, path)]:
            return paths if len(paths) == 1 else _by_fit(files, paths, view.constraint)[:1] or paths[:1]
    return ()


def _is_visible(files: Files, view: View, path: str) -> bool:
    if not path.endswith(".go") or (path.endswith("_test.go") and dirname(path) != view.tests_in):
        return False
    if path.rpartition("/")[2].startswith(("_", ".")):
        return False
    package = notes(files, path)["package"]
    return package == view.name if view.name is not None else package != "main" and not package.endswith("_test")


def _top_level_names(files: Files, path: str) -> frozenset[str]:
    reachable = (symbol for symbol in top_level(files, path) if not symbol.flags & UNREACHABLE)
    return frozenset(symbol.name for symbol in reachable if symbol.kind != "extension")


def _by_fit(files: Files, paths: Sequence[str], constraint: str) -> list[str]:
    """The files that can be compiled under a constraint, those of the most usual build first."""
    builds = {
        path: constraints.nearest_build(constraints.both(constraint, constraint_of(files, path))) for path in paths
    }
    return [path for _, path in sorted((build.distance, path) for path, build in builds.items() if build is not None)]


def variants(files: Files, symbol: Declared, user: str) -> Sequence[Declared]:
    """Where build constraints choose among definitions of a symbol, those that the file `user` may be built with."""
    own = files.remember(_own_view, symbol.path)
    if not own.constraint or symbol.flags & UNREACHABLE:
        return ()
    by_path = files.remember(_definitions_by_path, symbol.path, symbol.name, symbol.dotted_name)
    if len(by_path) < 2:
        return ()
    paths = [user] if user in by_path else _by_fit(files, list(by_path), constraint_of(files, user))
    return [by_path[path] for path in paths or [symbol.path]]


def _definitions_by_path(files: Files, path: str, name: str, dotted_name: str) -> dict[str, Declared]:
    own = files.remember(_own_view, path)
    return {
        other: symbol
        for other in files.declaring(name, dirname(path))
        if other == path or _is_visible(files, own, other)
        for symbol in reversed(files.definitions(other))  # so that a file's first is kept
        if symbol.name == name and symbol.kind not in ("extension", "field") and symbol.dotted_name == dotted_name
    }


def is_published(files: Files, symbol: Declared) -> bool:
    folders = dirname(symbol.path).split("/")
    if "vendor" in folders:
        return True
    is_local = any(outer.kind in ("function", "method") for outer in outwards(symbol.parent))
    if is_local or not is_exported(symbol.name):
        return False
    is_importable = "internal" not in folders and notes(files, symbol.path)["package"] != "main"
    if is_importable and not symbol.path.endswith("_test.go"):
        return True
    # Nothing marks a method as implementing an interface, so any dependency may call it through one.
    manifest = modules.manifest(files, modules.root_of(files, dirname(symbol.path)))
    return symbol.kind == "method" and (manifest is None or bool(manifest["requires"]))
