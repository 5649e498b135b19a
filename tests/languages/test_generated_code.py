"""Shapes that generators write. Each further piece of code takes the same work, and no use is lost."""

import sys

import pytest

from graphd.facts.diff import ChangedFile
from graphd.languages import reader_for
from graphd.queries.changes import detect
from graphd.queries.page import Page
from graphd.strategies import crowds
from tests.graphs import ask, facts_of, graph_of, impact, publish, tier


def work(action):
    """In lines of Python run, which do not vary as time does."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(earlier)
    return count


def assert_linear(prepare):
    prepare(3)()  # so that stubs and modules are loaded
    small, middling, large = (work(prepare(size)) for size in (20, 40, 60))
    assert large - middling < 1.03 * (middling - small)


def each(template, size):
    return "".join(template.replace("N", str(number)) for number in range(size))


@pytest.mark.parametrize(
    ("path", "start", "assignment", "branch", "end"),
    [
        ("a.py", "def go(c):\n", "    xN = A()\n", "    if c: xN = B()\n", ""),
        ("a.py", "def go(c):\n    if c: pass\n", "    elif c == N: xN = A()\n", "", ""),
        ("a.py", "def go(c):\n  for _ in c:\n", "    xN = xN.a()\n", "    if c: continue\n", ""),
        ("a.py", "def go(c):\n    assert isinstance(c.a, A)\n", "    xN = A()\n", "", ""),
        ("a.php", "<?php function go($c) {\n", "$xN = new A();\n", "if ($c) { $xN = new B(); }\n", "}"),
        ("a.php", "<?php function go($c) { while ($c) {\n", "$xN = new A();\n", "f(fn() => $xN);\n", "}}"),
        ("a.rb", "def go(c)\n", "xN = A.new\n", "c.each { xN = B.new if c }\n", "end"),
    ],
)
def test_locals_times_branches(path, start, assignment, branch, end):
    def prepare(size):
        text = start + each(assignment, size) + each(branch, size) + end
        return lambda: reader_for(path).extract(text.encode())

    assert_linear(prepare)


@pytest.mark.parametrize(
    ("path", "start", "arm"),
    [
        ("a.cc", "void go(int c) { if (c) {}", " else if (c == N) { hit(c); }\n"),
        ("a.kt", "fun go(c: Int) { if (c) {}", " else if (c == N) { hit(c) }\n"),
    ],
)
def test_a_chain_of_branches(path, start, arm):
    def prepare(size):
        return lambda: reader_for(path).extract((start + each(arm, size * 9) + "}").encode())

    assert_linear(prepare)


OVERLOADS = {
    "A.java": ("class TN {}\n", "class A {\n%s}", "void f(TN t) {}\nvoid uN(TN t) { f(t); }\n"),
    "A.cs": ("class TN {}\n", "class A {\n%s}", "void f(TN t) {}\nvoid uN(TN t) { f(t); }\n"),
    "A.kt": ("class TN\n", "class A {\n%s}", "fun f(t: TN) {}\nfun uN(t: TN) { f(t) }\n"),
    "a.cc": ("struct TN {};\n", "struct A {\n%s};", "void f(TN t) {}\nvoid uN(TN t) { f(t); }\n"),
}


@pytest.mark.parametrize("path", OVERLOADS)
def test_a_call_is_tried_on_few_of_a_crowd_of_overloads(path, monkeypatch):
    monkeypatch.setattr(crowds, "MAX_OVERLOADS", 4)
    types, around, members = OVERLOADS[path]

    def matches(size):
        graph, tried = graph_of({path: each(types, size) + around % each(members, size)}), []
        with monkeypatch.context() as patch:
            match = crowds.Arguments.match
            patch.setattr(crowds.Arguments, "match", lambda *given: tried.append(None) or match(*given))
            assert len(tier(impact(graph, "A.f"))) == size
            assert not ask(graph, detect, [ChangedFile(path, "added", on_disk=True)], Page())["broken"]
        return len(tried)

    assert matches(40) <= 4 * matches(10)


def test_a_call_that_any_of_a_crowd_may_take_is_possible(monkeypatch):
    monkeypatch.setattr(crowds, "MAX_OVERLOADS", 4)
    text = each("class TN {}\n", 9) + "class A {" + each("void f(TN t) {}", 9) + "void u() { f(Lost.it()); } }"
    answer = impact(graph_of({"A.java": text}), "A.f")
    assert [site["id"] for calls in answer["possible"] for site in calls["sites"]] == ["A.java::A.u"]


def test_a_crowd_of_extension_methods_is_told_apart_by_receiver(monkeypatch):
    monkeypatch.setattr(crowds, "MAX_OVERLOADS", 4)
    classes = "class TN {} static class EN { public static void Map(this TN t) {} }\n"
    graph = graph_of({"A.cs": each(classes, 9) + "class Heir : T3 { void Go() { this.Map(); } }"})
    assert [number for number in range(9) if tier(impact(graph, f"E{number}.Map"))] == [3]


@pytest.mark.parametrize(
    ("path", "shape"),
    [
        ("A.java", lambda size: "enum E {" + each("VN,", size) + "}"),
        ("A.java", lambda size: each("class CN { void go() {} }", size)),
        ("A.java", lambda size: each("interface IN {}", size) + f"class A implements {each('IN,', size)} I {{ }}"),
        ("a.cc", lambda size: each("struct TN; void f(TN* t);", size) + each("void f(TN* t) {}", size)),
        ("a.cc", lambda size: each("struct TN { void go(); }; void TN::go() {} void uN(TN t) { t.go(); }", size)),
    ],
)
def test_a_new_file_is_judged(path, shape):
    def prepare(size):
        graph = graph_of({path: shape(size)})
        return lambda: ask(graph, detect, [ChangedFile(path, "added", on_disk=True)], Page())

    assert_linear(prepare)


@pytest.mark.parametrize(
    ("suffix", "declaration", "parameter", "around", "call"),
    [
        ("cs", "class A { public void Hit(%s) {} }", "int a", "class B { void Go(A a) {\n%s}}", "a.Hit();\n"),
        ("php", "<?php class A { function hit(%s) {} }", "$a", "<?php function go(A $a) {\n%s}", "$a->hit();\n"),
    ],
)
def test_a_file_is_read_once_for_all_its_broken_calls(suffix, declaration, parameter, around, call, monkeypatch):
    def readings(size):
        path, read = f"A.{suffix}", []
        graph = graph_of({path: declaration % parameter, f"B.{suffix}": around % (call * size)})
        lines = graph.lines
        monkeypatch.setattr(graph, "lines", lambda file: read.append(file) or lines(file))
        diff = [ChangedFile(path, "modified", before=facts_of(path, declaration % ""), on_disk=True)]
        assert len(ask(graph, detect, diff, Page(limit=1000))["broken"]) == size
        return len(read)

    assert readings(30) == readings(3)


def test_a_cmake_file_whose_variables_multiply_is_refused():
    text = "set(A a a)\n" + "set(A ${A} ${A})\n" * 13 + "add_executable(x" + " ${A}" * 300 + ")"
    assert "1,000,000 arguments" in reader_for("CMakeLists.txt").extract(text.encode()).problem


def test_a_name_is_sought_only_in_the_included_files():
    files = {"a.h": "struct Status { void ok(); };", "a.cc": '#include "a.h"\nvoid go(Status s) { s.ok(); }'}
    graph = graph_of(files)
    assert tier(impact(graph, "a.h::Status.ok")) == {"a.cc::go"}
    keys = set(graph.memo.inputs["key"])
    assert "dStatus" not in keys
    assert not tier(impact(publish(graph, {"a.h": "struct Other { void ok(); };"}), "Other.ok"))
