import pytest

from graphd.queries.counts import count_impact
from graphd.queries.export import export_graph
from graphd.queries.page import Page
from graphd.queries.position import file_symbols, symbol_at
from graphd.queries.sites import dependencies, references
from tests import graphs
from tests.editors.bakery import FILES


def ask(files, query, *arguments):
    return graphs.ask(graphs.graph_of(files), query, *arguments)


def spelled(files, place):
    return files[place["file_path"]].split("\n")[place["line"] - 1][place["column"] - 1 : place["end_column"] - 1]


def test_references_give_every_site_as_it_is_spelled():
    answer = ask(FILES, references, ["heat"], Page())
    assert [(site["source"], site["edge"], site["column"], spelled(FILES, site)) for site in answer["sites"]] == [
        ("bread.py", "imports", 24, "heat"),
        ("bread.py::loaf", "calls", 29, "warm"),
        ("oven.py::Oven.bake", "calls", 16, "heat"),
        ("oven.py::Oven.bake", "calls", 28, "heat"),
    ]
    assert [spelled(FILES, record) for record in answer["symbols"]] == ["heat", "", "loaf", "bake"]
    page = ask(FILES, references, ["heat"], Page(limit=2, offset=1))
    assert (page["sites"], page["total"], page["truncated"]) == (answer["sites"][1:3], 4, True)


@pytest.mark.parametrize(
    ("method", "sites"),
    [("Oven.__init__", [("dispatch", "Oven")]), ("Oven.bake", [("calls", "bake"), ("overrides", "bake")])],
)
def test_references_include_dispatch_and_overrides(method, sites):
    answer = ask(FILES, references, [f"oven.py::{method}"], Page())
    assert [(site["edge"], spelled(FILES, site)) for site in answer["sites"]] == sites


def test_references_include_the_callers_in_other_builds():
    files = {f"sync_{system}.go": "package a\nfunc sync() {}\n" for system in ("linux", "windows")}
    files["open.go"] = "package a\nfunc Open() { sync() }\n"
    answer = ask(files, references, ["sync_windows.go::sync"], Page())
    assert [(site["source"], site["edge"]) for site in answer["sites"]] == [("open.go::Open", "dispatch")]


def test_dependencies_are_the_exported_edges():
    exported = ask(FILES, export_graph)
    sites = ask(FILES, dependencies, [each["id"] for each in exported["symbols"]], Page(limit=1000))["sites"]
    found = {(site["source"], site["target"], site["edge"], site["line"]) for site in sites}
    assert found == {tuple(edge.values()) for edge in exported["edges"]}
    own = ask(FILES, dependencies, ["loaf"], Page())["sites"]
    assert [site["target"] for site in own] == ["oven.py::Oven", "oven.py::Oven.bake", "oven.py::heat"]


CROWDED = """\
class A:
    def go(self): return go("go") + A().go() + B().go()  # go
class B:
    def go(self): ...
def go(word): ...
"""


@pytest.mark.parametrize(("occurrence", "names"), [*enumerate([["A.go"], ["go"], [], ["A.go"], ["B.go"], []])])
def test_each_name_on_a_crowded_line_has_its_own_meaning(occurrence, names):
    line = CROWDED.split("\n")[1]
    column = [at + 1 for at in range(len(line)) if line.startswith("go", at)][occurrence]
    answer = ask({"a.py": CROWDED}, symbol_at, "a.py", 2, column)
    assert [each["id"] for each in answer["symbols"]] == [f"a.py::{name}" for name in names]
    assert answer["enclosing"]["id"] == "a.py::A.go"


def test_a_place_that_does_not_exist_has_no_symbol():
    assert ask(FILES, symbol_at, "oven.py", 999, 999)["symbols"] == []
    assert ask(FILES, symbol_at, "nowhere.py", 1, 1) == {"symbols": [], "enclosing": None}


def test_file_symbols_point_at_names_below_decorators():
    files = {"a.py": "@cache\n@wrap(slow)\ndef slow(): ...\n"}
    _, slow = ask(files, file_symbols, "a.py")["symbols"]
    assert (slow["line"], spelled(files, slow)) == (3, "slow")


def test_counts():
    answer = ask(FILES, count_impact, ["oven.py::Oven.bake"], 3)
    assert answer == {
        "dependent_count": 2,
        "total_affected": 3,
        "test_count": 1,
        "possible_count": 1,
        "mention_count": 0,
        "exposed_count": 0,
        "unresolved": [],
    }
