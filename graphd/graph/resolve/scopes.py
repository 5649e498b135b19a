"""Names in scopes and modules: imports, re-exports and wildcards."""

from collections.abc import Sequence
from typing import Final

from graphd.facts.definitions import EXPORT_ONLY, LOCAL, NO_WILDCARD
from graphd.facts.expressions import ANY_SPACE, CALLABLES, PRELUDE, TYPES, Import, Member, Name
from graphd.facts.language import External, Language, Module
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import evaluation, members
from graphd.graph.resolve.values import (
    UNKNOWN,
    Absent,
    Foreign,
    Found,
    ModuleValue,
    Place,
    Scope,
    Type,
    Unknown,
    Value,
    Variable,
    is_known,
)
from graphd.graph.symbols import SourceFile, Symbol

Places = Sequence[Place]
_NOWHERE: Final[Places] = ()


def look_up(graph: Graph, file: SourceFile, name: Name) -> Places:
    # Where every class around a name is searched, with all that it inherits, the answer is worth keeping.
    return (_looked_up if file.language.rules.implicit_receiver else _look_up)(graph, file, name)


@inferred(UNKNOWN)
def _looked_up(graph: Graph, file: SourceFile, name: Name) -> Places:
    return tuple(_look_up(graph, file, name))


def _look_up(graph: Graph, file: SourceFile, name: Name) -> Places:
    rules = file.language.rules
    scope = None if name.scope == PRELUDE else file.symbols[name.scope]
    classes = []
    while scope is not None:
        if rules.implicit_receiver and scope.is_class:
            classes.append(scope)
        if scope.index:
            places = _in_lexical_scope(graph, scope, name)
        else:
            places = _in_described_file(graph, file, name) or in_scope(graph, scope, name.name, name.space, EXPORT_ONLY)
        if places:
            return places
        scope = None if rules.isolated_namespaces and scope.kind == "namespace" else scope.parent
    if not name.space & TYPES and (heirs := [each for each in classes if members.may_have_more(graph, each)]):
        return (Absent(Variable(heirs[0]), foreign=True),)
    return in_prelude(graph, file.language, name.name, name.space) or (Foreign(name.name, unbound=True),)


def in_prelude(graph: Graph, language: Language, name: str, space: int = ANY_SPACE) -> Places:
    prelude = graph.file(language.library_module(language.rules.prelude).file or "")
    return _NOWHERE if prelude is None else in_scope(graph, prelude.symbols[0], name, space, LOCAL)


def _in_described_file(graph: Graph, file: SourceFile, name: Name) -> Places:
    """A file of declarations speaks of the classes in the file that it describes, not of its own copies."""
    path = None if file.is_library else file.language.described(graph, file.path)
    if path is None:
        return _NOWHERE
    classes = [each for top in graph.definitions(path)[:1] for each in top.members.get(name.name, ())]
    return follow(graph, tuple([each for each in classes if each.is_class]), name.space)


def _in_lexical_scope(graph: Graph, scope: Symbol, name: Name) -> Places:
    if not (scope.is_class or scope.kind == "extension"):
        return in_scope(graph, scope, name.name, name.space, EXPORT_ONLY)
    own = scope.members.get(name.name, ())
    if name.space & TYPES and (parameters := [each for each in own if each.kind == "type_parameter"]):
        return (Found(tuple(parameters)),)
    if scope.file.language.rules.implicit_receiver:
        places = members.member(graph, Variable(scope), name.name, name.space)
        return places if is_known(places) else _NOWHERE
    return _NOWHERE


def in_scope(graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
    """A name among a scope's own definitions, else among those that its wildcards bring."""
    if places := follow(graph, scope.members.get(name, ()), space, hidden):
        return places
    return _through_wildcards(graph, scope, name, space, hidden) if "*" in scope.members else _NOWHERE


def follow(
    graph: Graph, symbols: tuple[Symbol, ...], space: int, hidden: int = 0, receiver: Value | None = None
) -> Places:
    """The visible ones of some like-named definitions, with each alias replaced by what it stands for."""
    places: list[Place] = []
    direct = []
    for symbol in symbols:
        if symbol.flags & hidden or not space & ~symbol.flags:
            continue
        if symbol.kind != "alias":
            direct.append(symbol)
            continue
        for place in resolved(graph, symbol):
            if type(place) is Found:
                if receiver is None and len(place.symbols) == 1 and space & ~place.symbols[0].flags:
                    places.append(place)
                elif fitting := tuple([each for each in place.symbols if space & ~each.flags]):
                    # An alias among a class's members, of another of them, is bound like that one.
                    sibling = receiver is not None and fitting[0].parent is symbol.parent
                    places.append(Found(fitting, receiver if sibling else place.receiver))
            elif space & TYPES or not isinstance(place, ModuleValue) or place.language.rules.dynamic:
                places.append(place)
    if direct:
        places.insert(0, Found(tuple(direct), receiver))
    return places


@inferred(_NOWHERE)
def resolved(graph: Graph, alias: Symbol) -> Places:
    """What an alias stands for."""
    return tuple(evaluation.locate(graph, alias.file, graph.detail(alias).value))


@inferred(())
def _wildcard_sources(graph: Graph, scope: Symbol, hidden: int) -> Type:
    wildcards = [each for each in scope.members.get("*", ()) if not each.flags & hidden]
    return tuple([value for each in wildcards for value in evaluation.declared(graph, each)])


@inferred(_NOWHERE)
def _through_wildcards(graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
    seen = {scope}
    waiting = list(_wildcard_sources(graph, scope, hidden))
    if space == CALLABLES and scope.file.language.rules.overloading:
        return _overloads_from(graph, waiting, name)
    places: list[Place] = []
    while waiting:
        source = waiting.pop()
        if not isinstance(source, (ModuleValue, Scope)):
            if not isinstance(source, Foreign) and is_known(found := members.member(graph, source, name, space)):
                return tuple(places or found)
            continue
        for inner in [source.symbol] if isinstance(source, Scope) else _providers(graph, source, name):
            listed = inner.file.exports if inner.index == 0 else None
            if inner in seen or (listed is not None and name not in listed):
                continue
            seen.add(inner)
            if listed is not None and isinstance(source, ModuleValue):
                own = _own_in_module(graph, source, inner, name, space) or _submodule(graph, source, name)
            else:
                named = inner.members.get(name, ())
                own = follow(graph, named, space, _passed_over(graph, scope, inner, named))
            places += own
            if not own and "*" in inner.members:
                waiting += _wildcard_sources(graph, inner, _passed_over(graph, scope, inner, inner.members["*"]))
        if places and not scope.file.language.rules.equal_wildcards:
            return tuple(places)
    return tuple(dict.fromkeys(places))


def _passed_over(graph: Graph, scope: Symbol, source: Symbol, candidates: tuple[Symbol, ...]) -> int:
    """The flags of the definitions in `source` that a wildcard in `scope` does not bring."""
    matters = any(each.flags & NO_WILDCARD for each in candidates)
    return LOCAL if matters and scope.file.language.encloses(graph, source, scope) else LOCAL | NO_WILDCARD


def _overloads_from(graph: Graph, sources: Sequence[Value], name: str) -> Places:
    """Each class adds its methods to those of the others, and a library's class may have any."""
    classes = [each for each in sources if not isinstance(each, (ModuleValue, Unknown))]
    places = [place for each in classes for place in members.member(graph, each, name, CALLABLES)]
    found = any(isinstance(place, Found) for place in places)
    return tuple([place for place in places if not isinstance(place, Absent)]) if found else _NOWHERE


@inferred(UNKNOWN)
def imported(graph: Graph, file: SourceFile, specifier: str) -> Type:
    if file.is_library:
        return (ModuleValue(file.language, file.language.library_module(specifier)),)
    module = file.language.module(graph, file.path, specifier)
    if isinstance(module, Module) and module.file and module.namespace:
        return (Scope(graph.definitions(module.file)[module.namespace]),)
    return _module_value(file.language, module) or UNKNOWN


@inferred(_NOWHERE)
def in_module(graph: Graph, module: ModuleValue, name: str, space: int) -> Places:
    providers = _providers(graph, module, name)
    places = [place for top in providers for place in _own_in_module(graph, module, top, name, space)]
    for top in providers:
        if not places and "*" in top.members:
            places += _through_wildcards(graph, top, name, space, LOCAL)
    if places:
        return tuple(places)
    if module.module.is_library:
        return _submodule(graph, module, name) or (Foreign(name),)
    if module.language.rules.unseen_aliases and _passes_on_the_unknown(graph, providers, name):
        return UNKNOWN
    return _submodule(graph, module, name) or (Absent(module),)


def _passes_on_the_unknown(graph: Graph, tops: list[Symbol], name: str) -> bool:
    """Whether their wildcards, at any remove, take in a module that was not found."""
    waiting, seen = list(tops), set(tops)
    for top in waiting:
        for source in _wildcard_sources(graph, top, LOCAL) if "*" in top.members else ():
            if isinstance(source, Unknown):
                return True
            if isinstance(source, ModuleValue):
                fresh = [each for each in _providers(graph, source, name) if each not in seen]
                seen.update(fresh)
                waiting += fresh
    return False


def _own_in_module(graph: Graph, module: ModuleValue, top: Symbol, name: str, space: int) -> Places:
    own = [each for each in top.members.get(name, ()) if not _imports_itself(graph, module, each)]
    return follow(graph, tuple(own), space, LOCAL)


def _imports_itself(graph: Graph, module: ModuleValue, symbol: Symbol) -> bool:
    """A package that imports a name from itself means the submodule."""
    if symbol.kind != "alias":
        return False
    target = graph.detail(symbol).value
    if not (isinstance(target, Member) and target.name == symbol.name and isinstance(target.base, Import)):
        return False
    return imported(graph, symbol.file, target.base.specifier) == (module,)


def _providers(graph: Graph, module: ModuleValue, name: str) -> list[Symbol]:
    own = module.module.file
    paths = [own] if own and module.module.is_library else module.language.providers(graph, module.module, name)
    return [file.symbols[0] for path in paths if (file := graph.file(path)) is not None]


def _submodule(graph: Graph, module: ModuleValue, name: str) -> Type:
    return _module_value(module.language, module.language.submodule(graph, module.module, name))


def _module_value(language: Language, module: Module | External | None) -> Type:
    if module is None:
        return ()
    return (Foreign(module.name),) if isinstance(module, External) else (ModuleValue(language, module),)
