"""What code outside the repository, or a tool, may use."""

import posixpath
import re
from typing import Final

from graphd.facts.definitions import IN_CLASS, IN_HEIRS, PER_CLASS, PRIVATE
from graphd.facts.language import Audience, Declared, Files, Publishing
from graphd.languages.declared import outwards
from graphd.languages.paths import is_within, joined
from graphd.languages.php import composer, layout, suite


def _audience(files: Files, path: str) -> Audience:
    package = composer.around(files, posixpath.dirname(path))
    if package is None or not package.is_library or suite.is_test_code(path):
        return Audience.REPOSITORY
    if not any(is_within(path, joined(package.directory, folder)) for folder in package.published):
        return Audience.REPOSITORY
    # Many applications have a name, and do not say that they are projects.
    has_an_app = any(files.exists(joined(package.directory, name)) for name in ("artisan", "public/index.php"))
    return Audience.PERHAPS if has_an_app else Audience.EVERYONE


def _is_published(files: Files, symbol: Declared) -> bool:
    is_internal = any(outer.flags & PRIVATE for outer in outwards(symbol))
    return not is_internal and _audience(files, symbol.path) != Audience.REPOSITORY


def _entry_point(files: Files, symbol: Declared) -> str:
    is_script = symbol.kind == "file" and symbol.path.endswith(".php") and layout.notes(files, symbol.path).is_script
    return "a script, which a server or a framework may load" if is_script else ""


PUBLISHING: Final = Publishing(
    _is_published,
    audience=_audience,
    entry_point=_entry_point,
    marker=re.compile(r"#\[(?!\\?(?:Override|ReturnTypeWillChange|Deprecated)\b)[\w\\]+|(?<![\w{])@[A-Z][\w\\]*"),
    hooks=re.compile(r"handle|process|boot|register|supports\w*|on[A-Z]\w*"),
    accessor=re.compile(r"(?:get|set|is|has)([A-Z]\w*)"),
    # `json_encode` takes every public property.
    may_be_serialised=lambda field: not field.flags & (IN_CLASS | IN_HEIRS | PER_CLASS),
    reflection=("cases", "from", "tryFrom", "get_object_vars", "get_class_vars", "getProperties", "getConstants"),
)
