"""Seeded questions for every query method."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from graphd.queries import changes, counts, dead_code, export, find, impact, position, sites
from graphd.queries.page import Page
from tests import graphs

ALL = 1000
"""A limit that cuts nothing."""


class Question(NamedTuple):
    method: str
    ask: Callable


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


def explain_change_impact(subjects):
    return partial(impact.explain, ids=subjects.ids(), page=Page(depth=subjects.depth(), limit=ALL))


def detect_changes(subjects):
    page = Page(depth=subjects.depth())
    return partial(
        changes.detect, diff=subjects.diff(), page=page, with_dead_code=True, with_tests=subjects.sometimes()
    )


def affected_tests(subjects):
    if subjects.sometimes():
        return partial(changes.affected_tests, ids=None, diff=subjects.diff(), limit=ALL)
    return partial(changes.affected_tests, ids=subjects.ids(most=2), diff=None, limit=ALL)


MAKERS = {
    "explain_change_impact": explain_change_impact,
    "detect_changes": detect_changes,
    "affected_tests": affected_tests,
    "references": lambda subjects: partial(sites.references, ids=subjects.ids(most=2), page=Page(limit=ALL)),
    "dependencies": lambda subjects: partial(sites.dependencies, ids=subjects.ids(most=2), page=Page(limit=ALL)),
    "count_impact": lambda subjects: partial(counts.count_impact, ids=subjects.ids(), depth=subjects.depth()),
    "symbol_at": lambda subjects: partial(position.symbol_at, **subjects.place_of_a_word()),
    "file_symbols": lambda subjects: partial(position.file_symbols, path=subjects.path()),
    "find_symbols": lambda subjects: partial(find.find_symbols, query=subjects.name(), limit=ALL),
    "dead_code": lambda subjects: partial(dead_code.dead_code, paths=None, limit=ALL, lags=[]),
    "export_graph": lambda subjects: export.export_graph,
}

READ_EVERYTHING = {"find_symbols", "dead_code", "export_graph"}
TIMES_IN_A_STEP = {"explain_change_impact": 5, "symbol_at": 2}


def questions_about(subjects):
    for method, make in MAKERS.items():
        if method not in READ_EVERYTHING or subjects.sometimes():
            for _ in range(TIMES_IN_A_STEP.get(method, 1)):
                yield Question(method, make(subjects))
