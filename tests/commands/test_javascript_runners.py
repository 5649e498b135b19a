import json
import os
import shutil
from pathlib import Path

import pytest

from tests.commands.trial import gaps, needs, ran, selected

NODE_MODULES = Path(os.environ.get("GRAPHD_TEST_NODE_MODULES") or Path(__file__).with_name("node_modules"))
TITLE = json.dumps('adds $5 & "it\'s" (1 + 1)? [ok] a|b \\ `x`')
ESM = """
import { appendFileSync } from "node:fs";
export function sum() {}
export function mark(name) { appendFileSync(process.env.RAN, name + "\\n"); }
"""
COMMONJS = """
const { appendFileSync } = require("fs");
exports.sum = function () {};
exports.mark = function (name) { appendFileSync(process.env.RAN, name + "\\n"); };
"""
NAMED = ["nested", "odd"]


def suite(header="", test="it", describe="describe"):
    """Its unrelated tests have titles that a careless filter would take too."""
    return f"""{header}
{describe}("sums", () => {{
  {test}({TITLE}, () => {{ sum(); mark("odd"); }});
  {describe}("of two", () => {{
    {test}("are whole", () => {{ sum(); mark("nested"); }});
    {test}("are whole numbers", () => {{ mark("unrelated"); }});
  }});
}});
"""


def imports(*lines, path="./sum.js"):
    return "\n".join([*lines, f'import {{ sum, mark }} from "{path}";'])


def requires(path="./sum.js"):
    return f'const {{ sum, mark }} = require("{path}");'


def package(test=None, needs=(), **more):
    scripts = more.pop("scripts", {}) | ({"test": test} if test else {})
    return json.dumps({"scripts": scripts, "devDependencies": dict.fromkeys(needs, "*"), **more})


@pytest.fixture
def run(tmp_path):
    def run(program, files, target="sum"):
        if not (NODE_MODULES / ".bin" / program).exists() or not shutil.which("npx"):
            pytest.skip(f"{program} is not installed in {NODE_MODULES}; see .ci/run")
        (tmp_path / "node_modules").symlink_to(NODE_MODULES)
        return ran(tmp_path, files, target, npm_config_offline="true", npm_config_update_notifier="false")

    return run


@pytest.mark.parametrize("script", ["node --experimental-vm-modules node_modules/jest/bin/jest.js --coverage", None])
def test_jest_with_modules(run, script):
    files = {"package.json": package(script, ["jest"], type="module"), "[id]/sum.js": ESM}
    assert run("jest", files | {"[id]/sum.test.js": suite(imports())}) == NAMED


def test_jest_takes_the_settings_of_the_script_that_is_for_the_file(run):
    scripts = {"test:watch": "jest --watch", "test:e2e": "cross-env STAGE='a b' jest --config ./test/jest-e2e.json"}
    files = {
        "package.json": package("tsc && jest", ["jest"], scripts=scripts, jest={"rootDir": "src"}),
        "src/sum.js": COMMONJS,
        "src/sum.spec.js": requires() + 'it("is a unit", () => { sum(); mark("unit"); });',
        "test/jest-e2e.json": '{"testRegex": ".e2e-spec.js$"}',
        "test/app.e2e-spec.js": suite(requires("../src/sum.js") + 'expect(process.env.STAGE).toBe("a b");'),
    }
    assert run("jest", files) == [*NAMED, "unit"]


def test_jest_projects_run_from_the_top_of_the_workspace(run):
    project = {"rootDir": "packages/a", "globals": {"STAGE": 1}}
    files = {
        "package.json": package("jest", ["jest"], workspaces=["packages/*"], jest={"projects": [project]}),
        "packages/a/package.json": package(None, ["jest"], name="a"),
        "packages/a/sum.js": COMMONJS,
        "packages/a/sum.test.js": suite(requires() + "STAGE;"),
    }
    assert run("jest", files) == NAMED


def test_vitest_in_a_member_of_a_workspace(run):
    files = {
        "package.json": package("turbo test", ["vitest"], workspaces=["apps/*"]),
        "apps/my app/package.json": package("npm run unit", name="app", scripts={"unit": "vitest --globals --ui"}),
        "apps/my app/(shop)/sum.js": ESM,
        "apps/my app/(shop)/sum.test.js": suite(imports()),
    }
    assert run("vitest", files) == NAMED


@pytest.mark.parametrize(
    ("program", "config", "code", "header"),
    [
        ("vitest", ("vitest.config.mjs", "export default { test: { globals: true } };"), ESM, imports()),
        ("jest", ("jest.config.js", "module.exports = { globals: { STAGE: 1 } };"), COMMONJS, requires() + "STAGE;"),
    ],
    ids=["vitest", "jest"],
)
def test_settings_in_a_folder_that_is_no_package(run, program, config, code, header):
    files = {"package.json": package(None, ["jest", "vitest"]), f"libs/a/{config[0]}": config[1]}
    assert run(program, files | {"libs/a/sum.js": code, "libs/a/sum.test.js": suite(header)}) == NAMED


def test_mocha_keeps_the_options_that_load_things_and_drops_the_files(run):
    files = {
        "package.json": package("c8 mocha -R dot -r ./boot.js --ui tdd --recursive 'test/**/*.js'", ["mocha"]),
        "boot.js": "globalThis.STAGE = 1;",
        "sum.js": COMMONJS,
        "test/sum.js": suite(requires("../sum.js") + "STAGE;", "test", "suite"),
        "test/other.js": "throw new Error('it was loaded');",
    }
    assert run("mocha", files) == NAMED


def test_jasmine(run):
    files = {"package.json": package("jasmine", ["jasmine"]), "sum.js": COMMONJS}
    assert run("jasmine", files | {"spec/[id]/sum.spec.js": suite(requires("../../sum.js"))}) == NAMED


def test_ava(run):
    tests = f"""{imports('import test from "ava";', path="../../sum.js")}
test({TITLE}, (t) => {{ sum(); mark("odd"); t.pass(); }});
test.serial("!are whole", (t) => {{ sum(); mark("nested"); t.pass(); }});
test("!are whole numbers", (t) => {{ mark("unrelated"); t.pass(); }});
"""
    files = {"package.json": package("xo && ava", ["ava"], type="module"), "sum.js": ESM, "test/[id]/sum.js": tests}
    assert run("ava", files, "sum.js::sum") == NAMED


def test_playwright_owns_the_files_in_its_directory(run):
    tests = suite(imports('import { test } from "./fixtures.js";'), "test", "test.describe")
    files = {
        "package.json": package("vitest", ["vitest", "@playwright/test"], type="module"),
        "playwright.config.js": 'export default { testDir: "./flows" };',
        "flows/(a)/fixtures.js": 'export { test } from "@playwright/test";',
        "flows/(a)/sum.js": ESM,
        "flows/(a)/sum.spec.js": tests.replace('"are whole",', '"are whole", { tag: "@slow" },'),
    }
    assert run("playwright", files) == NAMED


@needs("node")
def test_nodes_own_runner(tmp_path):
    files = {
        "package.json": package("node --import ./boot.js --test --watch test/", type="module"),
        "boot.js": "globalThis.STAGE = 1;",
        "sum.js": ESM,
        "sum.test.js": suite(imports('import { describe, it } from "node:test";') + "STAGE;"),
    }
    assert ran(tmp_path, files, "sum") == NAMED


@needs("bun")
def test_bun(tmp_path):
    files = {"sum.js": ESM, "sum.test.js": suite(imports('import { describe, it } from "bun:test";'))}
    assert ran(tmp_path, files | {"more/sum.test.js": "throw new Error('it was loaded');"}, "sum") == NAMED


@needs("deno")
def test_deno_gets_the_permissions_of_its_task(tmp_path):
    tests = f"""{imports()}
Deno.test({TITLE}, () => {{ sum(); mark("odd"); }});
Deno.test("are/whole", () => {{ sum(); mark("nested"); }});
Deno.test("are/whole numbers", () => {{ mark("unrelated"); }});
"""
    config = '{"tasks": {"test": "deno test --allow-env=RAN --allow-write --watch"}}'
    files = {"api/deno.json": config, "api/sum.js": ESM, "api/sum_test.js": tests}
    assert ran(tmp_path, files, "sum", DENO_NO_UPDATE_CHECK="1") == NAMED


def command_for(manifest, path="src/sum.spec.ts", **others):
    tests = suite(imports(path="../" * path.count("/") + "src/sum.js"))
    files = {"package.json": manifest, "src/sum.js": ESM, path: tests}
    [command] = selected(files | others, "src/sum.js::sum")["commands"]
    return command


def test_angular_runs_the_files_in_their_project():
    projects = '{"projects": {"shop": {"root": ""}, "kit": {"root": "projects/kit"}}}'
    manifest = package("ng test", ["@angular/cli", "karma", "karma-chrome-launcher"])
    assert command_for(manifest, "projects/kit/sum.spec.ts", **{"angular.json": projects}) == (
        "npx ng test --watch=false --project=kit --browsers=ChromeHeadless --include=projects/kit/sum.spec.ts"
    )


@pytest.mark.parametrize(
    ("manifest", "start"),
    [
        (package("karma start tools/karma.conf.js", ["karma"]), "npx karma start tools/karma.conf.js --single-run"),
        (
            package("react-scripts test --env jsdom"),
            "npx react-scripts test --watchAll=false --runTestsByPath --env=jsdom ",
        ),
        (package("jest", ["jest"], packageManager="yarn@4.5.0"), "yarn run jest "),
        (package("jest", ["jest"], packageManager="pnpm@9.0.0"), "npx jest "),
        (package("dotenv -e .env.test -- vitest"), "npx dotenv -e .env.test -- vitest run "),
        (package("tsx --test src/*.spec.ts"), "npx tsx --test "),
        (package('NODE_OPTIONS="$NODE_OPTIONS --expose-gc" KEY=$SECRET jest'), "NODE_OPTIONS=--expose-gc npx jest "),
        (package(None, ["jest", "babel-jest"], type="module"), "npx jest "),
        (package("bun run --filter web test", ["vitest"]), "npx vitest run "),
        (package("cd docs && jest --config docs.js", ["vitest"]), "npx vitest run "),
        (package(None, ["jest"], scripts={"test:e2e": "jest -c e2e.json"}), "npx jest --runTestsByPath '--test"),
        (package("jest 'not closed", ["mocha"]), "npx mocha "),
    ],
)
def test_what_a_script_or_a_dependency_implies(manifest, start):
    assert command_for(manifest).startswith(start)


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        (package("web-test-runner"), "`web-test-runner`"),
        (package(None, ["tsx"]), "imports none"),
        (package("c8 tap", ["mocha"]), "`c8 tap`"),
    ],
)
def test_an_unknown_runner_is_not_guessed(manifest, said):
    files = {"package.json": manifest, "sum.js": ESM, "sum.test.js": suite(imports())}
    reasons = gaps(files, "sum")
    assert selected(files, "sum")["commands"] == []
    assert len(reasons) == 2 and all(said in reason for reason in reasons.values())
