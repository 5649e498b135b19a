"""Names in scopes and modules."""

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import ANY_SPACE, Import, Member
from graphd.facts.language import External, Language, Module, library_module
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.reading import follow
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import PAST_LIMIT, UNKNOWN, Absent, Foreign, ModuleValue, Places, Scope, Type, Unknown
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol


def in_scope(graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
    """A name among a scope's own definitions, else among those that its wildcards bring."""
    if places := follow(graph, scope.members.get(name, ()), space, hidden):
        return places
    return _through_wildcards(graph, scope, name, space, hidden) if WILDCARDS in scope.members else ()


def in_prelude(graph: Graph, file: SourceFile, name: str, space: int = ANY_SPACE) -> Places:
    """A name among those that the file's language has without an import."""
    stub = semantics_of(file).vocabulary.prelude
    prelude = graph.file(library_module(file.language.name, stub).file or "") if stub else None
    return () if prelude is None else in_scope(graph, prelude.symbols[0], name, space, LOCAL)


@inferred((), PAST_LIMIT)
def _through_wildcards(graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
    return tuple(semantics_of(scope.file).wildcards.look_up(graph, scope, name, space, hidden))


@inferred(())
def wildcard_sources(graph: Graph, scope: Symbol, hidden: int) -> Type:
    """The modules and classes whose names a scope takes in, in the order of its imports."""
    wildcards = [wildcard for wildcard in scope.members.get(WILDCARDS, ()) if not wildcard.flags & hidden]
    return tuple([value for wildcard in wildcards for value in declared(graph, wildcard)])


@inferred(UNKNOWN)
def imported(graph: Graph, file: SourceFile, specifier: str) -> Type:
    language = file.language
    if file.is_library:
        return (ModuleValue(language, library_module(language.name, specifier)),)
    module = language.layout.module(graph, file.path, specifier)
    if isinstance(module, Module) and module.file and module.namespace:
        return (Scope(graph.definitions(module.file)[module.namespace]),)
    others = (ModuleValue(language, other) for other in language.layout.alternatives(graph, file.path, specifier))
    return (*(_module_value(language, module) or UNKNOWN), *others)


@inferred((), PAST_LIMIT)
def in_module(graph: Graph, module: ModuleValue, name: str, space: int) -> Places:
    tops = providers(graph, module, name)
    places = [place for top in tops for place in own_in_module(graph, module, top, name, space)]
    for top in tops:
        if not places and WILDCARDS in top.members:
            places += _through_wildcards(graph, top, name, space, LOCAL)
    if places:
        return tuple(places)
    if module.module.is_library:
        return submodule(graph, module, name) or (Foreign(name),)
    if module.language.layout.may_be_alias_of and _passes_on_the_unknown(graph, tops, name):
        return UNKNOWN
    return submodule(graph, module, name) or (Absent(module),)


def own_in_module(graph: Graph, module: ModuleValue, top: Symbol, name: str, space: int) -> Places:
    """A name that one of the module's files, whose definition is `top`, has without its wildcards."""
    own = [symbol for symbol in top.members.get(name, ()) if not _imports_itself(graph, module, symbol)]
    return follow(graph, tuple(own), space, LOCAL)


def providers(graph: Graph, module: ModuleValue, name: str) -> list[Symbol]:
    """The definitions of the files whose top level may give the module this name."""
    own = module.module.file
    paths = [own] if own and module.module.is_library else module.language.layout.providers(graph, module.module, name)
    return [file.symbols[0] for path in paths if (file := graph.file(path)) is not None]


def submodule(graph: Graph, module: ModuleValue, name: str) -> Type:
    return _module_value(module.language, module.language.layout.submodule(graph, module.module, name))


def _passes_on_the_unknown(graph: Graph, tops: list[Symbol], name: str) -> bool:
    """Whether the files' wildcards, at any remove, take in a module that was not found."""
    waiting = [top for top in tops if not semantics_of(top.file).wildcards.are_all_known(graph, top)]
    seen = set(tops)
    for top in waiting:
        for source in wildcard_sources(graph, top, LOCAL) if WILDCARDS in top.members else ():
            if isinstance(source, Unknown):
                return True
            if isinstance(source, ModuleValue):
                fresh = [provider for provider in providers(graph, source, name) if provider not in seen]
                seen.update(fresh)
                waiting += fresh
    return False


def _imports_itself(graph: Graph, module: ModuleValue, symbol: Symbol) -> bool:
    """A package that imports a name from itself means the submodule."""
    if symbol.kind != "alias":
        return False
    target = graph.detail(symbol).value
    if not (isinstance(target, Member) and target.name == symbol.name and isinstance(target.base, Import)):
        return False
    return imported(graph, symbol.file, target.base.specifier) == (module,)


def _module_value(language: Language, module: Module | External | None) -> Type:
    if module is None:
        return ()
    return (Foreign(module.name),) if isinstance(module, External) else (ModuleValue(language, module),)
