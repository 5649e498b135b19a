"""C#."""

from graphd.facts.definitions import ABSTRACT
from graphd.facts.language import External, Language, Layout, Manifests, Syntax, TestRunner
from graphd.languages.csharp import projects, suite
from graphd.languages.csharp.dependencies import DEPENDENCIES
from graphd.languages.csharp.names import TARGET_TYPED, implied_names
from graphd.languages.csharp.publishing import PUBLISHING

CSHARP = Language(
    name="csharp",
    package=__name__,
    family="dotnet",
    syntax=Syntax(suffixes=(".cs",), grammars=("tree-sitter-c-sharp",), implied_names=implied_names),
    manifests=Manifests(projects.dialect, projects.read),
    layout=Layout(
        # A namespace is no module: any file may add to it. Types are found by their names, in `scopes`.
        module=lambda files, importer, specifier: External(specifier),
        import_names=lambda files, path: [TARGET_TYPED],
        is_imported_unnamed=lambda files, symbol: symbol.kind == "class",
    ),
    tests=TestRunner(
        runs_tests_from=lambda path: True,
        is_test_code=suite.is_test_code,
        test_name=suite.test_name,
        commands=suite.commands,
        collects=lambda test_class, has_foreign_base: not test_class.flags & ABSTRACT,
    ),
    dependencies=DEPENDENCIES,
    publishing=PUBLISHING,
)
