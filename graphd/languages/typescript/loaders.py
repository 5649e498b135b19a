"""Calls that load modules by a computed name, a glob or a folder."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Lookup
from graphd.facts.keys import COMPUTED_IMPORT
from graphd.languages.kit import child, parts
from graphd.languages.typescript.conventions import GLOBS, HERE, HOLE, PACKAGE_ROOT
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.written_paths import written_path

_GLOBBING: Final = ("import.meta.glob", "import.meta.globEager")
_EXTENSIONS: Final = re.compile(r"((?:\\\.\w+)*)\\\.(?:(\w+\??)|\((?:\?:)?([\w|?]+)\))\$$")
"""The end of a regular expression such as `/\\.stories\\.(js|tsx?)$/`."""
_SAYS_SOMETHING: Final = re.compile(rf"^(?:\.|{HERE}|{PACKAGE_ROOT})|(?<![.\w])\w")
"""A path has to have a start or a name. With no more than an extension it could be anything."""


def use_computed_import(context: Context, function: Node, arguments: list[Node], scope: Scope) -> None:
    """Record the call if it is one. `load_patterns` reads what is recorded."""
    called = context.text(function)
    if not arguments:
        return
    if called in ("import", "require"):
        path = written_path(context, arguments[0])
        pattern = path if _SAYS_SOMETHING.search(path) else ""
    elif called in _GLOBBING:
        listed = parts(arguments[0]) if arguments[0].type == "array" else arguments[:1]
        base = _option(context, arguments, "base")
        pattern = GLOBS + "\n".join(_from_base(written_path(context, glob), base) for glob in listed)
    elif called == "require.context":
        pattern = _folder(context, *arguments[:3])
    elif called == "import.meta.webpackContext":
        pattern = _folder(context, arguments[0], *(_given(context, arguments, key) for key in ("recursive", "regExp")))
    else:
        return
    if pattern:
        context.use(COMPUTED_IMPORT, Lookup(COMPUTED_IMPORT, None, pattern), scope, function)


def _given(context: Context, arguments: list[Node], key: str) -> Node | None:
    """An entry of the object of options that comes second."""
    entries = parts(arguments[1]) if len(arguments) > 1 else []
    return next((child(entry, "value") for entry in entries if context.text(child(entry, "key")) == key), None)


def _option(context: Context, arguments: list[Node], key: str) -> str:
    return written_path(context, value) if (value := _given(context, arguments, key)) else ""


def _from_base(glob: str, base: str) -> str:
    negation, path = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    return f"{negation}{base}/{path}" if base and path.startswith(".") else glob


def _folder(context: Context, folder: Node, recursive: Node | None = None, regex: Node | None = None) -> str:
    """Of the regular expression only the extensions are heeded, so more files may match than webpack takes."""
    start = written_path(context, folder).rstrip("/") + ("/*" if context.text(recursive) == "false" else "/**/*")
    source = context.text(regex and child(regex, "pattern"))
    ending = _EXTENSIONS.search(source[-200:])
    if HOLE in start:
        return ""
    if ending is None or "|" in source.removesuffix(ending[0]):
        return GLOBS + start
    choices = (ending[2] or ending[3]).split("|")
    spellings = (re.sub(r"(\w)\?", optional, choice) for choice in choices for optional in (r"\1", ""))
    stem = ending[1].replace("\\", "")
    return GLOBS + "\n".join(dict.fromkeys(f"{start}{stem}.{extension}" for extension in spellings))
