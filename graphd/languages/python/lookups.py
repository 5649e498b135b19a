"""Names that are found in Python's own ways: keywords that set fields, the keys of a `TypedDict`, and fixtures."""

from collections.abc import Iterator
from typing import Final

from graphd.facts.definitions import ASSIGNED, INJECTED, PROPERTY, WRAPPED
from graphd.facts.expressions import ANY_SPACE, Defined, Lookup
from graphd.facts.keys import COMPUTED_IMPORT, DECLARES
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage, members, modules
from graphd.graph.resolve.evaluation import evaluate, locate
from graphd.graph.resolve.reading import resolve_alias
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import UNKNOWN, Absent, ClassObject, Foreign, Found, Function, Instance, Place, Places
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.python import suite
from graphd.languages.python.constructors import generated
from graphd.languages.python.vocabulary import (
    CALLED,
    DATACLASS,
    DECORATED,
    ENTRY_KEY,
    FIXTURE_NAME,
    KEY,
    KEYWORD,
    MODEL,
    REGISTERED,
    STRUCT,
    TYPED_DICT,
)


def _keyword(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    callees = (value for value in evaluate(graph, file, lookup.base) if isinstance(value, ClassObject))
    classes = (made for callee in callees for made in classes_behind(graph, callee))
    return [place for made in classes for place in _field_set_by(graph, made, lookup.name)]


def _field_set_by(graph: Graph, made: Symbol, keyword: str) -> Places:
    record = generated(graph, made)
    if record is None:
        return ()
    if record.initialiser is not None:
        own = graph.detail(record.initialiser).parameters
        if not (own and own[-1].passing == "keywords") or any(parameter.name == keyword for parameter in own):
            return ()
    if record.style not in (DATACLASS, STRUCT):
        places = members.member(graph, Instance(made), keyword)
        refused = 0 if record.initialiser else ASSIGNED  # a generated constructor knows only what the class declares
        found = (place for place in places if isinstance(place, Found) and not place.symbols[0].flags & refused)
        if settable := [own for own in found if own.symbols[0].kind == "field" or own.symbols[0].flags & PROPERTY]:
            return settable
    elif keyword in record.fields:
        return (Found((record.fields[keyword],), Instance(made)),)
    is_an_alias = any(parameter.name == keyword for parameter in record.parameters.values())
    return () if is_an_alias or record.initialiser else (Absent(Instance(made), foreign=True),)


def _key(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    places: list[Place] = []
    for value in evaluate(graph, file, lookup.base):
        if isinstance(value, Instance) and members.in_class(graph, value.symbol, TYPED_DICT):
            fields = members.in_class(graph, value.symbol, lookup.name)
            places.append(Found(fields, value) if fields else Absent(value, foreign=True))
    return places


def _entry_key(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    expected = evaluate(graph, file, lookup.base)
    classes = [value.symbol for value in expected if isinstance(value, Instance)]
    others = (own for own in classes if own.name not in ("str", "bytes", "int", "bool", "list"))
    is_certain = len(classes) == len(expected) and all(members.in_class(graph, own, TYPED_DICT) for own in others)
    return _key(graph, file, lookup) if is_certain else ()


def _called(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    values = evaluate(graph, file, lookup.base)
    return values if all(isinstance(value, Function | ClassObject | Instance) for value in values) else ()


def _decorated(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    symbols = (own for place in locate(graph, file, lookup.base) if isinstance(place, Found) for own in place.symbols)
    return [Found((own,)) for own in symbols if own.kind == "function" and own.flags & WRAPPED]


def _registered(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    tops = (top for path in graph.declaring(lookup.name) for top in graph.definitions(path)[:1])
    classes = (own for top in tops for own in top.members.get(lookup.name, ()) if own.is_class)
    models = [own for own in classes if members.in_class(graph, own, MODEL)]
    models = [own for own in models if own.file is file] or models
    return (Found((models[0],)),) if len(models) == 1 else UNKNOWN


def _fixture(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    asker = file.symbols[lookup.base.index] if isinstance(lookup.base, Defined) else file.symbols[0]
    return _fixture_for(graph, asker, lookup.name)


@inferred(())
def _fixture_for(graph: Graph, asker: Symbol, name: str) -> Places:
    visible = (fixture for scope in _scopes(graph, asker, name) for fixture in _fixtures_in(graph, scope, name))
    fixture = next((fixture for fixture in visible if fixture is not asker), None)
    return (Foreign(name, unbound=True),) if fixture is None else (Found((fixture,)),)


def _scopes(graph: Graph, asker: Symbol, name: str) -> Iterator[Symbol]:
    """Where pytest looks, nearest first: the classes around, the module, each `conftest.py` above, and plugins."""
    for around in (asker, *asker.ancestors()):
        if around.is_class:
            yield from lineage.of(graph, around).ancestors
    yield asker.file.symbols[0]
    for path in suite.conftests(graph, asker.path):
        yield from graph.definitions(path)[:1] if path != asker.path else ()
    # There are many ways to load a plugin, so any other module that has the fixture is taken for one.
    for path in graph.holding(DECLARES, name, asker.file.language.family):
        if not (suite.is_test_file(path) or path.endswith("conftest.py")):
            yield from graph.definitions(path)[:1]


def _fixtures_in(graph: Graph, scope: Symbol, name: str) -> Iterator[Symbol]:
    """Those that it defines, imports, or gives the name with `name=`."""
    aliases = (own for own in scope.members.get(name, ()) if own.kind == "alias" and own.flags & INJECTED)
    places = [place for alias in aliases for place in resolve_alias(graph, alias)]
    for place in (*places, *modules.in_scope(graph, scope, name, ANY_SPACE, 0)):
        if isinstance(place, Found):
            yield from (symbol for symbol in place.symbols if symbol.flags & INJECTED)


LOOKUPS: Final = {
    KEYWORD: _keyword,
    KEY: _key,
    ENTRY_KEY: _entry_key,
    CALLED: _called,
    DECORATED: _decorated,
    REGISTERED: _registered,
    FIXTURE_NAME: _fixture,
    COMPUTED_IMPORT: lambda graph, file, pattern: UNKNOWN,
}
