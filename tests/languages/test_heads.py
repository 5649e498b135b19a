"""Who declares a name is asked under a mark, so that a file which only uses the name holds no query up."""

from contextlib import closing

import pytest

from graphd.freshness.scope import in_scope
from graphd.languages import reader_for
from graphd.queries.impact import explain
from graphd.queries.page import Page
from tests.graphs import finished, graph_of, impact, publish

DECLARATIONS = {
    "A.java": ["class /* a class */ Cart {}", "// the class\nrecord\nCart() {}", "@interface Cart {}", "enum Cart {}"],
    "a.kt": [
        "fun <T : Any> List<suspend () -> T>.Cart(x: Int) {}",
        "fun (() -> Unit).Cart () {}",
        "val <T : Any> List<T>\n  .Cart: Int get() = 1",
        "var `Cart` by lazy { 1 }",
        "fun interface Cart { fun go() }",
        "typealias Cart = Int",
        '@file:JvmName("Cart")\nfun go() {}',
    ],
    "A.cs": [
        "record struct @Cart(int A);",
        "delegate (int, int) Cart<T>(T a);",
        "static class E { static void Cart([A] /* a */ this int a) {} }",
        "static class E { static void Cart(ref this int a) {} }",
    ],
    "a.php": [
        "<?php CLASS Cart {}",
        "<?php function &Cart() {}",
        "<?php const A = ';', Cart = 2;",
        "<?php define('Cart', 1);",
    ],
    "a.rb": [
        "class Shop::Cart < Base; end",
        "Cart ||= 1",
        "(a, Cart), b = pairs",
        "Shop::Cart, B = 1, 2",
        "module ::Cart end",
    ],
}

# A base that nothing declares, a file that only uses it, and one that declares it.
BASES = {
    "java": (
        "class A extends Base { void go() {} }\nclass B { void b(A a) { a.go(); } }",
        "class C { Base c; }",
        "class Base {}",
    ),
    "kt": ("class A : Base() { fun go() {} }\nfun b(a: A) { a.go() }", "val c: Base? = null", "open class Base"),
    "cs": (
        "class A : Base { public void go() {} }\nclass B { void b(A a) { a.go(); } }",
        "class C { Base c; }",
        "class Base {}",
    ),
    "php": (
        "<?php class A extends Base { function go() {} }\nfunction b(A $a) { $a->go(); }",
        "<?php new Base();",
        "<?php class Base {}",
    ),
    "rb": ("class A < Base\n  def go; end\nend\ndef b = A.new.go", "Base.new", "class Base; end"),
}


@pytest.mark.parametrize(("path", "text"), [(path, text) for path, texts in DECLARATIONS.items() for text in texts])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_way_to_declare_a_name_is_found(path, text, line_end):
    text = text.replace("\n", line_end)
    assert graph_of({path: text}).introducing("Cart") == [path]
    assert "__declares_Cart" in reader_for(path).names(text.encode())


def test_any_word_of_a_piece_may_be_declared():
    assert "__declares_Cart" in reader_for("A.java").names_in(b"a long comment */ Cart {}", 10**6)


@pytest.mark.parametrize("suffix", BASES)
def test_only_a_file_that_may_declare_a_base_is_in_scope(suffix):
    heir, user, declarer = BASES[suffix]
    graph, other = graph_of({f"a.{suffix}": heir, f"other.{suffix}": ""}), f"other.{suffix}"
    with closing(finished(graph, explain, [f"a.{suffix}::A.go"], Page())) as run:
        assert run.result["total_affected"] == 1
        lags = [graph.lags([(other, reader_for(other).names(text.encode()), True)])[0] for text in (user, declarer)]
        assert [in_scope(run.footprint(), lag) for lag in lags] == [False, True]


def test_the_words_of_java_s_comments_hold_no_query_up():
    text = b'/** write */ class A { String a = "// read", b = """\n" /* copy""";'
    text += b"char c = '\"'; int size; /* run */ } // of\r int last"
    assert {"write", "run", "of"}.isdisjoint(names := reader_for("A.java").names(text))
    assert {"read", "copy", "size", "last"} <= names


def test_one_program_is_enough_to_show_that_c_code_is_no_library():
    program = "int main(void) { return 0; }"
    graph = graph_of({"a.h": "int go(void);", "one.c": program, "two.c": ""})
    with closing(finished(graph, explain, ["a.h::go"], Page())) as run:
        lags = graph.lags([(path, reader_for(path).names(program.encode()), True) for path in ("one.c", "two.c")])
        assert [in_scope(run.footprint(), lag) for lag in lags] == [True, False]
    assert not impact(graph, "a.h::go")["exposed"]
    assert impact(publish(graph, {"one.c": ""}), "a.h::go")["exposed"]
    assert not impact(publish(graph, {"two.c": program}), "a.h::go")["exposed"]
