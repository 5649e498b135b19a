import pytest

from graphd.facts.diff import ChangedFile
from graphd.queries.changes import affected_tests, detect
from graphd.queries.impact import explain
from graphd.queries.page import Page
from tests.graphs import ask, facts_of, finished, graph_of, impact

BUILT = {"pyproject.toml": "[build-system]\n"}
NPM = {"package.json": '{"name": "a", "main": "index.js"}'}
CARGO = {"Cargo.toml": '[package]\nname = "a"\n'}
GO = {"go.mod": "module example.test/a\n"}
API = "part of a published package's API"
ROUTE = "import flask\napp = flask.Flask('a')\ndef load(): ...\n@app.get('/')\ndef home():\n    load()\n"
MODEL = """from django.db import models
class Book(models.Model):
    title = models.TextField()
    class Meta:
        ordering = ["title"]
"""

EXPOSED = {
    "script": ({"pyproject.toml": "[project.scripts]\na = 'a.b:_go'", "a/b.py": "def _go(): ..."}, "_go", "console"),
    "public": ({**BUILT, "a/b.py": "class A:\n    def go(self): ..."}, "A.go", API),
    "re-exported": ({**BUILT, "a/__init__.py": "from ._b import go", "a/_b.py": "def go(): ..."}, "go", API),
    "route": ({"a.py": ROUTE}, "home", "a route: GET /"),
    "task": ({"a.py": "from celery import shared_task\n@shared_task\ndef go(): ..."}, "go", "a task"),
    "unknown-decorator": ({"a.py": "import x\n@x.odd\ndef go(): ..."}, "go", "@x.odd may register it"),
    "base": ({"a.py": "import x\nclass A(x.View):\n    def get(self): ..."}, "A.get", "base class may call"),
    "hook": ({"a.py": "class A:\n    def process_view(self): ...", "b.yml": "use: a.A"}, "process_view", "a setting"),
    "column": ({"a.py": MODEL}, "Book.title", "a library may read it"),
    "option": ({"a.py": MODEL}, "Meta.ordering", "a library may read it"),
    "barrel": ({**NPM, "index.js": "export { go as run } from './b'", "b.js": "export function go() {}"}, "go", API),
    "star": ({**NPM, "index.js": "export * from './b'", "b.js": "function go() {}\nexport { go }"}, "go", API),
    "commonjs": ({**NPM, "index.js": "function go() {}\nmodule.exports = { go }"}, "go", API),
    "nest": ({"a.ts": "import { Get } from 'x'\nclass A {\n  @Get()\n  go() {}\n}"}, "go", "a route, by @Get"),
    "next": ({"app/x/route.ts": "export function GET() {}"}, "GET", "a route"),
    "go-main": ({**GO, "main.go": "package main\nfunc main() {}"}, "main", "main function"),
    "go-api": ({**GO, "a.go": "package a\nfunc Go() {}"}, "Go", API),
    "go-command": ({**GO, "cmd/x/x.go": "package main", "a.go": "package a\nfunc Go() {}"}, "Go", "others may use"),
    "go-tag": ({**GO, "main.go": 'package main\ntype t struct {\n\tN int `json:"n"`\n}'}, "t.N", "json tag"),
    "pub-use": ({**CARGO, "src/lib.rs": "mod b;\npub use b::go;", "src/b.rs": "pub fn go() {}"}, "go", API),
    "pub-glob": ({**CARGO, "src/lib.rs": "mod b;\npub use b::*;", "src/b.rs": "pub fn go() {}"}, "go", API),
    "rocket": ({**CARGO, "src/main.rs": '#[get("/")]\nfn go() {}'}, "go", "a route, by #[get]"),
    "serde": ({**CARGO, "src/main.rs": "#[derive(Serialize)]\nstruct A {\n    n: u8,\n}"}, "A.n", "may read it"),
    "spring": ({"A.java": 'class A {\n  @GetMapping("/")\n  void go() {}\n}'}, "go", "a route, by @GetMapping"),
    "override": ({"A.java": "class A extends x.B {\n  @Override\n  void go() {}\n}"}, "go", "overrides a library's"),
    "entity": ({"A.java": "@Entity\nclass A {\n  private int n;\n}"}, "A.n", "its class has @Entity"),
    "record": ({"A.java": "record A(int n) {}"}, "A.java::A.n", "serialiser"),
}
HIDDEN = {
    "application": ({"a/b.py": "def go(): ..."}, "go"),
    "built-application": (
        {"pyproject.toml": "[build-system]\n[project]\ndependencies = ['fastapi>=1']", "a/b.py": "def go(): ..."},
        "go",
    ),
    "script-namesake": ({"pyproject.toml": "[project.scripts]\na = 'a.b:go'", "a/c.py": "def go(): ..."}, "go"),
    "private-module": ({**BUILT, "a/b.py": "from ._c import go", "a/_c.py": "def go(): ..."}, "go"),
    "wrapped-and-used": ({"a.py": "import x\n@x.retry\ndef go(): ...\ngo()"}, "go"),
    "plain-field": ({"a.py": "class A:\n    size = 1"}, "A.size"),
    "test": ({**BUILT, "a/test_b.py": "import x\n@x.get\ndef test_go(): ..."}, "test_go"),
    "not-re-exported": ({**NPM, "index.js": "import { go } from './b'", "b.js": "export function go() {}"}, "go"),
    "private-package": ({"package.json": '{"private": true, "main": "a.js"}', "a.js": "export let go"}, "go"),
    "go-command": ({**GO, "cmd/x/x.go": "package main", "a.go": "package a\nfunc Go() {}\nvar x = Go()"}, "Go"),
    "internal": ({**GO, "internal/b/b.go": "package b\nfunc Go() {}"}, "Go"),
    "private-use": ({**CARGO, "src/lib.rs": "mod b;\nuse b::go;", "src/b.rs": "pub fn go() {}"}, "go"),
}


def changes(before, after):
    diff = [ChangedFile(path, "modified", before=facts_of(path, before[path]), on_disk=True) for path in after]
    return ask(graph_of({**before, **after}), detect, diff, Page(depth=3, limit=50))


@pytest.mark.parametrize(("files", "name", "how"), EXPOSED.values(), ids=EXPOSED)
def test_an_answer_says_how_outsiders_reach_a_symbol(files, name, how):
    answer = impact(graph_of(files), name)
    assert any(entry["id"].endswith(name) and how in entry["how"] for entry in answer["exposed"]), answer["exposed"]
    assert answer["risk"] != "NONE"


@pytest.mark.parametrize(("files", "name"), HIDDEN.values(), ids=HIDDEN)
def test_what_only_the_repository_can_reach_is_not_exposed(files, name):
    answer = impact(graph_of(files), name)
    assert answer["symbols"]
    assert answer["exposed"] == []


def test_affected_symbols_are_listed_and_counted():
    files = {"a.py": ROUTE + "@app.post('/')\ndef save():\n    load()\n"}
    answer = impact(graph_of(files), "load", limit=1)
    assert (answer["exposed"], answer["exposed_count"]) == ([{"id": "a.py::home", "how": "a route: GET /"}], 2)


@pytest.mark.parametrize(
    ("after", "risk"),
    [
        (ROUTE.partition("@")[0], "HIGH"),
        (ROUTE.replace("@app.get('/')\n", ""), "HIGH"),
        (ROUTE.replace("home", "index"), "MEDIUM"),
    ],
    ids=["deleted", "undecorated", "renamed"],
)
def test_a_route_that_is_withdrawn_is_a_high_risk(after, risk):
    answer = changes({"a.py": ROUTE}, {"a.py": after})
    assert (answer["exposed"][0]["id"], answer["risk"]) == ("a.py::home", risk)


def test_a_field_that_a_library_reads_selects_the_tests_of_its_class():
    files = {"a.py": MODEL, "test_a.py": "from a import Book\ndef test_shelf():\n    Book.objects.all()\n"}
    answer = changes(files, {"a.py": MODEL.replace('["title"]', "[]")})
    assert (answer["risk"], answer["test_files"]) == ("LOW", ["test_a.py"])
    tests = ask(graph_of(files), affected_tests, ["Meta.ordering"], None, 10)["tests"]
    assert [test["id"] for test in tests] == ["test_a.py::test_shelf"]


def test_the_search_for_an_export_does_not_read_the_packages_other_files():
    index = "export { go } from './b'\nexport { other } from './c'\n"
    graph = graph_of({**NPM, "index.js": index, "b.js": "export function go() {}", "c.js": "export let other"})
    run = finished(graph, explain, ["b.js::go"], Page(depth=3, limit=50))
    assert run.result["exposed_count"] == 1
    assert "c.js" not in run.footprint().paths
