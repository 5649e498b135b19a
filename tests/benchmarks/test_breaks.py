"""The benchmark of `broken`: its edits, what it asks for, and both of its commands on a real daemon."""

import subprocess
import sys

import pytest

from benchmarks.breaks.checker import Error, Line, Report
from benchmarks.breaks.edits import drawn_edits, possible_edits
from benchmarks.breaks.judging import Place, expectation_of
from benchmarks.breaks.languages import LANGUAGES
from benchmarks.breaks.scoring import Share, compare, shares
from benchmarks.breaks.verdicts import Verdict, Verdicts, digest_of
from benchmarks.scratch import Scratch

SOURCES = {
    "lib.py": b"def area(width):\n    return width\n",
    "use.py": b"import lib\n\n\ndef first():\n    pass\n    lib.area(1)\n\n\ndef second():\n    pass\n",
}
MISSING = Error(Line("use.py", 6), '"area" is not a known attribute of module "lib"')


def edit_of(language, kind, path, source):
    return next(edit for edit in possible_edits(LANGUAGES[language].recipes, path, source) if edit.kind == kind)


def verdict_of(kind, *errors):
    return Verdict(edit_of("python", kind, "lib.py", SOURCES["lib.py"]), Report(list(errors), 1.0))


def expected(kind, *errors):
    return expectation_of(LANGUAGES["python"], SOURCES, verdict_of(kind, *errors))


def entry(path, line):
    return {"file_path": path, "line": line}


def benchmark(module, *arguments):
    return subprocess.run([sys.executable, "-m", module, *arguments], capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "code").mkdir()
    for path, source in SOURCES.items():
        (tmp_path / "code" / path).write_bytes(source)
    return tmp_path / "code"


@pytest.mark.parametrize(
    ("language", "kind", "before", "after"),
    [
        ("python", "keyword renamed", "def f(*, a=1): ...", "def f(*, a2=1): ..."),
        ("python", "parameter added", "def f(): ...", "def f(added: int): ..."),
        ("typescript", "field removed", "interface A { a: 1; b: 2 }", "interface A {  b: 2 }"),
        ("typescript", "visibility narrowed", "class A { f() {} }", "class A { private f() {} }"),
        ("go", "visibility narrowed", "package a\nfunc Run() {}", "package a\nfunc run() {}"),
        ("rust", "variant removed", "enum A {\n#[default]\nB,\nC }", "enum A {\n\nC }"),
        ("java", "parameter removed", "class A { void f(int a, int b) {} }", "class A { void f(int a) {} }"),
        ("java", "moved", "class A {\n int a() {}\n int b() {}\n}", "class A {\n \n int b() {}\n int a() {}\n}"),
    ],
)
def test_an_edit_does_what_its_kind_says(language, kind, before, after):
    edit = edit_of(language, kind, f"a{LANGUAGES[language].suffixes[0]}", before.encode())
    assert edit.applied_to(before.encode()).decode() == after


def test_a_seed_gives_the_same_edits_with_every_kind_before_any_repeats():
    edits = list(drawn_edits(LANGUAGES["python"].recipes, SOURCES, seed=1))
    assert edits == list(drawn_edits(LANGUAGES["python"].recipes, SOURCES, seed=1))
    kinds = {edit.kind for edit in edits}
    assert {edit.kind for edit in edits[: len(kinds)]} == kinds


def test_an_error_is_asked_for_in_its_function():
    (fault,) = expected("function renamed", MISSING).faults
    assert fault.places == [Place("use.py", 4, 6)]


@pytest.mark.parametrize(
    ("kind", "error"),
    [
        ("function renamed", Error(Line("use.py", 6), '"str" is not assignable to "int"')),
        ("function renamed", Error(Line("use.py", 6), '"other" is not defined')),
        ("function renamed", Error(Line("lib.py", 2), '"area" is not defined')),
        ("comment added", MISSING),
    ],
)
def test_an_edit_whose_errors_show_nothing_is_not_judged(kind, error):
    assert expected(kind, error) is None


def test_a_go_type_stands_for_the_line_that_uses_it_as_an_interface():
    sources = {"a.go": b"package a\ntype T int\nfunc (T) Run() {}\n", "b.go": b"package a\nvar _ Runner = T(0)\n"}
    error = Error(Line("b.go", 2), "cannot use T(0) as Runner value: T does not implement Runner (missing method Run)")
    verdict = Verdict(edit_of("go", "method removed", "a.go", sources["a.go"]), Report([error], 1.0))
    (fault,) = expectation_of(LANGUAGES["go"], sources, verdict).faults
    assert fault.places == [Place("b.go", 2, 2), Place("a.go", 2, 2)]


def test_shares_count_right_wrong_and_unjudged_entries():
    breaking, harmless = expected("function renamed", MISSING), expected("comment added")
    comparisons = [
        compare(breaking, [entry("use.py", 6), entry("lib.py", 2)]),
        compare(breaking, [entry("use.py", 10)]),
        compare(harmless, []),
        compare(harmless, [entry("lib.py", 1)]),
    ]
    half = Share(1, 2)
    assert shares(comparisons) == {"caught": half, "files": half, "precision": Share(1, 3), "quiet": half}


def test_score_fails_under_a_floor_and_refuses_other_sources(folder, tmp_path):
    elsewhere = Error(Line("use.py", 10), MISSING.message)
    verdicts = [verdict_of("function renamed", MISSING), verdict_of("function removed", elsewhere)]
    Verdicts("python", "pyright", digest_of(SOURCES), verdicts).save(tmp_path / "verdicts.json")
    scored = benchmark("benchmarks.breaks", "score", folder, tmp_path / "verdicts.json", "--misses")
    assert scored.returncode == 1
    assert "function removed: lib.py:1 area\n    wrong  use.py:6 deleted" in scored.stdout
    assert "missed use.py:10" in scored.stdout
    assert "function renamed:" not in scored.stdout
    (folder / "lib.py").write_text("")
    assert "other sources" in benchmark("benchmarks.breaks", "score", folder, tmp_path / "verdicts.json").stderr


def test_replay_names_the_commit_that_broke_something(folder, tmp_path):
    repository = Scratch.copy(folder, tmp_path / "repository")
    (repository.root / "lib.py").write_text("def area(width, height): ...\n")
    repository.commit()
    repository.add_comment("use.py", "harmless")
    repository.commit()
    replayed = benchmark("benchmarks.breaks.replay", repository.root)
    assert replayed.returncode == 1
    assert "broken  use.py:6 signature lib.py::area" in replayed.stdout
    assert "2 commits" in replayed.stdout
    assert "broken: 1 in 1 commits" in replayed.stdout
