"""What is remembered never shows in an answer: not in cycles, at limits, in overlays or across a pause."""

from itertools import permutations

import pytest

from graphd.graph import memo
from graphd.graph.memo import inferred, memoised
from graphd.graph.run import Run
from tests.graphs import ask, facts_of, finished, graph_of, publish

DEPTH_LIMIT = 4
GAVE_UP = "?"


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(memo, "MAX_INFERENCE_DEPTH", DEPTH_LIMIT)
    monkeypatch.setattr(memo, "MIN_READS_OF_A_KEPT_ANSWER", 2)
    monkeypatch.setattr(memo, "MAX_KEPT_ANSWERS", 2)


def text_of(graph, path):
    return b"\n".join(graph.lines(graph.body(path))).decode()


remembered_text_of = memoised(text_of)


# Inference.


@inferred(GAVE_UP)
def trace(graph, name):
    """A file such as `b or c, d` rests on `b`, on `c` only where `b` gives up, and on `d`."""
    text = text_of(graph, f"{name}.py")
    parts = [first_known(graph, part.split(" or ")) for part in text.split(", ") if part]
    return f"{name}({', '.join(parts)})"


def first_known(graph, names):
    results = (trace(graph, name) for name in names)
    return next((result for result in results if result != GAVE_UP), GAVE_UP)


def files_of(definitions):
    return {f"{name}.py": text for name, text in definitions.items()}


def chain_of(length):
    """`link0` rests on so many more."""
    return {f"link{number}": f"link{number + 1}" for number in range(length)} | {f"link{length}": ""}


SHAPES = {
    "a ring of two": {"a": "b", "b": "a"},
    "a ring of three": {"a": "b", "b": "c", "c": "a"},
    "a user of a ring, which the ring uses where it is cut": {"user": "a", "a": "b or user", "b": "a"},
    "a user of two such rings": {"user": "a, c", "a": "b or user", "b": "a", "c": "d or user", "d": "c"},
    "a user of a chain": {"user": "link0"},
    "a user of a ring over a chain": {"user": "a", "a": "b", "b": "a, link0"},
    "a ring that is too deep from one side only": {"a": "b", "b": "a, link0"},
    "a user of a deep ring, which the ring uses where it is cut": {"user": "a", "a": "b or user", "b": "a, link0"},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_an_inference_is_the_same_whatever_was_asked_before(shape):
    names = [*SHAPES[shape], "link0"]
    for length in range(DEPTH_LIMIT + 2):
        files = files_of(SHAPES[shape] | chain_of(length))
        afresh = {name: ask(graph_of(files), trace, name) for name in names}
        for order in permutations(names, min(len(names), 3)):
            graph = graph_of(files)
            for name in order:
                assert ask(graph, trace, name) == afresh[name], (length, order, name)


@pytest.mark.parametrize(
    ("definitions", "edited", "expected"),
    [
        pytest.param({"a": "b", "b": "a"}, "b", "a(b())", id="a ring"),
        pytest.param({"a": "link0", **chain_of(DEPTH_LIMIT * 2)}, "link1", "a(link0(link1()))", id="too long a chain"),
    ],
)
def test_an_inference_that_gave_up_rests_on_all_that_it_met(definitions, edited, expected):
    graph = graph_of(files_of(definitions))
    run = finished(graph, trace, "a")
    assert GAVE_UP in run.result and f"{edited}.py" in run.footprint().paths
    assert ask(publish(graph, files_of({edited: ""})), trace, "a") == expected


@pytest.mark.parametrize("remember", [memoised, inferred(None)], ids=["memoised", "inferred"])
def test_a_result_that_is_recalled_counts_as_read(remember):
    graph, query = graph_of({"a.py": ""}), remember(text_of)
    ask(graph, query, "a.py")
    assert finished(graph, query, "a.py").footprint().paths == {"a.py"}


# Results about symbols.


def name_of(graph, symbol):
    return symbol.name


@pytest.mark.parametrize("remember", [memoised, inferred(None)], ids=["memoised", "inferred"])
def test_a_result_about_a_symbol_goes_with_its_file(remember):
    graph = graph_of({"a.py": "def f(): ...\n"})
    ask(graph, remember(name_of), graph.file("a.py").symbols[1])
    assert publish(graph, {"a.py": None}).memo.size == 0


def test_a_result_about_a_side_of_a_diff_is_not_kept_but_its_reads_count():
    @memoised
    def neighbour_of(graph, file):
        return text_of(graph, "b.py")

    graph = graph_of({"b.py": ""})
    run = finished(graph, lambda graph: neighbour_of(graph, graph.temporary_file("a.py", facts_of("a.py", ""))))
    assert "b.py" in run.footprint().paths
    assert not any(graph.memo.results.values())


def test_sweeping_the_dead_leaves_the_living_tied_to_what_they_read(monkeypatch):
    monkeypatch.setattr(memo, "_MAX_UNSWEPT", 0)
    graph = graph_of({"a.py": "old", "b.py": ""})
    ask(graph, remembered_text_of, "a.py")
    ask(graph, kept_answer, "a.py", "b.py")
    publish(graph, {"b.py": None}).tidy()
    assert ask(publish(graph, {"a.py": "new"}), remembered_text_of, "a.py") == "new"


# Whole answers.


def texts_of(graph, paths):
    return [text_of(graph, path) for path in paths]


def kept_answer(graph, *paths):
    return graph.memo.answer(paths, texts_of, (graph, paths))


EMPTY_FILES = dict.fromkeys(["a.py", "b.py", "c.py", "d.py"], "")


@pytest.mark.parametrize("paths", [["a.py"], ["a.py", "b.py"]], ids=["too cheap to keep", "kept"])
def test_an_answer_has_the_same_footprint_each_time(paths):
    graph = graph_of(EMPTY_FILES)
    for _ in range(3):
        assert finished(graph, kept_answer, *paths).footprint().paths == set(paths)


def test_the_footprint_of_a_kept_answer_is_not_that_of_a_query_that_reads_more():
    def two_answers(graph):
        return kept_answer(graph, "a.py", "b.py"), kept_answer(graph, "c.py", "d.py")

    graph = graph_of(EMPTY_FILES)
    for paths in (["a.py", "b.py"], ["c.py", "d.py"]):
        finished(graph, kept_answer, *paths).footprint()
    assert finished(graph, two_answers).footprint().paths == set(EMPTY_FILES)


def test_only_the_latest_answers_are_kept():
    graph = graph_of(EMPTY_FILES)
    oldest, _, latest = [ask(graph, kept_answer, "a.py", path) for path in ("b.py", "c.py", "d.py")]
    assert ask(graph, kept_answer, "a.py", "d.py") is latest
    assert ask(graph, kept_answer, "a.py", "b.py") is not oldest


# Overlays.


def test_an_overlay_follows_a_base_that_has_been_asked_nothing():
    base = graph_of({"a.py": "old"})
    overlay = base.overlay()
    assert ask(overlay, remembered_text_of, "a.py") == "old"
    publish(base, {"a.py": "new"})
    assert ask(overlay, remembered_text_of, "a.py") == "new"


# Queries that stop and go on.


@memoised
def text_then_pause(graph, path):
    text = text_of(graph, path)
    graph.checkpoint()
    return text


def stopped_after_reading_both():
    graph = graph_of(dict.fromkeys(["outer.py", "inner.py", "far.py"], "old"))
    run = Run(
        graph, lambda graph: {"outer.py": text_of(graph, "outer.py"), "inner.py": text_then_pause(graph, "inner.py")}
    )
    assert not run.advance(lambda: True)
    return graph, run


@pytest.mark.parametrize("path", ["outer.py", "inner.py"])
def test_a_stopped_query_restarts_for_a_read_at_any_depth(path):
    graph, run = stopped_after_reading_both()
    publish(graph, {path: "new"})
    assert run.advance() and run.result[path] == "new"


def test_a_stopped_query_goes_on_when_only_another_s_reads_change():
    graph, run = stopped_after_reading_both()
    ask(graph, remembered_text_of, "far.py")
    publish(graph, {"far.py": "new"})
    assert run.advance() and run.restarts == 0


def test_an_answer_that_a_publish_has_overtaken_has_every_file_in_scope():
    graph = graph_of({"a.py": "old"})
    run = finished(graph, remembered_text_of, "a.py")
    publish(graph, {"a.py": "new"})
    assert run.footprint().everything
