"""Seeded questions for every query method."""

import re
from typing import NamedTuple

from graphd.protocol.registry import QUERIES
from graphd.queries.binding import BoundQuery
from tests import graphs

BOUND = {name: BoundQuery(query) for name, query in QUERIES.items()}
ALL = 1000
"""A limit that cuts nothing."""


class Question(NamedTuple):
    method: str
    arguments: dict
    """As a client gives them."""
    diff: list | None

    @property
    def reads_lags(self):
        return BOUND[self.method].reads_lags(self.arguments)

    def ask(self, graph, lags=()):
        return BOUND[self.method].ask(graph, self.arguments, self.diff, lags)


class Subjects:
    """What there is to ask about in one version of the files."""

    def __init__(self, rng, files, diff):
        self.rng = rng
        self._files = {path: text for path, text in files.items() if text is not None}
        self._diff = diff
        self._ids = [symbol["id"] for symbol in graphs.export(graphs.graph_of(files))["symbols"]] or ["a.py"]

    def name(self):
        return self.rng.choice(self._ids).rpartition("::")[2]

    def ids(self, most=1):
        """Now and then a bare name, which has to be looked up."""
        count = self.rng.randint(1, most)
        return [self.name() if self.rng.random() < 0.1 else self.rng.choice(self._ids) for _ in range(count)]

    def path(self):
        return self.rng.choice(self._ids).partition("::")[0]

    def place_of_a_word(self):
        path = self.path()
        lines = self._files.get(path, "").split("\n")
        places = [
            {"line": number, "column": word.start() + 1}
            for number, line in enumerate(lines, 1)
            for word in re.finditer(r"\w+", line)
        ]
        return {"path": path, **self.rng.choice(places or [{"line": 1, "column": 1}])}

    def diff(self):
        return self.rng.sample(self._diff, min(len(self._diff), self.rng.randint(1, 2)))

    def depth(self):
        return self.rng.choice([1, 1, 2, 3, 10])

    def sometimes(self):
        return self.rng.random() < 0.3


ARGUMENTS = {
    "explain_change_impact": lambda subjects: {
        "ids": subjects.ids(),
        "depth": subjects.depth(),
        "tests": subjects.sometimes(),
    },
    "detect_changes": lambda subjects: {"depth": subjects.depth(), "dead_code": True, "tests": subjects.sometimes()},
    "affected_tests": lambda subjects: {} if subjects.sometimes() else {"ids": subjects.ids(most=2)},
    "references": lambda subjects: {"ids": subjects.ids(most=2)},
    "dependencies": lambda subjects: {"ids": subjects.ids(most=2)},
    "explain_path": lambda subjects: {"source": subjects.ids()[0], "target": subjects.ids()[0]},
    "count_impact": lambda subjects: {"ids": subjects.ids(), "depth": subjects.depth()},
    "symbol_at": lambda subjects: subjects.place_of_a_word(),
    "file_symbols": lambda subjects: {"path": subjects.path()},
    "find_symbols": lambda subjects: {"query": subjects.name()},
    "dead_code": lambda subjects: {},
    "export_graph": lambda subjects: {},
}
"""A new query needs a line here. It is given a diff and a `limit` if it takes them."""

TIMES_IN_A_STEP = {"explain_change_impact": 5, "symbol_at": 2}


def question_for(method, subjects):
    arguments = ARGUMENTS[method](subjects)
    if QUERIES[method].takes("limit"):
        arguments = {"limit": ALL, **arguments}
    return Question(method, arguments, subjects.diff() if BOUND[method].reads_diff(arguments) else None)


def questions_about(subjects):
    for method in ARGUMENTS:
        if not QUERIES[method].reads_everything or subjects.sometimes():
            for _ in range(TIMES_IN_A_STEP.get(method, 1)):
                yield question_for(method, subjects)
