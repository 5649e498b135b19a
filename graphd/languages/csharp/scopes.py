"""What the namespaces around a piece of code, and its usings, offer to it."""

import posixpath
from collections.abc import Collection, Iterable, Sequence
from typing import Final, NamedTuple, cast

from graphd.facts.definitions import CONSTRUCTOR, GENERIC, IN_MODULE, LOCAL, PARTIAL, RECEIVER
from graphd.facts.expressions import FILE
from graphd.facts.language import library_module
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.type_parameters import classes_behind, type_parameters
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol
from graphd.languages.csharp import projects
from graphd.languages.csharp.names import NAMESPACE, STATIC_USING
from graphd.languages.csharp.namespaces import global_usings, namespace_of, outwards, qualified

PRELUDE_STUB: Final = "prelude"


class Level(NamedTuple):
    """One namespace around the code, with the usings that stand directly in it."""

    namespace: str
    taken_in: frozenset[str]
    """With all that each may mean, since a using may leave out the namespaces around it."""
    usings: Sequence[Symbol]
    """The aliases and the static usings."""


class Declaration(NamedTuple):
    symbol: Symbol
    namespace: str


@inferred(())
def levels(graph: Graph, file: SourceFile, namespace: str) -> tuple[Level, ...]:
    """The innermost first."""
    top = file.symbols[FILE].members
    written = [
        own for named in top.values() for own in named if own.kind in ("alias", "wildcard") and own.flags & LOCAL
    ]
    found = []
    for level in outwards(namespace):
        usings = [own for own in written if not own.name.startswith(NAMESPACE) and namespace_of(graph, own) == level]
        from_projects = []
        if not level:
            usings += _global_usings(graph, file.path.rpartition("/")[0])
            from_projects = [name for project in projects.around(graph, file.path) for name in project.usings]
        plain = [own for own in usings if own.kind == "wildcard" and own.name != STATIC_USING]
        taken_in = {qualified(outer, own.name) for own in plain for outer in outwards(level)}.union(from_projects)
        found.append(Level(level, frozenset(taken_in), [own for own in usings if own not in plain]))
    return tuple(found)


@inferred(())
def _global_usings(graph: Graph, directory: str) -> Sequence[Symbol]:
    return cast("Sequence[Symbol]", global_usings(graph, posixpath.join(directory, "")))


@inferred(())
def all_levels(graph: Graph, file: SourceFile) -> tuple[Level, ...]:
    """Those of all the file's namespaces, for a name that does not say where it stands."""
    opened = [own.name for own in file.symbols[FILE].members.get(WILDCARDS, ()) if own.name.startswith(NAMESPACE)]
    found = {level.namespace: level for name in opened for level in levels(graph, file, name.removeprefix(NAMESPACE))}
    return tuple(sorted(found.values(), key=lambda level: -len(outwards(level.namespace))))


def static_sources(graph: Graph, file: SourceFile, level: Level) -> list[Symbol]:
    """The classes whose members the level takes in."""
    values = [value for own in level.usings if own.kind == "wildcard" for value in declared(graph, own)]
    found = [owner for value in values for owner in classes_behind(graph, value)]
    for project in () if level.namespace else projects.around(graph, file.path):
        for namespace, _, name in (written.rpartition(".") for written in project.static_usings):
            found += types_in(graph, file, [namespace], name, 0)[:1]
    return found


def prelude(graph: Graph, file: SourceFile) -> Symbol:
    return graph.definitions(library_module(file.language.name, PRELUDE_STUB).file or "")[FILE]


def has_arity(graph: Graph, symbol: Symbol, arity: int) -> bool:
    """A deleted class that is put back for its users keeps only that it was generic."""
    count = len(type_parameters(graph, symbol))
    return count == arity if count or not symbol.flags & GENERIC else arity > 0


@inferred(())
def types_named(graph: Graph, name: str) -> tuple[Declaration, ...]:
    """All that lie directly in a namespace."""
    tops = (graph.definitions(path)[FILE] for path in graph.introducing(name) if path.endswith(".cs"))
    found = (own for top in tops for own in top.members.get(name, ()) if own.is_class)
    return tuple([Declaration(symbol, namespace_of(graph, symbol)) for symbol in found])


def types_in(graph: Graph, file: SourceFile, namespaces: Collection[str], name: str, arity: int) -> list[Symbol]:
    """The parts of the type that code in a file finds in any of the namespaces."""
    named = types_named(graph, name)
    fitting = [own for own, namespace in named if namespace in namespaces and has_arity(graph, own, arity)]
    return constructors_first(graph, _nearest(graph, file, fitting)) if fitting else []


def _nearest(graph: Graph, file: SourceFile, symbols: Iterable[Symbol]) -> list[Symbol]:
    """Those of its own assembly, or else the public ones of others, or else those that a friend may see."""
    ranks = {}
    for symbol in symbols:
        distance = projects.distance(graph, file.path, symbol.path)
        if symbol.flags & LOCAL:
            distance = -1 if symbol.path == file.path else None
        if distance is not None:
            is_hidden = distance > 0 and symbol.flags & IN_MODULE and not symbol.flags & PARTIAL
            ranks[symbol] = distance + bool(is_hidden)
    best = min(ranks.values(), default=0)
    return [symbol for symbol, rank in ranks.items() if rank == best]


def constructors_first(graph: Graph, parts: list[Symbol]) -> list[Symbol]:
    def has_none(part: Symbol) -> bool:
        written = any(own.flags & CONSTRUCTOR for own in part.members.get(part.name, ()))
        return not (written or graph.detail(part).parameters)

    return sorted(parts, key=has_none) if len(parts) > 1 else parts


@inferred(())
def parts_of(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """Of a class, itself among them."""
    outer = symbol.parent
    if outer is None or not symbol.flags & PARTIAL:
        return (symbol,)
    if outer.index:
        namesakes = [own for part in parts_of(graph, outer) for own in part.members.get(symbol.name, ())]
    else:
        namespace = namespace_of(graph, symbol)
        named = types_named(graph, symbol.name)
        namesakes = [own for own, theirs in named if theirs == namespace]
    arity = len(type_parameters(graph, symbol))
    alike = (own for own in namesakes if own.is_class and own.flags & PARTIAL and has_arity(graph, own, arity))
    return tuple([own for own in alike if projects.are_compiled_together(graph, symbol.path, own.path)]) or (symbol,)


@inferred(())
def extension_methods(
    graph: Graph, file: SourceFile, name: str, written: tuple[Symbol, ...]
) -> tuple[tuple[Symbol, ...], ...]:
    """Those that code in a file can call, in the groups in which they are tried. The library's come last."""
    near = (own for own in written if projects.distance(graph, file.path, own.path) is not None)
    visible = [Declaration(own, namespace_of(graph, own)) for own in near]
    groups = []
    for level in all_levels(graph, file) if visible else ():
        classes = [part for owner in static_sources(graph, file, level) for part in parts_of(graph, owner)]
        groups.append([own for own, namespace in visible if namespace == level.namespace])
        groups.append([own for own, namespace in visible if namespace in level.taken_in or own.parent in classes])
    groups.append(list(prelude(graph, file).members["__Extensions"][0].members.get(name, ())))
    return tuple(dict.fromkeys(tuple(_without_copies(graph, file, group)) for group in groups if group))


def _without_copies(graph: Graph, file: SourceFile, methods: list[Symbol]) -> list[Symbol]:
    """Several assemblies may each have a class of one name."""
    owners: dict[str, list[Symbol]] = {}
    for owner in dict.fromkeys(method.parent for method in methods if method.parent is not None):
        owners.setdefault(qualified(namespace_of(graph, owner), owner.name), []).append(owner)
    kept = {own for alike in owners.values() for own in (_nearest(graph, file, alike) if len(alike) > 1 else alike)}
    return [method for method in methods if method.parent in kept]


@inferred(())
def extension_methods_named(graph: Graph, name: str) -> tuple[Symbol, ...]:
    symbols = (own for path in graph.introducing(name) if path.endswith(".cs") for own in graph.definitions(path))
    return tuple([own for own in symbols if own.name == name and own.flags & RECEIVER])
