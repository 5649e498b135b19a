"""Queries that give way to others, overlays, and results that must not depend on what was asked before."""

import gc
import sys
from contextlib import closing

import pytest

from graphd.facts.diff import ChangedFile
from graphd.graph.limits import MAX_INFERENCE_DEPTH
from graphd.graph.run import Run
from graphd.graph.symbols import Symbol
from graphd.queries.changes import detect
from graphd.queries.impact import explain
from graphd.queries.page import Page
from tests.graphs import ask, export, facts_of, finished, graph_of, impact, publish, tier

CALLER = "from a import f\ndef go():\n    f()\n"
FILES = {"a.py": "def f(): ...\n", **{f"use{number}.py": CALLER for number in range(5)}, "far.py": "x = 1\n"}


def stopped_midway(graph):
    run = Run(graph, lambda graph: explain(graph, ["a.py::f"], Page()))
    for _ in range(4):
        assert not run.advance(lambda: True)
    return run


def test_a_stopped_query_lets_others_run_and_goes_on():
    graph = graph_of(FILES)
    run = stopped_midway(graph)
    assert len(tier(impact(graph, "a.py::f"))) == 5
    publish(graph, {"far.py": "x = 2\n"})
    assert run.advance() and run.restarts == 0
    assert len(tier(run.result)) == 5 and "far.py" not in run.footprint().paths


def test_a_stopped_query_restarts_when_what_it_read_changes():
    graph = graph_of(FILES)
    run = stopped_midway(graph)
    publish(graph, {"use0.py": None})
    assert run.advance() and run.restarts == 1
    assert tier(run.result) == {f"use{number}.py::go" for number in range(1, 5)}


def test_an_overlay_follows_its_base_and_is_never_seen_there():
    graph = graph_of(FILES)
    overlay = publish(graph.overlay(), {"use0.py": "", "new.py": CALLER})
    assert tier(impact(overlay, "f")) ^ tier(impact(graph, "f")) == {"use0.py::go", "new.py::go"}
    publish(graph, {"use1.py": None})
    assert "use1.py::go" not in tier(impact(overlay, "f"))
    publish(overlay, {"use0.py": None, "new.py": None})
    assert export(overlay) == export(graph)


@pytest.mark.parametrize("length", [MAX_INFERENCE_DEPTH // 2, MAX_INFERENCE_DEPTH * 20])
def test_a_long_chain_gives_one_answer_whichever_end_is_asked_first(length):
    chain = "".join(f"x{number + 1} = x{number}\n" for number in range(length))
    uses = "".join(f"x{number}.early()\n" for number in range(0, length, 10))
    start = "class A:\n    def early(self): ...\n    def late(self): ...\nx0 = A()\n"
    files = {"m.py": f"{start}{chain}{uses}x{length}.late()\n"}
    primed = graph_of(files)
    impact(primed, "A.early")
    answer = impact(graph_of(files), "A.late")
    assert answer == impact(primed, "A.late")
    assert (bool(tier(answer)), bool(answer["possible"])) == (
        length < MAX_INFERENCE_DEPTH,
        length > MAX_INFERENCE_DEPTH,
    )


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"def f{i}():\n    return {' or '.join(f'f{j}()' for j in range(20))}\n" for i in range(20))
        + "x = f0()\n",
        "x0 = A()\n" + "".join(f"x{i + 1} = (x{i}, x{i})\n" for i in range(80)) + "x = x80[0]\n",
        "def g(y):\n    y = A()\n" + "    y = y.next(y, y)\n" * 200 + "    return y\nx = g()\n",
        "x = " + "(" * 5000 + "A()" + ")" * 5000 + "\n",
        "x = A()" + ".next()" * 5000 + "\n",
    ],
    ids=["dense-cycle", "doubling-type", "doubling-local", "deep-brackets", "long-chain"],
)
def test_inference_gives_up_into_possible(text):
    files = {"m.py": "class A:\n    def run(self): ...\n" + text + "x.run()\n"}
    answer = impact(graph_of(files), "A.run")
    assert [each["total"] for each in answer["possible"]] == [1]


def test_structural_types_that_branch_at_every_level_are_matched_in_few_steps():
    def interface(name):
        return f"interface {name}<T> {{ value: T; " + " ".join(f"m{each}: {name}<T[]>;" for each in range(40)) + " }\n"

    text = "class A { run() {} }\ndeclare function open<T, U>(it: Wanted<[T, U]> | Wanted<T>): [T, U];\n"
    text += interface("Wanted") + interface("Given") + "function go(it: Given<A>) { open(it)[0].run(); }\n"
    assert tier(impact(graph_of({"m.ts": text}), "A.run")) == {"m.ts::go"}


def test_the_memo_stays_level_under_endless_edits():
    graph = graph_of(FILES)
    sizes = []
    for number in range(60):
        texts = [
            f"class A:\n    def f(self): ...\nclass B{each % 2}(A):\n    def f(self): ...\n"
            for each in (number, number + 1)
        ]
        publish(
            graph, {"a.py": texts[1], "test_a.py": "from a import B0, B1\ndef test_b():\n    B0().f()\n    B1().f()\n"}
        )
        diff = [ChangedFile("a.py", "modified", before=facts_of("a.py", texts[0]), on_disk=True)]
        assert ask(graph, detect, diff, Page(), with_tests=True)["broken"] and impact(graph, "A.f")["total_affected"]
        sizes.append(graph.memo.size)
    assert sizes[-1] == sizes[11]


def test_edits_and_diffs_leave_nothing_of_the_graph_to_the_collector():
    def text(number):
        return f"class A:\n    def f(self): ...\n    def g{number}(self): self.f()\n"

    def symbols_alive():
        return sum(type(each) is Symbol for each in gc.get_objects())

    graph, counts = graph_of({"use.py": "from a import A\ndef go(): A().g0()\n"}), []
    gc.disable()
    try:
        for number in range(1, 6):
            publish(graph, {"a.py": text(number)})
            diff = [ChangedFile("a.py", "modified", before=facts_of("a.py", text(0)), on_disk=True)]
            assert ask(graph, detect, diff, Page(), with_tests=True)["broken"]
            counts.append(symbols_alive())
    finally:
        gc.enable()
    assert len(set(counts)) == 1


def test_a_walk_through_a_top_level_does_not_read_that_file_s_importers():
    graph = graph_of({"a.py": "def f(): ...\n", "b.py": "from a import f\nf()\n", "c.py": "import b\n"})
    run = finished(graph, explain, ["a.py::f"], Page())
    assert tier(run.result) == {"b.py"} and "c.py" not in run.footprint().paths


@pytest.mark.parametrize("namesakes", [0, 30])
def test_overriders_are_the_same_for_a_rare_name_and_a_common_one(namesakes):
    files = {
        "base.py": "class Base:\n    def run(self): ...\n",
        "mid.py": "from base import Base as B\nclass Mid(B): ...\n",
        "leaf.py": "from mid import Mid\nclass Leaf(Mid):\n    def run(self): ...\n",
        "twig.py": "from leaf import Leaf\nclass Twig(Leaf):\n    def run(self): ...\n",
        **{f"other{number}.py": "class Other:\n    def run(self): ...\n" for number in range(namesakes)},
    }
    answer = impact(graph_of(files), "base.py::Base.run")
    assert (tier(answer), tier(answer, 2)) == ({"leaf.py::Leaf.run"}, {"twig.py::Twig.run"})


def test_a_helper_method_at_the_end_of_the_walk_brings_the_tests_that_call_it():
    calls = "from tests.kit import {0}\ndef test_it():\n    {0}().get()\n"
    files = {
        "a.py": "def f(): ...\n",
        "tests/kit.py": "from a import f\nclass Rig:\n    def get(self): f()\nclass Other:\n    def get(self): ...\n",
        "tests/test_rig.py": calls.format("Rig"),
        "tests/test_other.py": calls.format("Other"),
    }
    assert impact(graph_of(files), "a.py::f", depth=1)["test_files"] == ["tests/test_rig.py"]


def test_questions_about_ever_new_names_do_not_fill_the_memo(monkeypatch):
    monkeypatch.setattr("graphd.graph.live.MIN_MEMO_ENTRIES", 100)
    graph, sizes = graph_of(FILES), []
    for number in range(400):
        assert impact(graph, f"gone{number}.py::f{number}")["unresolved"]
        sizes.append(graph.memo.size)
    assert max(sizes[200:]) <= max(sizes[:200]) < 400


def test_a_full_memo_is_not_cleared_under_a_stopped_query(monkeypatch):
    monkeypatch.setattr("graphd.graph.live.MAX_MEMO_ENTRIES", 1)
    graph = graph_of(FILES)
    run = stopped_midway(graph)
    assert impact(graph, "far.py::x")["symbols"]
    assert run.advance() and not run.restarts


def longest_share_without_a_checkpoint(graph, query):
    """Work is counted in function calls, which do not vary as time does."""
    stretches = [0]

    def count_call(frame, event, argument):
        stretches[-1] += event == "call"

    sys.setprofile(count_call)
    try:
        with closing(Run(graph, query)) as run:
            assert run.advance(lambda: stretches.append(0))
    finally:
        sys.setprofile(None)
    return max(stretches) / sum(stretches)


@pytest.mark.parametrize("kind", ["added", "deleted"])
def test_a_diff_of_many_methods_with_possible_uses_gives_way_throughout(kind):
    shops = {f"shop{number}.py": f"class Shop{number}:\n    def pay(self): ...\n" for number in range(40)}
    callers = {f"user{number}.py": "def go(shop):\n    shop.pay()\n" for number in range(40)}
    graph = graph_of(callers | shops if kind == "added" else callers)
    diff = [
        ChangedFile(path, kind, before=facts_of(path, text) if kind == "deleted" else None, on_disk=True)
        for path, text in shops.items()
    ]
    assert longest_share_without_a_checkpoint(graph, lambda graph: detect(graph, diff, Page())) < 0.25
