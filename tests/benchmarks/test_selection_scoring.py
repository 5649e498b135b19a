import json
import sys

from benchmarks.selection.record import record
from benchmarks.selection.scoring import first_hits, selective

SHOP = """\
import functools
@functools.cache
def price(n):
    def rounded(): return n
    return rounded()
def stock(): ...
def unused(): ...
"""
SUITE = """\
import pytest, shop
@pytest.fixture
def stocked(): shop.stock()
class Base:
    @pytest.mark.parametrize("n", [1, 2])
    def test_price(self, n): shop.price(n)
class TestShop(Base):
    def test_stock(self, stocked): assert False
"""


def test_the_record_names_tests_where_they_are_defined_and_includes_fixtures(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "shop.py").write_text(SHOP)
    (folder / "test_shop.py").write_text(SUITE)
    record(folder, sys.executable, [], tmp_path / "record.json")
    assert json.loads((tmp_path / "record.json").read_text()) == {
        "shop.py::price": ["test_shop.py::Base.test_price"],
        "shop.py::price.rounded": ["test_shop.py::Base.test_price"],
        "shop.py::stock": ["test_shop.py::TestShop.test_stock"],
    }
    assert sorted(file.name for file in folder.iterdir()) == ["shop.py", "test_shop.py"]


def test_only_functions_that_few_tests_run_are_asked_about():
    tests = [f"t{n}" for n in range(20)]
    assert list(selective({"all": tests, "three": tests[:3], "two": tests[:2]})) == ["two"]


def test_only_the_first_ten_tests_count():
    listed = [f"t{n}" for n in range(1, 12)]
    assert first_hits({"f": ["t10"], "g": ["t11"]}, lambda function: listed) == {"f": 10, "g": None}
