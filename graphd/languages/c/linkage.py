"""Which declarations and definitions, in any files, are one thing."""

from collections.abc import Iterator, Sequence
from posixpath import basename, commonpath
from typing import Final, NamedTuple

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


def _peer(graph: Graph, symbol: Symbol) -> Symbol:
    """The first overload that is linked by the same rules, so that thousands of them share one search."""
    overloads = symbol.definitions()
    return symbol if len(overloads) == 1 else _peers(graph, symbol.owner).get(_linkage(symbol), symbol)


def _linkage(symbol: Symbol) -> tuple[Symbol | None, str, int]:
    return symbol.parent, symbol.kind, symbol.flags & (LOCAL | MACRO)


@memoised
def _peers(graph: Graph, owner: Symbol) -> dict[tuple[Symbol | None, str, int], Symbol]:
    return {_linkage(own): own for own in reversed(owner.definitions())}


def candidates(graph: Graph, prototype: Symbol) -> tuple[Symbol, ...]:
    """The definitions of its name that it may stand for, whatever their parameters."""
    return _candidates(graph, _peer(graph, prototype))


@memoised
def _by_signature(graph: Graph, prototype: Symbol) -> dict[tuple[str, ...], list[Symbol]]:
    found: dict[tuple[str, ...], list[Symbol]] = {}
    for own in _candidates(graph, prototype):
        found.setdefault(signature(graph, own), []).append(own)
    return found


@memoised
def _candidates(graph: Graph, prototype: Symbol) -> tuple[Symbol, ...]:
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
    fitting = _by_signature(graph, _peer(graph, prototype)).get(wanted)
    fitting = fitting or [own for own in found if len(signature(graph, own)) == len(wanted)] or list(found)
    stem = basename(prototype.path).partition(".")[0]

    def unlikeliness(own: Symbol) -> tuple[bool, bool, int, str]:
        is_its_pair = basename(own.path).partition(".")[0] == stem
        return own.file.is_test_code, not is_its_pair, -len(commonpath([own.path, prototype.path])), own.path

    return tuple(sorted(fitting, key=unlikeliness))


def prototypes_of(graph: Graph, definition: Symbol) -> Sequence[Symbol]:
    return _prototypes_by_definition(graph, _peer(graph, definition)).get(definition, ())


@memoised
def _prototypes_by_definition(graph: Graph, definition: Symbol) -> dict[Symbol, list[Symbol]]:
    found: dict[Symbol, list[Symbol]] = {}
    for own in _alike(graph, definition):
        for defined in definitions_of(graph, own) if _only_declares(own) and _may_be_one(own, definition) else ():
            found.setdefault(defined, []).append(own)
    return found


def has_hidden_namespaces(graph: Graph, symbol: Symbol) -> bool:
    """Its file opens one by a macro, such as `BEGIN_DETAIL_NAMESPACE`, so its id may lack a part."""
    return not symbol.file.is_library and any(
        "NAMESPACE" in name and name.isupper() for name in graph.used_names(symbol.file)
    )


def alike_but_for_hidden_namespaces(graph: Graph, symbol: Symbol) -> Iterator[Symbol]:
    for own in namesakes(graph, symbol.name):
        short, long = sorted((own, symbol), key=lambda one: len(one.dotted_name))
        if long.dotted_name.endswith(f".{short.dotted_name}"):
            left_out = list(long.ancestors())[short.dotted_name.count(".") :]
            if not any(outer.is_class for outer in left_out) and has_hidden_namespaces(graph, short):
                yield own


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
    prototypes, definitions, twins = _family(graph, symbol.owner)
    is_its_own = first.path == user and not _only_declares(first)
    # The arms of an `#if` may include one header or another, and a template may be specialised in any.
    others = [*(() if is_its_own else definitions), *(own for own in twins if own.path in seen)]
    if symbol.flags & MACRO and symbol.flags & CONDITIONAL:  # a default, ahead of which the build may put another
        rivals = (own for own in namesakes(graph, symbol.name) if own.flags & MACRO)
        others += [own for own in rivals if own.path.endswith(HEADERS) or user in view(graph, own.path).paths]
    return tuple(dict.fromkeys(own.owner for own in (first, *prototypes, *others)))


class _Family(NamedTuple):
    """What goes with any overload of one symbol."""

    prototypes: Sequence[Symbol]
    definitions: Sequence[Symbol]
    """Of those prototypes."""
    twins: Sequence[Symbol]
    """With the same full name and parameters, in any file."""


@memoised
def _family(graph: Graph, symbol: Symbol) -> _Family:
    overloads = symbol.definitions()
    prototypes = [own for one in overloads for own in ((one,) if _only_declares(one) else prototypes_of(graph, one))]
    definitions = [own for one in prototypes for own in definitions_of(graph, one)]
    signatures = {signature(graph, one) for one in overloads}
    namesakes = (own for own in _alike(graph, symbol) if own.dotted_name == symbol.dotted_name)
    twins = [own for own in namesakes if signature(graph, own) in signatures]
    return _Family(*(list(dict.fromkeys(own.owner for own in part)) for part in (prototypes, definitions, twins)))
