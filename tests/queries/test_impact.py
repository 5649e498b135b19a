import pytest

from graphd.queries.find import find_symbols
from tests.cases import split_files
from tests.graphs import ask, export, graph_of, impact, tier

FILES = split_files("""
--- zoo/keys.py
RATE = 2

def unlock(): ...

def spare(): ...

class Gate:
    @staticmethod
    def swing():
        def creak():
            unlock()
--- zoo/rounds.py
from zoo.keys import unlock

def morning():
    print(unlock)
    unlock()

def day():
    morning()
    unlock()

def week():
    day()

first = week()
week()
--- zoo/other.py
def spare(gate):
    gate.swing()
--- tests/test_rounds.py
from zoo.rounds import week

def test_week():
    week()
""")


@pytest.fixture(scope="module")
def graph():
    return graph_of(FILES)


def test_symbols_have_ids_kinds_and_lines(graph):
    records = [each for each in export(graph)["symbols"] if each["file_path"] == "zoo/keys.py"]
    assert [(each["id"], each["name"], each["kind"], each["start_line"], each["end_line"]) for each in records] == [
        ("zoo/keys.py", "keys.py", "file", 1, 11),
        ("zoo/keys.py::Gate", "Gate", "class", 7, 11),
        ("zoo/keys.py::Gate.swing", "swing", "method", 8, 11),
        ("zoo/keys.py::Gate.swing.creak", "creak", "function", 10, 11),
        ("zoo/keys.py::RATE", "RATE", "variable", 1, 1),
        ("zoo/keys.py::spare", "spare", "function", 5, 5),
        ("zoo/keys.py::unlock", "unlock", "function", 3, 3),
    ]


def test_each_dependent_comes_once_at_its_least_depth_by_its_strongest_edge(graph):
    answer = impact(graph, "zoo/keys.py::unlock")
    rows = {
        depth: [(e["id"], e["via"], e["edge"], e["line"]) for e in own] for depth, own in answer["by_depth"].items()
    }
    assert rows == {
        "1": [
            ("zoo/keys.py::Gate.swing.creak", "zoo/keys.py::unlock", "calls", 11),
            ("zoo/rounds.py::morning", "zoo/keys.py::unlock", "calls", 5),
            ("zoo/rounds.py::day", "zoo/keys.py::unlock", "calls", 9),
        ],
        "2": [("zoo/rounds.py::week", "zoo/rounds.py::day", "calls", 12)],
        "3": [
            ("zoo/rounds.py::first", "zoo/rounds.py::week", "calls", 14),
            ("zoo/rounds.py", "zoo/rounds.py::week", "calls", 15),
            ("tests/test_rounds.py::test_week", "zoo/rounds.py::week", "calls", 4),
        ],
    }
    assert (answer["importers"], answer["test_files"]) == (["zoo/rounds.py"], ["tests/test_rounds.py"])


def test_pages_cut_lists_and_not_counts(graph):
    pages = [impact(graph, "unlock", limit=2, offset=offset) for offset in (0, 2)]
    assert [len(tier(page)) for page in pages] == [2, 1]
    assert all(page["truncated"] and page["total_affected"] == 7 for page in pages)
    summary = impact(graph, "unlock", summary_only=True)
    assert "by_depth" not in summary and summary["by_depth_counts"] == {"1": 3, "2": 1, "3": 3}


def test_an_id_may_be_a_path_or_a_unique_name(graph):
    assert impact(graph, "zoo/keys.py")["symbol_count"] == 7
    assert [each["id"] for each in impact(graph, "Gate.swing")["symbols"]] == ["zoo/keys.py::Gate.swing"]


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("spare", ["zoo/keys.py::spare", "zoo/other.py::spare"]),
        ("zoo/keys.py::unlok", ["zoo/keys.py::unlock"]),
        ("zoo/keys.py::swing", ["zoo/keys.py::Gate.swing"]),
        ("moved.py::week", ["zoo/rounds.py::week"]),
    ],
)
def test_an_id_that_names_no_one_symbol_gets_candidates(graph, text, best):
    answer = impact(graph, text)
    assert answer["unresolved"][0]["candidates"][: len(best)] == best
    assert answer["risk"] == "UNKNOWN"


def test_risk_is_none_only_when_nothing_can_depend_on_it(graph):
    assert impact(graph, "zoo/keys.py::spare")["risk"] == "NONE"
    assert impact(graph, "Gate.swing")["risk_reason"] == "only 1 possible use"


@pytest.mark.parametrize(("callers", "risk"), [(3, "LOW"), (4, "MEDIUM"), (15, "HIGH"), (50, "HIGH")])
def test_risk_grows_with_the_callers_outside_tests(callers, risk):
    text = "from a import f\n" + "".join(f"def test_{number}(): f()\n" for number in range(callers))
    assert impact(graph_of({"a.py": "def f(): ...", "b.py": text}), "f")["risk"] == risk
    assert impact(graph_of({"a.py": "def f(): ...", "test_b.py": text}), "f")["risk"] == "LOW"


def test_possible_calls_that_fit_come_first():
    files = {
        "a.py": "class Bell:\n    def ring(self, times): ...\n",
        "b.py": "def too_few(it):\n    it.ring()\n",
        "c.py": "def stranger(it):\n    it.ring(1)\n",
        "d.py": "from a import Bell\ndef knows_the_class(it):\n    it.ring(1)\n",
    }
    [possible] = impact(graph_of(files), "Bell.ring", limit=2)["possible"]
    assert (possible["total"], [site["file_path"] for site in possible["sites"]]) == (3, ["d.py", "c.py"])


def test_a_broken_file_that_spells_the_name_is_reported():
    files = {"a.py": "def f(): ...\n", "b.py": "x = ('f\n", "c.py": "y = (\n"}
    assert impact(graph_of(files), "f")["syntax_errors"] == ["b.py"]


@pytest.mark.parametrize(
    ("query", "found"),
    [("spare", ["spare", "spare"]), ("GATE", ["Gate"]), ("gate.sw", ["swing"]), ("other::spa", ["spare"]), ("zzz", [])],
)
def test_find_symbols(graph, query, found):
    assert [each["name"] for each in ask(graph, find_symbols, query, 10)["symbols"]] == found


def test_find_symbols_puts_whole_names_before_parts_and_code_before_tests(graph):
    assert [each["name"] for each in ask(graph, find_symbols, "week", 10)["symbols"]] == ["week", "test_week"]


def test_a_walk_that_is_cut_short_does_not_say_that_no_test_lies_beyond():
    callers = "".join(f"def caller_{number}(): low()\n" for number in range(6))
    graph = graph_of({"a.py": f"def low(): ...\n{callers}", "test_a.py": "import a\ndef test_a(): a.caller_0()\n"})
    assert impact(graph, "a.py::low", depth=1)["risk_reason"].startswith("no test is known to reach it within 1 step;")
    assert "no test" not in impact(graph, "a.py::low", depth=3)["risk_reason"]
