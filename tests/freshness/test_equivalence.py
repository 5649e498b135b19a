"""The promise: whatever was edited and whatever is still pending, a complete answer equals a rebuild's."""

import os
import random
from collections import Counter
from typing import NamedTuple

import pytest

from graphd.daemon.judgement import judge, lags_of
from graphd.facts.diff import ChangedFile
from graphd.freshness import scope
from graphd.freshness.receipts import Receipts
from graphd.freshness.scope import PackedNames
from graphd.graph import memo
from graphd.languages import any_reader_for
from graphd.protocol.registry import QUERIES
from tests.cases import CASES, LANGUAGE_NAMES
from tests.edits import random_edit, without_expectations
from tests.freshness.questions import ARGUMENTS, Question, Subjects, questions_about
from tests.graphs import ask, facts_of, finished, graph_of, publish

ROUNDS = int(os.environ.get("GRAPHD_TEST_ROUNDS", "1"))


@pytest.fixture(autouse=True)
def keep_small_answers_too(monkeypatch):
    monkeypatch.setattr(memo, "MIN_READS_OF_A_KEPT_ANSWER", 8)


def tangled_module(rng):
    """Few names and many ways to bind them, so that most edits matter to something."""
    module = rng.choice(["p.a", "p.b", "q.a", "q", "a", ".a", "._a", ".b", "."])
    name, other = rng.choice("fgKLx"), rng.choice("fgKLx")
    uses = ["f()", "g()", "K().run()", "L().run()", "x.run()", "f().run()", "it.run()", "a.f()", "K()", "x", "0"]
    lines = [
        rng.choice(
            [f"from {module} import {name}", f"from {module} import *", f"from {module} import {name} as {other}"]
        )
        for _ in range(rng.randrange(2))
    ]
    lines += rng.sample(["from p import a", "import a", "__all__ = ['f', 'K']", f"x = {rng.choice(uses)}", "", ""], 2)
    for function in rng.sample("fg", rng.randrange(3)):
        lines += rng.choice([[], [], [], ["@app.get"], ["@g"]])
        lines.append(f"def {function}(it){rng.choice(['', '', ' -> K', ' -> L'])}:\n    return {rng.choice(uses)}")
    for own in rng.sample("KL", rng.randrange(3)):
        method = rng.choice(["run", "run", "__init__", "test_it"])
        bases = rng.choice(["", "K", "L", "K, L", "lib.B"])
        body = rng.choice([*uses, "self.run()", "super().run()"])
        lines.append(f"class {own}({bases}):\n    def {method}(self):\n        return {body}")
    return "\n".join(lines) + "\n"


def tangled_edit(rng, files, original):
    paths = [
        "a.py",
        "q.py",
        "p/__init__.py",
        "p/a.py",
        "p/b.py",
        "p/_a.py",
        "p/a/__init__.py",
        "q/a.py",
        "q/test_b.py",
        "src/a.py",
    ]
    if files and rng.random() < 0.3:  # moves lines, and leaves the declarations as they are
        path = rng.choice(sorted(files))
        lines = files[path].split("\n")
        at = rng.randrange(len(lines))
        indent = lines[at].removesuffix(lines[at].lstrip())
        lines.insert(at, indent + rng.choice(["", "f()", "K().run()", "("]))
        return {path: "\n".join(lines)}
    if rng.random() < 0.15:
        mention = rng.choice(["call: p.a.f", "{{ it.run }}", "about K and x", "a.g()\\nL", "nothing", "q/a.py"])
        path = rng.choice(["jobs.yaml", "p/page.html", "notes.md", "p/b.py"])
        return {path: rng.choice([None, f"'{mention}'\n", f"x = '{mention}'\n", mention])}
    if rng.random() < 0.05:
        settings = ['[tool.pyright]\nextraPaths = ["p"]\n', "[build-system]\n", '[project.scripts]\nx = "p.a:f"\n']
        return {"pyproject.toml": rng.choice([None, "[", *settings])}
    return {rng.choice(paths): rng.choice([None, "", *[tangled_module(rng)] * 4])}


def diff_of(before, disk):
    paths = [path for path in sorted({*before, *disk}) if before.get(path) != disk.get(path)]
    return [
        ChangedFile(
            path,
            "added" if path not in before else "modified" if path in disk else "deleted",
            before=facts_of(path, before[path]) if path in before else None,
            on_disk=True,
        )
        for path in filter(any_reader_for, paths)
    ]


def receipts_for(paths, disk, are_filed):
    receipts = Receipts()
    for path in paths:
        receipt = receipts.queue(path, 1, exists=path in disk)
        receipt.names = PackedNames(any_reader_for(path).names(disk.get(path, "").encode()))
        if are_filed:
            receipts.file(receipt)
    return receipts


class Outcome(NamedTuple):
    """An answer that was called complete."""

    question: Question
    is_right: bool
    despite_lag: bool
    published: dict
    disk: dict


def play(rng, original, edit, steps):
    """Edit, publish some of the edits, and ask. Yields an outcome for each complete answer."""
    disk, published = dict(original), dict(original)
    live, history, asked = graph_of(original), [original], []
    for _ in range(steps):
        for _ in range(rng.randint(1, 2)):
            disk = {path: text for path, text in {**disk, **edit(rng, disk, original)}.items() if text is not None}
        lagging = [path for path in sorted({*disk, *published}) if disk.get(path) != published.get(path)]
        lagging = [path for path in lagging if any_reader_for(path)]
        for path in rng.sample(lagging, max(0, len(lagging) - rng.randrange(3))):
            lagging.remove(path)
            published[path] = disk.get(path)
            publish(live, {path: disk.get(path)})
        loose, filed = receipts_for(lagging, disk, are_filed=False), receipts_for(lagging, disk, are_filed=True)
        history.append(disk)
        # Asking again shows whether what was remembered has outlived an edit. A diff is good for one step only.
        repeatable = [question for question in asked if question.diff is None]
        again = rng.sample(repeatable, min(len(repeatable), 3))
        subjects = Subjects(rng, rng.choice([disk, published]), diff_of(rng.choice(history), disk))
        asked = list(questions_about(subjects))
        for question in [*again, *asked]:
            told = loose.lagging(1) if question.reads_lags else None
            run = finished(live, question.ask, lags_of(live, told or ()))
            judgements = [judge(run, receipts, 1, told) for receipts in (loose, filed)]
            assert all(bool(judgement.blocking) == bool(judgement.needed) for judgement in judgements)
            if not all(judgement.blocking for judgement in judgements):
                is_right = run.result == ask(graph_of(disk), question.ask)
                yield Outcome(question, is_right, bool(lagging), published, disk)
            run.close()


def tangled_games(count):
    for seed in range(count):
        yield from play(random.Random(seed), {}, tangled_edit, 40)


def check(outcomes, least_despite_lag):
    """Every method must have been compared, and with files pending too unless it waits for them all."""
    compared, despite_lag = set(), Counter()
    for outcome in outcomes:
        assert outcome.is_right, outcome
        compared.add(outcome.question.method)
        despite_lag[outcome.question.method] += outcome.despite_lag
    assert compared == ARGUMENTS.keys()
    assert despite_lag.total() >= least_despite_lag
    assert all(despite_lag[method] for method in compared if not QUERIES[method].reads_everything), despite_lag


def test_every_declared_query_is_asked():
    assert ARGUMENTS.keys() == QUERIES.keys(), "give each query its line in tests/freshness/questions.py"


def test_complete_answers_equal_a_rebuild_in_tangled_code():
    check(tangled_games(10 * ROUNDS), 80)


def package_edit(rng, files, original):
    """Manifests that come, go and change versions, and code that takes a package directly or from other code."""
    name, version = rng.choice(["lib", "Ext"]), rng.randrange(3)
    if rng.random() < 0.35:
        manifests = {
            "pyproject.toml": f'[project]\ndependencies = ["{name}=={version}"]\n',
            "requirements.txt": f"{name}=={version}\n",
            "p/requirements-dev.txt": f"lib=={version}\next\n",
        }
        path = rng.choice(sorted(manifests))
        return {path: rng.choice([None, "[", *[manifests[path]] * 5])}
    module = rng.choice(["lib", "lib.sub", "ext", "a", "p.b"])
    taken = rng.choice([f"from {module} import f", f"from {module} import *", f"import {module} as f", ""])
    code = f"{taken}\ndef {rng.choice(['g', 'test_it'])}():\n    return {rng.choice(['f()', 'f.f()', 'g()'])}\n"
    return {rng.choice(["a.py", "p/b.py", "p/test_c.py", "ext.py"]): rng.choice([None, code, code, code])}


def gradle_edit(rng, files, original):
    group = rng.choice(["lib", "ext"])
    if rng.random() < 0.3:
        return {"build.gradle.kts": rng.choice([None, f'implementation("{group}:{group}:{rng.randrange(3)}")\n'])}
    taken = rng.choice([f"import {group}.f", f"import {group}.*", f"package {group}\nfun Int.f() = 1", ""])
    code = f"{taken}\nfun g() = {rng.choice(['f()', '1.f()', 'g()'])}\n"
    return {rng.choice(["A.kt", "p/B.kt", "p/C.kt"]): rng.choice([None, code, code, code])}


@pytest.mark.parametrize("edit", [package_edit, gradle_edit])
def test_complete_answers_about_packages_equal_a_rebuild(monkeypatch, edit):
    monkeypatch.setattr(Subjects, "ids", lambda self, most=1: [self.rng.choice(["package:lib", "package:ext"])])
    games = (play(random.Random(seed), {}, edit, 30) for seed in range(6 * ROUNDS))
    outcomes = [outcome for game in games for outcome in game]
    assert [outcome for outcome in outcomes if not outcome.is_right] == []
    assert any(outcome.despite_lag and outcome.question.method == "explain_change_impact" for outcome in outcomes)


def site_edit(rng, files, original):
    """Routes, prefixes, names and templates that come and go, with tests and pages that ask for them."""
    word, other, view = rng.choice("ab"), rng.choice("ab"), rng.choice("fg")
    patterns = f"from django.urls import include, path\nimport views\nurlpatterns = [path({word!r}"
    rendering = "from django.shortcuts import render\n" + f"def {view}(request): render(request, '{word}.html')\n"
    versions = {
        "settings.py": ["ROOT_URLCONF = 'urls'", "ROOT_URLCONF = 'inner'", f"P = '/{word}'"],
        "urls.py": [f"{patterns}, views.{view}, name={other!r})]", f"{patterns} + '/', include('inner'))]"],
        "inner.py": [f"{patterns}, views.{view}, name={other!r})]", f"{patterns} + '/<n>', views.{view})]"],
        "views.py": [rendering, f"{rendering}def f(request): ...", f"class {view}:\n    def get(self, request): ..."],
        "api.py": [f"import fastapi, settings\nx = fastapi.FastAPI()\n@x.get(settings.P + '/{word}')\ndef h(): ..."],
        "test_a.py": [f"def test_it(client): client.get({url!r})" for url in (f"/{word}", f"/{word}/{other}")],
        "test_b.py": [f"from django.urls import reverse\ndef test_it(client): client.get(reverse({word!r}))"],
        f"{rng.choice(['', 'x/'])}templates/{word}.html": [f"{{% {tag} '{other}{end}' %}}" for tag, end in TAGS],
    }
    path = rng.choice(sorted(versions))
    return {path: rng.choice([None, *versions[path] * 4])}


TAGS = [("include", ".html"), ("url", ""), ("load", "")]


def test_complete_answers_equal_a_rebuild_as_routes_and_templates_are_edited():
    games = (play(random.Random(seed), {}, site_edit, 40) for seed in range(8 * ROUNDS))
    check((outcome for game in games for outcome in game), 40)


def web_edit(rng, files, original):
    """Routes from code and from files' paths, their clients, and Angular's templates."""
    word, other = rng.choice("ab"), rng.choice("ab")
    angular = "import {Component} from '@angular/core'\n@Component({selector: 'x-%s', templateUrl: '%s.html'})"
    nest = "import {Controller, Get} from '@nestjs/common'\n@Controller('%s') export class N { @Get() f() {} }"
    versions = {
        "package.json": ['{"dependencies": {"next": "1"}}', '{"dependencies": {"next": "2"}}', "{}"],
        f"{rng.choice(['', 'src/'])}app/{rng.choice([word, '[x]'])}/route.ts": [
            "export function GET() {}",
            "function GET() {}",
        ],
        "server.js": [f"const app = require('express')()\napp.use('/{word}', require('./router'))"],
        "router.js": [f"const r = require('express').Router()\nfunction f() {{}}\nr.get('/', f)\n{e}" for e in EXPORTS],
        "nest.ts": [nest % word],
        "main.ts": [f"import '@nestjs/core'\napp.setGlobalPrefix('{word}')"],
        "api.ts": [f"export const g = (path) => fetch('{base}' + path)" for base in ("", f"/{word}")],
        "x.test.ts": [f"import {{g}} from './api'\ntest('t', () => {name}('/{word}'))" for name in ("g", "fetch")],
        f"{word}.ts": [f"{angular % (word, other)} export class K {{ {name}() {{}} }}" for name in "fg"],
        f"{word}.html": [f"<x-{other} (click)='f()' />", "{{ g() }}"],
    }
    path = rng.choice(sorted(versions))
    return {path: rng.choice([None, *versions[path] * 4])}


EXPORTS = ["module.exports = r", "module.exports = r", ""]


def test_complete_answers_equal_a_rebuild_as_javascript_routes_are_edited():
    games = (play(random.Random(seed), {}, web_edit, 40) for seed in range(2 * ROUNDS))
    check((outcome for game in games for outcome in game), 10)


def data_edit(rng, files, original):
    """Data files and set-up that come and go, with code that names, lists or imports them."""
    folder, name = rng.choice(["data", "p/data", "p"]), rng.choice(["a.json", "b.sql"])
    reads = [
        f"open('{folder}/{name}')",
        f"g / '{name}'",
        f"Path(__file__).parent.glob('*{name[1:]}')",
        "listdir('data')",
    ]
    versions = {
        f"{folder}/{name}": ["1", "2"],
        rng.choice(["load.py", "p/test_a.py"]): [f"def test_it(g): return {read}" for read in reads],
        "p/x.test.js": [f"import d from '../{folder}/{name}'\ntest('t', () => d)", "jest.mock('./m')\ntest('t', f)"],
        "p/__snapshots__/x.test.js.snap": ["exports[`t 1`] = `1`"],
        rng.choice(["p/m.js", "p/__mocks__/m.js"]): ["exports.f = () => 1", "export { g as f } from './m'"],
        rng.choice([".mocharc.yml", "jest.config.js"]): ["require: p/m.js", "x = {setupFiles: ['./p/m']}", ""],
        "conftest.py": ["pytest_plugins = ['load']", "def pytest_configure(): ..."],
    }
    path = rng.choice(sorted(versions))
    return {path: rng.choice([None, *versions[path] * 2])}


def test_complete_answers_equal_a_rebuild_as_data_files_and_set_up_are_edited():
    games = (play(random.Random(seed), {}, data_edit, 30) for seed in range(3 * ROUNDS))
    check((outcome for game in games for outcome in game), 20)


@pytest.mark.parametrize("language", LANGUAGE_NAMES)
def test_complete_answers_equal_a_rebuild_as_the_cases_are_edited(language):
    rng = random.Random(language)
    cases = [without_expectations(case.files) for case in CASES if case.language == language]
    games = (play(rng, files, random_edit, 8) for files in rng.choices(cases, k=30 * ROUNDS))
    check((outcome for game in games for outcome in game), 15)


@pytest.mark.parametrize("clause", ["was_read", "alters_layout", "holds_a_name"])
def test_each_clause_of_the_scope_rule_is_needed(clause, monkeypatch):
    monkeypatch.setattr(scope, clause, lambda footprint, lag: False)
    assert not all(outcome.is_right for outcome in tangled_games(200))
