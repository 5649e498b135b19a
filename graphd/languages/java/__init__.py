"""Java."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from graphd.facts.definitions import ABSTRACT
from graphd.facts.language import External, Files, Language, Layout, Manifests, Module, Syntax, TestRunner
from graphd.languages.java import builds, layout, suite
from graphd.languages.java.dependencies import DEPENDENCIES
from graphd.languages.java.names import MARKS, TENTATIVE, implied_names, without_comments
from graphd.languages.java.publishing import PUBLISHING


class _Package(NamedTuple):
    """A package as the files of one directory see it."""

    directory: str
    specifier: str


def _providers(files: Files, module: Module, name: str) -> Sequence[str]:
    return layout.providers(files, *module.key, name) if isinstance(module.key, _Package) else (module.file or "",)


def _submodule(files: Files, module: Module, name: str) -> Module | External | None:
    """A type that no file provides is a library's, unless a file stands where that type's should."""
    if not isinstance(module.key, _Package):
        return None if layout.is_kotlin(module.file or "") else External(name)
    specifier = module.key.specifier
    if (path := layout.file_class(files, specifier.lstrip(MARKS), name)) is not None:
        return Module(path)
    return None if specifier.startswith(TENTATIVE) or layout.has_file_for(files, specifier, name) else External(name)


JAVA = Language(
    name="java",
    package=__name__,
    family="jvm",
    syntax=Syntax(
        suffixes=(".java",),
        grammars=("tree-sitter-java",),
        implied_names=implied_names,
        without_comments=without_comments,
        compiled_with=(".kt", ".scala", ".groovy"),
    ),
    manifests=Manifests(builds.DIALECTS.get, builds.read),
    layout=Layout(
        module=lambda files, importer, specifier: Module(None, _Package(posixpath.dirname(importer), specifier)),
        providers=_providers,
        submodule=_submodule,
    ),
    tests=TestRunner(
        runs_tests_from=suite.runs_tests_from,
        is_test_code=suite.runs_tests_from,
        test_name=suite.test_name,
        commands=suite.commands,
        collects=lambda test_class, has_foreign_base: not test_class.flags & ABSTRACT,
    ),
    dependencies=DEPENDENCIES,
    publishing=PUBLISHING,
)
