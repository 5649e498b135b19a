"""Go."""

from collections.abc import Sequence
from posixpath import dirname
from typing import Any

from graphd.facts.language import Declared, External, Files, Language, Module, Rules, TestCase
from graphd.facts.packed import PackedFacts
from graphd.languages.go import manifests, packages, suite, vocabulary


class Go(Language):
    name = "go"
    suffixes = (".go",)
    grammars = ("tree-sitter-go",)
    rules = Rules(
        prelude="builtin",
        call_member=vocabulary.SIGNATURE,
        index_member=vocabulary.ELEMENT,
        delegate_member=vocabulary.UNDERLYING,
        extensions=True,
        shallowest_wins=True,
        virtual_classes=False,
    )

    def manifest_dialect(self, file_name: str) -> str | None:
        return file_name if file_name in (manifests.MODULE, manifests.WORKSPACE) else None

    def extract(self, source: bytes, dialect: str) -> PackedFacts:
        from graphd.languages.go.extractor import extract

        return extract(source, dialect)

    def read_manifest(self, text: str, dialect: str) -> Any:
        return manifests.read(text, dialect)

    def module(self, files: Files, importer: str, specifier: str) -> Module | External | None:
        found = packages.find(files, importer, specifier)
        if isinstance(found, External) and found.name in vocabulary.LIBRARY:
            return self.library_module(vocabulary.LIBRARY[found.name])
        return found

    def providers(self, files: Files, module: Module, name: str) -> Sequence[str]:
        return files.remember(packages.providers, module, name)

    def submodule(self, files: Files, module: Module, name: str) -> External | None:
        return External(name) if isinstance(module.key, packages.View) and module.key.may_be_external else None

    def variants(self, files: Files, symbol: Declared, user: str) -> Sequence[Declared]:
        return packages.variants(files, symbol, user)

    def may_override(self, method: Declared, base: Declared) -> bool:
        return vocabulary.is_exported(base.name) or dirname(method.path) == dirname(base.path)

    def runs_tests_from(self, path: str) -> bool:
        return suite.is_test_file(path)

    def is_test_code(self, path: str) -> bool:
        return suite.is_test_code(path)

    def test_name(self, files: Files, test: Declared) -> str:
        return suite.test_name(files, test)

    def test_commands(self, files: Files, tests: Sequence[TestCase]) -> list[str]:
        return suite.commands(files, tests)

    def is_published(self, files: Files, symbol: Declared) -> bool:
        return packages.is_published(files, symbol)
