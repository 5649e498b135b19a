"""Which tests are listed for a change, in what order, and why."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from graphd.freshness import scope
from graphd.languages import reader_for
from graphd.queries.changes import affected_tests
from tests.graphs import ask, finished, graph_of, impact, publish

SHOP = """
    def price(): return 1
    def tax(): return 2
    def checkout(): return price()
    class Cart:
        def total(self): return 3
        def __len__(self): return 0
        def __contains__(self, item): return False
        def clear(self): pass
"""


def project(**files):
    """Double underscores in a name stand for slashes."""
    return {f"{name.replace('__', '/')}.py": dedent(text) for name, text in {"shop": SHOP, **files}.items()}


def answer(files, symbol, limit=50):
    return ask(graph_of(files), affected_tests, [symbol], None, limit)


def reasons(files, symbol):
    return {test["id"].partition("::")[2]: test["reason"] for test in answer(files, symbol)["tests"]}


def test_direct_callers_come_first_then_resolved_paths_then_weak_evidence_and_nothing_else():
    files = project(
        test_shop="""
            from shop import checkout, price, tax
            def test_price(): assert "price of the price"
            def test_a(): checkout()
            def test_z(): price()
            def test_tax(): tax()
        """,
        test_other="def test_nothing(): pass",
    )
    found = reasons(files, "shop.py::price")
    assert list(found) == ["test_z", "test_a", "test_price"]
    assert (found["test_z"], found["test_a"]) == ("calls price", "calls checkout, which calls price")


@pytest.mark.parametrize(
    ("symbol", "files", "test", "reason"),
    [
        ("Cart.total", {"test_a": "def test_it(thing): thing.total()"}, "test_it", "possibly calls Cart.total"),
        ("tax", {"test_a": "def test_tax(): pass"}, "test_tax", "is named after tax"),
        ("tax", {"test_a": "def test_it(): run('shop.tax')"}, "test_it", "has a string that may name tax"),
        ("tax", {"test_a": "import shop\ndef test_it(): pass"}, "test_it", "imports shop.py, which holds tax"),
        (
            "Cart.clear",
            {"test_a": "from shop import Cart\ndef test_it(): Cart()"},
            "test_it",
            "calls Cart, which has the method Cart.clear",
        ),
        (
            "tax",
            {"test_a": "from shop import tax\ndef test_it():\n    def inner(): tax()\n    run(inner=1)"},
            "test_it",
            "defines test_it.inner, which calls tax",
        ),
        (
            "tax",
            {
                "conftest": "import pytest, shop\n@pytest.fixture\ndef rate(): return shop.tax()",
                "test_a": "def test_it(rate): pass\ndef test_without(): pass",
            },
            "test_it",
            "takes the fixture rate, which calls tax",
        ),
        (
            "tax",
            {
                "conftest": "import pytest\n@pytest.fixture\ndef rate(): pass\n@pytest.fixture\ndef bill(rate): pass",
                "test_a": "import pytest, shop\n@pytest.fixture\ndef rate(): shop.tax()\ndef test_it(bill): pass",
                "test_b": "def test_elsewhere(bill): pass",
            },
            "test_it",
            "runs with the set-up rate, which calls tax",
        ),
        (
            "Cart.total",
            {
                "conftest": "import pytest, shop\n@pytest.fixture\ndef cart(): return shop.Cart()",
                "test_a": "def test_it(cart): cart.total()",
            },
            "test_it",
            "probably calls Cart.total",
        ),
        (
            "tax",
            {
                "a__conftest": "import pytest, shop\n@pytest.fixture(autouse=True)\ndef rate(): shop.tax()",
                "a__test_a": "def test_it(): pass",
                "ab__test_b": "def test_elsewhere(): pass",
            },
            "test_it",
            "runs with the set-up rate, which calls tax",
        ),
        (
            "tax",
            {
                "tests__base": "import shop, unittest\nclass Base(unittest.TestCase):\n    def setUp(self): shop.tax()",
                "tests__test_a": "from tests.base import Base\nclass A(Base):\n    def test_it(self): pass",
            },
            "A.test_it",
            "runs with the set-up Base.setUp, which calls tax",
        ),
    ],
)
def test_weak_evidence_is_named(symbol, files, test, reason):
    found = reasons(project(**files), f"shop.py::{symbol}")
    assert list(found) == [test]
    assert reason in found[test]


def test_a_special_method_goes_to_the_test_that_uses_its_operator():
    files = project(
        test_cart="""
            from shop import Cart
            def test_a(): assert Cart()
            def test_b(): assert len(Cart()) == 0
            def test_c(unknown): assert Cart() and 1 not in unknown
        """
    )
    assert next(iter(reasons(files, "shop.py::Cart.__len__").items())) == ("test_b", "implicitly calls Cart.__len__")
    name, reason = next(iter(reasons(files, "shop.py::Cart.__contains__").items()))
    assert name == "test_c"
    assert "may implicitly call Cart.__contains__; uses a matching operator" in reason


def test_words_and_messages_choose_among_tests_that_go_the_same_way():
    files = project(
        engine="""
            class Engine:
                def render(self, tag): return getattr(self, "visit_" + tag)()
                def visit_footnote(self): return 1
                def visit_x(self): return "no closing brace"
        """,
        test_engine="from engine import Engine\n"
        + "".join(f"def test_{number}(): Engine().render('p')\n" for number in range(20))
        + "def test_y(): Engine().render('[footnotes]')\n"
        + "def test_z(): assert Engine().render('{') == 'no closing brace'\n",
    )
    name, reason = next(iter(reasons(files, "engine.py::Engine.visit_footnote").items()))
    assert (name, reason) == ("test_y", "calls Engine.render, which has a string that may name Engine.visit_footnote")
    assert next(iter(reasons(files, "engine.py::Engine.visit_x"))) == "test_z"


def test_an_unconditional_call_counts_for_more():
    files = project(
        app="from shop import tax\ndef one(flag):\n    if flag:\n        tax()\ndef two(flag):\n    tax()\n",
        test_app="from app import one, two\ndef test_a(): one(0)\ndef test_b(): two(0)\n",
    )
    assert list(reasons(files, "shop.py::tax")) == ["test_b", "test_a"]


def test_a_dispatched_method_goes_to_the_test_that_also_uses_its_class():
    files = project(
        shapes="""
            class Shape:
                def area(self): pass
            class One(Shape):
                def area(self): return 1
            class Two(Shape):
                def area(self): return 2
            def first(): return One()
            def second(): return Two()
            def measure(shape: Shape): return shape.area()
        """,
        test_it="from shapes import *\ndef test_a(): measure(first())\ndef test_b(): measure(second())\n",
    )
    assert next(iter(reasons(files, "shapes.py::Two.area"))) == "test_b"
    assert next(iter(reasons(files, "shapes.py::One.area"))) == "test_a"


def test_a_resolved_path_is_followed_to_any_depth():
    chain = "def f0(): pass\n" + "".join(f"def f{n + 1}(): f{n}()\n" for n in range(200))
    tests = "from chain import f200\n" + "".join(f"def test_{n}(): f200()\n" for n in range(60))
    found = answer(project(chain=chain, test_it=tests), "chain.py::f0", limit=5)
    assert (found["total"], len(found["tests"]), found["truncated"]) == (60, 5, True)
    assert found["tests"][0]["reason"] == "calls f200, which reaches f0 in 200 steps"


def test_a_long_tail_of_faint_evidence_is_not_counted():
    tests = "from shop import Cart\ndef test_it(): Cart().total()\n"
    tests += "".join(f"def test_{n}(): Cart()\n" for n in range(100))
    assert answer(project(test_cart=tests), "shop.py::Cart.total")["total"] == 30


def test_a_function_of_the_product_that_is_named_like_a_test_is_none():
    files = project(
        lib__tests="def test_odd(n): return n % 2",
        lib__core="from lib.tests import test_odd\ndef check(): return test_odd(1)",
        test_core="from lib.core import check\ndef test_check(): check()",
    )
    assert list(reasons(files, "lib/tests.py::test_odd")) == ["test_check"]
    assert impact(graph_of(files), "lib/tests.py::test_odd")["test_files"] == ["test_core.py"]


def test_a_walk_of_one_step_names_the_files_behind_fixtures_and_set_up():
    files = project(
        tests__conftest="""
            import pytest, shop
            @pytest.fixture
            def rate(): return shop.tax()
            @pytest.fixture
            def bill(rate): pass
        """,
        tests__base="import shop, unittest\nclass Base(unittest.TestCase):\n    def setUp(self): shop.tax()",
        tests__test_fixture="def test_it(bill): pass",
        tests__test_heir="from tests.base import Base\nclass A(Base):\n    def test_it(self): pass",
        tests__test_z="from shop import tax\ndef test_it(): tax()",
        tests__test_unrelated="from shop import price\ndef test_it(): price()",
    )
    first, *rest = impact(graph_of(files), "shop.py::tax", depth=1)["test_files"]
    assert (first, sorted(rest)) == ("tests/test_z.py", ["tests/test_fixture.py", "tests/test_heir.py"])


def test_an_edit_to_a_test_body_is_seen_and_an_unrelated_file_is_out_of_scope():
    tests = "from shop import Cart\ndef test_a(): Cart()\ndef test_b(): Cart()\n"
    files = project(test_cart=tests, other="def unrelated(): pass")
    graph, query = graph_of(files), (affected_tests, ["shop.py::Cart.__len__"], None, 9)
    run = finished(graph, *query)
    [lag] = graph.lags([("other.py", reader_for("other.py").names(b"def unrelated(): return 1"), True)])
    assert scope.in_scope(run.footprint(), lag)  # any file may run a special method without spelling its name
    assert not scope.in_scope(finished(graph, affected_tests, ["shop.py::Cart"], None, 9).footprint(), lag)
    edit = {"test_cart.py": tests.replace("test_b(): Cart()", "test_b(): len(Cart())")}
    assert ask(publish(graph, edit), *query) == ask(graph_of({**files, **edit}), *query) != run.result


def test_the_printed_command_runs_those_tests_and_no_others(tmp_path):
    files = project() | {
        "-it's a $dir/test_é.py": dedent("""
            import unittest
            import pytest
            from shop import price, tax
            @pytest.mark.parametrize("text", ["a b", "[]"])
            def test_größe(text): assert price()
            def test_other(): assert tax()
            class Plain(unittest.TestCase):
                def test_it(self): assert price()
            class Mixin:
                def test_inherited(self): assert price()
            class One(Mixin, unittest.TestCase): pass
            class TestTwo(Mixin): pass
            class TestOwn(Mixin):
                def test_inherited(self): pass
        """)
    }
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
    [command] = answer(files, "shop.py::price")["commands"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PYTEST_ADDOPTS": "-rp", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(["sh", "-c", command], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert {line.partition("::")[2] for line in done.stdout.splitlines() if line.startswith("PASSED")} == {
        "test_größe[a b]",
        "test_größe[[]]",
        "Plain::test_it",
        "One::test_inherited",
        "TestTwo::test_inherited",
    }


def test_a_method_that_only_a_template_reads_has_the_tests_of_its_page():
    views = "from django.shortcuts import render\nfrom django.urls import path\n"
    views += "".join(f"def {page}(request): return render(request, '{page}.html')\n" for page in "ab")
    graph = graph_of(
        {
            "models.py": "class Pen:\n    def weight(self): ...\n",
            "urls.py": f"{views}urlpatterns = [path('a', a), path('b', b)]\n",
            "templates/a.html": "The weight",
            "templates/b.html": "{{ pen.weight }}",
            "test_pages.py": "def test_one(client): client.get('/a')\ndef test_two(client): client.get('/b')\n",
        }
    )
    tests = ask(graph, affected_tests, ["Pen.weight"], None, 10)["tests"]
    assert [test["name"] for test in tests] == ["test_two"]
