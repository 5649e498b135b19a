"""count_impact: a few figures, cheap enough to ask for every function on a screen."""

from collections.abc import Sequence

from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.places import Counts
from graphd.queries.exposure import exposed_among
from graphd.queries.mentions.hits import files_mentioning, kind_of_mention
from graphd.queries.packages.asked import resolve_with_packages
from graphd.queries.packages.users import first_steps
from graphd.queries.possible import possible_sites
from graphd.queries.tests.suite import is_test
from graphd.queries.walk import walk


def count_impact(graph: Graph, ids: Sequence[str], depth: int) -> Counts:
    symbols, packages, unresolved = resolve_with_packages(graph, ids)
    tiers = walk(graph, symbols, depth, first_steps(graph, packages))
    possible, mentioning = count_unresolved(graph, symbols)
    return {
        "dependent_count": len(tiers[0]) if tiers else 0,
        "total_affected": sum(map(len, tiers)),
        "test_count": sum(is_test(symbol) for tier in tiers for symbol in tier),
        "possible_count": possible,
        "mention_count": mentioning,
        "exposed_count": len(exposed_among(graph, symbols, ())),
        "unresolved": unresolved,
    }


def count_unresolved(graph: Graph, symbols: Sequence[Symbol]) -> tuple[int, int]:
    """The possible uses, and the files other than docs that have a mention."""
    possible = {(symbol.name, site.source, site.line) for symbol, site in possible_sites(graph, symbols)}
    named = ((path, one.name) for one in symbols if one.index for path in files_mentioning(graph, one.name))
    mentioning = {path for path, name in named if kind_of_mention(graph, path, name) != "docs"}
    return len(possible), len(mentioning)
