"""Go."""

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
from graphd.languages.go import manifests, packages, suite, vocabulary
from graphd.languages.go.dependencies import DEPENDENCIES
from graphd.languages.go.publishing import PUBLISHING


def _module(files: Files, importer: str, specifier: str) -> Module | External | None:
    found = packages.find(files, importer, specifier)
    if isinstance(found, External) and found.name in vocabulary.LIBRARY:
        return library_module(GO.name, vocabulary.LIBRARY[found.name])
    return found


def _submodule(files: Files, module: Module, name: str) -> External | None:
    is_external = isinstance(module.key, packages.View) and files.remember(packages.is_external, module.key)
    return External(name) if is_external else None


GO: Language = Language(
    name="go",
    package=__name__,
    family="go",
    syntax=Syntax(suffixes=(".go",), grammars=("tree-sitter-go",), implied_names=vocabulary.implied_names),
    manifests=Manifests(lambda name: name if name in (manifests.MODULE, manifests.WORKSPACE) else None, manifests.read),
    layout=Layout(
        module=_module,
        providers=lambda files, module, name: files.remember(packages.providers, module, name),
        submodule=_submodule,
        stays_in_its_directory=lambda name: not vocabulary.is_exported(name),
        variants=packages.variants,
    ),
    tests=TestRunner(
        runs_tests_from=suite.is_test_file,
        is_test_code=suite.is_test_code,
        test_name=suite.test_name,
        commands=suite.commands,
    ),
    dependencies=DEPENDENCIES,
    publishing=PUBLISHING,
)
