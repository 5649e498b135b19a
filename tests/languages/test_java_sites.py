"""The role, call shape and column of each use in Java, and where fields are placed."""

import pytest

from graphd.facts.sites import CallShape
from tests.graphs import graph_of


def sites_of(name, text):
    """The column, the role and the shape of each, in the order of columns and roles."""
    graph = graph_of({"A.java": text})
    sites = [site for use in graph.uses(graph.file("A.java"), name) for site in use.sites.unpack()]
    return sorted((site.column, site.role, site.shape) for site in sites)


@pytest.mark.parametrize(
    ("statement", "role", "shape"),
    [
        ("Target local;", "read", None),
        ("Target.count = 1;", "read", None),
        ("run(other::Target);", "read", CallShape(spreads=True)),
        ("other.Target();", "call", CallShape(0)),
        ("Target(1, /* and */ x -> x);", "call", CallShape(2)),
        ("new a.b.Target<>(1, 2);", "construct", CallShape(2)),
        ("outer.new Target(1);", "construct", CallShape(1)),
        ("run(new Target[1]);", "read", None),
        ("run(Target::new);", "construct", CallShape(spreads=True)),
        ("run(Outer.Target::new);", "construct", CallShape(spreads=True)),
        ("run(Target<String>::new);", "construct", CallShape(spreads=True)),
        ("run(x instanceof Target);", "match", None),
        ("run(x instanceof Outer.Target<?> found);", "match", None),
        ("run(x instanceof Box<Target> found);", "read", None),
        ("run(x instanceof Box(Target item));", "match", None),
        ("switch (x) { case Target found -> {} default -> {} }", "match", None),
        ("Target<String, Long> local;", "read", CallShape(2)),
        ("Target = 1;", "write", None),
        ("other.Target++;", "write", None),
        ("class Local implements Other, Target<String> {}", "implement", None),
    ],
)
def test_a_use_in_a_method(statement, role, shape):
    sites = sites_of("Target", f"class A {{ void user() {{\n{statement}\n}} }}")
    assert sites == [(statement.index("Target"), role, shape)]


@pytest.mark.parametrize("line", ["import a.Target;", "import static a.Target.member;", "import static a.Target.*;"])
def test_an_import_stands_at_the_name_of_its_class(line):
    assert sites_of("Target", line) == [(line.index("Target"), "import", None)]


@pytest.mark.parametrize(
    ("text", "constructs_at", "arguments"),
    [
        ("class A extends Target {}", "Target", 0),
        ("class A extends Target { A(int size) {} }", "A(", 0),
        ("class A extends Target { A() { super(1, 2); } }", "super", 2),
        ("class A { Object made = new Target(1) {}; }", "Target", 1),
    ],
)
def test_a_subclass_implements_its_base_and_constructs_it(text, constructs_at, arguments):
    assert set(sites_of("Target", text)) == {
        (text.index("Target"), "implement", None),
        (text.index(constructs_at), "construct", CallShape(arguments)),
    }


def test_enum_constants_and_this_calls_construct_their_own_class():
    text = "enum A { ONE(1); A(int size) { this(size, 0); } }"
    expected = [(text.index("ONE"), "construct", CallShape(1)), (text.index("this"), "construct", CallShape(2))]
    assert sites_of("A", text) == expected


def test_a_module_constructs_its_providers_and_not_their_service():
    text = "module m { provides a.Service with a.Provider; }"
    assert sites_of("Service", text) == [(text.index("Service"), "read", None)]
    assert sites_of("Provider", text) == [(text.index("Provider"), "construct", CallShape(0))]


def test_declared_fields_are_placed_and_made_up_ones_are_not():
    lines = [
        "@Data class A { int width, height[]; }",
        "interface B { int LIMIT = 1; }",
        "enum C { @Old SMALL, LARGE {} }",
        "record D(int count, String... labels) {}",
    ]
    graph = graph_of({"A.java": "\n".join(lines)})
    positions = {field.name: graph.position(field) for field in graph.definitions("A.java") if field.kind == "field"}
    placed = {name: position for name, position in positions.items() if position.name_line}
    assert placed.keys() == {"width", "height", "LIMIT", "SMALL", "LARGE", "count", "labels"}
    assert positions.keys() - placed.keys() == {"values", "valueOf", "#0", "#1"}
    for name, position in placed.items():
        assert lines[position.name_line - 1].index(name) == position.name_column
