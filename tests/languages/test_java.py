"""What the resolution cases cannot say about Java."""

import shlex

import pytest

from graphd.freshness.scope import in_scope
from graphd.graph.comparison import compare
from graphd.languages import reader_for
from graphd.queries.changes import affected_tests
from graphd.queries.dead_code import dead_code
from graphd.queries.impact import explain
from graphd.queries.page import Page
from tests.cases import split_files
from tests.graphs import ask, export, facts_of, finished, graph_of, impact, positions, tier

CART = """package shop;

public class Cart {
    int limit = 10;
    Runnable saver = new Runnable() { public void run() {} };

    Cart() {}

    @Deprecated
    int total(int discount) { return 0; }

    int total() { class Sum {} return 1; }

    interface Pricer { int größe(); }
    enum Size { SMALL }
    record Line(int count) {}
    @interface Checked {}
}
"""


def test_ids_and_kinds():
    symbols = export(graph_of({"Cart.java": CART}))["symbols"]
    assert {symbol["id"].removeprefix("Cart.java::"): symbol["kind"] for symbol in symbols} == {
        "Cart.java": "file",
        **dict.fromkeys(["Cart.Size.SMALL", "Cart.limit", "Cart.saver"], "field"),
        "Cart": "class",
        "Cart.saver.run": "method",
        "Cart.Cart": "method",
        "Cart.total": "method",
        "Cart.total.Sum": "class",
        "Cart.Pricer": "interface",
        "Cart.Pricer.größe": "method",
        "Cart.Size": "class",
        "Cart.Line": "class",
        "Cart.Line.count": "method",
        "Cart.Checked": "interface",
    }


def hashes(text, column):
    return {name: getattr(position, column) for name, position in positions("Cart.java", text).items()}


@pytest.mark.parametrize(
    ("old", "new", "modified", "resigned"),
    [
        ("return 0", "return 2", {"Cart.total"}, set()),
        ("return 1", "return 2", {"Cart.total"}, set()),
        ("@Deprecated", "@Checked", {"Cart.total"}, set()),
        ("int discount", "long discount", {"Cart.total"}, {"Cart.total"}),
        ("limit = 10", "limit = 11", {"Cart.limit"}, set()),
        ("int count", "int count, int price", set(), {"Cart.Line"}),
        ("    Cart() {}", "\n\n    Cart() {}", set(), set()),
    ],
)
def test_an_edit_modifies_the_symbol_that_holds_it(old, new, modified, resigned):
    for column, expected in (("text_hash", modified), ("signature_hash", resigned)):
        before, after = hashes(CART, column), hashes(CART.replace(old, new), column)
        assert {name for name in before if before[name] != after[name]} == expected


def test_a_broken_pom_is_reported_and_its_code_still_resolves():
    graph = graph_of(
        {"pom.xml": "<project><oops>", "A.java": "class A { static void a() {} }", "B.java": "class B {{ A.a(); }}"}
    )
    [(path, why)] = graph.problems()
    assert path == "pom.xml"
    assert "XML" in why
    assert tier(impact(graph, "A.java::A.a")) == {"B.java::B"}


@pytest.mark.parametrize(
    "statement",
    [
        "(" * 3000 + "go()" + ")" * 3000 + ";",
        "go()" + ".toString()" * 2000 + ";",
        "String s = " + "'a' + " * 3000 + "go();",
        "if (x) {} else " * 1500 + "go();",
        "Runnable r = " + "() -> " * 1500 + "go();",
        "java.util.stream.Stream.of(go())" + ".map(x -> x.other(x))" * 20 + ";",
        "a" + ".b" * 3000 + ".C.d(go());",
        "java.util.List<" * 1000 + "A" + ">" * 1000 + " list = go();",
        "new Object() {{" * 25 + "go();" + "}};" * 25,
    ],
    ids=lambda statement: statement[:30],
)
def test_very_deep_code_keeps_its_calls(statement):
    graph = graph_of({"A.java": "class A { Object go() { return null; } void deep() { " + statement + " } }"})
    assert {"source": "A.java::A.deep", "target": "A.java::A.go", "kind": "calls", "line": 1} in export(graph)["edges"]


def test_an_unrelated_file_in_the_package_is_out_of_scope():
    other = "package p; import java.util.*; class Other { String name; List<String> all() { return null; } }"
    files = {
        "p/Lamp.java": "package p; class Lamp { void light(String colour) {} }",
        "p/Room.java": "package p; import java.util.*; class Room { void go(List<Lamp> l) { l.get(0).light(null); } }",
        "p/Other.java": other,
    }
    graph = graph_of(files)
    footprint = finished(graph, explain, ["p/Lamp.java::Lamp.light"], Page()).footprint()
    [lag] = graph.lags([("p/Other.java", reader_for("p/Other.java").names(other.encode()), True)])
    assert not in_scope(footprint, lag)


SUITE = """
--- src/main/java/p/Sum.java
package p;
public class Sum { public static int add() { return 1; } }
--- src/test/java/p/ThreeTest.java
package p;
public class ThreeTest extends junit.framework.TestCase {
    public void testAdds() { helper(); }
    public void helper() { Sum.add(); }
}
--- src/test/java/p/FourTest.java
package p;
import org.junit.Test;
@RunWith(Parameterized.class)
public class FourTest extends Base {
    @Test public void adds() { testData(); }
    public void testData() { Sum.add(); }
}
--- src/test/java/p/FiveTest.java
package p;
class FiveTest {
    @Nested class Inner { @org.junit.jupiter.api.Test void adds() { Sum.add(); } }
}
--- src/test/java/p/Contract.java
package p;
abstract class Contract { @Test void holds() { Sum.add(); } }
--- src/test/java/p/SumTest.java
package p;
class SumTest extends Contract {}
"""


def selected(files, module=""):
    graph = graph_of(files)
    return ask(graph, affected_tests, [f"{module}src/main/java/p/Sum.java::Sum.add"], None, 50)


def test_each_generation_of_junit_is_named_as_its_runner_takes_it():
    answer = selected({**split_files(SUITE), "pom.xml": "<project/>"})
    runs = {"p.ThreeTest#testAdds", "p.FourTest#adds", "p.FiveTest$Inner#adds", "p.SumTest#holds"}
    assert {test["run"] for test in answer["tests"]} == runs
    [[launcher, goal, selection]] = map(shlex.split, answer["commands"])
    assert (launcher, goal) == ("mvn", "test")
    assert set(selection.removeprefix("-Dtest=").split(",")) == runs - {"p.FourTest#adds"} | {"p.FourTest#adds[*]"}


@pytest.mark.parametrize(
    ("module", "builds", "command"),
    [
        ("my app/", {"my app/pom.xml": "<project/>"}, "mvn -f './my app/pom.xml' test '-Dtest=p.FiveTest$Inner#adds'"),
        (
            "a/",
            {"mvnw": "", "pom.xml": "<project><modules><module>a</module></modules></project>", "a/pom.xml": "<a/>"},
            "./mvnw -pl ./a -am -Dsurefire.failIfNoSpecifiedTests=false test '-Dtest=p.FiveTest$Inner#adds'",
        ),
        ("", {"build.gradle.kts": ""}, "gradle :test --tests 'p.FiveTest$Inner.adds'"),
        (
            "a/",
            {"gradlew": "", "settings.gradle": "", "build.gradle": ""},
            "./gradlew -p ./a test --tests 'p.FiveTest$Inner.adds'",
        ),
    ],
)
def test_the_command_suits_the_build(module, builds, command):
    files = {module + path: text for path, text in split_files(SUITE).items() if "Five" in path or "main" in path}
    assert selected({**files, **builds}, module)["commands"] == [command]


PARTLY_DEAD = """package p;
public class App {
    public static void main(String[] arguments) throws Exception { App.class.getMethod("reflected"); new Worker(); }
    public void offered() {}
    public void reflected() {}
    private void unused() {}
    @Deprecated void retired() {}
    @Scheduled void nightly() {}
    private Object readResolve() { return this; }
    public String toString() { return ""; }
    static class Worker extends Thread { public void run() {} private void idle() {} }
    static class Forgotten { private static final long serialVersionUID = 1; }
    static class Texts_de extends java.util.ListResourceBundle {}
    private int size;
    public int getSize() { return size; }
}
"""


@pytest.mark.parametrize(
    ("build", "is_an_api"),
    [
        ({}, False),
        ({"pom.xml": "<project/>"}, True),
        ({"pom.xml": "<project><packaging>war</packaging></project>"}, False),
        ({"build.gradle": "plugins { id 'application' }"}, False),
        ({"src/module-info.java": "module m { exports p; }"}, True),
        ({"pom.xml": "<project/>", "src/module-info.java": "module m { exports p to other; }"}, False),
    ],
)
def test_dead_code_spares_what_runs_unnamed_or_is_published(build, is_an_api):
    answer = ask(graph_of({"src/p/App.java": PARTLY_DEAD, **build}), dead_code, None, 50, [])
    expected = {"unused", "retired", "idle", "Forgotten"} | (set() if is_an_api else {"offered"})
    assert {symbol["name"] for symbol in answer["dead_code"]} == expected


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("size = 1", "size = 2", {"A.size"}),
        ("@Id long", "@Key long", {"A.id"}),
        ("private int size", "int size", {"A.size"}),
        ("SMALL(1)", "SMALL(2)", {"Size.SMALL"}),
        ("int x)", "long x)", {"Point", "Point.x"}),
    ],
)
def test_an_edit_of_a_field_changes_its_class_only_if_that_is_constructed_otherwise(old, new, changed):
    text = "class A {\n private int size = 1;\n @Id long id;\n}\nenum Size { SMALL(1) }\nrecord Point(int x) {}\n"
    graph = graph_of({"A.java": text.replace(old, new)})
    changes = compare(graph, graph.temporary_file("A.java", facts_of("A.java", text)), graph.file("A.java"))
    assert {change.symbol.dotted_name for change in changes} == changed
