"""How a project is laid out: where a `require` leads, what is an application, and what a gem publishes."""

import posixpath
import re
from typing import Final

from graphd.facts.definitions import PRIVATE
from graphd.facts.language import Audience, Declared, External, Files, Module, Publishing
from graphd.languages.paths import is_within, joined, nearest, upwards
from graphd.languages.ruby.vocabulary import WRAPPER

_LOAD_PATHS: Final = ("lib", "test", "spec")
_MAGIC_COMMENT: Final = re.compile(
    rb"(?:#!.*\n)?[ \t]*#.*?coding[:=][ \t]*(iso-8859-\d+|euc-jp|shift_jis|windows-125\d)", re.I
)


def encoding(data: bytes) -> str:
    declared = _MAGIC_COMMENT.match(data, 0, 400)
    return declared[1].decode() if declared else "utf-8"


def stem(path: str) -> str:
    return posixpath.basename(path).removesuffix(".rb")


def required(files: Files, importer: str, specifier: str) -> Module | External | None:
    """The extractor writes the path of a `require_relative` with a dot in front."""
    name, directory = specifier.removesuffix(".rb") + ".rb", posixpath.dirname(importer)
    if specifier.startswith("."):
        return Module(path) if files.exists(path := joined(directory, name)) else None
    if (near := nearest(files, directory, *(f"{folder}/{name}" for folder in _LOAD_PATHS))) is not None:
        return Module(near)
    in_gems = [path for path in files.manifests(posixpath.basename(name)) if path.endswith(f"/lib/{name}")]
    return Module(in_gems[0]) if len(in_gems) == 1 and files.exists(in_gems[0]) else External(specifier)


def application_of(files: Files, path: str) -> str | None:
    """The folder of the Rails application that a file is in. Two applications do not share their constants."""
    return files.remember(_application_above, posixpath.dirname(path))


def _application_above(files: Files, directory: str) -> str | None:
    return next((top for top in upwards(directory) if files.exists(joined(top, "config/application.rb"))), None)


def gem_above(files: Files, directory: str) -> str | None:
    """The folder of the nearest gemspec."""
    return next((top for top in upwards(directory) if any(p.endswith(".gemspec") for p in files.listing(top))), None)


def _audience(files: Files, path: str) -> Audience:
    if not re.search(r"(?:^|/)(?:lib|app)/", path):
        return Audience.REPOSITORY
    gem = files.remember(gem_above, posixpath.dirname(path))
    is_shipped = gem is not None and any(is_within(path, joined(gem, folder)) for folder in ("lib", "app"))
    return Audience.EVERYONE if is_shipped else Audience.REPOSITORY


def _is_published(files: Files, symbol: Declared) -> bool:
    if symbol.kind == "class" and symbol.flags & WRAPPER:  # it lives as long as anything in it does
        return True
    return not symbol.flags & PRIVATE and _audience(files, symbol.path) is Audience.EVERYONE


PUBLISHING: Final = Publishing(_is_published, audience=_audience, reflection=("instance_variables",))
