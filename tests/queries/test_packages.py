import json

import pytest

from graphd.facts.diff import ChangedFile
from graphd.queries.changes import affected_tests, detect
from graphd.queries.counts import count_impact
from graphd.queries.page import Page
from graphd.queries.sites import references
from tests.cases import split_files
from tests.graphs import ask, facts_of, graph_of, impact, tier

PAGE = Page(depth=3, limit=1000)

PYTHON = split_files("""
--- pyproject.toml
[project]
name = "app"
dependencies = ["Requests[socks]>=2.0", "PyYAML", "gunicorn==20"]
[dependency-groups]
cloud = ["google-cloud-storage~=2.0", {include-group = "other"}]
--- compat.py
from requests import Session as Client
--- net.py
import requests.adapters
from compat import Client

def pull():
    return requests.get("x")

def lazy():
    import yaml

def rest(requests):
    return requests.get("x")
--- far.py
import compat

class Mine(compat.Client): ...
--- cloud.py
from google.cloud import storage, vision

def store():
    return storage.Client()

def see():
    return vision.Client()
--- test_net.py
from net import pull, rest

def test_pull():
    pull()

def test_rest():
    rest({})
""")

TYPESCRIPT = split_files("""
--- package.json
{"dependencies": {"zod": "^3.0", "@acme/ui": "1.0", "old": "npm:lodash@3"}, "devDependencies": {"@types/dayjs": "1"}}
--- form.ts
import { z } from 'zod'
import Button from '@acme/ui/button'
import dayjs from 'dayjs'
export function shape() { return z.string() }
export function draw() { return Button() }
export function now() { return dayjs() }
export async function lazy() { return await import('zod') }
--- legacy.js
const { map } = require('old')
function each() { return map([]) }
--- barrel.ts
export * from 'zod'
export function own() {}
--- through.ts
import { object, own } from './barrel'
export function passed() { return object() }
export function ours() { return own() }
""")

GO = split_files("""
--- go.mod
module example.com/app

require (
    gopkg.in/yaml.v3 v3.0.0
    github.com/go-chi/chi/v5 v5.0.0
    github.com/lib/pq v1.0.0 // indirect
)
--- app.go
package app

import (
    "fmt"
    "gopkg.in/yaml.v3"
    "github.com/go-chi/chi/v5"
    mw "github.com/go-chi/chi/v5/middleware"
    _ "github.com/lib/pq"
)

func Load() { yaml.Unmarshal(nil, nil) }
func Route() { chi.NewRouter() }
func Log() { mw.Logger(nil) }
func Print() { fmt.Println() }
""")

RUST = split_files("""
--- Cargo.toml
[workspace]
members = ["app"]
[workspace.dependencies]
json = { package = "serde_json", version = "1.0" }
--- app/Cargo.toml
[package]
name = "app"
edition = "2021"
[dependencies]
json.workspace = true
tokio = "1.1"
serde = "1.2"
env-logger = "0.9"
log = "0.4"
--- app/src/main.rs
use json::Value;
use serde::Serialize;

#[derive(Serialize)]
struct Row;

fn parse() -> Value { todo!() }
fn dump() { json::to_string(&1); }
fn start() { env_logger::init(); }
fn say() { log::info!("x"); }

#[tokio::main]
async fn main() {}
""")

JAVA = split_files("""
--- pom.xml
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <properties><guava.version>30.0</guava.version></properties>
  <dependencies>
    <dependency>
      <groupId>com.google.guava</groupId><artifactId>guava</artifactId><version>${guava.version}</version>
    </dependency>
    <dependency><groupId>org.acme</groupId><artifactId>tools</artifactId><version>1.5</version></dependency>
  </dependencies>
</project>
--- src/main/java/org/acme/app/App.java
package org.acme.app;

import com.google.common.collect.Lists;
import org.acme.own.Own;
import org.acme.tools.*;

class App {
    void list() { Lists.newArrayList(); }
    void tool() { new Hammer(); }
    void own() { Own.run(); String text = ""; }
}
--- src/main/java/org/acme/own/Own.java
package org.acme.own;

public class Own { public static void run() {} }
""")
APP = "src/main/java/org/acme/app/App.java::App"


def edited(files, path, old, new):
    assert old in files[path]
    diff = [ChangedFile(path, "modified", before=facts_of(path, files[path]), on_disk=True)]
    return graph_of({**files, path: files[path].replace(old, new)}), diff


def changes(files, path, old, new):
    graph, diff = edited(files, path, old, new)
    return ask(graph, detect, diff, PAGE)


@pytest.mark.parametrize(
    ("files", "name", "users"),
    [
        (PYTHON, "requests", {"net.py::pull", "far.py::Mine"}),
        (PYTHON, "pyyaml", {"net.py::lazy"}),
        (PYTHON, "google-cloud-storage", {"cloud.py::store"}),
        (PYTHON, "google-cloud-vision", {"cloud.py::see"}),
        (TYPESCRIPT, "zod", {"form.ts::shape", "form.ts::lazy", "through.ts::passed"}),
        (TYPESCRIPT, "@acme/ui", {"form.ts::draw"}),
        (TYPESCRIPT, "@types/dayjs", {"form.ts::now"}),
        (TYPESCRIPT, "lodash", {"legacy.js::each"}),
        (GO, "gopkg.in/yaml.v3", {"app.go::Load"}),
        (GO, "github.com/go-chi/chi/v5", {"app.go::Route", "app.go::Log"}),
        (GO, "github.com/lib/pq", set()),
        (RUST, "serde_json", {"app/src/main.rs::parse", "app/src/main.rs::dump"}),
        (RUST, "env-logger", {"app/src/main.rs::start"}),
        (RUST, "log", {"app/src/main.rs::say"}),
        (RUST, "tokio", {"app/src/main.rs::main"}),
        (RUST, "serde", {"app/src/main.rs::Row"}),
        (JAVA, "com.google.guava:guava", {f"{APP}.list"}),
        (JAVA, "tools", {f"{APP}.tool"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_dependents_of_a_package_are_the_code_that_uses_it(files, name, users):
    answer = impact(graph_of(files), f"package:{name}")
    assert tier(answer) == users
    assert answer["importers"]
    assert answer["risk"] not in ("NONE", "UNKNOWN")


def test_each_query_takes_a_package():
    graph, ids = graph_of(PYTHON), ["package:requests"]
    [record] = impact(graph, *ids)["symbols"]
    assert (record["kind"], record["file_path"], record["start_line"]) == ("package", "pyproject.toml", 3)
    assert ask(graph, count_impact, ids, 3)["test_count"] == 1
    first = ask(graph, affected_tests, ids, None, 10)["tests"][0]
    assert first["name"] == "test_pull"
    assert first["reason"].startswith("calls pull, which uses package:requests")
    sites = {(site["file_path"], site["line"], site["edge"]) for site in ask(graph, references, ids, PAGE)["sites"]}
    assert {("compat.py", 1, "imports"), ("net.py", 5, "calls"), ("far.py", 3, "inherits")} <= sites


@pytest.mark.parametrize(
    ("name", "reason", "candidates"),
    [("gunicorn", "pyproject.toml lists it", []), ("gunicron", "no manifest", ["package:gunicorn"]), ("", "no", [])],
)
def test_a_package_with_no_known_user_is_unresolved(name, reason, candidates):
    graph = graph_of({**PYTHON, "idle.py": "def idle(): ..."})
    answer = impact(graph, f"package:{name}", "idle.py::idle")
    [miss] = answer["unresolved"]
    assert (answer["risk"], miss["candidates"]) == ("UNKNOWN", candidates)
    assert miss["reason"].startswith(reason)


def test_a_module_of_the_repository_is_not_the_package_of_its_name():
    assert impact(graph_of({**PYTHON, "yaml.py": ""}), "package:PyYAML")["risk"] == "UNKNOWN"


def python_with(path, text):
    return {**PYTHON, path: text}, path


GRADLE = {**JAVA, "build.gradle": "dependencies {\n  implementation 'com.google.guava:guava:30.0'\n}\n"}
KOTLIN = {
    "build.gradle.kts": """dependencies {
    implementation("com.squareup.okio:okio:3.0")
    implementation("org.jetbrains.kotlinx:kotlinx-coroutines-core:1.8")
}
""",
    "Copy.kt": """package app
import kotlinx.coroutines.delay
import okio.Sink
import okio.source
fun write(sink: Sink) {}
fun read(file: java.io.File) = file.source()
suspend fun rest() = delay(1)
fun other(file: java.io.File) = file.length()
""",
}
POETRY = '[tool.poetry.group.a.dependencies]\npython = "3"\npyyaml = {version = "5"}\n'


@pytest.mark.parametrize(
    ("files", "path", "old", "new", "users"),
    [
        (PYTHON, "pyproject.toml", ">=2.0", ">=3.0", {"net.py::pull", "far.py::Mine"}),
        (PYTHON, "pyproject.toml", '"PyYAML", ', "", {"net.py::lazy"}),
        (PYTHON, "pyproject.toml", "~=2.0", "~=3.0", {"cloud.py::store"}),
        (*python_with("pyproject.toml", POETRY), "5", "6", {"net.py::lazy"}),
        (
            *python_with("requirements-dev.txt", "-r a.txt\npyyaml==5 \\\n --hash=sha256:5\n"),
            "5",
            "6",
            {"net.py::lazy"},
        ),
        (*python_with("requirements/base.txt", "PyYAML==5  # why\n"), "5", "6", {"net.py::lazy"}),
        (TYPESCRIPT, "package.json", '"1.0"', '"2.0"', {"form.ts::draw"}),
        (GO, "go.mod", "v3.0.0", "v3.1.0", {"app.go::Load"}),
        (RUST, "Cargo.toml", "1.0", "2.0", {"app/src/main.rs::parse", "app/src/main.rs::dump"}),
        (JAVA, "pom.xml", "30.0", "31.0", {f"{APP}.list"}),
        (GRADLE, "build.gradle", "30.0", "31.0", {f"{APP}.list"}),
        (KOTLIN, "build.gradle.kts", "3.0", "3.1", {"Copy.kt::write", "Copy.kt::read"}),
        (KOTLIN, "build.gradle.kts", "1.8", "1.9", {"Copy.kt::rest"}),
    ],
)
def test_a_new_version_affects_the_users(files, path, old, new, users):
    answer = changes(files, path, old, new)
    assert tier(answer) == users
    assert [symbol["kind"] for symbol in answer["changed_symbols"]] == ["package"]
    assert answer["unindexed_files"] == []


@pytest.mark.parametrize(
    ("files", "path", "old", "new"),
    [
        (PYTHON, "pyproject.toml", "==20", "==21"),
        (PYTHON, "pyproject.toml", '"app"', '"other"'),
        (PYTHON, "pyproject.toml", "[project]", "[project"),
        (*python_with("requirements.txt", "-r a.txt\n"), "a.txt", "b.txt"),
        (*python_with("pyproject.toml", POETRY), '"3"', '"4"'),
        (TYPESCRIPT, "package.json", '{"dep', '{"type": "module", "dep'),
        (GO, "go.mod", "require (", "go 1.22\nrequire ("),
        (JAVA, "pom.xml", "<properties>", "<properties><java>21</java>"),
        (GRADLE, "build.gradle", "dependencies {", "apply plugin: 'war'\ndependencies {"),
    ],
)
def test_an_edit_that_is_not_understood_leaves_the_manifest_unindexed(files, path, old, new):
    answer = changes(files, path, old, new)
    assert answer["unindexed_files"] == [path]
    assert answer["risk"] == "UNKNOWN" or answer["problems"]


def test_a_bump_concerns_only_the_code_that_gets_that_version():
    files = {"package.json": json.dumps({"dependencies": {"zod": "3"}})}
    for folder, section in (("own", "dependencies"), ("peer", "peerDependencies")):
        files[f"{folder}/package.json"] = json.dumps({section: {"zod": "3"}})
        files[f"{folder}/a.ts"] = "import { z } from 'zod'\nexport function f() { z() }"
    assert tier(changes(files, "own/package.json", "3", "4")) == {"own/a.ts::f"}
    assert tier(changes(files, "package.json", "3", "4")) == {"peer/a.ts::f"}


def test_an_import_for_its_side_effects_selects_tests():
    test = "import './setup'\ntest('runs', () => {})"
    files = {**TYPESCRIPT, "setup.ts": "import '@acme/ui/register'", "setup.test.ts": test}
    graph, diff = edited(files, "package.json", '"1.0"', '"2.0"')
    assert [test["file_path"] for test in ask(graph, affected_tests, None, diff, 10)["tests"]] == ["setup.test.ts"]


def test_a_long_chain_of_re_exports_loses_no_user():
    files = {f"m{number}.py": f"from m{number + 1} import get" for number in range(100)}
    files |= {"m100.py": "from requests import get", "a.py": "from m0 import get\ndef f(): get()"}
    assert tier(impact(graph_of(files), "package:requests")) == {"a.py::f"}
    circle = {**files, "m100.py": "from m0 import get  # no longer from requests"}
    assert impact(graph_of(circle), "package:requests")["risk"] == "UNKNOWN"


def test_the_daemon_compares_both_sides_of_a_manifest(project):
    app = project({**TYPESCRIPT, **PYTHON, "requirements.txt": "PyYAML==5\n"})
    app.write({"package.json": TYPESCRIPT["package.json"].replace('"1.0"', '"2.0"'), "requirements.txt": ""})
    for scope in ("all", "staged"):
        answer = app.fresh("detect_changes", scope=scope, tests=True, dead_code=True)
        assert (tier(answer), answer["unindexed_files"]) == ({"form.ts::draw", "net.py::lazy"}, [])
        app.git("add", "-A")
    assert "package:@acme/ui  modified" in app.run("changes").stdout
    app.git("rm", "-qf", "pyproject.toml")
    answer = app.fresh("detect_changes")
    assert "net.py::pull" in tier(answer)
    assert answer["unindexed_files"] == ["pyproject.toml"]


@pytest.mark.parametrize("taken", ["prelude::*", "iter::IntoParallelRefIterator", "iter::IntoParallelRefIterator as _"])
def test_the_methods_of_an_imported_trait_are_uses(taken):
    code = f"""
use rayon::{taken};
use anyhow::Result;
fn wide(items: Vec<u8>) {{ items.par_iter(); }}
fn narrow(items: Vec<u8>) -> Result<()> {{ items.iter(); anyhow::Ok(()) }}
"""
    graph = graph_of({"Cargo.toml": '[package]\nname = "a"\nedition = "2021"', "src/lib.rs": code})
    assert tier(impact(graph, "package:rayon")) == {"src/lib.rs::wide"}
    assert tier(impact(graph, "package:anyhow")) == {"src/lib.rs::narrow"}
