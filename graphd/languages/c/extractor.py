"""The facts of one file of C or C++. Each module in the table reads the part of the language that it is named for."""

import re
from functools import cache
from importlib import import_module
from typing import Final

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from graphd.facts.names import words
from graphd.facts.packed import PackedFacts
from graphd.languages import kit
from graphd.languages.c import classes, declarators, expressions, functions, macros, names, templates, variables
from graphd.languages.c.preprocessor import preprocess
from graphd.languages.c.respelling import respell
from graphd.languages.c.state import Context, FileState, Frame
from graphd.languages.c.vocabulary import implied_names

_TABLE: Final = kit.Table(
    *(module.reads for module in (names, declarators, templates, classes, functions, variables, expressions))
)
_ONLY_IN_CPP: Final = re.compile(
    rb"::|\b(?:namespace\s*[\w\s]*\{|template\s*<|class\s+\w+[\w\s]*[:{;]|using\s+\w|virtual\s|constexpr\s|operator\W"
    rb"|nullptr\b|(?:public|private|protected)\s*:|struct\s+\w+\s*:)"
)
_INCLUDED_PATH: Final = re.compile(rb"include\s*\Z")


@cache
def _grammar(is_cpp: bool) -> Grammar:
    return Grammar(import_module("tree_sitter_cpp" if is_cpp else "tree_sitter_c").language())


def extract(source: bytes, dialect: str) -> PackedFacts:
    """The dialect is `c`, `cpp`, `library`, or `header` for a file that may be either language."""
    file = preprocess(source)
    respell(file)
    text = bytes(file.text)
    is_cpp = bool(_ONLY_IN_CPP.search(text)) if dialect == "header" else dialect != "c"
    root = Parser(_grammar(is_cpp)).parse(text).root_node
    if dialect == "header" and not is_cpp and root.has_error:  # it may have no more of C++ than a method or a reference
        as_cpp = Parser(_grammar(True)).parse(text).root_node
        is_cpp = not as_cpp.has_error
        root = as_cpp if is_cpp else root
    state = FileState(file, is_cpp)
    context = kit.Context(_TABLE, _grammar(is_cpp), source, state, root)
    context.visit_children(root, kit.Scope(Frame()))
    context.run_postponed()
    is_broken = _note_errors(context)
    macros.read_directives(context)
    state.notes["announced"], state.notes["unread"] = sorted(state.announced), sorted(state.unread)
    context.facts.notes = state.notes
    strings = [extent for extent in file.strings if not _is_an_included_source(source, *extent)]
    return context.facts.pack(is_broken, implied_names(source), strings)


def _is_an_included_source(source: bytes, start: int, end: int) -> bool:
    return source.endswith((b'.h"', b'.hpp"'), start, end) and bool(_INCLUDED_PATH.search(source, start - 12, start))


def _note_errors(context: Context) -> bool:
    """Makes mentions of what did not parse. A macro's arguments need not be code, so errors there do not count."""
    state, is_broken = context.state, False
    waiting: list[tuple[Node, bool, bool]] = [(context.root, False, False)]
    for node, in_arguments, in_a_body in waiting:
        if node.is_error or node.is_missing:
            is_broken |= not in_arguments
            state.file.strings.append(node.byte_range)
            if not in_a_body:
                state.unread.update(words(state.file.code[node.start_byte : node.end_byte]))
        elif node.has_error:
            inside = in_arguments or node.type == "argument_list", in_a_body or node.type == "compound_statement"
            waiting += [(part, *inside) for part in node.children if part.has_error or part.is_missing]
    return is_broken
