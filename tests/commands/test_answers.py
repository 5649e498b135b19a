"""Commands as a client gets them: fresh, and honest about the tests that they leave out."""

import random

import pytest

from graphd.freshness import scope
from graphd.languages import any_reader_for
from graphd.queries.changes import affected_tests
from tests.commands import test_cargo, test_go_test
from tests.commands import test_javascript_runners as javascript
from tests.commands import test_maven_and_gradle as java
from tests.commands import test_python_runners as python
from tests.graphs import ask, finished, graph_of, publish

JAVASCRIPT = {"sum.js": javascript.ESM, "a/sum.test.js": javascript.suite(javascript.imports(path="../sum.js"))}


def test_every_form_says_which_tests_have_no_command(project):
    made = project(JAVASCRIPT | {"package.json": javascript.package("tap")})
    answer = made.fresh("affected_tests", ids=["sum"])
    assert [gap["id"] for gap in answer["without_command"]] == [test["id"] for test in answer["tests"]]
    sentence = "and 1 other test: the runner is unknown: the script `test` of package.json is `tap`"
    assert sentence in made.run("tests", "sum").stdout
    done = made.run("tests", "sum", "--command")
    assert (done.returncode, done.stdout) == (1, "") and sentence in done.stderr
    for form in ("toon", "gcx"):
        assert "`tap`" in made.run("tests", "sum", "--format", form).stdout
    made.write({"sum.js": javascript.ESM.replace("sum() {}", "sum() { return 1; }")})
    assert made.fresh("detect_changes", tests=True)["without_command"] == answer["without_command"]


def test_a_lock_file_of_any_size_counts_from_when_it_is_there(project):
    files = {"shop.py": python.SHOP, "test_shop.py": python.FUNCTIONS, "graphd.toml": "max_file_bytes = 1000"}
    made = project(files)
    for text, start in ("price\n" * 1000, "poetry run python "), (None, "python "):
        made.write({"poetry.lock": text})
        assert made.fresh("affected_tests", ids=["price"])["commands"][0].startswith(start)
        assert [name["file_count"] for name in made.impact("price")["mentions"]] == [1]  # the test's string


CARGO, LIBRARY = (test_cargo.WORKSPACE[f"my kit/{path}"] for path in ("Cargo.toml", "src/lib.rs"))
EDITS = {
    "price": (
        python.django_site() | {"shop/test_plain.py": python.FUNCTIONS},
        {
            "uv.lock": [""],
            "manage.py": [python.MANAGE, "print()"],
            "conftest.py": ["", "import django\ndjango.setup()"],
            "pytest.ini": ["", "[pytest]\nDJANGO_SETTINGS_MODULE = settings"],
            "pyproject.toml": [python.PROJECT, 'project.dependencies = ["pytest-django"]', "[broken"],
        },
    ),
    "sum.js::sum": (
        JAVASCRIPT,
        {
            "package.json": [javascript.package("mocha"), javascript.package(None, ["jest"], type="module")],
            "a/package.json": ["{}", javascript.package("vitest --globals")],
            "a/jest.config.js": [""],
            "playwright.config.js": ["export default { testDir: 'a' }", "export default { testDir: 'b' }"],
        },
    ),
    test_cargo.SUM: (
        test_cargo.WORKSPACE,
        {
            "my kit/Cargo.toml": [CARGO, CARGO.replace('["std"]', '["json"]')],
            "my kit/src/lib.rs": [LIBRARY, LIBRARY.replace('"json"', '"full"'), LIBRARY.replace("#[ignore", "#[doc")],
        },
    ),
    "sum.go::Sum": (test_go_test.PROJECT, {"go.work": ["use .", 'use (\n.\n"./it\'s here"\n)']}),
    "Sum.add": (
        java.integration_project(),
        {"pom.xml": [java.pom("top"), java.pom("top", java.FAILSAFE.format(java.GOAL))], "mvnw": [""]},
    ),
}


@pytest.mark.parametrize("target", EDITS)
def test_complete_commands_equal_a_rebuilds(target):
    rng, (files, versions) = random.Random(0), EDITS[target]
    query, live, seen = (affected_tests, [target], None, 50), graph_of(files), set()
    for _ in range(40):
        path = rng.choice(list(versions))
        text = rng.choice([None, *versions[path]])
        files = {**files, path: text}
        [lag] = live.lags([(path, any_reader_for(path).names((text or "").encode()), text is not None)])
        early = finished(live, *query)
        is_complete = not scope.in_scope(early.footprint(), lag)
        expected = ask(graph_of({path: text for path, text in files.items() if text is not None}), *query)
        assert ask(publish(live, {path: text}), *query) == expected, files
        assert not is_complete or early.result == expected, files
        seen.add(tuple(expected["commands"]))
    assert len(seen) > 1
