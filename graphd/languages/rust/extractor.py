"""The facts of one file."""

from typing import Final

import tree_sitter_rust
from tree_sitter import Language as Grammar
from tree_sitter import Parser

from graphd.facts.expressions import FILE
from graphd.facts.packed import PackedFacts
from graphd.languages import kit
from graphd.languages.kit.repairs import Repair, parse_with_repairs
from graphd.languages.rust import (
    calls,
    classes,
    expressions,
    functions,
    gates,
    impls,
    imports,
    items,
    macros,
    paths,
    statements,
    templates,
    tokens,
    types,
)
from graphd.languages.rust.implied import implied_names
from graphd.languages.rust.state import Frame, Items, State

_GRAMMAR: Final = Grammar(tree_sitter_rust.language())
_TABLE: Final = kit.Table(
    *(classes.reads, functions.reads, impls.reads, imports.reads, items.reads),
    *(calls.reads, expressions.reads, paths.reads, statements.reads, types.reads),
    *(macros.reads, templates.reads, tokens.reads),
)
_REPAIRS: Final = (Repair(rb"\bsafe(?= (?:fn|static) )"),)
_STRINGS = "(string_content) @text"


def extract(source: bytes, dialect: str) -> PackedFacts:
    state = State(
        is_library=bool(dialect),
        parser=Parser(_GRAMMAR),
        scratch=bytearray(source + tokens.MATCH_ENDING),
        has_static_macros=any(name.encode() in source for name in items.STATIC_WRAPPERS),
    )
    context = kit.Context(_TABLE, _GRAMMAR, source, state, parse_with_repairs(_GRAMMAR, source, _REPAIRS))
    gates.note_inner_conditions(context, FILE, context.root)
    items.declare_children(context, context.root, kit.Scope(Frame(Items(FILE, None, is_module=True))))
    context.run_postponed()
    context.facts.notes = state.notes or None
    return context.pack(_STRINGS, implied_names(source))
