"""Java."""

import posixpath
from collections.abc import Sequence
from typing import Any, cast

from graphd.facts.definitions import ABSTRACT
from graphd.facts.language import Declared, External, Files, Language, Module, Rules, TestCase
from graphd.facts.packed import PackedFacts
from graphd.languages.java import builds, layout, suite
from graphd.languages.java.names import CALL_MEMBER, TENTATIVE


class Java(Language):
    name = "java"
    suffixes = (".java",)
    grammars = ("tree-sitter-java",)
    rules = Rules(
        prelude="java.lang",
        call_member=CALL_MEMBER,
        index_member="$item",
        conversion_member="$converted",
        top_class="Object",
        implicit_receiver=True,
        overloading=True,
    )

    def manifest_dialect(self, file_name: str) -> str | None:
        return builds.DIALECTS.get(file_name)

    def extract(self, source: bytes, dialect: str) -> PackedFacts:
        from graphd.languages.java.extractor import extract

        return extract(source, dialect)

    def read_manifest(self, text: str, dialect: str) -> Any:
        return builds.read(text, dialect)

    def module(self, files: Files, importer: str, specifier: str) -> Module:
        return Module(None, (posixpath.dirname(importer), specifier))

    def providers(self, files: Files, module: Module, name: str) -> Sequence[str]:
        directory, specifier = cast("tuple[str, str]", module.key)
        return layout.providers(files, directory, specifier, name)

    def submodule(self, files: Files, module: Module, name: str) -> External | None:
        _, specifier = cast("tuple[str, str]", module.key or ("", ""))
        return None if specifier.startswith(TENTATIVE) else External(name)

    def runs_tests_from(self, path: str) -> bool:
        return suite.runs_tests_from(path)

    def collects(self, suite: Declared, has_foreign_base: bool) -> bool:
        return not suite.flags & ABSTRACT

    def test_name(self, files: Files, test: Declared) -> str:
        return suite.test_name(files, test)

    def test_commands(self, files: Files, tests: Sequence[TestCase]) -> list[str]:
        return suite.commands(files, tests)

    def is_published(self, files: Files, symbol: Declared) -> bool:
        return layout.is_published(files, symbol)
