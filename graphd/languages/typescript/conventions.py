"""The names on which the extractor, the library's stubs and the layout agree."""

import re
from typing import Final

from graphd.facts.names import anchor

SUFFIXES: Final = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
DECLARATION_SUFFIXES: Final = (".d.ts", ".d.mts", ".d.cts")

# Members that stand for syntax.
CALL: Final = "__call"
INDEX: Final = "__index"
DEFAULT: Final = "__default"
ELEMENT: Final = "__element"
AWAITED: Final = "__awaited"
PROVEN: Final = "__proven"
PROVEN_OF_THIS: Final = "__proven_of_this"
TAGS_OF: Final = "__tags_of_"
"""With a property's name: the literals that its type allows, by which a union's members are told apart."""

WHOLE: Final = "export="
"""The export that `module.exports = x` and `export = x` make."""
GLOBALS: Final = "<globals>"
"""As a specifier: what scripts and ambient declarations give to every file of a project."""
NAMELESS: Final = "__nameless"
"""Indexes a use of a default export that spells no name of its file, as in `from ".."` or `module.default`."""

_EXTENSION: Final = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_NAMELESS_SPECIFIER: Final = re.compile(rb"""["'`][./@~#$]+["'`]|/\.\.?/?["'`]""")


def without_extension(path: str) -> str:
    return _EXTENSION.sub("", path)


def key_of(specifier: str) -> str:
    """The word under which an import of a whole file, or of its default export, is indexed."""
    last = without_extension(specifier.rstrip("/").rpartition("/")[2])
    return anchor(last) or NAMELESS


def implied_names(source: bytes) -> tuple[str, ...]:
    may_be_nameless = b".default" in source or b"default:" in source or _NAMELESS_SPECIFIER.search(source)
    return (NAMELESS,) if may_be_nameless else ()


def indexed_name(property_name: str) -> str:
    return NAMELESS if property_name == "default" else property_name
