"""Which file an import finds."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Final

from graphd.facts.definitions import ENTRY, LOCAL
from graphd.facts.language import Declared, External, Files, Module
from graphd.facts.names import words
from graphd.languages.declared import top_level
from graphd.languages.paths import is_within, joined, nearest
from graphd.languages.typescript import aliases, manifests, projects, suite
from graphd.languages.typescript.conventions import (
    DECLARATION_SUFFIXES,
    GLOBALS,
    NAMELESS,
    SUFFIXES,
    key_of,
    without_extension,
)

LIBRARY: Final = {"react": "react", "@angular/core": "angular"}
"""The packages that are described, and the stub that does it."""

# An implementation comes before its declarations: it is what an edit changes.
_PLAIN: Final = (".ts", ".tsx", ".js", ".jsx", ".d.ts")
_TRIED_FOR: Final = {
    "": (*_PLAIN, ".mts", ".mjs", ".cts", ".cjs"),
    ".js": _PLAIN,
    ".d.ts": _PLAIN,
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".d.mts": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
    ".d.cts": (".cts", ".cjs", ".d.cts"),
}
_DECLARED_IN: Final = {".js": ".d.ts", ".jsx": ".d.ts", ".mjs": ".d.mts", ".cjs": ".d.cts"}
_BUILD_FOLDER: Final = re.compile(
    r"(?:(?:dist|build|lib|out|esm?|cjs|mjs|umd|commonjs|types|typings)(?:-\w+|\d+)?(?:/|$))"
)
_BUNDLE_FORMAT: Final = re.compile(r"\.(?:esm?|cjs|umd|module|modern|min)$")
_KEEPS_THE_NAME: Final = re.compile(r"(?:^|/)\*(?:/index)?(?:\.\w+)*$")
_LOCAL_PROTOCOLS: Final = ("file:", "link:", "portal:")
_NODE_MODULES: Final = words(
    b"assert async_hooks buffer child_process cluster console constants crypto dgram dns domain events fs http http2"
    b" https inspector module net os path perf_hooks process punycode querystring readline repl stream string_decoder"
    b" timers tls tty url util v8 vm worker_threads zlib"
)


def find(files: Files, importer: str, specifier: str) -> Module | External | None:
    directory = posixpath.dirname(importer)
    if specifier == GLOBALS:
        return Module(None, (files.remember(_home, directory), is_script(files, importer)))
    return files.remember(_find, directory, specifier)


def _find(files: Files, directory: str, specifier: str) -> Module | External | None:
    if specifier.partition("/")[0] in (".", ".."):
        path = joined(directory, specifier)
        is_directory = specifier.rpartition("/")[2] in ("", ".", "..")
        return _module(files.remember(_in_directory if is_directory else source_at, path))
    is_mapped = False
    for project in files.remember(projects.governing, directory):
        targets = manifests.matching(project.paths, specifier)
        is_mapped |= bool(targets) and "*" not in project.paths and not any("node_modules" in to for to in targets)
        if project.base_url is not None:
            targets = [*targets, joined(project.base_url, specifier)]
        if found := _first(files.remember(source_at, target) for target in targets):
            return Module(found)
    if specifier.startswith("#"):
        home, package = next(manifests.packages_above(files, directory), ("", {"imports": {}}))
        return _module(_entry(files, home, manifests.matching(package["imports"], specifier)))
    name, subpath = projects.package_name(specifier)
    if name in _NODE_MODULES or ":" in name:
        return None if is_mapped else External(specifier)
    if (homes := _homes_of(files, directory, name)) is not None:
        return _module(package_entry(files, homes[0], subpath)) if len(homes) == 1 else None
    is_ours = is_mapped or (specifier not in LIBRARY and aliases.may_be_one(files, directory, specifier))
    return None if is_ours else External(specifier)


def _module(path: str | None) -> Module | None:
    return None if path is None else Module(path)


def _first(paths: Iterable[str | None]) -> str | None:
    return next(filter(None, paths), None)


def _homes_of(files: Files, directory: str, name: str) -> list[str] | None:
    """Where in the repository the package `name` is: nowhere certain if empty, and None if it comes from outside."""
    wanted = ""
    for home, package in manifests.packages_above(files, directory):
        wanted = package["dependencies"].get(name, "")
        if wanted.startswith(_LOCAL_PROTOCOLS):
            return [joined(home, wanted.partition(":")[2])]
        if wanted:
            break
        if package["name"] == name:
            return [home]
    homes = files.remember(manifests.packages_by_name).get(name, [])
    if not homes or wanted.startswith("npm:"):
        return None
    if globs := files.remember(manifests.workspace_globs, directory):
        members = [home for home in homes if _is_member(home, globs)]
        return members or (homes if wanted.startswith("workspace:") else None)
    # With a version and no workspace, only a tool such as Lerna could link it.
    if wanted.startswith(("workspace:", "*")):
        return homes
    return [] if wanted else [home for home in homes if not suite.is_test_code(f"{home}/")] or None


def _is_member(home: str, globs: list[tuple[str, bool]]) -> bool:
    verdicts = {takes for glob, takes in globs if fnmatchcase(home, glob) or fnmatchcase(f"{home}/", glob)}
    return verdicts == {True}


def source_at(files: Files, path: str) -> str | None:
    return _file_at(files, path) or _in_directory(files, path)


def _file_at(files: Files, path: str) -> str | None:
    stem = without_extension(path)
    suffix = path[len(stem) :]
    return _first(stem + ending for ending in _TRIED_FOR.get(suffix, (suffix,)) if files.exists(stem + ending))


def _in_directory(files: Files, directory: str) -> str | None:
    if not files.is_directory(directory):
        return None
    main = files.remember(manifests.package_at, directory).get("main", ())
    return _entry(files, directory, main) or _file_at(files, posixpath.join(directory, "index"))


def package_entry(files: Files, home: str, subpath: str) -> str | None:
    package = files.remember(manifests.package_at, home)
    if package.get("exports") is not None:
        return _entry(files, home, manifests.matching(package["exports"], subpath))
    if subpath == ".":
        return _entry(files, home, [*package.get("main", ()), "index"]) or _file_at(files, joined(home, "src/index"))
    return _entry(files, home, [subpath]) or _entry(files, home, [joined("src", subpath)])


def _entry(files: Files, home: str, targets: Sequence[str]) -> str | None:
    """The source of the first target that has one. A build's output comes last, even if it is checked in."""
    for path in [place for target in targets for place in places_of(files, home, target)]:
        if found := _file_at(files, path) or _file_at(files, posixpath.join(path, "index")):
            return found
    return None


def places_of(files: Files, home: str, target: str) -> Iterator[str]:
    """Where the source of a path that a package.json names may be, likeliest first."""
    path, inside = joined(home, target), joined("", target)
    stem = _BUNDLE_FORMAT.sub("", without_extension(path))
    for project in files.remember(projects.in_directory, home):
        if project.out_dir and project.directory == home and is_within(stem, project.out_dir):
            roots = [joined(home, "src"), *project.included, home] if project.root_dir is None else [project.root_dir]
            yield from (joined(root, "." + stem.removeprefix(project.out_dir)) for root in roots)
    rests, rest = [], _BUNDLE_FORMAT.sub("", without_extension(inside))
    while match := _BUILD_FOLDER.match(rest):
        rests.append(rest := rest[match.end() :])
    # `lib` holds sources as often as it holds a build.
    is_built = not inside.startswith(("lib/", "types/"))
    sources = [joined(home, folder, inner) for folder in ("src", "source") for inner in rests]
    others = [joined(home, folder, inner) for folder in ("lib", ".") for inner in rests]
    yield from (*sources, path, *others) if is_built else (path, *sources, *others)
    if rests and "*" not in target and target in files.remember(manifests.package_at, home).get("main", ()):
        yield joined(home, "src/index")  # a bundle, named after its package


def providers(files: Files, module: Module, name: str) -> Sequence[str]:
    """The module's file, or its declarations for a name that only they have."""
    if module.file is None:
        return _declaring_globally(files, module, name)
    for path in declarations_of(files, module.file):
        if name not in files.remember(_exported, module.file):
            return (path,) if name in files.remember(_exported, path) else (module.file, path)
    return (module.file,)


def _exported(files: Files, path: str) -> frozenset[str]:
    return frozenset(symbol.name for symbol in top_level(files, path) if not symbol.flags & LOCAL)


def declarations_of(files: Files, path: str) -> Sequence[str]:
    stem, suffix = posixpath.splitext(path)
    if suffix in _DECLARED_IN and files.exists(declarations := stem + _DECLARED_IN[suffix]):
        return (declarations,)
    return ()


def described_by(files: Files, path: str) -> str | None:
    found = _file_at(files, path) if path.endswith(DECLARATION_SUFFIXES) else None
    return found if found and path in declarations_of(files, found) else None


def _declaring_globally(files: Files, module: Module, name: str) -> Sequence[str]:
    """Which scripts are loaded together is not written anywhere, so only a project's one definition counts."""
    assert isinstance(module.key, tuple)
    home, from_a_script = module.key
    found = []
    for path in files.declaring(name):
        notes = (path.endswith(SUFFIXES) and files.notes(path)) or {}
        is_visible = notes.get("is_script") and (from_a_script or path.endswith("ts"))
        is_global = name in notes.get("globals", ()) or (is_visible and name in files.remember(_exported, path))
        if is_global and files.remember(_home, posixpath.dirname(path)) == home:
            found.append(path)
    return sorted(found) if len(found) == 1 or all(path.endswith(DECLARATION_SUFFIXES) for path in found) else ()


def is_script(files: Files, path: str) -> bool:
    return bool((files.notes(path) or {}).get("is_script"))


def _home(files: Files, directory: str) -> str:
    return posixpath.dirname(nearest(files, directory, manifests.PACKAGE, *manifests.CONFIGS) or "")


def import_names(files: Files, path: str) -> list[str]:
    """The key of every specifier that can lead to the file."""
    directory = posixpath.dirname(path)
    names = [key_of(path), NAMELESS]
    if key_of(path) == "index":
        names.append(key_of(directory))
    if not path.endswith(SUFFIXES):
        return names
    steps = without_extension(path).split("/")
    for pattern, targets in files.remember(_renaming_paths):
        if "*" in pattern and any("*" in target for target in targets):
            names += [key_of(pattern.replace("*", step)) for step in steps]
        elif any(files.remember(source_at, target) == path for target in targets):
            names.append(key_of(pattern))
    for home, package in manifests.packages_above(files, directory):
        if path in (package_entry(files, home, "."), files.remember(_in_directory, home)):
            names += [key_of(package["name"]), key_of(home), *files.remember(_linked_names).get(home, ())]
        for pattern, targets in [*(package["exports"] or {}).items(), *package["imports"].items()]:
            if "*" not in pattern:
                names += [key_of(pattern)] if _entry(files, home, targets) == path else []
            elif not _keeps_the_name(pattern, targets):
                names += [key_of(pattern.replace("*", step)) for step in steps]
    return list(dict.fromkeys(names))


def _keeps_the_name(pattern: str, targets: Sequence[str]) -> bool:
    return all(map(_KEEPS_THE_NAME.search, (pattern, *targets)))


def _renaming_paths(files: Files) -> list[tuple[str, tuple[str, ...]]]:
    mappings = (project.paths for project in projects.every_project(files))
    entries = ((key, tuple(targets)) for paths in mappings for key, targets in paths.items())
    return [entry for entry in dict.fromkeys(entries) if not _keeps_the_name(*entry)]


def _linked_names(files: Files) -> dict[str, list[str]]:
    """The names under which other packages depend on a directory."""
    names: dict[str, list[str]] = {}
    for home in (folder for homes in files.remember(manifests.packages_by_name).values() for folder in homes):
        for name, wanted in files.remember(manifests.package_at, home)["dependencies"].items():
            if wanted.startswith(_LOCAL_PROTOCOLS):
                names.setdefault(joined(home, wanted.partition(":")[2]), []).append(key_of(name))
    return names


def may_augment(files: Files, member: Declared) -> bool:
    """Whether a member may be added to a type that is declared elsewhere."""
    owner = member.parent
    if owner is None or owner.kind != "interface":
        return False
    # The extractor flags all that `declare global` and `declare module` hold. A script's interfaces are global.
    return bool(owner.flags & ENTRY) or is_script(files, member.path)
