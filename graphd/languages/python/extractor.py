"""The facts of one file."""

import re
from typing import Final

from graphd.facts.expressions import FILE
from graphd.facts.keys import COMPUTED_IMPORT
from graphd.facts.names import words
from graphd.facts.packed import PackedFacts
from graphd.languages import kit
from graphd.languages.kit.repairs import parse_with_repairs
from graphd.languages.python import (
    PYTHON,
    assignments,
    calls,
    closures,
    conditions,
    declarations,
    expressions,
    functions,
    imports,
    loops,
    names,
    notebooks,
    patterns,
    statements,
)
from graphd.languages.python.bindings import define_receiver_fields, mark
from graphd.languages.python.commands import django_notes
from graphd.languages.python.guards import mark_guarded_uses
from graphd.languages.python.load_patterns import implied_names
from graphd.languages.python.search_paths import search_paths
from graphd.languages.python.state import GRAMMAR, State, module_scope
from graphd.languages.python.syntax import REPAIRS
from graphd.languages.python.vocabulary import ANSWERS

_READERS: Final = (
    assignments,
    calls,
    closures,
    conditions,
    declarations,
    expressions,
    functions,
    imports,
    loops,
    names,
    patterns,
    statements,
)
_TABLE: Final = kit.Table(*[reader.reads for reader in _READERS])

_EXPORTS_CALL: Final = re.compile(rb"__all__\.(?:extend|append)\(")
_QUOTED_NAME: Final = re.compile(
    rb"""\nf?["'](?:[\w.%{}]*[.:]|%s(?=_)|\{\w*\}(?=_))?([A-Za-z_]\w*)(?:["']|(?<=_)[%{])"""
)
"""The name that a string ends with, as in "app.views.index", or its fixed part, as in "visit_%s" and "%s_hook"."""
_WRITES_ITS_NAMES: Final = re.compile(rb"(?:glob|loc)als\(\)(?:\.update|\[.*\] = )|sys\.modules\[__name__\](?:,| =)")
_TYPED_PARAMETER: Final = re.compile(rb"def \w+\([\w\s,*]*+:")
_TEMPLATE_TAG: Final = re.compile(rb"\{[{%] [^{}\n]*")
_STRINGS = "(string_content) @text (expression_statement . (string (string_content) @doc) .)"


def extract(source: bytes, dialect: str) -> PackedFacts:
    regions = notebooks.code_in(source) if dialect == "notebook" else None
    if regions is not None:
        source, dialect = bytes(regions.code), ""
    is_annotated = b") ->" in source or _TYPED_PARAMETER.search(source) is not None
    state = State(is_stub=bool(dialect), is_annotated=is_annotated)
    context = kit.Context(_TABLE, GRAMMAR, source, state, parse_with_repairs(GRAMMAR, source, REPAIRS))
    if regions is not None:
        context.stand_in(regions)
    context.state.may_compute_imports = COMPUTED_IMPORT in implied_names(source)
    scope = module_scope(context.facts)
    context.state.module = scope.frame
    context.state.declared_global.update(closures.declared_in(context, context.root, "global"))
    for statement in context.root.named_children:
        context.visit(statement, scope)
        if _EXPORTS_CALL.match(source, statement.start_byte):
            imports.extend_exports(context, kit.child(statement.named_children[0], "arguments"))
    declarations.hide_shadowed(context, scope)
    context.run_postponed()
    for gathered in list(state.unfinished.values()):
        gathered.finish(context)
    define_receiver_fields(context)
    mark_guarded_uses(context)
    if (b"als()" in source or b"[__name__]" in source) and _WRITES_ITS_NAMES.search(source):
        mark(context, ANSWERS, FILE)
    strings = b"\n" + b"\n".join(context.state.strings)
    context.facts.quoted.update(words(b" ".join(_QUOTED_NAME.findall(strings) + _TEMPLATE_TAG.findall(strings))))
    notes = {"search_paths": search_paths(context), **django_notes(source)}
    context.facts.notes = {key: value for key, value in notes.items() if value} or None
    return context.pack(_STRINGS, PYTHON.implied_names(source))
