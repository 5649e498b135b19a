import pytest

from graphd.freshness.scope import Lag, as_mention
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
        {"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = live\n", "live.py": "from b import *\n", "b.py": "TZ = 1\n"},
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
        "django-setting",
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


def test_chains_and_cycles_that_only_dead_code_uses_are_dead():
    files = {
        "a.py": "from b import ping, shared\ndef old():\n    ping(shared())\nprint(shared)\n",
        "b.py": "def ping():\n    pong()\ndef pong():\n    ping()\ndef shared(): ...\n",
    }
    assert dead(files)[0] == ["old", "ping", "pong"]


@pytest.mark.parametrize(("use", "left"), [("", ["helper", "Box"]), ("Box()", [])])
def test_what_a_constructor_or_a_special_method_uses_follows_its_class(use, left):
    text = "def helper(): ...\nclass Box:\n    def __init__(self):\n        helper()\n"
    assert dead({"m.py": f"{text}    def __len__(self):\n        return helper()\n{use}"})[0] == left


def test_a_lagging_file_withholds_the_whole_chain_below_what_it_mentions():
    files = {"m.py": "def a():\n    b()\ndef b(): ...\ndef c(): ...\n"}
    lag = Lag("jobs.yaml", {as_mention("a")}, True, is_text=True)
    assert dead(files, [lag]) == (["c"], ["m.py::a", "m.py::b"])


@pytest.mark.parametrize(("path", "left"), [("jobs.yaml", []), ("page.html", []), ("notes.md", ["sweep", "helper"])])
def test_a_mention_outside_docs_keeps_a_symbol_alive_with_what_it_uses(path, left):
    assert dead({"m.py": "def sweep():\n    helper()\ndef helper(): ...\n", path: "run: m.sweep\n"})[0] == left


def test_another_languages_file_that_names_a_class_and_its_member_may_use_it():
    files = {
        "Till.java": "public class Till {\n  public void open() {}\n  public void shut() {}\n}",
        "a.py": "import bridge\nbridge.load('Till')().open()",
        "b.py": "import door\ndoor.shut()",
    }
    assert dead(files)[0] == ["Till.shut"]


def test_the_elements_that_bean_validation_demands_are_not_dead():
    source = "@Constraint @interface Unique { Class<?>[] groups() default {}; int spare() default 0; }"
    assert dead({"Unique.java": source})[0] == ["Unique.spare"]


def test_what_has_lost_its_export_is_not_dead_while_something_imports_it():
    files = {"a.ts": "function go() {}\nfunction spare() {}\nexport {}", "b.ts": "import { go } from './a'\ngo()"}
    assert dead(files)[0] == ["spare"]


ENUM = "import enum\nclass Size(enum.Enum):\n    BIG = 1\n    WEE = 2\nprint(Size.BIG)\n"
RECORD = "import dataclasses\n@dataclasses.dataclass\nclass Row:\n    spare: int = 0\n"
JAVA = """class A {
  enum Size { BIG, WEE }
  private int spare;
  static void go() { %s }
  public static void main(String[] arguments) { go(); }
}"""


@pytest.mark.parametrize(
    ("path", "text", "left"),
    [
        ("m.py", ENUM, ["Size.WEE"]),
        ("m.py", ENUM + "def show(size: Size): ...\nshow(0)", ["Size.WEE"]),
        ("m.py", ENUM + "print(Size.BIG, list(Size))", []),
        ("m.py", ENUM + "Size(2)", []),
        ("m.py", RECORD + "Row()", ["Row.spare"]),
        ("m.py", RECORD + "Row(1)", []),
        ("m.py", RECORD + "dataclasses.asdict(Row())", []),
        ("m.py", "import x\nclass Page(x.View):\n    template_name = 1\n", []),
        ("m.py", "import x\nclass Slug:\n    regex = 1\n    def to_url(self): ...\nx.register(Slug, 's')", []),
        ("m.py", "class Unused:\n    size = 1\n", ["Unused"]),
        ("m.ts", "export {}\nenum Size { Big, Wee }\nconsole.log(Size.Big)", ["Size.Wee"]),
        ("m.ts", "export {}\nenum Size { Big, Wee }\nconsole.log(1 as Size)", []),
        ("m.ts", "export {}\ninterface Row { spare: number }\nconsole.log({} as Row)", []),
        ("main.rs", 'include!(env!("MADE"));\nfn used_there() {}\nfn main() {}', []),
        ("main.rs", "enum Size { Big, Wee }\nstruct A(Size);\nfn main() { A(Size::Big); }", ["Size.Wee"]),
        ("m.go", "package main\ntype t struct{ a, B int }\nfunc main() { print(t{}) }", ["t.a"]),
        ("m.go", "package main\ntype t struct{ a, B int }\nfunc main() { print(t{1, 2}) }", []),
        ("m.go", "package main\nconst (\n\ta = iota\n\tb\n)\nconst c = 1\nfunc main() { print(b) }", ["c"]),
        ("A.java", JAVA % "Size s = Size.BIG;", ["A.Size.WEE", "A.spare"]),
        ("A.java", JAVA % "Size.values();", []),
    ],
)
def test_a_field_is_dead_unless_code_may_reach_it_without_its_name(path, text, left):
    assert dead({path: text})[0] == left
