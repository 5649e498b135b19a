"""C and C++. They share headers, and so one extractor and one resolver."""

from collections.abc import Sequence
from importlib import import_module

from graphd.facts.language import Declared, Files, Language, Layout, Manifests, Syntax, TestRunner
from graphd.languages.c import includes, manifests, suite, vocabulary
from graphd.languages.c.dependencies import DEPENDENCIES
from graphd.languages.c.publishing import PUBLISHING


def _dialect(file_name: str) -> str:
    return "c" if file_name.endswith(".c") else "header" if file_name.endswith(".h") else "cpp"


def _variants(files: Files, symbol: Declared, user: str) -> Sequence[Declared]:
    """It compares parameters, which needs the graph. A worker does without that, so it is imported only now."""
    found: Sequence[Declared] = import_module(f"{__name__}.linkage").variants(files, symbol, user)
    return found


C: Language = Language(
    name="c",
    package=__name__,
    family="c",
    syntax=Syntax(
        suffixes=vocabulary.SOURCES + vocabulary.HEADERS,
        grammars=("tree-sitter-c", "tree-sitter-cpp"),
        dialect=_dialect,
        implied_names=vocabulary.implied_names,
        compiled_with=(".s", ".S", ".asm", ".m", ".mm", ".cu", ".inc", ".def"),
    ),
    manifests=Manifests(lambda name: name if name in manifests.NAMES else None, manifests.read),
    layout=Layout(
        module=includes.module,
        alternatives=includes.alternatives,
        import_names=lambda files, path: [path.rpartition("/")[2]],
        variants=_variants,
    ),
    tests=TestRunner(
        runs_tests_from=suite.is_test_code,
        is_test_code=suite.is_test_code,
        test_name=suite.test_name,
        commands=suite.commands,
    ),
    dependencies=DEPENDENCIES,
    publishing=PUBLISHING,
)
