"""An answer names the manifests that it needed and could not follow."""

import pytest

from graphd.languages import reader_for
from tests.graphs import graph_of, impact, publish, tier

SCRIPTS = {"src/a.ts": "export function tick() {}", "src/b.ts": 'import { tick } from "core/main"; tick()'}
SOURCES = {
    "ts": ("src/a.ts::tick", SCRIPTS),
    "py": ("code/a.py::tick", {"code/a.py": "def tick(): ...", "tests/b.py": "from a import tick\ntick()"}),
    "rs": ("src/lib.rs::tick", {"src/lib.rs": "pub fn tick() {}", "tests/b.rs": "fn t() { mill::tick() }"}),
    "go": (
        "a/a.go::Tick",
        {"a/a.go": "package a\nfunc Tick() {}\n", "b/b.go": 'package b\nimport "m/a"\nfunc F() { a.Tick() }\n'},
    ),
    "java": ("A.java::A.tick", {"A.java": "public class A { public void tick() {} }"}),
}


def problems(answer):
    return [problem["file_path"] for problem in answer["problems"]]


@pytest.mark.parametrize(
    ("language", "manifest"),
    [
        *(("ts", name) for name in ("package.json", "tsconfig.json", "jsconfig.json", "deno.json", "deno.jsonc")),
        *(("ts", name) for name in (".babelrc", "babel.config.json", "jest.config.json")),
        *(("py", name) for name in ("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini")),
        ("rs", "Cargo.toml"),
        ("go", "go.mod"),
        ("java", "pom.xml"),
    ],
)
def test_a_manifest_that_does_not_parse_is_named_until_it_goes(language, manifest):
    target, sources = SOURCES[language]
    graph = graph_of({**sources, manifest: "<<<<<<< ours\n{"})
    answer = impact(graph, target)
    assert problems(answer) == [manifest] and answer["risk"] != "NONE"
    assert not problems(impact(publish(graph, {manifest: None}), target))


@pytest.mark.parametrize(
    ("broken", "others"),
    [
        ("pnpm-workspace.yaml", {"core/package.json": '{"name": "core"}'}),
        ("import_map.json", {"deno.json": '{"importMap": "import_map.json"}'}),
        ("tsconfig.base.json", {"tsconfig.json": '{"extends": "./tsconfig.base.json"}'}),
    ],
)
def test_so_is_one_that_another_leads_to(broken, others):
    assert problems(impact(graph_of({**SCRIPTS, **others, broken: "{"}), "src/a.ts::tick")) == [broken]


def test_so_is_a_go_workspace():
    target, sources = SOURCES["go"]
    graph = graph_of({**sources, "a/go.mod": "module m/a", "b/go.mod": "module m/b", "go.work": "use ("})
    assert problems(impact(graph, target)) == ["go.work"]


@pytest.mark.parametrize("base", ["./config/tsconfig.json", "settings/tsconfig.json"])
def test_an_extends_that_leads_nowhere_is_named_until_its_file_comes(base):
    settings = {"tsconfig.json": f'{{"extends": "{base}"}}', "config/package.json": '{"name": "settings"}'}
    graph = graph_of(SCRIPTS | settings)
    answer = impact(graph, "src/a.ts::tick")
    assert problems(answer) == ["tsconfig.json"] and base in answer["problems"][0]["error"]
    assert [site["file_path"] for name in answer["possible"] for site in name["sites"]] == ["src/b.ts"]
    publish(graph, {"config/tsconfig.json": '{"compilerOptions": {"paths": {"core/main": ["../src/a.ts"]}}}'})
    answer = impact(graph, "src/a.ts::tick")
    assert not problems(answer) and tier(answer) == {"src/b.ts"}


@pytest.mark.parametrize("base", ["@tsconfig/node22", "./node_modules/strict/tsconfig.json"])
def test_an_extends_of_a_library_is_no_problem(base):
    assert not problems(impact(graph_of({**SCRIPTS, "tsconfig.json": f'{{"extends": "{base}"}}'}), "src/a.ts::tick"))


def test_an_import_map_that_is_not_there_is_named():
    graph = graph_of({**SCRIPTS, "deno.json": '{"importMap": "./gone.json"}'})
    assert problems(impact(graph, "src/a.ts::tick")) == ["deno.json"]


def test_an_edit_of_a_bundlers_alias_is_followed():
    config = 'export default { resolve: { alias: { "core/main": "/src/%s.ts" } } }'
    graph = graph_of({**SCRIPTS, "src/c.ts": SCRIPTS["src/a.ts"], "vite.config.ts": config % "a"})
    assert tier(impact(graph, "src/a.ts::tick")) == {"src/b.ts"}
    assert not tier(impact(publish(graph, {"vite.config.ts": config % "c"}), "src/a.ts::tick"))
    assert tier(impact(graph, "src/c.ts::tick")) == {"src/b.ts"}
    assert not tier(impact(publish(graph, {"vite.config.ts": None}), "src/c.ts::tick"))


def test_a_workspace_glob_with_too_many_alternatives_is_a_problem():
    text = '{"workspaces": ["' + "{a,b}" * 30 + '"]}'
    assert "more than 1,000 patterns" in reader_for("package.json").extract(text.encode()).problem


@pytest.mark.parametrize(
    "setting",
    ["1", "null", "[[], 1, {find: 1, replacement: 2}]", "{'': '', '*': 1, [a]: b, c() {}}", "a", "{'^(': '$9'}"],
)
def test_odd_aliases_are_harmless(setting):
    config = (
        f"const a = b, b = a; export default {{ alias: {setting}, moduleNameMapper: {setting}, modules: {setting} }}"
    )
    assert not tier(impact(graph_of({**SCRIPTS, "vite.config.js": config}), "src/a.ts::tick"))
