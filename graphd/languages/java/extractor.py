"""The facts of one Java file. Each module in the table reads the part of the language that it is named for."""

from typing import Final

import tree_sitter_java
from tree_sitter import Language as Grammar

from graphd.facts.definitions import LOCAL
from graphd.facts.demands import Demand
from graphd.facts.expressions import FILE, Import
from graphd.facts.packed import PackedFacts
from graphd.languages.java import (
    calls,
    classes,
    expressions,
    imports,
    methods,
    modifiers,
    patterns,
    statements,
    switches,
    types,
)
from graphd.languages.java.layout import Notes
from graphd.languages.java.names import AUXILIARY, OWN, implied_names, without_comments
from graphd.languages.java.state import ClassFrame, FileState
from graphd.languages.java.syntax import REPAIRS
from graphd.languages.kit import Context, Scope, Table
from graphd.languages.kit.repairs import parse_with_repairs

_GRAMMAR: Final = Grammar(tree_sitter_java.language())
_MODULES: Final = (imports, classes, methods, modifiers, types, statements, switches, patterns, expressions, calls)
_TABLE: Final = Table(*(module.reads for module in _MODULES))
_SIGNS_OF_REFLECTION: Final = (b"Method(", b"forName(", b"loadClass(", b"MethodHandles")
_STRINGS = "[(string_fragment) (multiline_string_fragment)] @text"


def extract(source: bytes, dialect: str) -> PackedFacts:
    """Only the stubs in library/ have a dialect."""
    context = _read(source, dialect, demands=None)
    context.facts.code = without_comments(source)
    return context.pack(_STRINGS, implied_names(source))


def extract_demands(source: bytes) -> list[Demand]:
    """The walk is the one that `extract` makes, so definitions have the same indices."""
    demands: list[Demand] = []
    _read(source, "", demands).run_postponed()
    return demands


def _read(source: bytes, dialect: str, demands: list[Demand] | None) -> Context[FileState]:
    state = FileState(
        is_library=bool(dialect),
        uses_reflection=any(sign in source for sign in _SIGNS_OF_REFLECTION),
        annotates_tests=b"org.junit.Test" in source or b"org.junit.jupiter" in source,
        marks_overrides=b"@Override" in source,
        demands=demands,
    )
    context = Context(_TABLE, _GRAMMAR, source, state, parse_with_repairs(_GRAMMAR, source, REPAIRS))
    # The later of two wildcards has priority. The file's imports go between the two that stand for its own package.
    auxiliary = context.facts.define("", "wildcard", FILE, LOCAL)
    context.visit_children(context.root, Scope(ClassFrame()))
    if not state.is_library:
        context.facts[auxiliary].detail.value = Import(AUXILIARY + state.package)
        context.facts.define("", "wildcard", FILE, LOCAL, Import(OWN + state.package))
    context.facts.notes = tuple(Notes(state.package, state.exported, repeats_tests=b"Parameterized.class" in source))
    return context
