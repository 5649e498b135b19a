"""The facts of one Ruby file."""

from functools import cache
from importlib import import_module
from typing import Final

import tree_sitter_ruby
from tree_sitter import Language as Grammar

from graphd.facts.expressions import FILE
from graphd.facts.packed import PackedFacts
from graphd.languages import kit
from graphd.languages.kit.flow import Flow
from graphd.languages.ruby import RUBY, calls, classes, control, literals, macros, methods, reflection, specs, variables
from graphd.languages.ruby.state import Frame, Reader, State

_GRAMMAR: Final = Grammar(tree_sitter_ruby.language())
_TABLE: Final = kit.Table(calls.reads, classes.reads, control.reads, literals.reads, methods.reads, variables.reads)


def extract(source: bytes, dialect: str) -> PackedFacts:
    context = kit.Context(_TABLE, _GRAMMAR, source, State(dialect == "library", _readers()))
    context.visit_children(context.root, kit.Scope(Frame(Flow({}, context.facts, FILE))))
    # What follows `__END__` is often a template.
    return context.pack("(uninterpreted) @text" if b"__END__" in source else "", RUBY.implied_names(source))


@cache
def _readers() -> dict[str, list[Reader]]:
    tables = [macros.READING, reflection.READING, specs.READING]
    tables += [import_module(plugin.reading).READING for plugin in RUBY.plugins if plugin.reading]
    return {name: [table[name] for table in tables if name in table] for names in tables for name in names}
