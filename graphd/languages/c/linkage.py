"""Which declarations and definitions, in any files, are one thing."""

from collections.abc import Sequence
from posixpath import basename, commonpath
from typing import Final

from graphd.facts.definitions import LOCAL, PER_CLASS, PROTOTYPE, VARIANT
from graphd.facts.expressions import Expr, InstanceOf, Lookup, Name
from graphd.facts.keys import DECLARES
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol
from graphd.languages.c.views import defined_in, view
from graphd.languages.c.vocabulary import CONDITIONAL, HEADERS, MACRO, POINTER

_SORTS: Final = {"method": "function", "field": "variable"}


@memoised
def namesakes(graph: Graph, name: str) -> tuple[Symbol, ...]:
    """All the definitions of a name in C and C++, but for those inside functions."""
    return tuple([own for path in graph.holding(DECLARES, name, "c") for own in defined_in(graph, path).get(name, ())])


@memoised
def _by_last_scope(graph: Graph, name: str) -> dict[str, list[Symbol]]:
    """The namesakes by the end of their ids. Thousands of classes may each have a `size`."""
    found: dict[str, list[Symbol]] = {}
    for symbol in namesakes(graph, name):
        found.setdefault(_ending(symbol), []).append(symbol)
    return found


def _ending(symbol: Symbol) -> str:
    return next((outer.name for outer in symbol.ancestors() if outer.kind != "anonymous"), "")


def _alike(graph: Graph, symbol: Symbol) -> Sequence[Symbol]:
    """The namesakes that may be the same thing."""
    return _by_last_scope(graph, symbol.name).get(_ending(symbol), ())


@memoised
def signature(graph: Graph, function: Symbol) -> tuple[str, ...]:
    """The types of its parameters, spelled so that a declaration and a definition agree."""
    return tuple([_spelled(parameter.type) for parameter in graph.detail(function).parameters])


def _spelled(type_: Expr) -> str:
    if type(type_) is not InstanceOf or not isinstance(type_.type, (Name, Lookup)):
        return ""
    return _spelled(type_.arguments[0]) + "*" if type_.type.name == POINTER else type_.type.name


def _may_be_one(one: Symbol, other: Symbol) -> bool:
    if one.owner is other.owner or (one.flags | other.flags) & MACRO:
        return one.owner is other.owner
    if _SORTS.get(one.kind, one.kind) != _SORTS.get(other.kind, other.kind):
        return False
    # After `using namespace geo`, `Disc::area` defines `geo::Disc::area`.
    short, long = sorted((one, other), key=lambda symbol: len(symbol.dotted_name))
    is_qualified = short.parent is not None and short.parent.kind == "extension"
    return short.dotted_name == long.dotted_name or (
        is_qualified and long.dotted_name.endswith(f".{short.dotted_name}")
    )


def _only_declares(symbol: Symbol) -> bool:
    return bool(symbol.flags & PROTOTYPE) or (
        symbol.kind == "field" and symbol.flags & (PER_CLASS | VARIANT) == PER_CLASS
    )


@memoised
def candidates(graph: Graph, prototype: Symbol) -> tuple[Symbol, ...]:
    """The definitions of its name that it may stand for, whatever their parameters."""
    found = [own for own in _alike(graph, prototype) if not _only_declares(own) and _may_be_one(own, prototype)]
    own_file = [own for own in found if own.file is prototype.file]
    if own_file and prototype.kind == "function" and len(own_file) == len(prototype.definitions()) - 1:
        return tuple(own_file)
    seeing = [own for own in found if prototype.path in view(graph, own.path).paths]
    if seeing or prototype.kind in ("method", "field"):
        return tuple(seeing)
    # The linker joins them by name alone.
    seen = view(graph, prototype.path).paths
    return tuple([own for own in found if own.path in seen or not (own.flags | prototype.flags) & LOCAL])


@memoised
def definitions_of(graph: Graph, prototype: Symbol) -> tuple[Symbol, ...]:
    """The likeliest first. Builds may choose among several, and a definition may no longer match."""
    found, wanted = candidates(graph, prototype), signature(graph, prototype)
    fitting = [own for own in found if signature(graph, own) == wanted]
    fitting = fitting or [own for own in found if len(signature(graph, own)) == len(wanted)] or list(found)
    stem = basename(prototype.path).partition(".")[0]

    def unlikeliness(own: Symbol) -> tuple[bool, bool, int, str]:
        is_its_pair = basename(own.path).partition(".")[0] == stem
        return own.file.is_test_code, not is_its_pair, -len(commonpath([own.path, prototype.path])), own.path

    return tuple(sorted(fitting, key=unlikeliness))


@memoised
def prototypes_of(graph: Graph, definition: Symbol) -> tuple[Symbol, ...]:
    found = (own for own in _alike(graph, definition) if _only_declares(own) and _may_be_one(own, definition))
    return tuple([own for own in found if definition in definitions_of(graph, own)])


def variants(graph: Graph, symbol: Symbol, user: str) -> Sequence[Symbol]:
    """What a use in the file `user` gets, and then all else of which it is a use too."""
    is_plain_field = symbol.kind == "field" and not symbol.flags & PER_CLASS
    if is_plain_field or not symbol.is_symbol or len(namesakes(graph, symbol.name)) < 2:
        return ()
    return _variants(graph, symbol, user)


@memoised
def _variants(graph: Graph, symbol: Symbol, user: str) -> tuple[Symbol, ...]:
    seen = view(graph, user).paths
    first = symbol
    if symbol.flags & PROTOTYPE and (defined := definitions_of(graph, symbol)):
        first = next((own for own in defined if own.path in seen), defined[0])
    overloads = symbol.definitions()
    prototypes = [own for one in overloads for own in ((one,) if _only_declares(one) else prototypes_of(graph, one))]
    is_its_own = first.path == user and not _only_declares(first)
    others = [] if is_its_own else [own for one in prototypes for own in definitions_of(graph, one)]
    # The arms of an `#if` may include one header or another, and a template may be specialised in any.
    signatures = {signature(graph, one) for one in overloads}
    twins = (own for own in _alike(graph, symbol) if own.path in seen and own.dotted_name == symbol.dotted_name)
    others += [own for own in twins if signature(graph, own) in signatures]
    if symbol.flags & MACRO and symbol.flags & CONDITIONAL:  # a default, ahead of which the build may put another
        rivals = (own for own in namesakes(graph, symbol.name) if own.flags & MACRO)
        others += [own for own in rivals if own.path.endswith(HEADERS) or user in view(graph, own.path).paths]
    return tuple(dict.fromkeys(own.owner for own in (first, *prototypes, *others)))
