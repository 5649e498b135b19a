"""Rust."""

from graphd.facts.language import (
    External,
    Files,
    Language,
    Layout,
    Manifests,
    Module,
    Syntax,
    TestRunner,
    library_module,
)
from graphd.languages.rust import implied, layout, manifests, suite
from graphd.languages.rust.dependencies import DEPENDENCIES
from graphd.languages.rust.publishing import PUBLISHING


def _module(files: Files, importer: str, specifier: str) -> Module | None:
    found = layout.find(files, importer, specifier)
    if isinstance(found, External):
        return library_module(RUST.name, layout.LIBRARY.get(found.name, "crates"))
    return found


RUST: Language = Language(
    name="rust",
    package=__name__,
    family="rust",
    syntax=Syntax(suffixes=(".rs",), grammars=("tree-sitter-rust",), implied_names=implied.implied_names),
    manifests=Manifests({manifests.MANIFEST: ""}.get, lambda text, dialect: manifests.read(text), libraries=("tomli",)),
    layout=Layout(
        module=_module,
        providers=layout.providers,
        is_one_file=layout.is_one_file,
        # The library's description is flat: `std::collections` is `std` again.
        submodule=lambda files, module, name: module if module.is_library and name in layout.LIBRARY_MODULES else None,
        import_names=layout.import_names,
    ),
    tests=TestRunner(
        runs_tests_from=lambda path: path.endswith(".rs"),
        is_test_code=suite.is_test_code,
        marks_tests=True,
        test_name=suite.test_name,
        commands=suite.commands,
    ),
    dependencies=DEPENDENCIES,
    publishing=PUBLISHING,
)
