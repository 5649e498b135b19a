"""What the extractor's specifiers lead to, and which items a library offers to others.

A specifier is a word and its operands, with SEPARATOR between them:

    mod NAME FOLDER PATH    the file of a `mod name;`
    super STEPS             a module above the file
    crate                   the crate's root
    2015                    the same, but only in that edition, where `use` starts from there
    extern NAME             another crate
    macro NAME              the file whose macro is in sight without a path
"""

import posixpath
from itertools import islice
from typing import Final

from graphd.facts.definitions import PRIVATE
from graphd.facts.language import Declared, External, Files, Module
from graphd.facts.names import words
from graphd.languages.rust import packages, tree

SEPARATOR: Final = "\0"
STANDARD_CRATES: Final = frozenset({"std", "core", "alloc"})
LIBRARY: Final = {
    **dict.fromkeys(STANDARD_CRATES, "std"),
    **dict.fromkeys(("actix_web", "axum", "axum_extra"), "extractors"),
}
"""The crates that have a description of their own, and the stub that holds it."""
LIBRARY_MODULES: Final = words(
    b"any array atomic binary_heap borrow boxed btree_set cell char clone cmp collections convert default ffi fmt"
    b" future hash hash_set io iter marker mem mpsc ops option path pin prelude ptr rc result slice str string sync"
    b" task thread unsync v1 vec vec_deque eyre extract response web"
)
"""The library's descriptions are flat: each of these modules is the whole of one."""


def find(files: Files, importer: str, specifier: str) -> Module | External | None:
    word, *operands = specifier.split(SEPARATOR)
    found: str | External | None
    if word == "mod":
        found = tree.declared_file(files, importer, *operands)
    elif word == "super":
        above = next(islice(tree.modules_around(files, importer), int(operands[0]) - 1, None), None)
        return None if above is None else Module(above.path, namespace=files.definitions(above.path).index(above))
    elif word == "extern":
        found = _crate_named(files, importer, operands[0])
    elif word == "macro":
        found = _file_of_macro(files, importer, operands[0])
    elif word == "crate" or _is_2015(files, importer):
        found = tree.crate_root(files, importer)
    else:
        found = None
    return Module(found) if isinstance(found, str) else found


def _is_2015(files: Files, path: str) -> bool:
    package = packages.package_of(files, path)
    return package is not None and bool(package.notes.get("is_2015"))


def _crate_named(files: Files, importer: str, name: str) -> str | External | None:
    if name in STANDARD_CRATES:
        return External(name)
    directory = posixpath.dirname(importer)
    if (found := packages.crate_named(files, directory, name)) is not None:
        return found
    root = tree.crate_root(files, importer)
    original = dict(tree.notes(files, root, "crates")).get(name)
    if original is None:
        return None
    if original == "self":
        return root
    return External(original) if original in STANDARD_CRATES else packages.crate_named(files, directory, original)


def _file_of_macro(files: Files, importer: str, name: str) -> str | None:
    """The one file whose macro of this name reaches the importer without a path."""
    offering = [path for path in files.introducing(name) if path.endswith(".rs") and name in _macros(files, path)]
    if not offering:
        return None
    root = tree.crate_root(files, importer)
    around = [parent.file for parent in tree.parents(files, importer)]
    # A module that several crates declare, as the tests of a package do, belongs to each of them.
    for module in (importer, *around):
        if module in offering:
            return module
        children = files.remember(tree.children_by_path, module)
        if declared := [path for path in offering if path in children]:
            return declared[0] if len(declared) == 1 else next(path for path in children if path in declared)
    found = [path for path in offering if tree.crate_root(files, path) == root]
    if not found:
        libraries = packages.linked_libraries(files, importer)
        found = [path for path in offering if _macros(files, path)[name] and tree.crate_root(files, path) in libraries]
    return found[0] if len(found) == 1 else None


def providers(files: Files, module: Module, name: str) -> list[str]:
    """The root of a crate also offers every macro that the crate exports."""
    if module.file is None:
        return []
    if packages.target_at(files, module.file) is None:
        return [module.file]
    others = (path for path in files.introducing(name) if path.endswith(".rs") and path != module.file)
    exporting = [path for path in others if _macros(files, path).get(name)]
    return [module.file, *(path for path in exporting if tree.crate_root(files, path) == module.file)]


def is_one_file(files: Files, module: Module) -> bool:
    return module.file is not None and packages.target_at(files, module.file) is None


def _macros(files: Files, path: str) -> dict[str, bool]:
    """A file's macros, and whether each is exported."""
    return dict(tree.notes(files, path, "macros"))


def import_names(files: Files, path: str) -> list[str]:
    if chain := tree.parents(files, path):
        return [chain[0].declaration.name]
    package = packages.package_of(files, path)
    return [package.library_name if package and path == package.library else posixpath.basename(tree.stem(path))]


def is_published(files: Files, symbol: Declared) -> bool:
    if symbol.flags & PRIVATE:
        return False
    root = tree.crate_root(files, symbol.path)
    if packages.target_at(files, root) != packages.Target("lib"):
        return False
    # A type can get out in any signature, and takes its public members along. An exported macro is at the root.
    is_member = symbol.parent is not None and symbol.parent.kind not in ("file", "namespace")
    if is_member or _macros(files, symbol.path).get(symbol.name):
        return True
    names = [symbol.name]
    for module in tree.steps_to_root(files, symbol):
        names.append(module.name)
        if not module.is_public:  # It takes a `pub use` of the symbol, or of a module on the way here, to get out.
            package = packages.package_of(files, root)
            return not files.remember(_re_exported, root if package is None else package.manifest).isdisjoint(names)
    return True


def _re_exported(files: Files, top: str) -> frozenset[str]:
    """The names that a `pub use` ends in, or takes everything from, in a package or a lone root."""
    paths = files.remember(tree.package_tree, top) or [top]
    return frozenset(name for path in paths for name in tree.notes(files, path, "re_exports"))
