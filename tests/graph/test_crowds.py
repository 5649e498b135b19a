"""What keeps large shapes cheap: shared calls, indexed wildcards, narrow walks, and stops inside an inference."""

import traceback
from contextlib import closing
from functools import partial

from graphd.graph import dependents, memo
from graphd.graph.run import Run
from graphd.queries.changes import affected_tests
from graphd.queries.impact import explain
from graphd.queries.page import Page
from graphd.queries.path import explain_path
from graphd.strategies import wildcards
from tests.cases import CASES
from tests.graphs import ask, export, finished, graph_of, impact, publish, tier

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


def test_queries_that_stop_inside_one_inference_leave_each_other_alone(monkeypatch):
    methods = (f"    def m{n}(self, c):\n        return self.m{(n + 1) % 9}(c) if c else A()\n" for n in range(9))
    files = {
        "base.py": "class A:\n    def hit(self): ...\n    def miss(self): ...\n",
        "ring.py": f"from base import A\nclass Ring:\n{''.join(methods)}",
        "use.py": "from ring import Ring\ndef one(): Ring().m2(1).hit()\ndef two(): Ring().m5(1).miss()\n",
    }
    edit = {"ring.py": files["ring.py"].replace("else A()", "else 0", 8)}
    monkeypatch.setattr(memo, "_STEPS_PER_CHECKPOINT", 1)
    for edited_at in range(0, 24, 2):
        graph = graph_of(files)
        runs = {
            name: Run(graph, partial(explain, ids=[name], page=Page(depth=3, limit=10_000)))
            for name in ("A.hit", "A.miss")
        }
        waiting, turn = list(runs.values()), 0
        while waiting:
            if (turn := turn + 1) == edited_at + 1:
                publish(graph, edit)
            waiting = [run for run in waiting if not run.advance(lambda: True)]
        assert turn > edited_at
        assert all(run.result == impact(graph_of(files | edit), name) for name, run in runs.items())


def footprint(files, symbol_id):
    with closing(finished(graph_of(files), explain, [symbol_id], Page(depth=3, limit=50))) as run:
        return run.footprint()


def test_a_walk_seeks_the_calls_of_a_constructor_that_it_passes_only_near_its_class():
    files = {
        "lock.py": "def log(): ...\nclass Lock:\n    def __init__(self): log()\ndef make(): return Lock()\n",
        "mixin.py": "class Mixin:\n    def __init__(self): super().__init__()\n",
        "heir.py": "from lock import Lock\nclass Heir(Lock):\n    def __init__(self): super().__init__()\n",
        "both.py": "from lock import Lock\nfrom mixin import Mixin\nclass Both(Mixin, Lock): ...\n",
        "far.py": "from lock import make\ndef far(): make().__init__()\n",
    }
    near = {"lock.py::make", "heir.py::Heir.__init__", "mixin.py::Mixin.__init__"}
    assert tier(impact(graph_of(files), "Lock.__init__")) == {*near, "far.py::far"}
    assert tier(impact(graph_of(files), "log"), 2) == near
    assert "__init__" not in footprint(files, "log").names


def test_the_users_of_a_local_function_are_sought_in_its_file_alone():
    files = {
        "a.py": "def outer():\n    def test(): ...\n    test()\ndef sets():\n    global kept\n    def kept(): ...\n",
        "b.py": "import a\ndef other(x):\n    x.test()\n    a.kept()\n",
        "c.ts": "export function make() {\n  function run() {}\n  return { run }\n}\n",
        "d.ts": "import { make } from './c'\nexport function go() { make().run() }\n",
    }
    assert tier(impact(graph_of(files), "a.py::outer.test")) == {"a.py::outer"}
    assert "b.py" not in footprint(files, "a.py::outer.test").paths
    assert "d.ts::go" in tier(impact(graph_of(files), "c.ts::make.run"))


SITE = {
    "urls.py": "from django.urls import path\nimport views\nurlpatterns = [path('a/', views.home)]\n",
    "views.py": "from django.shortcuts import render\ndef home(request): return render(request, 'home.html')\n",
    "templates/home.html": "{% load mine %}{{ 1|twice }}\n",
    "templatetags/mine.py": "from django import template\nregister = template.Library()\n"
    "@register.filter\ndef twice(x): ...\n",
}


def test_code_that_only_looks_like_a_route_or_a_template_reads_no_wires():
    files = SITE | {
        "template/lexer.py": "def lex(): ...\n",
        "test_lexer.py": "from unittest import mock\nfrom template.lexer import lex\n"
        "@mock.patch('os.getcwd')\ndef test_it(_): lex()\n",
    }
    assert footprint(files, "lex").paths.isdisjoint(SITE)


def test_docs_about_templates_are_no_templates():
    graph = graph_of(SITE | {"docs/templates/filters.txt": SITE["templates/home.html"]})
    assert tier(impact(graph, "twice")) == {"templates/home.html"}


def test_a_query_that_reads_a_file_again_gives_way_meanwhile():
    calls = "def other():\n" + "    print(len([1]))\n" * 2000
    files = SITE | {
        "pages.py": "from django.shortcuts import render\ndef page(request, name): return render(request, name)\n",
        "long.py": f"from pages import page\ndef about(request): return page(request, 'home' + '.html')\n{calls}",
    }
    run = Run(graph_of(files), partial(explain, ids=["templates/home.html"], page=Page(depth=1, limit=9)))
    in_extractor = 0
    while not run.advance(lambda: True):
        in_extractor += any("extractor" in frame.filename for frame in traceback.extract_stack(run._fiber.gr_frame))
    assert in_extractor > 10 and "long.py::about" in tier(run.result)
