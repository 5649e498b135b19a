"""Tests, as pytest and unittest know them."""

import posixpath
import re
from typing import Final

from graphd.facts.language import Declared, Files
from graphd.languages.paths import upwards

_TEST_FILE: Final = re.compile(r"(?:test_.*|.*_tests?|tests?)\.py", re.DOTALL)

_OPERATORS: Final = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "matmul": "@",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "lshift": "<<",
    "rshift": ">>",
    "and": "&",
    "or": "|",
    "xor": "^",
}
_SPELLINGS: Final = {
    name: pattern
    for names, pattern in {
        "eq": r"[=!]=|Equal\(",
        "ne": r"!=|NotEqual\(",
        "lt le gt ge": r" [<>]=? |sort|assert(Less|Greater)",
        "hash": r"\b(hash|set|frozenset)\(",
        "bool": r"\bbool\(|assert (not )?[\w.]+\n|assert(True|False)\(",
        "contains": r"(assert|if) .* in |In\(",
        "iter next": r"\bfor .* in |\b(iter|next|list|tuple|sorted|set|dict|join)\(",
        "aiter anext": r"async for |\ba(iter|next)\(",
        "enter exit": r"\bwith (?!pytest\.|self\.assert)",
        "aenter aexit": r"async with ",
        "await": r"\bawait ",
        "getitem missing": r"[\w)\]]\[",
        "setitem": r"\] [-+|]?= ",
        "delitem": r"\bdel .*\[",
        "getattr getattribute": r"(get|has)attr\(|AttributeError",
        "set setattr": r"\.\w+ = |setattr\(",
        "delete delattr": r"\bdel \w+\.|delattr\(",
        "str format": r"\b(str|print|format)\(|\bf[\"']",
        "repr": r"repr\(|!r\b|%r",
        "copy deepcopy": r"copy\(",
        "reduce reduce_ex getstate setstate getnewargs": r"pickle|copy\(",
        "neg": r"[ (]-[a-zA-Z(]",
        "invert": r"~[\w(]",
    }.items()
    for name in names.split()
}


def is_test_file(path: str) -> bool:
    return _TEST_FILE.fullmatch(path, path.rfind("/") + 1) is not None


def is_test_code(path: str) -> bool:
    rooted = "/" + path
    is_with_tests = "/tests/" in rooted or rooted.startswith(("/test/", "/testing/"))
    return is_with_tests or rooted.endswith("/conftest.py") or is_test_file(path)


def may_be_a_prop(symbol: Declared) -> bool:
    """Whether test code may define the symbol for a library to call or discover, without ever naming it."""
    is_nested = symbol.parent is not None and symbol.parent.kind != "file"
    if symbol.kind == "field":
        return True
    if symbol.kind == "method":
        return not symbol.name.startswith("_") or symbol.dotted_name.count(".") > 1
    return symbol.kind == "class" and (is_nested or not is_test_file(symbol.path))


def conftests(files: Files, path: str) -> list[str]:
    candidates = (posixpath.join(folder, "conftest.py") for folder in upwards(posixpath.dirname(path)))
    return list(filter(files.exists, candidates))


def implicit_call_pattern(method: str) -> str | None:
    """What code that calls a special method looks like."""
    if not (method.startswith("__") and method.endswith("__")):
        return None
    name = method.strip("_")
    if operator := _OPERATORS.get(name) or (name[:1] in "ri" and _OPERATORS.get(name[1:])):
        return rf" {re.escape(operator)}=? "
    return _SPELLINGS.get(name, rf"\b{re.escape(name)}\(")
