"""The signs of each test that graphd considers for a function, as a row of numbers that the weights multiply.

The rows are read from the candidates that graphd's own scoring makes, so a row times the present weights is the score.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from benchmarks.accuracy.outline import listed_paths
from benchmarks.selection.scoring import LISTED, Record
from benchmarks.selection.tables import Row, bias_key, sign_key, word_key
from graphd.graph import Graph, LiveGraph
from graphd.graph.run import Run
from graphd.graph.symbols import Symbol
from graphd.languages import LANGUAGES, reader_for
from graphd.queries.ids import resolve_ids
from graphd.queries.tests import evidence, reach, scoring
from graphd.queries.tests.ranking import rank
from graphd.queries.tests.scoring import Candidate
from graphd.queries.tests.weights import WAY_BIASES
from graphd.queries.tests.words import TestWords


@dataclass(frozen=True)
class Question:
    """A recorded function, and the tests that graphd considers for it."""

    function: str
    candidates: list[Candidate]
    resolved: Mapping[Symbol, reach.Path]
    """The tests that have a resolved path to it."""
    running: frozenset[str]
    """The ids of the tests that were seen to run it."""

    def is_run_by(self, candidate: Candidate) -> bool:
        return candidate.path.symbol.id in self.running

    @cached_property
    def _rows(self) -> list[Row]:
        return [row_of(candidate) for candidate in self.candidates]

    def ranking(self, weights: Row) -> list[str]:
        """The first tests that graphd would list, if it had these weights."""
        rescored = [
            replace(candidate, score=score(row, weights))
            for candidate, row in zip(self.candidates, self._rows, strict=True)
        ]
        return [candidate.path.symbol.id for candidate in rank(rescored, self.resolved)[:LISTED]]


def index(folder: Path) -> LiveGraph:
    """In this process, as the signs never leave a daemon."""
    graph = LiveGraph(LANGUAGES)
    for path in sorted(listed_paths(folder)):
        file = folder / path
        if (reader := reader_for(path)) and file.is_file() and not file.is_symlink():
            graph.publish(path, reader.extract(file.read_bytes()))
    return graph


def questions(graph: LiveGraph, record: Record) -> Iterator[Question]:
    """One for each function of the record. One that the graph does not have gets no candidates."""
    for function, tests in record.items():
        with closing(Run(graph, partial(_question, function=function, running=frozenset(tests)))) as run:
            run.advance()
            yield run.result


def _question(graph: Graph, function: str, running: frozenset[str]) -> Question:
    """The same searches as `selection.select` makes."""
    symbols, _ = resolve_ids(graph, [function])
    starts = [reach.Path(symbol, symbol) for symbol in symbols]
    resolved = reach.search(graph, starts, weak=False).tests
    named = [start.extended(lead) for start in starts for lead in evidence.named_after(graph, start.symbol)]
    candidates = scoring.by_everything(graph, reach.search(graph, [*starts, *named], weak=True), resolved)
    return Question(function, candidates, resolved, running)


def row_of(candidate: Candidate) -> Row:
    """What is left out is 0."""
    row = {sign_key(sign): value for sign, value in candidate.signs._asdict().items() if value}
    for change_part, shares_by_part in (candidate.shares or {}).items():
        for test_part, words, shares in zip(TestWords._fields, candidate.words, shares_by_part, strict=True):
            if shared := shares.keys() & words:
                row[word_key(change_part, test_part)] = math.fsum(shares[word] for word in shared)
    ways = Counter(step.way.name for step in candidate.path.steps() if step.way)
    return row | {bias_key(way): count for way, count in ways.items() if way in WAY_BIASES}


def score(row: Row, weights: Row) -> float:
    return math.fsum(value * weights[key] for key, value in row.items())
