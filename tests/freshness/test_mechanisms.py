"""Each way to read the graph, with a change that must reach the answer and a change that must not hold it up."""

import pytest

from graphd.daemon.judgement import judge, lags_of
from graphd.facts.diff import ChangedFile
from graphd.facts.keys import DECLARES, USES, split_keys
from graphd.facts.names import anchor
from graphd.frameworks import ROUTING
from graphd.frameworks.routing.table import table_of
from graphd.freshness.receipts import Failure, Receipts
from graphd.freshness.scope import Footprint, Lag, clues_in, in_scope
from graphd.graph import links, users
from graphd.graph.dependents import dependents
from graphd.languages import reader_for
from graphd.languages.kit.builder import FactsBuilder
from graphd.queries.changes import detect
from graphd.queries.impact import explain
from graphd.queries.page import Page
from tests.graphs import ask, facts_of, finished, graph_of, publish

DEFINES_F = "def f(): ...\n"
CALLS_F = "from a import f\ndef go():\n    f()\n"
BROKEN = "def broken(:\n"


def receipts_for(changes, are_filed=False):
    receipts = Receipts()
    for path, text in changes.items():
        receipt = receipts.queue(path, 1, exists=text is not None)
        if text is not None:
            receipt.names = reader_for(path).names(text if isinstance(text, bytes) else text.encode())
        if are_filed:
            receipts.file(receipt)
    return receipts


def paths_of(receipts):
    return [receipt.path for receipt in receipts]


def awaited(run, changes):
    """The changed files that the answer waits for, which must be the same whether or not they are filed by clues."""
    loose = paths_of(judge(run, receipts_for(changes), 1).needed)
    filed = paths_of(judge(run, receipts_for(changes, are_filed=True), 1).needed)
    assert sorted(loose) == sorted(filed)
    return loose


def remembered(query):
    return lambda graph: graph.remember(query)


def assert_noticed(files, changes, query, asked_before=None):
    """The changes alter the answer. So it must wait for them, and be a rebuild's once they are published."""
    graph = graph_of(files)
    if asked_before:
        ask(graph, asked_before)
    early = finished(graph, remembered(query))
    expected = ask(graph_of(files | changes), query)
    assert early.result != expected, "the scenario changes nothing"
    assert awaited(early, changes), "a stale answer is called complete"
    publish(graph, changes)
    assert ask(graph, remembered(query)) == expected, "a stale result is remembered"


def assert_ignored(files, changes, query):
    graph = graph_of(files)
    early = finished(graph, query)
    assert early.result == ask(graph_of(files | changes), query)
    assert not awaited(early, changes)


def impact_of(symbol_id):
    return lambda graph: explain(graph, [symbol_id], Page())


def first_symbol(graph, path="a.py"):
    return graph.file(path).symbols[1]


def count_sites(graph, name):
    return sum(len(use.sites.unpack()) for use in graph.uses(graph.file("b.py"), name))


def links_of_f(graph):
    return [link.target.id for link in links.in_file(graph, "b.py", "f") if link.target]


# What is read of one file.


@pytest.mark.parametrize(
    "read",
    [
        pytest.param(lambda graph: graph.lines(graph.file("a.py")), id="lines"),
        pytest.param(lambda graph: graph.used_names(graph.file("a.py")), id="used names"),
        pytest.param(lambda graph: len(graph.uses(graph.file("a.py"), "g")), id="uses"),
        pytest.param(lambda graph: graph.position(first_symbol(graph)), id="position"),
        pytest.param(lambda graph: graph.line(first_symbol(graph), 0), id="line"),
    ],
)
def test_an_edit_that_keeps_the_declarations_reaches_whatever_read_the_body(read):
    assert_noticed({"a.py": DEFINES_F}, {"a.py": "g()\n" + DEFINES_F}, read)


def test_a_body_that_was_read_without_its_declarations_is_in_scope():
    assert_noticed({"a.py": ""}, {"a.py": None}, lambda graph: graph.body("a.py") is None)


@pytest.mark.parametrize("was_read_before", [False, True])
@pytest.mark.parametrize("edited", ["def g(): ...\n", None])
def test_declarations_that_were_read_are_in_scope(edited, was_read_before):
    def names(graph):
        return [symbol.name for symbol in graph.definitions("a.py")]

    assert_noticed({"a.py": DEFINES_F}, {"a.py": edited}, names, names if was_read_before else None)


def test_a_file_that_was_asked_for_and_absent_is_in_scope():
    assert_noticed({}, {"a.py": ""}, lambda graph: graph.file("a.py") is None)


def test_a_change_to_a_signature_alone_reaches_whatever_read_the_detail():
    def parameters(graph):
        return graph.detail(first_symbol(graph)).parameters

    assert_noticed({"a.py": "def f(x): ...\n"}, {"a.py": "def f(x=1): ...\n"}, parameters)


def test_the_detail_of_a_symbol_that_came_from_elsewhere_counts_as_a_read_of_its_file():
    graph = graph_of({"a.py": DEFINES_F})
    symbol = ask(graph, first_symbol)
    assert awaited(finished(graph, lambda graph: graph.detail(symbol)), {"a.py": "def f(x): ...\n"})


def test_a_manifest_whose_notes_were_read_is_in_scope():
    changes = {"pyproject.toml": '[tool.pyright]\nextraPaths = ["p"]\n'}
    assert_noticed({"pyproject.toml": ""}, changes, lambda graph: graph.notes("pyproject.toml"))


def test_a_side_of_a_diff_is_no_read_of_the_file_at_its_path():
    def old_text(graph):
        return graph.lines(graph.temporary_file("a.py", facts_of("a.py", DEFINES_F)))

    assert_ignored({"a.py": "x = 1\n"}, {"a.py": "x = 2\n"}, old_text)


def test_the_uses_in_a_side_of_a_diff_are_no_read_of_the_file_at_its_path():
    graph = graph_of({"a.py": DEFINES_F, "b.py": CALLS_F})
    ask(graph, links_of_f)
    run = finished(graph, lambda graph: graph.uses(graph.temporary_file("b.py", facts_of("b.py", CALLS_F)), "f"))
    assert not awaited(run, {"b.py": ""})


# What is remembered of a file's uses of one name.


@pytest.mark.parametrize("was_resolved_before", [False, True])
@pytest.mark.parametrize(("before", "after"), [("f()", "f(); f()"), ("f()", "g()"), ("g()", "f()")])
def test_the_uses_of_a_name_are_read_again_when_they_change_come_or_go(before, after, was_resolved_before):
    files, changes = {"b.py": f"def go():\n    {before}\n"}, {"b.py": f"def go():\n    {after}\n"}
    assert_noticed(files, changes, lambda graph: count_sites(graph, "f"), links_of_f if was_resolved_before else None)


@pytest.mark.parametrize("was_resolved_before", [False, True])
def test_links_are_in_scope_of_their_file_even_where_it_has_none(was_resolved_before):
    files = {"a.py": DEFINES_F, "b.py": ""}
    assert_noticed(files, {"b.py": CALLS_F}, links_of_f, links_of_f if was_resolved_before else None)


def test_an_edit_keeps_the_links_of_the_names_that_it_leaves_alone():
    graph = graph_of({"a.py": DEFINES_F, "b.py": CALLS_F})
    before = ask(graph, links.in_file, "b.py", "f")
    publish(graph, {"b.py": CALLS_F + "g()\n"})
    assert before and ask(graph, links.in_file, "b.py", "f") is before


def test_publishing_the_same_facts_outdates_nothing():
    graph = graph_of({"a.py": DEFINES_F})
    run = finished(graph, impact_of("a.py::f"))
    publish(graph, {"a.py": DEFINES_F})
    assert not run.is_outdated()


# Syntax errors.


def test_a_syntax_error_that_comes_or_goes_reaches_names_whose_uses_stay():
    def unparsed(graph):
        links_of_f(graph)
        return graph.unparsed_files_read()

    sound, broken = {"b.py": CALLS_F}, {"b.py": CALLS_F + ")\n"}
    assert_noticed({"a.py": DEFINES_F} | sound, broken, unparsed)
    assert_noticed({"a.py": DEFINES_F} | broken, sound, unparsed)


def test_a_remembered_result_names_every_broken_file_beneath_it():
    def read_both(graph):
        return graph.body("a.py") and graph.body("b.py")

    def unparsed(graph):
        graph.remember(read_both)
        return graph.unparsed_files_read()

    assert ask(graph_of({"a.py": BROKEN, "b.py": BROKEN}), unparsed) == {"a.py", "b.py"}


def test_a_broken_file_is_named_for_any_word_in_it():
    graph = graph_of({"a.py": DEFINES_F, "b.py": "# f\n" + BROKEN, "c.py": BROKEN})
    assert ask(graph, impact_of("a.py::f"))["syntax_errors"] == ["b.py"]


# Keys.


@pytest.mark.parametrize(
    "read",
    [
        pytest.param(lambda graph: graph.holding(DECLARES, "f"), id="holding"),
        pytest.param(lambda graph: graph.has_key(DECLARES, "f"), id="has_key"),
        pytest.param(lambda graph: graph.is_held_by(DECLARES, "f", 1), id="is_held_by"),
        pytest.param(lambda graph: graph.declaring("f"), id="declaring"),
        pytest.param(lambda graph: graph.declaring("f", "p"), id="declaring in a directory"),
    ],
)
@pytest.mark.parametrize("files", [{}, {"p/a.py": "x = 1\n"}], ids=["new file", "edited file"])
def test_a_file_that_takes_up_a_name_is_in_scope_of_whatever_looked_it_up(files, read):
    assert_noticed(files, {"p/a.py": DEFINES_F}, read)
    assert_ignored(files, {"p/a.py": "def f_list(): ...\n"}, read)


@pytest.mark.parametrize(
    "read",
    [
        pytest.param(lambda graph: graph.is_held_by(DECLARES, "f", 2), id="is_held_by"),
        pytest.param(lambda graph: graph.declaring("f"), id="declaring"),
        pytest.param(lambda graph: graph.declaring("f", "p"), id="declaring in a directory"),
    ],
)
def test_a_file_that_drops_a_name_is_in_scope_though_it_does_not_spell_it(read):
    assert_noticed({"p/a.py": DEFINES_F, "p/b.py": DEFINES_F}, {"p/b.py": "x = 1\n"}, read)


def test_a_file_that_drops_a_quoted_name_is_in_scope():
    def is_quoted(graph):
        return users.is_quoted(graph, reader_for("a.py").language, ["handler"])

    assert_noticed({"a.py": "getattr(x, 'handler')\n"}, {"a.py": "getattr(x, 'other')\n"}, is_quoted)


def test_a_remembered_list_of_holders_loses_a_file_that_drops_the_name():
    graph, holders = graph_of({"a.py": DEFINES_F}), remembered(lambda graph: graph.holding(DECLARES, "f"))
    assert ask(graph, holders) == ["a.py"]
    assert ask(publish(graph, {"a.py": "x = 1\n"}), holders) == []


@pytest.mark.parametrize(
    ("path", "name", "text"),
    [
        pytest.param("a.ts", "items$", "items$();\n", id="not a word"),
        pytest.param("a.py", "नमस्ते", "नमस्ते()\n", id="an identifier of several words"),
        pytest.param("a.py", "café", "# coding: latin-1\ncafé()\n".encode("latin-1"), id="in a declared encoding"),
        pytest.param("a.ts", "__nameless", "import a from '..';\n", id="implied"),
    ],
)
def test_a_name_that_is_not_plainly_among_the_words_of_a_file_puts_it_in_scope(path, name, text):
    assert_noticed({}, {path: text}, lambda graph: graph.holding(USES, name))


def test_a_file_is_indexed_only_under_names_that_would_put_it_in_scope():
    builder = FactsBuilder(b"spelled")
    builder.quoted |= {"spelled", "#spelled", "unspelled", "spelled\0uother"}
    assert [key[1:] for key in split_keys(builder.pack(False, (), ()).keys)] == ["#spelled", "spelled"]


def test_a_use_whose_name_is_normalised_cannot_slip_past_the_scope_rule():
    text = "ﬁnd()\nimport ﬁle\n"
    spelled = reader_for("a.py").names(text.encode())
    assert {anchor(key[1:]) for key in split_keys(facts_of("a.py", text).keys)} <= spelled


def test_the_words_of_a_manifest_put_it_in_no_scope():
    assert_ignored({}, {"pyproject.toml": "f = 1\n"}, lambda graph: graph.holding(USES, "f"))


# Files that come and go.


LAYOUT_READS = [
    pytest.param(lambda graph: graph.exists("p/q/a.py"), "p/q/a.py", "p/q/b.py", id="file"),
    pytest.param(lambda graph: graph.is_directory("p"), "p/q/a.py", "r/a.py", id="directory"),
    pytest.param(lambda graph: graph.listing("p"), "p/a.py", "p/q/a.py", id="listing"),
    pytest.param(lambda graph: graph.paths_below("p"), "p/q/a.py", "r/a.py", id="walk"),
    pytest.param(lambda graph: graph.manifests("go.mod"), "p/go.mod", "p/a.go", id="manifests"),
]


@pytest.mark.parametrize(("read", "path", "elsewhere"), LAYOUT_READS)
def test_a_file_that_comes_or_goes_is_in_scope_where_the_layout_was_read(read, path, elsewhere):
    assert_noticed({}, {path: ""}, read)
    assert_noticed({path: ""}, {path: None}, read)
    assert_ignored({path: ""}, {path: "\n"}, read)
    assert_ignored({}, {elsewhere: "// go mod\n"}, read)


def has_p(graph):
    return graph.is_directory("p")


def test_a_directory_that_stays_is_not_changed_by_a_file_that_comes_or_goes():
    assert_ignored({"p/a.py": ""}, {"p/b.py": ""}, has_p)
    assert_ignored({"p/a.py": "", "p/b.py": ""}, {"p/b.py": None}, has_p)
    assert_ignored({"p/a.py": "", "p/b.py": ""}, {"p/b.py": None, "p/never_held.py": None}, has_p)


def test_deletions_that_empty_a_directory_together_are_all_waited_for():
    run = finished(graph_of({"p/a.py": "", "p/b.py": ""}), has_p)
    assert awaited(run, {"p/a.py": None, "p/b.py": None}) == ["p/a.py", "p/b.py"]


def test_one_new_file_is_waited_for_to_make_each_directory():
    run = finished(graph_of({}), lambda graph: (has_p(graph), graph.is_directory("q"), graph.holding(USES, "f")))
    changes = {"p/a.py": "x", "p/b.py": "x", "p/calls.py": "f()", "q/a.py": "x", "q/b.py": "x"}
    judgement = judge(run, receipts_for(changes), 1)
    assert paths_of(judgement.blocking) == list(changes)
    assert paths_of(judgement.needed) == ["p/a.py", "p/calls.py", "q/a.py"]


def test_a_failed_file_is_in_scope_but_is_not_the_one_waited_for():
    receipts = receipts_for({"p/a.py": "x", "p/b.py": "x"})
    receipts.fail(receipts.pending["p/a.py"], Failure("it is too large", "exclude it"))
    judgement = judge(finished(graph_of({}), has_p), receipts, 1)
    assert (sorted(paths_of(judgement.blocking)), paths_of(judgement.needed)) == (["p/a.py", "p/b.py"], ["p/b.py"])


def test_a_failed_file_alone_is_not_waited_for():
    receipts = receipts_for({"p/a.py": "x"})
    receipts.fail(receipts.pending["p/a.py"], Failure("it is too large", "exclude it"))
    judgement = judge(finished(graph_of({}), has_p), receipts, 1)
    assert (paths_of(judgement.blocking), judgement.needed) == (["p/a.py"], [])


def test_an_answer_that_was_told_of_a_lag_is_not_complete_though_the_lag_has_ended():
    receipts = receipts_for({"a.py": CALLS_F})
    told = receipts.lagging(1)
    receipts.withdraw(told[0])
    assert judge(finished(graph_of({}), lambda graph: graph.all_paths()), receipts, 1, told).blocking == told


@pytest.mark.parametrize(
    ("path", "text", "lagging"),
    [
        ("a/x.go", "package a\nfunc f() {}\n", {"b/go.mod": "module b\n"}),
        ("a/x.rs", "fn f() {}\n", {"b/Cargo.toml": "\n"}),
        ("a/X.java", "class X {}\n", {"b/pom.xml": "<project/>"}),
        ("a/x.py", "def _on_save(): ...\n", {"b/y.py": "_on_\n"}),
    ],
)
def test_a_lagging_file_that_leaves_dead_code_undecided_is_in_scope(path, text, lagging):
    graph, receipts = graph_of({path: text} | dict.fromkeys(lagging, "")), receipts_for(lagging)
    told, diff = receipts.lagging(1), [ChangedFile(path, "added", on_disk=True)]
    run = finished(graph, detect, diff, Page(), with_dead_code=True, lags=lags_of(graph, told))
    assert run.result["pending_unknown"]
    assert judge(run, receipts, 1, told).blocking == told


# The whole graph, and files of which nothing is known.


@pytest.mark.parametrize(
    "read",
    [
        pytest.param(lambda graph: graph.all_paths(), id="all_paths"),
        pytest.param(lambda graph: graph.all_names(DECLARES), id="all_names"),
        pytest.param(lambda graph: graph.count_holding(DECLARES, "f"), id="count_holding"),
    ],
)
def test_a_read_of_the_whole_graph_has_every_file_in_scope(read):
    assert_noticed({}, {"p/a.py": DEFINES_F}, read)


def test_a_file_whose_names_are_unknown_is_in_every_scope():
    assert in_scope(Footprint(), Lag("a.py", None, comes_or_goes=False))


@pytest.mark.parametrize("others", [{}, {"far.py": "x = 1\n"}])
def test_an_unscanned_file_blocks_any_answer(others):
    receipts = receipts_for(others)
    receipts.queue("a.py", 1)
    assert paths_of(judge(finished(graph_of({}), has_p), receipts, 1).blocking) == ["a.py"]


def test_a_change_found_after_the_flush_blocks_nothing():
    run = finished(graph_of({}), has_p)
    assert not judge(run, receipts_for({"p/a.py": ""}), 0).blocking


# The short cut for a few lagging files.


def test_one_lagging_file_that_was_read_does_not_bring_in_or_hide_the_others():
    run = finished(graph_of({"a.py": DEFINES_F, "far.py": ""}), impact_of("a.py::f"))
    assert awaited(run, {"a.py": "", "far.py": "x = 1\n", "b.py": CALLS_F}) == ["a.py", "b.py"]


def test_the_short_cut_still_tells_that_the_whole_graph_was_read():
    run = finished(graph_of({"a.py": ""}), lambda graph: (graph.file("a.py"), graph.all_paths()))
    assert run.footprint(["a.py"]).everything


def test_filed_receipts_are_not_looked_at_for_a_directory_that_is_there_or_a_word_that_names_one():
    run = finished(graph_of({"p/a.py": ""}), lambda graph: (has_p(graph), graph.listing("q")))
    receipts = receipts_for({"p/b.py": "", "r/c.py": "import q\n", "q/d.py": ""}, are_filed=True)
    assert paths_of(receipts.lagging(1, clues_in(run.footprint(), run.graph.holds_below))) == ["q/d.py"]


# One aspect of a file.

ROUTED = {
    "app.py": "from flask import Flask\napp = Flask(__name__)\nHOME = '/a'\n"
    "def other():\n    pass\n@app.route(HOME)\ndef home(): ...\n@app.route('/b')\ndef about(): ...\n",
    "test_app.py": "from app import app\ndef test_it():\n    app.test_client().get('/a')\n",
}


def requesters_of_home(graph):
    return [step.symbol.id for step in dependents(graph, graph.file("app.py").named("home")[0])]


@pytest.mark.parametrize(("old", "new"), [("'/a'", "'/c'"), ("route(HOME)", "route('/c')")], ids=["text", "offering"])
def test_an_edit_that_keeps_the_declarations_reaches_whatever_read_an_aspect_that_it_changes(old, new):
    assert_noticed(ROUTED, {"app.py": ROUTED["app.py"].replace(old, new)}, requesters_of_home)


def test_the_routes_outlive_an_edit_that_only_moves_them():
    graph = graph_of(ROUTED)
    table = ask(graph, table_of, ROUTING)
    publish(graph, {"app.py": ROUTED["app.py"].replace("    pass\n", "    print()\n    pass\n")})
    assert ask(graph, table_of, ROUTING) is table and len(table.endpoints) == 2


def test_an_aspect_of_a_file_that_does_not_parse_is_said_to_be_so():
    def unparsed(graph):
        graph.aspect(graph.file("a.py"), bool)
        return graph.unparsed_files_read()

    assert_noticed({"a.py": DEFINES_F}, {"a.py": DEFINES_F + ")\n"}, unparsed)


def test_an_overlay_notices_a_change_to_an_aspect_of_its_base():
    graph = graph_of(ROUTED)
    overlay = graph.overlay()
    assert ask(overlay, requesters_of_home) == ["test_app.py::test_it"]
    publish(graph, {"app.py": ROUTED["app.py"].replace("'/a'", "'/c'")})
    assert ask(overlay, requesters_of_home) == []
