"""Renames and moves, the declarations of changed symbols, and how both are told."""

import pytest

from graphd.facts.diff import ChangedFile
from graphd.queries.changes import detect
from graphd.queries.page import Page
from graphd.render.briefing import render_briefing
from tests.graphs import ask, facts_of, graph_of, impact
from tests.render.answers import FRESH, render

BODY = "    net = sum(line.amount for line in order.lines if line.is_billed)\n    return round(net * rate, 2)\n"
TAX = f"def tax(order, rate):\n{BODY}"
CART = "class Cart:\n    owner: str\n    size: int\n\n    def total(self):\n        return self.size\n"
OTHER = "def other(): ...\n"


def changes(before, after, moved=None, **page):
    """`moved` has the old path of each file that git finds renamed."""
    moved = moved or {}
    diff = []
    for path in sorted((before.keys() | after.keys()) - set(moved.values())):
        old_path = moved.get(path, path)
        if path in moved or before.get(path) != after.get(path):
            kind = "renamed" if path in moved else "modified" if path in after else "deleted"
            facts = facts_of(old_path, before[old_path]) if old_path in before else None
            diff.append(ChangedFile(path, kind if facts else "added", moved.get(path), before=facts, on_disk=True))
    return FRESH | ask(graph_of(after), detect, diff, Page(**page), with_tests=True)


def pairs(answer):
    return {symbol["previous_id"]: symbol["id"] for symbol in answer["changed_symbols"] if "previous_id" in symbol}


def told(answer):
    return render("detect_changes", answer, "text").partition("changed symbols")[2].partition("\n\n")[0].splitlines()


@pytest.mark.parametrize(
    ("path", "before", "after", "old", "new"),
    [
        ("a.py", "def a(): ...\n", "def b(): ...\n", "a", "b"),
        ("a.py", TAX, TAX.replace("tax", "levy").replace("2)", "3)"), "tax", "levy"),
        ("a.py", TAX + OTHER, OTHER + TAX.replace("tax", "levy"), "tax", "levy"),
        ("a.py", CART, CART.replace("owner", "buyer"), "Cart.owner", "Cart.buyer"),
        ("a.ts", "enum E { A, B, C }\n", "enum E { A, X, C }\n", "E.B", "E.X"),
        ("a.go", "package a\nfunc A() {}\n", "package a\nfunc B() {}\n", "A", "B"),
        ("a.rs", "fn a() { a() }\n", "fn b() { b() }\n", "a", "b"),
        ("A.java", "class A {\n  int x;\n  int y;\n}\n", "class A {\n  int x;\n  int z;\n}\n", "A.y", "A.z"),
    ],
)
def test_a_renamed_symbol_has_its_old_id(path, before, after, old, new):
    assert pairs(changes({path: before}, {path: after})) == {f"{path}::{old}": f"{path}::{new}"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def add(a, b):\n    return a + b\n", "def sub(a, b):\n    return a - b\n"),
        ("def a(): ...\n" + OTHER, OTHER + "def b(): ...\n"),
        ("def a(): ...\n", "def b(): ...\ndef c(): ...\n"),
        (TAX, TAX.replace("tax", "levy") + TAX.replace("tax", "duty")),
        (CART, CART.replace("owner: str", "age: float")),
        ("class A:\n    x: int\nclass B:\n    y: str\n", "class A:\n    pass\nclass B:\n    y: str\n    x: int\n"),
    ],
)
def test_what_is_alike_by_chance_or_has_a_rival_is_no_rename(before, after):
    assert pairs(changes({"a.py": before}, {"a.py": after})) == {}


def test_a_broken_use_and_a_suspect_say_where_the_symbol_went():
    users = {"use.py": "from a import tax\n", "jobs.yaml": "call: a.tax\n"}
    answer = changes({"a.py": TAX + OTHER, **users}, {"a.py": OTHER, "b.py": TAX, **users})
    assert [use["detail"] for use in answer["broken"]] == ["`tax` has moved to `b.py`."]
    assert [use["detail"] for use in answer["suspects"]] == ["This probably means `tax`, which has moved to `b.py`."]
    for text in (
        render("detect_changes", answer, "text"),
        render("detect_changes", answer, "markdown"),
        render_briefing(answer),
    ):
        assert text.index("from a import tax") < text.index("call: a.tax") < text.index("moved from")
        assert text.count("jobs.yaml") == 1


def test_members_follow_their_class_and_are_not_told():
    answer = changes({"a.py": CART}, {"a.py": CART.replace("Cart", "Basket")})
    assert pairs(answer)["a.py::Cart.total"] == "a.py::Basket.total"
    assert (answer["changed_symbol_count"], answer["implied_symbol_count"]) == (8, 7)
    assert told(answer) == [" (1):", "  a.py:1 Basket  renamed from Cart"]


def test_a_moved_file_is_told_with_only_what_else_changed_in_it():
    many = "".join(f"def f{number}(): ...\n" for number in range(80))
    edited = many + CART.replace("total(self)", "total(self, rate)")
    answer = changes({"a.py": many + CART + OTHER}, {"b.py": edited}, moved={"b.py": "a.py"})
    assert told(answer) == [
        " (3):",
        "  a.py:87 other  deleted",
        "  b.py  moved from a.py",
        "  b.py:85 Cart.total  modified",
        "    was: def total(self)",
        "    now: def total(self, rate)",
    ]


def test_the_uses_of_all_that_is_in_a_moved_file_are_told_under_one_sentence():
    user = {"use.py": "from a import Cart, tax\n\ndef pay():\n    tax(Cart(), 1)\n"}
    answer = changes({"a.py": CART + TAX, **user}, {"b.py": CART + TAX, **user}, moved={"b.py": "a.py"})
    assert {use["detail"] for use in answer["broken"]} == {"`a.py` has moved to `b.py`."}
    assert render("detect_changes", answer, "text").count("from a import Cart, tax") == 1


def test_a_class_that_comes_or_goes_is_told_without_its_members():
    assert told(changes({"a.py": OTHER}, {"a.py": OTHER + CART})) == [" (1):", "  a.py:2 Cart  added"]
    assert told(changes({"a.py": OTHER + CART}, {"a.py": OTHER})) == [" (1):", "  a.py:2 Cart  deleted"]


@pytest.mark.parametrize(
    ("path", "source", "signature"),
    [
        (
            "a.py",
            "@d\ndef f(\n    a: int,  # it's (so\n    b=')',\n) -> int:\n    pass\n",
            "def f(a: int, b=')') -> int",
        ),
        ("a.py", "async def f(a=4 // 2): return {a: 1}\n", "async def f(a=4 // 2)"),
        ("a.py", "class f(Base):\n    pass\n", "class f(Base)"),
        ("a.py", "f = {\n    'a': 1,\n}\n", "f = { 'a': 1, }"),
        ("a.ts", "export function f({ a }: P): { b: 1 } {\n  return a\n}\n", "export function f({ a }: P): { b: 1 }"),
        ("a.ts", "const f = (a: () => void) => a()\n", "const f = (a: () => void)"),
        ("a.ts", "class A { g() { h() } f(a: 1) {} }\n", "f(a: 1)"),
        ("a.go", "package a\nfunc (c *C) f(a any) interface{} { return a }\n", "func (c *C) f(a any) interface{}"),
        ("a.rs", "#[inline]\npub fn f<'a, 'b>(x: &'a str) -> u8 {\n 1\n}\n", "pub fn f<'a, 'b>(x: &'a str) -> u8"),
        ("A.java", "class A {\n  @Deprecated\n  int f(int a, // first\n    int b) {}\n}\n", "int f(int a, int b)"),
        ("A.java", "class A {\n  private Map<K, V> f;\n}\n", "private Map<K, V> f"),
        ("a.py", f"def f({'a' * 300}): ...\n", f"def f({'a' * 153}…"),
    ],
)
def test_a_signature_is_the_declaration_on_one_line(path, source, signature):
    [symbol] = [symbol for symbol in changes({}, {path: source})["changed_symbols"] if symbol["name"] == "f"]
    assert (symbol["signature"], symbol["previous_signature"]) == (signature, "")


def test_the_signature_is_that_of_the_overload_that_changed():
    before = "class A {\n  void f() {}\n  void f(int a) {}\n}\n"
    [symbol] = changes({"A.java": before}, {"A.java": before.replace("int a", "long a")})["changed_symbols"]
    assert (symbol["previous_signature"], symbol["signature"]) == ("void f(int a)", "void f(long a)")


def test_a_dependent_has_its_line_however_far_down_it_is():
    filler = "".join(f"v{number} = {number * 7919}\n" for number in range(3000))
    graph = graph_of({"a.py": f"def f(): ...\ndef early():\n    f( )\n{filler}def late():\n    return f()"})
    assert [entry["text"] for entry in impact(graph, "a.py::f")["by_depth"]["1"]] == ["f( )", "return f()"]
