"""dead_code: symbols for which there is no sign of a use. Every doubt keeps a symbol off the list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from graphd.facts.definitions import CONSTRUCTOR, ENLISTS, ENTRY, FIXTURE, INJECTED, LOCAL, PRIVATE, TEST
from graphd.facts.expressions import Import
from graphd.facts.language import Language
from graphd.facts.names import anchor
from graphd.facts.sites import UNNAMED
from graphd.freshness.scope import Lag
from graphd.graph import Graph, hierarchy, users
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.reading import resolve_alias
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import Found, Instance, ModuleValue, Places, Scope, every_part
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.listings import DeadCode
from graphd.queries import lost_imports
from graphd.queries.ids import symbols_in
from graphd.queries.possible import possible_links
from graphd.queries.records import record_of

_RUN_UNNAMED = ENTRY | TEST | FIXTURE | INJECTED | CONSTRUCTOR


def dead_code(graph: Graph, paths: Sequence[str] | None, limit: int, lags: Sequence[Lag]) -> DeadCode:
    folders = tuple(f"{path}/" if path not in ("", ".") else "" for path in paths or ("",))
    chosen = [path for path in graph.all_paths() if f"{path}/".startswith(folders)]
    return dead_among(graph, (symbol for path in chosen for symbol in symbols_in(graph, path)), limit, lags)


def dead_among(graph: Graph, symbols: Iterable[Symbol], limit: int, lags: Sequence[Lag]) -> DeadCode:
    dead = [symbol for symbol in symbols if _is_dead(graph, symbol)]
    dead.sort(
        key=lambda symbol: (symbol.file.is_test_code, symbol.path, graph.position(symbol).start_line, symbol.index)
    )
    doubtful = _doubtful(graph, dead, lags)
    listed = [symbol for symbol in dead if symbol not in doubtful]
    return {
        "dead_code": [record_of(graph, symbol) for symbol in listed[:limit]],
        "total": len(listed),
        "pending_unknown": sorted(symbol.id for symbol in doubtful),
        "truncated": len(listed) > limit,
    }


def _doubtful(graph: Graph, dead: Sequence[Symbol], lags: Sequence[Lag]) -> set[Symbol]:
    """Those that a lagging file may use, or a lagging manifest may publish."""
    if not (dead and lags):
        return set()
    if any(lag.names is None for lag in lags):
        return set(dead)
    by_family: defaultdict[str, set[Symbol]] = defaultdict(set)
    by_name: defaultdict[str, set[Symbol]] = defaultdict(set)
    for symbol in dead:
        layout = symbol.file.language.layout
        unnamed = layout.import_names(graph, symbol.path) if layout.is_imported_unnamed(graph, symbol) else ()
        by_family[symbol.file.language.family].add(symbol)
        for name in (*_spellings(symbol.name), *unnamed):
            by_name[anchor(name)].add(symbol)
    names: set[str] = set()
    families: set[str] = set()
    for lag in lags:
        file_name = lag.path.rpartition("/")[2]
        its_names = by_name.keys() & (lag.names or ())
        its_families = by_family.keys() & {
            language.family for language in graph.languages if language.manifest_dialect(file_name) is not None
        }
        if its_names or its_families:
            graph.file(lag.path)  # an answer that a file leaves in doubt must not be called complete
        names |= its_names
        families |= its_families
    return set().union(*(by_name[name] for name in names), *(by_family[family] for family in families))


def _is_dead(graph: Graph, symbol: Symbol) -> bool:
    graph.checkpoint()
    definitions = symbol.definitions()
    if symbol.kind in ("file", "field") or symbol.name == "_" or any(own.flags & _RUN_UNNAMED for own in definitions):
        return False
    language, types = symbol.file.language, semantics_of(symbol.file).types
    return not (
        language.publishing.is_published(graph, symbol)
        or _is_named_elsewhere(graph, symbol)
        or users.is_quoted(graph, language, _spellings(symbol.name))
        or _is_exported(graph, symbol)
        or (not symbol.parent_index and symbol in _handed_on(graph, symbol.path))
        or any(types.may_be_used_unseen(graph, own) or _is_reached_through_its_class(graph, own) for own in definitions)
    )


def _is_named_elsewhere(graph: Graph, symbol: Symbol) -> bool:
    """By a use that leads to it or may do so, other than from inside itself."""
    found = [*users.direct_links(graph, symbol), *possible_links(graph, symbol)]
    return users.is_used_outside(symbol, [*found, *users.links_in_other_builds(graph, symbol)])


def _spellings(name: str) -> Iterator[str]:
    """The name, and the starts and ends from which code may put it together."""
    yield name
    for position, character in enumerate(name):
        if character == "_" and name[:position].strip("_") and name[position:].strip("_"):
            yield name[: position + 1]
            yield name[position:]


def _is_reached_through_its_class(graph: Graph, symbol: Symbol) -> bool:
    if symbol.is_class:
        ancestors = lineage.of(graph, symbol).ancestors
        members = (member for ancestor in ancestors for named in ancestor.members.values() for member in named)
        if any(member.flags & (TEST | ENTRY) and not member.name.startswith("__") for member in members):
            return True
        return any(ancestor.flags & ENLISTS for ancestor in ancestors if ancestor is not symbol)
    owner = lineage.class_of(graph, symbol.parent)
    if symbol.kind != "method" or owner is None:
        return False
    if hierarchy.overridden(graph, symbol) or hierarchy.overriders(graph, symbol.owner):
        return True
    if any(hierarchy.dispatched(graph, symbol)):
        return True
    heirs = hierarchy.descendants(graph, owner)
    return semantics_of(symbol.file).dispatch.may_be_called_by_a_library(graph, symbol, heirs)


def _is_exported(graph: Graph, symbol: Symbol) -> bool:
    exported = _exports(graph, symbol.file.language)
    if symbol in exported:
        return True
    owner = lineage.class_of(graph, symbol.parent) or symbol.parent
    return not symbol.flags & PRIVATE and symbol.kind == "method" and owner in exported


@memoised
def _exports(graph: Graph, language: Language) -> frozenset[Symbol]:
    """What the published modules offer, with the classes that those inherit from, hold or return."""
    waiting = [top for path in language.publishing.public_modules(graph) for top in graph.definitions(path)[:1]]
    seen = set(waiting)
    for scope in waiting:
        graph.checkpoint()
        found = list(_offered_by(graph, scope))
        if scope.is_class:
            found += lineage.of(graph, scope).ancestors
        elif scope.kind in ("variable", "field", "function", "method"):
            held = every_part(declared(graph, scope))
            found = [part.symbol for part in held if isinstance(part, Instance) and not part.symbol.file.is_library]
        fresh = [symbol for symbol in dict.fromkeys(found) if symbol not in seen]
        seen.update(fresh)
        waiting += fresh
    return frozenset({*seen, *(symbol.owner for symbol in seen)})


@memoised
def _handed_on(graph: Graph, path: str) -> frozenset[Symbol]:
    """A module's exports, if some file uses the module as a value and so may reach any of them."""
    top = graph.definitions(path)[0]
    is_a_value = any(link.alias == UNNAMED for link in users.direct_links(graph, top))
    # What becomes of a module that is taken whole through an unseen alias cannot be followed.
    is_a_value |= any(isinstance(link.expression(graph), Import) for link in lost_imports.of_module(graph, top.file))
    return frozenset(symbol.owner for symbol in _offered_by(graph, top)) if is_a_value else frozenset()


def _offered_by(graph: Graph, scope: Symbol) -> Iterator[Symbol]:
    for named in scope.members.values():
        for symbol in (member for member in named if not member.flags & (LOCAL | PRIVATE)):
            if symbol.kind == "wildcard":
                places: Places = declared(graph, symbol)
            else:
                places = resolve_alias(graph, symbol) if symbol.kind == "alias" else (Found((symbol,)),)
            for place in places:
                if isinstance(place, Found):
                    yield from place.symbols
                elif isinstance(place, Scope):
                    yield place.symbol
                elif isinstance(place, ModuleValue) and place.module.file is not None:
                    yield from graph.definitions(place.module.file)[:1]
