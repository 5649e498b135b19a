"""Valid code that is newer than its grammar is no syntax error, and its uses are found."""

import pytest

from tests.graphs import facts_of, graph_of, impact, tier

USED = {
    "ts": ("used", "export function used() {}\n"),
    "js": ("used", "export function used() {}\n"),
    "py": ("Used", "class Used: ...\n"),
    "rs": ("Used", "pub struct Used;\n"),
    "java": ("Outer.Used", "class Outer { record Used(int a) {} }\n"),
}
CODE = [
    ("ts", "function f() { for (using a of used()) {} }"),
    ("ts", "async function f() { for (await using a of used()) {} }"),
    ("ts", "class A { static accessor a = used(); override accessor b = 1 }"),
    ("ts", "class A { static readonly [key: string]: typeof used }"),
    ("ts", "class A { abstract = used(); accessor() {} }"),
    ("ts", "function f() { using(used) }"),
    ("ts", "type A = [symbol: typeof used, any: 1]"),
    ("ts", "const a = sql<{ a: typeof used }[]>`select`"),
    ("ts", "const a = sql<Row[]>`\n  select ${used()}`"),
    ("ts", 'import defer * as own from "./a"; function f() { own.used() }'),
    ("js", 'import defer * as own from "./a"; function f() { own.used() }'),
    ("js", 'async function f() { (await import.defer("./a")).used() }'),
    ("py", "def f[T = Used](a: T = None): ..."),
    ("py", "class A[\n    T: object = Used,\n    *Ts = *tuple[int],\n    **P = [int],\n]:\n    b = 1"),
    ("py", "type A[T = Used] = list[T]"),
    ("py", "def f():\n    lazy import json\n    lazy from a import Used as Late\n    Late()"),
    ("py", "def f(): return {**a for a in Used()}"),
    ("rs", 'unsafe extern "C" { pub safe fn f(a: Used); }'),
    ("java", "class A { void f(Object a) { switch (a) { case Outer.Used(int b) when b > 0 -> {} default -> {} } } }"),
    ("java", "class A { boolean f(Object a) { return a instanceof Box(Outer.Used(int b)); } }"),
    ("java", "class A { void f(Object a) { switch (a) { case final Outer.Used b -> {} default -> {} } } }"),
    ("java", "class A { void f(Outer.Used @Nullable ... a) {} }"),
]


@pytest.mark.parametrize(("suffix", "code"), CODE)
def test_it_parses_and_loses_no_use(suffix, code):
    name, declaration = USED[suffix]
    answer = impact(graph_of({f"a.{suffix}": f"{declaration}{code}\n"}), f"a.{suffix}::{name}")
    assert not answer["syntax_errors"] and tier(answer)


def test_a_constructor_may_call_another_after_a_statement():
    code = "import module java.base;\nclass B { B(int a) {} }\nclass A extends B { A(int a) { a++; super(a); } }"
    answer = impact(graph_of({"A.java": code}), "A.java::B.B")
    assert not answer["syntax_errors"] and "A.java::A.A" in tier(answer)


@pytest.mark.parametrize(
    ("path", "code"),
    [("a.py", "def f[T = ](a): ..."), ("a.ts", "for (using a of ) {}"), ("A.java", "class A { A() { super(; } }")],
)
def test_a_real_error_is_still_one(path, code):
    assert facts_of(path, code).syntax_errors
