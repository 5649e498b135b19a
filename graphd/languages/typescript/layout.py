"""Which file an import finds."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from graphd.facts.definitions import ENTRY, LOCAL
from graphd.facts.language import Declared, External, Files, Module
from graphd.facts.names import words
from graphd.languages.declared import top_level
from graphd.languages.paths import is_within, joined, nearest, relative
from graphd.languages.typescript import aliases, apps, manifests, platforms, projects, scans, tool_aliases, workspaces
from graphd.languages.typescript.conventions import (
    COMPONENT_SUFFIXES,
    DECLARATION_SUFFIXES,
    GLOBALS,
    HERE,
    NAMELESS,
    PACKAGE_ROOT,
    SUFFIXES,
    key_of,
    without_extension,
)
from graphd.languages.typescript.tool_aliases import AliasTable

_ZUSTAND_ENTRIES: Final = (
    "middleware",
    "middleware/immer",
    "react",
    "react/shallow",
    "shallow",
    "traditional",
    "vanilla",
)
LIBRARY: Final = {
    "react": "react",
    "@angular/core": "angular",
    "vue": "vue",
    "pinia": "vue",
    "svelte/store": "svelte",
    **dict.fromkeys(("zustand", *(f"zustand/{entry}" for entry in _ZUSTAND_ENTRIES)), "zustand"),
}
"""The packages that are described, and the stub that does it."""

# An implementation comes before its declarations: it is what an edit changes.
_PLAIN: Final = (".ts", ".tsx", ".js", ".jsx", ".d.ts")
_TRIED_FOR: Final = {
    "": (*_PLAIN, ".mts", ".mjs", ".cts", ".cjs", ".vue"),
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
_FROM_JSR: Final = re.compile(r"^jsr:/?(@[^/]+/[^/@]+)(?:@[^/]*)?")
_NODE_MODULES: Final = words(
    b"assert async_hooks buffer child_process cluster console constants crypto dgram dns domain events fs http http2"
    b" https inspector module net os path perf_hooks process punycode querystring readline repl stream string_decoder"
    b" timers tls tty url util v8 vm worker_threads zlib"
)


class _Found(NamedTuple):
    usual: Module | External | None
    others: tuple[Module, ...] = ()


class _Aliased(NamedTuple):
    paths: Sequence[str] = ()
    is_lost: bool = False
    """An alias applies, and cannot be followed."""
    is_only_for_tests: bool = False


def find(files: Files, importer: str, specifier: str) -> Module | External | None:
    directory = posixpath.dirname(importer)
    if specifier == GLOBALS:
        return Module(None, (files.remember(_home, directory), is_script(files, importer)))
    return files.remember(_find, directory, specifier).usual


def alternatives(files: Files, importer: str, specifier: str) -> Sequence[Module]:
    return () if specifier == GLOBALS else files.remember(_find, posixpath.dirname(importer), specifier).others


def _find(files: Files, directory: str, specifier: str) -> _Found:
    found = _find_for_one_platform(files, directory, specifier)
    if not isinstance(found.usual, Module):
        return found
    paths = [module.file for module in (found.usual, *found.others) if module.file]
    others = [other for path in paths for other in platforms.alternatives(files, specifier, path)]
    return _found([*paths, *others]) if others else found


def _find_for_one_platform(files: Files, directory: str, specifier: str) -> _Found:
    if specifier.partition("/")[0] in (".", ".."):
        return _found([_relative(files, directory, specifier)])
    is_mapped = False
    by_compiler = None
    for project in files.remember(projects.governing, directory):
        targets = manifests.matching(project.paths, specifier)
        is_mapped |= bool(targets) and "*" not in project.paths and not any("node_modules" in to for to in targets)
        if project.base_url is not None:
            targets = [*targets, joined(project.base_url, specifier)]
        if by_compiler := _first(files.remember(source_at, target) for target in targets):
            break
    by_tools = _through_aliases(files, directory, specifier)
    if by_compiler:
        return _found([by_compiler, *by_tools.paths])
    by_convention = () if by_tools.paths else apps.aliased(files, directory, specifier)
    if by_a_framework := _first(files.remember(source_at, target) for target in by_convention):
        return _found([by_a_framework])
    if in_a_package := _in_a_package(files, directory, specifier):
        return _found([*by_tools.paths, *in_a_package])
    if not by_tools.paths and apps.GENERATED.match(specifier):
        return _Found(External(specifier))
    name, _ = projects.package_name(specifier)
    is_a_library = name in _NODE_MODULES or ":" in name or specifier in LIBRARY
    is_a_library = is_a_library or aliases.is_a_dependency(files, directory, name)
    if is_a_library and by_tools.is_only_for_tests:  # a mock
        return _Found(External(specifier), tuple(map(Module, by_tools.paths)))
    if by_tools.paths:
        return _found(by_tools.paths)
    is_lost = by_tools.is_lost or is_mapped or in_a_package is not None
    if not is_a_library:
        is_lost |= _report_lost_bases(files, directory) or aliases.may_be_one(files, directory, specifier)
    return _Found(None if is_lost else External(specifier))


def _found(paths: Iterable[str | None]) -> _Found:
    modules = [Module(path) for path in dict.fromkeys(paths) if path]
    return _Found(modules[0], tuple(modules[1:])) if modules else _Found(None)


def _first(paths: Iterable[str | None]) -> str | None:
    return next(filter(None, paths), None)


def _relative(files: Files, directory: str, specifier: str) -> str | None:
    path = joined(directory, specifier)
    look_up = _in_directory if specifier.rpartition("/")[2] in ("", ".", "..") else source_at
    if found := files.remember(look_up, path):
        return found
    for project in files.remember(projects.governing, directory):
        if holding := [root for root in project.root_dirs if is_within(path, root)]:
            rest = relative(path, max(holding, key=len))
            return _first(files.remember(look_up, joined(root, rest)) for root in project.root_dirs)
    return None


def _report_lost_bases(files: Files, directory: str) -> bool:
    """Whether there are any. The `paths` of one may be what an import needs."""
    lost = [base for project in files.remember(projects.governing, directory) for base in project.lost_bases]
    for config, base in lost:
        files.report(config, f"it extends {base!r}, which is missing, ignored, or not named like a tsconfig")
    return bool(lost)


def _through_aliases(files: Files, directory: str, specifier: str) -> _Aliased:
    """What the nearest aliases that apply make of a specifier."""
    for tables in files.remember(tool_aliases.governing, directory):
        if answers := [answer for table in tables if (answer := _through_table(files, table, specifier))]:
            paths = dict.fromkeys(path for answer in answers for path in answer.paths)
            is_lost = any(answer.is_lost for answer in answers)
            return _Aliased(tuple(paths), is_lost, all(answer.is_only_for_tests for answer in answers))
    return _Aliased()


def _through_table(files: Files, table: AliasTable, specifier: str) -> _Aliased | None:
    if (targets := table.targets(specifier)) is None:
        below_a_root = _first(files.remember(source_at, joined(table.path_of(root), specifier)) for root in table.roots)
        return _Aliased([below_a_root], False, table.is_for_tests) if below_a_root else None
    paths = next(filter(None, (_aliased(files, table, target) for target in targets)), [])
    return _Aliased(paths, not paths and all(map(_is_a_path_of_ours, targets)), table.is_for_tests)


def _is_a_path_of_ours(target: str) -> bool:
    return target.startswith((HERE, PACKAGE_ROOT, ".", "/")) and "node_modules" not in target


def _aliased(files: Files, table: AliasTable, target: str) -> list[str]:
    """What an alias's target leads to, as a path or else as a package."""
    if found := files.remember(source_at, table.path_of(target)):
        return [found]
    # Deno takes a member of the workspace in place of the published package.
    unversioned = _FROM_JSR.sub(r"\1", target)
    return [] if _is_a_path_of_ours(target) else _in_a_package(files, table.home, unversioned) or []


def _in_a_package(files: Files, directory: str, specifier: str) -> list[str] | None:
    """The files that a package of the repository gives for the specifier. None if it names no such package."""
    if specifier.startswith("#"):
        home, package = next(manifests.packages_above(files, directory), ("", {"imports": {}}))
        targets = manifests.matching(package["imports"], specifier)
        packages = (target for target in targets if not target.startswith((".", "#")))
        in_packages = [path for target in packages for path in _in_a_package(files, home, target) or ()]
        return [*_conditional_entries(files, home, targets), *in_packages]
    name, subpath = projects.package_name(specifier)
    if name in _NODE_MODULES or ":" in name or (homes := workspaces.homes_of(files, directory, name)) is None:
        return None
    return package_entries(files, homes[0], subpath) if len(homes) == 1 else []


def source_at(files: Files, path: str) -> str | None:
    return _file_at(files, path) or _in_directory(files, path)


def _file_at(files: Files, path: str) -> str | None:
    if path.endswith(COMPONENT_SUFFIXES) and files.exists(path):
        return path
    stem = without_extension(path)
    suffix = path[len(stem) :]
    found = _first(stem + ending for ending in _TRIED_FOR.get(suffix, (suffix,)) if files.exists(stem + ending))
    return found if found or suffix else _first(platforms.variants(files, stem))


def _in_directory(files: Files, directory: str) -> str | None:
    if not files.is_directory(directory):
        return None
    main = files.remember(manifests.package_at, directory).get("main", ())
    return _entry(files, directory, main) or _file_at(files, posixpath.join(directory, "index"))


def package_entry(files: Files, home: str, subpath: str) -> str | None:
    return _first(package_entries(files, home, subpath))


def package_entries(files: Files, home: str, subpath: str) -> list[str]:
    """Every file that a condition may choose, the likeliest first."""
    package = files.remember(manifests.package_at, home)
    if package.get("exports") is not None:
        return _conditional_entries(files, home, manifests.matching(package["exports"], subpath))
    if subpath == ".":
        main = _entry(files, home, [*package.get("main", ()), "index"]) or _file_at(files, joined(home, "src/index"))
    else:
        main = _entry(files, home, [subpath]) or _entry(files, home, [joined("src", subpath)])
    return [main] if main else []


def _conditional_entries(files: Files, home: str, targets: Sequence[str]) -> list[str]:
    found = [path for path in dict.fromkeys(_entry(files, home, [target]) for target in targets) if path]
    # Declarations do not run, so they count only where there is nothing else.
    code = [path for path in found if not path.endswith(DECLARATION_SUFFIXES)]
    return code if found[:1] == code[:1] else [*found[:1], *code]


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
    for path in files.declaring_globally(name):
        own_notes = files.notes(path)
        notes = (path.endswith(SUFFIXES) and own_notes) or {}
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
    if not path.endswith((*SUFFIXES, *COMPONENT_SUFFIXES)):
        return names
    if (shared := platforms.shared_stem(path)) != without_extension(path):
        usual = _file_at(files, shared)
        names += [key_of(shared), key_of(directory)] if key_of(shared) == "index" else [key_of(shared)]
        names += (
            import_names(files, usual) if usual and platforms.shared_stem(usual) == without_extension(usual) else ()
        )
    names += scans.unasked_names(files, path)
    steps = without_extension(path).split("/")
    for pattern, targets in files.remember(_renaming_paths):
        if "*" in pattern and any("*" in target for target in targets):
            names += [key_of(pattern.replace("*", step)) for step in steps]
        elif any(files.remember(source_at, target) == path for target in targets):
            names.append(key_of(pattern))
    names += files.remember(_names_from_aliases).get(path, ())
    for home, package in manifests.packages_above(files, directory):
        if path in (*package_entries(files, home, "."), files.remember(_in_directory, home)):
            other_names = files.remember(workspaces.other_names).get(home, ())
            names += map(key_of, (package["name"], home, *other_names))
        for pattern, targets in [*(package["exports"] or {}).items(), *package["imports"].items()]:
            if "*" not in pattern:
                names += [key_of(pattern)] if path in _conditional_entries(files, home, targets) else []
            elif not _keeps_the_name(pattern, targets):
                names += [key_of(pattern.replace("*", step)) for step in steps]
    return list(dict.fromkeys(names))


def _keeps_the_name(pattern: str, targets: Sequence[str]) -> bool:
    return all(map(_KEEPS_THE_NAME.search, (pattern, *targets)))


def _renaming_paths(files: Files) -> list[tuple[str, tuple[str, ...]]]:
    mappings = (project.paths for project in projects.every_project(files))
    entries = ((key, tuple(targets)) for paths in mappings for key, targets in paths.items())
    starred = (
        (alias.pattern, tuple(map(table.path_of, alias.targets)))
        for table in tool_aliases.every_table(files)
        for alias in table.aliases
        if "*" in alias.pattern
    )
    return [entry for entry in dict.fromkeys([*entries, *starred]) if not _keeps_the_name(*entry)]


def _names_from_aliases(files: Files) -> dict[str, list[str]]:
    """For each file that an alias or a package's `imports` stands for, the keys of their names."""
    names: dict[str, list[str]] = {}
    for table in tool_aliases.every_table(files):
        for alias in (alias for alias in table.aliases if "*" not in alias.pattern):
            for path in (path for target in alias.targets for path in _aliased(files, table, target)):
                names.setdefault(path, []).append(key_of(alias.pattern))
    for home in (folder for homes in files.remember(manifests.packages_by_name).values() for folder in homes):
        for name in files.remember(manifests.package_at, home)["imports"]:
            for path in _in_a_package(files, home, name) or ():
                names.setdefault(path, []).append(key_of(name))
    return names


def may_augment(files: Files, member: Declared) -> bool:
    """Whether a member may be added to a type that is declared elsewhere."""
    owner = member.parent
    if owner is None or owner.kind != "interface":
        return False
    # The extractor flags all that `declare global` and `declare module` hold. A script's interfaces are global.
    return bool(owner.flags & ENTRY) or is_script(files, member.path)
