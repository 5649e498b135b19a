"""What code outside the repository, or a tool, may use."""

import re
from typing import Final

from graphd.facts.definitions import PER_CLASS, PRIVATE, SUPPLIED
from graphd.facts.language import Audience, Declared, Files, Publishing
from graphd.languages.java import builds, layout


def _is_published(files: Files, symbol: Declared) -> bool:
    # Spring Data, among others, finds the implementation of an interface by this suffix.
    interface = symbol.name.removesuffix("Impl")
    if symbol.kind == "class" and interface != symbol.name and files.declaring(interface):
        return True
    return layout.is_published(files, symbol)


def _audience(files: Files, path: str) -> Audience:
    if not any(layout.is_published(files, top) for top in files.definitions(path)[:1]):
        return Audience.REPOSITORY
    has_an_app = any(builds.at(files, f"app/{name}").is_application for name in (builds.POM, *builds.GRADLE_BUILDS))
    return Audience.PERHAPS if has_an_app else Audience.EVERYONE


def _entry_point(files: Files, symbol: Declared) -> str:
    return "a program's main method" if symbol.name == "main" and symbol.kind == "method" else ""


def _may_be_serialised(field: Declared) -> bool:
    """Jackson takes a record's components and public fields. It reaches any other through a getter, which is a use."""
    return bool(field.flags & SUPPLIED) or not field.flags & (PRIVATE | PER_CLASS)


PUBLISHING: Final = Publishing(
    _is_published,
    audience=_audience,
    entry_point=_entry_point,
    marker=re.compile(r"""(?<![\w"{])@(?!Override|Deprecated|SuppressWarnings|interface)[\w.]+"""),
    accessor=re.compile(r"(?:get|set|is)([A-Z]\w*)"),
    may_be_serialised=_may_be_serialised,
    reflection=("values", "valueOf", "ordinal", "getDeclaredFields", "toJson", "fromJson", "Serializable"),
)
