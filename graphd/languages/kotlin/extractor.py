"""The facts of one Kotlin file. Each module in the table reads the part of the language that it is named for."""

from typing import Final

import tree_sitter_kotlin
from tree_sitter import Language as Grammar

from graphd.facts.expressions import Expr
from graphd.facts.packed import PackedFacts
from graphd.languages.java.layout import Notes
from graphd.languages.kit import Context, Scope, Table
from graphd.languages.kotlin import (
    calls,
    classes,
    expressions,
    functions,
    headers,
    lambdas,
    modifiers,
    properties,
    statements,
    syntax,
    types,
)
from graphd.languages.kotlin.names import implied_names
from graphd.languages.kotlin.state import FileState, Frame

_GRAMMAR: Final = Grammar(tree_sitter_kotlin.language())
_MODULES: Final = (headers, classes, functions, properties, modifiers, types, statements, expressions, calls, lambdas)
_TABLE: Final = Table(*(module.reads for module in _MODULES))
_STRINGS: Final = "(string_content) @text"


def extract(source: bytes, dialect: str) -> PackedFacts:
    """Only the stub in library/ has a dialect."""
    state = FileState(is_library=bool(dialect))
    root, members = syntax.parse(_GRAMMAR, source)
    context = Context(_TABLE, _GRAMMAR, source, state, root)
    scope: Scope[Expr, Frame] = Scope(Frame())
    classes.read_members(context, members, scope, scope, [])
    repeats_tests = b"Parameterized::class" in source
    context.facts.notes = (*Notes(state.package, None, repeats_tests), state.expectations)
    return context.pack(_STRINGS, implied_names(source))
