"""Ruby."""

from graphd.facts.language import Language, Layout, Manifests, Syntax, TestRunner
from graphd.languages.ruby import dependencies, project, suite, vocabulary

RUBY: Language = Language(
    name="ruby",
    package=__name__,
    family="ruby",
    syntax=Syntax(
        suffixes=(".rb", ".rake", ".ru", ".gemspec", ".jbuilder", "Rakefile"),
        grammars=("tree-sitter-ruby",),
        encoding=project.encoding,
        implied_names=vocabulary.implied_names,
    ),
    manifests=Manifests(dependencies.manifest_dialect, dependencies.notes),
    layout=Layout(module=project.required, import_names=lambda files, path: [project.stem(path)]),
    tests=TestRunner(
        runs_tests_from=suite.is_test_file,
        is_test_code=suite.is_test_code,
        test_name=suite.test_name,
        commands=suite.commands,
    ),
    dependencies=dependencies.DEPENDENCIES,
    publishing=project.PUBLISHING,
)
