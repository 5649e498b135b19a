"""What counts as a test."""

from collections.abc import Sequence

from graphd.facts.definitions import TEST
from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.queries.walk import Tier


def is_test(symbol: Symbol) -> bool:
    return bool(symbol.flags & TEST) and symbol.file.may_hold_tests


def is_test_code(symbol: Symbol) -> bool:
    """A test, or something that only serves tests."""
    return symbol.file.is_test_code or is_test(symbol)


def ranked_test_files(graph: Graph, origins: Sequence[Symbol], tiers: list[Tier]) -> list[str]:
    scores: dict[str, float] = {}
    for depth, tier in enumerate([origins, *tiers]):
        for symbol in tier:
            if is_test(symbol):
                scores[symbol.path] = scores.get(symbol.path, 0) + 0.3**depth
    return sorted(scores, key=lambda path: (-scores[path], path))
