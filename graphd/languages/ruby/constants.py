"""The constants of a repository, by their full names. Any file may define one or open it again.

No `require` is needed to find one, which is how autoloading behaves too.
"""

from collections.abc import Mapping, Sequence
from typing import Final

from graphd.facts.expressions import Lookup
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.ruby import project
from graphd.languages.ruby import vocabulary as v

_KINDS: Final = ("class", "variable")


def is_group(symbol: Symbol) -> bool:
    return symbol.flags & v.GROUP == v.GROUP


def qualified(outer: str, name: str) -> str:
    return f"{outer}::{name}" if outer else name


def nesting(scope: Symbol) -> list[Symbol]:
    """The classes that are written around a place, innermost first."""
    return [outer for outer in (scope, *scope.ancestors()) if outer.kind == "class" and not is_group(outer)]


def full_name(graph: Graph, symbol: Symbol) -> str:
    """Such as `Shop::Cart`. For a class with no name it is that of the class around."""
    parent = symbol.parent
    if parent is None:
        return ""
    if symbol.kind == "namespace" and parent.kind != "namespace" and parent.index:
        return _qualifier(graph, symbol)
    outer = full_name(graph, parent)
    return qualified(outer, symbol.name) if symbol.kind in (*_KINDS, "namespace") and not is_group(symbol) else outer


@inferred("")
def _qualifier(graph: Graph, symbol: Symbol) -> str:
    """The `Shop` of `class Shop::Cart` is looked up like any constant."""
    names = (qualified(full_name(graph, outer), symbol.name) for outer in nesting(symbol))
    return next((name for name in names if name in _named(graph, symbol.name)), symbol.name)


@inferred({})
def _named(graph: Graph, name: str) -> Mapping[str, Sequence[Symbol]]:
    """The constants that end in one name, by their full names."""
    found: dict[str, list[Symbol]] = {}
    for path in graph.introducing(name):
        if (file := graph.file(path)) is not None and file.language.family == "ruby":
            for symbol in file.named(name):
                if symbol.kind in _KINDS and not is_group(symbol):
                    found.setdefault(full_name(graph, symbol), []).append(symbol)
    return found


def is_defined(graph: Graph, last_name: str) -> bool:
    return bool(_named(graph, last_name))


def is_nested(graph: Graph, last_name: str) -> bool:
    """Whether some class or module has a constant of this name."""
    return any(name != last_name for name in _named(graph, last_name))


def definitions(graph: Graph, name: str, user: SourceFile) -> Sequence[Symbol]:
    """Those of a full name that code in a file gets, the main one first. Of a class, the openings that add to it."""
    found = openings(graph, name, user)
    return [symbol for symbol in found if not symbol.flags & v.WRAPPER] or found[:1]


def openings(graph: Graph, name: str, user: SourceFile) -> Sequence[Symbol]:
    found = _named(graph, name.rpartition("::")[2]).get(name, ())
    if not found or (len(found) == 1 and found[0].file is user):
        return found
    own_test = user.path if user.may_hold_tests and any(symbol.file is user for symbol in found) else ""
    return _visible(graph, name, project.application_of(graph, user.path), user.is_test_code, own_test)


@inferred(())
def _visible(graph: Graph, name: str, application: str | None, is_in_tests: bool, own_test: str) -> Sequence[Symbol]:
    """A test file that defines a class means its own, and not the like-named one of another test."""
    found = [
        symbol
        for symbol in _named(graph, name.rpartition("::")[2]).get(name, ())
        if (is_in_tests or not symbol.file.is_test_code)
        and not (own_test and symbol.file.may_hold_tests and symbol.path != own_test)
        and (application is None or project.application_of(graph, symbol.path) in (None, application))
    ]
    return tuple(sorted(found, key=lambda symbol: _rank(graph, symbol)))


def _rank(graph: Graph, symbol: Symbol) -> tuple[bool, bool, bool]:
    """The product's before a test's, and then the one in the file that is named after it, or that has a superclass."""
    is_at_home = project.stem(symbol.path).replace("_", "") == symbol.name.replace("_", "").lower()
    bases = () if is_at_home or symbol.flags & v.WRAPPER else graph.detail(symbol).bases
    has_superclass = any(isinstance(base, Lookup) and base.way == v.INHERITS for base in bases)
    return symbol.file.is_test_code, not is_at_home, not has_superclass


def bodies(graph: Graph, symbol: Symbol) -> Sequence[Symbol]:
    """A class's opening, and after it the others that add to the class."""
    if symbol.kind != "class" or is_group(symbol) or symbol.file.is_library:
        return (symbol,)
    others = openings(graph, full_name(graph, symbol), symbol.file)
    return [symbol, *(one for one in others if one is not symbol and one.is_class and not one.flags & v.WRAPPER)]


def library_name(graph: Graph, symbol: Symbol) -> str:
    """The full name of a class that Ruby or a well-known library defines, and that this opening only adds to."""
    if symbol.kind != "class" or is_group(symbol):
        return ""
    name = full_name(graph, symbol)
    if name in v.CORE_CLASSES:
        return name
    root = name.partition("::")[0]
    is_the_library_itself = f"lib/{root.lower()}" in symbol.path.replace("_", "")
    return name if root in v.LIBRARIES and not is_the_library_itself else ""
