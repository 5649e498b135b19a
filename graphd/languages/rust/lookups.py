"""The ways of finding a name that only Rust has."""

from typing import Final

from graphd.facts.expressions import PRELUDE, VALUES, Lookup, Name
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import members, modules
from graphd.graph.resolve.evaluation import locate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.values import (
    UNKNOWN,
    ClassObject,
    Foreign,
    Found,
    ModuleValue,
    Place,
    Places,
    Scope,
    Type,
    Value,
)
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol
from graphd.strategies import IsolatedNamespaces

PRELUDE_NAMES: Final = words(
    b"AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Box Clone Copy Default DoubleEndedIterator Drop Eq Err"
    b" ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Into IntoFuture IntoIterator Iterator None Ok"
    b" Option Ord PartialEq PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec"
    b" align_of align_of_val bool char drop f32 f64 i8 i16 i32 i64 i128 isize size_of size_of_val str u8 u16 u32 u64"
    b" u128 usize"
)


class Names(IsolatedNamespaces):
    """The library's description is flat, and most of it has to be imported."""

    def outside(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        is_in_sight = name.scope == PRELUDE or file.is_library or name.name in PRELUDE_NAMES
        places = super().outside(graph, file, name)
        if is_in_sight or type(places[0]) is Foreign or takes_in_the_unknown(graph, file.symbols[name.scope]):
            return places
        return (Foreign(name.name, unbound=True),)


def takes_in_the_unknown(graph: Graph, scope: Symbol, hidden: int = 0) -> bool:
    """Whether a glob in sight of the scope, without the flags `hidden`, leads out of the repository at any remove."""
    scopes = []
    for around in (scope, *scope.ancestors()):
        scopes.append(around)
        if around.kind == "namespace":
            break
    sources = (source for taker in scopes for source in _sources(graph, taker, hidden))
    return any(_leads_out(graph, source, hidden) for source in sources)


def _sources(graph: Graph, scope: Symbol, hidden: int) -> Type:
    return modules.wildcard_sources(graph, scope, hidden) if WILDCARDS in scope.members else ()


@inferred(False)
def _leads_out(graph: Graph, first: Value, hidden: int) -> bool:
    """Every module of a crate may take in one prelude, which is searched once for them all."""
    sources, seen = [first], {first}
    for source in sources:
        if (module := module_behind(graph, source)) is not None:
            further = [other for other in _sources(graph, module, hidden) if other not in seen]
            sources += further
            seen.update(further)
        elif not isinstance(source, ClassObject):
            return True
    return False


def module_behind(graph: Graph, value: Place) -> Symbol | None:
    """The repository's file or inline module that a value is."""
    if isinstance(value, ModuleValue) and value.module.file and not value.module.is_library:
        return next(iter(graph.definitions(value.module.file)), None)
    return value.symbol if isinstance(value, Scope) and not value.symbol.file.is_library else None


def field_in_braces(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """A field that a literal or a pattern names after the path of a struct or a variant."""
    found: list[Place] = []
    for place in locate(graph, file, lookup.base):
        if isinstance(place, Found) and place.symbols[0].kind == "field":
            owners = [Scope(variant) for variant in place.symbols if variant.kind == "field"]
            found += [field for owner in owners for field in members.member(graph, owner, lookup.name, VALUES)]
        for value in values_at(graph, [place]):
            if isinstance(value, ClassObject):
                found += members.member(graph, value.instance, lookup.name, VALUES)
            elif isinstance(value, Foreign):
                found += members.member(graph, Foreign(value.name, is_instance=True), lookup.name, VALUES)
    return [place for place in found if isinstance(place, Found)] or found or UNKNOWN
