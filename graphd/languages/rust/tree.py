"""The tree of modules. It is climbed from a file upwards, so that an answer rests on few other files."""

import itertools
import posixpath
from collections.abc import Iterator, Sequence
from typing import Any, Final, NamedTuple

from graphd.facts.definitions import PRIVATE
from graphd.facts.language import Declared, Files
from graphd.languages.declared import outwards
from graphd.languages.paths import joined
from graphd.languages.rust import packages
from graphd.languages.rust.manifests import MANIFEST

_ROOT_NAMES: Final = ("lib.rs", "main.rs")


class Declaration(NamedTuple):
    """A `mod name;`, as the extractor notes it."""

    name: str
    folder: str
    """What the inline modules around it add to the directory."""
    path: str
    """Its `#[path]`."""
    scope: int
    """The index of the file or inline module that holds it."""
    is_public: bool
    conditions: Sequence[str]
    """The predicates of its `#[cfg]`."""


class Parent(NamedTuple):
    file: str
    declaration: Declaration


class Step(NamedTuple):
    name: str
    is_public: bool


def notes(files: Files, path: str, key: str) -> Any:
    return (files.notes(path) or {}).get(key, ())


def stem(path: str) -> str:
    """What `a/b.rs` and `a/b/mod.rs` have in common."""
    return path.removesuffix("/mod.rs").removesuffix(".rs")


def _declarations(files: Files, path: str) -> list[Declaration]:
    return [Declaration(*row) for row in notes(files, path, "modules")]


def _in_usual_places(files: Files, path: str) -> dict[tuple[str, str], Declaration]:
    """A file's declarations that have no `#[path]`, by name and folder."""
    return {(module.name, module.folder): module for module in reversed(_declarations(files, path)) if not module.path}


def declared_file(files: Files, declarer: str, name: str, folder: str, path: str) -> str | None:
    """The file of a `mod name;` in `declarer`. The other arguments are those of a `Declaration`."""
    beside, below = posixpath.dirname(declarer), declarer.removesuffix(".rs")
    if posixpath.basename(declarer) == "mod.rs" or (path and not folder):
        bases = [beside]
    elif files.remember(_usual_parent, declarer):
        bases = [below]
    else:  # A crate's root, or a file that some `#[path]` names.
        bases = [beside, below]
    endings = [path] if path else [f"{name}.rs", f"{name}/mod.rs"]
    candidates = (joined(base, folder, ending) for base in bases for ending in endings)
    return next((file for file in candidates if file.endswith(".rs") and file[0] != "/" and files.exists(file)), None)


def children(files: Files, path: str) -> Iterator[tuple[str, Parent]]:
    for module in _declarations(files, path):
        if (child := declared_file(files, path, module.name, module.folder, module.path)) is not None:
            yield child, Parent(path, module)


def children_by_path(files: Files, path: str) -> dict[str, Parent]:
    return dict(children(files, path))


def _usual_parent(files: Files, path: str) -> Parent | None:
    """The file that declares `path`, if it is one of those that the directory's layout suggests."""
    directory, name = posixpath.split(stem(path))
    folder = ""
    while True:
        owners = [joined(directory, owner) for owner in ("mod.rs", *_ROOT_NAMES)]
        for candidate in (f"{directory}.rs", *owners):
            if candidate == path or not files.exists(candidate):
                continue
            if (module := files.remember(_in_usual_places, candidate).get((name, folder))) is not None:
                return Parent(candidate, module)
        if not directory or files.exists(joined(directory, MANIFEST)):
            return None
        directory, last = posixpath.split(directory)
        folder = joined(last, folder)


def _parent(files: Files, path: str) -> Parent | None:
    target = packages.target_at(files, path)
    if target is not None and posixpath.basename(path) in _ROOT_NAMES:
        return None
    if (usual := files.remember(_usual_parent, path)) is not None or target is not None:
        return usual
    # Only a `#[path]` can lead here, and it most often stands in a file nearby.
    for sibling in files.listing(posixpath.dirname(path.removesuffix("/mod.rs"))):
        is_a_module = sibling.endswith(".rs") and sibling != path
        if is_a_module and (found := files.remember(children_by_path, sibling).get(path)):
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
    return (around for around in outwards(definition) if around.kind in ("namespace", "file"))


def enclosing(files: Files, inner: Declared) -> Iterator[Declared]:
    return itertools.chain(modules_at(inner), modules_around(files, inner.path))


def steps_to_root(files: Files, definition: Declared) -> list[Step]:
    """The modules from a definition up to its crate's root, which has no name and is left out."""
    steps = _inline_steps(definition)
    for file, module in parents(files, definition.path):
        steps += [Step(module.name, module.is_public), *_inline_steps(files.definitions(file)[module.scope])]
    return steps


def _inline_steps(definition: Declared) -> list[Step]:
    return [
        Step(around.name, not around.flags & PRIVATE) for around in outwards(definition) if around.kind == "namespace"
    ]
