"""Rust."""

from collections.abc import Iterable, Sequence
from typing import Any

from graphd.facts.language import Declared, External, Files, Language, Module, Rules, TestCase
from graphd.facts.packed import PackedFacts
from graphd.languages.rust import implied, layout, manifests, suite, tree


class Rust(Language):
    name = "rust"
    suffixes = (".rs",)
    grammars = ("tree-sitter-rust",)
    rules = Rules(
        prelude="std",
        delegate_member="__target",
        extensions=True,
        retroactive=True,
        equal_wildcards=True,
        isolated_namespaces=True,
        virtual_classes=False,
    )

    def manifest_dialect(self, file_name: str) -> str | None:
        return "" if file_name == manifests.MANIFEST else None

    def extract(self, source: bytes, dialect: str) -> PackedFacts:
        from graphd.languages.rust.extractor import extract

        return extract(source, dialect)

    def read_manifest(self, text: str, dialect: str) -> Any:
        return manifests.read(text)

    def implied_names(self, source: bytes) -> Iterable[str]:
        return implied.implied_names(source)

    def module(self, files: Files, importer: str, specifier: str) -> Module | External | None:
        found = layout.find(files, importer, specifier)
        if isinstance(found, External):
            return self.library_module("std" if found.name in layout.STANDARD_CRATES else "crates")
        return found

    def submodule(self, files: Files, module: Module, name: str) -> Module | External | None:
        return module if (module.file or "").startswith("/") and name in layout.LIBRARY_MODULES else None

    def encloses(self, files: Files, outer: Declared, inner: Declared) -> bool:
        return tree.encloses(files, outer, inner)

    def import_names(self, files: Files, path: str) -> Iterable[str]:
        return layout.import_names(files, path)

    def runs_tests_from(self, path: str) -> bool:
        return path.endswith(".rs")

    def is_test_code(self, path: str) -> bool:
        return suite.is_test_code(path)

    def test_name(self, files: Files, test: Declared) -> str:
        return suite.test_name(files, test)

    def test_commands(self, files: Files, tests: Sequence[TestCase]) -> list[str]:
        return suite.commands(files, tests)

    def is_published(self, files: Files, symbol: Declared) -> bool:
        return layout.is_published(files, symbol)
