"""PHP."""

from graphd.facts.definitions import ABSTRACT
from graphd.facts.language import Language, Layout, Manifests, Syntax, TestRunner
from graphd.languages.php import composer, layout, suite, vocabulary
from graphd.languages.php.dependencies import DEPENDENCIES
from graphd.languages.php.publishing import PUBLISHING

PHP = Language(
    name="php",
    package=__name__,
    family="php",
    syntax=Syntax(
        suffixes=(".php",),
        grammars=("tree-sitter-php",),
        # A Blade template has a syntax of its own, so the names in it stay mentions.
        dialect=lambda file_name: None if file_name.endswith(".blade.php") else "",
        implied_names=vocabulary.implied_names,
    ),
    manifests=Manifests(composer.DIALECTS.get, composer.read),
    layout=Layout(
        module=layout.module,
        providers=layout.providers,
        submodule=layout.submodule,
        import_names=lambda files, path: [layout.stem(path)],
    ),
    tests=TestRunner(
        runs_tests_from=suite.runs_tests_from,
        is_test_code=suite.is_test_code,
        test_name=suite.test_name,
        commands=suite.commands,
        collects=lambda test_class, has_foreign_base: not test_class.flags & ABSTRACT,
    ),
    dependencies=DEPENDENCIES,
    publishing=PUBLISHING,
)
