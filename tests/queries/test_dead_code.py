import pytest

from graphd.freshness.scope import Lag
from graphd.queries.dead_code import dead_code
from tests.graphs import ask, graph_of

LIBRARY = {"pyproject.toml": "[build-system]\n"}


def dead(files, lags=(), paths=None):
    answer = ask(graph_of(files), dead_code, paths, 100, lags)
    return [each["id"].partition("::")[2] for each in answer["dead_code"]], answer["pending_unknown"]


def test_what_nothing_else_uses_is_dead():
    text = "def used(): ...\ndef loops():\n    loops()\n"
    text += "class Box:\n    def lid(self):\n        return Box\nSIZE = used()\n"
    assert dead({"m.py": text})[0] == ["loops", "Box", "Box.lid", "SIZE"]


@pytest.mark.parametrize(
    "files",
    [
        {"m.py": "def _f(): ...\n", "n.py": "def test_it(it):\n    it._f()\n"},
        {"m.py": "import flask\n@flask.route('/')\ndef _f(): ...\n"},
        {"m.py": "def _f(): ...\n", "n.py": "HOOKS = ['m._f']\nprint(HOOKS)\n"},
        {"m.py": "class A:\n    def visit_x(self): ...\ngetattr(A(), f'visit_{input()}')\n"},
        {"m.py": "import threading\nclass A(threading.Thread):\n    def run(self): ...\n"},
        {"m.py": "class A:\n    def __len__(s): ...\n    def go(s): ...\nclass B(A):\n    def go(s): ...\nB()\n"},
        {"m.py": "class Plugin:\n    def __init_subclass__(cls): ...\nclass Mine(Plugin):\n    class Meta: ...\n"},
        {"test_m.py": "class TestA:\n    def setUp(self): ...\n    def test_a(self): ...\n"},
        {"conftest.py": "def pytest_configure(): ...\n", "settings.py": "DEBUG = True\n"},
        {"m.py": "def _start(): ...\n", "pyproject.toml": "[project.scripts]\ntool = 'm:_start'\n"},
        {
            **LIBRARY,
            "lib/api.py": "def offered(): ...\n",
            "lib/_inner.py": "class _A:\n    def handed_out(self): ...\n_A()\n",
        },
    ],
    ids=[
        "possible",
        "registered",
        "in-a-string",
        "built-name",
        "library-base",
        "special-and-overriding",
        "enlisted",
        "tests",
        "read-by-tools",
        "entry-point",
        "published",
    ],
)
def test_any_sign_of_use_keeps_a_symbol_off_the_list(files):
    assert dead({**files, "z.py": "def _control(): ...\n"})[0] == ["_control"]


def test_a_lagging_file_withholds_only_what_it_names():
    files = {"m.py": "def a(): ...\ndef b(): ...\n"}
    assert dead(files, [Lag("new.py", {"a"}, True)]) == (["b"], ["m.py::a"])
    assert dead(files, [Lag("new.py", None, True)]) == ([], ["m.py::a", "m.py::b"])


def test_paths_limit_what_is_listed_and_not_what_is_searched():
    files = {"a/m.py": "def x(): ...\ndef y(): ...\n", "ab/n.py": "from a.m import x\ndef z(): ...\n"}
    assert dead(files, paths=["a"])[0] == ["y"]


@pytest.mark.parametrize("specifier", ["@/lib", "src/lib", "@app/lib"])
@pytest.mark.parametrize(
    ("use", "left"),
    [
        ("import x from '%s'; x();", ["q"]),
        ("import { q as z } from '%s'; z();", ["d"]),
        ("import { q } from '%s'; q();", ["d"]),
        ("export { q as z } from '%s';", ["d"]),
        ("export * from '%s';", []),
        ("import * as all from '%s'; console.log(all);", []),
        ("export {}; console.log(() => import('%s'));", []),
        ("import x from '%s.css'; console.log(x);", ["q", "d"]),
    ],
)
def test_what_a_bundlers_alias_may_reach_is_not_dead(specifier, use, left):
    files = {
        "package.json": '{"private": true}',
        "src/lib.ts": "export function q() {}\nexport default function d() {}\n",
        "src/spare.ts": "export default function spare() {}\n",
        "src/use.ts": use % specifier,
    }
    assert dead(files)[0] == [*left, "spare"]
