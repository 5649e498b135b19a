"""Weak evidence keeps the promise too: a complete list of tests equals a rebuild's."""

import random

from graphd.freshness import scope
from graphd.languages import reader_for
from graphd.queries.changes import affected_tests
from graphd.queries.impact import explain
from graphd.queries.page import Page
from tests.graphs import ask, finished, graph_of, publish

PATHS = ["lib.py", "other.py", "tests.py", "t/conftest.py", "t/test_a.py", "t/test_b.py", "t/u/test_c.py"]
IDS = ["lib.py::f", "lib.py::K.visit_x", "lib.py::K.__len__", "tests.py::test_f", "lib.py"]
STATEMENTS = ["f()", "return K()", "len(K())", "fix.visit_x()", "'visit_' + x", "'lib.f'", "TABLE", "raise E('no way')"]


def module(rng):
    def body(indent):
        return rng.choice(["", f"if x:\n{indent}    "]) + rng.choice(STATEMENTS)

    parts = [
        "from lib import *",
        "import tests",
        "from t.test_a import TestBase",
        "TABLE = ['no way']",
        f"def f():\n    {body(' ' * 4)}",
        f"class K:\n    def visit_x(self):\n        {body(' ' * 8)}\n    def __len__(self): pass",
        f"@fixture(autouse={rng.random() < 0.3})\ndef fix():\n    {body(' ' * 4)}",
        f"def test_f(fix):\n    {body(' ' * 4)}",
        f"def test_other():\n    {body(' ' * 4)}",
        f"class TestBase:\n    def {rng.choice(['setUp', 'test_it'])}(self):\n        {body(' ' * 8)}",
        f"class TestHeir(TestBase):\n    def {rng.choice(['setUp', 'test_it'])}(self):\n        {body(' ' * 8)}",
    ]
    return "\n".join(part for part in parts if rng.random() < rng.choice([0.1, 0.7])) + "\n"


def test_a_complete_answer_equals_a_rebuild():
    despite_lag = 0
    for seed in range(6):
        rng = random.Random(seed)
        files = {path: module(rng) for path in PATHS}
        live = graph_of(files)
        for _ in range(25):
            path, text = rng.choice(PATHS), rng.choice([None, *[module(rng)] * 5])
            files[path] = text
            [lag] = live.lags([(path, reader_for(path).names((text or "").encode()), text is not None)])
            queries = [(affected_tests, [each], None, 99) for each in IDS] + [(explain, IDS[:2], Page(depth=1))]
            early = [finished(live, *query) for query in queries]
            is_complete = [not scope.in_scope(run.footprint(), lag) for run in early]
            publish(live, {path: text})
            rebuilt = graph_of({path: text for path, text in files.items() if text is not None})
            for query, run, complete in zip(queries, early, is_complete, strict=True):
                expected = ask(rebuilt, *query)
                assert ask(live, *query) == expected, (files, query)
                assert not complete or run.result == expected, (files, query)
            despite_lag += sum(is_complete)
    assert despite_lag > 40
