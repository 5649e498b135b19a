from tests.cases import split_files
from tests.commands.trial import gaps, needs, ran, selected

PROJECT = split_files(r"""
--- it's here/composer.json
{"require-dev": {"phpunit/phpunit": "*"}, "config": {"bin-dir": "tools"}}
--- it's here/tools/phpunit
#!/bin/sh
exec phpunit --bootstrap src/all.php "$@"
--- it's here/src/all.php
<?php
function sum() {}
function mark($name) { file_put_contents(getenv('RAN'), "$name\n", FILE_APPEND); }
abstract class Shared extends PHPUnit\Framework\TestCase {
    function setUp(): void { $this->addToAssertionCount(1); }
}
--- it's here/tests/Unit/CartTest.php
<?php
namespace Tests\Unit;
class CartTest extends \Shared {
    /** @dataProvider rows */
    function testAdds($row) { sum(); mark("adds$row"); }
    function testAddsNothing() { mark('unrelated'); }
    static function rows() { return [[1], 'named' => [2]]; }
}
--- it's here/tests/Web/CartTest.php
<?php
namespace Tests\Web;
class CartTest extends \Shared {
    function testAdds() { mark('unrelated'); }
    /** @test */
    function it_adds() { sum(); mark('annotated'); }
}
""")
PEST = {"sum.php": "<?php function sum() {}", "tests/CartTest.php": "<?php it('adds', fn () => sum())->with([1]);"}


@needs("phpunit")
def test_data_sets_and_like_named_classes(tmp_path):
    assert ran(tmp_path, PROJECT, "it's here/src/all.php::sum") == ["adds1", "adds2", "annotated"]


def test_pest_is_given_the_file():
    files = PEST | {"composer.json": '{"require-dev": {"pestphp/pest": "*", "phpunit/phpunit": "*"}}'}
    assert selected(files, "sum.php::sum")["commands"] == ["./vendor/bin/pest tests/CartTest.php"]


def test_a_closure_has_no_command_without_pest():
    assert "Pest" in gaps(PEST, "sum.php::sum")["adds"]


def test_the_settings_and_the_bootstrap_file_select_every_test():
    files = PEST | {"phpunit.xml.dist": "<phpunit/>", "tests/Pest.php": "<?php uses(TestCase::class)->in('.');"}
    for target in ("phpunit.xml.dist", "tests/Pest.php"):
        assert [test["name"] for test in selected(files, target)["tests"]] == ["adds"]
