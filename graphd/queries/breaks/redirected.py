"""The uses that a changed import or re-export has led to another definition, although their own text is as it was."""

from collections.abc import Iterator, Sequence

from graphd.facts.definitions import LOCAL
from graphd.facts.keys import DECLARES, USES
from graphd.graph import Graph, links
from graphd.graph.dependents import Dependent
from graphd.graph.links import Link
from graphd.graph.resolve.evaluation import locate
from graphd.graph.resolve.values import Found, ModuleValue
from graphd.graph.symbols import Symbol
from graphd.queries.breaks.declarations import Redeclared
from graphd.queries.breaks.doubted_names import names_taken_in
from graphd.queries.breaks.versions import Versions


def redirected_uses(versions: Versions, changes: Sequence[Redeclared]) -> Iterator[Dependent]:
    graph = versions.now
    for change in changes:
        graph.checkpoint()
        if not change.after or change.after[0].kind not in ("alias", "wildcard"):
            continue
        if (file := graph.body(change.after[0].path)) is None or versions.is_added(file.path):
            continue
        is_local = all(symbol.flags & LOCAL for symbol in change.after)
        names = _names(versions, change)
        for name in names:  # the list grows meanwhile
            for path in [file.path] if is_local else graph.holding(USES, name, file.language.family):
                graph.checkpoint()
                moved = [] if versions.is_added(path) else _moved(versions, path, name)
                names += [link.alias for link in moved if link.alias and link.alias not in names]
                for link in (link for link in moved if link.kind != "imports"):
                    via = link.target.owner if link.target else file.symbols[0]
                    yield from (Dependent(holder.owner, link.edge, offset, via) for holder, offset in link.offsets())


def _names(versions: Versions, change: Redeclared) -> list[str]:
    """Those that may stand for something else than they did."""
    graph, symbol = versions.now, versions.later(change.after[0])
    if symbol is None:
        return []
    if not change.before:  # a new name may hide one that a wildcard brings
        is_hiding = symbol.kind == "alias" and not symbol.flags & LOCAL and "*" in symbol.file.symbols[0].members
        return [symbol.name] if is_hiding and graph.is_held_by(DECLARES, symbol.name, 2) else []
    if symbol.kind == "wildcard":
        return sorted(
            name for name in names_taken_in(graph, symbol.parent or symbol) if graph.is_held_by(DECLARES, name, 2)
        )
    older = versions.in_older_graph(change.before[0])
    if older is None or older.kind != "alias" or (meant := _meaning(versions.before, older)) == _meaning(graph, symbol):
        return []
    layout = symbol.file.language.layout
    unnamed = layout.import_names(graph, symbol.path) if layout.is_imported_unnamed(graph, symbol) else ()
    # The uses of a module are indexed under the names of its members.
    members = (name for path in sorted(meant) for top in graph.definitions(path)[:1] for name in top.members)
    return list(dict.fromkeys([symbol.name, *unnamed, *members]))


def _meaning(graph: Graph, alias: Symbol) -> set[str]:
    value = graph.detail(alias).value
    places = () if value is None else locate(graph, alias.file, value)
    modules = {place.module.file or "" for place in places if isinstance(place, ModuleValue)}
    return modules | {symbol.id for place in places if isinstance(place, Found) for symbol in place.symbols}


def _moved(versions: Versions, path: str, name: str) -> list[Link]:
    """The links of the holders whose uses of the name lead elsewhere than they did."""
    now = links.in_file(versions.now, path, name)
    before = links.in_file(versions.before, path, name) if now else ()
    older, newer = (
        {(holder.owner.id, link.target and link.target.id) for link in side for holder in link.holders()}
        for side in (before, now)
    )
    differing = {holder for holder, _ in older ^ newer} & {holder for holder, _ in older}
    return [link for link in now if any(holder.owner.id in differing for holder in link.holders())]
