"""What code outside the repository may use."""

import posixpath
import re
from typing import Final

from graphd.facts.definitions import ENTRY, LOCAL, PRIVATE, TYPE_ALIAS, VARIANT
from graphd.facts.language import Audience, Declared, Files, Publishing
from graphd.languages.c import manifests, suite
from graphd.languages.c.vocabulary import EXPORTED, HEADERS, MACRO, SOURCES
from graphd.languages.paths import joined, upwards

_HOLDS_A_PLACE: Final = re.compile(r"(?i)^_*(?:pad|reserved|unused|dummy|align|spare)")
_NO_PRODUCT: Final = frozenset(
    {"example", "examples", "samples", "demo", "bench", "benchmarks", "fuzz", "fuzzing", "tools"}
)


def is_offered(files: Files, symbol: Declared) -> bool:
    """Whether a library's users get this very declaration: it is marked for them, or stands in a header for them."""
    if symbol.flags & PRIVATE or symbol.parent is None:
        return False
    if symbol.flags & EXPORTED:
        return True
    return symbol.path.endswith(HEADERS) and files.remember(_is_a_public_header, symbol.path)


def _is_a_public_header(files: Files, path: str) -> bool:
    directories = path.split("/")[:-1]
    if not {"internal", "detail", "private", *_NO_PRODUCT}.isdisjoint(directories):
        return False
    if any(own.flags & EXPORTED for own in files.definitions(path)):
        return True
    if "include" in directories and directories[-1] != "include":  # `include/NAME/` is laid out to be installed
        return True
    lists = (files.notes(joined(above, manifests.CMAKE)) for above in upwards(posixpath.dirname(path)))
    is_installed = any(own is not None and own["installs_headers"] for own in lists)
    return is_installed and ("include" in directories or not files.is_directory("include"))


def _is_a_library(files: Files) -> bool:
    """No program is there to use it, apart from tests and examples."""
    return not files.any_introduces("main", _is_a_product_s_source)


def _is_a_product_s_source(path: str) -> bool:
    return path.endswith(SOURCES) and not suite.is_test_code(path) and _NO_PRODUCT.isdisjoint(path.split("/"))


def _is_published(files: Files, symbol: Declared) -> bool:
    if symbol.flags & VARIANT or (symbol.kind == "field" and _HOLDS_A_PLACE.search(symbol.name)):
        return True  # those after it are numbered, or laid out, by it
    if symbol.kind == "type" and not symbol.flags & TYPE_ALIAS:
        return True  # an enum is used through its constants
    is_shut_in = symbol.flags & (LOCAL | MACRO | PRIVATE) or symbol.kind not in ("function", "variable")
    if is_shut_in and (symbol.flags & PRIVATE or not symbol.path.endswith(HEADERS)):
        return False
    return not suite.is_test_code(symbol.path) and files.remember(_is_a_library)


def _audience(files: Files, path: str) -> Audience:
    is_for_others = path.endswith(HEADERS) and files.remember(_is_a_library)
    return Audience.PERHAPS if is_for_others else Audience.REPOSITORY


def _entry_point(files: Files, symbol: Declared) -> str:
    is_main = symbol.name == "main" and symbol.kind == "function" and symbol.flags & ENTRY
    return "a program's main function" if is_main else ""


PUBLISHING: Final = Publishing(_is_published, audience=_audience, entry_point=_entry_point, enums_are_enumerable=False)
