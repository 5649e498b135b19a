import pytest

from benchmarks.accuracy.outline import outline, outline_folder
from benchmarks.accuracy.scoring import Call, Judge
from benchmarks.accuracy.verdicts import verdicts
from benchmarks.daemons import BenchmarkError

SOURCE = """\
class Cart:
    def __init__(self): ...
    def total(self): ...
class Bill:
    def total(self): ...
hook = None
def pay(thing):
    def inner():
        thing.total()
    Cart()
"""
CART, CONSTRUCTOR, CART_TOTAL, BILL_TOTAL, HOOK = [("a.py", *at) for at in [(0, 6), (1, 8), (2, 8), (4, 8), (5, 0)]]
TO_CART_TOTAL = Call("a.py", 9, "total", "a.py", 3, 3)
TO_BILL_TOTAL = Call("a.py", 9, "total", "a.py", 5, 5)
TO_CART = Call("a.py", 10, "Cart", "a.py", 1, 3)


def score(calls, total=(), cart=()):
    return Judge({"a.py": outline("a.py", SOURCE)}, {"a.py": [list(total), list(cart)]}).score(calls)


def test_an_edge_to_a_namesake_is_wrong_and_the_call_is_missed():
    result = score([TO_BILL_TOTAL, TO_CART], total=[CART_TOTAL], cart=[CART])
    assert (result.wrong, result.missed) == ([TO_BILL_TOTAL], [TO_CART_TOTAL])
    assert (result.precision, result.recall) == (0.5, 0.5)


def test_a_constructor_counts_as_its_class():
    assert score([TO_CART], cart=[CONSTRUCTOR]).recall == 1


def test_any_member_of_a_union_will_do():
    assert score([TO_BILL_TOTAL], total=[CART_TOTAL, BILL_TOTAL]).recall == 1


def test_an_edge_for_a_call_into_a_library_is_wrong():
    assert score([TO_CART_TOTAL], total=[(None, 0, 0)]).wrong == [TO_CART_TOTAL]


@pytest.mark.parametrize("destinations", [[], [HOOK], [HOOK, CONSTRUCTOR]])
def test_unresolved_calls_and_calls_of_variables_are_not_judged(destinations):
    result = score([TO_CART_TOTAL], total=destinations)
    assert (result.wrong, result.missed, result.unjudged) == ([], [], 1)


@pytest.mark.parametrize(
    ("path", "source", "called"),
    [
        ("a.ts", "f(); a.b!(); new x.C<T>()", ["f", "b", "C"]),
        ("a.tsx", "const v = <p>{f()}</p>", ["f"]),
        ("a.js", "class A extends B { constructor() { super(); a?.b() } }", ["super", "b"]),
        ("a.go", "package a\nfunc f() { g(); x.H(); k[int](1) }", ["g", "H", "k"]),
        ("a.rs", "fn f() { a::b(); x.c::<T>(); assert!(d(1), e[0]); }", ["b", "c", "d"]),
        ("A.java", "class A { A() { this(1); x.f(); new p.B<C>(); } }", ["this", "f", "B"]),
    ],
)
def test_call_sites(path, source, called):
    assert [name for _, name in sorted(outline(path, source).calls.items())] == called


def test_columns_count_utf16_units():
    assert outline("a.py", '"é😀"; f()').calls == {(0, 7): "f"}


def test_overloads_are_one_but_go_methods_of_two_types_are_not():
    def keys(path, source):
        return {definition.key for definition in outline(path, source).definitions}

    assert keys("A.java", "class A { A() {} void f() {} void f(int a) {} }") == {"A.java::A", "A.java::A.f"}
    assert len(keys("a.go", "package a\nfunc (A) F() {}\nfunc (B) F() {}")) == 2


def test_verdicts_of_other_sources_are_refused(tmp_path):
    kept = tmp_path / "verdicts.json"
    verdicts(tmp_path, {}, kept)
    (tmp_path / "a.py").write_text("f()")
    with pytest.raises(BenchmarkError, match="other sources"):
        verdicts(tmp_path, outline_folder(tmp_path), kept)


def test_a_missing_server_gives_its_install_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BenchmarkError, match="npm install -g pyright"):
        verdicts(tmp_path, {"a.py": outline("a.py", "f()")}, None)
