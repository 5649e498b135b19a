"""The fit sees what graphd scores, and learns from a record."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.daemons import BenchmarkError
from benchmarks.selection import regression, signs
from benchmarks.selection.fit import Project, comparison
from benchmarks.selection.scoring import LISTED
from benchmarks.selection.tables import as_source, bias_key, present_weights, word_key
from graphd.queries.changes import affected_tests
from graphd.queries.tests import evidence, weights
from tests.graphs import ask

FRUITS = ["apple", "banana", "cherry", "date", "fig", "grape", "kiwi", "lemon", "mango", "olive", "pear", "plum"]


def write_shop(folder):
    """Every test goes through `sell`, and runs the function of the fruit in its comment, not of that in its title."""
    shop = "".join(f"def sell_{fruit}(): ...\n" for fruit in FRUITS)
    shop += f"def sell(number): [{', '.join(f'sell_{fruit}' for fruit in FRUITS)}][number]()\n"
    shop += "class Till:\n    def __len__(self): raise ValueError('no coins left')\n"
    suite = "import pytest\nfrom shop import Till, sell\n@pytest.fixture\ndef till(): return Till()\n"
    suite += "def test_empty(till):\n    with pytest.raises(ValueError, match='no coins left'): len(till)\n"
    record = {"shop.py::Till.__len__": ["test_shop.py::test_empty"]}
    for number, fruit in enumerate(FRUITS):
        title = f"test_after_{FRUITS[number - 1]}"
        suite += f"def {title}(): sell({number})  # {fruit}\n"
        record[f"shop.py::sell_{fruit}"] = [f"test_shop.py::{title}"]
    folder.mkdir()
    (folder / "shop.py").write_text(shop)
    (folder / "test_shop.py").write_text(suite)
    (folder / "record.json").write_text(json.dumps(record))
    return folder, folder / "record.json"


@pytest.fixture
def shop(tmp_path):
    return Project.load(*write_shop(tmp_path / "shop"))


def test_the_present_weights_give_graphds_own_scores_and_order(shop):
    graph, present, keys = signs.index(shop.folder), present_weights(), set()
    for question in signs.questions(graph, shop.record):
        for candidate in question.candidates:
            row = signs.row_of(candidate)
            assert signs.score(row, present) == pytest.approx(candidate.score)
            keys |= row.keys()
        answer = ask(graph, affected_tests, [question.function], None, LISTED)
        assert question.ranking(present) == [test["id"] for test in answer["tests"]]
    assert {"sign.has_phrase", word_key("name", "title"), bias_key("takes")} <= keys


def test_the_weights_are_printed_as_the_source_holds_them():
    source = Path(weights.__file__).read_text()
    for statement in as_source(present_weights()):
        assert statement in source


def test_every_bias_belongs_to_a_way():
    ways = [way for way in vars(evidence).values() if isinstance(way, evidence.Way)]
    assert {way.name: way.bias for way in ways if way.name in weights.WAY_BIASES} == weights.WAY_BIASES


def test_the_fit_learns_what_misleads_the_present_weights(shop):
    pytest.importorskip("sklearn")
    fitted = regression.fit(shop.questions(), seed=0)
    assert fitted[word_key("name", "title")] < 0 < fitted[word_key("name", "body")]
    assert fitted[bias_key("inherits")] == weights.WAY_BIASES["inherits"]  # no path here has such a step
    *_, first_with_present, first_with_fitted = comparison(shop, fitted)
    assert (first_with_present, first_with_fitted) == ("7.7%", "100.0%")


def test_a_record_that_does_not_fit_is_refused(shop, tmp_path):
    with pytest.raises(BenchmarkError, match=r"has no shop\.py"):
        Project.load(tmp_path, shop.folder / "record.json")
    with pytest.raises(BenchmarkError, match="no record of a test run"):
        Project.load(shop.folder, shop.folder / "shop.py")


def test_a_project_cannot_be_both_fitted_to_and_held_out(tmp_path):
    project = write_shop(tmp_path / "shop")
    command = [sys.executable, "-m", "benchmarks.selection.fit", "--train", *project, "--held-out", *project]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, "cannot be held out" in done.stderr) == (1, True)
