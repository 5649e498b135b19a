"""How a name is found: through the classes and namespaces around it, among the files that its own includes."""

from collections.abc import Collection, Iterable, Sequence
from posixpath import basename
from typing import Final

from graphd.facts.definitions import LOCAL, PROTOTYPE, TYPE_ALIAS
from graphd.facts.expressions import ANY_SPACE, PRELUDE, TYPES, Expr, InstanceOf, Lookup, Name
from graphd.facts.keys import USES
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred, memoised
from graphd.graph.resolve import lineage, members, modules
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.reading import follow, values_at
from graphd.graph.resolve.semantics import MemberAccess, NameLookup
from graphd.graph.resolve.values import (
    PAST_LIMIT,
    UNKNOWN,
    Absent,
    ClassObject,
    Foreign,
    Found,
    Places,
    Value,
    Variable,
    classes_of,
    is_known,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.c.linkage import namesakes, signature
from graphd.languages.c.views import announced_in, defined_in, seen_from, view
from graphd.languages.c.vocabulary import AN_ENUM, CONDITIONAL, HEADERS, LEAKS, MACRO, PASSED, QUALIFIED
from graphd.strategies import ImplicitReceiver

ANYTHING: Final = PAST_LIMIT
"""It makes a possible use of every symbol of the name, be it a member or not."""
_MACROS: Final = "#"
_IN_THE_LIBRARY: Final = ImplicitReceiver()


def path_of(scope: Symbol) -> str:
    return scope.dotted_name if scope.index else ""


def _joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


@memoised
def _declared_anywhere(graph: Graph, name: str) -> dict[str, list[Symbol]]:
    """Any file that spells the name then holds the query up, so it is the last resort."""
    return _by_scope(namesakes(graph, name))


@memoised
def _types_anywhere(graph: Graph, name: str) -> dict[str, list[Symbol]]:
    named = (own for path in graph.introducing(name) for own in defined_in(graph, path).get(name, ()))
    return _by_scope(own for own in named if own.is_class or own.flags & TYPE_ALIAS)


@memoised
def declared_in_view(graph: Graph, file: SourceFile, name: str) -> dict[str, list[Symbol]]:
    return _by_scope(seen_from(graph, file.path, name))


def _by_scope(symbols: Iterable[Symbol]) -> dict[str, list[Symbol]]:
    """By the dotted path of their scope. Macros are in none, and have a key of their own."""
    found: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        member, scope = symbol, symbol.parent
        while scope is not None:
            found.setdefault(_MACROS if symbol.flags & MACRO else path_of(scope), []).append(symbol)
            leaks = member.flags & LEAKS or (scope.kind == "anonymous" and member.is_class)
            member, scope = scope, scope.parent if leaks and scope.kind != "namespace" else None
    return found


def _in_namespaces(graph: Graph, file: SourceFile, paths: Collection[str], name: str, space: int) -> Places:
    """Among what the file can see."""
    table = declared_in_view(graph, file, name)
    if found := [own for path in paths for own in table.get(path, ()) if space & ~own.flags]:
        return (Found(_distinct(graph, file, found, space)),)
    for of_one_file in _aliases_in_view(graph, file).get(name, ()):
        aliases = [own for own in of_one_file if own.parent and path_of(own.parent) in paths]
        if places := follow(graph, tuple(aliases), space):
            return places[:1]
    return ()


@memoised
def _aliases_in_view(graph: Graph, file: SourceFile) -> dict[str, list[list[Symbol]]]:
    found: dict[str, list[list[Symbol]]] = {}
    for path in view(graph, file.path).with_aliases:
        for name, aliases in _aliases(graph, path).items():
            found.setdefault(name, []).append(aliases)
    return found


@memoised
def _aliases(graph: Graph, path: str) -> dict[str, list[Symbol]]:
    found: dict[str, list[Symbol]] = {}
    for symbol in graph.definitions(path):
        if symbol.kind == "alias":
            found.setdefault(symbol.name, []).append(symbol)
    return found


def _distinct(graph: Graph, file: SourceFile, found: Sequence[Symbol], space: int) -> tuple[Symbol, ...]:
    """One definition for each thing that is declared. A prototype prevails, as it has the default arguments."""
    if len(found) == 1:
        return tuple(found)
    if space != TYPES:  # a function hides a struct of its name
        found = [own for own in found if not own.is_class] or found
    if file.path.endswith(".c"):  # there are no overloads
        found = [own for own in found if own.file is file and own.flags & LOCAL] or found
    groups: dict[object, list[Symbol]] = {}
    for own in sorted(found, key=lambda own: (not own.flags & PROTOTYPE, own.file is not file, not own.members)):
        groups.setdefault(signature(graph, own) if own.kind in ("function", "method") else None, []).append(own)
    return tuple([group[0] for group in groups.values()])


def _with_directives(graph: Graph, file: SourceFile, paths: Iterable[str]) -> list[str]:
    """The namespaces, and all that they are `using`. A directive may mean one in any namespace around it."""
    directives, found = view(graph, file.path).directives, list(paths)
    for path in found if directives else ():
        for target in directives.get(path, ()):
            found += [used for outer in _outwards(path) if (used := _joined(outer, target)) not in found]
    return found


def _outwards(path: str) -> list[str]:
    found = [path]
    while path:
        found.append(path := path.rpartition(".")[0])
    return found


@inferred(())
def _surroundings(graph: Graph, scope: Symbol) -> tuple[Symbol | list[str], ...]:
    """Where names are sought from a scope, in turn: in a class, or in some namespaces."""
    if scope.kind == "extension" and (owner := lineage.class_of(graph, scope)) is not None:
        classes = [outer for outer in _surroundings(graph, owner) if isinstance(outer, Symbol)]
        paths = [path for path in _outwards(path_of(owner)) if all(path != path_of(own) for own in classes)]
        return (*classes, *(_with_directives(graph, scope.file, [path]) for path in paths))
    outer = () if scope.parent is None else _surroundings(graph, scope.parent)
    if scope.is_class:
        return (scope, *outer)
    if scope.kind in ("file", "namespace", "extension"):
        return (_with_directives(graph, scope.file, [path_of(scope)]), *outer)
    return outer


def _visible(graph: Graph, file: SourceFile, name: Name, space: int) -> Places:
    for scope in _surroundings(graph, file.symbols[name.scope]):
        if isinstance(scope, Symbol):
            if scope.name == name.name:
                return (Found((scope,)),)
            if is_known(places := members.member(graph, Variable(scope), name.name, space)):
                return places
        elif (places := _in_namespaces(graph, file, scope, name.name, space)) or (
            "std" in scope and (places := modules.in_prelude(graph, file, name.name, space))
        ):
            return places
    return ()


def _unseen_class(graph: Graph, file: SourceFile, paths: Iterable[str], name: str) -> Places:
    """A type that the file does not see defined: one that is only announced, or that a header's includer gives it."""
    announcer = view(graph, file.path).announcer(name)
    if not (announcer or file.path.endswith(HEADERS)):
        return ()
    for path in paths:
        found = _types_anywhere(graph, name).get(path, ())
        for fitting in (
            [own for own in found if own.path.endswith(HEADERS)],
            [own for own in found if (announcer or file.path) in view(graph, own.path).paths],
        ):
            if len({own.owner for own in fitting}) == 1:
                return (Found(tuple(fitting[:1])),)
    return ()


def _may_be_meant(graph: Graph, file: SourceFile, name: str) -> bool:
    """Whether a definition that the look-up missed can still be reached, through a macro, an includer or the linker."""
    seen, is_a_header = view(graph, file.path).paths, file.path.endswith(HEADERS)
    named = namesakes(graph, name)
    is_included = bool(named) and graph.is_held_by(USES, basename(file.path), 1)
    for own in named:
        if own.kind in ("method", "field") and not own.flags & LEAKS:
            continue
        if own.is_class and view(graph, file.path).announcer(name):
            return True
        is_linked = not own.flags & (LOCAL | MACRO) and own.kind in ("function", "variable")
        if is_a_header or is_linked or own.path in seen or own.path.endswith(HEADERS):
            return True
        if is_included and file.path in view(graph, own.path).paths:
            return True
    return False


class ThroughIncludes(NameLookup):
    def look_up(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        if name.scope == PRELUDE:
            return modules.in_prelude(graph, file, name.name)
        return _IN_THE_LIBRARY.look_up(graph, file, name) if file.is_library else _look_up(graph, file, name)


@inferred(UNKNOWN, PAST_LIMIT)
def _look_up(graph: Graph, file: SourceFile, name: Name) -> Places:
    if places := _find(graph, file, name):
        return places
    scopes = _surroundings(graph, file.symbols[name.scope])
    if _may_be_meant(graph, file, name.name):
        return ANYTHING
    for scope in scopes:
        if isinstance(scope, Symbol) and lineage.of(graph, scope).has_unknown_base:
            return (Absent(Variable(scope)),)
    return (Absent(UNKNOWN[0]),) if name.space == PASSED else (Foreign(name.name, unbound=True),)


def _find(graph: Graph, file: SourceFile, name: Name) -> Places:
    macros = _in_namespaces(graph, file, [_MACROS], name.name, name.space)
    if any(isinstance(place, Found) and not place.symbols[0].flags & CONDITIONAL for place in macros):
        # `#define open(a) open(a, 0)` still needs the function, and so do the lines ahead of it.
        return (*macros, *_visible(graph, file, name, name.space))
    if places := (*_visible(graph, file, name, name.space), *macros):
        return places
    scopes = _surroundings(graph, file.symbols[name.scope])
    paths = [path for scope in scopes for path in ([path_of(scope)] if isinstance(scope, Symbol) else scope)]
    # The grammar cannot always tell a type from a value.
    return (
        _unseen_class(graph, file, paths, name.name)
        or _visible(graph, file, name, ANY_SPACE)
        or _in_namespaces(graph, file, [_MACROS], name.name, ANY_SPACE)
    )


def _qualifier(graph: Graph, file: SourceFile, written: Expr) -> Places | list[str]:
    """The class that stands ahead of a `::` or, as a list, the namespaces that it may be."""
    if written is None:
        return [""]
    if type(written) is Name:
        if written.name != "std" and (found := _types_among(_find(graph, file, written))):
            return found
        scopes = _surroundings(graph, file.symbols[written.scope])
        name = view(graph, file.path).namespace_aliases.get(written.name, written.name)
        return [_joined(path, name) for scope in scopes if isinstance(scope, list) for path in scope]
    if type(written) is Lookup and written.way == QUALIFIED:
        outer = _qualifier(graph, file, written.base)
        if not isinstance(outer, list):
            return tuple(qualified(graph, file, written))
        found = _in_qualifier(graph, file, outer, written.name, TYPES)
        return _types_among(found) or [_joined(path, written.name) for path in outer]
    return classes_of(evaluate(graph, file, written)) if type(written) is InstanceOf else UNKNOWN


def _types_among(places: Places) -> Places:
    named = (place for place in places if isinstance(place, Found))
    return tuple([place for place in named if place.symbols[0].is_class or place.symbols[0].flags & TYPE_ALIAS])


def _in_qualifier(graph: Graph, file: SourceFile, paths: list[str], name: str, space: int) -> Places:
    for path in paths:
        if places := _in_namespaces(graph, file, _with_directives(graph, file, [path]), name, space):
            return places
    if "std" in paths:
        return modules.in_prelude(graph, file, name) or (Foreign(name),)
    return _unseen_class(graph, file, paths, name)


@inferred(UNKNOWN, PAST_LIMIT)
def qualified(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    outer, name = _qualifier(graph, file, lookup.base), lookup.name
    if not isinstance(outer, list):
        return tuple([place for value in values_at(graph, outer) for place in _in_class(graph, value, name)])
    if places := _in_qualifier(graph, file, outer, name, ANY_SPACE) or _in_namespaces(
        graph, file, [_MACROS], name, ANY_SPACE
    ):
        return places
    if any(path.startswith("std.") for path in outer):
        return (Foreign(name),)
    # A macro may have opened the namespace, or the class may be out of sight.
    seen = view(graph, file.path).paths
    last = outer[-1].rpartition(".")[2]
    for own in namesakes(graph, name):
        is_free = own.kind not in ("method", "field")
        if (is_free and own.path in seen and last) or (own.parent is not None and own.parent.name == last):
            return ANYTHING
    return (Foreign(name, unbound=True),)


def _in_class(graph: Graph, value: Value, name: str) -> Places:
    return members.member(graph, value, name) if isinstance(value, (ClassObject, Foreign)) else ANYTHING


def qualifier(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    found = _qualifier(graph, file, lookup.base)
    if not isinstance(found, list):
        return found
    is_a_class = any(own.is_class for own in namesakes(graph, lookup.name))
    return ANYTHING if is_a_class else (Foreign(lookup.name, unbound=True),)


def expanded(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """A macro's body means what is visible wherever it is used. That is certain only if there is one such thing."""
    named = namesakes(graph, lookup.name)
    if not named:
        return (Absent(UNKNOWN[0]),)
    if type(lookup.base) is Name and (places := _find(graph, file, lookup.base)):
        has_members = file.path.endswith(HEADERS) and any(own.kind == "method" for own in named)
        return (*places, *ANYTHING) if has_members else places
    declaring = [own for own in named if own.path.endswith(HEADERS) and own.kind not in ("method", "field")]
    if len(declaring) == 1 and all(
        own.dotted_name == declaring[0].dotted_name and not own.flags & LOCAL for own in named
    ):
        return (Found((declaring[0],)),)
    return ANYTHING


def associated(graph: Graph, file: SourceFile, name: str, classes: Iterable[Symbol]) -> Places:
    """The functions that a call finds in the namespaces of its arguments' classes."""
    bases = (base for own in classes for base in lineage.of(graph, own).ancestors if not base.file.is_library)
    paths = {path: None for base in bases for path in _outwards(path_of(base))[1:]}
    found = _in_namespaces(graph, file, paths, name, ANY_SPACE)
    return [place for place in found if isinstance(place, Found) and place.symbols[0].kind == "function"]


def _around(graph: Graph, owner: Symbol, name: str) -> dict[str, list[Symbol]]:
    """Only what a class has announced can be defined in another file."""
    if owner.file.is_library:
        return {}
    announced = announced_in(graph, owner.path)
    if AN_ENUM in announced:
        return _declared_anywhere(graph, name)
    if name in announced and (types := _types_anywhere(graph, name)):
        return types
    return _declared_in_file(graph, owner.path, name) if name in defined_in(graph, owner.path) else {}


@memoised
def _declared_in_file(graph: Graph, path: str, name: str) -> dict[str, list[Symbol]]:
    return _by_scope(defined_in(graph, path)[name])


class NestedNames(MemberAccess):
    """The constants of a class's plain enums, and the nested classes that are defined outside it."""

    def supplied(self, graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
        for base in () if symbol.file.is_library else lineage.of(graph, symbol).ancestors:
            for own in _around(graph, base, name).get(path_of(base), ()) if base.kind != "anonymous" else ():
                is_its_own = own.file is base.file or base.path in view(graph, own.path).paths
                if is_its_own and (own.is_class or own.flags & LEAKS):
                    return (Found((own,)),)
        return ()
