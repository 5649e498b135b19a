"""The facts of one Go file. Each module in the table reads the part of the language that it is named for."""

import re
from typing import Final

from graphd.facts.definitions import LOCAL
from graphd.facts.demands import Demand
from graphd.facts.expressions import FILE, Import
from graphd.facts.packed import PackedFacts
from graphd.languages.go import (
    calls,
    expressions,
    functions,
    grammar,
    imports,
    literals,
    names,
    statements,
    types,
    variables,
)
from graphd.languages.go.packages import Notes
from graphd.languages.go.state import FileState
from graphd.languages.go.vocabulary import OWN_PACKAGE, implied_names
from graphd.languages.kit import Context, Scope, Table

_TABLE: Final = Table(
    *(
        module.reads
        for module in (imports, types, functions, variables, statements, expressions, calls, literals, names)
    )
)

_LINK_DIRECTIVE: Final = re.compile(rb"\n//(?:export|go:linkname|go:wasmexport) +(\w+)")
_LINK_NAME: Final = re.compile(rb"//go:linkname .*")
_REFLECTED_METHOD: Final = re.compile(rb'MethodByName\("(\w+)"')
_TEMPLATE_ACTION: Final = re.compile(rb"\{\{[^{}]*\}\}")
_TEMPLATE_MEMBER: Final = re.compile(rb"\.([A-Z]\w*)")
_STRINGS = "[(interpreted_string_literal_content) (raw_string_literal_content)] @text"


def extract(source: bytes, dialect: str) -> PackedFacts:
    """Only the stubs in library/ have a dialect."""
    context = _read(source, demands=None)
    if not dialect:  # A file sees what the other files of its package declare.
        context.facts.define("*", "wildcard", FILE, LOCAL, Import(OWN_PACKAGE))
    context.facts.notes = context.state.notes
    context.facts.quoted.update(_names_in_strings(source))
    strings = _STRINGS if context.root.has_error else ""  # The walk has met them all, unless it had to skip code.
    context.mentions += [match.span() for match in _LINK_NAME.finditer(source)]
    return context.pack(strings, implied_names(source), syntax_errors=grammar.is_broken(context.root))


def extract_demands(source: bytes) -> list[Demand]:
    """The walk is the one that `extract` makes, so definitions have the same indices."""
    demands: list[Demand] = []
    _read(source, demands).run_postponed()
    return demands


def _read(source: bytes, demands: list[Demand] | None) -> Context[FileState]:
    notes = Notes(package="", constraint="", imports=[], suites={})
    state = FileState(notes, {name.decode() for name in _LINK_DIRECTIVE.findall(source)}, demands)
    context = Context(_TABLE, grammar.GO, source, state, grammar.parse(source))
    context.visit_children(context.root, Scope(None))
    return context


def _names_in_strings(source: bytes) -> list[str]:
    """The members that reflection or a template may reach."""
    found = _REFLECTED_METHOD.findall(source)
    if b'/template"' in source:
        found += _TEMPLATE_MEMBER.findall(b"".join(_TEMPLATE_ACTION.findall(source)))
    return [name.decode() for name in found]
