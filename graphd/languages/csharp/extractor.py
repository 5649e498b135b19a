"""The facts of one C# file. Each module in the table reads the part of the language that it is named for."""

import re
from typing import Final

import tree_sitter_c_sharp
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from graphd.facts.packed import PackedFacts
from graphd.languages.csharp import (
    calls,
    classes,
    creations,
    expressions,
    members,
    modifiers,
    patterns,
    queries,
    statements,
    types,
    usings,
)
from graphd.languages.csharp.names import implied_names
from graphd.languages.csharp.namespaces import Notes
from graphd.languages.csharp.state import FileState
from graphd.languages.kit import Context, Table
from graphd.languages.kit.repairs import blank

_GRAMMAR: Final = Grammar(tree_sitter_c_sharp.language())
_DECLARATIONS: Final = (usings, classes, members, modifiers, types)
_CODE: Final = (statements, patterns, expressions, calls, creations, queries)
_TABLE: Final = Table(*(module.reads for module in (*_DECLARATIONS, *_CODE)))
_STRINGS: Final = "[(string_literal_content) (raw_string_content) (string_content) (preproc_else)] @text"
_CONDITION: Final = re.compile(rb"^[ \t]*#[ \t]*(?:if|elif|else|endif)\b.*", re.MULTILINE)
_VERBATIM_NAME: Final = re.compile(rb"@\w+")


def extract(source: bytes, dialect: str) -> PackedFacts:
    """Only the stubs in library/ have a dialect."""
    state = FileState(is_library=bool(dialect))
    context = Context(_TABLE, _GRAMMAR, source, state, _parse(source))
    context.texts.update({name: name[1:].decode() for name in _VERBATIM_NAME.findall(source)})
    statements.visit_block(context, context.root, usings.enter_namespace(context, ""))
    numbers_tests = not state.attributes.isdisjoint(("Test", "TestCase", "TestCaseSource", "TestFixture"))
    context.facts.notes = tuple(Notes(state.last_namespace, state.is_a_program, numbers_tests))
    context.run_postponed()
    return context.pack(_STRINGS, implied_names(source, state.attributes))


def _parse(source: bytes) -> Node:
    """Every arm of each `#if`, if they parse one after another. Else the first, and the others' names are mentions."""
    parser = Parser(_GRAMMAR)
    all_arms = _CONDITION.sub(blank, source) if b"endif" in source else source
    root = parser.parse(all_arms).root_node
    return parser.parse(source).root_node if root.has_error and all_arms != source else root
