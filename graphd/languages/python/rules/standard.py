"""The members of the standard library's classes, as the interpreter that runs graphd has them."""

import importlib
from functools import cache
from typing import Final

from graphd.facts.expressions import Defined, Expr, Import, Member
from graphd.graph.graph import Graph
from graphd.graph.symbols import SourceFile

_MODULES: Final = frozenset(
    {"argparse", "ast", "cmd", "configparser", "html.parser", "http.client", "http.server", "io", "json", "logging"}
    | {"logging.handlers", "socketserver", "string", "textwrap", "threading", "urllib.request"}
)
"""Their classes are commonly inherited from and seldom gain members, and importing them has no effect."""


def standard_module_of(graph: Graph, file: SourceFile, base: Expr) -> str:
    """The `threading` of a base that is `threading.Thread`. Empty for any module that is not looked into."""
    module = _dotted(graph, file, base).rpartition(".")[0]
    return module if module in _MODULES else ""


def _dotted(graph: Graph, file: SourceFile, name: Expr) -> str:
    if isinstance(name, Defined) and file.symbols[name.index].kind == "alias":
        name = graph.detail(file.symbols[name.index]).value
    if isinstance(name, Member):
        return f"{_dotted(graph, file, name.base)}.{name.name}"
    return name.specifier if isinstance(name, Import) else "?"


@cache
def standard_class_has(module: str, class_name: str, member: str) -> bool | None:
    """None if its methods mention the name, as they do an attribute that they assign."""
    found = getattr(importlib.import_module(module), class_name, None)
    if not isinstance(found, type) or hasattr(found, "__getattr__"):
        return None
    if any(member in vars(owner) for owner in found.__mro__):
        return True
    methods = (value for owner in found.__mro__ for value in vars(owner).values() if hasattr(value, "__code__"))
    return None if any(member in method.__code__.co_names for method in methods) else False
