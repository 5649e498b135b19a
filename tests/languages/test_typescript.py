"""What the resolution cases cannot say about TypeScript and JavaScript."""

import re
import shlex

import pytest

from graphd.freshness.scope import in_scope
from graphd.graph.comparison import compare
from graphd.languages import reader_for
from graphd.languages.typescript import manifests
from graphd.queries.changes import affected_tests
from graphd.queries.dead_code import dead_code
from graphd.queries.impact import explain
from graphd.queries.page import Page
from tests.cases import split_files
from tests.graphs import ask, export, facts_of, finished, graph_of, impact, tier

SHOP = """import { tax } from "./tax";
export const LIMIT = 10, { floor } = Math;
export const price = (cents: number) => cents * 2;
export enum Size { Small }
export type Cents = number;
export interface Priced { total(): Cents }
export class Cart {
  items = [];
  total(): Cents;
  total(discount = 0): Cents {
    const round = (cents) => cents;
    return [1].map(function named() { return 1; })[0];
  }
}
export namespace Till { export function größe$() {} }
export default function () {}
"""


def test_ids_and_kinds():
    symbols = export(graph_of({"shop.ts": SHOP}))["symbols"]
    assert {symbol["id"].removeprefix("shop.ts::"): symbol["kind"] for symbol in symbols} == {
        "shop.ts": "file",
        "Cart.items": "field",
        "Size.Small": "field",
        "LIMIT": "variable",
        "floor": "variable",
        "price": "function",
        "Size": "type",
        "Cents": "type",
        "Priced": "interface",
        "Priced.total": "method",
        "Cart": "class",
        "Cart.total": "method",
        "Cart.total.round": "function",
        "Till.größe$": "function",
        "default": "function",
    }


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("cents * 2", "cents * 3", {("price", False)}),
        ("(cents: number)", "(cents: number, rate: number)", {("price", True)}),
        ("(cents) => cents;", "(cents) => -cents;", {("Cart.total.round", False)}),
        ("return 1;", "return 2;", {("Cart.total", False)}),
        ("total(): Cents;", "total(all: true): Cents;", {("Cart.total", True)}),
        ("items = []", "items = [1]", {("Cart.items", False)}),
    ],
)
def test_an_edit_modifies_only_the_symbol_that_holds_it(old, new, changed):
    graph = graph_of({"shop.ts": SHOP.replace(old, new)})
    found = compare(graph, graph_of({"shop.ts": SHOP}).file("shop.ts"), graph.file("shop.ts"))
    assert {(change.symbol.dotted_name, change.signature_changed) for change in found} == changed


def test_which_files_are_read():
    sources = ["a.ts", "a.tsx", "a.mts", "a.cts", "a.d.ts", "a.js", "a.jsx", "a.mjs", "a.cjs"]
    settings = ["package.json", "tsconfig.json", "tsconfig.base.json", "jsconfig.json", "pnpm-workspace.yaml"]
    assert [name for name in sources + settings if reader_for(name).is_manifest] == settings
    assert not any(map(reader_for, ["a.min.js", "data.json", "package-lock.json"]))


@pytest.mark.parametrize("manifest", ["package.json", "tsconfig.json"])
@pytest.mark.parametrize("text", ['{"name": ', "[]", "{" * 100_000, "[" * 100_000], ids=lambda text: text[:9])
def test_a_broken_manifest_is_reported_and_spares_relative_imports(manifest, text):
    graph = graph_of({manifest: text, "a.ts": "export function f() {}", "b.ts": 'import { f } from "./a"; f()'})
    assert [path for path, _ in graph.problems()] == [manifest]
    assert tier(impact(graph, "a.ts::f")) == {"b.ts"}


@pytest.mark.parametrize(
    ("manifest", "text", "cause"),
    [
        ("tsconfig.json", '{\n// one\n"a": 1\n"b": 2}', "line 4"),
        ("package.json", '{"a": 1,\n// one\n"b": 2}', "line 2"),
        ("package.json", "", "line 1"),
        ("pnpm-workspace.yaml", "packages:\n  - a\n b: c\n", "line 3"),
        ("pnpm-workspace.yaml", "\0", "invalid YAML"),
    ],
)
def test_a_broken_manifest_names_the_place(manifest, text, cause):
    assert cause in reader_for(manifest).extract(text.encode()).problem


@pytest.mark.parametrize("text", ["", "// nothing yet\n", '{/* a */ "files": ["a//b",], } // end'])
def test_a_configuration_may_have_comments_and_trailing_commas(text):
    assert not graph_of({"tsconfig.json": text}).problems()


@pytest.mark.parametrize(
    ("text", "globs"),
    [
        ("", []),
        ("{packages: [libs/*, 'it''s']}", ["libs/*", "it's"]),
        ("all: &all\n  - my libs/*\npackages: *all\n", ["my libs/*"]),
        ("packages: [a, [b], {c: d}]", ["a"]),
    ],
)
def test_a_workspace_file_is_read_as_yaml(text, globs):
    assert manifests.read(text, "workspace") == {"workspaces": globs}


def test_manifests_with_odd_values_and_rings_are_harmless():
    files = {
        "package.json": '{"name": 1, "main": {}, "exports": [null, 2], "imports": 3, "dependencies": {"a": 4}}',
        "tsconfig.json": '{"extends": "./tsconfig.a.json", "references": [{"path": "."}], "compilerOptions": []}',
        "tsconfig.a.json": '{"extends": ["./tsconfig.json"], "compilerOptions": {"paths": {"//x": ["a"], "y": 1}}}',
        "a.ts": "export function f() {}",
        "b.ts": 'import { f } from "//x"; import "y"; import "#z"; import "a"; import "../../out"; f()',
    }
    graph = graph_of(files)
    assert not graph.problems()
    assert tier(impact(graph, "a.ts::f")) == {"b.ts"}


DEPTH = 3000


@pytest.mark.parametrize("path", ["deep.ts", "deep.js"])
@pytest.mark.parametrize(
    "expression",
    [
        "(" * DEPTH + "f()" + ")" * DEPTH,
        "f()" + ".then((x) => x)" * DEPTH,
        "f()" + " + 1" * DEPTH,
        "f()" + " || g(a)" * DEPTH,
        "{a:" * DEPTH + "f()" + "}" * DEPTH,
        "() => " * DEPTH + "f()",
        "a ? 1 : " * DEPTH + "f()",
        "{ let " + "[" * DEPTH + "a" + "]" * DEPTH + " = f() }",
    ],
    ids=lambda expression: expression[:9],
)
def test_deep_nesting_loses_no_call(path, expression):
    body = expression if expression.startswith("{ let") else f"{{ g({expression}) }}"
    graph = graph_of({path: f"export function f() {{}}\nexport function go(a, g) {body}\n"})
    assert tier(impact(graph, f"{path}::f")) == {f"{path}::go"}


def test_an_unrelated_edit_is_out_of_scope_and_a_new_default_import_is_not():
    graph = graph_of({"lib/index.ts": "export default function f() {}", "other.ts": "export const x = 1"})
    footprint = finished(graph, explain, ["lib/index.ts::f"], Page()).footprint()

    def matters(path, text):
        [lag] = graph.lags([(path, reader_for(path).names(text.encode()), True)])
        return in_scope(footprint, lag)

    assert not matters("other.ts", 'import x from "./y"; export default x')
    assert matters("other.ts", 'import run from "./lib"')
    assert matters("lib/inner.ts", 'import run from "."')


TITLE = 'adds $5 & "it\'s" (1 + 1)? [ok] a|b \\ *'
SUITE = r"""
import { sum } from "./sum";
describe("sum", () => {
  beforeEach(() => {});
  it('adds $5 & "it\'s" (1 + 1)? [ok] a|b \\ *', () => { sum(); });
  describe.each([1])("of %d", () => {
    test.skip(`holds ${1}`, async function () { sum(); });
  });
  it("is unrelated", () => {});
});
"""


def commands_for(files):
    graph = graph_of({"app/sum.ts": "export function sum() {}", "app/sum.test.ts": SUITE, **files})
    answer = ask(graph, affected_tests, ["app/sum.ts::sum"], None, 2)
    assert {test["run"] for test in answer["tests"]} == {f"sum {TITLE}", "sum of %d holds ${1}"}
    return answer["commands"]


@pytest.mark.parametrize(
    ("package", "start"),
    [
        ('{"devDependencies": {"vitest": "3"}}', "npx vitest run "),
        ('{"devDependencies": {"jest": "29"}}', "npx jest "),
        ('{"scripts": {"test": "c8 mocha"}, "devDependencies": {"jest": "29"}}', "npx mocha "),
        ('{"scripts": {"test": "node --import tsx --test"}}', "node --test "),
        ('{"scripts": {"test": "NODE_OPTIONS=--loader=ts-node/esm node --test"}}', "NODE_OPTIONS=--loader="),
        ('{"scripts": {"test": "bun test"}}', "bun test "),
    ],
)
def test_the_package_names_the_runner(package, start):
    [command] = commands_for({"package.json": package})
    assert command.startswith(start)
    *_, option, path = shlex.split(command)
    assert path.removeprefix("./") == "app/sum.test.ts"
    titles = [f"sum {TITLE}", f"sum > {TITLE}", "sum of 1 holds 1", "sum is unrelated", f"sum {TITLE} twice"]
    assert [bool(re.search(option.partition("=")[2], each)) for each in titles] == [True, True, True, False, False]


def test_the_imported_runner_prevails_even_after_a_comment_that_names_it():
    suite = f'// @vitest-environment jsdom\nimport {{ it }} from "vitest";{SUITE}'
    [command] = commands_for({"package.json": '{"devDependencies": {"jest": "29"}}', "app/sum.test.ts": suite})
    assert command.startswith("npx vitest run ")


def test_a_nested_package_runs_its_own_tests():
    [command] = commands_for({"package.json": "{}", "app/package.json": '{"scripts": {"test": "vitest"}}'})
    assert command.startswith("(cd ./app && npx vitest run ")
    assert command.endswith(" sum.test.ts)")


def test_a_bare_name_is_not_confused_with_a_title():
    graph = graph_of({"sum.ts": "export function sum() {}", "sum.test.ts": SUITE})
    assert [symbol["id"] for symbol in impact(graph, "sum")["symbols"]] == ["sum.ts::sum"]


def test_a_function_in_an_object_reaches_whoever_uses_the_object():
    source = "function f() {}\nconst table = { a() { f(); } };\nexport function run(key) { table[key](); }"
    assert tier(impact(graph_of({"a.js": source}), "a.js::f"), 3) == {"a.js::run"}


LIBRARY = """
--- package.json
{ "name": "kit", "main": "dist/index.js", "bin": { "kit": "./cli.js" } }
--- src/index.ts
export * from "./api";
export const lazy = () => import("./late");
--- src/api.ts
import * as plugins from "./plugins";
class Handle { close() {} private unusedInside() {} toString() {} }
export function open() { Object.values(plugins); return new Handle(); }
function unusedHelper() { unusedHelper(); }
--- src/plugins.ts
export function reachedThroughItsModule() {}
--- src/late.ts
export default function () {}
--- src/orphan.ts
export function unusedExport() {}
function unusedListed() {}
export { unusedListed };
@Controller() class Registered {}
@Component({}) class Panel { calledFromMarkup() {} }
--- site/package.json
{ "private": true, "dependencies": { "vue": "3" } }
--- site/format.ts
export function importedByAComponent() {}
--- site/pages/Home.vue
<script setup>import { importedByAComponent } from "../format"</script>
<template>{{ importedByAComponent() }}</template>
--- src/umd.ts
export const bundled = 1;
--- vite.config.ts
export default {};
--- src/api.test.ts
describe("api", () => { afterAll(() => {}); it("opens", () => {}); });
"""


def test_every_member_of_a_union_has_the_caller():
    source = """
class Cat { speak() {} }
class Dog { speak() {} }
export function greet(pet: Cat | Dog) { pet.speak(); }
greet(new Cat());
"""
    graph = graph_of({"a.ts": source})
    assert tier(impact(graph, "a.ts::Cat.speak")) == tier(impact(graph, "a.ts::Dog.speak")) == {"a.ts::greet"}
    assert "speak" not in {each["name"] for each in ask(graph, dead_code, None, 50, [])["dead_code"]}


def test_dead_code():
    answer = ask(graph_of(split_files(LIBRARY)), dead_code, None, 50, [])
    assert {each["name"] for each in answer["dead_code"]} == {
        "unusedInside",
        "unusedHelper",
        "unusedExport",
        "unusedListed",
    }


def test_only_real_syntax_errors_are_reported():
    assert not facts_of("a.ts", 'const a = await load<typeof import("./b")>("./b")').syntax_errors
    assert facts_of("a.ts", "export function f( {").syntax_errors
