"""The tests and the risk of an edit to a file that tests use without calling it."""

import pytest

from graphd.facts.diff import ChangedFile
from graphd.freshness.scope import Lag, in_scope
from graphd.languages import any_reader_for, lists_dependencies, reader_for
from graphd.queries.changes import affected_tests, detect
from graphd.queries.export import export_graph
from graphd.queries.page import Page
from tests.cases import CASES, split_files
from tests.graphs import ask, export, facts_of, finished, graph_of, impact, publish, tier


def after_editing(files, path, old, new):
    """The names of the selected tests, and the answer of detect_changes."""
    files = split_files(files)
    assert old in files[path]
    graph = graph_of({**files, path: files[path].replace(old, new)})
    reader = reader_for(path)
    is_compared = lists_dependencies(path) or (reader is not None and not reader.is_manifest)
    before = facts_of(path, files[path]) if is_compared else None
    diff = [ChangedFile(path, "modified", indexed=is_compared, before=before, on_disk=True)]
    tests = ask(graph, affected_tests, None, diff, 50)["tests"]
    return [test["name"] for test in tests], ask(graph, detect, diff, Page(depth=3, limit=50))


PYTEST = """
--- pyproject.toml
[project]
name = "a"
version = "7"
[tool.pytest.ini_options]
addopts = "-q"
--- conftest.py
pytest_plugins = ["support.clock"]
--- support/clock.py
def pytest_configure(config):
    config.zone = "north"
--- unit/pytest.ini
[pytest]
xfail_strict = true
--- unit/conftest.py
import os
os.environ["MODE"] = "fast"
def pytest_runtest_setup(item):
    item.tries = 1
def unused():
    return "idle"
--- unit/test_a.py
def test_a(): pass
--- other/test_b.py
def test_b(): pass
"""
JAVASCRIPT = """
--- web/package.json
{
  "dependencies": {"axios": "1"},
  "jest": {
    "setupFilesAfterEnv": ["<rootDir>/tools/each"],
    "globalSetup": "./tools/once.js",
    "testTimeout": 100
  }
}
--- web/tools/each.js
beforeEach(() => { global.zone = "north"; });
--- web/tools/once.js
module.exports = async function () { return "once"; };
--- web/__mocks__/axios.js
exports.get = () => "canned";
--- web/__mocks__/fs.js
exports.stat = () => "empty";
--- web/dice.js
exports.roll = () => 1;
--- web/__mocks__/dice.js
exports.roll = () => "four";
--- web/a.test.js
jest.mock("./dice");
test("a", () => {});
--- web/b.test.js
jest.mock("./dice", () => ({}));
jest.mock("fs");
test("b", () => {});
--- api/.mocharc.yml
timeout: 100
require:
  - boot/hooks.js
--- api/boot/hooks.js
exports.mochaHooks = { beforeAll() { return "ready"; } };
--- api/test/c.js
it("c", () => {});
--- ui/vitest.config.ts
export default { test: { environment: "node" } };
--- ui/d.test.ts
test("d", () => {});
"""
GO = """
--- go.mod
module example.test/a
--- a/main_test.go
package a
import "testing"
func TestMain(m *testing.M) { println("start") }
--- a/a_test.go
package a
import "testing"
func TestA(t *testing.T) {}
--- b/b_test.go
package b
import "testing"
func TestB(t *testing.T) {}
"""


@pytest.mark.parametrize(
    ("files", "path", "old", "tests"),
    [
        (PYTEST, "unit/conftest.py", "fast", {"test_a"}),
        (PYTEST, "unit/conftest.py", "tries", {"test_a"}),
        (PYTEST, "unit/pytest.ini", "true", {"test_a"}),
        (PYTEST, "support/clock.py", "north", {"test_a", "test_b"}),
        (PYTEST, "conftest.py", "clock", {"test_a", "test_b"}),
        (PYTEST, "pyproject.toml", "-q", {"test_a", "test_b"}),
        (PYTEST, "pyproject.toml", "7", set()),
        (JAVASCRIPT, "web/tools/each.js", "north", {"a", "b"}),
        (JAVASCRIPT, "web/tools/once.js", "once", {"a", "b"}),
        (JAVASCRIPT, "web/package.json", "testTimeout", {"a", "b"}),
        (JAVASCRIPT, "web/__mocks__/axios.js", "canned", {"a", "b"}),
        (JAVASCRIPT, "web/__mocks__/dice.js", "four", {"a"}),
        (JAVASCRIPT, "web/__mocks__/fs.js", "empty", {"b"}),
        (JAVASCRIPT, "api/boot/hooks.js", "ready", {"c"}),
        (JAVASCRIPT, "api/.mocharc.yml", "100", {"c"}),
        (JAVASCRIPT, "ui/vitest.config.ts", "node", {"d"}),
        (GO, "a/main_test.go", "start", {"TestA"}),
    ],
    ids=lambda value: "" if "\n" in value or isinstance(value, set) else value,
)
def test_what_a_runner_loads_selects_the_tests_that_it_serves(files, path, old, tests):
    selected, answer = after_editing(files, path, old, "other")
    assert set(selected) == tests
    assert answer["risk"] != "NONE"


BARRELS = {
    "src/index.ts": """
--- src/ways.ts
export const down = () => 1;
export const up = () => 2;
--- src/index.ts
export { down as whole } from "./ways";
--- src/outer.ts
export { whole as entire } from "./index";
--- src/a.test.ts
import { entire } from "./outer";
import { up } from "./ways";
test("test_through", () => entire());
test("test_direct", () => up());
""",
    "src/all.ts": """
--- src/down.ts
export const whole = () => 1;
--- src/up.ts
export const whole = () => 2;
--- src/all.ts
export * from "./down";
--- src/a.test.ts
import { whole } from "./all";
test("test_through", () => whole());
""",
    "sums/__init__.py": """
--- sums/ways.py
def down(): pass
def up(): pass
--- sums/__init__.py
from .ways import down as whole
--- test_a.py
import sums
from sums.ways import up
def test_direct(): up()
def test_through(): sums.whole()
""",
    "src/lib.rs": """
--- Cargo.toml
[package]
name = "sums"
--- src/lib.rs
pub mod ways;
pub use ways::down as whole;
--- src/ways.rs
pub fn floor() {}
pub fn down() {}
pub fn up() {}
--- tests/a.rs
#[test]
fn test_direct() { sums::ways::up() }
#[test]
fn test_through() { sums::whole() }
""",
}


@pytest.mark.parametrize("barrel", BARRELS)
def test_a_changed_re_export_affects_those_who_use_the_name(barrel):
    selected, answer = after_editing(BARRELS[barrel], barrel, "down", "up")
    assert selected[0] == "test_through"
    assert {symbol.rpartition("::")[2] for symbol in tier(answer)} == {"test_through"}


ASSETS = """
--- logo.png
old
--- notes.csv
old
--- icon.ts
import logo from "./logo.png";
export const icon = () => logo;
--- icon.test.ts
import { icon } from "./icon";
test("shows", () => icon());
"""


def test_a_binary_file_is_followed_by_its_path_and_stays_unindexed():
    assert any_reader_for("logo.png") is None
    selected, answer = after_editing(ASSETS, "logo.png", "old", "new")
    assert (selected, answer["unindexed_files"], answer["risk"]) == (["shows"], ["logo.png"], "UNKNOWN")
    assert "icon.ts::icon" in tier(answer)


@pytest.mark.parametrize(("path", "test"), [("rates.json", "converts"), ("box.css", "draws")])
def test_an_asset_that_a_module_only_loads_or_passes_on_selects_tests(path, test):
    files = """
--- rates.json
"old"
--- box.css
.old {}
--- index.js
export { default as rates } from "./rates.json";
--- box.js
import "./box.css";
export const box = () => 1;
--- a.test.js
import { rates } from "./index";
import { box } from "./box";
test("draws", () => box());
test("converts", () => rates.euro);
"""
    assert after_editing(files, path, "old", "new")[0][0] == test


def test_a_source_file_that_is_read_as_a_sample_selects_its_reader():
    files = """
--- tests/fixtures/loop.js
function spin() { return "old"; }
--- tests/test_lint.py
from pathlib import Path
def test_other(): pass
def test_loop(): lint(Path(__file__).parent / "fixtures" / "loop.js")
"""
    selected, answer = after_editing(files, "tests/fixtures/loop.js", "old", "new")
    assert (selected, answer["risk"]) == (["test_loop"], "LOW")


def test_a_manifest_that_is_a_sample_selects_its_reader():
    files = """
--- test/fixture/package.json
{"name": "old"}
--- test/a.test.js
test("reads", () => read("fixture/package.json"));
"""
    assert after_editing(files, "test/fixture/package.json", "old", "new")[0] == ["reads"]


def test_a_file_that_nothing_is_known_to_use_is_not_called_harmless():
    selected, answer = after_editing(ASSETS, "notes.csv", "old", "new")
    assert (selected, answer["unindexed_files"], answer["risk"]) == ([], ["notes.csv"], "UNKNOWN")


@pytest.mark.parametrize("case", [case for case in CASES if case.language == "frameworks"], ids=str)
def test_both_directions_give_the_same_edges_into_a_file(case):
    graph = graph_of(case.files)
    edges = export(graph)["edges"]
    for path in (path for path in case.files if reader_for(path) is None):
        sources = {edge["source"] for edge in edges if edge["target"] == path} - {path}
        assert tier(impact(graph, path, depth=1)) == sources, path


def test_a_new_file_in_a_listed_folder_is_waited_for_and_gets_its_edge():
    graph = graph_of({"test_a.py": "import os\ndef test_a(): os.listdir('cases/all')\n"})
    run = finished(graph, export_graph)
    assert in_scope(run.footprint(), Lag("cases/all/new.txt", (), False, is_text=True))
    assert not in_scope(run.footprint(), Lag("docs/new.txt", (), False, is_text=True))
    run.close()
    assert [edge["target"] for edge in export(publish(graph, {"cases/all/new.txt": "1"}))["edges"]] == [
        "cases/all/new.txt"
    ]


def test_renaming_what_only_a_template_reads_selects_the_tests_that_render_it():
    files = """
--- orders.py
class Order:
    def grand_total(self): ...
--- views.py
from flask import render_template
def show(order):
    return render_template("order.html", order=order)
--- templates/order.html
{{ order.grand_total() }}
--- test_views.py
from views import show
def test_page(order): show(order)
def test_other(): pass
"""
    assert after_editing(files, "orders.py", "grand_total", "sum_up")[0] == ["test_page"]
