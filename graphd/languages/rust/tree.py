"""The tree of modules. It is climbed from a file upwards, so that an answer rests on few other files."""

import posixpath
from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from graphd.facts.language import Declared, Files
from graphd.languages.declared import outwards
from graphd.languages.paths import joined
from graphd.languages.rust import packages
from graphd.languages.rust.manifests import MANIFEST

_FOLDER_OWNERS: Final = ("mod.rs", "lib.rs", "main.rs")


class Declaration(NamedTuple):
    """A `mod name;`, as the extractor notes it."""

    name: str
    folder: str
    """What the inline modules around it add to the directory."""
    path: str
    """Its `#[path]`."""
    scope: int
    is_public: bool


class Parent(NamedTuple):
    file: str
    declaration: Declaration


def notes(files: Files, path: str, key: str) -> Any:
    return (files.notes(path) or {}).get(key, ())


def stem(path: str) -> str:
    """What `a/b.rs` and `a/b/mod.rs` have in common."""
    return path.removesuffix("/mod.rs").removesuffix(".rs")


def _declarations(files: Files, path: str) -> list[Declaration]:
    return [Declaration(*each) for each in notes(files, path, "modules")]


def declared_file(files: Files, declarer: str, name: str, folder: str, path: str) -> str | None:
    beside, below = posixpath.dirname(declarer), declarer.removesuffix(".rs")
    if posixpath.basename(declarer) == "mod.rs" or (path and not folder):
        bases = [beside]
    elif files.remember(_usual_parent, declarer):
        bases = [below]
    else:  # A crate's root, or a file that some `#[path]` names.
        bases = [beside, below]
    endings = [path] if path else [f"{name}.rs", f"{name}/mod.rs"]
    candidates = (joined(base, folder, ending) for base in bases for ending in endings)
    return next((each for each in candidates if each.endswith(".rs") and each[0] != "/" and files.exists(each)), None)


def children(files: Files, path: str) -> Iterator[tuple[str, Parent]]:
    for each in _declarations(files, path):
        if (child := declared_file(files, path, each.name, each.folder, each.path)) is not None:
            yield child, Parent(path, each)


def _usual_parent(files: Files, path: str) -> Parent | None:
    """The file that declares `path`, if it is one of those that the directory's layout suggests."""
    directory, name = posixpath.split(stem(path))
    folder = ""
    while True:
        owners = [joined(directory, each) for each in _FOLDER_OWNERS]
        for candidate in (f"{directory}.rs", *owners):
            for each in _declarations(files, candidate) if candidate != path and files.exists(candidate) else ():
                if (each.name, each.folder, each.path) == (name, folder, ""):
                    return Parent(candidate, each)
        if not directory or files.exists(joined(directory, MANIFEST)):
            return None
        directory, last = posixpath.split(directory)
        folder = joined(last, folder)


def _parent(files: Files, path: str) -> Parent | None:
    target = packages.target_at(files, path)
    if target is not None and posixpath.basename(path) in _FOLDER_OWNERS[1:]:
        return None
    if (usual := files.remember(_usual_parent, path)) is not None or target is not None:
        return usual
    for sibling in files.listing(posixpath.dirname(path.removesuffix("/mod.rs"))):
        if sibling.endswith(".rs") and sibling != path and (found := dict(children(files, sibling)).get(path)):
            return found
    package = packages.package_of(files, path)
    return None if package is None else files.remember(package_tree, package.manifest).get(path)


def package_tree(files: Files, manifest: str) -> dict[str, Parent | None]:
    """Every module of a package. This reads them all, so it is the last resort."""
    package = packages.package_of(files, manifest)
    waiting = [] if package is None else packages.roots(files, package)
    found: dict[str, Parent | None] = dict.fromkeys(waiting)
    for path in waiting:
        for child, parent in children(files, path):
            if child not in found:
                found[child] = parent
                waiting.append(child)
    return found


def parents(files: Files, path: str) -> list[Parent]:
    """The declarations that lead to a file, from its own up to the one in the crate's root."""
    return [] if path.startswith("/") else files.remember(_parents, path)


def _parents(files: Files, path: str) -> list[Parent]:
    found: list[Parent] = []
    seen = {path}
    while (parent := files.remember(_parent, path)) is not None and parent.file not in seen:
        found.append(parent)
        seen.add(path := parent.file)
    return found


def crate_root(files: Files, path: str) -> str:
    """A file that nothing declares, such as one pulled in by `include!`, is taken to be of the crate around it."""
    chain = parents(files, path)
    top = chain[-1].file if chain else path
    if packages.target_at(files, top) is None and (package := packages.package_of(files, top)) is not None:
        for root in (package.library, joined(package.directory, "src/main.rs")):
            if top.startswith(posixpath.dirname(root) + "/") and files.exists(root):
                return root
    return top


def modules_around(files: Files, path: str) -> Iterator[Declared]:
    """The files and inline modules above a file, innermost first."""
    for parent in parents(files, path):
        yield from modules_at(files.definitions(parent.file)[parent.declaration.scope])


def modules_at(definition: Declared) -> Iterator[Declared]:
    return (each for each in outwards(definition) if each.kind in ("namespace", "file"))


def encloses(files: Files, outer: Declared, inner: Declared) -> bool:
    return outer in (modules_at(inner) if outer.path == inner.path else modules_around(files, inner.path))


def module_path(files: Files, definition: Declared) -> list[str]:
    """The names of the modules from the crate's root down to a definition."""
    names = [each.name for each in modules_at(definition)]
    for parent in parents(files, definition.path):
        scope = files.definitions(parent.file)[parent.declaration.scope]
        names += [parent.declaration.name, *(each.name for each in modules_at(scope))]
    return [name for name in reversed(names) if name]
