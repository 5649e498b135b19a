"""Python."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from graphd.facts.definitions import PRIVATE
from graphd.facts.language import Declared, External, Files, Language, Module, Rules, TestCase
from graphd.facts.packed import PackedFacts
from graphd.languages.python import layout, manifests, suite, vocabulary

_READ_BY_TOOLS = re.compile(
    r"""(?x)
    (^|/) (\w*settings\w*(/\w+)? | [\w.]*conf | config | conftest | setup | noxfile | fabfile | [wa]sgi) \.py::\w+$
    | \.pyi::
    | (^|/) urls\.py::app_name$
    | (^|/) (alembic|migrations?)/.*::((up|down)grade\w* | (down_)?revision | branch_labels | depends_on)$
    | ::(pytest_\w+ | pytestmark | load_tests | main | app | application | urlpatterns | (lambda_)?handler\d*)$
    """
)
"""Names that a test runner, a server or another tool looks for by convention."""


class Python(Language):
    name = "python"
    suffixes = (".py", ".pyi")
    grammars = ("tree-sitter-python",)
    rules = Rules(
        prelude="builtins",
        tuple_class="tuple",
        call_member="__call__",
        index_member="__getitem__",
        descriptor_member="__get__",
        constructors=vocabulary.CONSTRUCTORS,
        dynamic=True,
    )

    def dialect(self, file_name: str) -> str | None:
        return "stub" if file_name.endswith(".pyi") else super().dialect(file_name)

    def manifest_dialect(self, file_name: str) -> str | None:
        return manifests.DIALECTS.get(file_name)

    def extract(self, source: bytes, dialect: str) -> PackedFacts:
        from graphd.languages.python.extractor import extract

        return extract(source, dialect)

    def read_manifest(self, text: str, dialect: str) -> Any:
        return manifests.read(text, dialect)

    def module(self, files: Files, importer: str, specifier: str) -> Module | External | None:
        if specifier == suite.FIXTURES:
            return Module(None, suite.Fixtures(importer))
        found = layout.find(files, importer, specifier)
        if isinstance(found, External) and specifier in layout.LIBRARY:
            return self.library_module(layout.LIBRARY[specifier])
        return found

    def providers(self, files: Files, module: Module, name: str) -> Sequence[str]:
        if isinstance(module.key, suite.Fixtures):
            return suite.fixture_providers(files, module.key, name)
        return layout.providers(files, module, name)

    def submodule(self, files: Files, module: Module, name: str) -> Module | External | None:
        if module == self.library_module("collections") and name == "abc":
            return self.library_module("typing")
        return None if isinstance(module.key, suite.Fixtures) else layout.submodule(files, module, name)

    def companions(self, files: Files, path: str) -> Sequence[str]:
        return (path + "i",) if path.endswith(".py") and files.exists(path + "i") else ()

    def described(self, files: Files, path: str) -> str | None:
        return path[:-1] if path.endswith(".pyi") and files.exists(path[:-1]) else None

    def import_names(self, files: Files, path: str) -> Iterable[str]:
        return layout.module_parts(path)[-1:]

    def runs_tests_from(self, path: str) -> bool:
        return suite.is_test_file(path)

    def is_test_code(self, path: str) -> bool:
        return suite.is_test_code(path)

    def collects(self, suite: Declared, has_foreign_base: bool) -> bool:
        return has_foreign_base or suite.name.startswith("Test")

    def test_name(self, files: Files, test: Declared) -> str:
        return suite.test_name(files, test)

    def test_commands(self, files: Files, tests: Sequence[TestCase]) -> list[str]:
        return suite.commands(files, tests)

    def implicit_call_pattern(self, method: str) -> str | None:
        return suite.implicit_call_pattern(method)

    def fixture_files(self, files: Files, path: str) -> Sequence[str]:
        return suite.conftests(files, path)

    def is_published(self, files: Files, symbol: Declared) -> bool:
        if symbol.name in files.remember(manifests.entry_points) or symbol.name == "__unittest":
            return True
        if suite.is_test_code(symbol.path) and suite.may_be_a_prop(symbol):
            return True
        if symbol.flags & PRIVATE or (symbol.parent is not None and symbol.parent.kind in ("function", "method")):
            return False
        # A class from a private module is often handed out, so its methods count wherever it stands.
        return _READ_BY_TOOLS.search(f"{symbol.path}::{symbol.dotted_name}") is not None or layout.is_in_a_library(
            files, symbol.path, symbol.kind == "method"
        )
