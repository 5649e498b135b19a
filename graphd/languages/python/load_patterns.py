"""Which modules an import of a computed name may load. A pattern is a dotted name, with a star for what is unknown."""

import posixpath
from fnmatch import fnmatchcase
from glob import escape
from typing import Final

from graphd.facts.keys import COMPUTED_IMPORT, IMPLIED
from graphd.facts.language import Files, Module
from graphd.languages.python import layout

OWN_MODULE: Final = "<module>"
"""At the start of a pattern, the importer's `__name__`."""
OWN_PACKAGE: Final = "<package>"


def implied_names(source: bytes) -> tuple[str, ...]:
    return (IMPLIED, COMPUTED_IMPORT) if b"import_module" in source or b"__import__" in source else (IMPLIED,)


def may_load(files: Files, importer: str, pattern: str, path: str) -> bool:
    loaded = "/".join(layout.module_parts(path))
    return any(fnmatchcase(f"/{loaded}", glob) for glob in files.remember(_as_paths, importer, pattern))


def _as_paths(files: Files, importer: str, pattern: str) -> list[str]:
    """Patterns for a module's path with no extension, after a slash."""
    first, _, rest = pattern.partition(".")
    if "*" in first:
        start = first.replace(OWN_MODULE, "").replace(OWN_PACKAGE, "")
        return [posixpath.join("*" if start == "*" else f"*/{start}", *filter(None, rest.split(".")))]
    if first == OWN_MODULE:
        folders = ["/".join(layout.module_parts(importer))]
    elif first == OWN_PACKAGE:
        folders = [posixpath.dirname(importer)]
    else:
        folders = _paths_of(layout.find(files, importer, first))
    return [posixpath.join("/", escape(folder), *filter(None, rest.split("."))) for folder in folders]


def _paths_of(module: object) -> list[str]:
    if not isinstance(module, Module):
        return []
    return ["/".join(layout.module_parts(module.file))] if module.file else list(layout.directories_of(module))
