"""Python."""

import tokenize

from graphd.facts.language import (
    Container,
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
from graphd.languages.python import commands, layout, load_patterns, manifests, publishing, suite
from graphd.languages.python.dependencies import DEPENDENCIES
from graphd.languages.python.escapes import escaped_names

_HEAD_BYTES = 2048


def _dialect(file_name: str) -> str | None:
    if file_name.endswith(".ipynb"):
        return None if file_name.endswith("-checkpoint.ipynb") else "notebook"
    return "stub" if file_name.endswith(".pyi") else ""


def _encoding(data: bytes) -> str:
    if b"coding" not in data[:_HEAD_BYTES]:
        return "utf-8"
    # `tokenize` wants the first two lines in UTF-8, which Python itself does not.
    head = data[:_HEAD_BYTES].decode("ascii", "replace").encode()
    try:
        encoding, _ = tokenize.detect_encoding(iter(head.splitlines(keepends=True)).__next__)
        # The line that names the encoding was read as ASCII, which rules out the likes of `utf-16` and `hex`.
        return encoding if b"# coding".decode(encoding, "replace") == "# coding" else "utf-8"
    except (SyntaxError, LookupError, UnicodeError):  # Python would refuse the file, but most of it can still be read
        return "utf-8"


def _module(files: Files, importer: str, specifier: str) -> Module | External | None:
    found = layout.find(files, importer, specifier)
    if isinstance(found, External) and specifier in layout.LIBRARY:
        return library_module(PYTHON.name, layout.LIBRARY[specifier])
    if isinstance(found, External) and specifier in PYTHON.lent_stubs:
        return library_module(PYTHON.name, PYTHON.lent_stubs[specifier].stem)
    return found


def _submodule(files: Files, module: Module, name: str) -> Module | External | None:
    if name == "abc" and module == library_module(PYTHON.name, "collections"):
        return library_module(PYTHON.name, "typing")
    return layout.submodule(files, module, name)


PYTHON: Language = Language(
    name="python",
    package=__name__,
    family="python",
    syntax=Syntax(
        suffixes=(".py", ".pyi", ".ipynb"),
        grammars=("tree-sitter-python",),
        dialect=_dialect,
        encoding=_encoding,
        implied_names=load_patterns.implied_names,
        containers={"notebook": Container(escaped_names, bulk=8)},
    ),
    manifests=Manifests(manifests.DIALECTS.get, manifests.read, libraries=("tomli",)),
    layout=Layout(
        module=_module,
        providers=layout.providers,
        is_one_file=lambda files, module: True,
        submodule=_submodule,
        import_names=lambda files, path: layout.module_parts(path)[-1:],
        may_load=load_patterns.may_load,
        companions=lambda files, path: (path + "i",) if path.endswith(".py") and files.exists(path + "i") else (),
        described=lambda files, path: path[:-1] if path.endswith(".pyi") and files.exists(path[:-1]) else None,
    ),
    tests=TestRunner(
        runs_tests_from=suite.is_test_file,
        is_test_code=suite.is_test_code,
        test_name=commands.test_name,
        commands=commands.commands,
        collects=lambda test_class, has_foreign_base: has_foreign_base or test_class.name.startswith("Test"),
        fixture_files=suite.conftests,
        implicit_call_pattern=suite.implicit_call_pattern,
    ),
    dependencies=DEPENDENCIES,
    publishing=publishing.PUBLISHING,
)
