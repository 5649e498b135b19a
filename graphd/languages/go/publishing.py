"""What code outside the repository, or a tool, may use."""

import posixpath
import re
from typing import Final

from graphd.facts.definitions import ENTRY, PRIVATE
from graphd.facts.language import Audience, Declared, Files, Publishing
from graphd.languages.go import modules, packages


def _audience(files: Files, path: str) -> Audience:
    directory = posixpath.dirname(path)
    root = modules.root_of(files, directory)
    if root is None or modules.manifest(files, root) is None or files.exists(posixpath.join(root, "main.go")):
        return Audience.REPOSITORY
    is_importable = "internal" not in directory.split("/") and packages.notes(files, path)["package"] != "main"
    if not is_importable:
        return Audience.REPOSITORY
    return Audience.PERHAPS if files.is_directory(posixpath.join(root, "cmd")) else Audience.EVERYONE


def _entry_point(files: Files, symbol: Declared) -> str:
    if symbol.kind == "method":
        return "an HTTP handler" if symbol.name == "ServeHTTP" else ""
    if symbol.kind != "function" or not symbol.flags & ENTRY:
        return ""
    return {"main": "a program's main function", "init": "runs when its package is loaded"}.get(symbol.name, "")


PUBLISHING: Final = Publishing(
    packages.is_published,
    audience=_audience,
    entry_point=_entry_point,
    field_tag=re.compile(r'`(\w+):"(?!-")'),
    may_be_serialised=lambda field: not field.flags & PRIVATE,
    reflection=("unsafe", "binary", "NumField"),
)
