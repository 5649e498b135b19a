"""What code outside the repository, or a tool, may use."""

import re
from typing import Final

from graphd.facts.definitions import IN_CLASS, IN_HEIRS, PER_CLASS, PRIVATE
from graphd.facts.language import Audience, Declared, Files, Publishing
from graphd.languages.csharp import namespaces, projects, suite

_SIGNS_OF_A_PACKAGE: Final = ("PackageId", "PackageTags", "PackageLicenseExpression", "GeneratePackageOnBuild")


def _audience(files: Files, path: str) -> Audience:
    """A library that says nothing of packing may serve only the application beside it."""
    found = [] if suite.is_test_code(path) else projects.around(files, path)
    libraries = [project.properties for project in found if not project.is_application]
    packed = [own for own in libraries if own.get("IsPackable", "").lower() != "false"]
    if any(sign in own for own in packed for sign in (*_SIGNS_OF_A_PACKAGE, "IsPackable")):
        return Audience.EVERYONE
    return Audience.PERHAPS if packed else Audience.REPOSITORY


def _is_published(files: Files, symbol: Declared) -> bool:
    outer: Declared | None = symbol
    while outer is not None and not outer.flags & PRIVATE:
        outer = outer.parent
    return outer is None and _audience(files, symbol.path) != Audience.REPOSITORY


def _entry_point(files: Files, symbol: Declared) -> str:
    if symbol.parent is not None:
        return "a program's main method" if symbol.name == "Main" and symbol.flags & PER_CLASS else ""
    if any(map(namespaces.is_a_global_using, files.definitions(symbol.path))):
        return "its global usings hold for its whole project"
    return "a program's top-level statements" if namespaces.notes(files, symbol.path).is_a_program else ""


PUBLISHING: Final = Publishing(
    _is_published,
    audience=_audience,
    entry_point=_entry_point,
    marker=re.compile(r"(?<![\w\"?>)])\[(?!Obsolete)[A-Z][\w.]*"),
    may_be_serialised=lambda field: not field.flags & (IN_CLASS | IN_HEIRS | PER_CLASS),
    reflection=("GetValues", "GetNames", "GetFields", "GetProperties"),
)
