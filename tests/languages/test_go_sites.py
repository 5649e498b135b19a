"""The role, call shape and column of each use in Go, and where fields are placed."""

import pytest

from graphd.facts.sites import CallShape
from tests.graphs import graph_of, impact, tier


def sites_of(name, text):
    graph = graph_of({"a.go": f"package a\n{text}\n"})
    return [site for use in graph.uses(graph.file("a.go"), name) for site in use.sites.unpack()]


@pytest.mark.parametrize(
    ("statement", "role"),
    [
        ("_ = Target", "read"),
        ("Target = 1", "write"),
        ("other, (a.Target) = 1, 2", "write"),
        ("a.Target += 1", "write"),
        ("a.Target++", "write"),
        ("Target--", "write"),
        ("for _, Target = range items {}", "write"),
        ("select { case Target = <-items: }", "write"),
        ("Target.field = 1", "read"),
        ("Target[Key] = 1", "read"),
        ("*Target = 1", "read"),
        ("switch a { case 1, b.Target: }", "match"),
        ("switch a { case Target[Key]: }", "read"),
        ("switch { case Target: }", "read"),
        ("switch a.(type) { case int, *b.Target: }", "match"),
        ("switch a.(type) { case Target[int]: }", "match"),
        ("switch a.(type) { case []Target: }", "read"),
        ("a.Target()", "call"),
        ("_ = &b.Target{X: 1}", "construct"),
        ("_ = Target[int]{}", "construct"),
        ("_ = []Target{}", "read"),
        ("type T struct { *b.Target }", "implement"),
        ("type T interface { Target }", "implement"),
    ],
)
def test_role_and_column(statement, role):
    [site] = sites_of("Target", f"func user() {{\n{statement}\n}}")
    assert (site.role, site.offset, site.column) == (role, 0 if role == "implement" else 1, statement.index("Target"))
    assert (site.shape is not None) == (role == "call")


@pytest.mark.parametrize(
    ("call", "shape"),
    [
        ("target()", CallShape(0)),
        ("target(1, /* and */ 2,)", CallShape(2)),
        ("target[int](1)", CallShape(1)),
        ("target(1, rest...)", CallShape(1, spreads=True)),
        ("target(pair())", CallShape(0, spreads=True)),
        ("target((pair()))", CallShape(0, spreads=True)),
        ("target(pair[int](1))", CallShape(0, spreads=True)),
        ("target(one(), one())", CallShape(2)),
    ],
)
def test_call_shape(call, shape):
    [site] = sites_of("target", f"func user() {{ {call} }}")
    assert site.shape == shape


def test_declared_fields_are_placed_and_made_up_ones_are_not():
    graph = graph_of({"a.go": "package a\ntype T struct {\n  x, y int\n  *b.Base[int]\n}\ntype Size int\n"})
    positions = {field.name: graph.position(field) for field in graph.definitions("a.go") if field.kind == "field"}
    placed = {name: (at.name_line, at.name_column) for name, at in positions.items() if at.name_line}
    assert placed == {"x": (3, 2), "y": (3, 5), "Base": (4, 5)}


def test_a_variable_between_blanks_depends_on_the_call_that_they_share():
    graph = graph_of({"a.go": "package a\nfunc three() (int, int, int)\nvar _, middle, _ = three()\n"})
    assert "a.go::middle" in tier(impact(graph, "a.go::three"))
