import pytest

from graphd.languages.php import composer
from graphd.queries.changes import detect
from graphd.queries.dead_code import dead_code
from graphd.queries.page import Page
from tests.break_cases import break_case
from tests.cases import Case, split_files
from tests.graphs import ask, graph_of, impact, tier

APPLICATION = split_files(r"""
--- composer.json
{"type": "project", "require": {"laravel/framework": "*", "league/commonmark": "*"},
 "autoload": {"psr-4": {"App\\": "app"}}}
--- public/index.php
<?php
echo new App\Page, new App\Visitor;
--- app/Page.php
<?php
namespace App;
use League\CommonMark\CommonMarkConverter;
class Page {
    function __toString() { return new CommonMarkConverter; }
    function getTitle() {}
    function unused() {}
}
class Visitor {
    function __invoke($kind) { $this->{"visit$kind"}(); }
    function visitLeaf() {}
}
class Unused {}
class PageFactory extends \Illuminate\Factory {}
--- app/Policies/PagePolicy.php
<?php
namespace App\Policies;
class PagePolicy { function update() {} }
--- templates/page.twig
{{ page.title }}
""")


def dead_in(files):
    return {symbol["id"].partition("::")[2] for symbol in ask(graph_of(files), dead_code, None, 100, ())["dead_code"]}


def test_only_what_nothing_may_run_is_dead():
    assert dead_in(APPLICATION) == {"Page.unused", "Unused"}


@pytest.mark.parametrize(
    "target",
    [
        "public/index.php",
        "app/Page.php::Page.__toString",
        "app/Page.php::Visitor.visitLeaf",
        "app/Page.php::PageFactory",
        "app/Policies/PagePolicy.php::PagePolicy.update",
    ],
)
def test_what_the_runtime_or_a_framework_runs_is_a_risk(target):
    assert impact(graph_of(APPLICATION), target)["risk"] not in ("NONE", "UNKNOWN")


def test_a_librarys_public_members_are_published():
    files = {
        "composer.json": '{"name": "a/b", "autoload": {"psr-4": {"": "src"}}}',
        "src/A.php": "<?php class A { function open() {} private function shut() {} }\n/** @internal */ class B {}",
    }
    assert dead_in(files) == {"A.shut", "B"}


def test_a_package_is_used_through_its_namespace():
    assert list(tier(impact(graph_of(APPLICATION), "package:league/commonmark"))) == ["app/Page.php::Page.__toString"]


def test_a_deleted_function_keeps_its_dependents():
    files = {
        "a.php": "<?php namespace A;\n«function gone() {}→»",
        "b.php": "<?php namespace A; function go() { gone(); }",
    }
    case = break_case(Case("php", "", files))
    assert list(tier(ask(graph_of(case.after.files), detect, case.diff(), Page(limit=10)))) == ["b.php::go"]


@pytest.mark.parametrize(("text", "cause"), [("[]", "not a JSON object"), ('{"autoload": "src"}', "`autoload`")])
def test_a_bad_manifest_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        composer.read(text, "composer")
