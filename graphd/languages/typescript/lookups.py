"""The look-ups behind default imports, literals, elements and switches. `conventions` says what each finds."""

from typing import Final

from graphd.facts.expressions import VALUES, Lookup, Member, TupleOf
from graphd.facts.keys import COMPUTED_IMPORT
from graphd.graph.graph import Graph
from graphd.graph.resolve import members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.semantics import Wildcards
from graphd.graph.resolve.signatures import signature_of
from graphd.graph.resolve.values import (
    UNKNOWN,
    Absent,
    ClassObject,
    Found,
    Function,
    Instance,
    ModuleValue,
    Place,
    Places,
    Signature,
    Type,
    Value,
    union,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.typescript import unimported
from graphd.languages.typescript.conventions import (
    AS_DEFAULT,
    AUTO_IMPORT,
    AUTO_IMPORT_IF_ANY,
    CALLED,
    DECLARATION_SUFFIXES,
    EVENTS,
    EVENTS_MEMBER,
    GLOBAL_COMPONENT,
    KEY,
    LITERAL,
    PROPS,
    PROPS_MEMBER,
    SWITCH,
    TEXT,
    UNLESS_FOREIGN,
    UNREGISTERED,
)
from graphd.languages.typescript.outlines import alternatives, is_mark, keys_of
from graphd.languages.typescript.values import LOOSE
from graphd.strategies import Barrels, IndexSignatures, LastWildcardWins


class StarsAndSpreads(Wildcards):
    """A later spread hides an earlier. Two `export *` bring one name only if a condition chooses between them."""

    def look_up(self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
        return _wildcards_of(scope).look_up(graph, scope, name, space, hidden)

    def are_all_known(self, graph: Graph, top: Symbol) -> bool:
        return _wildcards_of(top).are_all_known(graph, top)


def _wildcards_of(scope: Symbol) -> Wildcards:
    return LastWildcardWins() if scope.index or "is_commonjs" in (scope.file.notes or {}) else Barrels()


class KeyedSignatures(IndexSignatures):
    """A `Record` whose keys are listed has no other."""

    def unnamed(self, graph: Graph, file: SourceFile, receivers: Type, member: Member) -> Places:
        having = [receiver for receiver in receivers if member.name in (keys_of(receiver) or (member.name,))]
        return super().unnamed(graph, file, tuple(having), member)


def _as_default(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    def may_be_commonjs(path: str) -> bool:
        notes = graph.notes(path) or {}
        return path.endswith(DECLARATION_SUFFIXES) or "is_commonjs" in notes or "is_script" in notes

    places: list[Place] = []
    for value in evaluate(graph, file, lookup.base):
        path = value.module.file if isinstance(value, ModuleValue) and not value.module.is_library else None
        places.append(Absent(value) if path and not may_be_commonjs(path) else value)
    return places


def _key(graph: Graph, file: SourceFile, key: Lookup) -> Places:
    """Unlike other members, one of an unknown type leads nowhere: most literals are for no type of ours."""
    expected = evaluate(graph, file, key.base)
    ours = [value for value in expected if isinstance(value, Instance) and not value.symbol.file.is_library]
    places = [place for value in ours for place in members.member(graph, value, key.name, VALUES)]
    if found := [place for place in places if isinstance(place, Found)]:
        return found
    is_named_elsewhere = ours and any(key.name in outline.names for outline in alternatives(graph, expected))
    return () if is_named_elsewhere else [Absent(value, foreign=True) for value in ours[:1]]


def _props(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    components = _components(graph, file, lookup)
    props: list[Value] = []
    for component in components:
        if isinstance(component, ClassObject):
            has_a_file = isinstance(component.instance, Instance) and PROPS_MEMBER in component.instance.symbol.members
            props += members.read_member(graph, component.instance, PROPS_MEMBER if has_a_file else "props")
        elif (signature := signature_of(graph, component)) is not None:
            props += signature.parameters[0] if signature.parameters else UNKNOWN
        is_overloaded = isinstance(component, Function) and len(component.overloads) > 1
        defaults = members.member(graph, component, "defaultProps")
        if is_overloaded or any(isinstance(place, Found) for place in defaults):
            props += evaluate(graph, file, LOOSE)
    return union(props) or UNKNOWN


def _events(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    classes = (value for value in _components(graph, file, lookup) if isinstance(value, ClassObject))
    return [held for value in classes for held in members.read_member(graph, value.instance, EVENTS_MEMBER)]


def _components(graph: Graph, file: SourceFile, lookup: Lookup) -> list[Value]:
    """One that is loaded lazily is given as its module."""
    found: list[Value] = []
    for value in evaluate(graph, file, lookup.base):
        found += members.read_member(graph, value, "default") if isinstance(value, ModuleValue) else [value]
    return [value for value in found if not is_mark(value)]


def _judged(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Only instances, so that the site is no edge and no possible use."""
    subject = lookup.base.items[0] if isinstance(lookup.base, TupleOf) else None
    return [value for value in evaluate(graph, file, subject) if isinstance(value, Instance)]


def _called(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return [value for value in evaluate(graph, file, lookup.base) if isinstance(value, Instance | Signature)]


LOOKUPS: Final = {
    AS_DEFAULT: _as_default,
    KEY: _key,
    PROPS: _props,
    EVENTS: _events,
    AUTO_IMPORT: unimported.auto_import,
    AUTO_IMPORT_IF_ANY: unimported.auto_import_if_any,
    UNLESS_FOREIGN: unimported.unless_foreign,
    GLOBAL_COMPONENT: unimported.global_component,
    UNREGISTERED: unimported.unregistered,
    LITERAL: _judged,
    SWITCH: _judged,
    TEXT: _judged,
    CALLED: _called,
    COMPUTED_IMPORT: lambda graph, file, pattern: UNKNOWN,
}
