"""dead_code: symbols for which there is no sign of a use. Every doubt keeps a symbol off the list."""

from collections.abc import Iterable, Iterator, Sequence

from graphd.facts.definitions import CONSTRUCTOR, ENLISTS, ENTRY, FIXTURE, INJECTED, LOCAL, PRIVATE, STATIC, TEST
from graphd.facts.expressions import Import
from graphd.facts.keys import QUOTES
from graphd.facts.language import Language
from graphd.facts.names import anchor
from graphd.facts.sites import UNNAMED
from graphd.freshness.scope import Lag
from graphd.graph import Graph, hierarchy, links, users
from graphd.graph.memo import memoised
from graphd.graph.resolve import evaluation, lineage, members, scopes
from graphd.graph.resolve.values import Found, Instance, ModuleValue, Scope, every_part
from graphd.graph.symbols import Symbol
from graphd.protocol.messages import Answer
from graphd.queries import lost_imports
from graphd.queries.ids import symbols_in
from graphd.queries.possible import possible_links
from graphd.queries.records import record_of

_RUN_UNNAMED = ENTRY | TEST | FIXTURE | INJECTED | CONSTRUCTOR


def dead_code(graph: Graph, paths: Sequence[str] | None, limit: int, lags: Sequence[Lag]) -> Answer:
    folders = tuple(f"{path}/" if path not in ("", ".") else "" for path in paths or ("",))
    chosen = [path for path in graph.all_paths() if f"{path}/".startswith(folders)]
    return dead_among(graph, (symbol for path in chosen for symbol in symbols_in(graph, path)), limit, lags)


def dead_among(graph: Graph, symbols: Iterable[Symbol], limit: int, lags: Sequence[Lag]) -> Answer:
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
    names = {name for lag in lags for name in lag.names or ()}
    file_names = {lag.path.rpartition("/")[2] for lag in lags}
    unsettled = [
        each for each in graph.languages if any(each.manifest_dialect(name) is not None for name in file_names)
    ]

    def may_be_used(symbol: Symbol) -> bool:
        language = symbol.file.language
        unnamed = language.import_names(graph, symbol.path) if language.is_imported_unnamed(graph, symbol) else ()
        return language in unsettled or any(anchor(name) in names for name in (*_spellings(symbol.name), *unnamed))

    return set(filter(may_be_used, dead))


def _is_dead(graph: Graph, symbol: Symbol) -> bool:
    graph.checkpoint()
    definitions = symbol.definitions()
    if symbol.kind == "file" or symbol.name == "_" or any(each.flags & _RUN_UNNAMED for each in definitions):
        return False
    language = symbol.file.language
    return not (
        language.is_published(graph, symbol)
        or _is_named_elsewhere(graph, symbol)
        or _is_quoted(graph, symbol)
        or _is_exported(graph, symbol)
        or (not symbol.parent_index and symbol in _handed_on(graph, symbol.path))
        or any(_is_reached_through_its_class(graph, each) for each in definitions)
    )


def _is_named_elsewhere(graph: Graph, symbol: Symbol) -> bool:
    """By a use that leads to it or may do so, other than from inside itself."""
    found = [*users.direct_links(graph, symbol), *possible_links(graph, symbol)]
    found += users.links_in_other_builds(graph, symbol)
    if symbol.file.language.rules.dynamic:  # an object of a library's may be passing the name on
        found += links.named(graph, symbol.file.language, symbol.name).foreign
    sources = (source for link in found for source in link.holders())
    return any(all(each.owner is not symbol for each in (source, *source.ancestors())) for source in sources)


def _spellings(name: str) -> Iterator[str]:
    """The name, and the starts and ends from which code may put it together."""
    yield name
    for position, character in enumerate(name):
        if character == "_" and name[:position].strip("_") and name[position:].strip("_"):
            yield name[: position + 1]
            yield name[position:]


def _is_quoted(graph: Graph, symbol: Symbol) -> bool:
    language = symbol.file.language
    names = list(_spellings(symbol.name))
    # A module that nothing imports may be loaded by its name, for whatever it exports.
    is_offered = language.rules.dynamic and not symbol.parent_index and not symbol.flags & (PRIVATE | LOCAL)
    if is_offered and not users.direct_links(graph, symbol.file.symbols[0]):
        names += language.import_names(graph, symbol.path)
    return any(graph.body(path) for name in names for path in graph.holding(QUOTES, name, language.family)[:1])


def _is_reached_through_its_class(graph: Graph, symbol: Symbol) -> bool:
    is_dynamic = symbol.file.language.rules.dynamic
    if symbol.is_class:
        found = lineage.of(graph, symbol)
        own = [each for ancestor in found.ancestors for named in ancestor.members.values() for each in named]
        if any(each.flags & (TEST | ENTRY) and not each.name.startswith("__") for each in own):
            return True
        is_an_option = symbol.parent is not None and symbol.parent.is_class  # read by the outer class's framework
        is_enlisted = any(each.flags & ENLISTS for each in found.ancestors if each is not symbol)
        return is_enlisted or (is_dynamic and (is_an_option or found.foreign_from is not None))
    owner = lineage.class_of(graph, symbol.parent)
    if symbol.kind != "method" or owner is None:
        return False
    if hierarchy.overridden(graph, symbol) or hierarchy.overriders(graph, symbol.owner):
        return True
    if any(hierarchy.dispatched(graph, symbol)):
        return True
    heirs = hierarchy.descendants(graph, owner)
    if is_dynamic:
        return any(_may_override(graph, heir, symbol) for heir in heirs)
    # Where overriding need not be marked, a library's class may call any method that it can see.
    can_override = symbol.file.language.rules.top_class and not symbol.flags & STATIC
    return bool(can_override) and any(members.may_have_more(graph, heir) for heir in heirs)


def _may_override(graph: Graph, heir: Symbol, method: Symbol) -> bool:
    """Whether a class that has the method also has a base that is not fully known, or a like-named member."""
    found = lineage.of(graph, heir)
    return found.foreign_from is not None or any(
        (each.file.is_library and each.members) or (method.name in each.members and each is not method.parent)
        for each in found.ancestors
    )


def _is_exported(graph: Graph, symbol: Symbol) -> bool:
    exported = _exports(graph, symbol.file.language)
    if symbol in exported:
        return True
    owner = lineage.class_of(graph, symbol.parent) or symbol.parent
    return not symbol.flags & PRIVATE and symbol.kind == "method" and owner in exported


@memoised
def _exports(graph: Graph, language: Language) -> frozenset[Symbol]:
    """What the published modules offer, with the classes that those inherit from, hold or return."""
    waiting = [top for path in language.public_modules(graph) for top in graph.definitions(path)[:1]]
    seen = set(waiting)
    for scope in waiting:
        graph.checkpoint()
        found = list(_offered_by(graph, scope))
        if scope.is_class:
            found += lineage.of(graph, scope).ancestors
        elif scope.kind in ("variable", "field", "function", "method"):
            held = every_part(evaluation.declared(graph, scope))
            found = [each.symbol for each in held if isinstance(each, Instance) and not each.symbol.file.is_library]
        fresh = [each for each in dict.fromkeys(found) if each not in seen]
        seen.update(fresh)
        waiting += fresh
    return frozenset({*seen, *(each.owner for each in seen)})


@memoised
def _handed_on(graph: Graph, path: str) -> frozenset[Symbol]:
    """A module's exports, if some file uses the module as a value and so may reach any of them."""
    top = graph.definitions(path)[0]
    is_a_value = any(link.alias == UNNAMED for link in users.direct_links(graph, top))
    # What becomes of a module that is taken whole through an unseen alias cannot be followed.
    is_a_value |= any(isinstance(link.expression(graph), Import) for link in lost_imports.of_module(graph, top.file))
    return frozenset(each.owner for each in _offered_by(graph, top)) if is_a_value else frozenset()


def _offered_by(graph: Graph, scope: Symbol) -> Iterator[Symbol]:
    for named in scope.members.values():
        for symbol in (each for each in named if not each.flags & (LOCAL | PRIVATE)):
            if symbol.kind == "wildcard":
                places: scopes.Places = evaluation.declared(graph, symbol)
            else:
                places = scopes.resolved(graph, symbol) if symbol.kind == "alias" else (Found((symbol,)),)
            for place in places:
                if isinstance(place, Found):
                    yield from place.symbols
                elif isinstance(place, Scope):
                    yield place.symbol
                elif isinstance(place, ModuleValue) and place.module.file is not None:
                    yield from graph.definitions(place.module.file)[:1]
