"""dead_code: symbols that nothing alive uses. Every doubt keeps a symbol off the list.

`liveness` follows uses up from a symbol. `signs` and `fields` know the ways to use one that leave no edge.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from graphd.facts.names import anchor
from graphd.freshness.scope import Lag, as_mention
from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.listings import DeadCode
from graphd.queries.dead_code.liveness import Liveness, with_what_they_use
from graphd.queries.dead_code.signs import is_called_unnamed, spellings
from graphd.queries.ids import symbols_in
from graphd.queries.mentions.accessors import property_of
from graphd.queries.records import record_of


def dead_code(graph: Graph, paths: Sequence[str] | None, limit: int, lags: Sequence[Lag]) -> DeadCode:
    folders = tuple(f"{path}/" if path not in ("", ".") else "" for path in paths or ("",))
    chosen = [path for path in graph.all_paths() if f"{path}/".startswith(folders)]
    return dead_among(graph, (symbol for path in chosen for symbol in symbols_in(graph, path)), limit, lags)


def dead_among(graph: Graph, symbols: Iterable[Symbol], limit: int, lags: Sequence[Lag]) -> DeadCode:
    liveness = Liveness(graph)
    dead = [symbol for symbol in symbols if liveness.is_dead(symbol) and _is_worth_listing(graph, symbol, liveness)]
    dead.sort(
        key=lambda symbol: (symbol.file.is_test_code, symbol.path, graph.position(symbol).start_line, symbol.index)
    )
    met = [node for node in liveness.dead if isinstance(node, Symbol)]
    doubtful = with_what_they_use(_doubtful(graph, met, lags), liveness.dead)
    listed = [symbol for symbol in dead if symbol not in doubtful]
    return {
        "dead_code": [record_of(graph, symbol) for symbol in listed[:limit]],
        "total": len(listed),
        "pending_unknown": sorted(symbol.id for symbol in dead if symbol in doubtful),
        "truncated": len(listed) > limit,
    }


def _is_worth_listing(graph: Graph, symbol: Symbol, liveness: Liveness) -> bool:
    """A dead class stands for its fields, constructors and special methods."""
    if symbol.kind == "field" and symbol.parent is not None:
        return not liveness.is_dead(symbol.parent.owner)
    return not is_called_unnamed(graph, symbol)


def _doubtful(graph: Graph, dead: Collection[Symbol], lags: Sequence[Lag]) -> set[Symbol]:
    """Those that a lagging file may use or mention, or a lagging manifest may publish."""
    if not (dead and lags):
        return set()
    if any(lag.names is None for lag in lags):
        return set(dead)
    by_family: defaultdict[str, set[Symbol]] = defaultdict(set)
    by_name: defaultdict[str, set[Symbol]] = defaultdict(set)
    for symbol in dead:
        by_family[symbol.file.language.family].add(symbol)
        for name in _names_that_reach(graph, symbol):
            by_name[name].add(symbol)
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


def _names_that_reach(graph: Graph, symbol: Symbol) -> Iterator[str]:
    """As a lagging file's names have them."""
    language = symbol.file.language
    yield from map(anchor, spellings(symbol.name))
    yield as_mention(anchor(symbol.name))
    if as_a_property := property_of(symbol):
        yield as_mention(anchor(as_a_property))
    if language.layout.is_imported_unnamed(graph, symbol):
        for name in map(anchor, language.layout.import_names(graph, symbol.path)):
            yield from (name, as_mention(name))
    hooks = language.publishing.hooks
    if symbol.parent is not None and (symbol.kind == "field" or (hooks is not None and hooks.fullmatch(symbol.name))):
        yield from (anchor(symbol.parent.name), as_mention(anchor(symbol.parent.name)))
