"""Past a size, calls are shared among overrides and wildcards are indexed. Neither may change an answer."""

from graphd.graph import dependents
from graphd.queries.changes import affected_tests
from graphd.queries.path import explain_path
from graphd.strategies import wildcards
from tests.cases import CASES
from tests.graphs import ask, export, graph_of, impact, tier

OVERRIDES = {
    "base.py": "class A:\n    def hit(self): ...\n",
    "test_a.py": "from s1 import use\ndef test_it(): use(None)\n",
    **{
        f"s{n}.py": "from base import A\nclass S(A):\n    def hit(self): ...\ndef use(a: A):\n    a.hit()\n"
        for n in range(4)
    },
}


def test_shared_calls_reach_each_override(monkeypatch):
    def answers():
        graph = graph_of(OVERRIDES)
        tests = [test["id"] for test in ask(graph, affected_tests, ["s0.py::S.hit"], None, 10)["tests"]]
        way = [step["id"] for step in ask(graph, explain_path, "test_it", "s0.py::S.hit")["path"]]
        return impact(graph, "base.py::A.hit"), impact(graph, "s0.py::S.hit"), tests, way

    apart = answers()
    monkeypatch.setattr(dependents, "MANY_CALLS", 2)
    assert answers() == apart
    assert len(tier(apart[1])) == 4 and apart[2] == ["test_a.py::test_it"] and len(apart[3]) == 3


def test_wildcards_bring_the_same_names_through_their_index(monkeypatch):
    cases = [
        case for case in CASES if any(f" {star}" in text for text in case.files.values() for star in ("*\n", "* from"))
    ]
    cases += [case for case in CASES if any("::*;" in text for text in case.files.values())]
    plain = [export(graph_of(case.files)) for case in cases]
    monkeypatch.setattr(wildcards, "_MANY_SOURCES", 0)
    assert len(cases) > 10 and [export(graph_of(case.files)) for case in cases] == plain


def test_a_walk_seeks_the_operators_of_a_method_that_it_passes_only_near_its_class():
    graph = graph_of(
        {
            "lock.py": "def log(): ...\nclass Lock:\n    def __len__(self): log()\ndef make(): return Lock()\n",
            "near.py": "from lock import Lock\ndef near(): len(Lock())\n",
            "far.py": "from lock import make\ndef far(): len(make())\n",
        }
    )
    assert tier(impact(graph, "Lock.__len__")) == {"near.py::near", "far.py::far"}
    assert tier(impact(graph, "log"), 2) == {"near.py::near"}
