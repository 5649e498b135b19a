"""TypeScript and JavaScript, with or without JSX."""

from collections.abc import Iterable, Sequence
from typing import Any

from graphd.facts.definitions import ENTRY
from graphd.facts.language import Declared, External, Files, Language, Module, Rules, TestCase
from graphd.facts.packed import PackedFacts
from graphd.languages.typescript import aliases, conventions, layout, manifests, publishing, suite


class TypeScript(Language):
    name = "typescript"
    suffixes = conventions.SUFFIXES
    grammars = ("tree-sitter-typescript", "tree-sitter-javascript")
    rules = Rules(
        prelude="globals",
        tuple_class="Array",
        call_member=conventions.CALL,
        index_member=conventions.INDEX,
        default_member=conventions.DEFAULT,
        guard_class="Guard",
        constructors=("constructor",),
        intersections=True,
        dispatching_unions=True,
        unseen_aliases=True,
        dynamic=True,
    )

    def dialect(self, file_name: str) -> str | None:
        if not file_name.endswith(self.suffixes) or file_name.endswith(".min.js"):
            return None
        if file_name.endswith(conventions.DECLARATION_SUFFIXES):
            return "declarations"
        return "tsx" if file_name.endswith(".tsx") else "ts" if file_name.endswith("ts") else "js"

    def manifest_dialect(self, file_name: str) -> str | None:
        return manifests.dialect(file_name)

    def extract(self, source: bytes, dialect: str) -> PackedFacts:
        from graphd.languages.typescript.extractor import extract

        return extract(source, dialect)

    def read_manifest(self, text: str, dialect: str) -> Any:
        return manifests.read(text, dialect)

    def implied_names(self, source: bytes) -> Iterable[str]:
        return conventions.implied_names(source)

    def module(self, files: Files, importer: str, specifier: str) -> Module | External | None:
        found = layout.find(files, importer, specifier)
        if isinstance(found, External) and specifier in layout.LIBRARY:
            return self.library_module(layout.LIBRARY[specifier])
        return found

    def providers(self, files: Files, module: Module, name: str) -> Sequence[str]:
        return layout.providers(files, module, name)

    def companions(self, files: Files, path: str) -> Sequence[str]:
        return layout.declarations_of(files, path)

    def described(self, files: Files, path: str) -> str | None:
        return layout.described_by(files, path)

    def may_augment(self, files: Files, member: Declared) -> bool:
        # The extractor flags all that `declare global` and `declare module` hold. A script's interfaces are global.
        owner = member.parent
        if owner is None or owner.kind != "interface":
            return False
        return bool(owner.flags & ENTRY) or layout.is_script(files, member.path)

    def import_names(self, files: Files, path: str) -> Iterable[str]:
        return files.remember(layout.import_names, path)

    def is_imported_unnamed(self, files: Files, symbol: Declared) -> bool:
        notes = files.notes(symbol.path) or {}
        return symbol.name in notes.get("unnamed", ())

    def may_be_alias_of(self, specifier: str, path: str) -> bool:
        return aliases.may_mean(specifier, path)

    def runs_tests_from(self, path: str) -> bool:
        return suite.is_test_file(path)

    def is_test_code(self, path: str) -> bool:
        return suite.is_test_code(path)

    def test_name(self, files: Files, test: Declared) -> str:
        return " ".join(suite.titles(test))

    def test_commands(self, files: Files, tests: Sequence[TestCase]) -> list[str]:
        return suite.commands(files, tests)

    def is_published(self, files: Files, symbol: Declared) -> bool:
        return publishing.is_published(files, symbol)

    def public_modules(self, files: Files) -> Sequence[str]:
        return files.remember(publishing.entry_files)
