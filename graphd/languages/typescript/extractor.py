"""The facts of one file."""

import re
from typing import Any, Final

from graphd.facts.expressions import FILE, MembersOf
from graphd.facts.packed import PackedFacts
from graphd.languages import kit
from graphd.languages.kit import Table
from graphd.languages.typescript import (
    assignments,
    calls,
    classes,
    conditions,
    declarations,
    elements,
    exports,
    expressions,
    functions,
    imports,
    names,
    object_types,
    objects,
    scan_settings,
    statements,
    switches,
    tool_configs,
    types,
    variables,
)
from graphd.languages.typescript.conventions import AS_CONFIG, COMPONENT_FORMATS
from graphd.languages.typescript.implied import implied_names
from graphd.languages.typescript.jsdoc import TYPED_TAG, define_typedefs
from graphd.languages.typescript.members import define_receiver_fields
from graphd.languages.typescript.prototypes import names_with_prototypes
from graphd.languages.typescript.reactivity import may_use_reactivity, with_reactivity
from graphd.languages.typescript.state import Binding, Context, Frame, State
from graphd.languages.typescript.syntax import grammar_of, parse, parse_javascript

_TABLE: Final = Table(
    *(module.reads for module in (names, types, expressions, conditions, calls, objects, functions, classes)),
    *(module.reads for module in (imports, exports, variables, assignments, declarations, statements)),
    *(module.reads for module in (object_types, elements, switches)),
)
_COMMONJS: Final = re.compile(rb"exports\b(?:\.|\s*=[^=]|\s*,\s*\{|, [\"']\w+[\"'], \{)")
_QUOTED_NAME: Final = re.compile(rb"""["']([A-Za-z_$][\w$]*)["']""")
_RUNNERS: Final = {
    "vitest": "vitest",
    "@jest/globals": "jest",
    "node:test": "node",
    "bun:test": "bun",
    "@playwright/test": "playwright",
    "@std/testing/bdd": "deno",
    "ava": "ava",
}
_TEST_DIRECTORY: Final = re.compile(rb"""\btestDir:\s*["'`]([\w./-]+)["'`]""")
_STRINGS = "[(string_fragment) (regex_pattern)] @text"


def extract(source: bytes, dialect: str) -> PackedFacts:
    table = with_reactivity(_TABLE) if may_use_reactivity(source) else _TABLE
    if dialect in COMPONENT_FORMATS:
        from graphd.languages.typescript.components.reading import read_component  # most projects have none

        return read_component(source, dialect, table).pack(_STRINGS)
    is_a_config, dialect = dialect.endswith(AS_CONFIG), dialect.removesuffix(AS_CONFIG)
    # Types in comments, and Flow's, take TypeScript's grammar, which reads nearly all JavaScript.
    has_jsdoc_types = dialect == "js" and TYPED_TAG.search(source) is not None
    if dialect == "js":
        dialect, root = parse_javascript(source, is_annotated=has_jsdoc_types or b"@flow" in source)
    else:
        root = parse(source, dialect)
    state = State(dialect, is_javascript=dialect in ("js", "annotated"), module=kit.Scope(Frame()))
    if state.is_javascript:
        state.has_jsdoc_types = has_jsdoc_types and dialect == "annotated"
        state.names_with_prototypes = names_with_prototypes(source)
    context = kit.Context(table, grammar_of(dialect), source, state, root)
    is_script = _read_file(context)
    if b"](" in source:  # It calls something by a computed name.
        context.facts.quoted.update(name.decode() for name in _QUOTED_NAME.findall(source))
    notes: dict[str, Any] = dict(state.notes)
    if is_a_config:
        notes |= tool_configs.read(context)
    if is_a_config or b"unplugin-" in source:
        notes |= scan_settings.read(context, is_a_config)
    if is_script:
        notes["is_script"] = True
    if state.is_commonjs:
        notes["is_commonjs"] = True
    if runner := _imported_runner(source):
        notes["runner"] = runner
    if b"testDir" in source and (directory := _TEST_DIRECTORY.search(source)):
        notes["test_directory"] = directory[1].decode()
    context.facts.notes = notes or None
    return context.pack(_STRINGS, implied_names(source))


def _read_file(context: Context) -> bool:
    """Returns whether the file is a script, whose names are global, rather than a module."""
    state, scope, top_level = context.state, context.state.module, context.root.named_children
    kinds = {statement.type for statement in top_level}
    state.is_commonjs = "export_statement" not in kinds and _COMMONJS.search(context.source) is not None
    is_module = state.is_commonjs or kinds & {"export_statement", "import_statement"} or b"require(" in context.source
    state.top_scopes.add(scope)
    if not is_module or state.dialect == "declarations":
        state.ambient_scopes.add(scope)
    if state.is_commonjs:
        scope.names["exports"] = Binding(MembersOf(FILE))
    for statement in top_level:
        if statement.type == "import_statement":
            imports.read_import(context, statement, scope)
    declarations.hoist(context, top_level, scope)
    if state.has_jsdoc_types:
        define_typedefs(context, top_level, scope)
    for statement in top_level:
        if statement.type != "import_statement":
            context.visit(statement, scope)
    context.run_postponed()
    if state.is_commonjs:
        exports.join_exports(context)
    define_receiver_fields(context)
    names.fill_gathering_fields(context)
    return not is_module


def _imported_runner(source: bytes) -> str | None:
    for module, runner in _RUNNERS.items():
        name = module.encode()
        if name in source and re.search(rb"(?:from |require\().(?:jsr:)?" + re.escape(name) + rb"[\"'/]", source):
            return runner
    return "deno" if b"Deno.test(" in source else None
