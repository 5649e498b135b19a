"""The facts of one PHP file. Each module in the table reads the part of the language that it is named for."""

from typing import Final

import tree_sitter_php
from tree_sitter import Language as Grammar

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import FILE, Import
from graphd.facts.packed import PackedFacts
from graphd.languages import kit
from graphd.languages.kit.flow import Flow
from graphd.languages.php import PHP, calls, classes, expressions, functions, names, statements, types
from graphd.languages.php.layout import Notes
from graphd.languages.php.state import FileState, Frame
from graphd.languages.php.vocabulary import TENTATIVE

_GRAMMAR: Final = Grammar(tree_sitter_php.language_php())
_TABLE: Final = kit.Table(*(one.reads for one in (names, types, classes, functions, statements, expressions, calls)))
_STRINGS: Final = "[(string_content) (nowdoc_string) (text)] @text"
_ANNOTATIONS: Final = r' ((comment) @text (#match? @text "@(\\\\?[A-Z]|dataProvider|depends)"))'


def extract(source: bytes, dialect: str) -> PackedFacts:
    state = FileState(may_hold_tests=b"Test" in source or b"$this->assert" in source)
    context = kit.Context(_TABLE, _GRAMMAR, source, state)
    if source.count(b"namespace") > 1:
        state.has_one_namespace = sum(node.type == "namespace_definition" for node in context.root.named_children) < 2
    context.visit(context.root, kit.Scope(Frame(Flow({}, context.facts, FILE))))
    context.run_postponed()
    if not dialect:  # only the stubs in library/ have one
        context.facts.define("", "wildcard", FILE, LOCAL, Import(TENTATIVE + state.namespace))
    context.facts.notes = tuple(Notes(state.declared, state.is_script, state.namespace))
    return context.pack(_STRINGS + _ANNOTATIONS * state.has_annotations, PHP.implied_names(source))
