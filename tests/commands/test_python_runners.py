import os
import sys
from importlib.util import find_spec

import pytest

from tests.cases import split_files
from tests.commands.trial import needs, ran, selected

needs_django = pytest.mark.skipif(not find_spec("pytest_django"), reason="install the `test` extra")
SHOP = """
import os
def price(): return 1
def mark(name):
    with open(os.environ["RAN"], "a") as log: print(name, file=log)
"""
FUNCTIONS = """
from shop import mark, price
def test_price(): price(); mark("price")
def test_other(): mark("unrelated")
"""
CASES = """
from {framework} import TestCase
from {module} import mark, price
class ShopTest(TestCase):
    def test_price(self): price(); mark("price")
    def test_other(self): mark("unrelated")
"""
MANAGE = """
import os, sys
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
from django.core.management import execute_from_command_line
execute_from_command_line(sys.argv)
"""
SETTINGS = "SECRET_KEY = 'x'\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}\n"
PROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n'


def under(directory, files):
    return {f"{directory}/{path}": text for path, text in files.items()}


def django_site(module="shop"):
    tests = CASES.format(framework="django.test", module=module)
    return {"manage.py": MANAGE, "settings.py": SETTINGS, "shop/__init__.py": SHOP, "shop/tests.py": tests}


def test_a_sub_project_runs_in_its_own_directory(tmp_path):
    backend = {"pyproject.toml": PROJECT, "shop.py": SHOP, "tests/test_shop.py": FUNCTIONS}
    assert ran(tmp_path, under("it's a $dir", backend), "it's a $dir/shop.py::price") == ["price"]


def test_settings_of_pytest_at_the_top_serve_the_packages_below(tmp_path):
    files = under("libs/a", {"pyproject.toml": PROJECT, "src/shop.py": SHOP, "tests/test_shop.py": FUNCTIONS})
    files["pytest.ini"] = "[pytest]\npythonpath = libs/a/src\n"
    assert selected(files, "price")["commands"] == ["python -m pytest libs/a/tests/test_shop.py::test_price"]
    assert ran(tmp_path, files, "price") == ["price"]


@pytest.mark.parametrize("package", [{}, {"tests/__init__.py": ""}])
def test_unittest_needs_no_pytest(tmp_path, package):
    files = {"shop.py": SHOP, "tests/test_shop.py": CASES.format(framework="unittest", module="shop"), **package}
    [command] = selected(files, "price")["commands"]
    assert "python -m unittest " in command
    assert ran(tmp_path, files, "price") == ["price"]


@needs_django
def test_manage_py_runs_the_tests_although_pytest_is_named(tmp_path):
    files = under("web site", django_site()) | {"pyproject.toml": "[tool.pytest.ini_options]\n", "conftest.py": ""}
    assert selected(files, "price")["tests"][0]["run"] == "shop.tests.ShopTest.test_price"
    assert ran(tmp_path, files, "price") == ["price"]


@needs_django
def test_tests_that_lie_beside_the_site(tmp_path):
    files = under("src", django_site()) | {"pyproject.toml": PROJECT}
    files["tests/test_shop.py"] = files.pop("src/shop/tests.py")
    assert ran(tmp_path, files, "price") == ["price"]


@needs_django
@pytest.mark.parametrize(
    ("addition", "module"),
    [("", "apps.shop"), ("import sys\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), 'apps'))", "shop")],
)
def test_a_folder_of_apps_is_named_as_the_site_imports_it(tmp_path, addition, module):
    files = {path.replace("shop/", "apps/shop/"): text for path, text in django_site(module).items()}
    files["settings.py"] += f"import os\n{addition}\n"
    target = "apps/shop/__init__.py::price"
    assert selected(files, target)["tests"][0]["run"] == f"{module}.tests.ShopTest.test_price"
    assert ran(tmp_path, files, target) == ["price"]


@needs_django
def test_pytest_django_prevails_where_it_is_configured(tmp_path):
    files = django_site() | {
        "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\naddopts = -p pytest_django.plugin"
    }
    assert selected(files, "price")["commands"] == ["python -m pytest shop/tests.py::ShopTest::test_price"]
    assert ran(tmp_path, files, "price", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1") == ["price"]


@needs_django
def test_a_function_that_manage_py_would_not_see_goes_to_pytest_with_the_settings(tmp_path):
    files = django_site() | {"pyproject.toml": PROJECT + 'dependencies = ["pytest-django"]\n'}
    files["shop/test_plain.py"] = FUNCTIONS.replace('mark("price")', 'mark("plain")')
    assert "python -m pytest --ds=settings shop/test_plain.py::test_price" in selected(files, "price")["commands"]
    assert ran(tmp_path, files, "price") == ["plain", "price"]


ENVIRONMENTS = {
    "uv run": {"uv.lock": "", "pyproject.toml": PROJECT + '[dependency-groups]\ndev = ["pytest>=8"]'},
    "uv run --extra=test": {
        "pyproject.toml": PROJECT + 'optional-dependencies.test = ["pytest"]\n[tool.uv]\npackage = false'
    },
    "uv run --group=tests": {"uv.lock": "", "pyproject.toml": PROJECT + '[dependency-groups]\ntests = ["pytest"]'},
    "uv run --with=pytest": {"uv.lock": "", "pyproject.toml": PROJECT},
    "poetry run": {"poetry.lock": "", "pyproject.toml": PROJECT},
    "pdm run": {"pdm.lock": "", "pyproject.toml": PROJECT},
    "pipenv run": {"Pipfile.lock": ""},
}


@pytest.mark.parametrize("launcher", ENVIRONMENTS)
def test_the_tool_that_keeps_the_environment_starts_the_runner(launcher):
    files = under("api", {"shop.py": SHOP, "test_shop.py": FUNCTIONS, **ENVIRONMENTS[launcher]})
    assert selected(files, "price")["commands"] == [
        f"(cd ./api && {launcher} python -m pytest test_shop.py::test_price)"
    ]


def test_a_tool_that_only_builds_the_package_starts_nothing():
    files = {"shop.py": SHOP, "test_shop.py": FUNCTIONS, "pyproject.toml": "[tool.pdm.build]\n[tool.uv.build-backend]"}
    assert selected(files, "price")["commands"] == ["python -m pytest test_shop.py::test_price"]


@needs("uv")
def test_a_member_of_a_uv_workspace_runs_in_the_workspaces_environment(tmp_path):
    files = split_files(f"""
--- pyproject.toml
[tool.uv.workspace]
members = ["services/*"]
--- services/api/pyproject.toml
{PROJECT}
--- services/api/shop.py
import sys; assert sys.prefix.endswith("/.venv")
{SHOP}
--- services/api/test_shop.py
{CASES.format(framework="unittest", module="shop")}
""")
    assert ran(tmp_path, files, "price", UV_OFFLINE="1", UV_PYTHON=os.path.realpath(sys.executable)) == ["price"]
