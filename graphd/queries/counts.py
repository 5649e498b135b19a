"""count_impact: a few figures, cheap enough to ask for every function on a screen."""

from collections.abc import Sequence

from graphd.graph import Graph
from graphd.protocol.methods.places import Counts
from graphd.queries.exposure import exposed_among
from graphd.queries.ids import resolve_ids
from graphd.queries.mentions.hits import files_mentioning, kind_of
from graphd.queries.possible import possible_sites
from graphd.queries.tests.suite import is_test
from graphd.queries.walk import walk


def count_impact(graph: Graph, ids: Sequence[str], depth: int) -> Counts:
    symbols, unresolved = resolve_ids(graph, ids)
    tiers = walk(graph, symbols, depth)
    possible = {(symbol.name, site.source, site.line) for symbol in symbols for site in possible_sites(graph, symbol)}
    named = (path for symbol in symbols if symbol.index for path in files_mentioning(graph, symbol.name))
    mentioning = {path for path in named if kind_of(graph, path) != "docs"}
    return {
        "dependent_count": len(tiers[0]) if tiers else 0,
        "total_affected": sum(map(len, tiers)),
        "test_count": sum(is_test(symbol) for tier in tiers for symbol in tier),
        "possible_count": len(possible),
        "mention_count": len(mentioning),
        "exposed_count": len(exposed_among(graph, symbols, ())),
        "unresolved": unresolved,
    }
