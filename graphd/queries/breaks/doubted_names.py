"""From a diff's changed declarations to its doubts. What follows for classes and other types is in `doubted_types`."""

from collections.abc import Iterable

from graphd.facts.definitions import IN_PACKAGE, LOCAL, TYPE_ALIAS
from graphd.facts.expressions import FILE
from graphd.graph import Graph
from graphd.graph.holders import names_of_holders
from graphd.graph.resolve import modules
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ModuleValue, Scope
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol
from graphd.queries.breaks.declarations import Redeclared, declares_the_same, redeclared
from graphd.queries.breaks.doubted_types import DoubtedTypes
from graphd.queries.breaks.doubts import CALLING, CONVERTING, Doubts
from graphd.queries.breaks.properties import lost_properties
from graphd.queries.breaks.versions import Versions


def doubts_of(versions: Versions, sides: Iterable[tuple[SourceFile | None, SourceFile | None]]) -> Doubts:
    """`sides` has each source file of the diff, before and after."""
    doubts = Doubts()
    types = DoubtedTypes(versions, doubts)
    for before, after in sides:
        versions.now.checkpoint()
        if before is not None and after is not None and declares_the_same(versions.now, before, after):
            continue
        changes = redeclared(versions.now, before, after)
        doubts.redeclared += changes
        for change in changes:
            versions.now.checkpoint()
            if change.either.kind != "wildcard":
                if change.before:
                    _add_name(versions, doubts, change.before[0])
                if change.before and change.after:
                    _add_lost_parameters(versions.now, doubts, change)
                _add_holders(versions, doubts, change)
                types.add_definition(change)
            elif change.before:
                _add_wildcards(versions, doubts, change)
        if before is not None:
            _add_file(versions.now, doubts, before, after)
        if before is not None and after is not None:
            types.add_rebased(after, {change.either.name for change in changes if change.before})
    return doubts


def _add_name(versions: Versions, doubts: Doubts, older: Symbol) -> None:
    is_local = any(outer.kind in ("function", "method") for outer in older.ancestors())
    doubts.add_names(older.file, [older.name], only_there=is_local and older.kind == "alias")
    dependencies = older.file.language.dependencies
    if older.kind == "alias" and dependencies is not None and dependencies.imports_bring_methods:
        doubts.add_names(older.file, _methods_brought(versions.before, versions.in_older_graph(older)), CALLING)
    layout = older.file.language.layout
    doubts.add_names(older.file, layout.other_names(versions.before, older))
    if not (is_local or older.parent_index) and layout.is_imported_unnamed(versions.before, older):
        doubts.add_names(older.file, layout.import_names(versions.now, older.path))


def _add_lost_parameters(graph: Graph, doubts: Doubts, change: Redeclared) -> None:
    older, newer = ({own.name for symbol in side for own in graph.detail(symbol).parameters} for side in change)
    doubts.add_names(change.either.file, sorted(older - newer - {""}), only_there=True)


def _add_holders(versions: Versions, doubts: Doubts, change: Redeclared) -> None:
    """A function, an alias or a class whose instances can be called is also used through whatever holds it."""
    held = symbol = change.either
    if symbol.parent is not None and symbol.name == semantics_of(symbol.file).vocabulary.call_member:
        held = symbol.parent
    elif not (change.before and change.after and (symbol.kind in ("function", "method") or symbol.flags & TYPE_ALIAS)):
        return
    if (present := versions.later(held)) is not None:
        doubts.add_names(present.file, sorted(names_of_holders(versions.now, present)), CALLING | CONVERTING)


def _methods_brought(graph: Graph, alias: Symbol | None) -> list[str]:
    """The members of the repository's interface that an import names."""
    values = () if alias is None else declared(graph, alias)
    imported = (owner for value in values for owner in classes_behind(graph, value) if not owner.file.is_library)
    return [name for owner in imported if owner.kind == "interface" for name in owner.members]


def _add_file(graph: Graph, doubts: Doubts, before: SourceFile, after: SourceFile | None) -> None:
    """What a file can lose although each definition is declared as it was: properties, its place, or exports."""
    if after is not None:
        doubts.add_names(before, lost_properties(graph, before, after))
    package_of = semantics_of(before).rules.package_of
    top_level = before.symbols[FILE].members
    if after is None or after.path != before.path or package_of(after) != package_of(before):
        doubts.add_names(before, before.language.layout.import_names(graph, before.path))
        doubts.add_names(before, top_level)
        doubts.add_names(before, (own.name for own in before.symbols if own.flags & IN_PACKAGE))
    elif after.exports != before.exports:
        doubts.add_names(before, set(before.exports or top_level) - set(after.exports or ()))


def _add_wildcards(versions: Versions, doubts: Doubts, change: Redeclared) -> None:
    """Wildcards that served their own file put all its names in doubt. Others, all the names that they passed on."""
    wildcard = change.before[0]
    file = versions.now.body(change.either.path)
    if all(older.flags & LOCAL for older in change.before):
        if file is not None:
            doubts.add_names(file, versions.now.used_names(file), only_there=True)
    elif (scope := versions.in_older_graph(wildcard.parent or wildcard)) is not None:
        doubts.add_names(wildcard.file, names_taken_in(versions.before, scope))


def names_taken_in(graph: Graph, scope: Symbol) -> set[str]:
    """Those that a scope's wildcards bring, at any remove."""
    scopes = [scope]
    for taker in scopes:
        for source in modules.wildcard_sources(graph, taker, 0) if WILDCARDS in taker.members else ():
            if isinstance(source, ModuleValue):
                found = list(graph.definitions(source.module.file)[:1]) if source.module.file else []
            else:
                found = [source.symbol] if isinstance(source, Scope) else classes_behind(graph, source)
            scopes += [other for other in found if other not in scopes]
    return {name for source in scopes[1:] for name in source.members}
